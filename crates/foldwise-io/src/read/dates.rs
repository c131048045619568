//! Features of dates, for the step `dates`: as seconds since 1970, and as text again.

use std::collections::BTreeMap;

use chrono::DateTime;
use foldwise::internal::names::matching;
use foldwise::internal::{cells, levels, within_memory_limit};
use foldwise::{Field, Result, Table};

use super::cell::{Cell, date};
use super::date_order::Dated;
use super::features::{Feature, Kind};
use super::grid::Grid;
use super::note::Note;
use super::options::{DateOrder, Options};

/// The order in which each feature's dates were written, where that made a difference.
pub type DateOrders = BTreeMap<String, DateOrder>;

/// Whether most of the first levels of a column are dates.
pub(super) fn looks_like_dates(field: &Field) -> bool {
    const LEVELS: usize = 20;
    let is_date = |level: &&&String| {
        level.len() > 5
            && [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd]
                .iter()
                .any(|&order| date::parse(level, order).is_some())
    };
    let first: Vec<&String> = levels(field).iter().filter(|level| !is_missing(level)).take(LEVELS).collect();
    2 * first.iter().filter(is_date).count() > first.len()
}

fn is_missing(level: &str) -> bool {
    Cell::plain(level) == Cell::Missing
}

/// The table with dates in place of text, in each feature that must hold them, or that may and looks like them.
pub(super) fn convert(
    table: Table,
    (grid, features): (&dyn Grid, &[Feature]),
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<(Table, DateOrders)> {
    let may_be = |field: &Field| {
        options.dates.iter().any(|pattern| !matching(pattern, [field.name()].into_iter()).is_empty())
    };
    let holds_dates = |(slot, field): &(usize, &Field)| {
        features[*slot].kind == Kind::Dates || (may_be(field) && looks_like_dates(field))
    };
    let dated: Vec<(usize, &Field)> = table.fields().enumerate().filter(holds_dates).collect();
    let mut orders = DateOrders::new();
    if dated.is_empty() {
        return Ok((table, orders));
    }
    let mut all = cells(&table)?;
    let mut fields = Vec::from_iter(table.fields().cloned());
    let width = table.width();
    for (slot, field) in dated {
        let codes: Vec<usize> =
            (0..levels(field).len()).filter(|&code| !is_missing(&levels(field)[code])).collect();
        let texts: Vec<String> = codes.iter().map(|&code| levels(field)[code].clone()).collect();
        let first_row =
            |at: usize| (0..table.rows()).position(|row| all[row * width + slot] == codes[at] as f64);
        let place = |at: usize| grid.place(first_row(at).unwrap_or(0), features[slot].column);
        let order = options.date_order.or(options.trained_date_orders.get(field.name()).copied());
        let (days, order) = Dated { name: field.name(), texts: &texts, place: &place }.days(order, notes)?;
        orders.extend(order.map(|order| (field.name().to_owned(), order)));

        let mut seconds = vec![f64::NAN; levels(field).len()];
        // Days are not exact, and a whole hour must not become 59.9999 minutes.
        codes
            .iter()
            .zip(days)
            .for_each(|(&code, days)| seconds[code] = (days * 86_400_000.0).round() / 1_000.0);
        all.iter_mut()
            .skip(slot)
            .step_by(width)
            .filter(|cell| !cell.is_nan())
            .for_each(|cell| *cell = seconds[*cell as usize]);
        fields[slot] = features[slot].placed(Field::date(field.name()));
    }
    Ok((within_memory_limit(Table::from_rows(fields, table.rows(), all)?, options.max_memory), orders))
}

/// A date as text that every order reads alike.
pub(super) fn written(seconds: f64) -> String {
    let time =
        DateTime::from_timestamp_millis((seconds * 1_000.0).round() as i64).filter(|_| !seconds.is_nan());
    time.map_or(String::new(), |time| time.naive_utc().to_string())
}
