//! New rows for a fitted pipeline, in constant memory however many they are.

use std::io::{self, Cursor, Read};
use std::path::Path;

use bytes::Bytes;
use foldwise::internal::names::require_names;
use foldwise::{Field, Result};

use super::batches::{Batches, batch_size};
use crate::file_error;
use crate::read::data::Opened;
use crate::read::limits::Budget;
use crate::read::packing::Packing;

use crate::read::source::{full_path, is_standard_input, is_stream, rest_of};
use crate::read::whole::read_from;
use crate::read::{Data, Expected, JoinedForms, Options, Source, shown};

/// A file of up to this many batches is read whole, so that its guesses and warnings cover all of it.
const WHOLE: usize = 4;
/// About how far text or Parquet swells when it is unpacked.
const SWELLING: usize = 8;

/// Consecutive parts of a table of new rows.
pub struct Parts<'a> {
    path: &'a Path,
    options: &'a Options,
    expected: Expected<'a>,
    whole: Option<Data>,
    batches: Option<Batches<'a>>,
    /// The id column of the first part, once that is known.
    id: Option<Option<String>>,
}

impl<'a> Parts<'a> {
    /// There is a single part if the table is short, or of a kind that must be read whole.
    pub fn open(path: &'a Path, options: &'a Options, expected: Expected<'a>) -> Result<Self> {
        let usual = expected.form.cloned().unwrap_or_default();
        let most = WHOLE * batch_size(options.max_memory);
        // Whatever is wrong with the start of the file, reading it whole will say so.
        let suits = |opened: Result<Option<Batches<'a>>>| {
            opened.ok().flatten().filter(|batches| {
                let names = batches.first().map_or(&[][..], |first| first.names()).iter().map(String::as_str);
                batches.first_share * (WHOLE as f64) < 1.0
                    && require_names(expected.fields.iter().map(Field::name), names).is_ok()
            })
        };
        let mut stored = None;
        let mut batches = None;
        if !is_stream(path) {
            let is_long =
                path.is_file() && path.metadata().is_ok_and(|file| file.len() > (most / SWELLING) as u64);
            batches = is_long.then(|| suits(Batches::of_file(path, options, usual))).flatten();
        } else {
            let (start, rest) = start_of(path, most).map_err(|error| file_error(path, "read", &error))?;
            // A stream cannot be read again, so its start is tried by itself first.
            let size = if start.len() < most && Packing::of(&start).is_none() {
                start.len() as u64
            } else {
                u64::MAX
            };
            let of = |stream: Box<dyn Read + Send>| {
                Batches::of_stream(path, options, usual.clone(), (stream, size))
            };
            match suits(of(Box::new(Cursor::new(start.clone())))).filter(|_| start.len() > most / SWELLING) {
                Some(_) => batches = of(Box::new(Cursor::new(start).chain(rest)))?,
                None => stored = Some(rest_of(path, Cursor::new(start).chain(rest), options.max_memory)?),
            }
        }
        let whole =
            batches.is_none().then(|| read_from(path, stored, options, Some(expected))).transpose()?;
        Ok(Self { path, options, expected, whole, batches, id: None })
    }

    /// Whether the first part is the only one.
    pub fn is_whole(&self) -> bool {
        self.batches.is_none()
    }

    fn part(&mut self) -> Result<Option<Data>> {
        let Some(batches) = &mut self.batches else { return Ok(self.whole.take()) };
        let Some(samples) = batches.next()? else { return Ok(None) };
        let opened = Opened {
            samples,
            source: Source { name: shown(self.path), bytes: 0, blake3: String::new() },
            path: Some(full_path(self.path)),
            sheet: None,
            others: Vec::new(),
            parsed: batches.parsed.clone(),
            forms: JoinedForms::default(),
            needs_copy: false,
            notes: std::mem::take(&mut batches.notes),
            warnings: Vec::new(),
        };
        let expected =
            Expected { id: self.id.as_ref().map_or(self.expected.id, Option::as_deref), ..self.expected };
        let read = Data::new(opened, self.options, Some(expected), &mut Budget::new(self.options.max_memory));
        let mut data = read.map_err(|error| error.at(shown(self.path)))?;
        // A later part may seem to have ids where the first had none.
        if self.id.get_or_insert_with(|| data.id.clone()).is_none() {
            data.table =
                data.table.with_ids(data.row_numbers.iter().flatten().map(usize::to_string).collect())?;
        }
        Ok(Some(data))
    }
}

impl Iterator for Parts<'_> {
    type Item = Result<Data>;

    fn next(&mut self) -> Option<Self::Item> {
        self.part().transpose()
    }
}

/// Up to `most` bytes of a stream, and the rest of it.
fn start_of(path: &Path, most: usize) -> io::Result<(Bytes, Box<dyn Read + Send>)> {
    let mut stream: Box<dyn Read + Send> =
        if is_standard_input(path) { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let mut start = Vec::new();
    (&mut stream).take(most as u64).read_to_end(&mut start)?;
    Ok((start.into(), stream))
}
