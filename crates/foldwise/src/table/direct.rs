//! A scaled table's values to within rounding, in one loop over the stored cells and with no division.

use std::ops::Range;

use super::{Map, Op, Table};
use crate::kernel::Matrix;
use crate::kernel::simd::{prefetch, vectorised};

/// Each value is (stored cell − offset) × weight − center.
pub(crate) struct Direct<'a> {
    pub rows: Vec<&'a [f64]>,
    pub offsets: &'a [f64],
    pub weights: Vec<f64>,
    /// `None` for zeros.
    pub centers: Option<&'a [f64]>,
}

impl Table {
    /// `None` unless reading scales every stored column, and then at most moves it.
    pub(crate) fn direct(&self) -> Option<Direct<'_>> {
        let [offsets, scales] = Map::scaling(&self.maps, 0..self.width()).filter(|_| self.is_contiguous())?;
        let centers = match &self.maps[2..] {
            [] => None,
            [last] if last.op() == Op::Subtract => Some(last.operands()),
            _ => return None,
        };
        let mut weights = scales.to_vec();
        // With such scales, no sum of the stored differences, or of their squares, leaves the range of a float.
        let is_tame = vectorised(
            #[inline(always)]
            || {
                weights.iter_mut().for_each(|weight| *weight = weight.recip());
                scales.iter().fold(true, |all, &scale| all & (1e-100 < scale) & (scale < 1e100))
            },
        );
        let (cells, stride) = ((*self.cells).as_ref(), self.columns.stride());
        let rows = self.stored.iter().map(|row| &cells[row * stride..][..stride]).collect();
        is_tame.then_some(Direct { rows, offsets, weights, centers })
    }
}

impl Direct<'_> {
    /// Reads some columns of every row into `tile`.
    pub fn read(&self, columns: Range<usize>, tile: &mut Matrix) {
        const ROWS_AHEAD: usize = 3;
        tile.reshape(self.rows.len(), columns.len());
        let (offsets, weights) = (&self.offsets[columns.clone()], &self.weights[columns.clone()]);
        let centers = self
            .centers
            .map_or_else(|| vec![0.0; columns.len()], |centers| centers[columns.clone()].to_vec());
        vectorised(
            #[inline(always)]
            || {
                for (row, out) in tile.cells_mut().chunks_exact_mut(columns.len()).enumerate() {
                    if let Some(later) = self.rows.get(row + ROWS_AHEAD) {
                        prefetch(&later[columns.clone()]);
                    }
                    let (cells, operands) =
                        (&self.rows[row][columns.clone()], offsets.iter().zip(weights).zip(&centers));
                    for ((out, cell), ((offset, weight), center)) in out.iter_mut().zip(cells).zip(operands) {
                        *out = (cell - offset) * weight - center;
                    }
                }
            },
        );
    }

    /// The sum of the rows, each times its factor.
    pub fn combined(&self, factors: &[f64]) -> Vec<f64> {
        let (width, total) = (self.offsets.len(), factors.iter().sum::<f64>());
        let mut sums = vec![0.0; width];
        vectorised(
            #[inline(always)]
            || {
                let (sums, offsets) = (&mut sums[..width], &self.offsets[..width]);
                // Four rows at once keep several fetches going.
                for (rows, factors) in self.rows.chunks(4).zip(factors.chunks(4)) {
                    let row = |row: usize| &rows[row % rows.len()][..width];
                    let (a, b, c, d) = (row(0), row(1), row(2), row(3));
                    let [p, q, r, s] = std::array::from_fn(|row| factors.get(row).copied().unwrap_or(0.0));
                    for j in 0..width {
                        sums[j] += ((a[j] - offsets[j]) * p + (b[j] - offsets[j]) * q)
                            + ((c[j] - offsets[j]) * r + (d[j] - offsets[j]) * s);
                    }
                }
            },
        );
        sums.iter_mut().zip(&self.weights).for_each(|(sum, weight)| *sum *= weight);
        sums.iter_mut()
            .zip(self.centers.unwrap_or_default())
            .for_each(|(sum, center)| *sum -= total * center);
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Field;

    #[test]
    fn it_gives_what_reading_does() {
        let fields = (0..3).map(|column| Field::numeric(column.to_string())).collect();
        let cells: Vec<f64> = (0..21).map(|at| 1e9 + f64::from(at * at % 11)).collect();
        let maps = [(Op::Subtract, 1e9 + 4.0), (Op::Divide, 3.0), (Op::Subtract, 0.25), (Op::AtMost, 1.0)];
        let maps = maps.map(|(op, operand)| Map::new(op, vec![operand; 3]).unwrap());
        let stored = Table::from_rows(fields, 7, cells).unwrap().take(&[0, 2, 3, 5, 6]);
        for table in [2, 3].map(|count| stored.mapped(maps[..count].to_vec())) {
            let (direct, mut tile, factors) =
                (table.direct().unwrap(), Matrix::zeros(0, 0), [1.0, -2.0, 0.5, 3.0, 7.0]);
            direct.read(1..3, &mut tile);
            assert!((0..10).all(|at| (tile.cells()[at] - table.cell(at / 2, 1 + at % 2)).abs() < 1e-15));
            let sum = |column: usize| (0..5).map(|row| factors[row] * table.cell(row, column)).sum::<f64>();
            assert!(
                direct
                    .combined(&factors)
                    .iter()
                    .enumerate()
                    .all(|(column, ours)| (ours - sum(column)).abs() < 1e-14)
            );
        }
        assert!(stored.mapped(maps).direct().is_none());
    }
}
