//! A folder of Parquet parts, as Spark, Dask, DuckDB and pyarrow write one.
//!
//! A subfolder such as `site=north` gives the parts in it a column, as it does in Hive.

use std::path::{Path, PathBuf};

use foldwise::internal::Rules;
use foldwise::internal::words::{counted, listed, quoted};
use foldwise::{Column, Error, Result};
use percent_encoding::percent_decode_str;

use super::arrow::Frame;
use super::column::{Builder, Cell};
use super::damage::contained;
use super::parquet;
use crate::file_error;
use crate::read::limits::Budget;
use crate::read::note::{Note, NoteKind};
use crate::read::source::load;

/// What Hive writes for a missing value.
const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

/// The parts, in the order of their names, with `part.9` before `part.10`.
pub(super) fn parts(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(|error| file_error(folder, "read", &error))?;
    entries.sort_by_cached_key(|entry| (padded(&entry.file_name().to_string_lossy()), entry.file_name()));
    let mut parts = Vec::new();
    for entry in entries {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        // Writers keep their own records, such as `_SUCCESS` and `.part-0.crc`, beside the parts.
        if name.starts_with(['_', '.']) {
            continue;
        } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if name.contains('=') {
                parts.extend(self::parts(&entry.path())?);
            }
        } else if name.ends_with(".parquet") || name.ends_with(".pq") {
            parts.push(entry.path());
        }
    }
    Ok(parts)
}

/// The name with each run of digits at one width, so that names sort by their numbers.
fn padded(name: &str) -> String {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let pad = |run: &[u8]| match String::from_utf8_lossy(run) {
        digits if run[0].is_ascii_digit() => format!("{digits:0>20}"),
        text => text.into_owned(),
    };
    runs.map(pad).collect()
}

pub(super) fn decode(
    folder: &Path,
    parts: &[PathBuf],
    rules: Rules,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<Frame> {
    let mut whole: Option<Frame> = None;
    for path in parts {
        let relative = path.strip_prefix(folder).unwrap_or(path);
        let in_part = |error: Error| error.at(relative.display().to_string());
        let content = load(path, budget.limit())?.into();
        let mut found = Vec::new();
        let mut part = contained(|| parquet::decode(&content, rules, budget, &mut found)).map_err(in_part)?;
        found.retain(|note| !notes.contains(note));
        notes.append(&mut found);
        add_partitions(&mut part, relative, budget)?;
        match &mut whole {
            Some(whole) => append(whole, part).map_err(in_part)?,
            None => whole = Some(part),
        }
    }
    let mut whole = whole.unwrap_or_default();
    let keys = parts.first().map_or(Vec::new(), |path| partitions(path.strip_prefix(folder).unwrap_or(path)));
    for (_, column) in whole.columns.iter_mut().filter(|(name, _)| keys.iter().any(|(key, _)| key == name)) {
        as_numbers_if_possible(column);
    }
    notes.push(Note::new(
        NoteKind::Remark,
        format!("read the folder's {} as one table", counted(parts.len(), "Parquet file")),
    ));
    Ok(whole)
}

/// The name and the value that each folder above a part gives.
fn partitions(relative: &Path) -> Vec<(String, String)> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let pair = |folder: &std::ffi::OsStr| {
        let (name, value) = folder.to_str()?.split_once('=')?;
        Some((decoded(name), if value == NO_VALUE { String::new() } else { decoded(value) }))
    };
    relative.parent().into_iter().flatten().filter_map(pair).collect()
}

fn length(column: &Column) -> usize {
    match column {
        Column::Numbers(values) => values.len(),
        Column::Text(texts) => texts.len(),
        _ => 0,
    }
}

fn add_partitions(part: &mut Frame, relative: &Path, budget: &mut Budget) -> Result<()> {
    let rows = part.columns.first().map_or(0, |(_, column)| length(column));
    for (name, value) in partitions(relative) {
        if part.columns.iter().all(|(other, _)| *other != name) {
            let mut builder = Builder::new(true, rows)?;
            (0..rows).try_for_each(|_| builder.push(Cell::Text(value.as_str().into()), budget))?;
            part.columns.push((name, builder.finish()));
        }
    }
    Ok(())
}

/// A folder's name has no type, so `year=2020` is a number.
fn as_numbers_if_possible(column: &mut Column) {
    let Column::Text(texts) = column else { return };
    let number = |text: &String| match text.as_str() {
        "" => Some(f64::NAN),
        _ => text.parse().ok().filter(|value: &f64| {
            value.abs() < 1e15 && (value.to_string() == *text || format!("{value:?}") == *text)
        }),
    };
    if let Some(values) = texts.iter().map(number).collect() {
        *column = Column::Numbers(values);
    }
}

fn append(whole: &mut Frame, part: Frame) -> Result<()> {
    const CURE: &str = "keep in the folder only the parts of one table, or name one file";
    let names = |frame: &Frame| frame.columns.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>();
    if names(whole) != names(&part) {
        let [ours, first] = [&part, whole].map(|frame| listed(names(frame), 5));
        return Err(
            Error::new(format!("its columns, {ours}, are not those of the first part, {first}")).cure(CURE)
        );
    }
    for (name, kind) in part.types {
        whole.types.entry(name).or_insert(kind);
    }
    // A part in which a column is empty throughout may not know its type.
    let is_empty = |values: &[f64]| values.iter().all(|value| value.is_nan());
    for ((name, column), (_, more)) in whole.columns.iter_mut().zip(part.columns) {
        match (&mut *column, more) {
            (Column::Numbers(values), Column::Numbers(more)) => values.extend(more),
            (Column::Text(texts), Column::Text(more)) => texts.extend(more),
            (Column::Text(texts), Column::Numbers(more)) if is_empty(&more) => {
                texts.resize(texts.len() + more.len(), String::new())
            }
            (Column::Numbers(values), Column::Text(more)) if is_empty(values) => {
                *column = Column::Text([vec![String::new(); values.len()], more].concat())
            }
            _ => {
                return Err(Error::new(format!(
                    "column {} is numbers in one part and text in another",
                    quoted(name)
                ))
                .cure(CURE));
            }
        }
    }
    Ok(())
}
