//! The order of predictions, in which those that differ only by rounding are tied.

use crate::model::Gives;
use crate::rounding::Tolerance;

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
    let mut pairs: Vec<(f64, usize)> = values.zip(0..).collect();
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    pairs
}

fn quartiles(pairs: &[(f64, usize)]) -> [f64; 2] {
    [1, 3].map(|quarters| pairs.get(quarters * pairs.len() / 4).map_or(0.0, |pair| pair.0))
}

impl Ranking {
    /// Neighbours are tied if they are within the `margin` that the higher of them is given.
    fn new(pairs: Vec<(f64, usize)>, margin: impl Fn(f64) -> f64) -> Self {
        let is_gap = |end: usize| pairs[end].0 - pairs[end - 1].0 > margin(pairs[end].0);
        let ends = (1..=pairs.len()).filter(|&end| end == pairs.len() || is_gap(end)).collect();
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
    /// is judged by its own size, as the target may span many decades.
    pub fn of_numbers(truth: &[f64], predicted: &[f64], tolerance: Tolerance) -> [Self; 2] {
        let truth = ascending(truth.iter().copied());
        let mut distinct = truth.clone();
        distinct.dedup_by_key(|pair| pair.0);
        let [low, high] = quartiles(&distinct);
        let margin =
            |value: f64| tolerance.of(value.abs().min(high - low)).max(tolerance.around_zero(low, high));
        let predicted = Self::new(ascending(predicted.iter().copied()), margin);
        [Self::new(truth, |_| 0.0), predicted]
    }

    /// The runs of tied rows, lowest first.
    pub fn ties(&self) -> impl DoubleEndedIterator<Item = &[usize]> {
        (0..self.ends.len())
            .map(|run| &self.rows[if run == 0 { 0 } else { self.ends[run - 1] }..self.ends[run]])
    }
}
