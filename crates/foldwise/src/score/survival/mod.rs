//! Scores for survival times. An undefined score comes out as NaN or infinity.

mod calibration;
mod concordance;
mod risk_groups;
pub(crate) mod terms;

pub(crate) use self::calibration::observed_risk;
pub use self::risk_groups::RiskGroups;
pub(crate) use self::risk_groups::group_of;
pub(crate) use self::terms::Terms;
use self::terms::{BRIER, FOLD, INTEGRATED_BRIER, RANK, RISK, UNCENSORED};
use super::Metric;
use super::ranking::{Ranking, Ties};
use crate::kernel::Matrix;
use crate::model::Gives;
use crate::rounding::Tolerance;
use crate::survival::RiskSets;
use crate::table::{Horizons, Outcome};

pub(crate) struct Scorer<'a> {
    truth: &'a Outcome,
    terms: &'a Matrix,
    metrics: &'a [Metric],
    risk_sets: RiskSets,
    ranking: Ranking,
    horizon: f64,
}

impl<'a> Scorer<'a> {
    pub fn new(truth: &'a Outcome, terms: &'a Matrix, tolerance: Tolerance, metrics: &'a [Metric]) -> Self {
        // Risks of different folds share no zero, so a pool goes by each row's rank among its fold's training rows.
        let is_pool = (0..terms.rows()).any(|row| terms[(row, FOLD)] != terms[(0, FOLD)]);
        let values = (0..terms.rows()).map(|row| terms[(row, if is_pool { RANK } else { RISK })]);
        Self {
            truth,
            terms,
            metrics,
            risk_sets: RiskSets::of(truth),
            ranking: Ranking::of_class(values, Ties { tolerance, gives: Gives::Decisions }),
            horizon: truth.kind().horizons().and_then(Horizons::first).unwrap_or(f64::NAN),
        }
    }

    /// The calibration scores go by the outcome's own weights, since no bootstrap resamples them.
    pub fn scores(&self, weights: &[f64]) -> Vec<f64> {
        let score = |metric: &Metric| match metric {
            Metric::CIndex => self.concordance(weights, |_| 1.0),
            Metric::UnoC => self.concordance(weights, |row| {
                if self.truth.values()[row] <= self.horizon {
                    self.terms[(row, UNCENSORED)].powi(-2)
                } else {
                    0.0
                }
            }),
            Metric::Auc => self.auc(weights, self.horizon),
            Metric::Brier => self.mean(weights, BRIER),
            Metric::IntegratedBrier => self.mean(weights, INTEGRATED_BRIER),
            Metric::CalibrationSlope => self.slope().map_or(f64::NAN, |slope| slope.value),
            Metric::ObservedExpected => self.observed_over_expected(),
            _ => f64::NAN,
        };
        self.metrics.iter().map(score).collect()
    }

    /// The weighted mean of one term. A row of no weight is left out, even if its term is undefined.
    fn mean(&self, weights: &[f64], term: usize) -> f64 {
        let counted = || weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
        counted().map(|(row, weight)| weight * self.terms[(row, term)]).sum::<f64>()
            / weights.iter().sum::<f64>()
    }
}

#[cfg(test)]
mod tests;
