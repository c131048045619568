//! How well risks and survival curves match what was observed, with standard errors for Wald's intervals.

use std::sync::Arc;

use super::Scorer;
use crate::kernel::vector::dot;
use crate::score::Metric;
use crate::score::interval::{are_mostly_small, clustered_variance};
use crate::split::Groups;
use crate::survival::{PartialLikelihood, RiskSets, TieRule};

const MOST_STEPS: usize = 50;

/// An estimate, and how far each row moves it, to first order.
pub(crate) struct Estimate {
    pub value: f64,
    pub influences: Vec<f64>,
    /// Its variance, if a model gives one that holds for equal and independent rows.
    variance: Option<f64>,
}

/// The rows of one fold, which has a baseline hazard of its own.
struct Stratum {
    rows: Vec<usize>,
    risks: Vec<f64>,
    risk_sets: Arc<RiskSets>,
}

impl Stratum {
    fn at(&self, slope: f64) -> PartialLikelihood {
        let scores: Vec<f64> = self.risks.iter().map(|risk| slope * risk).collect();
        PartialLikelihood::new(&self.risk_sets, &scores, TieRule::Efron)
    }

    /// The loss, and its first two derivatives in the slope.
    fn derivatives(&self, slope: f64) -> [f64; 3] {
        let (likelihood, mut curved) = (self.at(slope), self.risks.clone());
        likelihood.multiply(&mut curved);
        [likelihood.loss, dot(&likelihood.gradient(), &self.risks), dot(&curved, &self.risks)]
    }
}

impl Scorer<'_> {
    fn strata(&self) -> Vec<Stratum> {
        let weights = self.truth.relative_weights();
        let stratum = |rows: &[usize]| {
            let own: Vec<f64> = rows.iter().map(|&row| weights[row]).collect();
            // From one of its own, so that equal risks are exactly 0.
            let risks = rows.iter().map(|&row| self.terms[row].risk - self.terms[rows[0]].risk).collect();
            Stratum {
                rows: rows.to_vec(),
                risks,
                risk_sets: Arc::new(RiskSets::weighted(&self.truth.take(rows), &own)),
            }
        };
        let rows = Vec::from_iter(0..weights.len());
        let folds: Vec<&[usize]> = rows.chunk_by(|&a, &b| self.terms[a].fold == self.terms[b].fold).collect();
        // Tiny strata say next to nothing. Such folds also centre their risks on nearly the same rows.
        match are_mostly_small(folds.iter().map(|fold| fold.len())) {
            true => vec![stratum(&rows)],
            false => folds.into_iter().map(stratum).collect(),
        }
    }

    /// The Cox coefficient of the risk, stratified by fold. Risks that are equal, or that order the events
    /// perfectly, have none.
    pub(super) fn slope(&self) -> Option<Estimate> {
        let strata = self.strata();
        let at = |slope: f64| {
            let each = strata.iter().map(|stratum| stratum.derivatives(slope));
            each.fold([0.0; 3], |sums, own| std::array::from_fn(|order| sums[order] + own[order]))
        };
        let (mut slope, mut now) = (0.0, at(0.0));
        let at_zero = now[2];
        for _ in 0..MOST_STEPS {
            let [loss, gradient, information] = now;
            let step = (information > 1e-8 * at_zero).then(|| -gradient / information)?;
            if step.abs() * at_zero.sqrt() < 1e-9 {
                let mut influences = vec![0.0; self.terms.len()];
                for stratum in &strata {
                    let residuals = stratum.at(slope).score_residuals(&stratum.risks);
                    stratum
                        .rows
                        .iter()
                        .zip(residuals)
                        .for_each(|(&row, own)| influences[row] = own / information);
                }
                return Some(Estimate { value: slope + step, influences, variance: Some(1.0 / information) });
            }
            let mut tries =
                (0..30).map(|halvings| slope + step * 0.5_f64.powi(halvings)).map(|next| (next, at(next)));
            (slope, now) = tries.find(|(_, next)| next[0] <= loss * (1.0 + 1e-12))?;
        }
        None
    }

    pub(super) fn observed_over_expected(&self) -> f64 {
        let expected = 1.0 - self.mean(&self.truth.relative_weights(), |terms| terms.survival);
        observed_risk(&self.risk_sets, self.horizon).map_or(f64::NAN, |observed| observed.value / expected)
    }

    /// A calibration score's standard error, or for the ratio, that of its logarithm.
    pub fn standard_error(&self, metric: Metric, groups: &Groups) -> Option<f64> {
        let is_slope = metric == Metric::CalibrationSlope;
        let estimate = if is_slope { self.slope()? } else { observed_risk(&self.risk_sets, self.horizon)? };
        let unit = if is_slope { 1.0 } else { estimate.value };
        let sandwich = dot(&estimate.influences, &estimate.influences);
        let independent = estimate.variance.filter(|_| self.truth.weights().is_none()).unwrap_or(sandwich);
        Some(clustered_variance(&estimate.influences, independent, groups)?.sqrt() / unit)
    }
}

/// One less the Kaplan-Meier curve at a time, unless follow-up ended before it with survivors. Without weights,
/// the squares of the influences sum to Greenwood's variance.
pub(crate) fn observed_risk(risk_sets: &RiskSets, time: f64) -> Option<Estimate> {
    let RiskSets { order, times, weights, sets } = risk_sets;
    let survival = risk_sets.kaplan_meier().survival_at(time);
    if *times.last()? < time && survival > 0.0 {
        return None;
    }
    let (mut influences, mut expected) = (vec![0.0; order.len()], 0.0);
    for set in sets.iter().filter(|_| survival > 0.0) {
        let per_event = if set.time <= time { survival / (set.at_risk - set.event_weight) } else { 0.0 };
        expected += per_event * set.event_weight / set.at_risk;
        for at in set.leaving() {
            influences[order[at]] =
                weights[at] * (f64::from(set.events.contains(&at)) * per_event - expected);
        }
    }
    Some(Estimate { value: 1.0 - survival, influences, variance: None })
}
