//! Quantiles: by selection for one set of rows, or from one sort for many.
//!
//! Both ways read the same two order statistics and interpolate alike, so they give the same bits.

use super::sorted::{between_ranks, sort_key};
use crate::kernel::parallel::map_pieces;
use crate::table::Table;

/// Each column's rows in ascending order of value.
pub(crate) struct Order {
    table: Table,
    columns: Vec<Sorted>,
}

struct Sorted {
    /// Rows with a value, in order, then the rows where it is missing.
    rows: Vec<u32>,
    present: usize,
}

impl Order {
    pub fn new(table: &Table) -> Self {
        let columns = table.map_columns(|_, values| {
            let mut pairs: Vec<(i64, u32)> = values.iter().map(|&value| sort_key(value)).zip(0..).collect();
            pairs.sort_unstable_by_key(|&(key, _)| key);
            let present = pairs.partition_point(|&(key, _)| key < i64::MAX);
            Sorted { rows: pairs.iter().map(|&(_, row)| row).collect(), present }
        });
        Self { table: table.clone(), columns }
    }

    /// For each share, the quantile of each column of `part`, which must be an
    /// unmapped view of the sorted table. Other rows are skipped, and their values never read.
    pub fn quantiles(&self, part: &Table, shares: &[f64]) -> Vec<Vec<f64>> {
        let mut theirs = part.origins().iter().peekable();
        let included: Vec<u8> = self
            .table
            .origins()
            .iter()
            .map(|origin| u8::from(theirs.next_if_eq(&origin).is_some()))
            .collect();
        let strips = map_pieces(part.width(), 65_536 / self.table.rows().max(1), |strip| {
            let mut quantiles = Vec::with_capacity(strip.len() * shares.len());
            for column in strip.map(|column| part.columns().stored(column)) {
                let Sorted { rows, present } = &self.columns[column];
                let mut walk = Walk { rows: &rows[..*present], included: &included, passed: 0, counted: 0 };
                let count = part.rows() - walk.count(&rows[*present..]);
                quantiles.extend(
                    shares.iter().map(|&share| {
                        quantile(count, share, |rank| self.table.cell(walk.row_at(rank), column))
                    }),
                );
            }
            quantiles
        });
        let by_column = strips.concat();
        (0..shares.len())
            .map(|first| by_column.iter().skip(first).step_by(shares.len()).copied().collect())
            .collect()
    }
}

/// A position in a column's order, which counts only the included rows.
struct Walk<'a> {
    rows: &'a [u32],
    included: &'a [u8],
    passed: usize,
    counted: usize,
}

impl Walk<'_> {
    fn count(&self, rows: &[u32]) -> usize {
        rows.iter().map(|&row| usize::from(self.included[row as usize])).sum()
    }

    fn row_at(&mut self, rank: usize) -> usize {
        if self.counted > rank + 1 {
            (self.passed, self.counted) = (0, 0);
        }
        // A stride of the rows still wanted cannot overshoot, and has no branch inside it.
        while self.counted <= rank {
            let stride = rank + 1 - self.counted;
            self.counted += self.count(&self.rows[self.passed..][..stride]);
            self.passed += stride;
        }
        self.rows[self.passed - 1] as usize
    }
}

/// The quantiles of `values`, which it reorders and clears of missing values.
pub(crate) fn quantiles_of(values: &mut Vec<f64>, shares: &[f64]) -> Vec<f64> {
    values.retain(|value| !value.is_nan());
    let count = values.len();
    let mut at = |rank: usize| *values.select_nth_unstable_by_key(rank, |&value| sort_key(value)).1;
    shares.iter().map(|&share| quantile(count, share, &mut at)).collect()
}

/// Hyndman and Fan's type 7 quantile of `count` values, given the value at each rank; NaN of none.
fn quantile(count: usize, share: f64, at: impl FnMut(usize) -> f64) -> f64 {
    if count == 0 { f64::NAN } else { between_ranks(share * (count - 1) as f64, at) }
}
