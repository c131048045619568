//! Where the knots go unless they are given. The rules are those of `rcspline.eval` in Hmisc 4.8.

use crate::rounding::Tolerance;
use crate::summary::at_rank;

/// Hmisc allows 6, but then the fifth value from the top lies below the fifth from the bottom.
const LEAST_VALUES: usize = 12;
/// A value in this share of the rows is heavily tied. It is Hmisc's `fractied`.
const TIED_SHARE: f64 = 0.05;
/// With fewer values than this, the outer quantiles are too near the extremes.
const SMALL_SAMPLE: usize = 100;

/// About `wanted` knots for sorted values, unless there are not three different ones.
pub(super) fn default_knots(sorted: &[f64], wanted: usize, tolerance: Tolerance) -> Option<Vec<f64>> {
    let runs: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
    let [lowest, inner @ .., highest] = &runs[..] else { return None };
    if sorted.len() < LEAST_VALUES {
        return None;
    }
    let knots = if inner.len() <= wanted {
        inner.iter().map(|run| run[0]).collect()
    } else {
        let is_tied = |run: &[f64]| run.len() as f64 / sorted.len() as f64 >= TIED_SHARE;
        let only_ends_are_tied = !inner.iter().any(|run| is_tied(run));
        let mut rest = Rest { values: sorted, first: None, last: None };
        if only_ends_are_tied && is_tied(lowest) {
            let next = inner[0];
            rest.first = Some(next[0]);
            rest.values = &rest.values[lowest.len() + next.len()..];
        }
        if only_ends_are_tied && is_tied(highest) {
            let next = inner[inner.len() - 1];
            rest.last = Some(next[0]);
            rest.values = &rest.values[..rest.values.len() - highest.len() - next.len()];
        }
        rest.knots(wanted, tolerance)?.into_iter().chain(rest.first).chain(rest.last).collect()
    };
    Some(distinct(knots, tolerance)).filter(|knots| knots.len() >= 3)
}

/// The sorted values between the knots, if any, that lie next to tied ends.
struct Rest<'a> {
    values: &'a [f64],
    first: Option<f64>,
    last: Option<f64>,
}

impl Rest<'_> {
    fn quantile(&self, share: f64) -> f64 {
        at_rank(self.values, share * (self.values.len() - 1) as f64)
    }

    /// `count` of them, at evenly spaced shares.
    fn quantiles(&self, from: f64, to: f64, count: usize) -> Vec<f64> {
        (0..count).map(|at| self.quantile(from + (to - from) * at as f64 / (count - 1) as f64)).collect()
    }

    /// The knots besides `first` and `last`, of `wanted` in all.
    fn knots(&self, wanted: usize, tolerance: Tolerance) -> Option<Vec<f64>> {
        let outer = match wanted {
            ..=3 => 0.1,
            4..=6 => 0.05,
            _ => 0.025,
        };
        let count = wanted - usize::from(self.first.is_some()) - usize::from(self.last.is_some());
        if count == 1 {
            return Some(vec![self.quantile(0.5)]);
        }
        let different = |knots: &[f64]| distinct(knots.to_vec(), tolerance).len();
        let mut knots = self.quantiles(if count == 2 { 0.5 } else { outer }, 1.0 - outer, count);
        if different(&knots) < count.min(3) {
            knots = self.quantiles(outer, 1.0 - outer, 2 * count);
            if let Some(first) = self.first.filter(|_| different(&knots) < 3) {
                knots = match self.last {
                    Some(last) => vec![first, first.midpoint(last), last],
                    None => vec![first, self.quantile(0.5), self.quantile(1.0 - outer)],
                };
            }
            if different(&knots) < 3 {
                return None;
            }
        }
        if (5..SMALL_SAMPLE).contains(&self.values.len()) {
            if self.first.is_none() {
                knots[0] = self.values[4];
            }
            if self.last.is_none() {
                let fifth_highest = self.values[self.values.len() - 5];
                match knots.get_mut(count - 1) {
                    Some(knot) => *knot = fifth_highest,
                    None => knots.push(fifth_highest),
                }
            }
        }
        Some(knots)
    }
}

/// Ascending, with those that only rounding tells apart as one.
fn distinct(mut knots: Vec<f64>, tolerance: Tolerance) -> Vec<f64> {
    knots.sort_by(f64::total_cmp);
    knots.dedup_by(|later, earlier| *later - *earlier <= tolerance.of(later.abs().max(earlier.abs())));
    knots
}
