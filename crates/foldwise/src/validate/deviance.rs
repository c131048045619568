//! Verweij and van Houwelingen's cross-validated partial likelihood.
//!
//! A few held-out rows have risk sets too small to judge a fit. So an inner fold is scored by what its rows add to
//! the deviance of the rows that it trained on. All of them are training rows of the outer fold.

use std::sync::Arc;

use crate::split::Split;
use crate::survival::{PartialLikelihood, RiskSets, TieRule};
use crate::table::Outcome;

pub(super) struct Deviance {
    /// The rows that the inner fold trains on, and then those that it holds out.
    pub rows: Vec<usize>,
    all: Arc<RiskSets>,
    training: Arc<RiskSets>,
    held_out_weight: f64,
    ties: TieRule,
}

impl Deviance {
    pub fn new(outcome: &Outcome, inner: &Split, fold: usize, ties: TieRule) -> Self {
        let weights = outcome.relative_weights();
        let training = inner.training(fold, weights.len());
        let rows = [&training[..], &inner.held_out[fold]].concat();
        let risk_sets = |rows: &[usize]| {
            let own: Vec<f64> = rows.iter().map(|&row| weights[row]).collect();
            Arc::new(RiskSets::weighted(&outcome.take(rows), &own))
        };
        let held_out_weight = inner.held_out[fold].iter().map(|&row| weights[row]).sum();
        Self { all: risk_sets(&rows), training: risk_sets(&training), rows, held_out_weight, ties }
    }

    /// What each inner fold counts for in the mean, which is then the whole deviance over the rows' weight.
    pub fn fold_weights(outcome: &Outcome, inner: &Split) -> Vec<f64> {
        let weights = outcome.relative_weights();
        inner.held_out.iter().map(|rows| rows.iter().map(|&row| weights[row]).sum()).collect()
    }

    /// The deviance for each held-out row, given the risks of [`Self::rows`].
    pub fn of(&self, risks: &[f64]) -> f64 {
        let [all, training] =
            [&self.all, &self.training].map(|sets| PartialLikelihood::new(sets, risks, self.ties).loss);
        2.0 * (all - training) / self.held_out_weight
    }
}
