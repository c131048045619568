//! Reading a file whole.

use std::path::Path;

use bytes::Bytes;
use foldwise::internal::{Key, with_hint};
use foldwise::{Error, Field, Result, message};

use super::blocks::{self, Findings};
use super::data::{Data, Opened, Parsed};
use super::file::File;
use super::filter::{self, Filter};
use super::limits::Budget;
use super::note::{Note, NoteKind};
use super::options::{Axis, Expected, Form, JoinedForms, Options};
use super::samples::Content;
use super::source::{self, shown};
use super::{join, layout, open, shared, sheet, survival};

/// Reads a table to train on, or with `expected`, new data for a fitted pipeline. `-` is standard input.
pub fn read(path: &Path, options: &Options, expected: Option<Expected<'_>>) -> Result<Data> {
    read_from(path, None, options, expected)
}

/// The same, given the `stored` bytes of a stream that has been read already.
pub(super) fn read_from(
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
    if options.id_pattern.is_some() && sheet_path.is_none() {
        return Err(Error::new("there is no sample sheet to join")
            .cure(message!(
                "give one with {}; to group rows by a part of their ids, give {}",
                Key::Samples,
                Key::GroupPattern
            ))
            .at(Key::IdPattern));
    }
    let budget = &mut Budget::new(options.max_memory);
    let mut notes = Vec::new();
    let mut warnings = Vec::new();
    // The sheet comes first: it is small, so a mistake in it is found at once.
    let opened_sheet = sheet_path.map(|path| sheet::open(path, options, budget, &mut notes)).transpose()?;
    let mut forms = JoinedForms {
        samples: opened_sheet.as_ref().map(|opened| opened.form.clone()),
        ..JoinedForms::default()
    };
    let (sheet_source, sheet) = opened_sheet.map(|opened| (opened.source, opened.sheet)).unzip();

    let usual = expected.and_then(|expected| expected.form).cloned().unwrap_or_default();
    let mut file = File { given: options.form.clone(), usual, ..File::new(path, options, budget) };
    let (source, content) = open::open(&mut file, stored)?;
    let File { format, found, usual, notes: mut guesses, left_out, .. } = file;
    let feature_id = options.form.feature_id.clone();
    let mut wanted = options.target.as_deref().map_or(Vec::new(), survival::possible_names);
    if options.samples_in.is_none() && feature_id.is_none() && sheet.is_none() && expected.is_none() {
        guesses.extend(layout::doubt(&content, &wanted));
    }
    notes.splice(0..0, guesses.iter().cloned());

    wanted.extend(expected.iter().flat_map(|expected| expected.fields).map(Field::name));
    let assemble = || {
        let has_no_ids = matches!(content, Content::Unnamed(_));
        let mut samples = layout::orient(content, sheet.as_ref(), &wanted, options, &usual, &mut notes)?;
        let names_features = samples.axis == Axis::Columns && !has_no_ids || found.feature_id.is_some();
        if feature_id.is_some() && !names_features {
            return Err(Error::new("no column of this table names the features")
                .cure(message!(
                    "leave out {}, which is for a table with a row for each feature",
                    Key::FeatureId
                ))
                .at(Key::FeatureId));
        }
        // With samples in columns, the rows that were left out were features.
        if samples.axis == Axis::Rows {
            samples.left_out = left_out;
        }
        let mut filter = Filter::new(options);
        let samples = match sheet {
            None => filter.apply(samples, &mut notes)?,
            Some(sheet) if sheet.is_positional || has_no_ids => {
                let joined = join::by_position(samples, sheet, &mut notes)?;
                filter.apply(joined, &mut notes)?
            }
            Some(sheet) => {
                let kept = filter.mask(&samples, Some(&sheet), &mut notes)?;
                join::by_id(samples, sheet, &kept, options, &mut notes, &mut warnings)?
            }
        };
        filter::report(samples.grid.rows(), samples.left_out.filtered, options, &mut notes)?;
        let mut others = Vec::new();
        let findings = Findings {
            sources: &mut others,
            forms: &mut forms.blocks,
            notes: &mut notes,
            warnings: &mut warnings,
        };
        let mut samples = blocks::join(samples, &source.name, options, expected, budget, findings)?;
        if let Some(path) = &options.features_in {
            let (other, names) = shared::names_in(path, &samples, options)?;
            samples.offered = Some(Box::new((other.name.clone(), names)));
            others.push(other);
        }
        let form = Form { feature_id, ..found };
        let parsed = Parsed { format: format.to_owned(), samples_in: samples.axis, form };
        let block_paths = options.block.iter().filter_map(|text| Some(blocks::named_file(text).ok()?.1));
        let mut paths =
            [path].into_iter().chain(sheet_path).chain(block_paths).chain(options.features_in.as_deref());
        let needs_copy = expected.is_none() && paths.any(source::is_stream);
        let opened = Opened {
            samples,
            source,
            path: Some(source::full_path(path)),
            sheet: sheet_source,
            others,
            parsed,
            forms,
            needs_copy,
            notes,
            warnings,
        };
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
