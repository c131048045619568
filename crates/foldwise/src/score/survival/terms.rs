//! Each held-out row's terms in the survival scores.
//!
//! They hold all that a row takes from its fold's training rows. So folds can be pooled, resampled and compared
//! from their terms alone.

use crate::kernel::Matrix;
use crate::survival::{RiskSets, StepFunction};
use crate::table::{Horizons, Outcome};

/// The columns of the terms. The first two are as predicted, and survival is at the first horizon.
pub(crate) const RISK: usize = 0;
pub(crate) const SURVIVAL: usize = 1;
/// The share of the training rows that have a lower risk.
pub(crate) const RANK: usize = 2;
/// The chance of staying uncensored until just before the row's own time.
pub(crate) const UNCENSORED: usize = 3;
/// The row's squared error at the horizon, weighted for censoring, and the mean of that from time 0.
pub(crate) const BRIER: usize = 4;
pub(crate) const INTEGRATED_BRIER: usize = 5;
/// Tells the folds of a pool apart.
pub(crate) const FOLD: usize = 6;
pub(crate) const WIDTH: usize = 7;

/// Turns predictions for some held-out rows into their terms.
pub(crate) struct Terms {
    censoring: StepFunction,
}

impl Terms {
    /// With the censoring that these `training` outcomes show, if they are survival times.
    pub fn new(training: &Outcome) -> Option<Self> {
        training.events().map(|_| Self { censoring: RiskSets::of(training).censoring() })
    }

    /// The same for some rows of an outcome, which are asked for only if they are needed.
    pub fn of_fold(outcome: &Outcome, training: impl FnOnce() -> Vec<usize>) -> Option<Self> {
        outcome.events().and_then(|_| Self::new(&outcome.take(&training())))
    }

    /// `predicted` is laid out as [`Horizons`] says, or else has only risks and perhaps ranks. A term that it
    /// cannot give is NaN.
    pub fn of(&self, truth: &Outcome, predicted: &Matrix) -> Matrix {
        let horizons = truth.kind().horizons().filter(|_| predicted.columns() > 2);
        let grid: Vec<[f64; 2]> = horizons
            .into_iter()
            .flat_map(Horizons::grid)
            .map(|time| [time, self.censoring.survival_at(time)])
            .collect();
        let mut terms = Matrix::new(predicted.rows(), WIDTH, vec![f64::NAN; predicted.rows() * WIDTH]);
        for (row, &time) in truth.values().iter().enumerate() {
            let (values, terms) = (predicted.row(row), terms.row_mut(row));
            let (last, uncensored) = (values.len() - 1, self.censoring.survival_before(time));
            (terms[RISK], terms[RANK], terms[UNCENSORED], terms[FOLD]) =
                (values[0], values[last], uncensored, 0.0);
            let Some(steps) = grid.len().checked_sub(1) else { continue };
            let error = |step: usize| match (values[last - grid.len() + step], grid[step]) {
                (survival, [now, uncensored_now]) if time > now => (1.0 - survival).powi(2) / uncensored_now,
                (survival, _) if truth.has_event(row) => survival * survival / uncensored,
                _ => 0.0,
            };
            let trapezoids = (1..steps).map(error).sum::<f64>() + (error(0) + error(steps)) / 2.0;
            let finite = |value: f64| if value.is_finite() { value } else { f64::NAN };
            terms[SURVIVAL] = values[1];
            terms[BRIER] = finite(error(steps));
            terms[INTEGRATED_BRIER] = finite(trapezoids / steps as f64);
        }
        terms
    }
}
