//! The distinct predictions for one class, from which every curve over thresholds follows.

use super::ranking::{Ranking, Ties};
use crate::kernel::Matrix;
use crate::table::Outcome;

/// Rows whose predictions are equal, to within rounding.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Level {
    pub value: f64,
    /// The summed relative weights of those that have the class, and of the others.
    pub positives: f64,
    pub negatives: f64,
}

/// The levels of the predictions for `class`, lowest first.
pub(crate) fn levels(truth: &Outcome, predicted: &Matrix, class: usize, ties: Ties) -> Vec<Level> {
    let weights = truth.relative_weights();
    let level = |tied: &[usize]| {
        let total = |has_class: bool| {
            let own = tied.iter().filter(|&&row| (truth.class(row) == class) == has_class);
            own.fold(0.0, |total, &row| total + weights[row])
        };
        Level { value: predicted[(tied[0], class)], positives: total(true), negatives: total(false) }
    };
    Ranking::of_class((0..predicted.rows()).map(|row| predicted[(row, class)]), ties)
        .ties()
        .map(level)
        .collect()
}

/// The true positives and the false positives, as the threshold falls from above every level to below them all.
pub(crate) fn called_positive(levels: &[Level]) -> Vec<[f64; 2]> {
    let mut called = vec![[0.0; 2]];
    for level in levels.iter().rev() {
        let [hits, false_alarms] = called[called.len() - 1];
        called.push([hits + level.positives, false_alarms + level.negatives]);
    }
    called
}
