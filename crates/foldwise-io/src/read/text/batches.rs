//! A long text file, a batch of whole records at a time. The first batch settles the dialect.

use std::io::{self, BufRead};

use bytes::Bytes;
use foldwise::internal::{Key, Rules};
use foldwise::{Error, ErrorKind, Result, message};

use super::delimited::Delimited;
use super::records::{Records, after, line_at};
use super::{encoding, start};
use crate::read::limits::LONGEST_CELL;

use crate::read::file::File;

pub(in crate::read) struct TextBatches {
    reader: Box<dyn BufRead + Send>,
    /// About how many bytes make a batch.
    size: usize,
    /// Text that has been read, and begins a record that may go on.
    rest: String,
    lines: usize,
    /// A batch with no record, which holds the dialect.
    form: Delimited,
}

impl TextBatches {
    /// Gives the first batch too. `None` if the file is binary or UTF-16, or `has_preamble`.
    pub fn open(
        mut reader: Box<dyn BufRead + Send>,
        size: usize,
        has_preamble: fn(&str, Rules) -> bool,
        file: &mut File<'_>,
    ) -> Result<Option<(Self, Delimited)>> {
        let block = block(&mut reader, size)?;
        if block.contains(&0)
            || !matches!(crate::read::binary::recognise(&block, &file.path.to_string_lossy()), Ok(None))
        {
            return Ok(None);
        }
        let text = encoding::decode(block, file)?;
        if has_preamble(&text, file.rules) {
            return Ok(None);
        }
        let (delimiter, header) = start(&text, file)?;
        let is_last = is_at_end(&mut reader)?;
        let end = if is_last { text.len() } else { whole_records(&text, header.span.start, delimiter) };
        let first = Delimited::new(text.slice_ref(&text[..end]), delimiter, header, file)?;
        // Later batches are decoded with the encoding that the first one showed.
        file.usual.encoding = file.found.encoding.clone();
        let rest = text[end..].to_owned();
        let lines = line_at(&text, end) - 1;
        Ok(Some((Self { reader, size, rest, lines, form: first.form() }, first)))
    }

    pub fn is_finished(&mut self) -> Result<bool> {
        Ok(self.rest.is_empty() && is_at_end(&mut self.reader)?)
    }

    /// The next batch, which may have no row.
    pub fn next(&mut self, file: &mut File<'_>) -> Result<Delimited> {
        let more = encoding::decode(block(&mut self.reader, self.size)?, file);
        let more = more.map_err(|error| {
            error.at(format!("counting from line {}", self.lines + line_at(&self.rest, self.rest.len())))
        })?;
        let mut text = std::mem::take(&mut self.rest) + &more;
        drop(more);
        if !is_at_end(&mut self.reader)? {
            self.rest = text.split_off(whole_records(&text, 0, self.form.delimiter()));
        }
        let before = self.lines;
        self.lines += line_at(&text, text.len()) - 1;
        self.form.continued(text.into(), before, file)
    }
}

fn unreadable(error: io::Error) -> Error {
    Error::new(format!("it cannot be read to its end ({error})"))
        .with_kind(ErrorKind::Io)
        .cure("download or copy the file again")
}

fn is_at_end(reader: &mut dyn BufRead) -> Result<bool> {
    Ok(reader.fill_buf().map_err(unreadable)?.is_empty())
}

/// `size` bytes, and the rest of the line that they end in.
fn block(reader: &mut dyn BufRead, size: usize) -> Result<Bytes> {
    let mut block = Vec::with_capacity(size + size / 8);
    io::Read::read_to_end(&mut io::Read::take(&mut *reader, size as u64), &mut block).map_err(unreadable)?;
    while !is_at_end(reader)? && block.last() != Some(&b'\n') {
        let ahead = reader.fill_buf().map_err(unreadable)?;
        if block.last() == Some(&b'\r') && ahead[0] != b'\n' {
            break;
        } else if block.len() > size.max(LONGEST_CELL) * 64 {
            return Err(
                Error::new("a line is too long to read in parts").cure(message!("raise {}", Key::MaxMemory))
            );
        }
        let length = memchr::memchr2(b'\n', b'\r', ahead).map_or(ahead.len(), |at| at + 1);
        block.extend_from_slice(&ahead[..length]);
        reader.consume(length);
    }
    Ok(block.into())
}

/// Where the last record that is sure to be whole ends, among those from `start` on. Empty lines after
/// it are left for the next batch, since they are missing cells if a single column goes on.
fn whole_records(text: &str, start: usize, delimiter: u8) -> usize {
    let mut end = start;
    for record in Records::new(text, start, delimiter) {
        match record {
            Ok(record) if record.is_empty() => {}
            Ok(record) => end = after(text, record.end),
            // No cell is so long, so the fault is real and is left to be reported.
            Err(fault)
                if text.len() - fault.record.end > 2 * LONGEST_CELL
                    || text[fault.record.clone()].starts_with('#') =>
            {
                end = after(text, fault.record.end);
            }
            Err(_) => break,
        }
    }
    end
}
