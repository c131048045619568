//! Scores for classes. An undefined score comes out as NaN, mostly by way of 0 / 0.

use super::Metric;
use super::calibration::{LEAST_PROBABILITY, Probabilities};
use super::ranking::{Ranking, Ties};
use crate::kernel::Matrix;
use crate::kernel::elementary::ln;
use crate::kernel::simd::vectorised;
use crate::kernel::vector::{dot, sum_pairs};
use crate::rounding::Tolerance;
use crate::table::{Classes, Outcome, Threshold};

pub(crate) struct Scorer<'a> {
    truth: &'a Outcome,
    probabilities: &'a Matrix,
    metrics: &'a [Metric],
    decided: Vec<usize>,
    /// The classes that take a turn as the positive one: that of two, or all of more.
    positives: Vec<usize>,
    /// For each of those, the rows by its probability, if a metric needs them.
    rankings: Vec<Ranking>,
    /// What each row adds to the net benefit, if that is wanted.
    benefits: Vec<f64>,
    calibration: Option<Probabilities>,
}

/// One class against the rest.
#[derive(Clone, Copy)]
struct Confusion {
    hits: f64,
    misses: f64,
    false_alarms: f64,
    rejections: f64,
}

impl<'a> Scorer<'a> {
    pub fn new(
        truth: &'a Outcome,
        classes: &Classes,
        probabilities: &'a Matrix,
        threshold: &dyn Fn(usize) -> Threshold,
        ties: Ties,
        metrics: &'a [Metric],
    ) -> Self {
        let rows = probabilities.rows();
        let positives: Vec<usize> =
            classes.positive().map_or_else(|| (0..classes.len()).collect(), |one| vec![one]);
        let ranks = metrics.contains(&Metric::Auc) || metrics.contains(&Metric::AveragePrecision);
        let ranking =
            |&class: &usize| Ranking::of_class((0..rows).map(|row| probabilities[(row, class)]), ties);
        let rankings = positives.iter().filter(|_| ranks).map(ranking).collect();
        // Tuning scores each candidate by the log loss alone, which decides nothing.
        let decides = metrics != [Metric::LogLoss];
        let decided: Vec<usize> = (0..rows)
            .filter(|_| decides)
            .map(|row| threshold(row).decide(classes, probabilities.row(row)))
            .collect();
        let benefit = |(row, &decided): (usize, &usize)| match threshold(row).probability() {
            _ if decided != positives[0] => 0.0,
            _ if decided == truth.class(row) => 1.0,
            threshold => -threshold / (1.0 - threshold),
        };
        let has_benefit = metrics.contains(&Metric::NetBenefit);
        let benefits = decided.iter().enumerate().filter(|_| has_benefit).map(benefit).collect();
        let is_calibrated = metrics.iter().any(|metric| metric.is_calibration());
        let calibration = is_calibrated.then(|| Probabilities::new(truth, probabilities, positives[0]));
        Self { truth, probabilities, metrics, decided, positives, rankings, benefits, calibration }
    }

    fn rows(&self) -> usize {
        self.probabilities.rows()
    }

    pub fn scores(&self, weights: &[f64]) -> Vec<f64> {
        let total: f64 = weights.iter().sum();
        let confusions = self.confusions(weights, total);
        let row_mean = |loss: &dyn Fn(usize) -> f64| {
            (0..self.rows()).map(|row| weights[row] * loss(row)).sum::<f64>() / total
        };
        let each = |score: fn(Confusion) -> f64| {
            average(self.positives.iter().map(|&class| score(confusions[class])))
        };
        let ranked: Vec<_> = self
            .rankings
            .iter()
            .zip(&self.positives)
            .map(|(by, &class)| self.ranked(by, class, weights))
            .collect();
        let is_mixed = confusions.iter().filter(|class| class.hits + class.misses > 0.0).count() > 1;

        let score = |metric: &Metric| match metric {
            Metric::Auc => average(ranked.iter().map(|(auc, _)| *auc)),
            Metric::AveragePrecision => average(ranked.iter().map(|(_, precision)| *precision)),
            Metric::BalancedAccuracy if is_mixed => {
                average(confusions.iter().map(|class| class.sensitivity()))
            }
            Metric::Accuracy => confusions.iter().map(|class| class.hits).sum::<f64>() / total,
            Metric::Sensitivity => each(Confusion::sensitivity),
            Metric::Specificity => each(|c| c.rejections / (c.rejections + c.false_alarms)),
            // Among many classes, one that is present but never predicted counts as 0, or ignoring
            // a hard class would raise the mean.
            Metric::Precision if self.positives.len() > 1 => {
                each(|c| if c.hits == 0.0 { c.f1() } else { c.precision() })
            }
            Metric::Precision => each(Confusion::precision),
            Metric::Npv => each(|c| c.rejections / (c.rejections + c.misses)),
            Metric::NetBenefit => dot(weights, &self.benefits) / total,
            Metric::CalibrationSlope | Metric::CalibrationIntercept | Metric::ObservedExpected => self
                .calibration
                .as_ref()
                .and_then(|calibration| calibration.score(*metric, weights))
                .unwrap_or(f64::NAN),
            Metric::F1 => each(Confusion::f1),
            Metric::Mcc => each(Confusion::mcc),
            Metric::LogLoss => self.summed_log_loss(weights) / total,
            Metric::Brier => average(self.positives.iter().map(|&class| {
                row_mean(&|row| {
                    (self.probabilities[(row, class)] - f64::from(self.truth.class(row) == class)).powi(2)
                })
            })),
            _ => f64::NAN,
        };
        self.metrics.iter().map(score).collect()
    }

    fn summed_log_loss(&self, weights: &[f64]) -> f64 {
        let chances: Vec<f64> =
            (0..self.rows()).map(|row| self.probabilities[(row, self.truth.class(row))]).collect();
        vectorised(
            #[inline(always)]
            || {
                let mut losses = chances;
                for loss in &mut losses {
                    *loss = -ln(loss.clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY));
                }
                sum_pairs(weights, &losses, |weight, loss| weight * loss)
            },
        )
    }

    fn confusions(&self, weights: &[f64], total: f64) -> Vec<Confusion> {
        let empty = Confusion { hits: 0.0, misses: 0.0, false_alarms: 0.0, rejections: 0.0 };
        let mut confusions = vec![empty; self.probabilities.columns()];
        for (row, (&decided, &weight)) in self.decided.iter().zip(weights).enumerate() {
            if decided == self.truth.class(row) {
                confusions[decided].hits += weight;
            } else {
                confusions[decided].false_alarms += weight;
                confusions[self.truth.class(row)].misses += weight;
            }
        }
        // Fractional weights leave rounding error where there are no rejections.
        let rest =
            |c: &Confusion| Tolerance::ROUNDING.denoised(total - c.hits - c.misses - c.false_alarms, total);
        confusions.iter_mut().for_each(|c| c.rejections = rest(c));
        confusions
    }

    /// The AUC and the average precision of one class, walking down from the likeliest row.
    fn ranked(&self, ranking: &Ranking, class: usize, weights: &[f64]) -> (f64, f64) {
        let (mut positives, mut negatives, mut pairs, mut precisions) = (0.0, 0.0, 0.0, 0.0);
        for tied in ranking.ties().rev() {
            let mut new = [0.0; 2];
            tied.iter().for_each(|&row| new[usize::from(self.truth.class(row) == class)] += weights[row]);
            pairs += new[0] * (positives + new[1] / 2.0);
            (negatives, positives) = (negatives + new[0], positives + new[1]);
            precisions += if new[1] > 0.0 { new[1] * positives / (positives + negatives) } else { 0.0 };
        }
        if positives * negatives == 0.0 {
            (f64::NAN, f64::NAN)
        } else {
            (pairs / (positives * negatives), precisions / positives)
        }
    }
}

impl Confusion {
    fn sensitivity(self) -> f64 {
        self.hits / (self.hits + self.misses)
    }

    fn precision(self) -> f64 {
        self.hits / (self.hits + self.false_alarms)
    }

    fn f1(self) -> f64 {
        2.0 * self.hits / (2.0 * self.hits + self.misses + self.false_alarms)
    }

    /// 0 for predictions that never vary, and undefined if the truth does not.
    fn mcc(self) -> f64 {
        let Self { hits, misses, false_alarms, rejections } = self;
        let actual = (hits + misses) * (rejections + false_alarms);
        let predicted = (hits + false_alarms) * (rejections + misses);
        (hits * rejections - misses * false_alarms)
            / (actual * if predicted > 0.0 { predicted } else { 1.0 }).sqrt()
    }
}

/// The mean over the classes for which a score is defined.
fn average(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.filter(|value| !value.is_nan()).fold((0.0, 0.0), |(sum, n), value| (sum + value, n + 1.0));
    sum / count
}
