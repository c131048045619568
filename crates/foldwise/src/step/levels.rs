//! Naming the levels of a text column, and reporting those that training never saw.

use std::sync::Arc;

use crate::summary::tally;
use crate::table::{Field, Table};
use crate::warning::{Finding, Unseen};

/// `column=level`, or `column_missing`.
pub(super) fn level_name(field: &Field, level: &str) -> Arc<str> {
    if level.is_empty() { format!("{}_missing", field.name()) } else { format!("{}={level}", field.name()) }
        .into()
}

/// Reports the levels in `rows` that their column's training rows lacked, and what became of them.
pub(super) fn report(
    rows: &Table,
    is_unseen: impl Fn(usize, &str) -> bool + Sync,
    result: Unseen,
) -> Option<Finding> {
    let text: Vec<usize> = (0..rows.width()).filter(|&column| rows.columns()[column].is_text()).collect();
    let names = rows.select(&text).map_columns(|at, cells| {
        let field = &rows.columns()[text[at]];
        let levels = tally(field, cells).into_iter().filter(|(level, _)| is_unseen(text[at], level));
        levels.map(|(level, _)| level_name(field, level)).collect::<Vec<_>>()
    });
    Finding::about(|names| Finding::UnseenLevels(names, result), names.into_iter().flatten())
}
