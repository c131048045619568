//! The time column: numbers as they are, and dates as days since 1970.

use foldwise::internal::Key;
use foldwise::internal::words::quoted;
use foldwise::{Error, Message, Result, message};

use super::DateOrder;
use super::cell::{Cell, Tally, date};
use super::grid::Grid;
use super::note::{Note, NoteKind};

pub(super) fn read(
    grid: &dyn Grid,
    column: usize,
    order: Option<DateOrder>,
    notes: &mut Vec<Note>,
) -> Result<Vec<f64>> {
    let (cells, texts) = (grid.numbers(column), grid.column(column));
    let at = |row: usize, error: Error| error.at(grid.place(row, column));
    if let Some(row) = cells.iter().position(|&cell| Cell::unpack(cell) == Cell::Missing) {
        return Err(at(row, Error::new("the row has no time").cure("fill it in, or remove the row")));
    }
    let tally = Tally::of(&cells);
    if !tally.is_text(cells.len()) {
        let fault = |row: usize| at(row, Cell::unpack(cells[row]).fault(&texts[row], Message::default()));
        return tally.first_fault.map(fault).map_or_else(|| Ok(cells.clone()), Err);
    }

    // Each order's dates, as far as it can read them.
    let under = |order| texts.iter().map_while(|text| date::parse(text, order)).collect::<Vec<_>>();
    let is_whole = |days: &[f64]| days.len() == texts.len();
    let not_a_date = |row: usize, cure: Message| {
        at(row, Error::new(format!("{} is not a date that fits this column", quoted(&texts[row]))).cure(cure))
    };
    if let Some(days) = order.map(under) {
        let cure = message!("check {}, or write it as 2020-12-31", Key::DateOrder);
        return if is_whole(&days) { Ok(days) } else { Err(not_a_date(days.len(), cure)) };
    }
    let (day_first, month_first) = (under(DateOrder::Dmy), under(DateOrder::Mdy));
    let (days, first) = match (is_whole(&day_first), is_whole(&month_first)) {
        (true, true) => match (0..texts.len()).find(|&row| day_first[row] != month_first[row]) {
            None if !is_short_year_first(&texts) => return Ok(day_first),
            row => {
                let row = row.unwrap_or(0);
                let problem =
                    format!("{} is ambiguous, and no other date shows the order", quoted(&texts[row]));
                let cure = message!(
                    "give {} if the day comes first, mdy if the month, or ymd if the year",
                    Key::DateOrder.set("dmy")
                );
                return Err(at(row, Error::new(problem).cure(cure)));
            }
        },
        (true, false) => (day_first, "day"),
        (false, true) => (month_first, "month"),
        (false, false) => match under(DateOrder::Ymd) {
            days if is_whole(&days) => (days, "year"),
            _ => {
                return Err(not_a_date(
                    day_first.len().max(month_first.len()),
                    "write it as 2020-12-31".into(),
                ));
            }
        },
    };
    let guess = format!("read the dates in {} with the {first} first", quoted(&grid.names()[column]));
    notes.push(Note::guess(NoteKind::DateOrder, guess, Key::DateOrder));
    Ok(days)
}

/// Whether dates such as `01/01/05`, on which the other two orders agree, could start with the year.
fn is_short_year_first(texts: &[String]) -> bool {
    let differs = |text: &String| {
        date::parse(text, DateOrder::Ymd).is_some_and(|days| Some(days) != date::parse(text, DateOrder::Dmy))
    };
    texts.iter().all(differs)
}
