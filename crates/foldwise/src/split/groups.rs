//! The independent units of a table: its groups, or else its rows.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use crate::table::{Outcome, TargetKind};

/// Each row's group, numbered in order of first appearance. Without groups, each row is its own.
#[derive(Debug, Clone)]
pub(crate) struct Groups {
    /// Only the first `rows` of these count, so that a subset of singletons can share them.
    numbers: Arc<Vec<usize>>,
    rows: usize,
    count: usize,
}

impl Groups {
    pub fn singletons(rows: usize) -> Self {
        Self { numbers: Arc::new((0..rows).collect()), rows, count: rows }
    }

    pub fn new<T: Hash + Eq>(labels: impl Iterator<Item = T>) -> Self {
        let mut numbers = HashMap::new();
        let number = |label| {
            let next = numbers.len();
            *numbers.entry(label).or_insert(next)
        };
        let of_row: Vec<usize> = labels.map(number).collect();
        Self { rows: of_row.len(), numbers: Arc::new(of_row), count: numbers.len() }
    }

    /// A row with no label is a group of its own.
    pub fn of_known<T: Hash + Eq>(labels: impl Iterator<Item = Option<T>>) -> Self {
        Self::new(labels.enumerate().map(|(row, label)| label.ok_or(row)))
    }

    /// The number of rows in each group.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.of_row().iter().for_each(|&group| sizes[group] += 1);
        sizes
    }

    /// The sum in each group of a value for each row.
    pub fn totals(&self, values: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0; self.count];
        self.of_row().iter().zip(values).for_each(|(&group, value)| totals[group] += value);
        totals
    }

    pub fn first_rows(&self) -> Vec<usize> {
        let mut first_rows = vec![0; self.count];
        self.of_row().iter().enumerate().rev().for_each(|(row, &group)| first_rows[group] = row);
        first_rows
    }

    /// For each group, whether its rows differ in their outcomes.
    pub fn varying(&self, outcome: &Outcome) -> Vec<bool> {
        let first_rows = self.first_rows();
        let mut varies = vec![false; self.count];
        for (row, &group) in self.of_row().iter().enumerate() {
            varies[group] |= !outcome.is_same(row, first_rows[group]);
        }
        varies
    }

    /// Whether the rows of each group share one outcome.
    pub fn hold_constant(&self, outcome: &Outcome) -> bool {
        !self.varying(outcome).contains(&true)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn of_row(&self) -> &[usize] {
        &self.numbers[..self.rows]
    }

    pub fn are_singletons(&self) -> bool {
        self.count == self.rows
    }

    /// The groups of some distinct rows, numbered afresh so that nothing of the other rows remains.
    pub fn take(&self, rows: &[usize]) -> Self {
        if self.are_singletons() {
            return Self { numbers: self.numbers.clone(), rows: rows.len(), count: rows.len() };
        }
        let mut renumbered = vec![None; self.count];
        let mut count = 0;
        let mut numbers = Vec::with_capacity(rows.len());
        for &row in rows {
            let number = *renumbered[self.numbers[row]].get_or_insert(count);
            count = count.max(number + 1);
            numbers.push(number);
        }
        Self { numbers: Arc::new(numbers), rows: rows.len(), count }
    }

    /// The most folds that can each hold out a group and leave a model something to learn.
    pub fn most_folds(&self, outcome: &Outcome) -> usize {
        match outcome.kind() {
            TargetKind::Numbers => self.count,
            TargetKind::Classes(_) => {
                let mut sizes = self.per_class(outcome);
                sizes.sort_unstable_by(|a, b| b.cmp(a));
                sizes[1]
            }
            TargetKind::Survival(_) => {
                self.take(&Vec::from_iter((0..self.rows).filter(|&row| outcome.has_event(row)))).count
            }
        }
    }

    /// How many groups have a row of each class. Empty for any other target.
    pub fn per_class(&self, outcome: &Outcome) -> Vec<usize> {
        let classes = match outcome.kind() {
            TargetKind::Numbers | TargetKind::Survival(_) => return Vec::new(),
            TargetKind::Classes(_) if self.are_singletons() => return outcome.class_counts(),
            TargetKind::Classes(classes) => classes,
        };
        let pairs: HashSet<_> =
            self.of_row().iter().enumerate().map(|(row, group)| (outcome.class(row), group)).collect();
        let mut counts = vec![0; classes.len()];
        pairs.into_iter().for_each(|(class, _)| counts[class] += 1);
        counts
    }
}
