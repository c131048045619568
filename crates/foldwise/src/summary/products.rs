//! Centred cross-products of the features and a numeric outcome, computed once a block and merged.

use crate::kernel::Matrix;
use crate::kernel::linalg::add_square;
use crate::kernel::parallel::pieces;
use crate::kernel::simd::vectorised;
use crate::kernel::vector::add_scaled;
use crate::table::{Table, Tile};

const TILE_ROWS: usize = 256;
/// Sums of squares outside this range may have overflowed or underflowed along the way.
const SAFE: std::ops::Range<f64> = 1e-200..1e200;

/// The means and centred cross-products of some rows of [X y].
#[derive(Clone)]
pub(crate) struct Products {
    pub rows: f64,
    /// One of the rows. Means are held as offsets from it, so a large offset costs no digits.
    pivot: Vec<f64>,
    mean_offset: Vec<f64>,
    /// The lower triangle.
    pub sums: Matrix,
}

impl Products {
    pub fn means(&self) -> Vec<f64> {
        self.pivot.iter().zip(&self.mean_offset).map(|(pivot, mean_offset)| pivot + mean_offset).collect()
    }

    /// `None` if there are no rows. It runs on one thread.
    pub(super) fn of(table: &Table, y: &[f64]) -> Option<Self> {
        let mut cells = Matrix::zeros(0, 0);
        let mut tile = Matrix::zeros(0, 0);
        let tiles = pieces(0..table.rows(), TILE_ROWS).map(|rows| {
            Self::of_tile(&table.tile(rows.clone(), 0..table.width(), &mut cells), &y[rows], &mut tile)
        });
        tiles.reduce(|first, second| first.merged(&second))
    }

    fn of_tile(cells: &Tile<'_>, y: &[f64], tile: &mut Matrix) -> Self {
        let rows = cells.rows.len();
        let width = cells.width;
        let pivot = [cells.rows[0], &y[..1]].concat();
        let mut mean_offset = vec![0.0; width + 1];
        tile.reshape(rows, width + 1);
        vectorised(
            #[inline(always)]
            || {
                for (row, out) in tile.cells_mut().chunks_exact_mut(width + 1).enumerate() {
                    cells.fetch_ahead(row..row + 1);
                    for ((out, mean_offset), (cell, pivot)) in
                        out.iter_mut().zip(&mut mean_offset).zip(cells.rows[row].iter().zip(&pivot))
                    {
                        *out = cell - pivot;
                        *mean_offset += *out;
                    }
                    out[width] = y[row] - pivot[width];
                    mean_offset[width] += out[width];
                }
                mean_offset.iter_mut().for_each(|mean_offset| *mean_offset /= rows as f64);
                for out in tile.cells_mut().chunks_exact_mut(width + 1) {
                    out.iter_mut().zip(&mean_offset).for_each(|(out, mean_offset)| *out -= mean_offset);
                }
            },
        );
        let mut sums = Matrix::zeros(width + 1, width + 1);
        add_square(&mut sums, tile.transposed());
        Self { rows: rows as f64, pivot, mean_offset, sums }
    }

    /// The pairwise update of Chan, Golub and LeVeque.
    pub(super) fn merged(mut self, other: &Self) -> Self {
        let gap = |j: usize| (other.pivot[j] - self.pivot[j]) + (other.mean_offset[j] - self.mean_offset[j]);
        let gaps: Vec<f64> = (0..self.pivot.len()).map(gap).collect();
        let share = other.rows / (self.rows + other.rows);
        add_scaled(self.sums.cells_mut(), 1.0, other.sums.cells());
        for (i, gap) in gaps.iter().enumerate() {
            add_scaled(&mut self.sums.row_mut(i)[..=i], gap * self.rows * share, &gaps);
        }
        add_scaled(&mut self.mean_offset, share, &gaps);
        Self { rows: self.rows + other.rows, ..self }
    }

    /// The products of the same rows as `view` reads them, where it stretches each column by
    /// `stretches`. `None` if a column is constant, or too large or small to trust.
    pub(super) fn as_read(&self, view: &Table, mut stretches: Vec<f64>) -> Option<Self> {
        let y = self.pivot.len() - 1;
        let stored: Vec<usize> = (0..view.width()).map(|j| view.columns().stored(j)).chain([y]).collect();
        stretches.push(1.0);
        let sums = Matrix::from_fn(stored.len(), stored.len(), |i, j| {
            self.sums[(stored[i].max(stored[j]), stored[i].min(stored[j]))] * stretches[i] * stretches[j]
        });
        let is_safe =
            |(j, &at): (usize, &usize)| SAFE.contains(&self.sums[(at, at)]) && SAFE.contains(&sums[(j, j)]);
        stored.iter().enumerate().all(is_safe).then(|| Self {
            rows: self.rows,
            pivot: view.as_read(&self.pivot[..y]).into_iter().chain([self.pivot[y]]).collect(),
            mean_offset: stored
                .iter()
                .zip(&stretches)
                .map(|(&at, stretch)| self.mean_offset[at] * stretch)
                .collect(),
            sums,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::summary::LazyBlocks;
    use crate::table::{Column, Field, Map, Op, Outcome};

    const ROWS: usize = 1500;

    /// Small whole numbers, whose sums are exact.
    fn cell(row: usize, column: usize) -> f64 {
        ((row * row * (column + 2) + row) % 101) as f64
    }

    /// The first fold's products, where each feature is stored as `store` has it and read through `maps`.
    fn first_fold(store: fn(usize, f64) -> f64, maps: &[(Op, f64)]) -> Option<Products> {
        let column = |j: usize| {
            (format!("x{j}"), Column::Numbers((0..ROWS).map(|row| store(row, cell(row, j))).collect()))
        };
        let table = Table::from_columns((0..2).map(column)).unwrap();
        let outcome = Outcome::from_numbers((0..ROWS).map(|row| cell(row, 2)).collect()).unwrap();
        let held_out: Vec<Vec<usize>> = (0..3).map(|fold| (fold..ROWS).step_by(3).collect()).collect();
        let maps = maps.iter().filter_map(|&(op, operand)| Map::new(op, vec![operand; 2]));
        let view = table.take(&held_out[1..].concat()).mapped(maps);
        LazyBlocks::new(&table, Some(&outcome), &held_out)?.products(0, &view)
    }

    #[test]
    fn merged_products_survive_a_large_offset_and_wild_held_out_rows() {
        let store = |row: usize, cell: f64| if row.is_multiple_of(3) { 1e300 } else { 1e12 + 4.0 * cell };
        let products = first_fold(store, &[(Op::Subtract, 1e12), (Op::Divide, 4.0)]).unwrap();
        let sum = |term: &dyn Fn(usize) -> f64| (0..ROWS).filter(|row| row % 3 != 0).map(term).sum::<f64>();
        for i in 0..3 {
            assert!((products.means()[i] - sum(&|row| cell(row, i)) / 1000.0).abs() < 1e-12);
            for j in 0..=i {
                let [a, b] = [i, j].map(|column| sum(&|row| cell(row, column)));
                let expected = sum(&|row| cell(row, i) * cell(row, j)) - a * b / 1000.0;
                assert!((products.sums[(i, j)] - expected).abs() < 1e-8, "{i}, {j}");
            }
        }
    }

    #[test]
    fn products_of_some_columns_are_shared_only_where_that_pays() {
        let products = |[rows, folds]: [usize; 2], columns: &[usize]| {
            let fields = (0..5).map(|j| Field::numeric(j.to_string())).collect();
            let table = Table::from_rows(
                fields,
                rows,
                (0..5 * rows).map(|at| cell(at / 5, at % 5)).collect::<Vec<_>>(),
            )
            .unwrap();
            let outcome = Outcome::from_numbers((0..rows).map(|row| row as f64).collect()).unwrap();
            let held_out: Vec<Vec<usize>> =
                (0..folds).map(|fold| (fold..rows).step_by(folds).collect()).collect();
            let view = table.take(&held_out[1..].concat()).select(columns);
            let blocks = LazyBlocks::new(&table, Some(&outcome), &held_out)?;
            assert!(blocks.products(0, &view.take(&[0; 99])).is_none(), "these are other rows");
            blocks.products(0, &view)
        };
        // Four folds and six columns need 24 training rows, and a quarter of the 36 products.
        assert_eq!(products([32, 4], &[3, 1]).unwrap().means()[2], 16.0);
        assert!(products([31, 4], &[3, 1]).is_none() && products([32, 4], &[3]).is_none());
        assert!(products([1_000, 100], &[3]).is_some() && products([1_000, 101], &[3]).is_none());
    }

    #[test]
    fn what_products_cannot_follow_is_left_to_the_plain_path() {
        assert!(first_fold(|_, cell| cell, &[(Op::AtMost, 50.0)]).is_none());
        assert!(first_fold(|_, cell| cell * 1e200, &[(Op::Divide, 1e200)]).is_none());
        assert!(first_fold(|_, cell| cell * 1e-160, &[(Op::Divide, 1e-160)]).is_none());
    }
}
