//! What belongs to each row besides its features.

use std::sync::Arc;

use super::time::Times;
use super::{Groups, Split, stratify};
use crate::kernel::random::Random;
use crate::message::Key;
use crate::table::Outcome;
use crate::{Error, Result};

/// An inner fold in time with fewer training rows than this says nothing of the candidates.
const LEAST_PAST: usize = 10;

/// Each row's outcome, group and time. Cloning copies none of them.
///
/// Whatever else belongs to a row goes here too, so that [`Self::take`] stays the one way to a subset.
#[derive(Debug, Clone)]
pub(crate) struct Rows {
    pub outcome: Option<Outcome>,
    pub groups: Groups,
    pub(super) times: Option<Arc<Times>>,
}

impl Rows {
    /// `count` rows that have no times, and are each a group of their own.
    pub fn independent(count: usize, outcome: Option<Outcome>) -> Self {
        Self { outcome, groups: Groups::singletons(count), times: None }
    }

    pub fn len(&self) -> usize {
        self.groups.of_row().len()
    }

    /// Each row's rank among the distinct times.
    pub fn time_ranks(&self) -> Option<&[usize]> {
        self.times.as_deref().map(Times::of_row)
    }

    pub fn require_outcome(&self) -> Result<&Outcome> {
        self.outcome.as_ref().ok_or_else(no_target)
    }

    /// The same rows with other outcomes.
    pub fn with_outcome(&self, outcome: Outcome) -> Self {
        Self { outcome: Some(outcome), ..self.clone() }
    }

    /// Some of the rows. Groups and times are numbered afresh, so that nothing of the other rows remains.
    pub fn take(&self, rows: &[usize]) -> Self {
        Self {
            outcome: self.outcome.as_ref().map(|outcome| outcome.take(rows)),
            groups: self.groups.take(rows),
            times: self.times.as_ref().map(|times| Arc::new(times.take(rows))),
        }
    }

    /// The same where a row may come more than once. Its copies are then one group.
    pub fn resampled(&self, rows: &[usize]) -> Self {
        Self { groups: Groups::new(rows.iter().map(|&row| self.groups.of_row()[row])), ..self.take(rows) }
    }

    /// Divides training rows again, keeping groups together and time in order. There are `wanted` folds,
    /// or as many as leave two classes or an event to train on, which may be none.
    pub fn inner_folds(&self, wanted: usize, random: &mut Random) -> Result<Split> {
        let outcome = self.require_outcome()?;
        let split = match &self.times {
            Some(times) => times.folds(wanted.min(times.most_folds()), &self.groups),
            None => match wanted.min(self.groups.most_folds(outcome)) {
                ..2 => Split::default(),
                folds => stratify::folds(Some(outcome), &self.groups, folds, random),
            },
        };
        self.trainable(split)
    }

    /// Those folds of a split of these rows that leave enough to train on. Groups can put a whole class in
    /// one fold, and the earliest times may lack a class.
    pub fn trainable(&self, split: Split) -> Result<Split> {
        let outcome = self.require_outcome()?;
        let counts = outcome.class_counts();
        let least = if self.times.is_some() { (self.len() / 2).clamp(1, LEAST_PAST) } else { 1 };
        let can_train = |&fold: &usize| {
            split.training_size(fold, self.len()) >= least
                && split.training_classes(fold, outcome, &counts).len() != 1
                && !split.trains_on_no_event(fold, outcome)
        };
        let folds: Vec<usize> = (0..split.len()).filter(can_train).collect();
        Ok(split.keeping(&folds))
    }

    /// Whether each row is a group of its own, and there are no times.
    pub fn are_independent(&self) -> bool {
        self.groups.are_singletons() && self.times.is_none()
    }

    /// Sets about a `share` of the rows aside, as whole groups, and the latest if there are times. Returns
    /// the rows to train on and those aside, unless none can be spared or the rest would lack a class.
    pub fn set_aside(&self, share: f64, random: &mut Random) -> Result<Option<[Vec<usize>; 2]>> {
        let outcome = self.require_outcome()?;
        if share * (self.len() as f64) < 1.0 || self.groups.count() < 2 {
            return Ok(None);
        }
        let split = match &self.times {
            Some(times) => times.after_the_past(vec![times.latest(share)], &self.groups),
            None => {
                let folds = (share.recip().round() as usize).min(self.groups.count());
                stratify::folds(Some(outcome), &self.groups, folds, random)
            }
        };
        let counts = outcome.class_counts();
        let classes = counts.iter().filter(|&&count| count > 0).count();
        let leaves_enough = |&fold: &usize| {
            2 * split.training_size(fold, self.len()) >= self.len()
                && split.training_classes(fold, outcome, &counts).len() == classes
        };
        let fold = (0..split.len()).rev().find(leaves_enough);
        Ok(fold.map(|fold| [split.training(fold, self.len()), split.held_out[fold].clone()]))
    }
}

/// The error of a step or model that needs outcomes, and has none.
pub(crate) fn no_target() -> Error {
    Error::new("there is no target to learn from").cure(message!("name it with {}", Key::Target))
}
