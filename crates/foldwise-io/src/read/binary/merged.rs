//! A worksheet's merged cells. The file stores the value in the first alone.

use std::collections::HashMap;
use std::io::{self, Write};

use calamine::Dimensions;
use memchr::memmem;

/// A row and a column, from 0.
pub(super) type Position = (u32, u32);

const TAG: &[u8] = b"mergeCell";

/// Looks for merged cells in what is written to it, so that a sheet with none is parsed only once.
#[derive(Default)]
pub(super) struct Search {
    pub is_found: bool,
    /// The end of what has been written, in which the tag may have begun.
    tail: Vec<u8>,
}

impl Write for Search {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.tail.extend_from_slice(bytes);
        self.is_found |= memmem::find(&self.tail, TAG).is_some();
        self.tail.drain(..self.tail.len().saturating_sub(TAG.len()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The cells, up to `corner`, that take the value of each range's first. A lone range of text across a row is
/// a title or a footnote, so it is not repeated across.
pub(super) fn copies(
    ranges: &[Dimensions],
    corner: Position,
    is_number: impl Fn(Position) -> bool,
) -> Vec<(Position, impl Iterator<Item = Position>)> {
    let mut wide_in_row: HashMap<u32, usize> = HashMap::new();
    for range in ranges.iter().filter(|range| range.end.1 > range.start.1) {
        *wide_in_row.entry(range.start.0).or_default() += 1;
    }
    let cells = |&Dimensions { start, end }: &Dimensions| {
        let is_across = wide_in_row.get(&start.0) > Some(&1) || is_number(start);
        let last_column = if is_across { end.1.min(corner.1) } else { start.1 };
        let rows = start.0..=end.0.min(corner.0);
        (start, rows.flat_map(move |row| (start.1..=last_column).map(move |column| (row, column))).skip(1))
    };
    ranges.iter().map(cells).collect()
}
