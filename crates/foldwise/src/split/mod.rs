//! Validation designs, as plain row indices, and what they need to know of each row.

mod annotation;
mod design;
mod folds;
mod given;
mod groups;
mod permute;
mod plan;
mod reference;
mod rows;
mod stratify;
mod time;

pub(crate) use annotation::Annotation;
pub(crate) use design::Inner;
pub use design::{DEFAULT_INNER_FOLDS, Design, DesignKind};
pub(crate) use folds::{FitId, FoldId, FoldRows, Splits};
pub use given::Given;
pub(crate) use groups::Groups;
pub(crate) use permute::permuted;
pub(crate) use rows::{Rows, no_target};

use serde::{Deserialize, Serialize};

use crate::table::Outcome;

/// One division of the rows into folds.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Split {
    /// Each fold's held-out rows, ascending. None is empty, and no row is in two.
    pub held_out: Vec<Vec<usize>>,
    /// Each fold's training rows, ascending, unless they are all that it does not hold out.
    training: Option<Vec<Vec<usize>>>,
    /// The folds' names, if they are not numbered from 1.
    names: Option<Vec<String>>,
    /// Each fold's reference rows, ascending, if there are any. A fold neither trains on them nor holds them out.
    reference: Option<Vec<Vec<usize>>>,
}

impl Split {
    fn from_assignment(fold_of_row: impl IntoIterator<Item = usize>, folds: usize) -> Self {
        let mut held_out = vec![Vec::new(); folds];
        fold_of_row.into_iter().enumerate().for_each(|(row, fold)| held_out[fold].push(row));
        Self { held_out, ..Self::default() }
    }

    pub fn trains_on_the_rest(&self) -> bool {
        self.training.is_none()
    }

    /// A fold's training rows, ascending, among `rows` in all.
    pub fn training(&self, fold: usize, rows: usize) -> Vec<usize> {
        self.training
            .as_ref()
            .map_or_else(|| training_rows(&self.held_out[fold], rows), |training| training[fold].clone())
    }

    pub fn reference(&self, fold: usize) -> &[usize] {
        self.reference.as_ref().map_or(&[], |reference| &reference[fold])
    }

    pub fn trains_on(&self, fold: usize, row: usize) -> bool {
        match &self.training {
            Some(training) => training[fold].binary_search(&row).is_ok(),
            None => self.held_out[fold].binary_search(&row).is_err(),
        }
    }

    /// The number of a fold's training rows, among `rows` in all.
    pub fn training_size(&self, fold: usize, rows: usize) -> usize {
        self.training.as_ref().map_or(rows - self.held_out[fold].len(), |training| training[fold].len())
    }

    /// Whether the outcome is survival, and all of a fold's training rows are censored.
    pub fn trains_on_no_event(&self, fold: usize, outcome: &Outcome) -> bool {
        let lacks = |events: &[bool]| !(0..events.len()).any(|row| events[row] && self.trains_on(fold, row));
        outcome.events().is_some_and(lacks)
    }

    /// The classes that a fold trains on, given each class's count of rows in all.
    pub fn training_classes(&self, fold: usize, outcome: &Outcome, counts: &[usize]) -> Vec<usize> {
        let left = match &self.training {
            Some(training) => outcome.take(&training[fold]).class_counts(),
            None => counts
                .iter()
                .zip(outcome.take(&self.held_out[fold]).class_counts())
                .map(|(all, held)| all - held)
                .collect(),
        };
        (0..left.len()).filter(|&class| left[class] > 0).collect()
    }

    /// Each fold's held-out rows, if what was split is these `rows` of a larger table.
    pub fn among(&self, rows: &[usize]) -> Vec<Vec<usize>> {
        self.held_out.iter().map(|held_out| held_out.iter().map(|&row| rows[row]).collect()).collect()
    }

    /// The other folds, as they divide the training rows of this one. Rows are positions among those.
    pub fn within(&self, fold: usize, rows: usize) -> Self {
        let own = self.training(fold, rows);
        let positions = |rows: &[usize]| -> Vec<usize> {
            rows.iter().filter_map(|row| own.binary_search(row).ok()).collect()
        };
        let all = |lists: &[Vec<usize>]| lists.iter().map(|rows| positions(rows)).collect();
        let inner = self.with_lists(all);
        let folds: Vec<usize> = (0..self.len()).filter(|&other| !inner.held_out[other].is_empty()).collect();
        inner.keeping(&folds)
    }

    /// The split with only these folds.
    fn keeping(self, folds: &[usize]) -> Self {
        let pick = |lists: &[Vec<usize>]| folds.iter().map(|&fold| lists[fold].clone()).collect();
        self.with_lists(pick)
    }

    /// The split with each of its lists of folds changed, and with no names.
    fn with_lists(&self, change: impl Fn(&[Vec<usize>]) -> Vec<Vec<usize>>) -> Self {
        Self {
            held_out: change(&self.held_out),
            training: self.training.as_deref().map(&change),
            reference: self.reference.as_deref().map(&change),
            names: None,
        }
    }

    pub fn len(&self) -> usize {
        self.held_out.len()
    }

    pub fn name(&self, fold: usize) -> String {
        self.names.as_ref().map_or_else(|| (fold + 1).to_string(), |names| names[fold].clone())
    }
}

/// The rows of `0..rows` that are not in `held_out`, which is ascending.
pub(crate) fn training_rows(held_out: &[usize], rows: usize) -> Vec<usize> {
    // A held-out row is overwritten by the next, which leaves no branch to mispredict.
    let (mut training, mut passed) = (vec![0; rows - held_out.len() + 1], 0);
    let mut trains = vec![true; rows];
    held_out.iter().for_each(|&row| trains[row] = false);
    for (row, trains) in trains.into_iter().enumerate() {
        training[passed] = row;
        passed += usize::from(trains);
    }
    training.truncate(passed);
    training
}

#[cfg(test)]
mod tests;
