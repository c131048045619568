//! Inverse probability of censoring weights, by which the rows that are followed stand for those that are lost.

use super::terms::RowTerms;
use crate::kernel::Matrix;
use crate::kernel::vector::dot;
use crate::split::Groups;
use crate::survival::{RiskSets, StepFunction};
use crate::table::{Horizons, Outcome, effective_size};

/// Weights that average within this of 1 move a score too little to matter.
const LEAST_IMBALANCE: f64 = 0.1;
/// Every fold of every repeat is tested, so the level is strict.
const LEAST_Z: f64 = 3.5;

/// The weights that one censoring curve gives.
pub(crate) struct CensoringWeights {
    uncensored: StepFunction,
}

impl CensoringWeights {
    /// With the censoring that these `training` outcomes show, if they are survival times.
    pub fn new(training: &Outcome) -> Option<Self> {
        training.events().map(|_| Self { uncensored: RiskSets::of(training).censoring() })
    }

    /// The same for some rows of an outcome, which are asked for only if they are needed.
    pub fn of_fold(outcome: &Outcome, training: impl FnOnce() -> Vec<usize>) -> Option<Self> {
        outcome.events().and_then(|_| Self::new(&outcome.take(&training())))
    }

    /// The terms of some held-out rows. `predicted` is laid out as [`Horizons`] says, or else has only risks and
    /// perhaps ranks.
    pub fn terms(&self, truth: &Outcome, predicted: &Matrix) -> Vec<RowTerms> {
        let grid = truth.kind().horizons().into_iter().flat_map(Horizons::grid);
        let grid: Vec<[f64; 2]> = grid.map(|time| [time, self.uncensored.survival_before(time)]).collect();
        let of_row = |row: usize| {
            let (risk, curve, rank) = match predicted.row(row) {
                [risk, curve @ .., rank] => (*risk, curve, Some(*rank)),
                alone => (alone[0], &[][..], None),
            };
            let uncensored = self.uncensored.survival_before(truth.values()[row]);
            let error = |step: usize| match (curve[curve.len() - grid.len() + step], grid[step]) {
                (survival, [now, uncensored_now]) if truth.survives(row, now) => {
                    (1.0 - survival).powi(2) / uncensored_now
                }
                (survival, _) if truth.has_event(row) => survival * survival / uncensored,
                _ => 0.0,
            };
            let integral = |steps: usize| {
                ((1..steps).map(error).sum::<f64>() + (error(0) + error(steps)) / 2.0) / steps as f64
            };
            let steps = grid.len().checked_sub(1).filter(|_| !curve.is_empty());
            let finite = |value: Option<f64>| value.filter(|value| value.is_finite()).unwrap_or(f64::NAN);
            RowTerms {
                risk,
                survival: finite(curve.first().copied()),
                rank,
                uncensored,
                brier: finite(steps.map(error)),
                integrated_brier: finite(steps.map(integral)),
                fold: 0,
            }
        };
        (0..predicted.rows()).map(of_row).collect()
    }

    /// Each row's weight at a time, which is 0 if it was lost before then.
    fn at(&self, outcome: &Outcome, time: f64) -> Vec<f64> {
        let weight = |(row, own): (usize, &f64)| match outcome.survives(row, time) || outcome.has_event(row) {
            true => 1.0 / self.uncensored.survival_before(own.min(time)),
            false => 0.0,
        };
        outcome.values().iter().enumerate().map(weight).collect()
    }
}

/// The mean censoring weight of a fold's held-out rows at the horizon, if it is plainly not 1. It is about 1 where
/// they are censored as the training rows are.
pub(crate) fn censoring_imbalance(
    outcome: &Outcome,
    groups: &Groups,
    held_out: &[usize],
    training: impl FnOnce() -> Vec<usize>,
) -> Option<f64> {
    // The statistic of n rows cannot pass √n, so small folds cost nothing.
    let horizon = outcome.kind().horizons()?.first().filter(|_| held_out.len() as f64 > LEAST_Z * LEAST_Z)?;
    let training = training();
    let censoring = CensoringWeights::new(&outcome.take(&training))?;
    let [held_out, training] = [held_out, &training].map(|rows| {
        let own = outcome.take(rows);
        Deviations::new(&censoring.at(&own, horizon), &own.relative_weights(), &groups.take(rows))
    });
    // Weights are skewed, so either side's spread may be too small by chance.
    let variance = held_out.square.max(training.square) * (1.0 / held_out.units + 1.0 / training.units);
    let is_plain = held_out.mean.abs() > LEAST_IMBALANCE.max(LEAST_Z * variance.sqrt());
    is_plain.then_some(1.0 + held_out.mean)
}

/// How far some rows' censoring weights are from 1.
struct Deviations {
    mean: f64,
    /// The mean square.
    square: f64,
    /// The effective number of groups, since the rows of one tend to share their follow-up.
    units: f64,
}

impl Deviations {
    fn new(censoring: &[f64], weights: &[f64], groups: &Groups) -> Self {
        let deviations: Vec<f64> = censoring.iter().map(|weight| weight - 1.0).collect();
        let squares: Vec<f64> = deviations.iter().map(|deviation| deviation * deviation).collect();
        let rows = weights.len() as f64;
        Self {
            mean: dot(weights, &deviations) / rows,
            square: dot(weights, &squares) / rows,
            units: effective_size(&groups.totals(weights)),
        }
    }
}
