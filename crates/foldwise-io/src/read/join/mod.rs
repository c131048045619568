//! Joining a sample sheet to the data.

mod ids;
mod key;

use std::collections::HashSet;

use foldwise::internal::Key;
use foldwise::internal::words::{counted, listed, quoted};
use foldwise::{Code, Error, Result, Warning, message};

use self::ids::Likeness;
use self::key::Pairing;
use super::grid::{Beside, Grid, Part, all};
use super::samples::{Samples, Sheet};
use super::{Axis, Options, names, roles};
use crate::read::note::{Note, NoteKind};

/// The columns of a table that are samples of the sheet; none if its rows match the sheet better.
pub(super) fn columns_named(table: &dyn Grid, sheet: &Sheet, options: &Options) -> HashSet<usize> {
    if sheet.is_positional || options.samples_in == Some(Axis::Rows) {
        return HashSet::new();
    }
    let id = options.id.as_deref();
    let beats_rows = |header: &Pairing| {
        options.samples_in.is_some()
            || key::for_rows(table, None, &*sheet.grid, id).is_none_or(|rows| header.merit > rows.merit)
    };
    let matches =
        key::for_header(table, &*sheet.grid, id).filter(beats_rows).map_or(Vec::new(), |key| key.matches);
    (0..matches.len()).filter(|&column| matches[column].is_some()).collect()
}

/// Gives each sample its row of the sheet, in the data's order. Samples that have none are left out.
pub(super) fn by_id(
    samples: Samples,
    sheet: Sheet,
    id: Option<&str>,
    notes: &mut Vec<Note>,
    warnings: &mut Vec<Warning>,
) -> Result<Samples> {
    if let Some(id) = id.filter(|id| names::positions(samples.grid.names(), id).is_empty()) {
        names::find(sheet.grid.names(), id, Key::Id)?;
    }
    let key = key::for_rows(&*samples.grid, samples.ids.as_deref(), &*sheet.grid, id);
    let key = key.ok_or_else(|| no_match(&samples, &sheet))?;
    let sheet_ids = sheet.grid.ids(key.sheet_column);
    let sheet_column = match sheet.grid.names()[key.sheet_column].as_str() {
        "" => "first column".to_owned(),
        name => format!("column {}", quoted(name)),
    };
    check_distinct(&key.ids, |row| samples.grid.line(row))?;
    check_distinct(&sheet_ids, |row| sheet.grid.line(row))
        .map_err(|error| error.at(format!("in {}", sheet.name)))?;

    let pairs = key.matches.iter().enumerate().filter_map(|(row, found)| Some((row, (*found)?.0)));
    let (rows, sheet_rows): (Vec<usize>, Vec<usize>) = pairs.unzip();
    let by = key.column.map(|column| &samples.grid.names()[column]).filter(|name| !name.is_empty());
    let by = by.map_or(String::new(), |name| format!(" by {}", quoted(name)));
    let guess = format!("matched {}{by} to the sheet's {sheet_column}", counted(rows.len(), "sample"));
    notes.push(Note::guess(NoteKind::Join, guess, Key::Id));
    notes.extend(respellings(&key, &sheet_ids));
    warnings.extend(unmatched(&key, &sheet_ids, &sheet.name));

    // Neither the key nor a column of row names beside it is a feature.
    let has_row_names = samples.ids.is_none() && samples.grid.names()[0].is_empty();
    let is_spent = |column: usize| {
        (key.column == Some(column) && column < samples.own) || (column == 0 && has_row_names)
    };
    let columns = (0..samples.grid.width()).filter(|&column| !is_spent(column)).collect();
    let ids = Some(sheet_rows.iter().map(|&row| sheet_ids[row].clone()).collect());
    Ok(Samples { ids, is_keyed: true, ..attach(samples, (rows, columns), sheet, sheet_rows) })
}

/// Gives the samples the sheet's rows in order, where one of the two has no ids.
pub(super) fn by_position(samples: Samples, sheet: Sheet, notes: &mut Vec<Note>) -> Result<Samples> {
    let (count, width) = (samples.grid.rows(), samples.grid.width());
    if sheet.grid.rows() != count {
        let (ours, theirs) = (counted(count, "sample"), counted(sheet.grid.rows(), "sample"));
        return Err(Error::new(format!("it has {ours}, but {} describes {theirs}", sheet.name))
            .cure("with no ids they are joined by position, so give a sheet of these very samples"));
    }
    notes.push(Note::new(
        NoteKind::Join,
        format!("matched {} to the sheet by position", counted(count, "sample")),
    ));
    let named = (!sheet.is_positional).then(|| roles::first_column_ids(&*sheet.grid)).flatten();
    let samples = attach(samples, (all(count), all(width)), sheet, all(count));
    Ok(Samples { ids: samples.ids.or(named), ..samples })
}

/// Some rows and columns of the samples, beside rows of the sheet, which replaces fields of the same names.
fn attach(
    samples: Samples,
    (rows, mut columns): (Vec<usize>, Vec<usize>),
    sheet: Sheet,
    sheet_rows: Vec<usize>,
) -> Samples {
    let replaced: HashSet<&String> = sheet.grid.names().iter().collect();
    columns.retain(|&column| column < samples.own || !replaced.contains(&samples.grid.names()[column]));
    let (own, fields) = (columns.partition_point(|&column| column < samples.own), all(sheet.grid.width()));
    let left = Part::new(samples.grid, rows, columns);
    let right = Part::new(sheet.grid, sheet_rows, fields).in_file(&sheet.name);
    Samples { grid: Box::new(Beside::new(Box::new(left), Box::new(right))), own, ..samples }
}

fn check_distinct(ids: &[String], place: impl Fn(usize) -> String) -> Result<()> {
    let mut seen = HashSet::new();
    let Some(row) = ids.iter().position(|id| !id.is_empty() && !seen.insert(id)) else { return Ok(()) };
    Err(Error::new(format!("the sample id {} is repeated, so the join is ambiguous", quoted(&ids[row])))
        .cure(message!("give each sample an id of its own, or name another column with {}", Key::Id))
        .at(place(row)))
}

fn no_match(samples: &Samples, sheet: &Sheet) -> Error {
    let ours = match &samples.ids {
        Some(ids) => format!("the samples are {}", listed(ids, 2)),
        None => {
            let [header, first] = [samples.grid.names(), &samples.grid.ids(0)].map(|names| listed(names, 3));
            format!("the header has {header}, and the first column {first}")
        }
    };
    let theirs = listed(sheet.grid.ids(0), 2);
    Error::new(format!(
        "no column of {} holds its sample ids: {ours}; the sheet starts with {theirs}",
        sheet.name
    ))
    .cure(message!("spell the ids alike in both files, or name their column with {}", Key::Id))
}

/// A note for each way in which matched ids differ.
fn respellings(key: &Pairing, sheet_ids: &[String]) -> impl Iterator<Item = Note> {
    let ways = [
        (Likeness::RName, "as R respells them"),
        (Likeness::FileName, "by file name"),
        (Likeness::Case, "in another letter case"),
    ];
    ways.into_iter().filter_map(|(likeness, how)| {
        let pairs = key.ids.iter().zip(&key.matches).filter_map(|(id, found)| Some((id, (*found)?)));
        let mut pairs = pairs.filter(|(_, (_, found))| *found == likeness);
        let (ours, (row, _)) = pairs.next()?;
        let count = counted(1 + pairs.count(), "id");
        let text = format!("matched {count} {how}, such as {} to {}", quoted(ours), quoted(&sheet_ids[row]));
        Some(Note::new(NoteKind::Join, text))
    })
}

fn unmatched(key: &Pairing, sheet_ids: &[String], sheet: &str) -> Option<Warning> {
    let used: HashSet<usize> = key.matches.iter().flatten().map(|&(row, _)| row).collect();
    let ours: Vec<_> =
        key.ids.iter().zip(&key.matches).filter(|(_, found)| found.is_none()).map(|(id, _)| id).collect();
    let theirs: Vec<_> =
        (0..sheet_ids.len()).filter(|row| !used.contains(row)).map(|row| &sheet_ids[row]).collect();
    let part = |ids: &[&String], noun: &str, lacking: String| {
        (!ids.is_empty()).then(|| format!("{} {lacking} ({})", counted(ids.len(), noun), listed(ids, 3)))
    };
    let parts = [
        part(&ours, "sample", format!("with no row in {sheet}")),
        part(&theirs, "row", format!("of {sheet} with no data")),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    let message = format!("Left out {}. Check the spelling of the ids.", parts.join(", and "));
    (!parts.is_empty()).then(|| Warning::new(Code::UnmatchedRows, message))
}
