//! The radial basis kernel, exp(−γ‖a − b‖²).

use std::ops::Range;

use crate::kernel::Matrix;
use crate::kernel::elementary::exprel;
use crate::kernel::simd::{lesser, vectorised};
use crate::kernel::vector::mean;
use crate::summary::Moments;

/// Vectors whose distances are summed side by side, in registers.
const BLOCK: usize = 32;

/// 1 / (columns × the variance of all cells), or 1 if they are all equal.
pub(super) fn usual_gamma(moments: &Moments) -> f64 {
    let means = moments.means();
    let overall = mean(&means);
    let total: f64 =
        means.iter().zip(moments.sds(0.0)).map(|(mean, sd)| sd * sd + (mean - overall).powi(2)).sum();
    if total > 0.0 { 1.0 / total } else { 1.0 }
}

/// Turns squared distances into the kernel's values. They are exact to rounding beside 1, the largest.
pub(super) fn fall_off(distances: &mut [f64], gamma: f64) {
    vectorised(
        #[inline(always)]
        || {
            for distance in distances {
                let exponent = lesser(gamma * *distance, 700.0);
                *distance = 1.0 - exponent * exprel(-exponent);
            }
        },
    );
}

/// Rows that other rows are measured against.
pub(super) struct Vectors {
    count: usize,
    width: usize,
    /// For each block of vectors, each column's values.
    blocks: Vec<[f64; BLOCK]>,
}

impl Vectors {
    pub fn new(rows: &Matrix) -> Self {
        let (count, width) = (rows.rows(), rows.columns());
        let mut blocks = vec![[0.0; BLOCK]; count.div_ceil(BLOCK) * width];
        for row in 0..count {
            let columns = blocks[row / BLOCK * width..].iter_mut().zip(rows.row(row));
            columns.for_each(|(column, &value)| column[row % BLOCK] = value);
        }
        Self { count, width, blocks }
    }

    /// The vectors' values, row by row.
    pub fn cells(&self) -> Vec<f64> {
        let cell = |row: usize, column: usize| self.blocks[row / BLOCK * self.width + column][row % BLOCK];
        Matrix::from_fn(self.count, self.width, cell).into_cells()
    }

    /// Differences are taken directly, so that nothing cancels and no row's value depends on its batch.
    pub fn squared_distances(&self, row: &[f64]) -> Vec<f64> {
        self.squared_distances_in(0..self.count, row)
    }

    /// To a span of the vectors, which starts at a block.
    pub fn squared_distances_in(&self, span: Range<usize>, row: &[f64]) -> Vec<f64> {
        assert_eq!(span.start % BLOCK, 0);
        let mut distances = Vec::with_capacity(span.len() + BLOCK);
        vectorised(
            #[inline(always)]
            || {
                for block in span.start / BLOCK..span.end.div_ceil(BLOCK) {
                    let mut sums = [0.0; BLOCK];
                    for (column, value) in self.blocks[block * self.width..].iter().zip(row) {
                        for lane in 0..BLOCK {
                            sums[lane] += (column[lane] - value) * (column[lane] - value);
                        }
                    }
                    distances.extend_from_slice(&sums);
                }
            },
        );
        distances.truncate(span.len());
        distances
    }
}
