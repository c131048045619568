//! The folds of a study, and how each is identified.

use std::ops::Deref;
use std::sync::Arc;

use super::Split;
use crate::kernel::random::{Purpose, Seed};

/// One fold of one repeat. Both are positions from 0; output counts them from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct FoldId {
    pub repeat: usize,
    pub fold: usize,
}

/// One of a study's fits, each of which has random streams of its own.
#[derive(Debug, Clone, Copy)]
pub(crate) enum FitId {
    Fold(FoldId),
    /// The fit on all rows.
    Final,
}

impl FitId {
    /// Saved runs are verified with these seeds, so they may never change.
    pub fn seed(self, study_seed: u64, purpose: Purpose) -> Seed {
        let key = match self {
            Self::Fold(FoldId { repeat, fold }) => [repeat + 1, fold + 1],
            Self::Final => [0, 0],
        };
        Seed::new(study_seed, purpose, key)
    }
}

/// The split of each repeat. There is at least one, and all have the same number of folds.
#[derive(Debug, Clone)]
pub(crate) struct Splits {
    repeats: Vec<Arc<Split>>,
    rows: usize,
}

impl Deref for Splits {
    type Target = [Arc<Split>];

    fn deref(&self) -> &Self::Target {
        &self.repeats
    }
}

impl Splits {
    /// From splits of this many `rows`.
    pub fn new(repeats: Vec<Split>, rows: usize) -> Self {
        Self { repeats: repeats.into_iter().map(Arc::new).collect(), rows }
    }

    pub fn folds_per_repeat(&self) -> usize {
        self.repeats[0].len()
    }

    /// The number of folds over all repeats.
    pub fn fold_count(&self) -> usize {
        self.repeats.len() * self.folds_per_repeat()
    }

    /// Every fold, repeat by repeat.
    pub fn ids(&self) -> Vec<FoldId> {
        let of_repeat = |repeat| (0..self.folds_per_repeat()).map(move |fold| FoldId { repeat, fold });
        (0..self.repeats.len()).flat_map(of_repeat).collect()
    }

    pub fn fold(&self, id: FoldId) -> FoldRows {
        FoldRows { id, split: self.repeats[id.repeat].clone(), rows: self.rows }
    }

    /// Names a fold for a message.
    pub fn locate(&self, id: FoldId) -> String {
        let fold = format!("fold {}", self.repeats[id.repeat].name(id.fold));
        if self.repeats.len() > 1 { format!("repeat {}, {fold}", id.repeat + 1) } else { fold }
    }
}

/// Which rows one fold trains on, and which it holds out.
#[derive(Debug, Clone)]
pub(crate) struct FoldRows {
    pub id: FoldId,
    pub split: Arc<Split>,
    rows: usize,
}

impl FoldRows {
    /// Its repeat as output shows it, from 1.
    pub fn repeat_number(&self) -> usize {
        self.id.repeat + 1
    }

    /// Its number from 1, or its label.
    pub fn name(&self) -> String {
        self.split.name(self.id.fold)
    }

    pub fn held_out(&self) -> &[usize] {
        &self.split.held_out[self.id.fold]
    }

    pub fn training(&self) -> Vec<usize> {
        self.split.training(self.id.fold, self.rows)
    }

    pub fn reference(&self) -> &[usize] {
        self.split.reference(self.id.fold)
    }

    /// The other folds of its repeat, as they divide its training rows.
    pub fn other_folds(&self) -> Split {
        self.split.within(self.id.fold, self.rows)
    }

    pub fn training_size(&self) -> usize {
        self.split.training_size(self.id.fold, self.rows)
    }

    pub fn trains_on(&self, row: usize) -> bool {
        self.split.trains_on(self.id.fold, row)
    }
}
