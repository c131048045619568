//! Delimited text. Each part of the dialect that must be guessed has a file of its own.

mod batches;
mod body;
mod cells;
mod decimal;
mod delimited;
mod delimiter;
pub(super) mod encoding;
mod header;
mod records;
mod sample;
mod stacked;
mod summary;

use bytestring::ByteString;
use foldwise::Result;
use foldwise::internal::Correction;

pub(super) use self::batches::TextBatches;
pub(super) use self::delimited::Delimited;
use self::header::Header;
pub(super) use self::records::{line_at, lines};
pub(super) use self::summary::{likely_summary, without_summary};
use super::file::File;

/// The table in a text file, wherever it starts.
pub(super) fn table(text: ByteString, file: &mut File<'_>) -> Result<Delimited> {
    let (delimiter, header) = start(&text, file)?;
    Delimited::new(text, delimiter, header, file)
}

/// Its delimiter and its header.
fn start(text: &str, file: &mut File<'_>) -> Result<(u8, Header)> {
    let (start, declared) = delimiter::declared(text);
    let row =
        file.given.header_row.filter(|&row| row > 0).map(|row| header::offset_of(text, row)).transpose()?;
    let delimiter = delimiter::settle(text, row.unwrap_or(start), declared, file);
    let header = match row {
        Some(offset) => Header::at(text, offset, delimiter)?,
        None if file.given.header_row == Some(0) => {
            Header::find(text, start, delimiter, false, &mut Vec::new())?.absent()
        }
        None => {
            Header::find(text, start, delimiter, file.rules.has(Correction::Spreadsheets), &mut file.notes)?
        }
    };
    Ok((delimiter, header))
}

/// The table whose header a format puts at `offset`.
pub(super) fn table_at(text: ByteString, offset: usize, file: &mut File<'_>) -> Result<Delimited> {
    let delimiter = delimiter::settle(&text, offset, None, file);
    let header = Header::at(&text, offset, delimiter)?;
    Delimited::new(text, delimiter, header, file)
}
