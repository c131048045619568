//! The levels of a text column, by name. Its codes were given over all rows, so none may be learned.

use crate::table::{Field, Table};

/// The levels that some cells hold and their counts, in sorted order, with the empty level last.
pub(crate) type Tally = Vec<(String, usize)>;

/// A value for each cell that a text column can hold.
pub(crate) struct ByLevel<T>(Vec<T>);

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

    pub fn of_mut(&mut self, cell: f64) -> &mut T {
        let slot = self.slot(cell);
        &mut self.0[slot]
    }

    pub fn map<U>(self, change: impl FnMut(T) -> U) -> ByLevel<U> {
        ByLevel(self.0.into_iter().map(change).collect())
    }
}

/// A [`Tally`] that borrows its names.
pub(crate) fn tally<'a>(field: &'a Field, cells: &[f64]) -> Vec<(&'a str, usize)> {
    let mut counts = ByLevel::new(field, |level| (level, 0));
    cells.iter().for_each(|&cell| counts.of_mut(cell).1 += 1);
    counts.0.retain(|&(_, count)| count > 0);
    counts.0.sort_unstable_by_key(|&(level, _)| (level.is_empty(), level));
    counts.0
}

/// Of each column.
pub(crate) fn tallies(table: &Table) -> Vec<Tally> {
    let owned = |(level, count): (&str, usize)| (level.to_owned(), count);
    table.map_columns(|column, cells| tally(&table.columns()[column], cells).into_iter().map(owned).collect())
}

/// Takes in the tally of other rows.
pub(crate) fn merge_tallies(ours: &mut Tally, theirs: Tally) {
    ours.extend(theirs);
    ours.sort_by(|(a, _), (b, _)| (a.is_empty(), a).cmp(&(b.is_empty(), b)));
    ours.dedup_by(|(later, more), (level, count)| {
        *count += if later == level { *more } else { 0 };
        later == level
    });
}
