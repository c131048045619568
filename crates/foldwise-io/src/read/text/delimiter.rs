//! Guessing what separates the cells.

use foldwise::internal::Key;

use super::records::{after, lines};
use super::sample::{self, Line};
use crate::read::Delimiter;
use crate::read::file::File;
use crate::read::note::{Note, NoteKind};

/// Where the text starts after Excel's `sep=;` line, and the delimiter that such a line names.
pub(super) fn declared(text: &str) -> (usize, Option<u8>) {
    let first = lines(text).next().map_or("", |(_, line)| line);
    match first.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', byte, padding @ ..]
            if let Ok(delimiter) = char::from(*byte).to_string().parse::<Delimiter>()
                && padding.iter().all(|other| other == byte || *other == b' ') =>
        {
            (after(text, first.len()), Some(delimiter.0))
        }
        _ => (0, None),
    }
}

/// The delimiter of the table from `start` on. A guess is noted, unless it is what the name says.
pub(super) fn settle(text: &str, start: usize, declared: Option<u8>, file: &mut File<'_>) -> u8 {
    let named = match file.extension().as_str() {
        "csv" => Some(b','),
        "tsv" | "tab" | "txt" | "gct" => Some(b'\t'),
        "raw" => Some(b' '),
        _ => None,
    };
    let stated = file.given.delimiter.map(|given| given.0).or(declared);
    let guessed = stated.is_none().then(|| guess(text, start)).flatten();
    if let Some(guessed) = guessed.filter(|&guessed| Some(guessed) != named) {
        let guess = format!("split the cells at each {}", Delimiter(guessed));
        file.notes.push(Note::guess(NoteKind::Delimiter, guess, Key::Delimiter));
    }
    // A single column is split at nothing, and tabs are the least likely to occur in it.
    let delimiter = stated.or(guessed).unwrap_or(b'\t');
    file.found.delimiter = Some(Delimiter(delimiter));
    delimiter
}

/// How well a delimiter fits the first lines.
#[derive(Debug, Clone, Copy)]
struct Fit {
    /// The share of the lines that it cuts into one number of cells.
    agreement: f64,
    /// The share of the cells that it leaves as clean numbers.
    numbers: f64,
    /// Where the first line that agrees starts, which is likely the header.
    header: usize,
}

impl Fit {
    fn new(text: &str, start: usize, delimiter: u8) -> Option<Self> {
        let mut lines = sample::lines(text, start, delimiter);
        lines.retain(|line| !line.is_comment);
        let (width, count) = sample::usual_width(&lines)?;
        let is_short_header = lines[0].cells + 1 == width;
        // One column of numbers with decimal commas looks like two, under a header that is short.
        let is_number = |line: &Line| sample::value(text[line.span.clone()].trim()).is_some();
        if lines[0].cells == 1 && lines[1..].iter().all(is_number) {
            return None;
        }
        let agreement = (count as f64 + if is_short_header { 0.5 } else { 0.0 }) / lines.len() as f64;
        let sum = |part: fn(&Line) -> usize| lines.iter().map(part).sum::<usize>() as f64;
        let numbers = sum(|line| line.numbers) / sum(|line| line.numbers + line.words).max(1.0);
        let header = lines.iter().find(|line| line.cells + 1 >= width && line.cells > 1)?.span.start;
        // Text is full of spaces, so they must fit better than any other delimiter has to.
        (agreement >= if delimiter == b' ' { 0.6 } else { 0.3 }).then_some(Self {
            agreement,
            numbers,
            header,
        })
    }
}

/// The delimiter that fits best, or `None` for a single column.
fn guess(text: &str, start: usize) -> Option<u8> {
    let mut best: Option<(Fit, u8)> = None;
    for (delimiter, _) in Delimiter::USUAL {
        let Some(fit) = Fit::new(text, start, delimiter) else { continue };
        let beats = |(other, rival): (Fit, u8)| {
            let is_in_header =
                lines(&text[fit.header..]).next().is_some_and(|(_, line)| line.as_bytes().contains(&rival));
            let is_credible = delimiter != b' ' || !is_in_header || fit.numbers > other.numbers;
            is_credible && (fit.agreement, fit.numbers) > (other.agreement, other.numbers)
        };
        if best.is_none_or(beats) {
            best = Some((fit, delimiter));
        }
    }
    best.map(|(_, delimiter)| delimiter)
}
