//! Scores and their intervals, from predictions and true outcomes.

mod classes;
mod counted;
mod difference;
mod estimate;
mod interval;
mod metric;
mod numbers;
mod ranking;
mod undefined;

use std::borrow::Cow;

pub use difference::{Difference, Verdict};
pub(crate) use estimate::{Evaluation, Held, Scores};
pub use estimate::{Headline, IntervalMethod, Score};
pub(crate) use interval::wilson;
pub use metric::Metric;
pub(crate) use ranking::Ties;

use crate::kernel::Matrix;
use crate::table::{Outcome, TargetKind, Threshold};

/// Scores one set of predictions, with each row counted any number of times. Sorting is done once,
/// so that a bootstrap resample costs one pass.
pub(crate) enum Scorer<'a> {
    Classes(classes::Scorer<'a>),
    Numbers(numbers::Scorer<'a>),
}

impl<'a> Scorer<'a> {
    /// A scorer for these metrics.
    pub fn new(
        truth: &'a Outcome,
        predicted: &'a Matrix,
        threshold: Threshold,
        ties: Ties,
        metrics: &'a [Metric],
    ) -> Self {
        match truth.kind() {
            TargetKind::Classes(classes) => {
                Self::Classes(classes::Scorer::new(truth, classes, predicted, threshold, ties, metrics))
            }
            TargetKind::Numbers => Self::Numbers(numbers::Scorer::new(
                truth.values(),
                predicted.cells(),
                ties.tolerance,
                metrics,
            )),
        }
    }

    /// Each metric's value; `None` where it is undefined or overflows. Without weights, each row
    /// counts once.
    pub fn scores(&self, weights: Option<&[f64]>) -> Vec<Option<f64>> {
        let rows = match self {
            Self::Classes(scorer) => scorer.rows(),
            Self::Numbers(scorer) => scorer.rows(),
        };
        let weights = weights.map_or_else(|| Cow::Owned(vec![1.0; rows]), Cow::Borrowed);
        let values = match self {
            Self::Classes(scorer) => scorer.scores(&weights),
            Self::Numbers(scorer) => scorer.scores(&weights),
        };
        values.into_iter().map(|value| value.is_finite().then_some(value)).collect()
    }
}

/// The mean of the values that are there.
pub(crate) fn mean_of_defined(values: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    let values: Vec<f64> = values.into_iter().flatten().collect();
    Some(crate::kernel::vector::mean(&values)).filter(|mean| mean.is_finite())
}

#[cfg(test)]
mod tests;
