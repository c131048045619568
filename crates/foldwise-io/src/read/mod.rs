//! Reading a table, and giving its columns their roles.
//!
//! A file is opened as a grid of cells (`open`, with `text`, `omics` and `binary`), turned so that
//! each sample has a row (`layout`), and joined to its sample sheet (`join`). Its columns then get
//! their `roles`, and are parsed as `features`, a `target`, `labels` or `times`.

mod binary;
mod cell;
mod data;
mod features;
mod grid;
mod join;
mod labels;
mod layout;
mod limits;
mod memory;
mod names;
mod note;
mod omics;
mod open;
mod options;
mod packing;
mod pages;
mod parts;
mod roles;
mod source;
mod target;
mod text;
mod times;
mod truths;

use std::path::Path;

use bytes::Bytes;
use foldwise::internal::{Key, Worded, with_hint};
use foldwise::{Classes, Error, Field, Result, message};

pub(crate) use self::cell::{MISSING_NUMBERS, marked_numbers};
use self::data::Opened;
pub use self::data::{Data, Parsed, TableCopy};
pub use self::grid::Lent;
use self::join::Sheet;
use self::limits::Budget;
pub use self::memory::Memory;
pub use self::note::{Note, NoteKind};
use self::open::{Content, File};
pub use self::options::{Axis, DateOrder, Decimal, Delimiter, Form, Options};
pub use self::parts::{Parts, Spool, memory_needed, read_tall};
pub(crate) use self::source::load;
pub use self::source::{Source, shown};

/// What a fitted pipeline expects of new data.
#[derive(Debug, Clone, Copy)]
pub struct Expected<'a> {
    /// The features to read, as these kinds. Other columns are not parsed.
    pub fields: &'a [Field],
    /// The id column in training, which is used if the new data has it too.
    pub id: Option<&'a str>,
    /// The classes, if the model predicts classes.
    pub classes: Option<&'a Classes>,
    /// The training file's form, which settles what the new file leaves open.
    pub form: Option<&'a Form>,
}

/// Reads a table to train on, or with `expected`, new data for a fitted pipeline. `-` is standard input.
pub fn read(path: &Path, options: &Options, expected: Option<Expected<'_>>) -> Result<Data> {
    read_from(path, None, options, expected)
}

/// The same, given the `stored` bytes of a stream that has been read already.
fn read_from(
    path: &Path,
    stored: Option<Bytes>,
    options: &Options,
    expected: Option<Expected<'_>>,
) -> Result<Data> {
    let sheet_path = options.samples.as_deref();
    if source::is_standard_input(path) && sheet_path.is_some_and(source::is_standard_input) {
        return Err(Error::new("the data and the sample sheet cannot both be standard input")
            .cure("save one as a file"));
    }
    let (budget, mut notes, mut warnings) = (&mut Budget::new(options.max_memory), Vec::new(), Vec::new());
    // The sheet comes first: it is small, so a mistake in it is found at once.
    let (sheet_source, sheet) =
        sheet_path.map(|path| open_sheet(path, options, budget, &mut notes)).transpose()?.unzip();

    let usual = expected.and_then(|expected| expected.form).cloned().unwrap_or_default();
    let mut file = File { given: options.form.clone(), usual, ..File::new(path, options, budget) };
    let (source, content) = file.open(stored)?;
    let File { format, found: form, notes: mut guesses, .. } = file;
    if options.samples_in.is_none() && sheet.is_none() && expected.is_none() {
        guesses.extend(layout::doubt(&content, options.target.as_deref()));
    }
    notes.splice(0..0, guesses.iter().cloned());

    let fields = expected.iter().flat_map(|expected| expected.fields).map(Field::name);
    let wanted: Vec<&str> = options.target.as_deref().into_iter().chain(fields).collect();
    let assemble = || {
        let has_no_ids = matches!(content, Content::Unnamed(_));
        let samples = layout::orient(content, sheet.as_ref(), &wanted, options, &mut notes)?;
        let samples = match sheet {
            None => samples,
            Some(sheet) if sheet.is_positional || has_no_ids => {
                join::by_position(samples, sheet, &mut notes)?
            }
            Some(sheet) => join::by_id(samples, sheet, options.id.as_deref(), &mut notes, &mut warnings)?,
        };
        let parsed = Parsed { format: format.to_owned(), samples_in: samples.axis, form };
        let needs_copy = expected.is_none() && [path].into_iter().chain(sheet_path).any(source::is_stream);
        let opened = Opened { samples, source, sheet: sheet_source, parsed, needs_copy, notes, warnings };
        Data::new(opened, options, expected, budget)
    };
    assemble().map_err(|error| with_guesses(error, &guesses).at(shown(path)))
}

/// A failed read prints no notes, though a wrong guess may be what caused it.
fn with_guesses(error: Error, guesses: &[Note]) -> Error {
    let can_mislead =
        |guess: &&Note| matches!(guess.kind, NoteKind::Worksheet | NoteKind::Header | NoteKind::GenesInRows);
    match guesses.iter().find(can_mislead) {
        Some(guess) => with_hint(error, message!("Note that foldwise {}", guess.message.clone())),
        None => error,
    }
}

/// The option that says of the sample sheet what `key` says of the data.
fn for_sheet(key: Key) -> Key {
    match key {
        Key::Sheet => Key::SamplesSheet,
        Key::Delimiter => Key::SamplesDelimiter,
        Key::HeaderRow => Key::SamplesHeaderRow,
        other => other,
    }
}

fn open_sheet(
    path: &Path,
    options: &Options,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<(Source, Sheet)> {
    let (given, usual) = (options.samples_form.clone(), Form { layer: None, ..options.form.clone() });
    let mut file = File { given, usual, is_sheet: true, ..File::new(path, options, budget) };
    let (source, content) = file.open(None).map_err(|mut error| {
        error.rename(&for_sheet);
        error
    })?;
    file.notes.rename(&for_sheet);
    for note in file.notes {
        notes.push(Note::new(NoteKind::SampleSheet, message!("in the sheet, {}", note.message)));
    }
    let (grid, is_positional) = match content {
        Content::Table(grid) if grid.width() > 0 => (grid, false),
        Content::Unnamed(grid) => (grid, true),
        _ => {
            return Err(Error::new(format!("this {} file is no sample sheet", file.format))
                .cure(message!(
                    "give the measurements as the data, and to {} a table with a row for each sample",
                    Key::Samples
                ))
                .at(shown(path)));
        }
    };
    let name = source.name.clone();
    Ok((source, Sheet { grid, name, is_positional }))
}
