//! The time column: numbers as they are, and dates as days since 1970.

use foldwise::{Error, Message, Result};

use super::Options;
use super::cell::{Cell, Tally};
use super::date_order::Dated;
use super::grid::Grid;
use super::note::Note;

pub(super) struct Times {
    pub values: Vec<f64>,
    pub are_dates: bool,
}

pub(super) fn read(
    grid: &dyn Grid,
    column: usize,
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<Times> {
    let cells = grid.numbers(column);
    let texts = grid.column(column);
    let at = |row: usize, error: Error| error.at(grid.place(row, column));
    if let Some(row) = cells.iter().position(|&cell| Cell::unpack(cell) == Cell::Missing) {
        return Err(at(row, Error::new("the row has no time").cure("fill it in, or remove the row")));
    }
    let tally = Tally::of(&cells);
    if !tally.is_text(cells.len()) {
        let fault = |row: usize| at(row, Cell::unpack(cells[row]).fault(&texts[row], Message::default()));
        return tally
            .first_fault
            .map(fault)
            .map_or_else(|| Ok(Times { values: cells.clone(), are_dates: false }), Err);
    }

    let column = Dated {
        name: &grid.names()[column],
        texts: &texts,
        place: &|row| grid.place(row, column),
        rules: options.rules,
    };
    let dates = column.read(options.date_order, notes)?.dates;
    Ok(Times { values: dates.iter().map(|date| date.days).collect(), are_dates: true })
}
