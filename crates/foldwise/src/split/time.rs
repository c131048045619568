//! Folds that train on the past and hold out the span that follows.

use std::collections::HashSet;

use super::{Groups, Split};

/// Each row's rank among the distinct times. Rows with one time never straddle a split.
#[derive(Debug, Clone)]
pub(super) struct Times {
    of_row: Vec<usize>,
    count: usize,
    /// The number of times left out between the training rows and the held-out ones.
    gap: usize,
}

impl Times {
    /// No time may be missing.
    pub fn new(times: &[f64], gap: usize) -> Self {
        let mut distinct = times.to_vec();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        let of_row = times.iter().map(|time| distinct.partition_point(|other| other < time)).collect();
        Self { of_row, count: distinct.len(), gap }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn of_row(&self) -> &[usize] {
        &self.of_row
    }

    pub fn take(&self, rows: &[usize]) -> Self {
        let mut is_used = vec![false; self.count];
        rows.iter().for_each(|&row| is_used[self.of_row[row]] = true);
        let mut ranks = Vec::with_capacity(self.count);
        let mut count = 0;
        for is_used in is_used {
            ranks.push(count);
            count += usize::from(is_used);
        }
        Self { of_row: rows.iter().map(|&row| ranks[self.of_row[row]]).collect(), count, gap: self.gap }
    }

    /// The most folds that leave the first of them a time to train on.
    pub fn most_folds(&self) -> usize {
        (self.count - 1).saturating_sub(self.gap)
    }

    /// Cuts the times into one more span than `folds`, and holds out each but the first. The first
    /// takes the remainder, and grows if the gap would swallow it.
    pub fn folds(&self, folds: usize, groups: &Groups) -> Split {
        let span = (self.count / (folds + 1)).min(self.most_folds() / folds.max(1)).max(1);
        let first = self.count - folds * span;
        let mut held_out = vec![Vec::new(); folds];
        for (row, &time) in self.of_row.iter().enumerate().filter(|(_, time)| **time >= first) {
            held_out[(time - first) / span].push(row);
        }
        self.after_the_past(held_out, groups)
    }

    /// The rows at the latest `share` of the times, or at the last alone.
    pub fn latest(&self, share: f64) -> Vec<usize> {
        let first = self.count - ((share * self.count as f64) as usize).max(1);
        (0..self.of_row.len()).filter(|&row| self.of_row[row] >= first).collect()
    }

    /// Gives each list of held-out rows the rows before it and its gap, less those of its own groups.
    pub fn after_the_past(&self, held_out: Vec<Vec<usize>>, groups: &Groups) -> Split {
        let past = |rows: &Vec<usize>| {
            let end = rows.iter().map(|&row| self.of_row[row]).min().unwrap_or(0).saturating_sub(self.gap);
            let barred: HashSet<usize> = rows.iter().map(|&row| groups.of_row()[row]).collect();
            (0..self.of_row.len())
                .filter(|&row| self.of_row[row] < end && !barred.contains(&groups.of_row()[row]))
                .collect()
        };
        Split { training: Some(held_out.iter().map(past).collect()), held_out, ..Split::default() }
    }
}
