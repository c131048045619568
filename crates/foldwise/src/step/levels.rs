//! The levels of a text column, by name. Its codes were given over all rows, so none may be learned.

use std::sync::Arc;

use crate::table::{Field, Table};
use crate::warning::{Code, Finding};

/// A value for each cell that a text column can hold.
pub(super) struct ByLevel<T>(Vec<T>);

impl<T> ByLevel<T> {
    /// A missing cell is the empty level.
    pub fn new<'a>(field: &'a Field, value: impl Fn(&'a str) -> T) -> Self {
        Self(field.levels().iter().map(String::as_str).chain([""]).map(value).collect())
    }

    fn slot(&self, cell: f64) -> usize {
        if cell.is_nan() { self.0.len() - 1 } else { cell as usize }
    }

    pub fn of(&self, cell: f64) -> &T {
        &self.0[self.slot(cell)]
    }
}

/// The levels that these cells hold and their counts, in sorted order, with the empty level last.
pub(super) fn tally<'a>(field: &'a Field, cells: &[f64]) -> Vec<(&'a str, usize)> {
    let mut counts = ByLevel::new(field, |level| (level, 0));
    for &cell in cells {
        let slot = counts.slot(cell);
        counts.0[slot].1 += 1;
    }
    counts.0.retain(|&(_, count)| count > 0);
    counts.0.sort_unstable_by_key(|&(level, _)| (level.is_empty(), level));
    counts.0
}

/// `column=level`, or `column_missing`.
pub(super) fn level_name(field: &Field, level: &str) -> Arc<str> {
    if level.is_empty() { format!("{}_missing", field.name()) } else { format!("{}={level}", field.name()) }
        .into()
}

/// Reports the levels in `rows` that are `unseen` in their column, and their `fate`.
pub(super) fn report(rows: &Table, unseen: impl Fn(usize, &str) -> bool + Sync, fate: &str) -> Finding {
    let text: Vec<usize> = (0..rows.width()).filter(|&column| rows.columns()[column].is_text()).collect();
    let names = rows.select(&text).map_columns(|at, cells| {
        let field = &rows.columns()[text[at]];
        let levels = tally(field, cells).into_iter().filter(|(level, _)| unseen(text[at], level));
        levels.map(|(level, _)| level_name(field, level)).collect::<Vec<_>>()
    });
    Finding { detail: fate.to_owned(), ..Finding::about(Code::UnseenCategory, names.into_iter().flatten()) }
}
