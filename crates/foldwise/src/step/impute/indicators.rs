//! Columns that mark where values were missing.

use std::sync::Arc;

use crate::Result;
use crate::formula::{Draft, Term};
use crate::learned::Learned;
use crate::step::{Derive, Made, Writer};
use crate::table::{Column, Columns};

#[derive(Default)]
pub(super) struct Indicators(pub Vec<(usize, Arc<str>)>);

impl Indicators {
    /// One for each column that had gaps in training.
    pub fn new(learned: &Learned, columns: &Columns) -> Result<Self> {
        let missing = learned.per_column("missing")?;
        let name = |column: usize| (column, format!("{}_missing", columns[column].name()).into());
        Ok(Self((0..columns.len()).filter(|&column| missing[column] > 0.0).map(name).collect()))
    }
}

/// A filled column with its gaps back, if its indicator is there to show them.
pub(super) fn unmark(mut filled: Column, indicator: &[Option<Vec<f64>>]) -> Column {
    if let (Column::Numbers(values), [Some(marks)]) = (&mut filled, indicator) {
        values
            .iter_mut()
            .zip(marks)
            .filter(|(_, mark)| **mark > 0.5)
            .for_each(|(value, _)| *value = f64::NAN);
    }
    filled
}

impl Derive for Indicators {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.0
    }

    fn made(&self, _: usize) -> Made {
        Made::Indicator
    }

    fn joins(&self) -> bool {
        true
    }

    fn writer(&self, _: &Columns) -> Writer<'_> {
        Box::new(|row, out| {
            out.iter_mut()
                .zip(&self.0)
                .for_each(|(out, (source, _))| *out = f64::from(row[*source].is_nan()));
            Ok(())
        })
    }

    fn restore(&self, _: usize, derived: &[Option<Vec<f64>>], kept: Option<Column>) -> Option<Column> {
        Some(unmark(kept?, derived))
    }

    fn express<'a>(&self, _: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        Some(self.0.iter().map(|(source, _)| cells[*source].is_missing().indicator()).collect())
    }
}
