//! What one cell holds, and what a column's cells add up to.

use foldwise::Error;
use foldwise::words::quoted;

/// Missing in a column of numbers, in any letter case. In a column of text they are levels.
const MISSING_NUMBERS: [&str; 7] = ["NA", "NaN", "N/A", "null", "#N/A", "?", "."];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cell {
    Number(f64),
    Missing,
    Word,
}

impl Cell {
    /// Reads a trimmed cell, in which the user's own missing markers are already empty.
    pub fn new(text: &str) -> Self {
        if text.is_empty() || MISSING_NUMBERS.iter().any(|marker| marker.eq_ignore_ascii_case(text)) {
            return Self::Missing;
        }
        match fast_float2::parse::<f64, _>(text) {
            Ok(value) if value.is_nan() => Self::Missing,
            Ok(value) => Self::Number(value),
            Err(_) => Self::Word,
        }
    }

    pub fn value(self) -> f64 {
        if let Self::Number(value) = self { value } else { f64::NAN }
    }
}

/// Counts of a column's cells that are not finite numbers.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tally {
    pub missing: usize,
    pub words: usize,
    pub first_word: Option<usize>,
    pub first_infinite: Option<usize>,
}

impl Tally {
    pub fn of(cells: &[Cell]) -> Self {
        let mut tally = Self::default();
        cells.iter().enumerate().for_each(|(row, &cell)| tally.add(row, cell));
        tally
    }

    /// Counts a cell. Rows must come in order.
    pub fn add(&mut self, row: usize, cell: Cell) {
        match cell {
            Cell::Missing => self.missing += 1,
            Cell::Word => (self.words, self.first_word) = (self.words + 1, self.first_word.or(Some(row))),
            Cell::Number(value) if value.is_infinite() => {
                self.first_infinite = self.first_infinite.or(Some(row))
            }
            Cell::Number(_) => {}
        }
    }

    /// Takes in the tally of later rows.
    pub fn merge(&mut self, later: &Self) {
        self.missing += later.missing;
        self.words += later.words;
        self.first_word = self.first_word.or(later.first_word);
        self.first_infinite = self.first_infinite.or(later.first_infinite);
    }

    pub fn numbers(&self, rows: usize) -> usize {
        rows - self.missing - self.words
    }

    /// Whether under 90% of the cells that are present are numbers. In a column with more, a word
    /// is taken for a slip: reading it as text would silently ruin the feature.
    pub fn is_text(&self, rows: usize) -> bool {
        self.numbers(rows) < 9 * self.words
    }

    /// The first row that keeps this from being a column of finite numbers.
    pub fn first_fault(&self) -> Option<usize> {
        self.first_word.or(self.first_infinite)
    }
}

/// The error for a cell at fault in a column of numbers. `otherwise` is a further way out.
pub(super) fn fault(text: &str, otherwise: &str) -> Error {
    if Cell::new(text) == Cell::Word {
        return Error::new(format!("{} is not a number", quoted(text)))
            .cure(format!("correct it, or make it missing with --na{otherwise}"));
    }
    Error::new(format!("{} is infinite", quoted(text))).cure("correct it, or make it missing with --na")
}
