//! The text formats of genomics, one to a file.

mod arff;
mod cbioportal;
mod cls;
pub(super) mod counters;
mod featurecounts;
mod gct;
mod geo;
mod header;
mod plink;

use bytestring::ByteString;
use foldwise::Result;
use foldwise::internal::{Correction, Key, Rules};

use super::file::File;
use super::grid::Grid;
use super::samples::Content;
use super::{Axis, text, turn};
use crate::read::note::{Note, NoteKind};

/// Reads text as the format that its first lines show, or else as a plain table.
pub(super) fn read(text: ByteString, file: &mut File<'_>) -> Result<Content> {
    if file.rules.has(Correction::Arff) && arff::is_one(&text) {
        return Err(arff::refusal());
    }
    if gct::is_one(&text) {
        file.format = "GCT";
        return gct::read(text, file).map(Content::Samples);
    }
    if geo::is_one(&text) {
        file.format = "GEO series matrix";
        return geo::read(text, file);
    }
    if cls::is_one(&text) {
        file.format = "CLS";
        return cls::read(&text, file).map(|labels| Content::Unnamed(Box::new(labels)));
    }
    cbioportal::add_markers(&text, file);
    let table = Box::new(text::table(text, file)?);
    by_header(table, file)
}

/// Whether the text is of a format with more to it than a table.
pub(super) fn has_preamble(text: &str, rules: Rules) -> bool {
    gct::is_one(text)
        || geo::is_one(text)
        || cls::is_one(text)
        || (rules.has(Correction::Arff) && arff::is_one(text))
        || (rules.has(Correction::MissingMarkers) && cbioportal::is_clinical(text))
}

/// Formats that are plain tables, known by the names of their first columns.
pub(super) fn by_header(table: Box<dyn Grid>, file: &mut File<'_>) -> Result<Content> {
    let table = text::without_summary(table, file);
    let (format, annotations) = match table.names() {
        _ if file.is_sheet => return Ok(Content::Table(table)),
        names if plink::is_one(names) => {
            file.format = "PLINK .raw";
            return Ok(Content::Samples(plink::read(table, file)));
        }
        _ if file.samples_in == Some(Axis::Rows) => return Ok(Content::Table(table)),
        names if let Some(count) = featurecounts::annotations(names) => ("featureCounts", count),
        names if let Some(count) = cbioportal::annotations(names) => ("cBioPortal", count),
        names if let Some(count) = gct::annotations(names, file) => ("GCT", count),
        _ => return Ok(Content::Table(table)),
    };
    file.format = format;
    if file.samples_in.is_none() {
        let guess = format!("took the columns as samples, as {format} writes them");
        file.notes.push(Note::guess(NoteKind::Orientation, guess, Key::SamplesIn));
    }
    Ok(Content::Samples(turn::among_annotations(table, annotations, file)?))
}
