//! Scores for a numeric target. An undefined score comes out as NaN or infinity.

use super::Metric;
use super::ranking::Ranking;
use crate::kernel::simd::vectorised;
use crate::kernel::vector::sum_pairs;
use crate::rounding::Tolerance;

pub(crate) struct Scorer<'a> {
    truth: &'a [f64],
    predicted: &'a [f64],
    metrics: &'a [Metric],
    /// Of the truth and of the predictions, if a metric needs them.
    rankings: Option<[Ranking; 2]>,
}

impl<'a> Scorer<'a> {
    pub fn new(truth: &'a [f64], predicted: &'a [f64], tolerance: Tolerance, metrics: &'a [Metric]) -> Self {
        Self {
            truth,
            predicted,
            metrics,
            // A constant, as the baseline predicts, has no correlation.
            rankings: (metrics.contains(&Metric::Spearman)
                && predicted.iter().any(|value| *value != predicted[0]))
            .then(|| Ranking::of_numbers(truth, predicted, tolerance)),
        }
    }

    pub fn scores(&self, weights: &[f64]) -> Vec<f64> {
        let total = sum(weights, weights, |_| 1.0);
        let errors: Vec<f64> =
            self.predicted.iter().zip(self.truth).map(|(predicted, truth)| predicted - truth).collect();
        let rmse = root_mean_square(weights, total, &errors);
        let score = |metric: &Metric| match (metric, &self.rankings) {
            (Metric::Rmse, _) => rmse,
            (Metric::Mae, _) => sum(weights, &errors, f64::abs) / total,
            (Metric::R2, _) => {
                // About a counted row, so that equal outcomes have a spread of exactly 0.
                let first =
                    weights.iter().position(|&weight| weight > 0.0).map_or(0.0, |row| self.truth[row]);
                let center = sum(weights, self.truth, |truth| truth - first) / total;
                let deviations: Vec<f64> = self.truth.iter().map(|truth| truth - first - center).collect();
                1.0 - (rmse / root_mean_square(weights, total, &deviations)).powi(2)
            }
            (Metric::Spearman, Some(rankings)) => {
                let [x, y] = [0, 1].map(|side| centred_ranks(&rankings[side], weights, total));
                let products: Vec<f64> = x.iter().zip(&y).map(|(x, y)| x * y).collect();
                let [xx, yy] = [&x, &y].map(|ranks| sum(weights, ranks, |rank| rank * rank) / total);
                (sum(weights, &products, |product| product) / total / (xx * yy).sqrt()).clamp(-1.0, 1.0)
            }
            _ => f64::NAN,
        };
        self.metrics.iter().map(score).collect()
    }
}

/// The weighted sum of a `term` of the values. A row of no weight is left out, even if its term is infinite.
fn sum(weights: &[f64], values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    vectorised(
        #[inline(always)]
        || sum_pairs(weights, values, |weight, value| if weight > 0.0 { weight * term(value) } else { 0.0 }),
    )
}

/// If a square might overflow or underflow, it is taken relative to the largest value.
fn root_mean_square(weights: &[f64], total: f64, values: &[f64]) -> f64 {
    let squares = sum(weights, values, |value| value * value);
    if (1e-150..1e150).contains(&squares) {
        return (squares / total).sqrt();
    }
    // As integers, magnitudes keep their order, and the loop vectorises.
    let exponent =
        |(weight, value): (&f64, &f64)| if *weight > 0.0 { value.to_bits() & (0x7ff << 52) } else { 0 };
    let largest = vectorised(
        #[inline(always)]
        || weights.iter().zip(values).map(exponent).fold(f64::MIN_POSITIVE.to_bits(), u64::max),
    );
    let unit = f64::from_bits(largest);
    let inverse = unit.recip();
    (sum(weights, values, |value| (value * inverse).powi(2)) / total).sqrt() * unit
}

/// Each row's mid-rank, less the mean rank.
fn centred_ranks(ranking: &Ranking, weights: &[f64], total: f64) -> Vec<f64> {
    let (mut ranks, mut below) = (vec![0.0; weights.len()], -total / 2.0);
    for tied in ranking.ties() {
        let count: f64 = tied.iter().map(|&row| weights[row]).sum();
        tied.iter().for_each(|&row| ranks[row] = below + count / 2.0);
        below += count;
    }
    ranks
}
