//! Cutting a record into cells.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memrchr};

use super::records::{closing_quote, ends_cell};
use crate::read::cell::short;

/// Delimiters are counted in blocks of this many bytes, which vectorises.
const BLOCK: usize = 32;

/// The cells of one record, without their quotes but with any padding.
#[derive(Clone)]
pub(super) struct Cells<'a> {
    /// `None` once the last cell has been given.
    rest: Option<&'a str>,
    delimiter: u8,
}

impl<'a> Cells<'a> {
    pub fn new(record: &'a str, delimiter: u8) -> Self {
        Self { rest: Some(if delimiter == b' ' { record.trim() } else { record }), delimiter }
    }

    pub fn are_empty(mut self) -> bool {
        self.all(|cell| cell.trim().is_empty())
    }

    /// Takes the next cell if it is just a number, as nearly all are. That needs no search for the
    /// cell's end.
    #[inline(always)]
    pub fn next_plain_number(&mut self) -> Option<f64> {
        let rest = self.rest?;
        let bytes = self.rest?.as_bytes();
        let is_whole_cell =
            |&(_, length): &(f64, usize)| bytes.get(length).is_none_or(|&byte| byte == self.delimiter);
        let short = bytes.first_chunk().and_then(|window| short::parse(window, self.delimiter));
        let (value, length) =
            short.or_else(|| fast_float2::parse_partial(bytes).ok().filter(is_whole_cell))?;
        self.rest = rest.get(length + 1..);
        Some(value)
    }

    /// Passes over `count` cells, or all that are left, and returns how many that was.
    pub fn pass(&mut self, count: usize) -> usize {
        let mut passed = 0;
        while passed < count {
            passed += self.pass_blocks(count - passed);
            if passed < count && self.next().is_none() {
                break;
            }
            passed = count.min(passed + 1);
        }
        passed
    }

    /// Passes over at most `most` cells, as far as whole blocks are free of quotes.
    fn pass_blocks(&mut self, most: usize) -> usize {
        let Some(rest) = self.rest.filter(|_| self.delimiter != b' ') else { return 0 };
        let mut passed = 0;
        let mut end = 0;
        for block in rest.as_bytes().as_chunks::<BLOCK>().0 {
            let count =
                |wanted: u8| block.iter().map(|&byte| u8::from(byte == wanted)).fold(0, u8::wrapping_add);
            let found = usize::from(count(self.delimiter));
            if count(b'"') > 0 || passed + found > most {
                break;
            }
            (passed, end) = (passed + found, end + BLOCK);
        }
        if let Some(last) = memrchr(self.delimiter, &rest.as_bytes()[..end]) {
            self.rest = Some(&rest[last + 1..]);
        }
        passed
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cow<'a, str>;

    fn next(&mut self) -> Option<Self::Item> {
        let padded = self.rest?;
        let bare = self.rest?.trim_start_matches(' ');
        let close = bare.starts_with('"').then(|| closing_quote(bare.as_bytes(), 0)).flatten();
        let close = close.filter(|&close| ends_cell(&bare.as_bytes()[close + 1..], self.delimiter));
        let from = close.unwrap_or(0);
        let end = memchr(self.delimiter, &bare.as_bytes()[from..]).map_or(bare.len(), |offset| from + offset);
        self.rest = bare.get(end + 1..);
        Some(match close.map(|close| &bare[1..close]) {
            Some(quoted) if quoted.contains('"') => quoted.replace("\"\"", "\"").into(),
            Some(quoted) => quoted.into(),
            None if self.delimiter == b' ' => bare[..end].into(),
            None => padded[..padded.len() - bare.len() + end].into(),
        })
    }

    fn count(mut self) -> usize {
        match self.rest.map(str::as_bytes) {
            Some(rest) if self.delimiter != b' ' && memchr(b'"', rest).is_none() => {
                1 + memchr_iter(self.delimiter, rest).count()
            }
            _ => self.pass(usize::MAX),
        }
    }
}
