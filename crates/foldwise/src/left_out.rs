//! The rows of an input that a result does not cover.

use serde::{Deserialize, Serialize};

/// How many rows were left out, for each reason. A row is counted once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LeftOut {
    /// Rows with no cell filled in, and comment lines among the rows.
    pub empty: usize,
    /// Rows of totals, means and the like.
    pub summary: usize,
    /// Rows that fail a condition on the rows to keep.
    pub filtered: usize,
    /// Samples with no row in the sample sheet.
    pub unmatched: usize,
    /// Samples that a block lacks.
    #[serde(skip_serializing_if = "is_zero")]
    pub not_in_block: usize,
    /// Rows with no value for the target.
    pub missing_target: usize,
    /// Rows with a weight of 0.
    pub zero_weight: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl LeftOut {
    /// All of them.
    pub fn total(&self) -> usize {
        let Self { empty, summary, filtered, unmatched, not_in_block, missing_target, zero_weight } = self;
        empty + summary + filtered + unmatched + not_in_block + missing_target + zero_weight
    }

    pub(crate) fn is_none(&self) -> bool {
        self.total() == 0
    }
}
