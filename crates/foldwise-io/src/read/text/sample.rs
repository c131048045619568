//! The first records of a file, measured, from which the delimiter and the header are guessed.

use std::collections::HashMap;
use std::ops::Range;

use super::cells::Cells;
use super::records::Records;
use crate::read::Decimal;
use crate::read::cell::{Cell, number};

const MOST_LINES: usize = 200;
/// Lines of over `LONG` bytes are rows of the table and not titles, so a few of them say enough.
const MOST_LONG_LINES: usize = 8;
const LONG: usize = 2_000;
/// The kinds of only this many cells of a line are looked at.
const MOST_CELLS: usize = 2_000;

/// A record that is not empty.
#[derive(Debug, Clone, Default)]
pub(super) struct Line {
    /// For a comment, it starts after the `#`.
    pub span: Range<usize>,
    pub is_comment: bool,
    pub cells: usize,
    /// The number of cells up to the last that holds something.
    pub reach: usize,
    pub filled: usize,
    pub numbers: usize,
    pub words: usize,
}

impl Line {
    pub fn new(text: &str, span: Range<usize>, delimiter: u8) -> Self {
        let mut cells = Cells::new(&text[span.clone()], delimiter);
        let mut line = Self { span, ..Self::default() };
        for cell in cells.by_ref().take(MOST_CELLS) {
            line.cells += 1;
            let cell = cell.trim();
            if !cell.is_empty() {
                (line.reach, line.filled) = (line.cells, line.filled + 1);
            }
            match value(cell) {
                Some(_) => line.numbers += 1,
                None => line.words += usize::from(Cell::plain(cell) == Cell::Word),
            }
        }
        let rest = cells.count();
        if rest > 0 {
            let padding = text[line.span.clone()].bytes().rev().take_while(|&byte| byte == delimiter).count();
            let used = if delimiter == b' ' { rest } else { rest.saturating_sub(padding) };
            line.reach = if used > 0 { line.cells + used } else { line.reach };
            (line.cells, line.filled) = (line.cells + rest, line.filled + used);
        }
        line
    }
}

/// A cell's number, under either decimal mark.
pub(super) fn value(cell: &str) -> Option<f64> {
    match Cell::plain(cell) {
        Cell::Number(value) => Some(value),
        _ => number::parse(cell, Decimal::Point).or_else(|| number::parse(cell, Decimal::Comma)),
    }
}

/// The first lines from `start` on.
pub(super) fn lines(text: &str, start: usize, delimiter: u8) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut long = 0;
    let mut counted = 0;
    // A title or a comment need not close its quotes.
    let spans =
        Records::new(text, start, delimiter).map(|record| record.unwrap_or_else(|fault| fault.record));
    for span in spans.filter(|span| !Cells::new(&text[span.clone()], delimiter).are_empty()) {
        let is_comment = text[span.clone()].starts_with('#');
        long += usize::from(span.len() > LONG && !is_comment);
        counted += usize::from(!is_comment);
        let span = span.start + usize::from(is_comment)..span.end;
        lines.push(Line { is_comment, ..Line::new(text, span, delimiter) });
        if counted == MOST_LINES || long == MOST_LONG_LINES || lines.len() == 50 * MOST_LINES {
            break;
        }
    }
    // Where every line starts with `#`, it belongs to the first column.
    if counted == 0 {
        lines
            .iter_mut()
            .for_each(|line| *line = Line::new(text, line.span.start - 1..line.span.end, delimiter));
    }
    lines
}

/// The most common number of cells above one, and how many lines have it. A later one wins a tie.
pub(super) fn usual_width(lines: &[Line]) -> Option<(usize, usize)> {
    let mut counts: HashMap<usize, (usize, usize)> = HashMap::new();
    for (position, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_comment && line.cells > 1) {
        let (count, last) = counts.entry(line.cells).or_default();
        (*count, *last) = (*count + 1, position);
    }
    counts.into_iter().max_by_key(|&(_, merit)| merit).map(|(width, (count, _))| (width, count))
}
