//! `id-feature`: a feature that looks like a row number or an id.

use std::collections::HashSet;

use super::FALSE_ALARMS;
use super::association::ln_factorial;
use crate::message::Key;
use crate::names::names_an_id;
use crate::summary::Moments;
use crate::table::Table;
use crate::warning::{Code, Warning};
use crate::words::{counted, listed};

const LEAST_ROWS: usize = 10;
/// The share of an id's values that differ. A few rows may be repeated.
const DISTINCT: f64 = 0.95;
/// The first rows rule out most columns.
const GLANCE: usize = 16;

pub(super) fn check(table: &Table, moments: &Moments) -> Option<Warning> {
    if table.rows() < LEAST_ROWS {
        return None;
    }
    let ids: Vec<usize> = (0..table.width()).filter(|&column| is_id(table, moments, column)).collect();
    // A table of ranks is no table of ids.
    if ids.is_empty() || (ids.len() > 3 && 2 * ids.len() > table.width()) {
        return None;
    }
    let message = message!(
        "An id or a row number may be among the features: {} ({}). If rows were entered in order of the \
         outcome, the model learns that order. Give it to {} or {}.",
        counted(ids.len(), "column"),
        listed(ids.iter().map(|&column| table.columns()[column].name()), 3),
        Key::Id,
        Key::Drop
    );
    Some(Warning::new(Code::IdFeature, message))
}

fn is_id(table: &Table, moments: &Moments, column: usize) -> bool {
    let (field, rows, cell) = (&table.columns()[column], table.rows(), table.lookup());
    let (values, least) = (|| (0..rows).map(|row| cell(row, column)), DISTINCT * rows as f64);
    let span = moments.max[column] - moments.min[column] + 1.0;
    if moments.count[column] < least || span < least || values().take(GLANCE).any(|value| value.fract() > 0.0)
    {
        return false;
    }
    // Among many columns of counts, a short run of rows can look numbered by chance.
    let is_unlikely = |ln_chance: f64| ln_chance + (table.width() as f64).ln() < FALSE_ALARMS.ln();
    let is_numbering =
        span <= rows as f64 * 1.1 && is_unlikely(ln_factorial(rows) - rows as f64 * (rows as f64).ln());
    let allowed = (rows as f64 - least) as usize;
    let ascends = || values().zip(values().skip(1)).filter(|(a, b)| a >= b).nth(allowed).is_none();
    // A table that is sorted by a measurement ascends too, but by uneven steps.
    let is_even =
        span <= 10.0 * rows as f64 || span - 1.0 == (cell(1, column) - cell(0, column)) * (rows - 1) as f64;
    let is_suspect = field.is_text()
        || is_numbering
        || names_an_id(field.name())
        || (is_even && is_unlikely(-ln_factorial(rows - allowed)) && ascends());
    let whole = || values().filter(|value| value.fract() == 0.0).map(f64::to_bits);
    is_suspect && whole().collect::<HashSet<_>>().len() as f64 >= least
}
