//! What `predict` takes a cell to mean, spelled out for runtimes that cannot read it as foldwise does.

use foldwise::Field;
use foldwise::internal::Correction;
use foldwise::internal::words::exact;
use unicode_normalization::UnicodeNormalization;

use crate::model::Origin;
use crate::read::{DateOrders, level, level_name, marked_dates, marked_numbers};

/// What Unicode calls white space, as a class of a regular expression.
pub(super) const SPACE: &str = r"[\t-\r\x85\pZ]";

pub(super) struct Cells {
    /// Whether levels have one spelling, so that a table may hold another.
    is_respelled: bool,
    /// The user's markers of a missing cell, in each usual spelling.
    pub markers: Vec<String>,
    /// The numbers among them.
    pub missing_numbers: Vec<f64>,
    date_orders: DateOrders,
}

impl Cells {
    pub fn new(origin: &Origin) -> Self {
        let is_respelled = origin.rules.has(Correction::Values);
        let decimal = origin.parsed.as_ref().and_then(|parsed| parsed.form.decimal);
        let missing_numbers = marked_numbers(&origin.na, decimal, origin.rules);
        let mut markers: Vec<String> = origin.na.iter().map(|marker| marker.trim().to_owned()).collect();
        if is_respelled {
            for number in missing_numbers.iter().map(|&number| exact(number)) {
                markers.extend(level::spellings(&number).into_iter().chain([number]));
            }
            markers.sort_unstable();
            markers.dedup();
        }
        Self { is_respelled, markers, missing_numbers, date_orders: origin.date_orders.clone() }
    }

    /// The values that mark a missing cell in a feature that is not text. Those of dates are seconds since 1970.
    pub fn missing_values(&self, field: &Field) -> Vec<f64> {
        if !field.is_date() {
            return self.missing_numbers.clone();
        }
        let mut seconds = marked_dates(&self.markers, self.date_orders.get(field.name()).copied());
        seconds.dedup();
        seconds
    }

    /// The usual texts that have this level once they are trimmed. The empty level is a missing cell.
    pub fn spellings(&self, level: &str) -> Vec<String> {
        let mut spellings = vec![level.to_owned(), level.nfd().collect()];
        if level.is_empty() {
            spellings.extend_from_slice(&self.markers);
        } else if self.is_respelled {
            spellings.extend(level::spellings(level));
            spellings.extend(self.widened(level).map(exact));
            spellings.extend((level == "0").then(|| "-0.0".to_owned()));
        }
        spellings.sort_unstable();
        spellings.dedup();
        spellings
    }

    /// The other double that has this level, because it was once a float32: 0.10000000149011612 for `0.1`.
    pub fn widened(&self, level: &str) -> Option<f64> {
        let widened = f64::from(level.parse::<f32>().ok()?);
        let text = exact(widened);
        (self.is_respelled && text != level && level_name(&text) == level).then_some(widened)
    }
}
