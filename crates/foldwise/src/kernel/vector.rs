//! Sums over slices, in an order that is the same on every processor.

use super::simd::vectorised;

/// Enough independent partial sums to hide the latency of an addition.
const LANES: usize = 16;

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
    first + values.iter().map(|value| value / count - first / count).sum::<f64>()
}

/// The sample variance.
pub fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() as f64 - 1.0)
}

/// The position of the largest value; the first of them on a tie.
pub fn largest(values: &[f64]) -> usize {
    (0..values.len()).reduce(|best, next| if values[next] > values[best] { next } else { best }).unwrap_or(0)
}
