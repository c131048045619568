//! Predicted against true values.

use super::Pooled;

const MOST_POINTS: usize = 2_000;
const WORST: usize = 20;

/// Evenly spaced rows in order of their error, and the worst at each end, which a sample would miss.
pub(super) fn predicted(Pooled { truth, values, .. }: &Pooled) -> Vec<[f64; 2]> {
    let mut points: Vec<[f64; 2]> =
        truth.values().iter().zip(values.cells()).map(|(&truth, &predicted)| [truth, predicted]).collect();
    points.sort_unstable_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    let (count, stride) = (points.len(), points.len().div_ceil(MOST_POINTS));
    let is_kept = |&(at, _): &(usize, [f64; 2])| at % stride == 0 || at < WORST || at + WORST >= count;
    points.into_iter().enumerate().filter(is_kept).map(|(_, point)| point).collect()
}
