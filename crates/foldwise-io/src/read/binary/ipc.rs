//! Arrow IPC, as a file (which is Feather version 2) or a stream.
//!
//! Arrow's readers take whatever memory a message declares, so the messages are measured first.

use std::io::Cursor;

use arrow_array::RecordBatchReader;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_ipc::{Message, root_as_footer, root_as_message};
use foldwise::Result;
use foldwise::internal::Rules;

use super::arrow::{Frame, Readable, check_integers};
use super::damage::damaged;
use crate::read::limits::Budget;
use crate::read::note::Note;

pub(super) fn decode_file(
    content: &[u8],
    rules: Rules,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<Frame> {
    let extent = Extent::of_file(content).ok_or_else(|| damaged("its footer is missing or wrong"))?;
    extent.check(budget)?;
    read(FileReader::try_new(Cursor::new(content), None).map_err(damaged)?, extent.rows, rules, budget, notes)
}

pub(super) fn decode_stream(
    content: &[u8],
    rules: Rules,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<Frame> {
    let extent = Extent::of_stream(content).ok_or_else(|| damaged("the stream does not close at its end"))?;
    extent.check(budget)?;
    read(StreamReader::try_new(content, None).map_err(damaged)?, extent.rows, rules, budget, notes)
}

fn read(
    reader: impl RecordBatchReader,
    rows: usize,
    rules: Rules,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<Frame> {
    let mut readable = Readable::new(reader.schema(), rules, notes)?;
    let kept = readable.positions.clone();
    readable.read((0..rows, rows), reader.map(|batch| batch?.project(&kept)), budget, notes)
}

/// What the messages declare. Sizes are in bytes, after decompression.
#[derive(Default)]
struct Extent<'a> {
    schema: Option<arrow_ipc::Schema<'a>>,
    rows: usize,
    largest_batch: f64,
    dictionaries: f64,
}

impl<'a> Extent<'a> {
    fn of_file(content: &'a [u8]) -> Option<Self> {
        let (rest, length) = content.strip_suffix(b"ARROW1")?.split_last_chunk()?;
        let start = rest.len().checked_sub(u32::from_le_bytes(*length) as usize)?;
        let footer = root_as_footer(&rest[start..]).ok()?;
        let mut extent = Self { schema: footer.schema(), ..Self::default() };
        for block in footer.dictionaries().into_iter().chain(footer.recordBatches()).flatten() {
            let from = content.get(usize::try_from(block.offset()).ok()?..)?;
            let (head, rest) = from.split_at_checked(block.metaDataLength().try_into().ok()?)?;
            let message = root_as_message(frame(head)?.0).ok()?;
            extent.add(message, rest.get(..block.bodyLength().try_into().ok()?)?)?;
        }
        Some(extent)
    }

    /// The closing marker is required: without it, a stream cut between batches would look whole.
    fn of_stream(mut content: &'a [u8]) -> Option<Self> {
        let mut extent = Self::default();
        loop {
            let (head, rest) = frame(content)?;
            if head.is_empty() {
                return rest.is_empty().then_some(extent);
            }
            let message = root_as_message(head).ok()?;
            let (body, rest) = rest.split_at_checked(message.bodyLength().try_into().ok()?)?;
            extent.schema = extent.schema.or(message.header_as_schema());
            extent.add(message, body)?;
            content = rest;
        }
    }

    fn add(&mut self, message: Message<'_>, body: &[u8]) -> Option<()> {
        if let Some(batch) = message.header_as_record_batch() {
            self.rows = self.rows.checked_add(batch.length().try_into().ok()?)?;
            self.largest_batch = self.largest_batch.max(expanded(batch, body)?);
        } else if let Some(dictionary) = message.header_as_dictionary_batch() {
            self.dictionaries += expanded(dictionary.data()?, body)?;
        }
        Some(())
    }

    fn check(&self, budget: &Budget) -> Result<()> {
        self.schema.map_or(Ok(()), check_integers)?;
        budget.allow(self.largest_batch + self.dictionaries, || "its largest batch".to_owned())
    }
}

/// A message's metadata, and what follows it.
fn frame(content: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = content.strip_prefix(&[0xff; 4]).unwrap_or(content).split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*length) as usize)
}

/// A compressed buffer starts with its full size, or with -1 if it was stored as it is.
fn expanded(batch: arrow_ipc::RecordBatch<'_>, body: &[u8]) -> Option<f64> {
    if batch.compression().is_none() {
        return Some(body.len() as f64);
    }
    let sizes = batch.buffers()?.iter().filter(|buffer| buffer.length() > 0).map(|buffer| {
        let size = body.get(usize::try_from(buffer.offset()).ok()?..)?.first_chunk()?;
        Some(i64::from_le_bytes(*size).max(0) as f64)
    });
    sizes.sum()
}
