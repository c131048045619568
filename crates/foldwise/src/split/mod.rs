//! Validation designs, as plain row indices.

mod design;
mod groups;
mod stratify;

pub use design::Design;
pub(crate) use groups::Groups;

use crate::kernel::random::Random;
use crate::table::Outcome;

/// One division of the rows into folds. A fold trains on every row that it does not hold out.
#[derive(Debug, Clone, Default)]
pub(crate) struct Split {
    /// Each fold's held-out rows, ascending. None is empty, and no row is in two.
    pub held_out: Vec<Vec<usize>>,
    /// The folds' names, if they are not numbered from 1.
    names: Option<Vec<String>>,
}

impl Split {
    fn from_assignment(fold_of_row: impl IntoIterator<Item = usize>, folds: usize) -> Self {
        let mut held_out = vec![Vec::new(); folds];
        fold_of_row.into_iter().enumerate().for_each(|(row, fold)| held_out[fold].push(row));
        Self { held_out, names: None }
    }

    /// Inner folds for a training set: `wanted` of them, or as many as leave two classes on both
    /// sides of every fold. There is no fold if the data cannot give two.
    pub fn inner(outcome: &Outcome, groups: &Groups, wanted: usize, random: &mut Random) -> Self {
        let mut class_sizes = groups.per_class(outcome);
        class_sizes.sort_unstable_by(|a, b| b.cmp(a));
        let folds = wanted.min(class_sizes.get(1).copied().unwrap_or(groups.count()));
        if folds < 2 {
            return Self::default();
        }
        let mut split = stratify::folds(Some(outcome), groups, folds, random);
        // Awkward groups can still gather a class in one fold.
        let counts = outcome.class_counts();
        split.held_out.retain(|rows| classes_left(&counts, outcome, rows).len() != 1);
        split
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
    let mut held_out = held_out.iter().peekable();
    (0..rows).filter(|row| held_out.next_if_eq(&row).is_none()).collect()
}

/// The classes that still have a row once `held_out` are gone, given each class's count of rows.
pub(crate) fn classes_left(counts: &[usize], outcome: &Outcome, held_out: &[usize]) -> Vec<usize> {
    let held = outcome.take(held_out).class_counts();
    (0..counts.len()).filter(|&class| counts[class] > held[class]).collect()
}

#[cfg(test)]
mod tests;
