//! Decoders for everything that is not delimited text.

mod arrays;
mod arrow;
mod column;
mod damage;
mod dataset;
mod element;
mod format;
mod h5ad;
mod hdf5;
mod ipc;
mod market;
mod matrix;
mod merged;
mod npy;
mod parquet;
mod tenx;
#[cfg(test)]
mod tests;
mod xlsx;

use std::path::{Path, PathBuf};

use bytes::Bytes;
use foldwise::internal::{Key, Rules};
use foldwise::{Error, Result, message};

pub(super) use self::arrow::Frame;
use self::damage::contained;
pub(super) use self::format::{Format, recognise};
pub(super) use self::matrix::{FeatureId, Matrix};
pub(super) use self::parquet::ParquetBatches;
use super::limits::Budget;
use crate::read::note::Note;

/// What a file holds.
#[derive(Debug)]
pub(super) enum Decoded {
    /// Named, typed columns of one length: Parquet, Arrow IPC.
    Columns(Frame),
    /// A block of numbers: .npy, Matrix Market, 10x, .h5ad.
    Matrix(Matrix),
    /// A spreadsheet's cells as RFC 4180 CSV (comma, `.` decimals), one line for each sheet row from
    /// row 1 so that line numbers are row numbers. The text reader then finds the header.
    Csv(String),
}

/// Which part of a file to read. Each field is the option of the same name.
#[derive(Debug, Clone, Copy)]
pub(super) struct Request<'a> {
    pub sheet: Option<&'a str>,
    pub layer: Option<&'a str>,
    pub feature_id: FeatureId<'a>,
    pub rules: Rules,
    /// In bytes.
    pub max_memory: usize,
}

impl Request<'_> {
    /// An option that was silently ignored would let the user believe that other data had been read.
    fn check_applies_to(&self, format: Option<Format>) -> Result<()> {
        if self.sheet.is_some() && format != Some(Format::Xlsx) {
            return Err(Error::new(message!(
                "{} names a sheet of an .xlsx workbook, and this is not one",
                Key::Sheet
            ))
            .cure(message!(
                "leave out {}; a sample sheet is given with {}",
                Key::Sheet,
                Key::Samples
            )));
        }
        if self.layer.is_some() && format != Some(Format::Hdf5) {
            return Err(Error::new(message!(
                "{} names a layer of an .h5ad file, and this is not one",
                Key::Layer
            ))
            .cure(message!("leave out {}", Key::Layer)));
        }
        Ok(())
    }
}

/// Decodes a file's decompressed content, or gives `None` if it is delimited text.
///
/// The format is recognised by the content first and the name second.
pub(super) fn decode(
    content: &Bytes,
    name: &str,
    request: &Request<'_>,
    notes: &mut Vec<Note>,
) -> Result<Option<Decoded>> {
    let format = recognise(content, name)?;
    request.check_applies_to(format)?;
    let Some(format) = format else { return Ok(None) };
    let budget = &mut Budget::new(request.max_memory);
    let rules = request.rules;
    Ok(Some(match format {
        Format::Parquet => Decoded::Columns(contained(|| parquet::decode(content, rules, budget, notes))?),
        Format::ArrowFile => Decoded::Columns(contained(|| ipc::decode_file(content, rules, budget, notes))?),
        Format::ArrowStream => {
            Decoded::Columns(contained(|| ipc::decode_stream(content, rules, budget, notes))?)
        }
        Format::Xlsx => {
            Decoded::Csv(contained(|| xlsx::decode(content, request.sheet, rules, budget, notes))?)
        }
        Format::Hdf5 => Decoded::Matrix(contained(|| {
            h5ad::decode(content, request.layer, request.feature_id, budget, notes)
        })?),
        Format::Npy => Decoded::Matrix(npy::decode(content, budget)?),
        Format::Market => Decoded::Matrix(market::decode(content, market::Layout::AsStored, budget, notes)?),
    }))
}

/// Decodes a 10x folder, or one of Parquet parts. Also gives the files that were read.
pub(super) fn decode_folder(
    path: &Path,
    request: &Request<'_>,
    notes: &mut Vec<Note>,
) -> Result<(Decoded, Vec<PathBuf>)> {
    request.check_applies_to(None)?;
    let budget = &mut Budget::new(request.max_memory);
    let parts = if tenx::is_one(path) { Vec::new() } else { dataset::parts(path)? };
    if parts.is_empty() {
        let (matrix, files) = tenx::decode(path, request.feature_id, budget, notes)?;
        return Ok((Decoded::Matrix(matrix), files));
    }
    Ok((Decoded::Columns(dataset::decode(path, &parts, request.rules, budget, notes)?), parts))
}
