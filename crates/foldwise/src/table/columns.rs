//! The names and kinds of a table's columns.

use std::ops::{Index, Range};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The name of a column, whether it holds numbers or text, and the block that it belongs to.
#[derive(Debug, Clone, Eq)]
pub struct Field {
    name: Arc<str>,
    levels: Option<Arc<Vec<String>>>,
    block: Option<Arc<String>>,
    role: Role,
    is_date: bool,
    order: Option<Arc<Vec<String>>>,
}

/// What a column is there for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Measurement,
    /// A step made it, to mark a level or a gap.
    Indicator,
    /// It was read only for the steps that name it, and leaves the table after them.
    Covariate,
}

/// Columns are matched by name and kind, wherever they came from.
impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.levels) == (&other.name, &other.levels)
    }
}

impl Field {
    /// A column of numbers.
    pub fn numeric(name: impl Into<Arc<str>>) -> Self {
        Self {
            name: name.into(),
            levels: None,
            block: None,
            role: Role::Measurement,
            is_date: false,
            order: None,
        }
    }

    /// A column of dates, whose cells are seconds since the start of 1970. The step `dates` makes features of it, and
    /// steps for numbers pass it by.
    pub fn date(name: impl Into<Arc<str>>) -> Self {
        Self { is_date: true, ..Self::numeric(name) }
    }

    /// Whether the column holds dates.
    pub fn is_date(&self) -> bool {
        self.is_date
    }

    /// The same column of text, with every level that it may have, from the lowest. The step `ordinal` goes by them.
    #[must_use]
    pub fn ordered(self, levels: Vec<String>) -> Self {
        Self { order: Some(Arc::new(levels)), ..self }
    }

    /// That order. It is declared, and owes nothing to any row.
    pub(crate) fn order(&self) -> Option<&[String]> {
        self.order.as_deref().map(Vec::as_slice)
    }

    /// A column of text, whose cells are positions in `levels`. Their order affects no result.
    pub fn text(name: impl Into<Arc<str>>, levels: Vec<String>) -> Self {
        Self { levels: Some(Arc::new(levels)), ..Self::numeric(name) }
    }

    /// The same column in a block, which a pipeline selects as `@NAME`. Steps that look across a row treat each block
    /// apart, and pass by the one called `sheet`.
    #[must_use]
    pub fn in_block(self, block: &str) -> Self {
        Self { block: Some(Arc::new(block.to_owned())), ..self }
    }

    /// Its block, unless it is a column of the main table.
    pub fn block(&self) -> Option<&str> {
        self.block.as_deref().map(String::as_str)
    }

    pub(crate) fn role(&self) -> Role {
        self.role
    }

    pub(crate) fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(crate) fn is_indicator(&self) -> bool {
        self.role == Role::Indicator
    }

    /// A column of numbers that is made from this one.
    pub(crate) fn derived(&self, name: Arc<str>) -> Self {
        Self { block: self.block.clone(), role: self.role, ..Self::numeric(name) }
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
        Self { levels: self.levels.as_ref().map(|_| Arc::default()), ..self.clone() }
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
    stores_dates: bool,
}

impl Columns {
    pub fn new(fields: Vec<Field>) -> Self {
        Self {
            stores_text: fields.iter().any(Field::is_text),
            stores_dates: fields.iter().any(Field::is_date),
            stored: Arc::new(fields),
            picks: None,
        }
    }

    /// Whether none holds text or dates.
    pub fn are_numbers(&self) -> bool {
        self.first_text().is_none() && !(self.stores_dates && self.iter().any(Field::is_date))
    }

    /// The first that holds text.
    pub fn first_text(&self) -> Option<&Field> {
        self.stores_text.then(|| self.iter().find(|field| field.is_text())).flatten()
    }

    /// The block that they all belong to, if there is one.
    pub fn common_block(&self) -> Option<&str> {
        self.iter().next()?.block().filter(|&block| self.iter().all(|field| field.block() == Some(block)))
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
        let field = |(name, is_text): (Arc<str>, bool)| Field {
            levels: is_text.then(Arc::default),
            ..Field::numeric(name)
        };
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
