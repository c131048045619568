//! Decoders for everything that is not delimited text.

mod arrow;
mod column;
mod damage;
mod element;
mod format;
mod h5ad;
mod hdf5;
mod ipc;
mod market;
mod matrix;
mod npy;
mod parquet;
mod tenx;
#[cfg(test)]
mod tests;
mod xlsx;

use std::path::{Path, PathBuf};

use bytes::Bytes;
use foldwise::internal::Key;
use foldwise::{Column, Error, Result, message};

use self::damage::contained;
pub(super) use self::format::{Format, recognise};
pub(super) use self::matrix::Matrix;
pub(super) use self::parquet::ParquetBatches;
use super::limits::Budget;
use crate::read::note::Note;

/// What a file holds.
#[derive(Debug)]
pub(super) enum Decoded {
    /// Named, typed columns of one length: Parquet, Arrow IPC.
    Columns(Vec<(String, Column)>),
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
    Ok(Some(match format {
        Format::Parquet => Decoded::Columns(contained(|| parquet::decode(content, budget, notes))?),
        Format::ArrowFile => Decoded::Columns(contained(|| ipc::decode_file(content, budget, notes))?),
        Format::ArrowStream => Decoded::Columns(contained(|| ipc::decode_stream(content, budget, notes))?),
        Format::Xlsx => Decoded::Csv(contained(|| xlsx::decode(content, request.sheet, budget, notes))?),
        Format::Hdf5 => Decoded::Matrix(contained(|| h5ad::decode(content, request.layer, budget, notes))?),
        Format::Npy => Decoded::Matrix(npy::decode(content, budget)?),
        Format::Market => Decoded::Matrix(market::decode(content, market::Layout::AsStored, budget, notes)?),
    }))
}

/// Decodes a 10x folder. Also gives the files that were read: the matrix, barcodes and features.
pub(super) fn decode_folder(
    path: &Path,
    request: &Request<'_>,
    notes: &mut Vec<Note>,
) -> Result<(Matrix, Vec<PathBuf>)> {
    request.check_applies_to(Some(Format::Market))?;
    tenx::decode(path, &mut Budget::new(request.max_memory), notes)
}
