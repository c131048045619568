//! Passes over a whole table, in cache-sized tiles.

use std::ops::Range;

use rayon::prelude::*;

use super::{Sparse, Table};
use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::parallel::{map_pieces, pieces};
use crate::kernel::simd::{prefetch, vectorised};
use crate::kernel::vector::all_finite;

/// A tile of this many cells (128 kB) stays in the second-level cache.
const TILE_CELLS: usize = 16_384;

/// A rectangle of cells, row by row.
pub(crate) struct Tile<'a> {
    pub width: usize,
    pub rows: Vec<&'a [f64]>,
    /// The next rows, if they are so short that the processor would not fetch them ahead by itself.
    ahead: Vec<&'a [f64]>,
}

impl<'a> Tile<'a> {
    pub fn of(cells: &'a Matrix) -> Self {
        Self {
            width: cells.columns(),
            rows: (0..cells.rows()).map(|row| cells.row(row)).collect(),
            ahead: Vec::new(),
        }
    }

    /// Starts fetching the next tile's rows at these positions, so that the wait overlaps the work on this one.
    #[inline(always)]
    pub fn fetch_ahead(&self, positions: Range<usize>) {
        for position in positions {
            if let Some(row) = self.ahead.get(position) {
                prefetch(row);
            }
        }
    }
}

impl Table {
    /// A rectangle of cells. They are read into `scratch`, unless they are stored just as they read.
    pub(crate) fn tile<'a>(
        &'a self,
        rows: Range<usize>,
        columns: Range<usize>,
        scratch: &'a mut Matrix,
    ) -> Tile<'a> {
        if self.is_mapped() || !self.is_contiguous() {
            self.read(rows, columns, scratch);
            return Tile::of(scratch);
        }
        checkpoint();
        let (cells, stride) = ((*self.cells).as_ref(), self.stride());
        let runs = |rows: Range<usize>, columns: Range<usize>| -> Vec<&[f64]> {
            self.stored[rows].iter().map(|row| &cells[row * stride..][columns.clone()]).collect()
        };
        let later = if columns.len() == stride { self.rows().min(rows.end + rows.len()) } else { rows.end };
        let ahead = runs(rows.end..later, columns.clone());
        Tile { width: columns.len(), rows: runs(rows, columns), ahead }
    }

    /// How many whole rows make a tile.
    pub(crate) fn tile_rows(&self) -> usize {
        (TILE_CELLS / self.width().max(1)).max(1)
    }

    /// Does `work` on tiles of whole rows in parallel, and returns the results in order.
    pub(crate) fn map_rows<T: Send>(&self, work: impl Fn(Range<usize>, &Matrix) -> T + Sync) -> Vec<T> {
        let spans = map_pieces(self.rows(), self.tile_rows() * 16, |span| {
            let mut tile = Matrix::zeros(0, 0);
            let one = |rows: Range<usize>| {
                self.read(rows.clone(), 0..self.width(), &mut tile);
                work(rows, &tile)
            };
            pieces(span, self.tile_rows()).map(one).collect::<Vec<_>>()
        });
        spans.into_iter().flatten().collect()
    }

    /// Does `work` on a scratch copy of each column in parallel, and returns the results in order.
    pub(crate) fn map_columns<T: Send>(&self, work: impl Fn(usize, &mut Vec<f64>) -> T + Sync) -> Vec<T> {
        // Never under a cache line's worth of columns, so that each line is fetched about once.
        let width = (TILE_CELLS / self.rows().max(1)).clamp(8, 256);
        let spans = map_pieces(self.width(), width, |span| {
            let mut columns = self.copy_columns(span.clone());
            span.zip(&mut columns).map(|(column, values)| work(column, values)).collect::<Vec<_>>()
        });
        spans.into_iter().flatten().collect()
    }

    /// A copy of each of a few columns.
    pub(crate) fn copy_columns(&self, span: Range<usize>) -> Vec<Vec<f64>> {
        let mut columns: Vec<Vec<f64>> = span.clone().map(|_| Vec::with_capacity(self.rows())).collect();
        let mut tile = Matrix::default();
        for rows in pieces(0..self.rows(), (TILE_CELLS / 4 / span.len().max(1)).max(32)) {
            self.read(rows, span.clone(), &mut tile);
            for (offset, column) in columns.iter_mut().enumerate() {
                column.extend(tile.cells().chunks_exact(span.len()).map(|row| row[offset]));
            }
        }
        columns
    }

    /// A copy of every cell.
    pub(crate) fn to_matrix(&self) -> Result<Matrix> {
        self.afford(self.rows(), self.width())?;
        let (mut matrix, height) = (Matrix::zeros(self.rows(), self.width()), self.tile_rows() * 16);
        matrix.cells_mut().par_chunks_mut((height * self.width()).max(1)).enumerate().for_each(
            |(piece, out)| {
                self.read_into(piece * height..self.rows().min((piece + 1) * height), 0..self.width(), out);
            },
        );
        Ok(matrix)
    }

    /// Of all the stored cells; NaN if any is missing.
    pub(super) fn largest_magnitude(&self) -> f64 {
        // As integers, magnitudes keep their order, and NaN is the largest.
        let most = |cells: &[f64]| {
            vectorised(
                #[inline(always)]
                || cells.iter().fold(0, |most: i64, cell| most.max(cell.abs().to_bits() as i64)),
            )
        };
        f64::from_bits((*self.cells).as_ref().par_chunks(TILE_CELLS).map(most).max().unwrap_or(0) as u64)
    }

    /// Whether the bound alone shows every cell to be finite. Maps are monotone, so its ends stand for all.
    fn is_plainly_finite(&self) -> bool {
        let mut ends =
            [-self.bound, self.bound].into_iter().map(|end| self.as_read(&vec![end; self.columns.stride()]));
        let is_worth_it = self.rows() * self.width() > 4 * self.columns.stride();
        self.bound.is_finite() && is_worth_it && ends.all(|ends| all_finite(&ends))
    }

    /// Where the first missing cell and the first infinite cell are.
    pub(crate) fn gaps(&self) -> Gaps {
        if self.is_plainly_finite() {
            return Gaps::default();
        }
        if let Some(Sparse { others, .. }) = self.sparse() {
            let Gaps { missing, infinite } = self.select(&others).gaps();
            let placed = |(row, column): (usize, usize)| (row, others[column]);
            return Gaps { missing: missing.map(placed), infinite: infinite.map(placed) };
        }
        let in_tile = |rows: Range<usize>, tile: &Matrix| {
            if all_finite(tile.cells()) {
                return Gaps::default();
            }
            let find = |test: fn(f64) -> bool| {
                let at = tile.cells().iter().position(|&value| test(value))?;
                Some((rows.start + at / tile.columns(), at % tile.columns()))
            };
            Gaps { missing: find(f64::is_nan), infinite: find(f64::is_infinite) }
        };
        self.map_rows(in_tile).into_iter().fold(Gaps::default(), |first, next| Gaps {
            missing: first.missing.or(next.missing),
            infinite: first.infinite.or(next.infinite),
        })
    }
}

/// The row and column of a table's first cell of each kind that is not a finite number.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Gaps {
    pub missing: Option<(usize, usize)>,
    pub infinite: Option<(usize, usize)>,
}
