//! Finding the values that lie beyond the training range.

use std::ops::Range;

use super::half_gap;
use crate::kernel::Matrix;
use crate::kernel::parallel::{pieces, reduce};
use crate::table::Table;

/// The values of one row, or of one column, that lie beyond the training range.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Excess {
    pub count: usize,
    /// The furthest of them.
    pub row: usize,
    pub column: usize,
    /// Its distance from the range, in training standard deviations. Below the range it is negative.
    pub sds: f64,
}

impl Excess {
    fn add(&mut self, other: Self) {
        let furthest = if self.count == 0 || other.sds.abs() > self.sds.abs() { other } else { *self };
        *self = Self { count: self.count + other.count, ..furthest };
    }
}

/// The rows, and then the columns, that have such values. A range of NaN holds every value.
pub(super) fn find(rows: &Table, [min, max, sd]: [&[f64]; 3]) -> [Vec<Excess>; 2] {
    let leaf = |span: Range<usize>| {
        let (mut by_row, mut by_column) = (Vec::new(), vec![Excess::default(); rows.width()]);
        let mut tile = Matrix::zeros(0, 0);
        for piece in pieces(span, rows.tile_rows()) {
            rows.read(piece.clone(), 0..rows.width(), &mut tile);
            for (offset, row) in piece.enumerate() {
                let mut of_row = Excess::default();
                let cells = tile.row(offset).iter().zip(min.iter().zip(max)).enumerate();
                for (column, (&value, (&min, &max))) in
                    cells.filter(|(_, (value, (min, max)))| (value < min) | (value > max))
                {
                    let sds = half_gap(value, if value < min { min } else { max }) / sd[column] * 2.0;
                    let excess = Excess { count: 1, row, column, sds: sds.clamp(f64::MIN, f64::MAX) };
                    of_row.add(excess);
                    by_column[column].add(excess);
                }
                by_row.extend((of_row.count > 0).then_some(of_row));
            }
        }
        [by_row, by_column]
    };
    let merge = |[mut by_row, mut by_column]: [Vec<Excess>; 2], [more_rows, more]: [Vec<Excess>; 2]| {
        by_row.extend(more_rows);
        by_column.iter_mut().zip(more).for_each(|(excess, more)| excess.add(more));
        [by_row, by_column]
    };
    let [by_row, by_column] = reduce(0..rows.rows(), (64 * rows.tile_rows()).max(256), &leaf, &merge);
    [by_row, by_column.iter().filter(|excess| excess.count > 0).copied().collect()]
}
