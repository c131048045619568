//! Naming the levels of a text column, and reporting those that training never saw.

use std::sync::Arc;

use crate::formula::{Draft, Term};
use crate::summary::tally;
use crate::table::{Field, Table};
use crate::warning::{Finding, Unseen};

/// `column=level`, or `column_missing`.
pub(super) fn level_name(field: &Field, level: &str) -> Arc<str> {
    if level.is_empty() { format!("{}_missing", field.name()) } else { format!("{}={level}", field.name()) }
        .into()
}

/// As a formula, the value that goes with the cell's level, and whether it has one. Otherwise the first is 0.
pub(super) fn look_up<'a, 'b>(
    draft: &'a Draft,
    cell: Term<'a>,
    values: impl Iterator<Item = (&'b String, &'b f64)>,
) -> [Term<'a>; 2] {
    let (marks, values): (Vec<_>, Vec<f64>) =
        values.map(|(level, &value)| (cell.is_level(level).indicator(), value)).unzip();
    let sums = draft.picked(&marks, &[&values, &vec![1.0; values.len()]]);
    [sums[0], sums[1].above(0.5)]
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
