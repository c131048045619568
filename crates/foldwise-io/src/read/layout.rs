//! Deciding whether the samples are in rows or in columns.

use std::borrow::Cow;
use std::collections::HashSet;

use foldwise::internal::Key;
use foldwise::internal::names::are_among_in_order;

use foldwise::{Error, Result, message};

use super::grid::{Grid, all, unnamed};
use super::note::{Note, NoteKind};
use super::options::{Axis, Form, Options};
use super::samples::{Content, Samples, Sheet};
use super::{join, turn};

/// Whether the rows are named like genes is judged from this many.
const SAMPLE_ROWS: usize = 100;

/// Gives each sample a row. `wanted` names columns that are known to be needed.
pub(super) fn orient(
    content: Content,
    sheet: Option<&Sheet>,
    wanted: &[&str],
    options: &Options,
    usual: &Form,
    notes: &mut Vec<Note>,
) -> Result<Samples> {
    let by_count = |grid: &dyn Grid| sheet.map(|sheet| sheet.axis_by_count(grid));
    match content {
        Content::Samples(samples) if options.samples_in.is_none_or(|axis| axis == samples.axis) => {
            Ok(samples)
        }
        Content::Samples(samples) => {
            Err(Error::new(format!("this format has its samples in {}", samples.axis))
                .cure(message!("leave out {}", Key::SamplesIn)))
        }
        Content::Unnamed(grid) => {
            let fits = |count: usize| wanted.last().is_some_and(|&last| last == unnamed(count - 1));
            let by_names = (fits(grid.rows()) && !fits(grid.width())).then_some(Axis::Columns);
            let axis = options.samples_in.or_else(|| by_count(&*grid)).or(by_names).unwrap_or(Axis::Rows);
            if options.samples_in.is_none() {
                let guess = format!("took the {axis} as samples, and named the features x1, x2…");
                notes.push(Note::guess(NoteKind::Orientation, guess, Key::SamplesIn));
            }
            if axis == Axis::Rows {
                return Ok(Samples::in_rows(grid));
            }
            let columns = all(grid.width());
            let names = (0..grid.rows()).map(unnamed).collect();
            Ok(Samples { ids: None, ..Samples::in_columns(grid, columns, names)? })
        }
        Content::Table(table) => {
            let named = sheet
                .map(|sheet| join::columns_named(&*table, sheet, options))
                .transpose()?
                .unwrap_or_default();
            let naming = turn::naming_column(&*table, &options.form, usual)?;
            let given = options.samples_in.or(options.form.feature_id.as_ref().map(|_| Axis::Columns));
            let axis = match (given, sheet) {
                (Some(axis), _) => axis,
                (_, Some(sheet)) if sheet.is_positional => sheet.axis_by_count(&*table),
                (_, Some(_)) if named.is_empty() => Axis::Rows,
                (_, Some(_)) => Axis::Columns,
                (None, None) => axis_by_names(&*table, naming, wanted),
            };
            match axis {
                Axis::Rows => Ok(Samples::in_rows(table)),
                Axis::Columns => turn::plain(table, naming, &named, given.is_none(), options.rules, notes),
            }
        }
    }
}

/// A note, if the rows will be taken as samples though they are named like genes.
pub(super) fn doubt(content: &Content, wanted: &[&str]) -> Option<Note> {
    let Content::Table(table) = content else { return None };
    let is_gene = |id: &Cow<'_, str>| {
        let is_ensembl = id.starts_with("ENS") && id.contains("0000");
        is_ensembl || id.starts_with("ILMN_") || id.ends_with("_at")
    };
    let first = table.texts(&all(table.rows().min(SAMPLE_ROWS)), &all(table.width().min(1)));
    let is_turned = || axis_by_names(&**table, 0, wanted) == Axis::Columns;
    (table.rows() > table.width()
        && 2 * first.iter().filter(|id| is_gene(id)).count() > first.len()
        && !is_turned())
    .then(|| {
        Note::new(
            NoteKind::GenesInRows,
            message!(
                "took the rows as samples, though they are named as genes are ({}, {})",
                Key::Samples.set("SHEET"),
                Key::SamplesIn.set("columns")
            ),
        )
    })
}

/// Columns, if more of the wanted names run down the `naming` column than along the header.
fn axis_by_names(table: &dyn Grid, naming: usize, wanted: &[&str]) -> Axis {
    if are_among_in_order(wanted.iter().copied(), table.names().iter().map(String::as_str)) {
        return Axis::Rows;
    }
    let count = |names: &[String]| {
        let names: HashSet<String> = names.iter().map(|name| name.to_lowercase()).collect();
        wanted.iter().filter(|name| names.contains(&name.to_lowercase())).count()
    };
    let in_header = count(table.names());
    if in_header < wanted.len() && count(&table.ids(naming)) > in_header { Axis::Columns } else { Axis::Rows }
}
