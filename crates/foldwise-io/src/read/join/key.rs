//! Choosing the column of a sheet, and the ids in the data, that a join goes by.

use super::ids::{Index, Matches};
use crate::read::cell::Cell;
use crate::read::grid::Grid;
use crate::read::names;

/// One way of pairing the data's samples with a sheet's rows.
pub(super) struct Pairing {
    /// The data's column of ids, unless they come from elsewhere.
    pub column: Option<usize>,
    pub ids: Vec<String>,
    pub sheet_column: usize,
    pub matches: Matches,
    /// The ids that match, times their share of all the ids. A count alone would let a sheet's row
    /// numbers match thousands of numbered genes as well as its sample names match the header.
    /// In a tie, words beat numbers.
    pub merit: (f64, bool),
}

/// The columns that `--id` names, if it names any here, or else `otherwise`.
fn named_or(grid: &dyn Grid, id: Option<&str>, otherwise: impl Iterator<Item = usize>) -> Vec<usize> {
    let named = id.map_or_else(Vec::new, |id| names::positions(grid.names(), id));
    if named.is_empty() { otherwise.collect() } else { named }
}

/// The best key between any of these lists of ids and any column of the sheet. The first wins a tie.
fn best(
    candidates: Vec<(Option<usize>, Vec<String>)>,
    sheet: &dyn Grid,
    id: Option<&str>,
) -> Option<Pairing> {
    let indexes: Vec<Index<'_>> = candidates.iter().map(|(_, ids)| Index::new(ids)).collect();
    let mut best: Option<Pairing> = None;
    for sheet_column in named_or(sheet, id, 0..sheet.width()) {
        let texts = sheet.ids(sheet_column);
        let (theirs, are_words) =
            (Index::new(&texts), texts.iter().any(|text| Cell::plain(text) == Cell::Word));
        for ((column, ids), ours) in candidates.iter().zip(&indexes) {
            let matches = ours.find_in(&theirs);
            let count = matches.iter().flatten().count() as f64;
            let merit = (count * count / ids.len() as f64, are_words);
            if count > 0.0 && best.as_ref().is_none_or(|best| merit > best.merit) {
                best = Some(Pairing { column: *column, ids: ids.clone(), sheet_column, matches, merit });
            }
        }
    }
    best
}

/// The best key for the names in a table's header.
pub(super) fn for_header(table: &dyn Grid, sheet: &dyn Grid, id: Option<&str>) -> Option<Pairing> {
    best(vec![(None, table.names().to_vec())], sheet, id)
}

/// The best key for a grid's rows: their known ids or else the first column, or a column that is
/// called `id` or has a namesake in the sheet.
pub(super) fn for_rows(
    grid: &dyn Grid,
    ids: Option<&[String]>,
    sheet: &dyn Grid,
    id: Option<&str>,
) -> Option<Pairing> {
    /// More namesakes than this are shared measurements, and not keys.
    const MOST: usize = 8;
    let is_likely = |&column: &usize| {
        let is_called = |name: &str| name.eq_ignore_ascii_case(&grid.names()[column]);
        (column == 0 && ids.is_none())
            || is_called("id")
            || sheet.names().iter().take(1_000).any(|name| is_called(name))
    };
    let columns = named_or(grid, id, (0..grid.width()).filter(is_likely).take(MOST));
    let known = ids.map(|ids| (None, ids.to_vec()));
    best(
        known.into_iter().chain(columns.into_iter().map(|column| (Some(column), grid.ids(column)))).collect(),
        sheet,
        id,
    )
}
