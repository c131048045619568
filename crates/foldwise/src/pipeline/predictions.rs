//! What a model says of some rows.

use std::sync::Arc;

use crate::kernel::Matrix;
use crate::table::Classes;

/// A number, or each class's probability, for each row.
#[derive(Debug, Clone)]
pub struct Predictions {
    pub(crate) values: Matrix,
    classes: Option<Arc<Classes>>,
}

impl Predictions {
    pub(crate) fn new(values: Matrix, classes: Option<Arc<Classes>>) -> Self {
        Self { values, classes }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.rows()
    }

    /// The classes, unless the target is numeric.
    pub fn classes(&self) -> Option<&Classes> {
        self.classes.as_deref()
    }

    /// A row's predicted number alone, or the probability of each class.
    pub fn values(&self, row: usize) -> &[f64] {
        self.values.row(row)
    }

    /// A row's predicted class, unless the target is numeric.
    pub fn class(&self, row: usize) -> Option<&str> {
        self.classes().map(|classes| classes.names()[classes.decide(self.values(row))].as_str())
    }
}
