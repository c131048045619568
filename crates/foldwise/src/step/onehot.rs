//! Indicator columns for text.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Derive, Plan, Step, Traits, Writer};
use crate::catalog::{Entry, Kind, Setting};
use crate::learned::{Learned, Scope};
use crate::table::{Column, Columns, Field, Table};
use crate::training::Training;
use crate::warning::{Code, Finding};
use crate::{Error, Result};

pub(super) const ONEHOT: Entry<dyn Step> = Entry {
    name: "onehot",
    summary: "Turn each text column into a 0/1 column for each training level",
    explanation: "Replaces a text column by `COLUMN=LEVEL` for each level of the training rows, in sorted \
        order, and by `COLUMN_missing` if a training cell was empty. It records each level as \
        `level:NAME`, with its count of training rows. A level that training never saw gives zeros, and \
        `unseen-category` says so.\n\n\
        Models need it whenever a feature is text. Raise `min_count` when there are many rare levels.",
    settings: &[Setting::new(
        "min_count",
        "1",
        Kind::Count(1, u32::MAX),
        "a level with fewer training rows gets no column, and gives zeros",
    )],
    build: |settings| Ok(Arc::new(OneHot { min_count: settings.number("min_count") })),
};

struct OneHot {
    min_count: f64,
}

/// The field's levels, then the empty one that stands for a missing cell.
fn levels(field: &Field) -> impl Iterator<Item = &str> {
    field.levels().iter().map(String::as_str).chain([""])
}

/// A cell's position among [`levels`].
fn slot(cell: f64, levels: usize) -> usize {
    if cell.is_nan() { levels - 1 } else { cell as usize }
}

/// The levels that these cells hold and their counts, by name, with the empty level last.
fn tally<'a>(field: &'a Field, cells: &[f64]) -> Vec<(&'a str, usize)> {
    let mut counts: Vec<(&str, usize)> = levels(field).map(|level| (level, 0)).collect();
    let slots = counts.len();
    cells.iter().for_each(|&cell| counts[slot(cell, slots)].1 += 1);
    counts.retain(|&(_, count)| count > 0);
    // Never by code: codes were given over all rows, held-out ones included.
    counts.sort_unstable_by_key(|&(level, _)| (level.is_empty(), level));
    counts
}

fn column_name(field: &Field, level: &str) -> Arc<str> {
    if level.is_empty() { format!("{}_missing", field.name()) } else { format!("{}={level}", field.name()) }
        .into()
}

impl Step for OneHot {
    fn traits(&self) -> Traits {
        Traits { takes_text: true, ..Traits::LEARNED }
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let table = training.table();
        let mut learned = Learned::default();
        for (column, counts) in
            table.map_columns(|j, cells| tally(&table.columns()[j], cells)).into_iter().enumerate()
        {
            for (level, count) in counts {
                learned = learned.with("level", Some(level), Scope::Column(column), vec![count as f64]);
            }
        }
        Ok(learned)
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let mut encoding =
            Encoding { columns: Vec::new(), levels: Vec::new(), known: vec![HashMap::new(); columns.len()] };
        for record in &learned.parameters {
            let (Scope::Column(column), Some(level)) = (record.of, &record.key) else {
                return Err(Error::new("a level has no column or no name"));
            };
            let output = (record.values[0] >= self.min_count).then_some(encoding.columns.len());
            encoding.known[column].insert(level.clone(), output);
            if output.is_some() {
                encoding.columns.push((column, column_name(&columns[column], level)));
                encoding.levels.push(level.clone());
            }
        }
        Ok(Plan { maps: Vec::new(), derive: Some(Box::new(encoding)) })
    }
}

struct Encoding {
    columns: Vec<(usize, Arc<str>)>,
    /// The level of each new column.
    levels: Vec<String>,
    /// For each input column, its training levels and the new column of each, unless it is too rare.
    known: Vec<HashMap<String, Option<usize>>>,
}

impl Derive for Encoding {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn replaces(&self) -> bool {
        true
    }

    fn writer(&self, columns: &Columns) -> Writer<'_> {
        let outputs_of = |(field, known): (&Field, &HashMap<String, Option<usize>>)| -> Vec<_> {
            levels(field).map(|level| known.get(level).copied().flatten()).collect()
        };
        let outputs: Vec<_> = columns.iter().zip(&self.known).map(outputs_of).collect();
        Box::new(move |row, out| {
            out.fill(0.0);
            let ones =
                row.iter().zip(&outputs).filter_map(|(&cell, outputs)| outputs[slot(cell, outputs.len())]);
            ones.for_each(|one| out[one] = 1.0);
            Ok(())
        })
    }

    fn inspect(&self, rows: &Table, is_needed: &(dyn Fn(usize) -> bool + Sync)) -> Option<Finding> {
        let unseen = rows.map_columns(|column, cells| {
            let field = &rows.columns()[column];
            let is_unseen = |level: &&str| is_needed(column) && !self.known[column].contains_key(*level);
            let levels = tally(field, cells).into_iter().map(|(level, _)| level).filter(is_unseen);
            levels.map(|level| column_name(field, level)).collect::<Vec<_>>()
        });
        Some(Finding::about(Code::UnseenCategory, unseen.into_iter().flatten()))
    }

    fn restore(&self, source: usize, derived: &[Option<Vec<f64>>], _: Option<Column>) -> Option<Column> {
        let levels = &self.levels[self.columns.partition_point(|(column, _)| *column < source)..];
        let marks: Vec<&Vec<f64>> = derived.iter().map(Option::as_ref).collect::<Option<_>>()?;
        let level =
            |row: usize| marks.iter().position(|marks| marks[row] > 0.5).map(|one| levels[one].clone());
        Some(Column::Text((0..marks.first()?.len()).map(|row| level(row).unwrap_or_default()).collect()))
    }
}
