//! Scores for survival times. An undefined score comes out as NaN or infinity.

mod calibration;
mod censoring;
mod concordance;
mod risk_groups;
mod terms;

pub(crate) use self::calibration::observed_risk;
pub(crate) use self::censoring::{CensoringWeights, censoring_imbalance};
pub use self::risk_groups::RiskGroups;
pub use self::terms::RowTerms;
use super::Metric;
use super::ranking::{Ranking, Ties};
use crate::model::Gives;
use crate::rounding::Tolerance;
use crate::survival::RiskSets;
use crate::table::{Horizons, Outcome};

pub(crate) struct Scorer<'a> {
    truth: &'a Outcome,
    terms: &'a [RowTerms],
    metrics: &'a [Metric],
    risk_sets: RiskSets,
    ranking: Ranking,
    horizon: f64,
}

impl<'a> Scorer<'a> {
    pub fn new(
        truth: &'a Outcome,
        terms: &'a [RowTerms],
        tolerance: Tolerance,
        metrics: &'a [Metric],
    ) -> Self {
        Self {
            truth,
            terms,
            metrics,
            risk_sets: RiskSets::of(truth),
            ranking: Ranking::of_class(
                RowTerms::ordering(terms).into_iter(),
                Ties { tolerance, gives: Gives::Decisions },
            ),
            horizon: truth.kind().horizons().and_then(Horizons::first).unwrap_or(f64::NAN),
        }
    }

    /// The calibration scores go by the outcome's own weights, since no bootstrap resamples them.
    pub fn scores(&self, weights: &[f64]) -> Vec<f64> {
        let score = |metric: &Metric| match metric {
            Metric::CIndex => self.concordance(weights, |_| 1.0),
            Metric::UnoC => self.concordance(weights, |row| {
                if self.truth.values()[row] <= self.horizon {
                    self.terms[row].uncensored.powi(-2)
                } else {
                    0.0
                }
            }),
            Metric::Auc => self.auc(weights, self.horizon),
            Metric::Brier | Metric::IntegratedBrier if !self.reaches_horizon() => f64::NAN,
            Metric::Brier => self.mean(weights, |terms| terms.brier),
            Metric::IntegratedBrier => self.mean(weights, |terms| terms.integrated_brier),
            Metric::CalibrationSlope => self.slope().map_or(f64::NAN, |slope| slope.value),
            Metric::ObservedExpected => self.observed_over_expected(),
            _ => f64::NAN,
        };
        self.metrics.iter().map(score).collect()
    }

    /// Whether some row was followed to the horizon, or none was lost. Otherwise no row can stand for those that
    /// were lost, and a mean would hold only the events' errors.
    fn reaches_horizon(&self) -> bool {
        let rows = self.terms.len();
        (0..rows).any(|row| self.truth.survives(row, self.horizon)) || self.truth.event_count() == rows
    }

    /// The weighted mean of one term. A row of no weight is left out, even if its term is undefined.
    fn mean(&self, weights: &[f64], term: fn(&RowTerms) -> f64) -> f64 {
        let counted = || weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
        counted().map(|(row, weight)| weight * term(&self.terms[row])).sum::<f64>()
            / weights.iter().sum::<f64>()
    }
}

#[cfg(test)]
mod tests;
