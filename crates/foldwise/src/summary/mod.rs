//! What steps learn from: summaries of columns, computed once a block of rows and merged.

mod blocks;
mod correlation;
mod lazy;
mod levels;
mod logs;
mod moments;
mod order;
mod products;
mod ranges;
mod sorted;
mod tails;

use std::ops::Range;

pub(crate) use blocks::{Blocks, block_count};
pub(crate) use correlation::correlations;
pub(crate) use lazy::LazyBlocks;
pub(crate) use levels::{ByLevel, Tally, merge_tallies, tallies, tally};
pub(crate) use logs::{LogSums, POWERS};
pub(crate) use moments::Moments;
pub(crate) use order::{Order, quantiles_of};
pub(crate) use products::Products;
pub(crate) use ranges::{InRange, KeyRange, RankSearch};
pub(crate) use sorted::{
    ascending, at_rank, between_ranks, even_quantiles, from_key, ranks, ranks_within, sort, sort_key,
};
pub(crate) use tails::Tails;

use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::parallel::{map_pieces, pieces, reduce};
use crate::table::{Outcome, Table, Tile};

const TILE_ROWS: usize = 64;
/// With a power of two, a column's cells would all compete for the same few places in the cache.
const TILE_COLUMNS: usize = 248;

/// A summary of each column. That of some rows can be merged with that of others, and there is no
/// way to take rows back out: a subtraction would leave their rounding errors behind.
pub(crate) trait Summary: Clone + Send + Sync + 'static {
    /// Summarises a tile. `rows` holds a number that identifies each of its rows.
    fn of_tile(tile: &Tile<'_>, rows: &[usize]) -> Self;

    /// Takes in the summary of other rows of the same columns.
    fn merge(&mut self, other: &Self);

    /// Joins the summaries of consecutive strips of columns.
    fn joined<'a>(strips: impl Iterator<Item = &'a Self> + Clone) -> Self;

    /// Summarises a table.
    fn of(table: &Table) -> Self {
        Self::of_strips(table)
    }

    /// The same, by reading every cell.
    fn of_strips(table: &Table) -> Self {
        Self::joined(map_pieces(table.width(), TILE_COLUMNS, |columns| Self::of_strip(table, columns)).iter())
    }

    /// The same on one thread.
    fn on_one_thread(table: &Table) -> Self {
        let strips = pieces(0..table.width(), TILE_COLUMNS)
            .map(|columns| Self::of_span(table, 0..table.rows(), columns));
        Self::joined(strips.collect::<Vec<_>>().iter())
    }

    /// Summarises some of its columns. The order of the merges depends on its number of rows alone.
    fn of_strip(table: &Table, columns: Range<usize>) -> Self {
        let leaf = |rows: Range<usize>| Self::of_span(table, rows, columns.clone());
        reduce(0..table.rows(), TILE_ROWS * 64, &leaf, &|first, second| merged(first, &second))
    }

    /// Summarises a rectangle, tile by tile.
    fn of_span(table: &Table, rows: Range<usize>, columns: Range<usize>) -> Self {
        let mut scratch = Matrix::default();
        let tiles = pieces(rows, TILE_ROWS).map(|rows| {
            Self::of_tile(&table.tile(rows.clone(), columns.clone(), &mut scratch), &table.origins()[rows])
        });
        tiles
            .reduce(|first, second| merged(first, &second))
            .unwrap_or_else(|| Self::of_tile(&Tile::of(&Matrix::zeros(0, columns.len())), &[]))
    }
}

/// The moments of each class's rows.
pub(crate) fn class_moments(table: &Table, outcome: &Outcome) -> Vec<Moments> {
    rows_by_class(outcome).iter().map(|rows| Moments::of(&table.take(rows))).collect()
}

pub(crate) fn rows_by_class(outcome: &Outcome) -> Vec<Vec<usize>> {
    let mut rows = vec![Vec::new(); outcome.class_counts().len()];
    (0..outcome.values().len()).for_each(|row| rows[outcome.class(row)].push(row));
    rows
}

/// Half of a value's distance from a centre. A whole distance could overflow.
pub(crate) fn half_deviation(value: f64, center: f64) -> f64 {
    (value / 2.0 - center / 2.0).abs()
}

/// That of each cell, from its column's centre.
pub(crate) fn half_deviations(table: &Table, centers: &[f64]) -> Result<Table> {
    let mut cells = table.to_matrix()?;
    let each = cells.cells_mut().iter_mut().zip(centers.iter().cycle());
    each.for_each(|(cell, &center)| *cell = half_deviation(*cell, center));
    Ok(table.with_cells(table.fields().cloned().collect(), cells))
}

/// One figure of each strip's columns, end to end.
fn chained<'a, S: 'a>(strips: impl Iterator<Item = &'a S>, figure: fn(&S) -> &[f64]) -> Vec<f64> {
    strips.map(figure).collect::<Vec<_>>().concat()
}

fn merged<S: Summary>(mut first: S, second: &S) -> S {
    first.merge(second);
    first
}

#[cfg(test)]
mod tests;
