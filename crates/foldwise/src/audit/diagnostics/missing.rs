//! Which features lack values.

use crate::table::Table;

const LISTED: usize = 10;

/// The missing cells of a table.
#[derive(Debug, Clone)]
pub struct MissingValues {
    /// The number of features that lack any.
    pub features: usize,
    /// The number of rows that do.
    pub rows: usize,
    /// The features that lack most, and how many.
    pub worst: Vec<(String, usize)>,
}

impl MissingValues {
    /// `None` for a table in chunks, whose cells are not here.
    pub fn new(table: &Table) -> Option<Self> {
        let tiles = table.map_rows(|_, tile| {
            let rows = || {
                (0..tile.rows()).map(|row| tile.row(row)).filter(|row| row.iter().any(|cell| cell.is_nan()))
            };
            let columns = rows().flat_map(|row| (0..row.len()).filter(|&column| row[column].is_nan()));
            (rows().count(), columns.collect::<Vec<_>>())
        });
        let mut counts = vec![0; table.width()];
        tiles.iter().flat_map(|(_, columns)| columns).for_each(|&column| counts[column] += 1);
        let mut lacking: Vec<usize> = (0..counts.len()).filter(|&column| counts[column] > 0).collect();
        lacking.sort_by_key(|&column| std::cmp::Reverse(counts[column]));
        let worst = lacking
            .iter()
            .take(LISTED)
            .map(|&column| (table.columns()[column].name().to_owned(), counts[column]));
        let rows = tiles.iter().map(|(rows, _)| rows).sum();
        (table.width() > 0).then(|| Self { features: lacking.len(), rows, worst: worst.collect() })
    }
}
