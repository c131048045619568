//! Making a table from a caller's data, and checking it on the way in.

use std::sync::Arc;

use foldhash::{HashSet, HashSetExt};

use super::{Columns, Field, Labels, Table};
use crate::kernel::Matrix;
use crate::memory::Budget;
use crate::words::{counted, quoted};
use crate::{Error, Result};

/// The cells of one column.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Column {
    /// Numbers, with NaN for a missing one.
    Numbers(Vec<f64>),
    /// Text, with the empty string for a missing cell.
    Text(Vec<String>),
}

impl Column {
    /// The column's field and its cells as a table stores them.
    pub(crate) fn encode(self, name: impl Into<Arc<str>>) -> (Field, Vec<f64>) {
        match self {
            Self::Numbers(values) => (Field::numeric(name), values),
            Self::Text(texts) => {
                let labels = Labels::new(texts.iter().map(String::as_str));
                let cells = labels.cells();
                (Field::text(name, labels.names), cells)
            }
        }
    }
}

impl Table {
    /// A table over `cells`, which hold one row after another and are not copied.
    ///
    /// A missing value is NaN. Infinity and repeated column names are errors.
    pub fn from_rows(
        fields: Vec<Field>,
        rows: usize,
        cells: impl AsRef<[f64]> + Send + Sync + 'static,
    ) -> Result<Self> {
        if rows.checked_mul(fields.len()) != Some(cells.as_ref().len()) {
            let (given, shape) =
                (counted(cells.as_ref().len(), "cell"), format!("{rows} by {}", fields.len()));
            return Err(Error::new(format!("{given} cannot make a table of {shape}")));
        }
        let stored = Arc::new((0..rows).collect::<Vec<_>>());
        let table = Self {
            cells: Arc::new(cells),
            coding: None,
            origins: stored.clone(),
            stored,
            is_in_order: true,
            ids: None,
            columns: Columns::new(fields),
            maps: Vec::new(),
            bound: f64::NAN,
            budget: Budget::new(usize::MAX, 0),
        };
        let (names, bound) = rayon::join(|| table.check_names(), || table.largest_magnitude());
        let table = Self { bound, ..table };
        names.and_then(|()| table.check_cells())?;
        Ok(table)
    }

    /// A table of named columns of one length.
    pub fn from_columns<S: Into<Arc<str>>>(columns: impl IntoIterator<Item = (S, Column)>) -> Result<Self> {
        let (fields, cells): (Vec<_>, Vec<_>) =
            columns.into_iter().map(|(name, column)| column.encode(name)).unzip();
        let rows = cells.first().map_or(0, Vec::len);
        if let Some(odd) = cells.iter().position(|column| column.len() != rows) {
            let (name, length) = (quoted(fields[odd].name()), counted(cells[odd].len(), "row"));
            return Err(Error::new(format!("column {name} has {length}, but the first has {rows}")));
        }
        let matrix = Matrix::from_fn(rows, cells.len(), |row, column| cells[column][row]);
        Self::from_rows(fields, rows, matrix.into_cells())
    }

    /// Names the rows.
    pub fn with_ids(self, ids: Vec<String>) -> Result<Self> {
        if ids.len() != self.rows() {
            return Err(Error::new(format!(
                "{} for {}",
                counted(ids.len(), "id"),
                counted(self.rows(), "row")
            )));
        }
        Ok(Self { ids: Some(Arc::new(ids)), origins: Arc::new((0..self.rows()).collect()), ..self })
    }

    fn check_names(&self) -> Result<()> {
        let mut names = HashSet::with_capacity(self.width());
        match self.columns.names().find(|&name| !names.insert(name)) {
            Some(twin) => {
                Err(Error::new(format!("two columns are named {}", quoted(twin))).cure("rename one"))
            }
            None => Ok(()),
        }
    }

    fn check_cells(&self) -> Result<()> {
        if let Some((row, column)) = self.gaps().infinite {
            let error = Error::new("the value is infinite").cure("correct it, or make it missing");
            return Err(error.at(self.locate(row, column)));
        }
        for (column, field) in self.fields().enumerate().filter(|(_, field)| field.is_text()) {
            if field.levels().iter().collect::<HashSet<_>>().len() < field.levels().len() {
                return Err(Error::new(format!("column {} lists a level twice", quoted(field.name()))));
            }
            let is_level = |cell: f64| cell >= 0.0 && cell.fract() == 0.0 && field.level(cell).is_some();
            let stray = |&row: &usize| !(self.cell(row, column).is_nan() || is_level(self.cell(row, column)));
            if let Some(row) = (0..self.rows()).find(stray) {
                return Err(
                    Error::new("the cell is not the position of a level").at(self.locate(row, column))
                );
            }
        }
        Ok(())
    }
}
