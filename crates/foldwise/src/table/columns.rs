//! The names and kinds of a table's columns.

use std::ops::{Index, Range};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The name of a column, and whether it holds numbers or text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    name: Arc<str>,
    levels: Option<Arc<Vec<String>>>,
}

impl Field {
    /// A column of numbers.
    pub fn numeric(name: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), levels: None }
    }

    /// A column of text, whose cells are positions in `levels`. Their order affects no result.
    pub fn text(name: impl Into<Arc<str>>, levels: Vec<String>) -> Self {
        Self { name: name.into(), levels: Some(Arc::new(levels)) }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the column holds text.
    pub fn is_text(&self) -> bool {
        self.levels.is_some()
    }

    /// The text that a cell stands for; `None` if it is missing or the column holds numbers.
    pub fn level(&self, cell: f64) -> Option<&str> {
        self.levels().get(cell as usize).filter(|_| !cell.is_nan()).map(String::as_str)
    }

    /// The levels of all rows, held-out ones included: for decoding cells, never for learning.
    pub(crate) fn levels(&self) -> &[String] {
        self.levels.as_ref().map_or(&[], |levels| levels)
    }

    /// The name and the kind alone.
    pub(crate) fn without_levels(&self) -> Self {
        Self { name: self.name.clone(), levels: self.levels.as_ref().map(|_| Arc::default()) }
    }

    pub(crate) fn shared_name(&self) -> Arc<str> {
        self.name.clone()
    }
}

/// Some of the stored columns. Choosing among them copies no name.
#[derive(Debug, Clone)]
pub(crate) struct Columns {
    stored: Arc<Vec<Field>>,
    picks: Option<Arc<Vec<usize>>>,
    stores_text: bool,
}

impl Columns {
    pub fn new(fields: Vec<Field>) -> Self {
        Self { stores_text: fields.iter().any(Field::is_text), stored: Arc::new(fields), picks: None }
    }

    /// The first that holds text.
    pub fn first_text(&self) -> Option<&Field> {
        self.stores_text.then(|| self.iter().find(|field| field.is_text())).flatten()
    }

    pub fn len(&self) -> usize {
        self.picks.as_ref().map_or(self.stored.len(), |picks| picks.len())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Field> + Clone {
        (0..self.len()).map(|column| &self[column])
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.iter().map(Field::name)
    }

    pub fn select(&self, columns: &[usize]) -> Self {
        let picks = columns.iter().map(|&column| self.stored(column)).collect();
        Self { picks: Some(Arc::new(picks)), ..self.clone() }
    }

    /// The stored position of each column, unless these are all the stored columns in order.
    pub fn picks(&self) -> Option<&[usize]> {
        self.picks.as_ref().map(|picks| picks.as_slice())
    }

    /// The stored position of a column.
    pub fn stored(&self, column: usize) -> usize {
        self.picks().map_or(column, |picks| picks[column])
    }

    /// All the stored columns, which views of one table have in common.
    pub fn store(&self) -> &Arc<Vec<Field>> {
        &self.stored
    }

    pub(super) fn is_whole(&self) -> bool {
        self.picks.is_none()
    }

    /// The number of stored columns.
    pub(super) fn stride(&self) -> usize {
        self.stored.len()
    }

    /// Copies a run of these columns out of a stored row.
    #[inline(always)]
    pub(super) fn gather(&self, row: &[f64], columns: Range<usize>, out: &mut [f64]) {
        match self.picks() {
            None => out.copy_from_slice(&row[columns]),
            Some(picks) => out.iter_mut().zip(&picks[columns]).for_each(|(out, &pick)| *out = row[pick]),
        }
    }
}

/// Columns on their way to another process. Those of a table that both have are not spelled out.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedColumns {
    /// Each name, and whether it is of text.
    stored: Option<Vec<(Arc<str>, bool)>>,
    picks: Option<Arc<Vec<usize>>>,
}

impl PackedColumns {
    pub fn new(columns: &Columns, usual: &Columns) -> Self {
        let spelled = || columns.stored.iter().map(|field| (field.shared_name(), field.is_text())).collect();
        Self {
            stored: (!Arc::ptr_eq(&columns.stored, &usual.stored)).then(spelled),
            picks: columns.picks.clone(),
        }
    }

    pub fn unpacked(self, usual: &Columns) -> Columns {
        let field = |(name, is_text): (Arc<str>, bool)| Field { name, levels: is_text.then(Arc::default) };
        let all = self.stored.map(|stored| Columns::new(stored.into_iter().map(field).collect()));
        Columns { picks: self.picks, ..all.unwrap_or_else(|| usual.clone()) }
    }
}

impl Index<usize> for Columns {
    type Output = Field;

    fn index(&self, column: usize) -> &Field {
        &self.stored[self.stored(column)]
    }
}
