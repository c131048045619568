//! What every split of some rows must respect: their groups and their times.

use super::time::Times;
use super::{Groups, Split, stratify};
use crate::kernel::random::Random;
use crate::table::Outcome;

/// An inner fold in time with fewer training rows than this says nothing of the candidates.
const LEAST_PAST: usize = 10;

#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub groups: Groups,
    pub(super) times: Option<Times>,
}

impl Layout {
    /// The layout of some rows, with nothing left of the others.
    pub fn take(&self, rows: &[usize]) -> Self {
        Self { groups: self.groups.take(rows), times: self.times.as_ref().map(|times| times.take(rows)) }
    }

    /// Inner folds for a training set: `wanted` of them, or as many as leave two classes to train on.
    /// There is no fold if the data cannot give one.
    pub fn inner_folds(&self, outcome: &Outcome, wanted: usize, random: &mut Random) -> Split {
        let split = match &self.times {
            Some(times) => times.folds(wanted.min(times.most_folds()), &self.groups),
            None => {
                let mut class_sizes = self.groups.per_class(outcome);
                class_sizes.sort_unstable_by(|a, b| b.cmp(a));
                match wanted.min(class_sizes.get(1).copied().unwrap_or(self.groups.count())) {
                    ..2 => Split::default(),
                    folds => stratify::folds(Some(outcome), &self.groups, folds, random),
                }
            }
        };
        // Awkward groups can still gather a class in one fold, and the distant past may lack one.
        let (counts, rows) = (outcome.class_counts(), outcome.values().len());
        let least = if self.times.is_some() { (rows / 2).clamp(1, LEAST_PAST) } else { 1 };
        let can_train = |&fold: &usize| {
            split.training_size(fold, rows) >= least
                && split.training_classes(fold, outcome, &counts).len() != 1
        };
        let folds: Vec<usize> = (0..split.len()).filter(can_train).collect();
        split.keeping(&folds)
    }
}
