//! Whether a table starts with a column of ids.

use std::collections::HashSet;

use super::cell::Tally;
use super::grid::Grid;

/// The first column, if it has no name, is called `id`, is an index, or is text with no repeats.
pub(super) fn first_column_ids(grid: &dyn Grid) -> Option<Vec<String>> {
    let name = grid.names().first()?;
    if name.is_empty() || name.eq_ignore_ascii_case("id") || grid.is_index(0) {
        return Some(grid.ids(0));
    }
    let is_text =
        grid.is_text(0) || (!grid.is_numbers(0) && Tally::of(&grid.numbers(0)).is_text(grid.rows()));
    let are_distinct = |texts: &Vec<String>| texts.iter().collect::<HashSet<_>>().len() == texts.len();
    is_text.then(|| grid.ids(0)).filter(are_distinct)
}
