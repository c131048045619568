//! What the fold loop and the final fit need of a study's features, wherever those are kept.

use crate::Result;
use crate::pipeline::{Fitted, Predictions, TrainingSet};
use crate::shift::Shift;
use crate::split::Split;
use crate::warning::Finding;

pub(super) type HeldOut<F> = <<F as Features>::Training as TrainingSet>::HeldOut;

/// The features of all the rows that take part, after the leading steps: in memory, or in chunks.
pub(super) trait Features: Sync {
    type Training: TrainingSet;

    /// All the rows, for the final fit.
    fn whole(&self) -> Self::Training;

    /// A function that gives the training rows and the held-out rows of each fold of `split`.
    fn divide<'s>(&'s self, split: &'s Split) -> impl Fn(usize) -> (Self::Training, HeldOut<Self>) + Sync;

    /// A fit's predictions for its held-out rows, and what was found on the way.
    async fn predict(&self, fitted: &Fitted, held_out: &HeldOut<Self>)
    -> Result<(Predictions, Vec<Finding>)>;

    /// Looks for outliers and unequal scales in what a fit's steps and model were given.
    fn check_fit(&self, fitted: &Fitted, training: &Self::Training) -> Result<Vec<Finding>>;

    /// A function that compares the two sides of each fold of `split`, if that can be done. False alarms are
    /// shared out over a study's `fold_count` folds.
    fn compare_folds<'s>(
        &'s self,
        split: &'s Split,
        fold_count: usize,
    ) -> impl Fn(usize, &Self::Training, &HeldOut<Self>) -> Option<Shift> + Sync;

    /// The final fit, with what it needs to compare new rows with the `whole` that it was fitted on.
    async fn with_reference(&self, fitted: Fitted, whole: &Self::Training) -> Result<Fitted>;
}
