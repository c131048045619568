//! Cox's partial likelihood and its derivatives in the rows' scores, each in a few passes over the rows.
//!
//! A row's hazard is its weight times the exponential of its score. Under Efron's rule, the d events of one time
//! make d terms, and the k-th of them counts those rows at 1 − k/d of their hazards. Breslow's rule has one term.

use std::sync::Arc;

use super::{RiskSets, StepFunction};
use crate::kernel::elementary::exp;
use crate::kernel::simd::vectorised;
use crate::kernel::vector::all_finite;

/// Hazards are measured from a score that is raised when an earlier row passes it by this much. One origin would
/// not do, since the scores of a nearly perfect fit can span more than a float's exponent.
const HEADROOM: f64 = 100.0;

/// How events at one time share their risk set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum TieRule {
    #[default]
    Efron,
    Breslow,
}

/// What one event time adds up to. With w a term's weight, D its summed hazard and f its k/d, the sums are over
/// its terms.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    /// The score that its hazards are measured from.
    origin: f64,
    /// The factor that puts the next event time's hazards in this one's unit.
    carry: f64,
    /// Σ w / D, which is the step in the baseline hazard.
    step: f64,
    /// Σ w f / D, which is the part of that step that its own events are spared.
    spared: f64,
    pub curvature: Coefficients,
    /// The baseline hazard so far.
    cumulative: f64,
}

/// One event time's part in the Hessian is a quadratic form in two sums: over its risk set, and over its events.
#[derive(Clone, Copy, Default)]
pub(super) struct Coefficients {
    /// Σ w / D².
    pub plain: f64,
    /// Σ w f / D².
    pub linear: f64,
    /// Σ w f² / D².
    pub square: f64,
}

/// The partial likelihood to second order, about some scores.
pub(crate) struct PartialLikelihood {
    pub(super) risk_sets: Arc<RiskSets>,
    /// The log likelihood of a perfect fit less this one's, which is half the deviance.
    pub loss: f64,
    /// In order of time, each row's hazard, and the weight of events that it was expected to have.
    hazards: Vec<f64>,
    pub(super) expected: Vec<f64>,
    pub(super) sums: Vec<Sums>,
}

impl PartialLikelihood {
    pub fn new(risk_sets: &Arc<RiskSets>, scores: &[f64], ties: TieRule) -> Self {
        let RiskSets { sets, weights, .. } = &**risk_sets;
        let mut hazards = risk_sets.sorted(scores);
        let mut loss = if all_finite(&hazards) { 0.0 } else { f64::NAN };
        let mut sums = vec![Sums::default(); sets.len()];

        let mut origin = f64::NEG_INFINITY;
        for (set, sums) in sets.iter().zip(&mut sums).rev() {
            let top = hazards[set.leaving()].iter().copied().fold(f64::NEG_INFINITY, f64::max);
            sums.carry = 1.0;
            if top > origin + HEADROOM {
                (sums.carry, origin) = ((origin - top).exp(), top);
            }
            sums.origin = origin;
            hazards[set.leaving()].iter_mut().for_each(|score| *score -= origin);
            loss -= set.events.clone().map(|at| weights[at] * hazards[at]).sum::<f64>();
        }
        vectorised(
            #[inline(always)]
            || hazards.iter_mut().zip(weights).for_each(|(score, weight)| *score = weight * exp(*score)),
        );

        let mut later = 0.0;
        for (set, sums) in sets.iter().zip(&mut sums).rev() {
            let others = later * sums.carry + hazards[set.censored.clone()].iter().sum::<f64>();
            let tied: f64 = hazards[set.events.clone()].iter().sum();
            let terms = if ties == TieRule::Efron { set.events.len() } else { 1 };
            let weight = set.event_weight / terms as f64;
            for gone in (0..terms).map(|term| term as f64 / terms as f64) {
                let inverse = 1.0 / (others + (1.0 - gone) * tied);
                loss -= weight * ((1.0 - gone) * set.event_weight * inverse).ln();
                let once = weight * inverse;
                let twice = once * inverse;
                sums.step += once;
                sums.spared += once * gone;
                sums.curvature.plain += twice;
                sums.curvature.linear += twice * gone;
                sums.curvature.square += twice * gone * gone;
            }
            later = others + tied;
        }

        let mut expected = vec![0.0; hazards.len()];
        let mut cumulative = 0.0;
        for (set, sums) in sets.iter().zip(&mut sums) {
            sums.cumulative = cumulative + sums.step;
            set.events.clone().for_each(|at| expected[at] = hazards[at] * (sums.cumulative - sums.spared));
            set.censored.clone().for_each(|at| expected[at] = hazards[at] * sums.cumulative);
            cumulative = sums.cumulative * sums.carry;
        }
        Self { risk_sets: risk_sets.clone(), loss, hazards, expected, sums }
    }

    /// For each row, the weight of events that it was expected to have. It bounds the Hessian's diagonal.
    pub fn expected(&self) -> Vec<f64> {
        let mut by_row = vec![0.0; self.expected.len()];
        self.risk_sets.order.iter().zip(&self.expected).for_each(|(&row, &expected)| by_row[row] = expected);
        by_row
    }

    /// The loss's derivative in each row's score.
    pub fn gradient(&self) -> Vec<f64> {
        let RiskSets { sets, weights, order, .. } = &*self.risk_sets;
        let mut gradient = self.expected();
        sets.iter().flat_map(|set| set.events.clone()).for_each(|at| gradient[order[at]] -= weights[at]);
        gradient
    }

    /// For each event time, the sum of `values` times hazards over its risk set, and over its events.
    fn totals(&self, values: &[f64]) -> Vec<[f64; 2]> {
        let sum = |span: std::ops::Range<usize>| span.map(|at| self.hazards[at] * values[at]).sum::<f64>();
        let mut totals = vec![[0.0; 2]; self.sums.len()];
        let mut at_risk = 0.0;
        for ((set, sums), totals) in self.risk_sets.sets.iter().zip(&self.sums).zip(&mut totals).rev() {
            let tied = sum(set.events.clone());
            at_risk = at_risk * sums.carry + (sum(set.censored.clone()) + tied);
            *totals = [at_risk, tied];
        }
        totals
    }

    /// Multiplies changes in the rows' scores by the Hessian.
    pub fn multiply(&self, changes: &mut [f64]) {
        let RiskSets { sets, order, .. } = &*self.risk_sets;
        let along = self.risk_sets.sorted(changes);
        changes.fill(0.0);
        let mut cumulative = 0.0;
        for ((set, sums), [at_risk, tied]) in sets.iter().zip(&self.sums).zip(self.totals(&along)) {
            let Coefficients { plain, linear, square } = sums.curvature;
            cumulative += plain * at_risk - linear * tied;
            let own = linear * at_risk - square * tied;
            for at in set.leaving() {
                let shared = if at < set.events.end { cumulative - own } else { cumulative };
                changes[order[at]] = self.expected[at] * along[at] - self.hazards[at] * shared;
            }
            cumulative *= sums.carry;
        }
    }

    /// For each event time, a multiple of the mean of `values` over its risk set. The Hessian along them is their
    /// squares weighted by [`Self::expected`], less the squares of these. Tied events make it a little smaller.
    pub fn risk_set_means(&self, values: &[f64]) -> Vec<f64> {
        let mean = |(sums, [at_risk, tied]): (&Sums, [f64; 2])| {
            let Coefficients { plain, linear, .. } = sums.curvature;
            (plain * at_risk - linear * tied) / plain.sqrt()
        };
        self.sums.iter().zip(self.totals(&self.risk_sets.sorted(values))).map(mean).collect()
    }

    /// Each row's share in the likelihood's slope along one covariate, as a sandwich estimate needs.
    pub fn score_residuals(&self, covariate: &[f64]) -> Vec<f64> {
        let RiskSets { sets, order, weights, .. } = &*self.risk_sets;
        let mut residuals = covariate.to_vec();
        self.multiply(&mut residuals);
        residuals.iter_mut().for_each(|curved| *curved = -*curved);
        let totals = self.totals(&self.risk_sets.sorted(covariate));
        for ((set, sums), [at_risk, tied]) in sets.iter().zip(&self.sums).zip(totals) {
            let mean = (sums.step * at_risk - sums.spared * tied) / set.event_weight;
            set.events
                .clone()
                .for_each(|at| residuals[order[at]] += weights[at] * (covariate[order[at]] - mean));
        }
        residuals
    }

    /// The logarithm of the cumulative hazard of a row whose score is 0.
    pub fn log_baseline_hazard(&self) -> StepFunction {
        let steps = self.risk_sets.sets.iter().zip(&self.sums);
        steps.map(|(set, sums)| (set.time, sums.cumulative.ln() - sums.origin)).collect()
    }
}
