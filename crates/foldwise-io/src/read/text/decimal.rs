//! Guessing the decimal mark.
//!
//! A cell such as `2.5` or `1.234,5` is a number under one mark only, and is a vote for it. Only
//! columns that are mostly numbers vote, so that a description cannot sway the count.

use foldwise::internal::Key;
use memchr::{memchr_iter, memrchr};
use rayon::prelude::*;

use super::cells::Cells;
use crate::read::Decimal;
use crate::read::cell::{Cell, number};
use crate::read::file::File;
use crate::read::note::{Note, NoteKind};

/// The kinds of cell in a column.
#[derive(Debug, Clone, Copy, Default)]
struct Votes {
    words: u32,
    numbers: u32,
    point: u32,
    comma: u32,
    /// Numbers with a comma under either mark, such as `1,234`, or under the point only.
    grouping_commas: u32,
    /// Numbers with a point under either mark, such as `1.234`.
    open_points: u32,
    /// Whole numbers of two or three digits. Beside `1,234` they suggest a column of whole numbers.
    small_wholes: u32,
}

impl Votes {
    fn add(&mut self, cell: &str) {
        let plain = Cell::plain(cell);
        let has_comma = cell.contains(',');
        let (is_point, is_comma) = match (plain, cell.split_once('.')) {
            (Cell::Missing, _) => return,
            (Cell::Number(_), None) => (true, true),
            // The usual case, which needs no second parse.
            (Cell::Number(_), Some((_, fraction))) if fraction.len() < 3 => (true, false),
            _ => [Decimal::Point, Decimal::Comma].map(|mark| number::parse(cell, mark).is_some()).into(),
        };
        self.words += u32::from(!is_point && !is_comma);
        self.numbers += u32::from(is_point || is_comma);
        self.point += u32::from(is_point && !is_comma);
        self.comma += u32::from(is_comma && !is_point);
        self.grouping_commas += u32::from(is_point && has_comma);
        self.open_points += u32::from(is_point && is_comma && cell.contains('.'));
        let digits = cell.bytes().filter(u8::is_ascii_digit).count();
        self.small_wholes += u32::from(is_point && !cell.contains(['.', ',']) && (2..=3).contains(&digits));
    }

    fn merged(self, other: Self) -> Self {
        Self {
            words: self.words.saturating_add(other.words),
            numbers: self.numbers.saturating_add(other.numbers),
            point: self.point.saturating_add(other.point),
            comma: self.comma.saturating_add(other.comma),
            grouping_commas: self.grouping_commas.saturating_add(other.grouping_commas),
            open_points: self.open_points.saturating_add(other.open_points),
            small_wholes: self.small_wholes.saturating_add(other.small_wholes),
        }
    }
}

/// The decimal mark, or `None` if no cell needs it known or none shows it.
pub(super) fn settle(records: &[&str], delimiter: u8, width: usize, file: &mut File<'_>) -> Option<Decimal> {
    if file.given.decimal.is_some() {
        return file.given.decimal;
    }
    // Semicolons are how a spreadsheet saves CSV where the comma is the decimal mark.
    let may_be_comma = delimiter == b';' || (delimiter != b',' && file.usual.decimal == Some(Decimal::Comma));
    if !may_be_comma && !records.par_iter().any(|record| has_comma_before_digit(record, delimiter)) {
        return None;
    }
    let mut columns = count(records, delimiter, width);
    columns.retain(|votes| votes.numbers > votes.words);
    let all = columns.iter().copied().fold(Votes::default(), Votes::merged);
    let are_wholes = || columns.iter().any(|votes| votes.grouping_commas > 0 && votes.small_wholes > 0);
    let (decimal, note) = match (all.point, all.comma) {
        (point, comma) if comma > point => (Decimal::Comma, "read 1,5 as 1.5, and 1.234 as 1234"),
        (1.., 0) if all.grouping_commas == 0 => return None,
        (1.., _) => (Decimal::Point, "read a point as the decimal mark, and 1,234 as 1234"),
        _ if all.grouping_commas + all.open_points == 0 => return None,
        _ => match file.usual.decimal {
            Some(Decimal::Comma) => (Decimal::Comma, "read 1,234 as 1.234, and 1.234 as 1234, as before"),
            Some(Decimal::Point) => (Decimal::Point, "read 1,234 as 1234, as before"),
            None if all.grouping_commas == 0 => {
                (Decimal::Point, "read a point as the decimal mark, so 1.234 is not 1234")
            }
            None if delimiter != b';' && are_wholes() => (Decimal::Point, "read 1,234 as 1234"),
            None => return None,
        },
    };
    file.notes.push(Note::guess(NoteKind::DecimalMark, note, Key::Decimal));
    Some(decimal)
}

/// Whether any cell has a comma that could be part of a number. Most files have none, and need no count.
fn has_comma_before_digit(record: &str, delimiter: u8) -> bool {
    let has =
        |text: &[u8]| memchr_iter(b',', text).any(|at| text.get(at + 1).is_some_and(u8::is_ascii_digit));
    if delimiter != b',' {
        return has(record.as_bytes());
    }
    let quoted = memrchr(b'"', record.as_bytes()).map_or("", |last| &record[..=last]);
    Cells::new(quoted, delimiter).any(|cell| has(cell.as_bytes()))
}

fn count(records: &[&str], delimiter: u8, width: usize) -> Vec<Votes> {
    let in_piece = |records: &[&str]| {
        let mut columns = vec![Votes::default(); width];
        for record in records {
            columns
                .iter_mut()
                .zip(Cells::new(record, delimiter))
                .for_each(|(votes, cell)| votes.add(cell.trim()));
        }
        columns
    };
    let merge = |a: Vec<Votes>, b: Vec<Votes>| a.into_iter().zip(b).map(|(a, b)| a.merged(b)).collect();
    let height = records.len().div_ceil(rayon::current_num_threads()).max(1);
    records.par_chunks(height).map(in_piece).reduce_with(merge).unwrap_or_default()
}
