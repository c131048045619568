//! Features of dates, for the step `dates`: as seconds since 1970, and as text again.

use std::collections::BTreeMap;

use chrono::DateTime;
use foldwise::internal::words::listed;
use foldwise::internal::{cells, levels, within_memory_limit};
use foldwise::{Field, Result, Table};

use super::cell::Cell;
use super::cell::date::{self, Date};
use super::date_order::{Dated, Reading};
use super::features::{Feature, Kind};
use super::grid::Grid;
use super::note::{Note, NoteKind};
use super::options::{DateOrder, Options};

/// The order in which each feature's dates were written, where that made a difference.
pub type DateOrders = BTreeMap<String, DateOrder>;

/// What pandas writes for a missing date or duration.
pub(crate) const NO_DATE: &str = "NaT";

/// Whether most of the first of these texts are dates. Digits alone are as likely to be a code.
pub(super) fn look_like_dates(texts: &[String]) -> bool {
    const TEXTS: usize = 20;
    let is_date = |text: &&&String| {
        text.len() > 5
            && !text.bytes().all(|byte| byte.is_ascii_digit())
            && [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd]
                .iter()
                .any(|&order| date::parse(text, order).is_some())
    };
    let first: Vec<&String> = texts.iter().filter(|text| !is_missing(text)).take(TEXTS).collect();
    2 * first.iter().filter(is_date).count() > first.len()
}

pub(super) fn is_missing(text: &str) -> bool {
    Cell::plain(text) == Cell::Missing || text.eq_ignore_ascii_case(NO_DATE)
}

/// The dates among the user's markers of a missing cell, as seconds since 1970.
pub(crate) fn marked_dates(markers: &[String], order: Option<DateOrder>) -> Vec<f64> {
    markers.iter().filter_map(|marker| date::parse_alone(marker.trim(), order)).map(Date::seconds).collect()
}

/// The table with dates in place of text, in each feature that must hold them, or that may and looks like them.
pub(super) fn convert(
    table: Table,
    grid: &dyn Grid,
    features: &[Feature],
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<(Table, DateOrders)> {
    let mut orders = DateOrders::new();
    if options.dates.is_empty() && features.iter().all(|feature| feature.kind != Kind::Dates) {
        return Ok((table, orders));
    }
    let mut fields: Vec<Field> = table.fields().cloned().collect();
    let is_taken = options.dates.takes(fields.clone());
    let is_named = |slot: usize| features[slot].kind == Kind::Dates;
    let holds_dates = |&(slot, field): &(usize, &Field)| {
        is_named(slot) || (is_taken[slot] && look_like_dates(levels(field)))
    };
    let dated: Vec<(usize, &Field)> = table.fields().enumerate().filter(holds_dates).collect();
    if dated.is_empty() {
        return Ok((table, orders));
    }
    let guessed: Vec<&str> =
        dated.iter().filter(|(slot, _)| !is_named(*slot)).map(|(_, field)| field.name()).collect();
    if !guessed.is_empty() {
        let guess =
            format!("read {} as dates; to choose the columns, give `dates` an on=", listed(guessed, 8));
        notes.push(Note::new(NoteKind::Remark, guess));
    }

    let mut all = cells(&table)?;
    let width = table.width();
    for (slot, field) in dated {
        let codes: Vec<usize> =
            (0..levels(field).len()).filter(|&code| !is_missing(&levels(field)[code])).collect();
        let texts: Vec<String> = codes.iter().map(|&code| levels(field)[code].clone()).collect();
        let first_row =
            |at: usize| (0..table.rows()).position(|row| all[row * width + slot] == codes[at] as f64);
        let place = |at: usize| grid.place(first_row(at).unwrap_or(0), features[slot].column);
        let column = Dated { name: field.name(), texts: &texts, place: &place, rules: options.rules };
        let order = options.date_order.or(options.trained.date_orders.get(field.name()).copied());
        let Reading { dates, order } = column.read(order, notes)?;
        orders.extend(order.map(|order| (field.name().to_owned(), order)));

        // A marker covers every spelling of its date, as it does of a number.
        let markers = marked_dates(&options.na, order);
        let mut seconds = vec![f64::NAN; levels(field).len()];
        for (&code, date) in codes.iter().zip(dates).filter(|(_, date)| !markers.contains(&date.seconds())) {
            seconds[code] = date.seconds();
        }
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
