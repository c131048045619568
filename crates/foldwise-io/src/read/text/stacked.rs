//! A header of two rows: groups above names that may repeat in each group, or names above their units.
//!
//! pandas repeats a group's name over its columns, and a spreadsheet leaves the merged cells after it empty.

use std::collections::HashSet;
use std::ops::Range;

use super::cells::Cells;
use super::records::after;
use super::sample::{self, Line};
use crate::guard::unguarded;
use crate::read::cell::{Cell, tidy};

/// A header of more columns than a worksheet can have is not looked at twice.
const MOST_COLUMNS: usize = 16_384;

pub(super) struct Stacked {
    /// From the start of the upper row to the end of the header.
    pub span: Range<usize>,
    pub names: Vec<String>,
}

/// The first lines of a file, which are cut into cells when they are needed.
pub(super) struct Lines<'a> {
    pub text: &'a str,
    pub delimiter: u8,
    pub lines: &'a [Line],
}

impl Lines<'_> {
    fn cells(&self, at: usize) -> Vec<String> {
        let cells = Cells::new(&self.text[self.lines[at].span.clone()], self.delimiter);
        cells.map(|cell| tidy(unguarded(cell.trim())).into_owned()).collect()
    }

    /// Whether another line of the same width comes straight after this one.
    fn has_next(&self, at: usize) -> bool {
        let Some([upper, lower]) = self.lines.get(at..at + 2) else { return false };
        !upper.is_comment
            && !lower.is_comment
            && upper.cells == lower.cells
            && lower.span.start == after(self.text, upper.span.end)
    }

    /// The header of two rows that includes line `at`, if there is one.
    pub fn header(&self, at: usize) -> Option<Stacked> {
        if self.lines[at].cells > MOST_COLUMNS {
            return None;
        }
        let own = self.cells(at);
        // A table may start to the right of empty columns.
        let start = |line: usize| self.cells(line).iter().position(|cell| !cell.is_empty());
        let first =
            (at..self.lines.len()).take(4).filter_map(start).min().filter(|&first| first < own.len())?;
        let (upper, mut names) =
            self.with_next(at, &own, first).or_else(|| self.with_previous(at, &own, first))?;

        // pandas gives the name of the index a row of its own, and may put the names of the two levels above it.
        let mut last = upper + 1;
        let has_level_names =
            self.lines[upper].filled == self.lines[upper].cells && self.cells(upper)[first] != names[first];
        if (names[first].is_empty() || has_level_names)
            && self.has_next(last)
            && self.lines[last + 1].reach == first + 1
            && self.lines[last + 1].filled == 1
        {
            last += 1;
            names[first] = self.cells(last).swap_remove(first);
        }
        Some(Stacked { span: self.lines[upper].span.start..self.lines[last].span.end, names })
    }

    /// The upper row and the names, if the next line holds names or units, and no data.
    fn with_next(&self, at: usize, own: &[String], first: usize) -> Option<(usize, Vec<String>)> {
        if !self.has_next(at) || self.lines[at + 1].numbers > 0 {
            return None;
        }
        let lower = self.cells(at + 1);
        let rows = (at + 2..self.lines.len()).filter(|&row| self.lines[row].numbers > 0);
        if !are_names(&lower, &rows.take(5).map(|row| self.cells(row)).collect::<Vec<_>>()) {
            return None;
        }
        let fills_a_gap =
            own.iter().zip(&lower).skip(first + 1).any(|(above, name)| above.is_empty() && !name.is_empty());
        if fills_a_gap || !repeated(own).is_empty() {
            return Some((at, combine(own, &lower)?));
        }
        // Units have no id before them.
        lower[first].is_empty().then(|| (at, own.to_vec()))
    }

    /// The same, if the line before tells repeated names apart, or gives those that are missing.
    fn with_previous(&self, at: usize, own: &[String], first: usize) -> Option<(usize, Vec<String>)> {
        let upper =
            at.checked_sub(1).filter(|&upper| self.has_next(upper) && self.lines[upper].filled > 1)?;
        let names = combine(&self.cells(upper), own)?;
        (names[first + 1..] != own[first + 1..]).then_some((upper, names))
    }
}

fn repeated(names: &[String]) -> HashSet<&String> {
    let mut seen = HashSet::new();
    names.iter().filter(|name| !name.is_empty() && !seen.insert(*name)).collect()
}

/// Whether a row has no number, and words over at least two columns in which the rows `below` have no word.
fn are_names(row: &[String], below: &[Vec<String>]) -> bool {
    let is_word = |cell: &String| Cell::plain(cell) == Cell::Word && sample::value(cell).is_none();
    let is_over_numbers = |column: usize| {
        let cells = || below.iter().filter_map(|cells| cells.get(column));
        !cells().any(is_word) && cells().any(|cell| sample::value(cell).is_some())
    };
    // A result such as `<0.1` is data.
    row.iter().all(|cell| cell.is_empty() || (is_word(cell) && !cell.starts_with(['<', '>'])))
        && (0..row.len()).filter(|&column| is_word(&row[column]) && is_over_numbers(column)).count() > 1
}

/// The lower row's names, with the group before each that is repeated, and the upper row's where it has none.
/// `None` if that leaves any repeated.
fn combine(upper: &[String], lower: &[String]) -> Option<Vec<String>> {
    let needs_group = repeated(lower);
    let mut group = "";
    let mut names = Vec::with_capacity(lower.len());
    for (above, name) in upper.iter().zip(lower) {
        if !above.is_empty() {
            group = above;
        }
        names.push(match name.as_str() {
            "" => above.clone(),
            _ if needs_group.contains(name) && !group.is_empty() => format!("{group}_{name}"),
            _ => name.clone(),
        });
    }
    repeated(&names).is_empty().then_some(names)
}
