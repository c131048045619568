//! GCT: a version line, a line of sizes, then a table with a column for each sample.
//!
//! Version 1.2 has one column that describes the features. Version 1.3 has any number, and rows
//! that describe the samples.

use bytestring::ByteString;
use foldwise::internal::Correction;
use foldwise::internal::words::{counted, quoted, thousands};
use foldwise::{Error, Result};

use crate::read::cell::{Cell, Markers};
use crate::read::file::File;
use crate::read::grid::{Columns, Grid, Part, all};
use crate::read::note::{Note, NoteKind};
use crate::read::samples::Samples;
use crate::read::{text, turn};

/// What cmapPy and cmapR write for a field that is missing.
const NO_VALUE: &str = "-666";
/// The words that cmapPy reads as missing, in the fields and the matrix alike.
const MARKERS: [&str; 12] =
    ["#N/A", "N/A", "NA", "#NA", "NULL", "NaN", "-NaN", "nan", "-nan", "#N/A!", "na", "None"];

/// A line's words, without the delimiters and quotes that a spreadsheet pads it with.
fn words(line: &str) -> Vec<&str> {
    line.split(['\t', ' ', ',', ';', '"']).filter(|word| !word.is_empty()).take(5).collect()
}

pub(super) fn is_one(text: &str) -> bool {
    text::lines(text).next().is_some_and(|(_, line)| matches!(words(line)[..], ["#1.2" | "#1.3"]))
}

/// How many columns come before the samples, if this is a GCT file that has lost its first two lines.
pub(super) fn annotations(names: &[String], file: &File<'_>) -> Option<usize> {
    // The names alone would also fit a catalogue with a row for each product.
    (file.extension() == "gct" && super::header::starts_with(names, &["Name", "Description"])).then_some(2)
}

pub(super) fn read(text: ByteString, file: &mut File<'_>) -> Result<Samples> {
    let mut lines = text::lines(&text).skip(1).filter(|(_, line)| !words(line).is_empty());
    let line = lines.next().map_or("", |(_, line)| line);
    let sizes: Option<Vec<usize>> = words(line).iter().map(|word| word.parse().ok()).collect();
    let (features, samples, annotations, fields) = match sizes.as_deref() {
        Some(&[features, samples]) => (features, samples, 1, 0),
        Some(&[features, samples, annotations, fields]) => (features, samples, annotations, fields),
        _ => {
            return Err(Error::new(format!(
                "line 2: {} is not the sizes of a GCT table",
                quoted(line.trim())
            ))
            .cure("write the numbers of features and of samples there"));
        }
    };
    file.budget.allow_table(samples, features)?;
    let header = lines.next().map_or(text.len(), |(offset, _)| offset);
    drop(lines);
    let is_corrected = file.rules.has(Correction::MissingMarkers);
    let own_markers = file.na.len();
    file.na.extend(MARKERS.into_iter().filter(|_| is_corrected).map(str::to_owned));
    let table = text::table_at(text, header, file)?;
    file.na.truncate(own_markers);

    let leading = annotations.saturating_add(1);
    let found = (table.rows().saturating_sub(fields), table.width().saturating_sub(leading));
    if found != (features, samples) || features == 0 || samples == 0 {
        let declared = format!("{} and {}", counted(features, "feature"), counted(samples, "sample"));
        let problem = format!(
            "line 2 declares {declared}, but there are {} and {}",
            thousands(found.0),
            thousands(found.1)
        );
        return Err(
            Error::new(problem).cure("check that the file is whole; if it was edited, correct line 2")
        );
    }
    let columns: Vec<usize> = (leading..table.width()).collect();
    let is_marker = |cell: &str| {
        cell == NO_VALUE
            || (is_corrected && (MARKERS.contains(&cell) || Cell::plain(cell) == Cell::plain(NO_VALUE)))
    };
    let mut sheet = Vec::new();
    let mut has_none = false;
    for row in 0..fields {
        let cells = table.written(&[row], &columns, Markers::Kept);
        has_none |= is_corrected && cells.iter().any(|cell| cell == "None");
        let cells =
            cells.into_iter().map(|cell| if is_marker(&cell) { String::new() } else { cell.into_owned() });
        sheet.push((table.cell(row, 0), cells.collect()));
    }
    if has_none {
        file.notes.push(Note::new(
            NoteKind::MissingMarker,
            "read `None` in the sample fields as missing, as cmapPy does",
        ));
    }
    let sheet = Columns::untyped(sheet, file.spelling());
    let rows = (fields..table.rows()).collect();
    let columns = all(table.width());
    let matrix = Box::new(Part::new(Box::new(table), rows, columns));
    Ok(turn::after_annotations(matrix, leading, file)?.with_fields(Box::new(sheet)))
}
