//! The tables that say which rows each fold held out, and what was predicted for them.

use std::io;

use foldwise::internal::{RowTerms, survival_terms};
use foldwise::{Fold, Run, Table};

use crate::write::CsvWriter;

/// Writes a line for each held-out row: `repeat,fold,id`, and then whatever `more` adds under `names`.
/// It is given the fold, the row's position there, and the row.
pub(super) fn held_out<T>(
    mut csv: CsvWriter<'_>,
    table: &Table,
    folds: &[Fold<T>],
    names: impl IntoIterator<Item = String>,
    more: impl Fn(&mut CsvWriter<'_>, &Fold<T>, usize, usize) -> io::Result<()>,
) -> io::Result<()> {
    csv.texts(["repeat", "fold", "id"])?.texts(names)?.end_row()?;
    for fold in folds {
        for (position, &row) in fold.held_out().iter().enumerate() {
            more(csv.number(fold.repeat as f64)?.texts([&fold.name, &table.id(row)])?, fold, position, row)?;
            csv.end_row()?;
        }
    }
    csv.finish()
}

pub(super) fn predictions(csv: CsvWriter<'_>, run: &Run) -> io::Result<()> {
    let truth: &[&str] = if run.outcome.events().is_some() { &["time", "event"] } else { &["truth"] };
    let names =
        truth.iter().map(|&name| name.to_owned()).chain(crate::write::prediction_names(&run.folds[0].output));
    held_out(csv, &run.table, &run.folds, names, |csv, fold, position, row| {
        csv.outcome(&run.outcome, row)?.prediction(&fold.output, position).map(drop)
    })
}

pub(super) fn survival(mut csv: CsvWriter<'_>, run: &Run) -> io::Result<()> {
    csv.texts(["repeat", "fold", "id"])?.texts(RowTerms::RECORDED)?.end_row()?;
    for fold in &run.folds {
        let terms = survival_terms(&run.outcome, || fold.training(), fold.held_out(), &fold.output);
        for (terms, &row) in terms.iter().flatten().zip(fold.held_out()) {
            csv.number(fold.repeat as f64)?.texts([&fold.name, &run.table.id(row)])?;
            csv.numbers(terms.recorded())?.end_row()?;
        }
    }
    csv.finish()
}

pub(super) fn inner<T>(mut csv: CsvWriter<'_>, table: &Table, folds: &[Fold<T>]) -> io::Result<()> {
    csv.texts(["repeat", "fold", "inner", "id"])?.end_row()?;
    for fold in folds {
        for (rows, inner) in fold.inner_folds().into_iter().zip(1_u32..) {
            for row in rows {
                csv.number(fold.repeat as f64)?.texts([&fold.name])?;
                csv.number(inner.into())?.texts([table.id(row)])?.end_row()?;
            }
        }
    }
    csv.finish()
}

pub(super) fn reference<T>(mut csv: CsvWriter<'_>, table: &Table, folds: &[Fold<T>]) -> io::Result<()> {
    csv.texts(["repeat", "fold", "id"])?.end_row()?;
    for fold in folds {
        for &row in fold.reference() {
            csv.number(fold.repeat as f64)?.texts([&fold.name, &table.id(row)])?.end_row()?;
        }
    }
    csv.finish()
}

pub(super) fn scores(mut csv: CsvWriter<'_>, run: &Run) -> io::Result<()> {
    csv.texts(["repeat", "fold"])?.texts(run.summary.scores.keys().map(|metric| metric.name()))?.end_row()?;
    for fold in &run.folds {
        let scores = fold.scores.values().map(|score| score.unwrap_or(f64::NAN));
        csv.number(fold.repeat as f64)?.texts([&fold.name])?.numbers(scores)?.end_row()?;
    }
    csv.finish()
}
