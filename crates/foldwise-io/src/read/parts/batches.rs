//! A file as grids of consecutive rows, which all have the same columns.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldwise::{Error, LeftOut, Result};

use crate::file_error;
use crate::read::binary::{Frame, ParquetBatches};
use crate::read::file::File;
use crate::read::filter::{self, Filter};
use crate::read::grid::{Columns, Grid};
use crate::read::limits::Budget;
use crate::read::note::{Note, NoteKind};
use crate::read::packing::Packing;
use crate::read::samples::{Content, Samples};
use crate::read::text::{TextBatches, likely_summary};
use crate::read::{Axis, Form, Options, Parsed, omics, shown};

/// The bytes of text, or of numbers, in one batch.
pub(super) fn batch_size(max_memory: usize) -> usize {
    (max_memory / 32).clamp(1 << 14, 1 << 23)
}

pub(super) enum Format {
    Text(Box<TextBatches>),
    Parquet(ParquetBatches),
}

pub(super) struct Batches<'a> {
    path: &'a Path,
    options: &'a Options,
    usual: Form,
    pub format: Format,
    filter: Filter<'a>,
    /// What the conditions had to say of every batch so far.
    remarks: Option<Vec<Note>>,
    first: Option<Box<dyn Grid>>,
    /// The rows so far, with any that the conditions left out.
    rows: usize,
    pub left_out: LeftOut,
    /// The share of the file that the first batch took.
    pub first_share: f64,
    pub parsed: Parsed,
    pub notes: Vec<Note>,
}

impl<'a> Batches<'a> {
    /// `None` if the file is of another kind. `usual` is as for a whole file.
    pub fn of_file(path: &'a Path, options: &'a Options, usual: Form) -> Result<Option<Self>> {
        let open = || {
            let mut file = std::fs::File::open(path)?;
            let mut start = Vec::new();
            (&mut file).take(4).read_to_end(&mut start)?;
            Ok((file.metadata()?.len(), start, file))
        };
        let (size, start, file) = open().map_err(|error| file_error(path, "read", &error))?;
        if start == b"PAR1" {
            return Self::open(path, options, usual, |reading, batch| {
                let mut parquet = ParquetBatches::open(file, batch, options.rules, &mut reading.notes)?;
                reading.format = "Parquet";
                let Some(first) = parquet.next(options.max_memory, &mut reading.notes)? else {
                    return Ok(None);
                };
                let first = typed(first, 0, reading);
                Ok(Some((first.rows() as f64 / parquet.rows as f64, Format::Parquet(parquet), first)))
            });
        }
        Self::of_stream(path, options, usual, (io::Cursor::new(start).chain(file), size))
    }

    /// The same for text, which may be compressed, from a stream of this size.
    pub fn of_stream(
        path: &'a Path,
        options: &'a Options,
        usual: Form,
        (stream, size): (impl Read + Send + 'static, u64),
    ) -> Result<Option<Self>> {
        let counted = Counted(stream, Arc::default());
        let taken = counted.1.clone();
        // What is read ahead is counted too, so it is kept small beside a batch.
        let ahead = batch_size(options.max_memory) / 64;
        let reader = unpacked(BufReader::with_capacity(ahead, counted))
            .map_err(|error| file_error(path, "read", &error))?;
        Self::open(path, options, usual, |file, batch| {
            let Some((text, first)) = TextBatches::open(reader, batch, omics::has_preamble, file)? else {
                return Ok(None);
            };
            Ok(Some((
                taken.load(Relaxed) as f64 / size as f64,
                Format::Text(Box::new(text)),
                Box::new(first),
            )))
        })
    }

    fn open(
        path: &'a Path,
        options: &'a Options,
        usual: Form,
        start: impl FnOnce(&mut File<'_>, usize) -> Result<Option<(f64, Format, Box<dyn Grid>)>>,
    ) -> Result<Option<Self>> {
        if options.samples.is_some()
            || options.samples_in == Some(Axis::Columns)
            || options.form.sheet.is_some()
            || options.form.layer.is_some()
            || options.form.feature_id.is_some()
            || options.id_pattern.is_some()
            || options.features_in.is_some()
            || !options.block.is_empty()
        {
            return Ok(None);
        }
        let budget = &mut Budget::new(options.max_memory);
        let mut file = File { given: options.form.clone(), usual, ..File::new(path, options, budget) };
        let started =
            start(&mut file, batch_size(options.max_memory)).map_err(|error| error.at(shown(path)))?;
        let Some((first_share, format, first)) = started else { return Ok(None) };
        let Content::Table(first) = omics::by_header(first, &mut file)? else { return Ok(None) };
        let parsed =
            Parsed { format: file.format.to_owned(), samples_in: Axis::Rows, form: file.found.clone() };
        let File { usual, notes, left_out, .. } = file;
        Ok(Some(Self {
            path,
            options,
            usual,
            format,
            filter: Filter::new(options),
            remarks: None,
            rows: first.rows(),
            left_out,
            first: Some(first),
            first_share,
            parsed,
            notes,
        }))
    }

    /// The first batch, until it has been taken.
    pub fn first(&self) -> Option<&dyn Grid> {
        self.first.as_deref()
    }

    /// The next batch that has a row that meets the conditions.
    pub fn next(&mut self) -> Result<Option<Samples>> {
        while let Some(grid) = self.next_grid()? {
            let numbers = (self.rows - grid.rows() + 1..=self.rows).collect();
            let samples = Samples { numbers: Some(numbers), ..Samples::in_rows(grid) };
            let mut notes = Vec::new();
            let samples =
                self.filter.apply(samples, &mut notes).map_err(|error| error.at(shown(self.path)))?;
            // That one batch lacks a value says nothing of the file, but a guess about its dates does.
            let remarks = self.remarks.get_or_insert_with(|| notes.clone());
            remarks.retain(|remark| remark.kind == NoteKind::DateOrder || notes.contains(remark));
            self.left_out.filtered += samples.left_out.filtered;
            if samples.grid.rows() > 0 {
                return Ok(Some(samples));
            }
        }
        self.notes.extend(self.remarks.take().unwrap_or_default());
        let filtered = self.left_out.filtered;
        filter::report(self.rows - filtered, filtered, self.options, &mut self.notes)
            .map_err(|error| error.at(shown(self.path)))?;
        Ok(None)
    }

    fn next_grid(&mut self) -> Result<Option<Box<dyn Grid>>> {
        if let Some(first) = self.first.take() {
            return Ok(Some(first));
        }
        let options = self.options;
        let budget = &mut Budget::new(self.options.max_memory);
        let mut file = File {
            given: options.form.clone(),
            usual: self.usual.clone(),
            ..File::new(self.path, options, budget)
        };
        let next = self.format.next(self.rows, &mut file).map_err(|error| error.at(shown(self.path)))?;
        self.left_out.empty += file.left_out.empty;
        self.rows += next.as_ref().map_or(0, |grid| grid.rows());
        Ok(next)
    }
}

impl Format {
    fn next(&mut self, before: usize, file: &mut File<'_>) -> Result<Option<Box<dyn Grid>>> {
        let text = match self {
            Self::Parquet(parquet) => {
                return Ok(parquet
                    .next(file.budget.limit(), &mut file.notes)?
                    .map(|frame| typed(frame, before, file)));
            }
            Self::Text(text) => text,
        };
        while !text.is_finished()? {
            let grid = text.next(file)?;
            if text.is_finished()?
                && let Some(row) = likely_summary(&grid, file.rules)
            {
                return Err(Error::new("the row seems to hold totals or means")
                    .cure("remove it")
                    .at(grid.line(row)));
            } else if grid.rows() > 0 {
                return Ok(Some(Box::new(grid)));
            }
        }
        Ok(None)
    }
}

fn typed(frame: Frame, before: usize, file: &File<'_>) -> Box<dyn Grid> {
    Box::new(
        Columns::typed(frame.columns, file.spelling())
            .with_index(frame.index)
            .with_types(frame.types)
            .after_rows(before),
    )
}

fn unpacked(mut stored: impl BufRead + Send + 'static) -> io::Result<Box<dyn BufRead + Send>> {
    Ok(match Packing::of(stored.fill_buf()?) {
        Some(packing) => Box::new(BufReader::new(packing.unpacked(stored)?)),
        None => Box::new(stored),
    })
}

/// A stream, and how much of it has been read.
struct Counted<R>(R, Arc<AtomicUsize>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.read(out).inspect(|&count| _ = self.1.fetch_add(count, Relaxed))
    }
}
