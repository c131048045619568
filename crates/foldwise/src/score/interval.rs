//! 95% intervals.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::kernel::vector::{dot, mean, unit_of, variance};
use crate::split::Groups;
use crate::summary::quantiles_of;

/// The normal distribution's 97.5% point.
pub(super) const Z: f64 = 1.959_963_984_540_054;

/// With fewer held-out rows than this in most folds, a fold's own score means little.
const LEAST_ROWS: usize = 3;

pub(crate) type Interval = (f64, f64);

/// Nadeau and Bengio's corrected t, for fold scores from repeats of `folds` folds. Training sets
/// overlap, so the variance has a term, the ratio of held-out to training rows, that no number of
/// repeats removes.
pub(super) struct CorrectedT {
    pub mean: f64,
    error: f64,
    t: StudentsT,
}

impl CorrectedT {
    pub fn new(scores: &[f64], folds: usize, held_out_to_training: f64) -> Option<Self> {
        let (t, unit) = (StudentsT::new(0.0, 1.0, folds as f64 - 1.0).ok()?, unit_of(scores));
        let spread = variance(&scores.iter().map(|score| score / unit).collect::<Vec<_>>());
        let error = (spread * (1.0 / scores.len() as f64 + held_out_to_training)).sqrt() * unit;
        (scores.len() > 1).then(|| Self { mean: mean(scores), error, t })
    }

    pub fn interval(&self) -> Interval {
        let half = self.t.inverse_cdf(0.975) * self.error;
        (self.mean - half, self.mean + half)
    }

    /// The two-sided chance of a mean this far from zero, were zero the truth.
    pub fn p(&self) -> f64 {
        if self.mean == 0.0 { 1.0 } else { 2.0 * self.t.cdf(-(self.mean / self.error).abs().min(1e100)) }
    }
}

/// Whether most folds of these sizes are too small for an estimate of their own.
pub(super) fn are_mostly_small(sizes: impl ExactSizeIterator<Item = usize>) -> bool {
    let folds = sizes.len();
    2 * sizes.filter(|&size| size < LEAST_ROWS).count() > folds
}

/// The sandwich variance of an estimate that each row moves by its influence. That allows for groups, but is too
/// small when they are few, so it is at least the variance for `independent` rows. One group has none.
pub(super) fn clustered_variance(influences: &[f64], independent: f64, groups: &Groups) -> Option<f64> {
    let totals = groups.totals(influences);
    let count = groups.count() as f64;
    let clustered = if groups.are_singletons() { 0.0 } else { dot(&totals, &totals) * count / (count - 1.0) };
    (groups.count() > 1).then(|| independent.max(clustered))
}

/// The middle 95% of a bootstrap's scores.
pub(super) fn percentiles(mut scores: Vec<f64>) -> Option<Interval> {
    let ends = quantiles_of(&mut scores, &[0.025, 0.975]);
    (scores.len() > 1).then(|| (ends[0], ends[1]))
}

/// Wilson's interval for a share of `count` trials.
pub(crate) fn wilson(share: f64, count: f64) -> Interval {
    score_interval(share, |p| p * (1.0 - p) / count)
}

/// Newcombe's interval for an AUC: Hanley and McNeil's variance, with both class sizes replaced by
/// their mean, taken at the interval's ends. With several pairs of class sizes, the mean variance.
pub(super) fn newcombe(auc: f64, sizes: &[(f64, f64)]) -> Interval {
    let variance = |a: f64, (positives, negatives): (f64, f64)| {
        let others = (positives + negatives) / 2.0 - 1.0;
        a * (1.0 - a) * (1.0 + others * ((1.0 - a) / (2.0 - a) + a / (1.0 + a))) / (positives * negatives)
    };
    score_interval(auc, |a| sizes.iter().map(|&sizes| variance(a, sizes)).sum::<f64>() / sizes.len() as f64)
}

/// The values in 0 to 1 that lie within Z of their own standard deviations of `estimate`.
fn score_interval(estimate: f64, variance: impl Fn(f64) -> f64) -> Interval {
    let end = |limit: f64| {
        let (mut inside, mut outside) = (estimate, limit);
        for _ in 0..60 {
            let middle = (inside + outside) / 2.0;
            let is_inside = (middle - estimate).powi(2) <= Z * Z * variance(middle);
            *(if is_inside { &mut inside } else { &mut outside }) = middle;
        }
        outside
    };
    (end(0.0), end(1.0))
}
