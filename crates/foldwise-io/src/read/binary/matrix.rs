//! A block of numbers, as the matrix formats give it.

use foldwise::Column;

use crate::read::grid::StoredTypes;

/// A block of numbers, and what the format says about it.
#[derive(Debug)]
pub(in crate::read) struct Matrix {
    pub rows: usize,
    pub columns: usize,
    /// Row after row; NaN is missing.
    pub values: Vec<f64>,
    pub row_names: Option<Vec<String>>,
    pub column_names: Option<Vec<String>>,
    /// Whether the format itself says that rows are samples. If not, they are as stored.
    pub is_oriented: bool,
    /// Fields of each sample that act as a sample sheet (.h5ad `obs`).
    pub sheet: Vec<(String, Column)>,
    pub sheet_types: StoredTypes,
}

impl Matrix {
    /// Numbers with no names and no known orientation.
    pub(super) fn bare(rows: usize, columns: usize, values: Vec<f64>) -> Self {
        Self {
            rows,
            columns,
            values,
            row_names: None,
            column_names: None,
            is_oriented: false,
            sheet: Vec::new(),
            sheet_types: StoredTypes::new(),
        }
    }
}

/// Which of a format's columns about the features names them.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::read) struct FeatureId<'a> {
    /// What the user said. The column must exist.
    pub given: Option<&'a str>,
    /// The one that did so in training, which is used if this file has it too.
    pub usual: Option<&'a str>,
}
