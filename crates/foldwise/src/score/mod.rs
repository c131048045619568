//! Scores and their intervals, from predictions and true outcomes.

mod bootstrap;
mod calibration;
mod classes;
mod counted;
mod custom;
mod difference;
mod estimate;
mod interval;
mod levels;
mod logistic;
mod metric;
mod numbers;
mod pool;
mod ranking;
pub(crate) mod survival;
mod undefined;

pub(crate) use calibration::impossible_rows;
pub use difference::{Difference, Verdict};
pub(crate) use estimate::{Evaluation, Scores};
pub use estimate::{Headline, IntervalMethod, Score};
pub(crate) use interval::wilson;
pub(crate) use levels::{Level, called_positive, levels};
pub(crate) use logistic::Logistic;
pub use metric::Metric;
pub(crate) use pool::{Held, HeldTerms};
pub(crate) use ranking::Ties;
pub use survival::RiskGroups;

use std::borrow::Cow;

use self::survival::RowTerms;
use crate::kernel::Matrix;
use crate::model::Gives;
use crate::pipeline::Predictions;
use crate::rounding::Tolerance;
use crate::rules::Rules;
use crate::table::{Outcome, TargetKind, Threshold};

/// Scores one set of predictions, with each row counted any number of times. Sorting is done once,
/// so that a bootstrap resample costs one pass.
pub(crate) struct Scorer<'a> {
    weights: Vec<f64>,
    of_kind: OfKind<'a>,
    custom: Option<custom::Scorer<'a>>,
}

enum OfKind<'a> {
    Classes(classes::Scorer<'a>),
    Numbers(numbers::Scorer<'a>),
    Survival(survival::Scorer<'a>),
}

impl<'a> Scorer<'a> {
    /// A scorer for these metrics. `threshold` gives each row's, since the folds of a pool may differ in theirs.
    /// It serves numbers and classes.
    pub fn new(
        truth: &'a Outcome,
        predicted: &'a Matrix,
        threshold: &dyn Fn(usize) -> Threshold,
        ties: Ties,
        metrics: &'a [Metric],
    ) -> Self {
        let of_kind = match truth.kind() {
            TargetKind::Classes(classes) => {
                OfKind::Classes(classes::Scorer::new(truth, classes, predicted, threshold, ties, metrics))
            }
            TargetKind::Numbers => OfKind::Numbers(numbers::Scorer::new(
                truth.values(),
                predicted.cells(),
                ties.tolerance,
                metrics,
            )),
            TargetKind::Survival(_) => unreachable!("survival is scored by its terms"),
        };
        let custom = custom::Scorer::new(truth, Cow::Borrowed(predicted), threshold, ties.gives, metrics);
        Self { weights: truth.relative_weights(), of_kind, custom }
    }

    /// The same for survival. A custom score is given what the concordance goes by: risks, or in a pool, ranks.
    pub fn for_survival(
        truth: &'a Outcome,
        terms: &'a [RowTerms],
        tolerance: Tolerance,
        metrics: &'a [Metric],
    ) -> Self {
        let ordering = Cow::Owned(Matrix::new(terms.len(), 1, RowTerms::ordering(terms)));
        Self {
            weights: truth.relative_weights(),
            of_kind: OfKind::Survival(survival::Scorer::new(truth, terms, tolerance, metrics)),
            custom: custom::Scorer::new(truth, ordering, &|_| Threshold::EVEN, Gives::Decisions, metrics),
        }
    }

    /// One score of one fold's survival terms.
    pub fn of_terms(truth: &Outcome, terms: &[RowTerms], rules: Rules, metric: Metric) -> Option<f64> {
        Scorer::for_survival(truth, terms, rules.tolerance(), &[metric]).scores(None)[0]
    }

    /// One score of one fold's predictions of numbers or classes.
    pub fn of_fold(truth: &Outcome, predicted: &Predictions, rules: Rules, metric: Metric) -> Option<f64> {
        let ties = Ties { tolerance: rules.tolerance(), gives: predicted.gives };
        Scorer::new(truth, &predicted.values, &|_| predicted.threshold(), ties, &[metric]).scores(None)[0]
    }

    /// Each metric's value; `None` where it is undefined or overflows. Without `counts`, each row counts once.
    pub fn scores(&self, counts: Option<&[f64]>) -> Vec<Option<f64>> {
        let counted: Option<Vec<f64>> = counts
            .map(|counts| counts.iter().zip(&self.weights).map(|(count, weight)| count * weight).collect());
        let weights = counted.as_ref().unwrap_or(&self.weights);
        let mut values = match &self.of_kind {
            OfKind::Classes(scorer) => scorer.scores(weights),
            OfKind::Numbers(scorer) => scorer.scores(weights),
            OfKind::Survival(scorer) => scorer.scores(weights),
        };
        self.custom.iter().for_each(|custom| custom.fill(counts, &mut values));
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
