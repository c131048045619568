//! Each fold's transformed tables, in a folder of their own.

use std::io;

use foldwise::{Fitted, Fold, Outcome, Prepared, Table};
use rayon::prelude::*;

use super::parameters::PARAMETER_COLUMNS;
use crate::write::{CsvWriter, Staged};

/// A fold's four files. Its label is the user's text, and must stay one plain part of the path.
pub(super) fn files(fold: &Fold<Fitted>) -> [String; 4] {
    let escaped = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let name: String = fold.name.bytes().map(escaped).collect();
    ["training", "held-out", "parameters", "inner-folds"]
        .map(|file| format!("repeat-{}/fold-{name}/{file}.csv", fold.repeat))
}

pub(super) fn write(folder: &Staged, prepared: &Prepared, target: &[&str]) -> io::Result<()> {
    let target = prepared.outcome.as_ref().map(|outcome| (target, outcome));
    prepared.folds.par_iter().try_for_each(|fold| {
        let [training, held_out] = prepared.tables(fold).map_err(io::Error::other)?;
        let names = files(fold);
        let rows = prepared.rows_of(&training);
        folder.csv(&names[0], |csv| write_table(csv, &training, &rows, target))?;
        folder.csv(&names[1], |csv| write_table(csv, &held_out, fold.held_out(), target))?;
        folder.csv(&names[3], |csv| write_inner_folds(csv, prepared, fold, &rows))?;
        folder.csv(&names[2], |mut csv| {
            csv.texts(&PARAMETER_COLUMNS[2..])?.end_row()?;
            for row in fold.parameters.iter() {
                csv.texts([row.step, row.column.unwrap_or_default(), &row.name])?
                    .number(row.value)?
                    .end_row()?;
            }
            csv.finish()
        })
    })
}

/// A line for each of `training.csv`: the inner fold that holds the row out, if one does, and any group.
fn write_inner_folds(
    mut csv: CsvWriter<'_>,
    prepared: &Prepared,
    fold: &Fold<Fitted>,
    rows: &[usize],
) -> io::Result<()> {
    let mut inner = vec![f64::NAN; prepared.table.rows()];
    for (rows, number) in fold.inner_folds().into_iter().zip(1_u32..) {
        rows.into_iter().for_each(|row| inner[row] = number.into());
    }
    csv.texts(["id", "inner"])?.texts(prepared.groups.as_ref().map(|_| "group"))?.end_row()?;
    for &row in rows {
        csv.texts([prepared.table.id(row)])?.number(inner[row])?;
        csv.texts(prepared.groups.as_ref().map(|groups| &groups[row]))?.end_row()?;
    }
    csv.finish()
}

/// `rows` are the table's rows among the outcomes.
fn write_table(
    mut csv: CsvWriter<'_>,
    table: &Table,
    rows: &[usize],
    target: Option<(&[&str], &Outcome)>,
) -> io::Result<()> {
    csv.texts(["id"])?
        .texts(target.iter().flat_map(|(names, _)| *names))?
        .texts(table.fields().map(|field| field.name()))?
        .end_row()?;
    for (position, &row) in rows.iter().enumerate() {
        csv.texts([table.id(position)])?;
        if let Some((_, outcome)) = target {
            csv.outcome(outcome, row)?;
        }
        csv.cells(table, position)?.end_row()?;
    }
    csv.finish()
}
