//! Telling that two rows have the same features, by their hashes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::summary::sort;
use crate::table::{Field, Table};
use crate::warning::Finding;

/// A saved model remembers at most this many rows, so that it stays quick to load.
const MOST_REMEMBERED: usize = 100_000;
const HEX_DIGITS: usize = 16;
/// Correlated columns agree more often than independent ones, by about this much at most.
const CORRELATION: f64 = 20.0;
/// Equal rows must outnumber the near misses by this much.
const NEAR_MARGIN: f64 = 2.0;

/// The finaliser of SplitMix64. Saved models hold these hashes, so it never changes.
fn mix(mut word: u64) -> u64 {
    word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

fn of_text(text: &str) -> u64 {
    text.bytes().fold(text.len() as u64, |hash, byte| mix(hash ^ u64::from(byte)).wrapping_add(1))
}

/// The hash of a cell of this column. It does not depend on the codes of the column's levels.
fn of_cells(field: &Field) -> impl Fn(f64) -> u64 + Sync + use<> {
    let key = of_text(field.name());
    let levels: Vec<u64> = field.levels().iter().map(|level| of_text(level)).collect();
    move |cell| match cell.is_nan() {
        true => mix(!key),
        false if levels.is_empty() => mix(key ^ (cell + 0.0).to_bits()),
        false => mix(key ^ levels[cell as usize]),
    }
}

/// Each row's hash, which is the sum of its cells', and so does not depend on the order of the columns.
pub(crate) fn of_rows(table: &Table) -> Vec<u64> {
    let columns: Vec<_> = table.fields().map(of_cells).collect();
    let of_row =
        |row: &[f64]| row.iter().zip(&columns).map(|(&cell, hash)| hash(cell)).fold(0, u64::wrapping_add);
    table.map_rows(|_, tile| (0..tile.rows()).map(|row| of_row(tile.row(row))).collect::<Vec<_>>()).concat()
}

/// The chance that two different samples have the same features, as [`is_past_coincidence`] takes it.
pub(crate) fn coincidence(table: &Table) -> f64 {
    let chance = if_independent(table);
    // Near misses allow for correlation already, so they need a smaller margin.
    if chance == 0.0 { 0.0 } else { chance.max(NEAR_MARGIN / CORRELATION * near_misses(table)) }
}

/// The chance that two samples differ in one given feature alone, for the feature where that is highest.
///
/// Where samples crowd together, as new customers on the basic plan do, such pairs are as common as equal
/// ones. A copied row has no such neighbours.
fn near_misses(table: &Table) -> f64 {
    const ROWS: usize = 20_000;
    /// A feature in which fewer pairs than this agree is a fine measurement. Rows that differ in it were
    /// never close to being equal, so they count for less.
    const COARSE: f64 = 0.01;
    let equal_pairs = |mut hashes: Vec<u64>| {
        hashes.sort_unstable();
        hashes.chunk_by(|a, b| a == b).map(|run| pairs(run.len())).sum::<f64>()
    };
    let sample = table.take(&table.some_rows(ROWS));
    let rows = of_rows(&sample);
    let equal = equal_pairs(rows.clone());
    let all = pairs(rows.len()).max(1.0);
    let chances = sample.map_columns(|column, values| {
        let cells: Vec<u64> = values.iter().copied().map(of_cells(&sample.columns()[column])).collect();
        let near = equal_pairs(rows.iter().zip(&cells).map(|(row, &cell)| row.wrapping_sub(cell)).collect());
        let agreeing = (equal_pairs(cells) - equal) / all;
        (near - equal) / all * (agreeing / COARSE).min(1.0)
    });
    chances.into_iter().fold(0.0, f64::max)
}

pub(crate) fn pairs(count: usize) -> f64 {
    count as f64 * count.saturating_sub(1) as f64 / 2.0
}

/// The chance that two different samples have the same features, were the columns independent.
fn if_independent(table: &Table) -> f64 {
    const ROWS: usize = 2_048;
    const NEGLIGIBLE: f64 = 1e-30;
    let sample = table.take(&table.some_rows(ROWS));
    let mut chance = 1.0;
    for column in 0..sample.width() {
        let mut values: Vec<f64> = (0..sample.rows()).map(|row| sample.cell(row, column)).collect();
        let present = sort(&mut values);
        let runs = present.chunk_by(|a, b| a == b).map(<[f64]>::len).chain([sample.rows() - present.len()]);
        chance *= runs.map(pairs).sum::<f64>().max(1.0) / pairs(sample.rows()).max(1.0);
        if chance < NEGLIGIBLE {
            return 0.0;
        }
    }
    chance
}

/// Whether `seen` equal pairs are too many for coincidence, which gives `expected` of them. A few
/// columns of codes repeat their rows in any cohort.
pub(crate) fn is_past_coincidence(seen: f64, expected: f64) -> bool {
    seen > CORRELATION * expected + 3.0 * (CORRELATION * expected).sqrt()
}

/// The hashes of a model's training rows.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Seen {
    /// Ascending, as 16 hexadecimal digits each.
    #[schemars(pattern("^([0-9a-f]{16})*$"))]
    hashes: String,
    /// The chance that a new sample has one of them.
    coincidence: f64,
}

impl Seen {
    /// `None` if equal rows would mean nothing.
    pub fn new(training: &Table) -> Option<Self> {
        let coincidence = coincidence(training) * training.rows().min(MOST_REMEMBERED) as f64;
        is_past_coincidence(1.0, coincidence).then(|| {
            let mut hashes = of_rows(training);
            hashes.sort_unstable();
            hashes.dedup();
            let hashes = hashes.iter().take(MOST_REMEMBERED).map(|hash| format!("{hash:016x}")).collect();
            Self { hashes, coincidence }
        })
    }

    /// Those of `rows` that repeat a training row. They have the columns that it was made from.
    pub fn repeated(&self, rows: &Table) -> Option<Finding> {
        let (known, _) = self.hashes.as_bytes().as_chunks::<HEX_DIGITS>();
        let is_known = |hash: u64| {
            let digits = format!("{hash:016x}");
            known.binary_search_by(|known| known[..].cmp(digits.as_bytes())).is_ok()
        };
        let repeats = of_rows(rows).into_iter().enumerate().filter(|&(_, hash)| is_known(hash));
        let ids: Vec<_> = repeats.map(|(row, _)| rows.id(row).into()).collect();
        let is_telling = is_past_coincidence(ids.len() as f64, self.coincidence * rows.rows() as f64);
        Finding::about(Finding::DuplicateRows, ids).filter(|_| is_telling)
    }
}
