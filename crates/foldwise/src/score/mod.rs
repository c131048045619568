//! Scores and their intervals, from predictions and true outcomes.

mod classes;
mod counted;
mod difference;
mod estimate;
mod interval;
mod metric;
mod numbers;
mod undefined;

use std::borrow::Cow;

pub use difference::{Difference, Verdict};
pub(crate) use estimate::{Evaluation, Held, Scores};
pub use estimate::{Headline, IntervalMethod, Score};
pub(crate) use interval::wilson;
pub use metric::Metric;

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
        metrics: &'a [Metric],
    ) -> Self {
        match truth.kind() {
            TargetKind::Classes(classes) => {
                Self::Classes(classes::Scorer::new(truth, classes, predicted, threshold, metrics))
            }
            TargetKind::Numbers => {
                Self::Numbers(numbers::Scorer::new(truth.values(), predicted.cells(), metrics))
            }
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

/// Rows in ascending order of a value, cut into runs of equal values.
struct Ranking {
    rows: Vec<usize>,
    ends: Vec<usize>,
}

impl Ranking {
    fn new(count: usize, value: impl Fn(usize) -> f64) -> Self {
        let mut pairs: Vec<(f64, usize)> = (0..count).map(|row| (value(row), row)).collect();
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let ends = (1..=count).filter(|&end| end == count || pairs[end].0 != pairs[end - 1].0).collect();
        Self { rows: pairs.into_iter().map(|(_, row)| row).collect(), ends }
    }

    /// The runs of tied rows, lowest first.
    fn ties(&self) -> impl DoubleEndedIterator<Item = &[usize]> {
        (0..self.ends.len())
            .map(|run| &self.rows[if run == 0 { 0 } else { self.ends[run - 1] }..self.ends[run]])
    }
}

/// The mean of the values that are there.
pub(crate) fn mean_of_defined(values: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    let values: Vec<f64> = values.into_iter().flatten().collect();
    Some(crate::kernel::vector::mean(&values)).filter(|mean| mean.is_finite())
}

#[cfg(test)]
mod tests;
