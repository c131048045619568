//! Delimited text as a grid: a header, then records that are all of its width.

use std::borrow::Cow;
use std::ops::Range;

use bytestring::ByteString;
use foldwise::internal::Key;
use foldwise::{Error, Message, Result, message};
use rayon::prelude::*;

use super::body::Body;
use super::cells::Cells;
use super::decimal;
use super::header::Header;
use super::records::line_at;
use crate::guard::unguarded;
use crate::read::Decimal;
use crate::read::cell::{Markers, Spelling};
use crate::read::file::File;
use crate::read::grid::{Grid, unnamed};
use crate::read::note::{Note, NoteKind};

/// A file cut into records. Cells are parsed only when they are asked for.
pub(in crate::read) struct Delimited {
    text: ByteString,
    delimiter: u8,
    records: Vec<Range<usize>>,
    names: Vec<String>,
    /// Each column's position in a record. Columns with no name and no content are not among them.
    positions: Vec<usize>,
    spelling: Spelling,
    /// Whether a number as programs write it needs no second look.
    trusts_points: bool,
    /// The number of cells in the header, and the usual number in a row.
    widths: [usize; 2],
    /// The lines of the file before this text.
    before: usize,
}

impl Delimited {
    pub(super) fn new(text: ByteString, delimiter: u8, header: Header, file: &mut File<'_>) -> Result<Self> {
        file.budget.take(text.len() as f64, || "its text".to_owned())?;
        let body = Body { text: &text, delimiter, before: 0 };
        let mut names = body.names(&header, file)?;
        let records = body.records(&header, &names, file)?;
        let positions = body.used_positions(&records, &names, header.has_names);
        let used = positions.iter().enumerate().map(|(column, &position)| match header.has_names {
            true => std::mem::take(&mut names[position]),
            false => unnamed(column),
        });
        let used = used.collect();
        let rows = records.iter().map(|record| &text[record.clone()]);
        let width = positions.last().map_or(0, |last| last + 1);
        file.found.decimal = decimal::settle(&rows.collect::<Vec<_>>(), delimiter, width, file);
        file.found.header_row = Some(if header.has_names { line_at(&text, header.span.start) } else { 0 });
        if header.is_short {
            let guess = "took the first column as row names, since the header is one name short";
            file.notes.push(Note::new(NoteKind::Id, guess));
        }
        let spelling = Spelling::new(file.found.decimal, &file.na, file.rules);
        let trusts_points = !spelling.has_decimal_comma();
        let widths = [names.len(), header.width];
        Ok(Self {
            text,
            delimiter,
            records,
            names: used,
            positions,
            spelling,
            trusts_points,
            widths,
            before: 0,
        })
    }

    pub(super) fn delimiter(&self) -> u8 {
        self.delimiter
    }

    /// The same columns, read the same way, with no row.
    pub(super) fn form(&self) -> Self {
        Self {
            text: ByteString::new(),
            records: Vec::new(),
            names: self.names.clone(),
            positions: self.positions.clone(),
            spelling: self.spelling.clone(),

            ..*self
        }
    }

    /// More rows of the same file, which follow `before` lines. What they would have changed, had they been
    /// seen with the first, is an error.
    pub(super) fn continued(&self, text: ByteString, before: usize, file: &mut File<'_>) -> Result<Self> {
        let body = Body { text: &text, delimiter: self.delimiter, before };
        let names = &mut vec![String::new(); self.widths[0]];
        self.positions.iter().zip(&self.names).for_each(|(&position, name)| names[position].clone_from(name));
        let header =
            Header { span: 0..0, has_names: false, is_short: false, width: self.widths[1], stacked: None };
        let records = body.records(&header, names, file)?;
        let late = |problem: &str, cure: Message| {
            Err(Error::new(format!("after line {before}, {problem}")).cure(cure))
        };
        if body
            .used_positions(&records, names, true)
            .iter()
            .any(|at| self.positions.binary_search(at).is_err())
        {
            return late("a column with no name starts to have cells", "name it, or remove it".into());
        }
        let rows: Vec<&str> = records.iter().map(|record| &text[record.clone()]).collect();
        if self.trusts_points
            && decimal::settle(&rows, self.delimiter, names.len(), file) == Some(Decimal::Comma)
        {
            return late("numbers start to have decimal commas", message!("give {}", Key::Decimal));
        }
        Ok(Self { text, records, before, ..self.form() })
    }

    /// For a workbook, whose numbers were written here with a point, whatever its text cells use.
    pub fn trusting_points(self) -> Self {
        Self { trusts_points: true, ..self }
    }

    fn cells(&self, row: usize) -> Cells<'_> {
        Cells::new(&self.text[self.records[row].clone()], self.delimiter)
    }

    /// A walk through a record that visits these columns: for each, the cells to pass over first,
    /// and its place among `columns`.
    fn route(&self, columns: &[usize]) -> Vec<(usize, usize)> {
        let mut stops: Vec<_> = columns.iter().map(|&column| self.positions[column]).zip(0..).collect();
        stops.sort_unstable();
        let mut next = 0;
        stops
            .into_iter()
            .map(|(position, slot)| (position - std::mem::replace(&mut next, position + 1), slot))
            .collect()
    }
}

impl Grid for Delimited {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn rows(&self) -> usize {
        self.records.len()
    }

    fn written(&self, rows: &[usize], columns: &[usize], markers: Markers) -> Vec<Cow<'_, str>> {
        let route = self.route(columns);
        let mut texts = vec![Cow::Borrowed(""); rows.len() * columns.len()];
        texts.par_chunks_mut(columns.len().max(1)).zip(rows).for_each(|(out, &row)| {
            let mut cells = self.cells(row);
            for &(gap, slot) in &route {
                cells.pass(gap);
                let text = self.spelling.text(markers, cells.next().unwrap_or_default());
                out[slot] = if text.starts_with('\'') { unguarded(&text).to_owned().into() } else { text };
            }
        });
        texts
    }

    fn fill(&self, rows: &[usize], columns: &[usize], out: &mut [f64]) {
        let route = self.route(columns);
        out.par_chunks_mut(columns.len().max(1)).zip(rows).for_each(|(out, &row)| {
            let mut cells = self.cells(row);
            for &(gap, slot) in &route {
                if gap > 0 {
                    cells.pass(gap);
                }
                let plain = if self.trusts_points { cells.next_plain_number() } else { None };
                out[slot] =
                    plain.unwrap_or_else(|| self.spelling.cell(&cells.next().unwrap_or_default()).pack());
            }
            self.spelling.blank(out);
        });
    }

    fn line(&self, row: usize) -> String {
        format!("line {}", self.before + line_at(&self.text, self.records[row].start))
    }
}
