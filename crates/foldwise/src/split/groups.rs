//! The independent units of a table: its groups, or else its rows.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use crate::table::{Outcome, TargetKind};

/// Each row's group, numbered in order of first appearance. Without groups, each row is its own.
#[derive(Debug, Clone)]
pub(crate) struct Groups {
    of_row: Vec<usize>,
    count: usize,
}

impl Groups {
    pub fn singletons(rows: usize) -> Self {
        Self { of_row: (0..rows).collect(), count: rows }
    }

    pub fn new<T: Hash + Eq>(labels: impl Iterator<Item = T>) -> Self {
        let mut numbers = HashMap::new();
        let number = |label| {
            let next = numbers.len();
            *numbers.entry(label).or_insert(next)
        };
        let of_row = labels.map(number).collect();
        Self { of_row, count: numbers.len() }
    }

    /// A row with no label is a group of its own.
    pub fn of_known<T: Hash + Eq>(labels: impl Iterator<Item = Option<T>>) -> Self {
        Self::new(labels.enumerate().map(|(row, label)| label.ok_or(row)))
    }

    /// The number of rows in each group.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.of_row.iter().for_each(|&group| sizes[group] += 1);
        sizes
    }

    pub fn first_rows(&self) -> Vec<usize> {
        let mut first_rows = vec![0; self.count];
        self.of_row.iter().enumerate().rev().for_each(|(row, &group)| first_rows[group] = row);
        first_rows
    }

    /// Whether the rows of each group share one of these values.
    pub fn hold_constant(&self, values: &[f64]) -> bool {
        let first_rows = self.first_rows();
        self.of_row.iter().zip(values).all(|(&group, &value)| value == values[first_rows[group]])
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn of_row(&self) -> &[usize] {
        &self.of_row
    }

    pub fn are_singletons(&self) -> bool {
        self.count == self.of_row.len()
    }

    /// The groups of some rows, numbered afresh so that nothing of the other rows remains.
    pub fn take(&self, rows: &[usize]) -> Self {
        if self.are_singletons() {
            return Self::singletons(rows.len());
        }
        Self::new(rows.iter().map(|&row| self.of_row[row]))
    }

    /// How many groups have a row of each class. Empty for a numeric target.
    pub fn per_class(&self, outcome: &Outcome) -> Vec<usize> {
        let classes = match outcome.kind() {
            TargetKind::Numbers => return Vec::new(),
            TargetKind::Classes(_) if self.are_singletons() => return outcome.class_counts(),
            TargetKind::Classes(classes) => classes,
        };
        let pairs: HashSet<_> =
            self.of_row.iter().enumerate().map(|(row, group)| (outcome.class(row), group)).collect();
        let mut counts = vec![0; classes.len()];
        pairs.into_iter().for_each(|(class, _)| counts[class] += 1);
        counts
    }
}
