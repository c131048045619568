//! The column that names each row's batch, and the batches that a fitted step knows.

use crate::catalog::{Kind, Setting, Settings};
use crate::formula::{Draft, Term};
use crate::learned::{Learned, Scope};
use crate::message::Key;
use crate::names::matching;
use crate::step::Refusal;
use crate::step::levels::level_name;
use crate::summary::{ByLevel, tally};
use crate::table::{Columns, Table};
use crate::warning::Finding;
use crate::words::quoted;
use crate::{Error, Result};

/// One row has no spread, and its own mean would erase it. So a batch needs this many to get parameters.
pub(crate) const LEAST_BATCH: usize = 2;
/// The parameters that list each batch with its size, by where its rows came from.
pub(in crate::step) const TRAINING_ROWS: &str = "rows";
pub(crate) const REFERENCE_ROWS: &str = "reference_rows";

pub(in crate::step) const UNSEEN: Setting = Setting::optional(
    "unseen",
    Kind::Word(&["overall", "error"]),
    "what a batch with no parameters gets: the overall ones and a warning, unless this is error",
);

pub(in crate::step) struct BatchColumn {
    pub name: String,
    refuses_unseen: bool,
}

/// The batches that have parameters, in the order of their records.
pub(in crate::step) struct Known {
    pub column: usize,
    pub names: Vec<String>,
    refuses_unseen: bool,
}

impl BatchColumn {
    pub fn new(name: &str, settings: &Settings) -> Self {
        Self { name: name.to_owned(), refuses_unseen: settings.optional_word("unseen") == Some("error") }
    }

    pub fn position(&self, columns: &Columns) -> Result<usize> {
        match matching(&self.name, columns.names())[..] {
            [column] if columns[column].is_text() => Ok(column),
            [_] => Err(Error::new(format!("by= names {}, which holds numbers", quoted(&self.name)))
                .cure(message!("read it as text with {}", Key::Categorical))),
            _ => Err(Error::new(format!("by= must name one column, and {} does not", quoted(&self.name)))
                .cure("name the column of batches in full")),
        }
    }

    pub fn known(&self, learned: &Learned, columns: &Columns) -> Result<Known> {
        let sizes = learned
            .parameters
            .iter()
            .filter(|record| [TRAINING_ROWS, REFERENCE_ROWS].contains(&&*record.name));
        let names = sizes
            .filter(|record| record.of == Scope::Whole)
            .filter_map(|record| record.key.clone())
            .collect();
        Ok(Known { column: self.position(columns)?, names, refuses_unseen: self.refuses_unseen })
    }

    /// In sorted order, each batch of `table` that is large enough and has not been `learned` yet, with its rows.
    pub fn new_batches(&self, learned: &Learned, table: &Table) -> Result<Vec<(String, Vec<usize>)>> {
        let Known { column, names, .. } = self.known(learned, table.columns())?;
        let field = &table.columns()[column];
        let cells = table.copy_columns(column..column + 1).swap_remove(0);
        let mut batches: Vec<(String, Vec<usize>)> = tally(field, &cells)
            .into_iter()
            .filter(|&(name, rows)| {
                !name.is_empty() && rows >= LEAST_BATCH && !names.iter().any(|known| known == name)
            })
            .map(|(name, _)| (name.to_owned(), Vec::new()))
            .collect();
        let batch_of =
            ByLevel::new(field, |level| batches.binary_search_by(|(name, _)| name.as_str().cmp(level)).ok());
        for (row, &cell) in cells.iter().enumerate() {
            if let Some(batch) = *batch_of.of(cell) {
                batches[batch].1.push(row);
            }
        }
        Ok(batches)
    }
}

impl Known {
    /// Gives the position of a row's batch, or `None` for one that has no parameters.
    pub fn finder(
        &self,
        columns: &Columns,
    ) -> impl Fn(&[f64]) -> Result<Option<usize>, Refusal> + Sync + use<'_> {
        let field = columns[self.column].clone();
        let batch_of = ByLevel::new(&field, |level| self.names.iter().position(|name| name == level));
        move |row| match *batch_of.of(row[self.column]) {
            None if self.refuses_unseen => {
                let problem =
                    field.level(row[self.column]).map_or("the batch is missing".to_owned(), |level| {
                        format!("there are no parameters for the batch {}", quoted(level))
                    });
                let cure =
                    message!("learn them with `adapt` or {}, or leave out unseen=error", Key::ReferenceRows);
                Err((self.column, Error::new(problem).cure(cure)))
            }
            batch => Ok(batch),
        }
    }

    /// Reports the batches among `rows` that have no parameters.
    pub fn unseen(&self, rows: &Table) -> Option<Finding> {
        let field = &rows.columns()[self.column];
        let present = tally(field, &rows.copy_columns(self.column..self.column + 1)[0]);
        let unseen = present.into_iter().filter(|(level, _)| !self.names.iter().any(|name| name == level));
        Finding::about(Finding::UnseenBatch, unseen.map(|(level, _)| level_name(field, level)))
    }

    /// As a formula: for each batch, whether the row is in it.
    pub fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Vec<Term<'a>> {
        let tests: Vec<_> = self.names.iter().map(|name| cells[self.column].is_level(name)).collect();
        if self.refuses_unseen {
            draft.refuse(draft.any(tests.iter().copied()).indicator().equals(0.0));
        }
        tests
    }
}
