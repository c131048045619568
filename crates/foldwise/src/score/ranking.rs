//! The order of predictions, in which those that differ only by rounding are tied.

use crate::model::Gives;
use crate::rounding::Tolerance;
use crate::summary::{from_key, sort_key};

/// What decides whether two predictions are tied.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ties {
    pub tolerance: Tolerance,
    pub gives: Gives,
}

/// Rows in ascending order of a value, cut into runs of tied values.
pub(super) struct Ranking {
    rows: Vec<usize>,
    ends: Vec<usize>,
}

/// Each row's value and position, lowest first.
fn ascending(values: impl Iterator<Item = f64>) -> Vec<(f64, usize)> {
    // Single integers sort fastest, so each holds the high bits of a value's key, and then its row.
    let keys: Vec<i64> = values.map(sort_key).collect();
    let mask = keys.len().next_power_of_two() as i64 - 1;
    let mut packed: Vec<i64> = keys.iter().zip(0..).map(|(key, row)| key & !mask | row).collect();
    packed.sort_unstable();
    let row = |packed: &i64| (packed & mask) as usize;
    for alike in packed.chunk_by_mut(|a, b| (a ^ b) & !mask == 0).filter(|alike| alike.len() > 1) {
        alike.sort_unstable_by_key(|packed| keys[row(packed)]);
    }
    packed.iter().map(|packed| (from_key(keys[row(packed)]), row(packed))).collect()
}

fn quartiles(pairs: &[(f64, usize)]) -> [f64; 2] {
    [1, 3].map(|quarters| pairs.get(quarters * pairs.len() / 4).map_or(0.0, |pair| pair.0))
}

impl Ranking {
    /// Neighbours are tied if they are within the `margin` that the higher of them is given.
    fn new(pairs: Vec<(f64, usize)>, margin: impl Fn(f64) -> f64) -> Self {
        let mut ends = Vec::new();
        for (end, pair) in (1..).zip(pairs.windows(2)) {
            if pair[1].0 > pair[0].0 && pair[1].0 - pair[0].0 > margin(pair[1].0) {
                ends.push(end);
            }
        }
        ends.extend((!pairs.is_empty()).then_some(pairs.len()));
        Self { rows: pairs.into_iter().map(|(_, row)| row).collect(), ends }
    }

    /// Of one class's probabilities or decision values.
    pub fn of_class(values: impl Iterator<Item = f64>, Ties { tolerance, gives }: Ties) -> Self {
        let pairs = ascending(values);
        if gives != Gives::Decisions {
            // Probabilities near 0 or 1 are close together, yet their odds are far apart.
            return Self::new(pairs, |chance| tolerance.of(chance.min(1.0 - chance)));
        }
        let [low, high] = quartiles(&pairs);
        Self::new(pairs, |value| tolerance.of(value.abs().max(low.abs()).max(high.abs())))
    }

    /// Of true numbers, and of their predictions. Those are judged by the spread of the true ones, since a
    /// model that predicts a constant leaves nothing but rounding between its own. A much smaller prediction
    /// is judged by its own size, as the target may span many decades. One that is smaller than any true number
    /// but 0 may be what is left of a sum that cancels, and is judged by the smallest of those.
    pub fn of_numbers(truth: &[f64], predicted: &[f64], tolerance: Tolerance) -> [Self; 2] {
        let [truth, predicted] = [truth, predicted].map(|values| ascending(values.iter().copied()));
        let distinct: Vec<(f64, usize)> = truth.chunk_by(|a, b| a.0 == b.0).map(|equal| equal[0]).collect();
        let [low, high] = quartiles(&distinct);
        let sizes = distinct.iter().map(|(value, _)| value.abs()).filter(|&size| size > 0.0);
        let smallest = sizes.fold(f64::INFINITY, f64::min);
        let margin = |value: f64| {
            tolerance.of(value.abs().max(smallest).min(high - low)).max(tolerance.around_zero(low, high))
        };
        [Self::new(truth, |_| 0.0), Self::new(predicted, margin)]
    }

    /// The runs of tied rows, lowest first.
    pub fn ties(&self) -> impl DoubleEndedIterator<Item = &[usize]> {
        (0..self.ends.len())
            .map(|run| &self.rows[if run == 0 { 0 } else { self.ends[run - 1] }..self.ends[run]])
    }
}

#[cfg(test)]
mod tests {
    use super::ascending;

    #[test]
    fn values_that_differ_only_in_their_last_bits_are_put_in_order() {
        let near = |steps: u64| f64::from_bits(1_f64.to_bits() + steps);
        let values = [near(3), -near(1), near(0), 0.0, near(2), -near(2), near(1)];
        let rows: Vec<usize> = ascending(values.into_iter()).into_iter().map(|(_, row)| row).collect();
        assert_eq!(rows, [5, 1, 3, 2, 6, 4, 0]);
    }
}
