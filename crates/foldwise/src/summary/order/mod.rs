//! Quantiles: by selection for one set of rows, or for many sets from one ordering of them all.
//!
//! Every way reads the same two order statistics and interpolates alike, so they give the same bits. The
//! ordering counts rows, which is exact, so rows that a set leaves out leave nothing behind.

mod buckets;
mod ranks;

use self::buckets::Buckets;
use self::ranks::Ranks;
use super::sorted::{between_ranks, sort_key};
use crate::table::Table;

/// Up to this many rows, sorting every column whole is the faster way.
const MOST_RANKED: usize = 1_024;

/// What is known of the order of each column's values.
pub(crate) struct Order {
    table: Table,
    method: Method,
}

enum Method {
    Ranks(Ranks),
    Buckets(Buckets),
}

impl Order {
    /// The table has rows, and their number fits a `u32`.
    pub fn new(table: &Table) -> Self {
        let method = match table.rows() <= MOST_RANKED {
            true => Method::Ranks(Ranks::new(table)),
            false => Method::Buckets(Buckets::new(table)),
        };
        Self { table: table.clone(), method }
    }

    /// For each share, the quantile of each column of `part`, which must be an unmapped view of the table.
    pub fn quantiles(&self, part: &Table, shares: &[f64]) -> Vec<Vec<f64>> {
        let mut theirs = part.origins().iter().peekable();
        let included: Vec<bool> =
            self.table.origins().iter().map(|origin| theirs.next_if_eq(&origin).is_some()).collect();
        let columns: Vec<usize> = (0..part.width()).map(|column| part.columns().stored(column)).collect();
        let by_column = match &self.method {
            Method::Ranks(ranks) => ranks.quantiles(&self.table, &included, &columns, shares),
            Method::Buckets(buckets) => buckets.quantiles(&self.table, &included, &columns, shares),
        };
        let of_share = |share: usize| by_column.chunks_exact(shares.len()).map(|all| all[share]).collect();
        (0..shares.len()).map(of_share).collect()
    }
}

/// The type 7 quantiles of `values`, which it reorders and clears of missing values.
pub(crate) fn quantiles_of(values: &mut Vec<f64>, shares: &[f64]) -> Vec<f64> {
    values.retain(|value| !value.is_nan());
    let count = values.len();
    let mut at = |rank: usize| *values.select_nth_unstable_by_key(rank, |&value| sort_key(value)).1;
    let quantile =
        |share: &f64| if count == 0 { f64::NAN } else { between_ranks(share * (count - 1) as f64, &mut at) };
    shares.iter().map(quantile).collect()
}
