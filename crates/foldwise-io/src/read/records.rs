//! Cutting delimited text into records and cells.
//!
//! This is RFC 4180, with any line ending, and with spaces allowed around a quoted cell. The `csv`
//! crate is not used here because it cannot start mid-file for parallel reading, and it takes an
//! unclosed quote as one cell that silently swallows the rest.

use std::borrow::Cow;
use std::ops::Range;

use foldwise::{Error, Result};
use memchr::{memchr, memchr3};

/// The line, from 1, that holds the byte at `offset`.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    let before = &text.as_bytes()[..offset];
    1 + memchr::memchr2_iter(b'\n', b'\r', before)
        .filter(|&at| !text.as_bytes()[at..].starts_with(b"\r\n"))
        .count()
}

/// The records of `text`, without their line endings.
pub(super) struct Records<'a> {
    text: &'a str,
    delimiter: u8,
    at: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Self {
        Self { text, delimiter, at: 0 }
    }
}

impl Iterator for Records<'_> {
    type Item = Result<Range<usize>>;

    fn next(&mut self) -> Option<Self::Item> {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        if start >= bytes.len() {
            return None;
        }
        let mut at = start;
        loop {
            at = memchr3(b'\n', b'\r', b'"', &bytes[at..]).map_or(bytes.len(), |offset| at + offset);
            if bytes.get(at) != Some(&b'"') {
                self.at = at + if bytes[at..].starts_with(b"\r\n") { 2 } else { 1 };
                return Some(Ok(start..at));
            }
            // A quote inside a cell, as in 5" disk, is only a character.
            let opens = bytes[start..at]
                .iter()
                .rfind(|&&byte| byte != b' ')
                .is_none_or(|&byte| byte == self.delimiter);
            at = match closing_quote(bytes, at) {
                _ if !opens => at + 1,
                Some(close) if ends_cell(&bytes[close + 1..], self.delimiter) => close + 1,
                _ => {
                    self.at = bytes.len();
                    let problem =
                        format!("line {}: a quoted cell is not closed at its end", line_at(self.text, at));
                    return Some(Err(
                        Error::new(problem).cure("close the quote, and write a quote inside it as \"\"")
                    ));
                }
            };
        }
    }
}

fn closing_quote(bytes: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

fn ends_cell(rest: &[u8], delimiter: u8) -> bool {
    rest.iter()
        .find(|&&byte| byte != b' ')
        .is_none_or(|&byte| byte == delimiter || byte == b'\n' || byte == b'\r')
}

/// The cells of one record, unquoted and trimmed.
pub(super) struct Cells<'a> {
    /// `None` once the last cell has been given.
    rest: Option<&'a str>,
    delimiter: u8,
}

impl<'a> Cells<'a> {
    pub fn new(record: &'a str, delimiter: u8) -> Self {
        Self { rest: Some(record), delimiter }
    }

    /// Takes the next cell if it is just a finite number, as nearly all are. That needs no search
    /// for the cell's end.
    #[inline]
    pub fn next_plain_number(&mut self) -> Option<f64> {
        let rest = self.rest?;
        let (value, length) = fast_float2::parse_partial::<f64, _>(rest).ok()?;
        let is_whole_cell = rest.as_bytes().get(length).is_none_or(|&byte| byte == self.delimiter);
        (is_whole_cell && value.is_finite()).then(|| {
            self.rest = rest.get(length + 1..);
            value
        })
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cow<'a, str>;

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?.trim_start_matches(' ');
        let close = rest.starts_with('"').then(|| closing_quote(rest.as_bytes(), 0)).flatten();
        let from = close.unwrap_or(0);
        let end = memchr(self.delimiter, &rest.as_bytes()[from..]).map_or(rest.len(), |offset| from + offset);
        self.rest = rest.get(end + 1..);
        Some(match close.map(|close| rest[1..close].trim()) {
            Some(quoted) if quoted.contains('"') => quoted.replace("\"\"", "\"").into(),
            Some(quoted) => quoted.into(),
            None => rest[..end].trim().into(),
        })
    }
}
