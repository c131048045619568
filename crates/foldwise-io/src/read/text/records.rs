//! Cutting delimited text into records.
//!
//! This is RFC 4180, with any line ending, and with spaces allowed around a quoted cell. The `csv`
//! crate is not used here because it cannot start mid-file for parallel reading, and it takes an
//! unclosed quote as one cell that silently swallows the rest.

use std::ops::Range;

use foldwise::{Error, Result};
use memchr::{memchr, memchr2, memchr3};

/// The line, from 1, that holds the byte at `offset`.
pub(in crate::read) fn line_at(text: &str, offset: usize) -> usize {
    let before = &text.as_bytes()[..offset];
    1 + memchr::memchr2_iter(b'\n', b'\r', before)
        .filter(|&at| !text.as_bytes()[at..].starts_with(b"\r\n"))
        .count()
}

/// Where the next line starts, given where one ends.
pub(super) fn after(text: &str, end: usize) -> usize {
    text.len().min(end + if text[end..].starts_with("\r\n") { 2 } else { 1 })
}

/// Each line's offset and text, without its ending.
pub(in crate::read) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let line = |start: usize| {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        Some((start, &rest[..memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())]))
    };
    std::iter::successors(line(0), move |(start, last)| line(after(text, start + last.len())))
}

/// The records of `text`, without their line endings. After an error, it goes on at the next line.
pub(super) struct Records<'a> {
    text: &'a str,
    delimiter: u8,
    at: usize,
}

/// A quoted cell that does not end as one must.
pub(super) struct Unclosed {
    /// From the record's start to the end of the quote's line.
    pub record: Range<usize>,
}

impl Unclosed {
    /// The file has `before` more lines above this text.
    pub fn explain(&self, text: &str, before: usize) -> Error {
        Error::new(format!(
            "line {}: a quoted cell is not closed at its end",
            before + line_at(text, self.record.end)
        ))
        .cure("close the quote, and write a quote inside it as \"\"")
    }
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, start: usize, delimiter: u8) -> Self {
        Self { text, delimiter, at: start }
    }

    /// Where to go on after the quote at `at`, unless it opens a cell that is not closed.
    fn past_quote(&self, start: usize, at: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let delimiter = self.delimiter;
        let before = bytes[start..at].iter().rfind(|&&byte| byte != b' ' || byte == delimiter);
        // A quote inside a cell, as in 5" disk, is only a character.
        if before.is_some_and(|&byte| byte != delimiter) {
            return Some(at + 1);
        }
        let close = closing_quote(bytes, at)?;
        // So are the quotes in "Big" Apple, as long as they hide no delimiter.
        let is_harmless = || memchr3(delimiter, b'\n', b'\r', &bytes[at..close]).is_none();
        (ends_cell(&bytes[close + 1..], delimiter) || is_harmless()).then_some(close + 1)
    }
}

impl Iterator for Records<'_> {
    type Item = Result<Range<usize>, Unclosed>;

    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.text.as_bytes();
        let start = self.at;
        if start >= bytes.len() {
            return None;
        }
        let mut at = start;
        loop {
            at = memchr3(b'\n', b'\r', b'"', &bytes[at..]).map_or(bytes.len(), |offset| at + offset);
            if bytes.get(at) != Some(&b'"') {
                self.at = after(self.text, at);
                return Some(Ok(start..at));
            }
            let Some(next) = self.past_quote(start, at) else {
                let end = memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |offset| at + offset);
                self.at = after(self.text, end);
                return Some(Err(Unclosed { record: start..end }));
            };
            at = next;
        }
    }
}

pub(super) fn closing_quote(bytes: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

pub(super) fn ends_cell(rest: &[u8], delimiter: u8) -> bool {
    rest.iter()
        .find(|&&byte| byte != b' ' || byte == delimiter)
        .is_none_or(|&byte| byte == delimiter || byte == b'\n' || byte == b'\r')
}
