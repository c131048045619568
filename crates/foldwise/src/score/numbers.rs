//! Scores for a numeric target. An undefined score comes out as NaN or infinity.

use super::Metric;
use super::ranking::Ranking;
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
            rankings: metrics
                .contains(&Metric::Spearman)
                .then(|| Ranking::of_numbers(truth, predicted, tolerance)),
        }
    }

    pub fn rows(&self) -> usize {
        self.truth.len()
    }

    pub fn scores(&self, weights: &[f64]) -> Vec<f64> {
        let error = |row: usize| self.predicted[row] - self.truth[row];
        let rmse = root_mean_square(weights, error);
        let score = |metric: &Metric| match (metric, &self.rankings) {
            (Metric::Rmse, _) => rmse,
            (Metric::Mae, _) => mean(weights, |row| error(row).abs()),
            (Metric::R2, _) => {
                // About a counted row, so that equal outcomes have a spread of exactly 0.
                let first =
                    weights.iter().position(|&weight| weight > 0.0).map_or(0.0, |row| self.truth[row]);
                let center = mean(weights, |row| self.truth[row] - first);
                1.0 - (rmse / root_mean_square(weights, |row| self.truth[row] - first - center)).powi(2)
            }
            (Metric::Spearman, Some(rankings)) => {
                let [x, y] = [0, 1].map(|side| centred_ranks(&rankings[side], weights));
                let moment = |a: &[f64], b: &[f64]| mean(weights, |row| a[row] * b[row]);
                (moment(&x, &y) / (moment(&x, &x) * moment(&y, &y)).sqrt()).clamp(-1.0, 1.0)
            }
            _ => f64::NAN,
        };
        self.metrics.iter().map(score).collect()
    }
}

fn counted(weights: &[f64]) -> impl Iterator<Item = usize> {
    (0..weights.len()).filter(|&row| weights[row] > 0.0)
}

fn mean(weights: &[f64], value: impl Fn(usize) -> f64) -> f64 {
    counted(weights).map(|row| weights[row] * value(row)).sum::<f64>() / weights.iter().sum::<f64>()
}

/// Taken relative to the largest value, so that no square overflows or underflows.
fn root_mean_square(weights: &[f64], value: impl Fn(usize) -> f64) -> f64 {
    let largest = counted(weights).fold(f64::MIN_POSITIVE, |most, row| value(row).abs().max(most));
    let unit = f64::from_bits(largest.to_bits() & (0x7ff << 52));
    mean(weights, |row| (value(row) / unit).powi(2)).sqrt() * unit
}

/// Each row's mid-rank, less the mean rank.
fn centred_ranks(ranking: &Ranking, weights: &[f64]) -> Vec<f64> {
    let (mut ranks, mut below) = (vec![0.0; weights.len()], -weights.iter().sum::<f64>() / 2.0);
    for tied in ranking.ties() {
        let count: f64 = tied.iter().map(|&row| weights[row]).sum();
        tied.iter().for_each(|&row| ranks[row] = below + count / 2.0);
        below += count;
    }
    ranks
}
