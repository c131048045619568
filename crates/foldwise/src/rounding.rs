//! How far apart two results may be and still count as tied.
//!
//! Folds merge their sums in one order, `verify` adds them in another, and chunks in a third. A comparison
//! that the last bits decide would make the three disagree, so each such comparison allows this margin.

/// A share of a value's size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Tolerance(f64);

impl Tolerance {
    /// Far above the rounding error of a fit, and far below any difference that data could show.
    pub const ROUNDING: Self = Self(1e-10);
    /// Only equal values are tied.
    pub const EXACT: Self = Self(0.0);

    /// A margin only just above the rounding of one sum. It is for terms that an outlier can make far larger
    /// than the differences that matter.
    pub fn tight(self) -> Self {
        Self(self.0 * 1e-4)
    }

    /// The margin between values that were worked out from numbers of this `size`.
    pub fn of(self, size: f64) -> f64 {
        self.0 * size.abs().min(f64::MAX)
    }

    pub fn is_tied(self, a: f64, b: f64, size: f64) -> bool {
        a == b || (a - b).abs() <= self.of(size)
    }

    /// The value, or 0 if it is only what rounding left of numbers of this `size`.
    pub fn denoised(self, value: f64, size: f64) -> f64 {
        if value.abs() < self.of(size) { 0.0 } else { value }
    }

    /// The margin around one of some values that are to be put in order. It is tiny beside both the value and
    /// their `range`, so that neither small p-values nor large timestamps merge. Many values lie close
    /// together by chance, so it is also a hundredth of the usual margin.
    pub fn around(self, value: f64, range: f64) -> f64 {
        self.of(value.abs().min(range)) / 100.0
    }

    /// The margin around 0. Values on both sides of it may have been centred, which leaves noise in its place.
    pub fn around_zero(self, least: f64, greatest: f64) -> f64 {
        self.of(greatest.min(-least).max(0.0)) / 1_000.0
    }

    /// Makes ascending values equal where only rounding tells them apart.
    pub fn level<T>(self, ascending: &mut [T], value: impl Fn(&mut T) -> &mut f64) {
        let [first, .., last] = ascending else { return };
        let (least, mut above) = (*value(first), *value(last));
        let (range, noise) = (above - least, self.around_zero(least, above));
        for item in ascending.iter_mut().rev().map(value) {
            let own = if item.abs() < noise { 0.0 } else { *item };
            if above - own > self.around(above, range) {
                above = own;
            }
            *item = above;
        }
    }

    /// The position of the first value that is tied with the largest.
    pub fn first_largest(self, values: &[f64], size: f64) -> usize {
        let least = values.iter().copied().fold(f64::NEG_INFINITY, f64::max) - self.of(size);
        values.iter().position(|&value| value >= least).unwrap_or(0)
    }
}

/// Marks the `count` largest values. Those within the `margin` of the last to be taken are tied with it, and ties go to
/// the earlier.
pub(crate) fn mark_largest(values: &[f64], count: usize, margin: impl Fn(f64) -> f64) -> Vec<bool> {
    if count >= values.len() {
        return vec![true; values.len()];
    }
    let last = *values.to_vec().select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a)).1;
    let margin = margin(last);
    let is_clear = |value: f64| value - last > margin;
    let is_tied = |value: f64| value == last || last - value <= margin;
    let mut room = 0..count - values.iter().filter(|&&value| is_clear(value)).count();
    values.iter().map(|&value| is_clear(value) || (is_tied(value) && room.next().is_some())).collect()
}
