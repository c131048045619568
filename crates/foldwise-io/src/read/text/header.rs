//! Finding the header among titles and comments.

use std::collections::HashSet;
use std::ops::Range;

use foldwise::internal::Key;
use foldwise::internal::words::counted;
use foldwise::{Error, Result, message};

use super::cells::Cells;
use super::records::{Records, after, line_at, lines};
use super::sample::{self, Line};
use super::stacked::{self, Stacked};
use crate::read::note::{Note, NoteKind};

/// Where a table starts.
#[derive(Debug)]
pub(super) struct Header {
    /// The record that names the columns, or else the first row.
    pub span: Range<usize>,
    pub has_names: bool,
    /// Whether it lacks a name for the first column, as R writes it.
    pub is_short: bool,
    /// The number of cells in most rows.
    pub width: usize,
    /// The names that two rows give together, in place of those in `span`.
    pub stacked: Option<Vec<String>>,
}

fn empty() -> Error {
    Error::new("the file is empty").cure("give a table with a header and rows")
}

/// Where the line of this number starts.
pub(super) fn offset_of(text: &str, line: usize) -> Result<usize> {
    lines(text).nth(line - 1).map(|(offset, _)| offset).ok_or_else(|| {
        Error::new(format!("the file has only {}", counted(lines(text).count(), "line")))
            .cure("give the header's line number, or 0 if there is none")
            .at(Key::HeaderRow)
    })
}

impl Header {
    /// The header that is known to start at `offset`.
    pub fn at(text: &str, offset: usize, delimiter: u8) -> Result<Self> {
        let record = Records::new(text, offset, delimiter).next().ok_or_else(empty)?;
        let header = Line::new(text, record.map_err(|fault| fault.explain(text, 0))?, delimiter);
        if header.filled == 0 {
            let problem = format!("line {}, where the header should be, is empty", line_at(text, offset));
            return Err(
                Error::new(problem).cure(message!("check {}, which counts empty lines too", Key::HeaderRow))
            );
        }
        let rows = sample::lines(text, after(text, header.span.end), delimiter);
        Ok(Sample { text, delimiter }.header(&header, &rows))
    }

    /// The same table, with the header taken as its first row.
    pub fn absent(self) -> Self {
        Self { has_names: false, is_short: false, ..self }
    }

    /// Guesses the header from the lines at `start`. If it `may_stack`, it can be two rows.
    pub fn find(
        text: &str,
        start: usize,
        delimiter: u8,
        may_stack: bool,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let sample = Sample { text, delimiter };
        let lines = sample::lines(text, start, delimiter);
        let at = sample.position(&lines).ok_or_else(empty)?;
        let line = &lines[at];
        let rows = &lines[at + 1..];
        let header = sample.header(line, rows);
        let number = line_at(text, line.span.start);
        let is_mostly_numbers = line.numbers >= line.words.max(1);
        if may_stack
            && !is_mostly_numbers
            && let Some(Stacked { span, names }) =
                (stacked::Lines { text, delimiter, lines: &lines }).header(at)
        {
            let first = line_at(text, span.start);
            let guess = format!("took lines {first} and {} together as the header", first + 1);
            notes.push(Note::guess(NoteKind::Header, guess, Key::HeaderRow));
            return Ok(Self { span, is_short: false, stacked: Some(names), ..header });
        }
        if line.is_comment || header.is_short || !is_mostly_numbers {
            if at > 0 {
                let above =
                    if lines[..at].iter().all(|line| line.is_comment) { "comments" } else { "a title" };
                let guess = format!("took line {number} as the header, below {above}");
                notes.push(Note::guess(NoteKind::Header, guess, Key::HeaderRow));
            }
        } else if sample.is_data(line, rows) {
            let guess = format!("took line {number} as data, and named the columns x1, x2…");
            notes.push(Note::guess(NoteKind::Header, guess, Key::HeaderRow));
            return Ok(header.absent());
        } else {
            let guess = format!("took line {number} as the header, though it holds numbers");
            notes.push(Note::guess(NoteKind::Header, guess, Key::HeaderRow.set(0)));
        }
        Ok(header)
    }
}

struct Sample<'a> {
    text: &'a str,
    delimiter: u8,
}

impl Sample<'_> {
    fn cells(&self, line: &Line) -> impl Iterator<Item = String> {
        Cells::new(&self.text[line.span.clone()], self.delimiter).map(|cell| cell.trim().to_owned())
    }

    fn header(&self, line: &Line, rows: &[Line]) -> Header {
        let usual = sample::usual_width(rows).filter(|&(_, count)| line.cells > 1 || 2 * count > rows.len());
        let width = usual.map_or(line.cells, |(width, _)| width);
        let mut seen = HashSet::new();
        // Otherwise each row merely ends in a delimiter, or has no name of its own to start with.
        let is_short = line.cells + 1 == width
            && rows.iter().any(|row| row.reach == width)
            && rows.iter().filter(|row| !row.is_comment).all(|row| seen.insert(self.cells(row).next()));
        Header { span: line.span.clone(), has_names: true, is_short, width, stacked: None }
    }

    /// Which line names the columns: the first that is as wide as the rows, and mostly filled.
    fn position(&self, lines: &[Line]) -> Option<usize> {
        let plain: Vec<usize> = (0..lines.len()).filter(|&at| !lines[at].is_comment).collect();
        let typical =
            plain[plain.len() / 2..].iter().map(|&at| &lines[at]).max_by_key(|line| line.numbers)?;
        let Some((width, _)) = sample::usual_width(lines) else { return plain.first().copied() };
        let fullest =
            lines.iter().filter(|line| !line.is_comment && line.cells == width).map(|line| line.filled);
        let fullest = fullest.max().unwrap_or(width);
        // It has words where a row has numbers.
        let is_heading =
            |line: &Line| typical.numbers > 0 && line.words == line.filled && line.words > typical.words;
        let fits = |&at: &usize| {
            let line = &lines[at];
            let first = self.cells(&lines[at]).next().unwrap_or_default();
            // The column of ids may lack a name, but a lone phrase is a title.
            let is_short = line.cells + 1 == width
                && (line.cells > 1 || !first.contains(' '))
                && lines.get(at + 1).is_some_and(|next| {
                    next.cells == width && next.span.start == after(self.text, line.span.end)
                });
            let filled = line.filled + usize::from(is_short || first.is_empty());
            line.reach <= width && (line.cells >= width || is_short) && 2 * filled > fullest
        };

        let mut rest = &plain[plain.iter().position(fits).unwrap_or(0)..];
        // Export details and group names leave gaps that the real header below them does not.
        while let Some(fuller) = rest.iter().position(|&at| lines[at].filled > lines[rest[0]].filled)
            && is_heading(&lines[rest[fuller]])
        {
            rest = &rest[fuller..];
        }
        let at = rest[0];
        let line = &lines[rest[0]];
        let Some(above) = lines[..at].last().filter(|_| !is_heading(line)) else { return Some(at) };
        let is_header = if above.is_comment {
            // NumPy, PLINK and QIIME write the header as a comment.
            let is_only = lines[..at].iter().filter(|other| other.cells == above.cells).count() == 1;
            let is_spaced = self.text[above.span.clone()].starts_with(' ');
            above.cells == width && above.numbers == 0 && (line.numbers > 0 || (is_only && !is_spaced))
        } else {
            // A header of the wrong width is a fault to report, and not a title to pass over.
            above.cells != width && above.filled > 1 && line.numbers > 0
        };
        Some(at - usize::from(is_header))
    }

    /// Whether a line that is mostly numbers is a row. Years, wavelengths and sample numbers in a
    /// header run in order, and the words beside them do not recur below.
    fn is_data(&self, line: &Line, rows: &[Line]) -> bool {
        let cells: Vec<String> = self.cells(line).take(1_000).collect();
        let values: Vec<f64> = cells.iter().filter_map(|cell| sample::value(cell)).collect();
        let is_counting =
            values.len() > 1 && values.iter().zip(0..).all(|(&value, at)| value == f64::from(at));
        let is_ordered =
            values.len() > 3 && (values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b));
        let is_word = |cell: &String| !cell.is_empty() && sample::value(cell).is_none();
        let recurs =
            |row: &Line| self.cells(row).zip(&cells).any(|(below, cell)| below == *cell && is_word(cell));
        rows.iter().any(recurs) || (line.words == 0 && !(is_counting || is_ordered || cells[0].is_empty()))
    }
}
