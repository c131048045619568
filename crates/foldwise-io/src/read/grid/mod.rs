//! Named columns of cells, whatever file they lie in and whichever way they run.
//!
//! Each format gives a [`Grid`], and views turn, cut and join grids without copying them. So roles,
//! features and the target are written once, and a cell is parsed only if it is used.

mod stored;
mod view;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldwise::internal::words::quoted;

pub(super) use self::stored::{Columns, DenseGrid, fill_with};
pub(super) use self::view::{Beside, Part, Transposed};
use super::cell::{Markers, tidy};

/// Cells that lie row after row, and belong to someone else.
#[derive(Clone)]
pub struct Lent(pub Arc<dyn AsRef<[f64]> + Send + Sync>);

impl AsRef<[f64]> for Lent {
    fn as_ref(&self) -> &[f64] {
        (*self.0).as_ref()
    }
}

/// What a typed format says of a column, beyond its cells.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum StoredType {
    /// An ordered category, with its levels from the lowest.
    Ordered(Vec<String>),
    /// Spans of time, whose cells are seconds.
    Duration,
}

/// By the names of the columns that have one.
pub(super) type StoredTypes = BTreeMap<String, StoredType>;

pub(super) trait Grid: Send + Sync {
    /// The columns' names, which may be empty or repeated.
    fn names(&self) -> &[String];

    fn rows(&self) -> usize;

    /// The text of these cells, row after row, with any padding. No column is asked for twice, and
    /// a row only of a sample sheet or a block.
    fn written(&self, rows: &[usize], columns: &[usize], markers: Markers) -> Vec<Cow<'_, str>>;

    /// Writes these cells to `out` as packed [`super::cell::Cell`]s, row after row.
    fn fill(&self, rows: &[usize], columns: &[usize], out: &mut [f64]);

    /// Whether the file itself says that a column holds text.
    fn is_text(&self, _column: usize) -> bool {
        false
    }

    /// Whether a column is stored as numbers, so that equal cells have the same text.
    fn is_numbers(&self, _column: usize) -> bool {
        false
    }

    /// Whether the file itself says that a column names the rows.
    fn is_index(&self, _column: usize) -> bool {
        false
    }

    fn stored_type(&self, _column: usize) -> Option<&StoredType> {
        None
    }

    /// The cells of these columns, if they are numbers that lie just as a table would hold them.
    fn lend(&self, _columns: &[usize]) -> Option<Lent> {
        None
    }

    /// Names a row for a message.
    fn line(&self, row: usize) -> String {
        format!("row {}", row + 1)
    }

    /// Names a cell for a message.
    fn place(&self, row: usize, column: usize) -> String {
        format!("{}, column {}", self.line(row), quoted(&self.names()[column]))
    }

    fn width(&self) -> usize {
        self.names().len()
    }

    /// The text of these cells, which is empty where the user's markers stand.
    fn texts(&self, rows: &[usize], columns: &[usize]) -> Vec<Cow<'_, str>> {
        self.written(rows, columns, Markers::Blanked)
    }

    /// A column of ids or of names.
    fn ids(&self, column: usize) -> Vec<String> {
        self.written(&all(self.rows()), &[column], Markers::Kept)
            .iter()
            .map(|text| tidy(text).into_owned())
            .collect()
    }

    /// One cell's text.
    fn cell(&self, row: usize, column: usize) -> String {
        tidy(&self.texts(&[row], &[column])[0]).into_owned()
    }

    /// One column's text.
    fn column(&self, column: usize) -> Vec<String> {
        self.texts(&all(self.rows()), &[column]).iter().map(|text| tidy(text).into_owned()).collect()
    }

    /// One column's packed cells.
    fn numbers(&self, column: usize) -> Vec<f64> {
        let mut cells = vec![0.0; self.rows()];
        self.fill(&all(self.rows()), &[column], &mut cells);
        cells
    }
}

/// Every position below `count`.
pub(super) fn all(count: usize) -> Vec<usize> {
    (0..count).collect()
}

/// The name of a column that has none.
pub(super) fn unnamed(column: usize) -> String {
    format!("x{}", column + 1)
}
