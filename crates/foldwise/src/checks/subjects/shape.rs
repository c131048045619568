//! The sizes and the order of some sets of rows, which tell subjects from categories and from ties.

use crate::split::Groups;

pub(super) const LEAST_SUBJECTS: usize = 5;

/// Of the rows that have a value.
pub(super) struct Shape {
    pub rows: usize,
    pub sets: usize,
    /// The rows that share their set.
    repeats: usize,
    /// Of the sets' sizes.
    variance: f64,
    /// How often a set starts again after other rows.
    restarts: usize,
}

impl Shape {
    /// `missing` of the sets are single rows with no value.
    pub fn of(all: &Groups, missing: usize) -> Self {
        let sizes = all.sizes();
        let rows = all.of_row().len() - missing;
        let sets = all.count() - missing;
        let squares = sizes.iter().map(|&size| (size as f64).powi(2)).sum::<f64>() - missing as f64;
        Self {
            rows,
            sets,
            repeats: sizes.iter().filter(|&&size| size > 1).sum(),
            variance: squares / sets as f64 - (rows as f64 / sets as f64).powi(2),
            restarts: all.of_row().chunk_by(|a, b| a == b).count() - all.count(),
        }
    }

    pub fn mean_size(&self) -> f64 {
        self.rows as f64 / self.sets as f64
    }

    /// Classes, sites and treatments are few and large. Subjects are many and small.
    pub fn is_many_and_small(&self) -> bool {
        self.sets >= LEAST_SUBJECTS && self.sets.pow(2) >= self.rows && 10 * self.sets <= 9 * self.rows
    }

    /// Among hospitals, job titles or counts, a few values take many of the rows. Among subjects, none does.
    pub fn is_even(&self) -> bool {
        self.variance <= 0.75 * self.mean_size().powi(2)
    }

    /// Whether the sizes vary about as little as if every set were as likely. Those of diagnoses vary more.
    pub fn is_equally_likely(&self) -> bool {
        self.variance <= 1.5 * self.mean_size()
    }

    /// Sizes that a protocol fixed vary far less than those of ties, whose variance is near their mean.
    pub fn is_regular(&self) -> bool {
        self.variance <= 0.3 * (self.mean_size() - 1.0)
    }

    /// Whether each set's rows follow one another, with few exceptions.
    pub fn is_consecutive(&self) -> bool {
        10 * self.restarts <= self.rows - self.sets
    }

    pub fn is_mostly_repeats(&self) -> bool {
        2 * self.repeats >= self.rows
    }
}
