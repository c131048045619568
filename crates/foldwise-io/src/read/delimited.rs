//! CSV and TSV: a header, then a record for each sample.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use foldwise::words::{counted, quoted, thousands};
use foldwise::{Error, Result};
use rayon::prelude::*;

use super::cell::{Cell, Tally};
use super::records::{Cells, Records, line_at};
use crate::formula::unguarded;

const MOST_COLUMNS: usize = 5_000_000;
const LONGEST_CELL: usize = 1 << 20;

/// A file cut into records. Cells are parsed only for the columns that are asked for.
pub(super) struct Delimited<'a> {
    text: &'a str,
    delimiter: u8,
    names: Vec<String>,
    records: Vec<Range<usize>>,
    /// The user's own markers of a missing cell.
    na: &'a [String],
}

impl<'a> Delimited<'a> {
    pub fn new(text: &'a str, path: &Path, na: &'a [String]) -> Result<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let delimiter = guess_delimiter(text, path);
        let mut records = Records::new(text, delimiter).collect::<Result<Vec<_>>>()?;
        let is_empty = |record: &Range<usize>| {
            text[record.clone()].bytes().all(|byte| byte == delimiter || byte == b' ')
        };
        let (Some(first), Some(last)) =
            (records.iter().position(|r| !is_empty(r)), records.iter().rposition(|r| !is_empty(r)))
        else {
            return Err(Error::new("the file is empty").cure("give a table with a header and rows"));
        };
        let header = records[first].clone();
        let width = Cells::new(&text[header.clone()], delimiter).take(MOST_COLUMNS + 1).count();
        if width > MOST_COLUMNS {
            return Err(Error::new(format!(
                "the header is past the limit of {} columns",
                thousands(MOST_COLUMNS)
            ))
            .cure("keep fewer columns"));
        }
        records.truncate(last + 1);
        records.drain(..=first);
        // With a single column, an empty line is that column's missing cell.
        records.retain(|record| width == 1 || !is_empty(record));
        if records.is_empty() {
            return Err(
                Error::new("there is a header but no rows").cure("give a table with rows below its header")
            );
        }
        let names =
            Cells::new(&text[header.clone()], delimiter).map(|name| unguarded(&name).to_owned()).collect();
        let file = Self { text, delimiter, names, records, na };
        let long = [&header].into_iter().chain(&file.records).filter(|record| record.len() > LONGEST_CELL);
        for record in long {
            if let Some(column) =
                Cells::new(&text[record.clone()], delimiter).position(|cell| cell.len() > LONGEST_CELL)
            {
                let place = format!("line {}, column {}", line_at(text, record.start), column + 1);
                return Err(Error::new("the cell is past the limit of 1 MiB")
                    .cure("look for a stray quote")
                    .at(place));
            }
        }
        Ok(file)
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn rows(&self) -> usize {
        self.records.len()
    }

    /// Names a row for a message.
    pub fn line(&self, row: usize) -> String {
        format!("line {}", line_at(self.text, self.records[row].start))
    }

    /// Names a cell for a message.
    pub fn place(&self, row: usize, column: usize) -> String {
        format!("{}, column {}", self.line(row), quoted(&self.names[column]))
    }

    fn cells(&self, row: usize) -> Cells<'a> {
        Cells::new(&self.text[self.records[row].clone()], self.delimiter)
    }

    fn clean(&self, cell: Cow<'a, str>) -> Cow<'a, str> {
        if self.na.iter().any(|marker| *marker == cell) {
            return "".into();
        }
        if cell.starts_with('\'') { unguarded(&cell).to_owned().into() } else { cell }
    }

    /// One cell's text.
    pub fn cell(&self, row: usize, column: usize) -> Result<Cow<'a, str>> {
        self.cells(row).nth(column).map(|cell| self.clean(cell)).ok_or_else(|| self.ragged(row))
    }

    /// For each row, the text of these columns, which are ascending.
    pub fn texts(&self, columns: &[usize]) -> Result<Vec<Vec<Cow<'a, str>>>> {
        let row_texts = |row: usize| {
            let (mut cells, mut passed) = (self.cells(row), 0);
            let mut next = |&column: &usize| cells.nth(column - std::mem::replace(&mut passed, column + 1));
            columns.iter().map(|column| next(column).map(|cell| self.clean(cell))).collect::<Option<Vec<_>>>()
        };
        let texts: Vec<_> = (0..self.rows()).into_par_iter().map(row_texts).collect();
        texts.into_iter().enumerate().map(|(row, texts)| texts.ok_or_else(|| self.ragged(row))).collect()
    }

    /// One column's text.
    pub fn column(&self, column: usize) -> Result<Vec<String>> {
        let texts: Vec<_> = (0..self.rows()).into_par_iter().map(|row| self.cells(row).nth(column)).collect();
        let text = |(row, text): (usize, Option<_>)| {
            Ok(self.clean(text.ok_or_else(|| self.ragged(row))?).into_owned())
        };
        texts.into_iter().enumerate().map(text).collect()
    }

    /// These columns, which are ascending, as numbers, row after row, with NaN for whatever is not
    /// one, and each column's tally. It also checks that every record is as long as the header.
    pub fn numbers(&self, columns: &[usize]) -> Result<(Vec<f64>, Vec<Tally>)> {
        let mut slots = vec![None; self.names.len()];
        columns.iter().enumerate().for_each(|(slot, &column)| slots[column] = Some(slot));
        // A marker such as -999 reads as a number, so it must be looked for first.
        let can_hurry = !self.na.iter().any(|marker| matches!(Cell::new(marker), Cell::Number(_)));
        let (width, height) = (columns.len().max(1), self.rows().div_ceil(4 * rayon::current_num_threads()));

        let read_rows = |(piece, out): (usize, &mut [f64])| {
            let mut tallies = Vec::new();
            for (row, out) in (piece * height..).zip(out.chunks_mut(width)) {
                let mut cells = self.cells(row);
                for &slot in &slots {
                    if let Some(value) = can_hurry.then(|| cells.next_plain_number()).flatten() {
                        slot.into_iter().for_each(|slot| out[slot] = value);
                        continue;
                    }
                    let text = cells.next().ok_or_else(|| self.ragged(row))?;
                    let Some(slot) = slot else { continue };
                    let cell = Cell::new(&self.clean(text));
                    out[slot] = cell.value();
                    tallies.resize(tallies.len().max(slot + 1), Tally::default());
                    tallies[slot].add(row, cell);
                }
                if cells.next().is_some() {
                    return Err(self.ragged(row));
                }
            }
            Ok(tallies)
        };
        let mut values = vec![0.0; self.rows() * width];
        let pieces: Vec<_> = values.par_chunks_mut(height * width).enumerate().map(read_rows).collect();
        let mut tallies = vec![Tally::default(); columns.len()];
        for piece in pieces {
            tallies.iter_mut().zip(&piece?).for_each(|(tally, later)| tally.merge(later));
        }
        values.truncate(self.rows() * columns.len());
        Ok((values, tallies))
    }

    fn ragged(&self, row: usize) -> Error {
        let (cells, width) = (counted(self.cells(row).count(), "cell"), thousands(self.names.len()));
        Error::new(format!("the row has {cells}, but the header has {width}"))
            .cure(
                "give every row one cell for each column, and put a cell that holds the delimiter in quotes",
            )
            .at(self.line(row))
    }
}

/// The delimiter that cuts the most of the first records into as many cells as the header. If two
/// do equally well, the file's name decides, and then the number of cells.
fn guess_delimiter(text: &str, path: &Path) -> u8 {
    let name = path.to_string_lossy().to_lowercase();
    let named = if name.trim_end_matches(".gz").ends_with(".csv") { b',' } else { b'\t' };
    let merit = |&delimiter: &u8| {
        let records = Records::new(text, delimiter).map_while(Result::ok).map(|record| &text[record]);
        let mut widths = records
            .filter(|record| !record.trim().is_empty())
            .take(20)
            .map(|record| Cells::new(record, delimiter).count());
        let width = widths.next().unwrap_or(0);
        (width > 1, widths.filter(|&other| other == width).count(), delimiter == named, width)
    };
    [b';', b',', b'\t']
        .into_iter()
        .map(|delimiter| (merit(&delimiter), delimiter))
        .max()
        .filter(|(merit, _)| merit.0)
        .map_or(named, |(_, best)| best)
}
