//! The level of a cell that the database stores as a number.
//!
//! Each type prints a number in its own way, such as `0.50` for a decimal and `1.0` for a double. So such
//! a cell is matched by its value, and given the text of its level.

use std::collections::{BTreeMap, BTreeSet};

use foldwise::Result;
use foldwise::internal::words::exact;

use super::Dialect;
use crate::export::cells::Cells;

/// Below this, a double holds every whole number and prints it in full.
const WHOLE: f64 = 1e15;

/// The number that a level spells, unless a double could take another code for it.
fn as_number(level: &str) -> Option<f64> {
    let is_safe = |number: &f64| number.abs() < WHOLE || (number.is_finite() && level.contains(['e', 'E']));
    level.parse().ok().filter(is_safe).map(|number| number + 0.0)
}

/// Each value's level. Of `250.1` and `250.10` it is the first, as for `predict`; of `020` and `0020`, none.
fn by_value<'a>(levels: &BTreeSet<&'a str>) -> impl Iterator<Item = (f64, &'a str)> {
    let mut spellings: BTreeMap<u64, Vec<&str>> = BTreeMap::new();
    for (number, level) in levels.iter().filter_map(|&level| Some((as_number(level)?, level))) {
        spellings.entry(number.to_bits()).or_default().push(level);
    }
    spellings.into_iter().filter_map(|(bits, all)| {
        let number = f64::from_bits(bits);
        let level = all.iter().find(|&&level| all.len() == 1 || level == exact(number))?;
        Some((number, *level))
    })
}

/// The text of `cell`, whether it is stored as text or as a number.
pub(super) fn text(cell: &str, levels: &BTreeSet<&str>, cells: &Cells, dialect: Dialect) -> Result<String> {
    let printed = format!("CAST({cell} AS TEXT)");
    let double = dialect.double();
    // By way of its text, a float32 gives the number that was typed. SQLite has none, and prints too few digits.
    let value = format!("CAST({} AS {double})", if dialect == Dialect::Sqlite { cell } else { &printed });
    let arm =
        |numbers: Vec<String>, then: &str| format!("WHEN {value} IN ({}) THEN {then} ", numbers.join(", "));

    let mut missing: Vec<String> =
        cells.missing_numbers.iter().map(|&marker| dialect.number(marker)).collect();
    missing.extend((dialect != Dialect::Sqlite).then(|| format!("CAST('NaN' AS {double})")));
    let mut arms = if missing.is_empty() { String::new() } else { arm(missing, "NULL") };
    // A whole number needs no arm of its own, which keeps a column of many codes quick.
    let is_plain = |&(number, level): &(f64, &str)| {
        number.fract() == 0.0 && number.abs() < WHOLE && level == exact(number)
    };
    for (number, level) in by_value(levels).filter(|pair| !is_plain(pair)) {
        let numbers = [number].into_iter().chain(cells.widened(level)).map(|number| dialect.number(number));
        arms += &arm(numbers.collect(), &dialect.text(level)?);
    }
    Ok(format!(
        "CASE WHEN {} THEN CASE {arms}\
         WHEN {value} = floor({value}) AND abs({value}) < {} THEN CAST(CAST({value} AS BIGINT) AS TEXT) \
         WHEN {printed} LIKE '%.%0' AND {printed} NOT LIKE '%e%' THEN rtrim(rtrim({printed}, '0'), '.') \
         ELSE {printed} END ELSE {printed} END",
        dialect.is_numeric(cell),
        dialect.number(WHOLE),
    ))
}
