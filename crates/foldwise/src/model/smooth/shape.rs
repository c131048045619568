//! The coordinates of a linear model, and the forms of Hessian that it can be given.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One score's weights lie in this order: the levels of each set of indicators, the intercept, the free
/// directions, and the dense columns.
#[derive(Debug, Clone)]
pub(in crate::model) struct Shape {
    pub rows: usize,
    /// The number of levels in each set, largest first.
    pub levels: Vec<usize>,
    pub free: usize,
    pub dense: usize,
    /// Whether row i is 0 after dense column i.
    pub is_triangular: bool,
}

/// How much of a Hessian is worked out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::model) enum Form {
    Diagonal,
    /// Each score's own block. With one score, that is all of it.
    Blocks,
    /// The blocks between scores too.
    Whole,
}

impl Shape {
    /// The position of the intercept, which is the number of indicators.
    pub fn intercept(&self) -> usize {
        self.levels.iter().sum()
    }

    pub fn free_columns(&self) -> Range<usize> {
        self.intercept() + 1..self.intercept() + 1 + self.free
    }

    pub fn dense_columns(&self) -> Range<usize> {
        self.free_columns().end..self.width()
    }

    /// The number of weights in each score.
    pub fn width(&self) -> usize {
        self.free_columns().end + self.dense
    }

    /// The number of coordinates outside the largest set of indicators, whose own block is diagonal.
    pub(super) fn coupled(&self) -> usize {
        self.width() - self.levels.first().unwrap_or(&0)
    }

    /// The number of cells that are stored as numbers.
    pub(super) fn cells(&self) -> f64 {
        let zeros = if self.is_triangular { (self.dense as f64).powi(2) / 2.0 } else { 0.0 };
        self.rows as f64 * (1 + self.free + self.dense) as f64 - zeros
    }
}
