//! The kernel matrix of the training rows. A row is worked out when it is first wanted, since most
//! of those that are not support vectors never are. A cell has the same bits whether or not it was cached.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::radial::{Vectors, fall_off};
use crate::Result;
use crate::centred::{Centred, overflow};
use crate::kernel::Matrix;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::parallel::map_pieces;
use crate::kernel::vector::{add_scaled, all_finite, dot};

/// With more columns than this, one matrix product for all the rows is faster than a few by themselves.
pub(super) const FEW_COLUMNS: usize = 64;
/// The most cells that a narrow table's kernel caches. Its other rows are cheap to work out again.
const CACHED_CELLS: usize = 1 << 20;
/// This many of a narrow table's rows stay in the processor's cache while others are measured against them.
const TILE: usize = 256;

/// What the kernel's cells are worked out from.
enum Source<'a> {
    /// A narrow table's rows, and the same rows laid out to be measured against.
    Cells(Matrix, Vectors),
    /// The lower triangle of the rows' inner products.
    Gram(Matrix),
    /// Some rows of a kernel that caches all of its own.
    Part(&'a Kernel<'a>, &'a [usize]),
}

pub(super) struct Kernel<'a> {
    pub diagonal: Vec<f64>,
    source: Source<'a>,
    /// Each row's squared length.
    squares: Vec<f64>,
    /// `None` for the linear kernel.
    gamma: Option<f64>,
    cache: Vec<OnceLock<Vec<f64>>>,
    /// How many more rows may be cached, if not all may be.
    room: Option<AtomicUsize>,
}

impl<'a> Kernel<'a> {
    /// Linear if there is no `gamma`. Centring the rows changes no solution, and saves digits.
    pub fn new(features: &Centred, gamma: Option<f64>) -> Result<Self> {
        let kernel = if features.table.width() <= FEW_COLUMNS {
            Self::of_cells(features.table.to_matrix()?, gamma)
        } else {
            let gram = features.gram()?;
            let squares = (0..gram.rows()).map(|row| gram[(row, row)]).collect();
            Self::of(Source::Gram(gram), squares, gamma)
        };
        if all_finite(&[4.0 * kernel.squares.iter().sum::<f64>()]) { Ok(kernel) } else { Err(overflow()) }
    }

    fn of(source: Source<'a>, squares: Vec<f64>, gamma: Option<f64>) -> Self {
        let rows = squares.len();
        let diagonal = if gamma.is_some() { vec![1.0; rows] } else { squares.clone() };
        Self { diagonal, source, squares, gamma, cache: vec![OnceLock::new(); rows], room: None }
    }

    fn of_cells(cells: Matrix, gamma: Option<f64>) -> Self {
        let rows = cells.rows();
        let squares = (0..rows).map(|row| dot(cells.row(row), cells.row(row))).collect();
        let vectors = Vectors::new(&cells);
        let room = (rows * rows > CACHED_CELLS).then(|| AtomicUsize::new(CACHED_CELLS / rows));
        Self { room, ..Self::of(Source::Cells(cells, vectors), squares, gamma) }
    }

    /// The kernel among some of its rows.
    pub fn among<'b>(&'b self, rows: &'b [usize]) -> Kernel<'b> {
        match &self.source {
            Source::Cells(cells, _) if self.room.is_some() => {
                let cells = Matrix::from_fn(rows.len(), cells.columns(), |row, k| cells[(rows[row], k)]);
                Kernel::of_cells(cells, self.gamma)
            }
            _ => {
                let squares = rows.iter().map(|&row| self.squares[row]).collect();
                Kernel::of(Source::Part(self, rows), squares, self.gamma)
            }
        }
    }

    /// For work that reads every row many times.
    pub fn cached_whole(self) -> Self {
        Self { room: None, ..self }
    }

    fn len(&self) -> usize {
        self.diagonal.len()
    }

    fn work_out(&self, row: usize, span: Range<usize>) -> Vec<f64> {
        let (own, others) = (self.squares[row], &self.squares[span.clone()]);
        let mut cells: Vec<f64> = match &self.source {
            Source::Cells(cells, vectors) => vectors.squared_distances_in(span, cells.row(row)),
            Source::Gram(gram) => {
                let product = |other: usize| gram[(row.max(other), row.min(other))];
                span.map(|other| (own + self.squares[other] - 2.0 * product(other)).max(0.0)).collect()
            }
            Source::Part(whole, rows) => {
                let whole = whole.row(rows[row]);
                return rows[span].iter().map(|&other| whole[other]).collect();
            }
        };
        match self.gamma {
            Some(gamma) => fall_off(&mut cells, gamma),
            None => {
                cells.iter_mut().zip(others).for_each(|(cell, other)| *cell = (own + other - *cell) / 2.0)
            }
        }
        cells
    }

    pub fn row(&self, row: usize) -> Cow<'_, [f64]> {
        let takes_room =
            |room: &AtomicUsize| room.fetch_update(Relaxed, Relaxed, |n| n.checked_sub(1)).is_ok();
        let work_out = || self.work_out(row, 0..self.len());
        if self.cache[row].get().is_some() || self.room.as_ref().is_none_or(takes_room) {
            Cow::Borrowed(self.cache[row].get_or_init(work_out))
        } else {
            Cow::Owned(work_out())
        }
    }

    /// Adds each of these rows, times its factor, to `sums`.
    pub fn add_rows(&self, sums: &mut [f64], factors: &[(usize, f64)]) {
        if self.room.is_none() {
            return factors.iter().for_each(|&(row, factor)| add_scaled(sums, factor, &self.row(row)));
        }
        for (tile, sums) in sums.chunks_mut(TILE).enumerate() {
            checkpoint();
            let span = tile * TILE..tile * TILE + sums.len();
            for &(row, factor) in factors {
                match self.cache[row].get() {
                    Some(cached) => add_scaled(sums, factor, &cached[span.clone()]),
                    None => add_scaled(sums, factor, &self.work_out(row, span.clone())),
                }
            }
        }
    }

    /// The rows' mean squared distance from their centre, as the kernel measures it; 1 if they have none.
    pub fn variance(&self) -> f64 {
        let (rows, ones) = (self.len(), vec![1.0; self.len()]);
        let excess = |row: usize| self.diagonal[row] - dot(&self.row(row), &ones) / rows as f64;
        let variance =
            map_pieces(rows, 64, |span| span.map(excess).sum::<f64>()).iter().sum::<f64>() / rows as f64;
        if variance > 0.0 { variance } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_too_large_to_cache_gives_the_bits_of_one_that_is_cached() {
        let cells = Matrix::from_fn(1_100, 3, |row, column| libm::sin((row * 7 + column * row) as f64));
        let factors: Vec<(usize, f64)> = (0..1_100).step_by(9).map(|row| (row, row as f64 - 500.0)).collect();
        let some: Vec<usize> = (0..1_100).filter(|row| row % 40 != 3).collect();
        for gamma in [None, Some(0.3)] {
            let bounded = Kernel::of_cells(cells.clone(), gamma);
            let whole = Kernel::of_cells(cells.clone(), gamma).cached_whole();
            let sums = |kernel: &Kernel<'_>| {
                let mut sums = vec![1.0; 1_100];
                kernel.add_rows(&mut sums, &factors);
                sums
            };
            assert_eq!(sums(&bounded), sums(&whole));
            assert!((0..1_100).all(|row| bounded.row(row) == whole.row(row)));
            assert_eq!(bounded.cache.iter().flat_map(OnceLock::get).count(), CACHED_CELLS / 1_100);
            assert_eq!(sums(&bounded), sums(&whole));
            assert_eq!(bounded.among(&some).row(1_000), whole.among(&some).row(1_000));
        }
    }
}
