//! Opening the sample sheet.

use std::path::Path;

use foldwise::internal::{Key, Worded};
use foldwise::{Error, Result, message};

use super::file::File;
use super::limits::Budget;
use super::note::{Note, NoteKind};
use super::options::{Form, Options};
use super::samples::{Content, Sheet};
use super::source::{Source, shown};

/// The option that says of the sample sheet what `key` says of the data.
fn for_sheet(key: Key) -> Key {
    match key {
        Key::Sheet => Key::SamplesSheet,
        Key::Delimiter => Key::SamplesDelimiter,
        Key::HeaderRow => Key::SamplesHeaderRow,
        other => other,
    }
}

/// A sample sheet, and its file.
pub(super) struct OpenedSheet {
    pub sheet: Sheet,
    pub source: Source,
    pub form: Form,
}

pub(super) fn open(
    path: &Path,
    options: &Options,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<OpenedSheet> {
    let given = options.samples_form.clone();
    let usual = options.form.for_joined(options.trained.forms.samples.as_ref());
    let mut file = File { given, usual, is_sheet: true, ..File::new(path, options, budget) };
    let (source, content) = super::open::open(&mut file, None).map_err(|mut error| {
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
    Ok(OpenedSheet { sheet: Sheet { grid, name, is_positional, is_main: false }, source, form: file.found })
}
