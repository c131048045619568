//! Count, extent, mean and variance, free of overflow, underflow and cancellation.

use serde::{Deserialize, Serialize};

use super::{Summary, chained};
use crate::kernel::simd::{greater, lesser, vectorised};
use crate::kernel::vector::ordinal;
use crate::table::{Sparse, Table, Tile};

/// This many rows are read side by side, along the columns, which is the way that memory is fastest.
const GROUP: usize = 4;
/// Keeps the first pass's sum finite. Being a power of two, it adds no rounding.
const DAMPING: f64 = 1.0 / 65_536.0;

/// The first two moments and the extent of each column, ignoring missing values.
///
/// `mean_offset` and `squares` are measured in a unit that follows from the column's own extent, so no
/// square overflows or underflows. The mean is held as a height above the minimum, so that merging
/// loses nothing to a large common offset.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Moments {
    pub count: Vec<f64>,
    pub min: Vec<f64>,
    pub max: Vec<f64>,
    /// The mean less the minimum.
    mean_offset: Vec<f64>,
    /// The sum of squared deviations from the mean.
    squares: Vec<f64>,
}

/// A power of two near the column's magnitude, and its reciprocal. Scaling by either is exact.
#[inline(always)]
fn unit(min: f64, max: f64) -> (f64, f64) {
    const EXPONENT: u64 = 0x7ff << 52;
    let bits = lesser(greater(greater(-min, max), 1e-300), 1e300).to_bits() & EXPONENT;
    (f64::from_bits(bits), f64::from_bits((2046 << 52) - bits))
}

#[inline(always)]
fn mean([count, min, max, mean_offset]: [f64; 4]) -> f64 {
    let (unit, inverse) = unit(min, max);
    if count == 0.0 { f64::NAN } else { (min * inverse + mean_offset) * unit }
}

#[inline(always)]
fn sd([freedom, min, max, squares]: [f64; 4]) -> f64 {
    if freedom > 0.0 { (squares / freedom).sqrt() * unit(min, max).0 } else { 0.0 }
}

impl Moments {
    /// The numbers that it holds for each column.
    pub const NUMBERS: usize = 5;

    pub fn width(&self) -> usize {
        self.count.len()
    }

    /// NaN if every value is missing.
    pub fn mean(&self, column: usize) -> f64 {
        mean([self.count[column], self.min[column], self.max[column], self.mean_offset[column]])
    }

    /// The standard deviation with `ddof` taken off the count; 0 if that leaves nothing.
    pub fn sd(&self, column: usize, ddof: f64) -> f64 {
        sd([self.count[column] - ddof, self.min[column], self.max[column], self.squares[column]])
    }

    pub fn means(&self) -> Vec<f64> {
        self.each(&self.mean_offset, 0.0, mean)
    }

    pub fn sds(&self, ddof: f64) -> Vec<f64> {
        self.each(&self.squares, ddof, sd)
    }

    /// What rounding in each column's mean is judged by: its spread, or the mean's own last few digits.
    pub fn sizes(&self) -> Vec<f64> {
        self.sds(0.0).into_iter().zip(self.means()).map(|(sd, mean)| sd.max(1e-5 * mean.abs())).collect()
    }

    /// A figure of each column's count less `ddof`, its extent, and its one of `moments`.
    fn each(&self, moments: &[f64], ddof: f64, figure: impl Fn([f64; 4]) -> f64) -> Vec<f64> {
        let mut figures = moments.to_vec();
        vectorised(
            #[inline(always)]
            || {
                for ((out, count), (&min, &max)) in
                    figures.iter_mut().zip(&self.count).zip(self.min.iter().zip(&self.max))
                {
                    *out = figure([count - ddof, min, max, *out]);
                }
            },
        );
        figures
    }

    /// The columns that are [`Self::is_constant`].
    pub fn constants(&self) -> Vec<usize> {
        // Usually every column is plainly far from it, which one vector loop shows.
        let all_vary = vectorised(
            #[inline(always)]
            || {
                let mut all = true;
                for (&min, &max) in self.min.iter().zip(&self.max) {
                    all &= max - min > 1e-14 * greater(-min, max) + 1e-300;
                }
                all
            },
        );
        (0..if all_vary { 0 } else { self.width() }).filter(|&column| self.is_constant(column)).collect()
    }

    /// `values`, with NaN for each column that is all missing.
    pub fn present(&self, values: &[f64]) -> Vec<f64> {
        values
            .iter()
            .zip(&self.count)
            .map(|(&value, &count)| if count == 0.0 { f64::NAN } else { value })
            .collect()
    }

    /// Whether the values span at most 4 units in the last place, or are all missing.
    pub fn is_constant(&self, column: usize) -> bool {
        self.count[column] == 0.0 || ordinal(self.max[column]).abs_diff(ordinal(self.min[column])) <= 4
    }

    /// Whether a column that varies has just two values: only then is its variance as large as its
    /// mean and extent allow, by the inequality of Bhatia and Davis.
    pub fn is_two_valued(&self, column: usize) -> bool {
        let inverse = unit(self.min[column], self.max[column]).1;
        let mean_offset = self.mean_offset[column];
        let most = mean_offset * (self.max[column] * inverse - self.min[column] * inverse - mean_offset);
        self.squares[column] >= (1.0 - 1e-9) * most * self.count[column]
    }

    pub fn select(&self, columns: &[usize]) -> Self {
        let pick = |values: &[f64]| columns.iter().map(|&column| values[column]).collect();
        Self {
            count: pick(&self.count),
            min: pick(&self.min),
            max: pick(&self.max),
            mean_offset: pick(&self.mean_offset),
            squares: pick(&self.squares),
        }
    }

    /// Those of the same rows as `view` reads them, if its maps only move and stretch. These must be
    /// of all its stored columns. The values' own rounding is not followed.
    pub fn as_read(&self, view: &Table) -> Option<Self> {
        let stretches = view.stretches()?;
        let mut read = view.columns().picks().map_or_else(|| self.clone(), |picks| self.select(picks));
        let min = view.as_read(&self.min);
        let max = view.as_read(&self.max);
        let is_sound = vectorised(
            #[inline(always)]
            || {
                let width = stretches.len();
                let [old_min, old_max, min, max] =
                    [&read.min, &read.max, &min, &max].map(|ends| &ends[..width]);
                let mean_offset = &mut read.mean_offset[..width];
                let squares = &mut read.squares[..width];
                let mut is_sound = true;
                for j in 0..width {
                    let ratio = unit(old_min[j], old_max[j]).0 * stretches[j] * unit(min[j], max[j]).1;
                    let ratio = if old_min[j] == old_max[j] { 1.0 } else { ratio };
                    is_sound &= (1e-100 < ratio) & (ratio < 1e100);
                    (mean_offset[j], squares[j]) = (mean_offset[j] * ratio, squares[j] * ratio * ratio);
                }
                is_sound
            },
        );
        is_sound.then_some(Self { min, max, ..read })
    }

    /// Those of indicators follow from their counts.
    fn of_sparse(table: &Table, Sparse { sets, others }: Sparse) -> Self {
        let rows = table.rows() as f64;
        let mut moments = Self::of(&table.select(&others));
        let mut columns = others;
        for set in sets {
            for (&[absent, present], ones) in set.values.iter().zip(set.counts()) {
                let absent = if ones == rows { present } else { absent };
                let present = if ones == 0.0 { absent } else { present };
                let min = absent.min(present);
                let max = absent.max(present);
                let inverse = unit(min, max).1;
                let span = max * inverse - min * inverse;
                let at_max = if present > absent { ones } else { rows - ones };
                moments.count.push(rows);
                moments.min.push(min);
                moments.max.push(max);
                moments.mean_offset.push(span * at_max / rows);
                moments.squares.push(span * span * ones * (rows - ones) / rows);
            }
            columns.extend(set.columns);
        }
        let mut order = vec![0; columns.len()];
        columns.iter().enumerate().for_each(|(position, &column)| order[column] = position);
        moments.select(&order)
    }

    /// The first of two passes over some rows. It leaves each column's damped sum in `centers`.
    #[inline(always)]
    fn add_extents<const N: usize>(&mut self, rows: &[&[f64]; N], centers: &mut [f64]) {
        let width = centers.len();
        let count = &mut self.count[..width];
        let min = &mut self.min[..width];
        let max = &mut self.max[..width];
        let rows: [&[f64]; N] = std::array::from_fn(|row| &rows[row][..width]);
        for j in 0..width {
            let mut own = [count[j], centers[j], min[j], max[j]];
            for row in rows {
                let is_missing = row[j].is_nan();
                own[0] += if is_missing { 0.0 } else { 1.0 };
                own[1] += if is_missing { 0.0 } else { row[j] * DAMPING };
                own[2] = lesser(row[j], own[2]);
                own[3] = greater(row[j], own[3]);
            }
            [count[j], centers[j], min[j], max[j]] = own;
        }
    }

    /// The second pass. `centers` are in each column's unit, whose reciprocal is in `inverses`.
    #[inline(always)]
    fn add_deviations<const N: usize>(&mut self, rows: &[&[f64]; N], centers: &[f64], inverses: &[f64]) {
        let width = centers.len();
        let mean_offset = &mut self.mean_offset[..width];
        let squares = &mut self.squares[..width];
        let inverses = &inverses[..width];
        let rows: [&[f64]; N] = std::array::from_fn(|row| &rows[row][..width]);
        for j in 0..width {
            let mut own = [mean_offset[j], squares[j]];
            for row in rows {
                let deviation = if row[j].is_nan() { 0.0 } else { row[j] * inverses[j] - centers[j] };
                own = [own[0] + deviation, own[1] + deviation * deviation];
            }
            [mean_offset[j], squares[j]] = own;
        }
    }
}

impl Summary for Moments {
    fn of(table: &Table) -> Self {
        match table.sparse().filter(|_| table.rows() > 0) {
            Some(sparse) => Self::of_sparse(table, sparse),
            None => Self::of_strips(table),
        }
    }

    /// By the corrected two-pass method of Chan, Golub and LeVeque.
    fn of_tile(tile: &Tile<'_>, _: &[usize]) -> Self {
        let width = tile.width;
        let [count, min, max, mean_offset, squares] =
            [0.0, f64::INFINITY, f64::NEG_INFINITY, 0.0, 0.0].map(|start| vec![start; width]);
        let mut moments = Self { count, min, max, mean_offset, squares };
        let mut scratch = vec![0.0; 2 * width];
        let (centers, inverses) = scratch.split_at_mut(width);
        let (groups, rest) = tile.rows.as_chunks::<GROUP>();
        vectorised(
            #[inline(always)]
            || {
                for (number, rows) in groups.iter().enumerate() {
                    tile.fetch_ahead(number * GROUP..number * GROUP + GROUP / 2);
                    moments.add_extents(rows, centers);
                }
                for &row in rest {
                    moments.add_extents(&[row], centers);
                }
                let Self { count, min, max, .. } = &moments;
                let count = &count[..width];
                let min = &min[..width];
                let max = &max[..width];
                let inverses = &mut inverses[..width];
                for j in 0..width {
                    inverses[j] = unit(min[j], max[j]).1;
                    centers[j] =
                        lesser(greater(centers[j] / count[j] / DAMPING, min[j]), max[j]) * inverses[j];
                }
                for (number, rows) in groups.iter().enumerate() {
                    tile.fetch_ahead(number * GROUP + GROUP / 2..(number + 1) * GROUP);
                    moments.add_deviations(rows, centers, inverses);
                }
                for &row in rest {
                    moments.add_deviations(&[row], centers, inverses);
                }
                let Self { count, min, mean_offset, squares, .. } = &mut moments;
                let count = &count[..width];
                let min = &min[..width];
                let mean_offset = &mut mean_offset[..width];
                let squares = &mut squares[..width];
                for j in 0..width {
                    let correction = mean_offset[j] / count[j];
                    squares[j] = greater(squares[j] - mean_offset[j] * correction, 0.0);
                    mean_offset[j] = greater(centers[j] - min[j] * inverses[j] + correction, 0.0);
                }
            },
        );
        moments
    }

    /// The pairwise update of Chan, Golub and LeVeque.
    fn merge(&mut self, other: &Self) {
        let width = self.width();
        vectorised(
            #[inline(always)]
            || {
                let [count, min, max, mean_offset, squares] =
                    [&mut self.count, &mut self.min, &mut self.max, &mut self.mean_offset, &mut self.squares]
                        .map(|values| &mut values[..width]);
                let [count_b, min_b, max_b, mean_offset_b, squares_b] =
                    [&other.count, &other.min, &other.max, &other.mean_offset, &other.squares]
                        .map(|values| &values[..width]);
                for j in 0..width {
                    let low = lesser(min_b[j], min[j]);
                    let high = greater(max_b[j], max[j]);
                    let inverse = unit(low, high).1;
                    let (a, a_squares) = rebased([min[j], max[j], mean_offset[j], squares[j]], low, inverse);
                    let (b, b_squares) =
                        rebased([min_b[j], max_b[j], mean_offset_b[j], squares_b[j]], low, inverse);
                    let total = count[j] + count_b[j];
                    let share = count_b[j] / greater(total, 1.0);
                    mean_offset[j] = a + (b - a) * share;
                    squares[j] = a_squares + b_squares + (b - a) * (b - a) * count[j] * share;
                    (count[j], min[j], max[j]) = (total, low, high);
                }
            },
        );
    }

    fn joined<'a>(strips: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            count: chained(strips.clone(), |strip| &strip.count),
            min: chained(strips.clone(), |strip| &strip.min),
            max: chained(strips.clone(), |strip| &strip.max),
            mean_offset: chained(strips.clone(), |strip| &strip.mean_offset),
            squares: chained(strips, |strip| &strip.squares),
        }
    }
}

/// One side's mean less `low`, and its squares, in the merged unit; zeros if it has no values.
#[inline(always)]
fn rebased([min, max, mean_offset, squares]: [f64; 4], low: f64, inverse: f64) -> (f64, f64) {
    let ratio = unit(min, max).0 * inverse;
    let mean_offset = min * inverse - low * inverse + mean_offset * ratio;
    let squares = squares * ratio * ratio;
    (if min <= max { mean_offset } else { 0.0 }, if min <= max { squares } else { 0.0 })
}
