//! A table to train on that is past the memory limit: its roles are kept, and its features spooled.

use std::path::Path;
use std::sync::Arc;

use foldwise::internal::Key;
use foldwise::internal::words::{bytes, counted, quoted, thousands};
use foldwise::{Error, ErrorKind, Result, Table, message};

use super::batches::{Batches, Format, batch_size};
use super::kept::Kept;
use super::spool::Writer;
use crate::read::cell::Tally;
use crate::read::data::Opened;
use crate::read::features::{self, Kind};
use crate::read::first_column::first_column_ids;
use crate::read::grid::{Grid, all};
use crate::read::limits::Budget;
use crate::read::note::{Note, NoteKind};
use crate::read::roles::Roles;
use crate::read::samples::Samples;
use crate::read::source::{full_path, is_stream};
use crate::read::truths::{self, Candidate};
use crate::read::{Data, Form, JoinedForms, Options, Source, annotations, labels, shown};

/// A study keeps at least this much for each row: its outcome, its folds and its prediction.
const ROW_BYTES: usize = 64;
/// With this much for each row, a study can also keep a column that may name its subjects.
const ANNOTATED_ROW_BYTES: f64 = 500.0;
/// A chunk has room for this many indicators of each text column. Counting its levels would let a held-out
/// cell change the size of a chunk.
const ENCODED_WIDTH: usize = 16;

fn open<'a>(path: &'a Path, options: &'a Options) -> Result<Option<Batches<'a>>> {
    let is_file = !is_stream(path) && path.is_file();
    Ok(is_file.then(|| Batches::of_file(path, options, Form::default())).transpose()?.flatten())
}

/// About how many bytes it takes to read a file whole, if it is of a kind that can be read in chunks.
pub fn memory_needed(path: &Path, options: &Options) -> Option<f64> {
    let batches = open(path, options).ok()??;
    let first = batches.first()?;
    let numbers = (first.rows() * first.width() * size_of::<f64>()) as f64 / batches.first_share.min(1.0);
    // Text is held beside its numbers while it is parsed, and Parquet's columns beside the rows.
    let text = batch_size(options.max_memory) as f64 / batches.first_share.min(1.0);
    let beside = match batches.format {
        Format::Text(_) => text,
        Format::Parquet(_) => numbers + path.metadata().ok()?.len() as f64,
    };
    Some(numbers + beside)
}

/// Reads a table in chunks of `chunk_rows`, or of a number that suits the limit. `None` unless it is a
/// file of delimited text or Parquet, with samples in rows and no sample sheet.
pub fn read_tall(path: &Path, options: &Options, chunk_rows: Option<usize>) -> Result<Option<Data>> {
    // A column that starts with numbers or gaps may turn out to be text. Only the whole file can tell.
    attempt(path, options, chunk_rows, &[]).or_else(|error| match text_columns(path, options) {
        Ok(text) if text.contains(&true) && error.kind() != ErrorKind::OutOfMemory => {
            attempt(path, options, chunk_rows, &text)
        }
        _ => Err(error),
    })
}

/// Which columns are text over the whole file, and not in its first batch.
fn text_columns(path: &Path, options: &Options) -> Result<Vec<bool>> {
    let Some(mut batches) = open(path, options)? else { return Ok(Vec::new()) };
    let mut totals = Vec::<Tally>::new();
    let mut rows = 0;
    let mut at_first = Vec::new();
    while let Some(Samples { grid, .. }) = batches.next()? {
        let mut cells = vec![0.0; grid.rows() * grid.width()];
        grid.fill(&all(grid.rows()), &all(grid.width()), &mut cells);
        totals.resize(grid.width(), Tally::default());
        let mut tallies = Tally::of_columns(&cells, grid.width());
        let candidates =
            (0..grid.width()).map(|column| Candidate { slot: column, column, holds_numbers: false });
        for column in truths::read(&*grid, candidates.collect(), &mut cells, &mut tallies, &[]) {
            // Beside a word elsewhere these would be words too, so for now they count as neither.
            tallies[column].missing = grid.rows();
        }
        for (total, tally) in totals.iter_mut().zip(tallies) {
            total.missing += tally.missing;
            total.words += tally.words;
        }
        rows += grid.rows();
        if at_first.is_empty() {
            at_first = totals.iter().map(|total| total.is_text(rows)).collect();
        }
    }
    Ok(totals.iter().zip(at_first).map(|(total, at_first)| total.is_text(rows) && !at_first).collect())
}

/// Reads it, with any columns that are marked in `is_text` as text.
fn attempt(
    path: &Path,
    options: &Options,
    chunk_rows: Option<usize>,
    is_text: &[bool],
) -> Result<Option<Data>> {
    let Some(mut batches) = open(path, options)? else { return Ok(None) };
    let Some(first) = batches.next()? else { return Ok(None) };
    let limit = options.max_memory;
    let in_file = |error: Error| error.at(shown(path));
    let mut notes = std::mem::take(&mut batches.notes);
    let mut roles = Roles::resolve(&first, options, None, &mut notes).map_err(in_file)?;
    roles
        .features
        .iter_mut()
        .filter(|feature| is_text.get(feature.column) == Some(&true))
        .for_each(|feature| feature.kind = Kind::Text);
    let table = features::read(&*first.grid, &roles.features, options, &mut Budget::new(limit), &mut notes)
        .map_err(in_file)?;
    for (feature, field) in roles.features.iter_mut().zip(table.fields()) {
        feature.kind = if field.is_text() { Kind::Text } else { Kind::NumbersSoFar };
    }
    let width: usize = table.fields().map(|field| if field.is_text() { ENCODED_WIDTH } else { 1 }).sum();
    let chunk_rows = chunk_rows.unwrap_or((batch_size(limit) / size_of::<f64>() / width).max(1));
    Budget::new(limit)
        .allow_table(chunk_rows.min((table.rows() as f64 / batches.first_share) as usize), table.width())
        .map_err(|error| error.cure(message!("lower {}", Key::ChunkRows)))?;

    // Every row of a column that the checks see is held in memory, so they get one, and only if it fits.
    let has_room = table.rows() as f64 / batches.first_share * ANNOTATED_ROW_BYTES <= limit as f64;
    let is_checked =
        options.annotations && has_room && options.group.is_none() && options.group_pattern.is_none();
    let subject = annotations::named_subjects(&roles, first.grid.names())
        .find(|&column| is_checked && roles.id != Some(column));
    let mut kept = Kept::new(&*first.grid, roles.with_roles().chain(subject));
    let mut spool = Writer::new(&table)?;
    let mut row_numbers = (!options.conditions.is_empty()).then(Vec::new);
    let mut batch = Some((first, table));
    while let Some((Samples { grid, numbers, .. }, table)) = batch.take() {
        if let Some(all) = &mut row_numbers {
            all.extend(numbers.into_iter().flatten());
        }
        kept.add(&*grid, roles.id);
        spool.add(&table)?;
        afford(kept.rows(), spool.level_bytes, limit).map_err(in_file)?;
        drop((grid, table));
        if let Some(samples) = batches.next()? {
            let table = features::read(
                &*samples.grid,
                &roles.features,
                options,
                &mut Budget::new(limit),
                &mut Vec::new(),
            );
            batch = Some((samples, table.map_err(in_file)?));
        }
    }

    roles.ids = roles.id.map(|column| kept.ids(column));
    if options.id.is_none() && roles.id.is_some() && first_column_ids(&kept).is_none() {
        let problem =
            format!("the first column, {}, starts as ids do, but repeats later", quoted(&kept.names()[0]));
        return Err(in_file(Error::new(problem).cure(message!(
            "give it to {} or {}, or make it a feature with {}",
            Key::Id,
            Key::Drop,
            Key::Categorical
        ))));
    }
    let rows = Table::from_rows(Vec::new(), kept.rows(), [])?.with_memory_limit(limit);
    notes.append(&mut batches.notes);
    let remark = format!("worked in chunks of {}, with no shift report", counted(chunk_rows, "row"));
    notes.push(Note::guess(NoteKind::Remark, remark, Key::ChunkRows));
    let annotations = subject.map(|column| labels::annotation(&kept, column)).into_iter().collect();
    let opened = Opened {
        samples: Samples {
            numbers: row_numbers,
            left_out: batches.left_out,
            ..Samples::in_rows(Box::new(kept))
        },
        source: Source::of_long_file(path)?,
        path: Some(full_path(path)),
        sheet: None,
        others: Vec::new(),
        parsed: batches.parsed,
        forms: JoinedForms::default(),
        needs_copy: false,
        notes,
        warnings: Vec::new(),
    };
    let spool = spool.finish(&roles.features, chunk_rows, limit)?;
    let data =
        Data::with_roles(opened, roles, rows, &Options { annotations: false, ..options.clone() }, None);
    Ok(Some(Data { spool: Some(Arc::new(spool)), annotations, ..data.map_err(in_file)? }))
}

fn afford(rows: usize, level_bytes: usize, limit: usize) -> Result<()> {
    let (what, cure) = match rows * ROW_BYTES {
        size if size.saturating_add(level_bytes) <= limit => return Ok(()),
        size if size < level_bytes => {
            ("the levels of its text columns", message!("leave out columns of free text with {}", Key::Drop))
        }
        _ => {
            ("their outcomes, folds and predictions", message!("raise {} to 250 bytes a row", Key::MaxMemory))
        }
    };
    let problem = format!(
        "after {} rows, {what} are past the memory limit of {}",
        thousands(rows),
        bytes(limit as f64)
    );
    Err(Error::new(problem).cure(cure).with_kind(ErrorKind::OutOfMemory))
}
