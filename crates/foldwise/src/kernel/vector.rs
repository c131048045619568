//! Small functions of slices. Their sums keep an order that is the same on every processor.

use super::simd::{greater, vectorised};

/// Enough independent partial sums to hide the latency of an addition.
pub const LANES: usize = 16;

/// Sums `term` over two slices of one length. Call it inside [`vectorised`].
#[inline(always)]
pub fn sum_pairs(left: &[f64], right: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let (left_runs, left_rest) = left.as_chunks::<LANES>();
    let (right_runs, right_rest) = right.as_chunks::<LANES>();
    let rest = left_rest.iter().zip(right_rest).fold(0.0, |sum, (&a, &b)| sum + term(a, b));
    if left_runs.is_empty() {
        return rest;
    }
    let mut sums = [0.0; LANES];
    for (a, b) in left_runs.iter().zip(right_runs) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    rest + sums.iter().sum::<f64>()
}

/// The inner product.
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    vectorised(
        #[inline(always)]
        || sum_pairs(left, right, |a, b| a * b),
    )
}

/// Adds `factor` times `values` to `sum`.
pub fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    vectorised(
        #[inline(always)]
        || sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value),
    );
}

/// Whether no value is missing or infinite. It has no early exit, so that it vectorises.
pub fn all_finite(values: &[f64]) -> bool {
    vectorised(
        #[inline(always)]
        || values.iter().fold(true, |all, value| all & value.is_finite()),
    )
}

/// The mean, summed about the first value so that equal values give exactly that value.
pub fn mean(values: &[f64]) -> f64 {
    let (first, count) = (values.first().copied().unwrap_or(f64::NAN), values.len() as f64);
    first
        + vectorised(
            #[inline(always)]
            || sum_pairs(values, values, |value, _| value / count - first / count),
        )
}

/// The sample variance.
pub fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() as f64 - 1.0)
}

/// The position of the largest value; the first of them on a tie.
pub fn largest(values: &[f64]) -> usize {
    // Carrying the value along saves each comparison a load that waits on the one before.
    let larger =
        |best: (usize, f64), next: (usize, f64)| std::hint::select_unpredictable(next.1 > best.1, next, best);
    values.iter().copied().enumerate().reduce(larger).map_or(0, |(at, _)| at)
}

/// The largest power of two within the largest magnitude. Dividing by it rounds nothing, and keeps
/// squares from overflowing or vanishing.
pub fn unit_of(values: &[f64]) -> f64 {
    let most = values.iter().fold(f64::MIN_POSITIVE, |most, value| greater(value.abs(), most));
    f64::from_bits(most.min(f64::MAX).to_bits() & (0x7ff << 52))
}

/// Gives the values that are present mean 0 and standard deviation 1, or if they are constant, zeros.
pub fn standardise(values: &mut [f64], ddof: f64) {
    let (unit, first) =
        (unit_of(values), values.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0));
    let sum = |values: &[f64], term: fn(f64) -> f64| {
        sum_pairs(values, values, |x, _| if x.is_nan() { 0.0 } else { term(x) })
    };
    values.iter_mut().for_each(|value| *value = *value / unit - first / unit);
    let (count, is_constant) = (sum(values, |_| 1.0), unit_of(values) <= 4.0 * f64::EPSILON);
    let mean = sum(values, |x| x) / count;
    values.iter_mut().for_each(|value| *value -= mean);
    let sd = if is_constant { f64::INFINITY } else { (sum(values, |x| x * x) / (count - ddof)).sqrt() };
    values.iter_mut().for_each(|value| *value = *value / sd + 0.0);
}

pub fn squared_distance(left: &[f64], right: &[f64]) -> f64 {
    vectorised(
        #[inline(always)]
        || sum_pairs(left, right, |a, b| (a - b) * (a - b)),
    )
}

/// The Euclidean distance, even where its square would overflow or vanish.
pub fn distance(left: &[f64], right: &[f64]) -> f64 {
    let squared = squared_distance(left, right);
    if (1e-250..1e250).contains(&squared) {
        return squared.sqrt();
    }
    let unit = unit_of(left).max(unit_of(right));
    sum_pairs(left, right, |a, b| (a / unit - b / unit).powi(2)).sqrt() * unit
}

/// The largest distance from `center`, and never 0: a unit in which no square overflows.
pub fn reach(values: &[f64], center: f64) -> f64 {
    values.iter().fold(f64::MIN_POSITIVE, |most, value| (value - center).abs().max(most))
}

/// The root mean square distance from `center`, even where the squares would overflow.
pub fn spread(values: &[f64], center: f64) -> f64 {
    values.iter().fold(0.0, |length: f64, value| length.hypot(value - center)) / (values.len() as f64).sqrt()
}

/// The number of floats from zero to this one, with its sign. Both zeros give 0.
pub fn ordinal(value: f64) -> i64 {
    let size = value.abs().to_bits() as i64;
    if value < 0.0 { -size } else { size }
}

/// Whether they ascend, with none twice, and lie under `count`.
pub fn are_positions(positions: &[usize], count: usize) -> bool {
    positions.is_sorted_by(|a, b| a < b) && positions.last().is_none_or(|&last| last < count)
}
