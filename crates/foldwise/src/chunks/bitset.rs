//! A set of rows that is cheap to hold for every fold of a long table.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A set of rows, as a bit for each.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct BitSet(Vec<u64>);

impl BitSet {
    /// The rows ascend.
    pub fn new(rows: &[usize]) -> Self {
        let mut words = vec![0; rows.last().map_or(0, |last| last / 64 + 1)];
        rows.iter().for_each(|row| words[row / 64] |= 1 << (row % 64));
        Self(words)
    }

    pub fn rows(&self) -> Vec<usize> {
        self.among(0..64 * self.0.len()).collect()
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    fn among(&self, rows: Range<usize>) -> impl Iterator<Item = usize> {
        rows.filter(|row| self.0.get(row / 64).is_some_and(|word| word >> (row % 64) & 1 == 1))
    }

    /// Those in a span, counted from its start.
    pub(super) fn within(&self, span: Range<usize>) -> Self {
        Self::new(&self.among(span.clone()).map(|row| row - span.start).collect::<Vec<_>>())
    }
}
