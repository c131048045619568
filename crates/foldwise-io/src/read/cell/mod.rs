//! What one cell holds, and what a column's cells add up to.

pub(super) mod date;
pub(crate) mod level;
pub(super) mod number;
pub(super) mod short;
mod tally;

use std::borrow::Cow;

use foldwise::internal::words::{exact, quoted};
use foldwise::internal::{Correction, Key, Rules};
use foldwise::{Error, Message, message};
use unicode_normalization::{UnicodeNormalization, is_nfc};

pub(super) use self::tally::Tally;
use super::Decimal;

/// Missing in a column of numbers, in any letter case. In a column of text they are levels.
pub(crate) const MISSING_NUMBERS: [&str; 7] = ["NA", "NaN", "N/A", "null", "#N/A", "?", "."];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cell {
    Number(f64),
    Missing,
    Word,
    /// A number such as `1,234`, in a file that does not show what its commas mean.
    Ambiguous,
}

impl Cell {
    // Two NaNs that no arithmetic gives. They let a block of cells be plain floats, which become the
    // table without a copy.
    const WORD: u64 = 0x7ffc_5eed_0000_0001;
    const AMBIGUOUS: u64 = 0x7ffc_5eed_0000_0002;

    /// Reads a trimmed cell with no regard to a dialect: only a number as programs write it is one.
    pub fn plain(text: &str) -> Self {
        if text.is_empty() || MISSING_NUMBERS.iter().any(|marker| marker.eq_ignore_ascii_case(text)) {
            return Self::Missing;
        }
        fast_float2::parse(text).map_or(Self::Word, Self::unpack)
    }

    /// The number, or else a NaN from which [`Self::unpack`] tells what the cell was.
    pub fn pack(self) -> f64 {
        match self {
            Self::Number(value) => value,
            Self::Missing => f64::NAN,
            Self::Word => f64::from_bits(Self::WORD),
            Self::Ambiguous => f64::from_bits(Self::AMBIGUOUS),
        }
    }

    pub fn unpack(value: f64) -> Self {
        match value.to_bits() {
            Self::WORD => Self::Word,
            Self::AMBIGUOUS => Self::Ambiguous,
            _ if value.is_nan() => Self::Missing,
            _ => Self::Number(value),
        }
    }

    /// The error for a cell at fault in a column of numbers. `otherwise` is a further way out.
    pub fn fault(self, text: &str, otherwise: Message) -> Error {
        let readings = [Decimal::Point, Decimal::Comma].map(|decimal| number::parse(text, decimal));
        let text = quoted(text);
        match (self, readings) {
            (Self::Number(_), _) => Error::new(format!("{text} is infinite"))
                .cure(message!("correct it, or make it missing with {}", Key::Na)),
            (Self::Ambiguous, [Some(point), Some(comma)]) => {
                let [point, comma] = [point, comma].map(exact);
                Error::new(format!("{text} is ambiguous, and no other cell shows what a comma means")).cure(
                    message!(
                        "give {} to read it as {}, or {} for {}",
                        Key::Decimal.set("point"),
                        point,
                        Key::Decimal.set("comma"),
                        comma
                    ),
                )
            }
            (_, [None, None]) => Error::new(format!("{text} is not a number")).cure(message!(
                "correct it, or make it missing with {}{}",
                Key::Na,
                otherwise
            )),
            _ => Error::new(format!("{text} is not a number with the file's decimal mark")).cure(message!(
                "correct it, or give the mark with {}{}",
                Key::Decimal,
                otherwise
            )),
        }
    }
}

/// What becomes of the user's markers of a missing cell. Where 99 marks a missing value, sample 99 must keep its id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Markers {
    Blanked,
    Kept,
}

/// How a file writes numbers and missing cells.
#[derive(Debug, Clone, Default)]
pub(super) struct Spelling {
    /// `None` reads a point, but leaves `1,234` open.
    decimal: Option<Decimal>,
    /// The user's own markers of a missing cell.
    markers: Vec<String>,
    /// Those of them that are numbers, such as -999.
    marker_values: Vec<f64>,
    rules: Rules,
}

impl Spelling {
    /// Whether any number stands for a missing cell.
    pub fn blanks_numbers(&self) -> bool {
        !self.marker_values.is_empty()
    }

    pub fn new(decimal: Option<Decimal>, markers: &[String], rules: Rules) -> Self {
        let unmarked = Self { decimal, rules, ..Self::default() };
        let values = markers.iter().map(|marker| unmarked.cell(marker).pack());
        let mut marker_values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
        if rules.has(Correction::Values) {
            // A float32 column holds -999.9 as -999.9000244140625.
            let widened = |&marker: &f64| {
                Some(f64::from(marker as f32))
                    .filter(|&twin| twin != marker && level::as_typed(twin) == marker)
            };
            marker_values.extend(marker_values.iter().filter_map(widened).collect::<Vec<_>>());
        }
        let markers = markers.iter().map(|marker| marker.trim().to_owned()).collect();
        Self { markers, marker_values, ..unmarked }
    }

    pub fn has_decimal_comma(&self) -> bool {
        self.decimal == Some(Decimal::Comma)
    }

    fn is_marker(&self, text: &str) -> bool {
        self.markers.iter().any(|marker| marker == text.trim())
    }

    /// Whether a marker that is no number is among some stored text. It explains why a column of numbers was
    /// stored as text, so the column is then judged by its cells, as in a CSV file.
    pub fn explains_text(&self, texts: &[String]) -> bool {
        let is_word_marker = |text: &String| {
            !text.is_empty() && self.is_marker(text) && !matches!(Cell::plain(text.trim()), Cell::Number(_))
        };
        !self.markers.is_empty() && self.rules.has(Correction::Values) && texts.iter().any(is_word_marker)
    }

    /// Whether some levels are all durations, which Python hands over as text.
    pub fn are_durations(&self, levels: &[String]) -> bool {
        let is_duration = |text: &String| level::seconds(text).is_some();
        self.rules.has(Correction::Values) && !levels.is_empty() && levels.iter().all(is_duration)
    }

    /// The text for a cell that a file stores as text.
    pub fn text<'a>(&self, markers: Markers, text: Cow<'a, str>) -> Cow<'a, str> {
        let is_marked_number = || {
            self.blanks_numbers()
                && self.rules.has(Correction::Values)
                && self.marker_values.contains(&self.cell(&text).pack())
        };
        if markers == Markers::Blanked && (self.is_marker(&text) || is_marked_number()) {
            "".into()
        } else {
            text
        }
    }

    /// The text for a number that a file stores as one.
    pub fn text_of(&self, markers: Markers, value: f64) -> Cow<'static, str> {
        let is_blank = markers == Markers::Blanked && self.marker_values.contains(&value);
        if value.is_nan() || is_blank {
            return "".into();
        }
        exact(if self.rules.has(Correction::Values) { level::as_typed(value) } else { value }).into()
    }

    pub fn cell(&self, text: &str) -> Cell {
        let text = text.trim();
        match Cell::plain(text) {
            _ if self.is_marker(text) => return Cell::Missing,
            Cell::Number(_) if self.has_decimal_comma() && text.contains('.') => {}
            Cell::Word => {}
            cell => return cell,
        }
        let is_open = || text.contains(',') && number::parse(text, Decimal::Comma).is_some();
        match number::parse(text, self.decimal.unwrap_or(Decimal::Point)) {
            Some(_) if self.decimal.is_none() && is_open() => Cell::Ambiguous,
            Some(value) => Cell::Number(value),
            None if self.rules.has(Correction::Values) => {
                level::seconds(text).map_or(Cell::Word, Cell::Number)
            }
            None => Cell::Word,
        }
    }

    /// Makes the numbers that are markers missing, however they were spelled.
    pub fn blank(&self, values: &mut [f64]) {
        for marker in &self.marker_values {
            values.iter_mut().filter(|value| *value == marker).for_each(|value| *value = f64::NAN);
        }
    }
}

/// The numbers among the user's markers of a missing cell.
pub(crate) fn marked_numbers(markers: &[String], decimal: Option<Decimal>, rules: Rules) -> Vec<f64> {
    Spelling::new(decimal, markers, rules).marker_values
}

/// 1 for `true` and 0 for `false`, in any letter case.
pub(super) fn truth(text: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text)).map(|at| at as f64)
}

/// Text without its padding, and with each accent in its one composed form.
pub(super) fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}
