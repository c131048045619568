//! Sorting, ranking and reading between ranks, for one list of values.

use crate::rounding::Tolerance;

/// An integer that sorts as the value does, with −0 before 0 and a missing value last.
#[inline(always)]
pub(crate) fn sort_key(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    if value.is_nan() { i64::MAX } else { bits ^ (((bits >> 63) as u64) >> 1) as i64 }
}

/// The value that has this key.
pub(crate) fn from_key(key: i64) -> f64 {
    f64::from_bits((key ^ (((key >> 63) as u64) >> 1) as i64) as u64)
}

/// Clears `values` of missing ones, and sorts the rest.
pub(crate) fn sort(values: &mut Vec<f64>) -> &[f64] {
    values.retain(|value| !value.is_nan());
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The values that are present, each with its position, lowest first. Those that are tied are made equal.
pub(crate) fn ascending(values: &[f64], tolerance: Tolerance) -> Vec<(f64, usize)> {
    let mut order: Vec<(f64, usize)> =
        values.iter().copied().zip(0..).filter(|(value, _)| !value.is_nan()).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    tolerance.level(&mut order, |(value, _)| value);
    order
}

/// Each value's rank from 1, with equal values sharing the mean of theirs. A missing value has none.
pub(crate) fn ranks(values: &[f64]) -> Vec<f64> {
    ranks_within(values, Tolerance::EXACT)
}

/// The same, for values that an earlier step may have rounded apart.
pub(crate) fn ranks_within(values: &[f64], tolerance: Tolerance) -> Vec<f64> {
    let (mut ranks, mut below) = (vec![f64::NAN; values.len()], 0);
    for tied in ascending(values, tolerance).chunk_by(|a, b| a.0 == b.0) {
        tied.iter().for_each(|&(_, at)| ranks[at] = below as f64 + (tied.len() + 1) as f64 / 2.0);
        below += tied.len();
    }
    ranks
}

/// The value at a rank from 0 that need not be whole, given the value at each whole one.
pub(crate) fn between_ranks(position: f64, mut at: impl FnMut(usize) -> f64) -> f64 {
    let (rank, fraction) = (position as usize, position - (position as usize) as f64);
    let below = at(rank);
    if fraction == 0.0 {
        return below;
    }
    let above = at(rank + 1);
    match above - below {
        gap if gap.is_finite() => below + gap * fraction,
        _ => below * (1.0 - fraction) + above * fraction,
    }
}

/// The value at a rank from 0 that need not be whole.
pub(crate) fn at_rank(sorted: &[f64], position: f64) -> f64 {
    between_ranks(position, |rank| sorted[rank])
}

/// The quantiles that cut sorted values into equal `parts`, ends included; for no parts, the median.
/// One that falls on a value is exactly that value.
pub(crate) fn even_quantiles(sorted: &[f64], parts: usize) -> Vec<f64> {
    let last = (sorted.len() - 1) as f64;
    let position = |part: usize| if parts == 0 { last / 2.0 } else { part as f64 * last / parts as f64 };
    (0..=parts).map(|part| at_rank(sorted, position(part))).collect()
}
