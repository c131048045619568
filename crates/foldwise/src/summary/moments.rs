//! Count, extent, mean and variance, free of overflow, underflow and cancellation.

use super::Summary;
use crate::kernel::Matrix;
use crate::kernel::simd::{greater, lesser, vectorised};

/// The first two moments and the extent of each column, ignoring missing values.
///
/// `lift` and `squares` are measured in a unit that follows from the column's own extent, so no
/// square overflows or underflows. The mean is held as a height above the minimum, so that merging
/// loses nothing to a large common offset.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Moments {
    pub count: Vec<f64>,
    pub min: Vec<f64>,
    pub max: Vec<f64>,
    /// The mean less the minimum.
    lift: Vec<f64>,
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

impl Moments {
    pub fn width(&self) -> usize {
        self.count.len()
    }

    /// NaN if every value is missing.
    pub fn mean(&self, column: usize) -> f64 {
        let (unit, inverse) = unit(self.min[column], self.max[column]);
        if self.count[column] == 0.0 {
            f64::NAN
        } else {
            (self.min[column] * inverse + self.lift[column]) * unit
        }
    }

    /// The standard deviation with `ddof` taken off the count; 0 if that leaves nothing.
    pub fn sd(&self, column: usize, ddof: f64) -> f64 {
        let (unit, _) = unit(self.min[column], self.max[column]);
        let freedom = self.count[column] - ddof;
        if freedom > 0.0 { (self.squares[column] / freedom).sqrt() * unit } else { 0.0 }
    }

    pub fn means(&self) -> Vec<f64> {
        (0..self.width()).map(|column| self.mean(column)).collect()
    }

    pub fn sds(&self, ddof: f64) -> Vec<f64> {
        (0..self.width()).map(|column| self.sd(column, ddof)).collect()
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
        let rank = |value: f64| (value.abs().to_bits() as i64) * if value < 0.0 { -1 } else { 1 };
        self.count[column] == 0.0 || rank(self.max[column]).abs_diff(rank(self.min[column])) <= 4
    }

    /// Whether a column that varies has just two values: only then is its variance as large as its
    /// mean and extent allow, by the inequality of Bhatia and Davis.
    pub fn is_two_valued(&self, column: usize) -> bool {
        let (inverse, lift) = (unit(self.min[column], self.max[column]).1, self.lift[column]);
        let most = lift * (self.max[column] * inverse - self.min[column] * inverse - lift);
        self.squares[column] >= (1.0 - 1e-9) * most * self.count[column]
    }

    pub fn select(&self, columns: &[usize]) -> Self {
        let pick = |values: &[f64]| columns.iter().map(|&column| values[column]).collect();
        Self {
            count: pick(&self.count),
            min: pick(&self.min),
            max: pick(&self.max),
            lift: pick(&self.lift),
            squares: pick(&self.squares),
        }
    }
}

impl Summary for Moments {
    /// The corrected two-pass method of Chan, Golub and LeVeque.
    fn of_tile(tile: &Matrix, _: &[usize]) -> Self {
        /// Keeps the first pass's sum finite. Being a power of two, it adds no rounding.
        const DAMPING: f64 = 1.0 / 65_536.0;
        let width = tile.columns();
        let [mut count, mut center, mut lift, mut squares] = std::array::from_fn(|_| vec![0.0; width]);
        let (mut min, mut max) = (vec![f64::INFINITY; width], vec![f64::NEG_INFINITY; width]);
        let mut inverse = vec![0.0; width];
        vectorised(
            #[inline(always)]
            || {
                let (count, center, inverse) =
                    (&mut count[..width], &mut center[..width], &mut inverse[..width]);
                let (min, max) = (&mut min[..width], &mut max[..width]);
                let (lift, squares) = (&mut lift[..width], &mut squares[..width]);
                for row in 0..tile.rows() {
                    let row = &tile.row(row)[..width];
                    for j in 0..width {
                        count[j] += if row[j].is_nan() { 0.0 } else { 1.0 };
                        center[j] += if row[j].is_nan() { 0.0 } else { row[j] * DAMPING };
                        min[j] = lesser(row[j], min[j]);
                        max[j] = greater(row[j], max[j]);
                    }
                }
                for j in 0..width {
                    inverse[j] = unit(min[j], max[j]).1;
                    let mean = lesser(greater(center[j] / count[j] / DAMPING, min[j]), max[j]);
                    center[j] = mean * inverse[j];
                }
                for row in 0..tile.rows() {
                    let row = &tile.row(row)[..width];
                    for j in 0..width {
                        let deviation = if row[j].is_nan() { 0.0 } else { row[j] * inverse[j] - center[j] };
                        lift[j] += deviation;
                        squares[j] += deviation * deviation;
                    }
                }
                for j in 0..width {
                    let correction = lift[j] / count[j];
                    squares[j] = greater(squares[j] - lift[j] * correction, 0.0);
                    lift[j] = greater(center[j] - min[j] * inverse[j] + correction, 0.0);
                }
            },
        );
        Self { count, min, max, lift, squares }
    }

    /// The pairwise update of Chan, Golub and LeVeque.
    fn merge(&mut self, other: &Self) {
        let width = self.width();
        vectorised(
            #[inline(always)]
            || {
                let [count, min, max, lift, squares] =
                    [&mut self.count, &mut self.min, &mut self.max, &mut self.lift, &mut self.squares]
                        .map(|values| &mut values[..width]);
                let [count_b, min_b, max_b, lift_b, squares_b] =
                    [&other.count, &other.min, &other.max, &other.lift, &other.squares]
                        .map(|values| &values[..width]);
                for j in 0..width {
                    let (low, high) = (lesser(min_b[j], min[j]), greater(max_b[j], max[j]));
                    let inverse = unit(low, high).1;
                    let (a, a_squares) = rebased([min[j], max[j], lift[j], squares[j]], low, inverse);
                    let (b, b_squares) = rebased([min_b[j], max_b[j], lift_b[j], squares_b[j]], low, inverse);
                    let total = count[j] + count_b[j];
                    let share = count_b[j] / greater(total, 1.0);
                    lift[j] = a + (b - a) * share;
                    squares[j] = a_squares + b_squares + (b - a) * (b - a) * count[j] * share;
                    (count[j], min[j], max[j]) = (total, low, high);
                }
            },
        );
    }

    fn append(&mut self, other: &Self) {
        self.count.extend(&other.count);
        self.min.extend(&other.min);
        self.max.extend(&other.max);
        self.lift.extend(&other.lift);
        self.squares.extend(&other.squares);
    }
}

/// One side's lift above `low` and its squares, in the merged unit; zeros if it has no values.
#[inline(always)]
fn rebased([min, max, lift, squares]: [f64; 4], low: f64, inverse: f64) -> (f64, f64) {
    let ratio = unit(min, max).0 * inverse;
    let (lift, squares) = (min * inverse - low * inverse + lift * ratio, squares * ratio * ratio);
    (if min <= max { lift } else { 0.0 }, if min <= max { squares } else { 0.0 })
}
