//! How alike the rows of each set are, in their features and in their target.

use crate::checks::association::Explained;
use crate::checks::{Evidence, FALSE_ALARMS};
use crate::kernel::vector::variance;
use crate::rounding::Tolerance;
use crate::split::Groups;
use crate::summary::{ascending, ranks};

/// How far past chance the sets must explain the target, or else the typical feature.
const ALIKE_IN_TARGET: f64 = 0.8;
const ALIKE_IN_FEATURES: f64 = 0.3;
const MOST_FEATURES: usize = 32;
/// Likeness is judged on the rows of this many sets.
const MOST_SETS: usize = 1_000;

/// The shares of the variance that the sets explain beyond chance, where those are large enough to count.
pub(super) struct Likeness {
    pub in_features: Option<f64>,
    pub in_target: Option<f64>,
}

impl Likeness {
    /// `own` is the feature that the sets come from, if any. If they are numbers, `numbers` has each set's.
    pub fn of(evidence: &Evidence<'_>, sets: &Groups, own: Option<usize>, numbers: Option<&[f64]>) -> Self {
        let some: Vec<usize> =
            (0..sets.of_row().len()).filter(|&row| sets.of_row()[row] < MOST_SETS).collect();
        let sets = sets.take(&some);
        let order = numbers.map(|numbers| ascending(&numbers[..sets.count()], Tolerance::EXACT));
        // Rows with nearly equal measurements are as alike as those with equal ones. Consecutive ids are not.
        let beyond_trend = |explained: Explained, values: &[f64]| {
            let trend = order.as_ref().map_or(0.0, |order| autocorrelation(values, &sets, order));
            (explained.past_chance() - trend.max(0.0) * explained.share, explained)
        };
        let if_past = |least: f64| {
            move |(share, explained): (f64, Explained)| {
                (share >= least && explained.p() < FALSE_ALARMS).then_some(share)
            }
        };

        let table = evidence.table.take(&some);
        let is_measure = |&column: &usize| !table.columns()[column].is_text() && Some(column) != own;
        let numeric: Vec<usize> = (0..table.width()).filter(is_measure).collect();
        let spaced: Vec<usize> = numeric.iter().copied().step_by(numeric.len() / MOST_FEATURES + 1).collect();
        let mut features = table.select(&spaced).map_columns(|_, values| {
            let mut ranks = ranks(values);
            beyond_trend(Explained::of_values(&mut ranks, &sets), &ranks)
        });
        features.retain(|(_, explained)| explained.share > 0.0);
        features.sort_by(|a, b| a.0.total_cmp(&b.0));
        let typical = features.get(features.len().saturating_sub(1) / 2).copied();

        let target = evidence.outcome.map(|outcome| {
            let outcome = outcome.take(&some);
            beyond_trend(Explained::of_outcome(&outcome, &sets), &ranks(outcome.values()))
        });
        Self {
            in_features: typical.and_then(if_past(ALIKE_IN_FEATURES)),
            in_target: target.and_then(if_past(ALIKE_IN_TARGET)),
        }
    }

    pub fn either(self) -> Option<f64> {
        self.in_features.into_iter().chain(self.in_target).reduce(|a, b| a + b)
    }
}

/// The correlation of each set's mean with that of the next set in `order`, by von Neumann's ratio.
fn autocorrelation(values: &[f64], sets: &Groups, order: &[(f64, usize)]) -> f64 {
    let mut totals = vec![(0.0, 0.0); sets.count()];
    for (value, &set) in values.iter().zip(sets.of_row()).filter(|(value, _)| !value.is_nan()) {
        totals[set] = (totals[set].0 + value, totals[set].1 + 1.0);
    }
    let present = order.iter().map(|&(_, set)| totals[set]).filter(|&(_, count)| count > 0.0);
    let means: Vec<f64> = present.map(|(sum, count)| sum / count).collect();
    let steps: f64 = means.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    1.0 - steps / (2.0 * (means.len() as f64 - 1.0) * variance(&means))
}
