//! From a path to the cells that it holds, in whichever format.

use bytes::Bytes;
use foldwise::internal::Key;
use foldwise::internal::words::quoted;
use foldwise::{Error, Result};

use super::binary::{self, Decoded, FeatureId, Matrix, Request};
use super::file::File;
use super::grid::{Columns, DenseGrid, Grid, unnamed};
use super::note::{Note, NoteKind};
use super::options::{Delimiter, Form};
use super::samples::{Content, Samples};
use super::source::{self, Source};
use super::{omics, text};

/// Reads the file, or its `stored` bytes if it is a stream that has been read already.
pub(super) fn open(file: &mut File<'_>, stored: Option<Bytes>) -> Result<(Source, Content)> {
    let path = file.path;
    let limit = file.budget.limit();
    let in_file = |error: Error| error.at(source::shown(path));
    if path.is_dir() && !source::is_standard_input(path) {
        let mut notes = Vec::new();

        let (decoded, files) = binary::decode_folder(path, &request(file), &mut notes).map_err(in_file)?;
        file.format = if matches!(decoded, Decoded::Matrix(_)) { "10x" } else { "Parquet" };
        file.notes = notes;
        return Ok((Source::of_folder(path, &files, limit)?, of_decoded(file, decoded).map_err(in_file)?));
    }
    source::load_table(path, stored, limit, |content| decode(file, content))
}

fn request<'a>(file: &'a File<'_>) -> Request<'a> {
    Request {
        sheet: file.given.sheet.as_deref(),
        layer: file.given.layer.as_deref(),
        feature_id: FeatureId {
            given: file.given.feature_id.as_deref(),
            usual: file.usual.feature_id.as_deref(),
        },
        rules: file.rules,
        max_memory: file.budget.limit(),
    }
}

fn decode(file: &mut File<'_>, content: Bytes) -> Result<Content> {
    let name = file.path.to_string_lossy();
    let mut notes = Vec::new();
    let format = binary::recognise(&content, &name)?;
    // Layers share their feature names, so a model would silently accept the wrong one.
    if let (Some(binary::Format::Hdf5), None, Some(layer)) = (format, &file.given.layer, &file.usual.layer) {
        notes.push(Note::guess(
            NoteKind::Layer,
            format!("read the layer {}, as in training", quoted(layer)),
            Key::Layer,
        ));
        file.given.layer = Some(layer.clone());
    }
    let decoded = binary::decode(&content, &name, &request(file), &mut notes)?;
    file.format = format.map_or("text", binary::Format::name);
    file.found = Form { sheet: file.given.sheet.clone(), layer: file.given.layer.clone(), ..Form::default() };
    file.notes = notes;
    match decoded {
        None => omics::read(text::encoding::decode(content, file)?, file),
        Some(decoded) => of_decoded(file, decoded),
    }
}

fn of_decoded(file: &mut File<'_>, decoded: Decoded) -> Result<Content> {
    match decoded {
        Decoded::Csv(csv) => {
            file.given.delimiter = Some(Delimiter(b','));
            let table = text::table(csv.into(), file)?.trusting_points();
            file.found.delimiter = None;
            omics::by_header(Box::new(table), file)
        }
        Decoded::Columns(frame) => {
            let table = Columns::typed(frame.columns, file.spelling())
                .with_index(frame.index)
                .with_types(frame.types);
            hold(file, table.rows(), table.width())?;
            omics::by_header(Box::new(table), file)
        }
        Decoded::Matrix(matrix) => of_matrix(file, matrix),
    }
}

fn of_matrix(file: &mut File<'_>, matrix: Matrix) -> Result<Content> {
    let Matrix { rows, columns, values, row_names, column_names, is_oriented, sheet, sheet_types } = matrix;
    hold(file, rows, columns)?;
    file.budget.take_columns(columns)?;
    let names = column_names.unwrap_or_else(|| (0..columns).map(unnamed).collect());
    let grid = Box::new(DenseGrid { names, rows, values, spelling: file.spelling() });
    if !is_oriented {
        return Ok(Content::Unnamed(grid));
    }
    file.found.feature_id = file.given.feature_id.clone();
    let samples = Samples { ids: row_names, ..Samples::in_rows(grid) };
    Ok(Content::Samples(
        samples.with_fields(Box::new(Columns::typed(sheet, file.spelling()).with_types(sheet_types))),
    ))
}

/// Counts decoded cells against the limit, since they stay in memory while the table is made.
fn hold(file: &mut File<'_>, rows: usize, columns: usize) -> Result<()> {
    if rows == 0 || columns == 0 {
        let lacking = if rows == 0 { "rows" } else { "columns" };
        return Err(Error::new(format!("it has no {lacking}")).cure("check the step that wrote it"));
    }
    file.budget.take_table(rows, columns)
}
