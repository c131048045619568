//! How well the probabilities of two classes match the observed rates, with Wald's intervals.

use super::Metric;
use super::interval::{Interval, Z, clustered_variance};
use super::logistic::{Logistic, expit};
use crate::kernel::Matrix;
use crate::kernel::elementary::ln;
use crate::kernel::vector::dot;
use crate::split::Groups;
use crate::table::Outcome;

/// No probability counts as less, so that every logarithm is finite.
pub(super) const LEAST_PROBABILITY: f64 = 1e-15;

/// Each row's probability of the positive class, its logit, and whether it has that class.
pub(super) struct Probabilities {
    probabilities: Vec<f64>,
    logits: Vec<f64>,
    events: Vec<f64>,
    /// The rows whose own class was given a probability of 0.
    impossible: Vec<usize>,
}

/// The rows whose own class was given a probability of 0. Rows with no outcome do not count.
pub(crate) fn impossible_rows(truth: &Outcome, predicted: &Matrix) -> Vec<usize> {
    let is_impossible =
        |&row: &usize| !truth.values()[row].is_nan() && predicted[(row, truth.class(row))] == 0.0;
    (0..predicted.rows()).filter(is_impossible).collect()
}

impl Probabilities {
    pub fn new(truth: &Outcome, predicted: &Matrix, positive: usize) -> Self {
        let rows = || 0..predicted.rows();
        let of = |row: usize, class: usize| predicted[(row, class)].max(LEAST_PROBABILITY);
        Self {
            probabilities: rows().map(|row| predicted[(row, positive)]).collect(),
            logits: rows().map(|row| ln(of(row, positive) / of(row, 1 - positive))).collect(),
            events: rows().map(|row| f64::from(truth.class(row) == positive)).collect(),
            impossible: impossible_rows(truth, predicted),
        }
    }

    fn logistic<'a>(&'a self, weights: &'a [f64]) -> Logistic<'a> {
        Logistic { x: &self.logits, y: &self.events, weights }
    }

    /// The least and the greatest logit among the counted rows of one class, if there are any.
    fn range(&self, event: f64, weights: &[f64]) -> Option<[f64; 2]> {
        let own = (0..weights.len()).filter(|&row| self.events[row] == event && weights[row] > 0.0);
        own.map(|row| [self.logits[row]; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// If the predictions separate the classes, the slope is infinite. If one ruled out what then happened, its
    /// logit is infinite, and any slope would only reflect where that was clipped.
    fn line(&self, weights: &[f64]) -> Option<[f64; 2]> {
        if self.impossible.iter().any(|&row| weights[row] > 0.0) {
            return None;
        }
        let (negatives, positives) = (self.range(0.0, weights)?, self.range(1.0, weights)?);
        (negatives[1] > positives[0] && positives[1] > negatives[0]).then(|| self.logistic(weights).line())?
    }

    pub fn score(&self, metric: Metric, weights: &[f64]) -> Option<f64> {
        match metric {
            Metric::CalibrationSlope => Some(self.line(weights)?[1]),
            Metric::CalibrationIntercept => {
                self.range(0.0, weights).and(self.range(1.0, weights))?;
                self.logistic(weights).intercept()
            }
            _ => Some(dot(weights, &self.events) / dot(weights, &self.probabilities)),
        }
    }

    /// A score's standard error, or for the ratio, that of its logarithm.
    pub fn standard_error(&self, metric: Metric, weights: &[f64], groups: &Groups) -> Option<f64> {
        self.range(0.0, weights).and(self.range(1.0, weights))?;
        let fitted = |[intercept, slope]: [f64; 2]| {
            Vec::from_iter(self.logits.iter().map(|x| expit(intercept + slope * x)))
        };
        let curvatures = |fitted: &[f64]| {
            Vec::from_iter(fitted.iter().zip(weights).map(|(p, weight)| weight * p * (1.0 - p)))
        };
        // To first order, the estimate moves by each row's weighted residual times its leverage.
        let (fitted, leverages): (Vec<f64>, Vec<f64>) = match metric {
            Metric::CalibrationSlope => {
                let fitted = fitted(self.line(weights)?);
                let curvatures = curvatures(&fitted);
                let center = dot(&curvatures, &self.logits) / curvatures.iter().sum::<f64>();
                let information =
                    dot(&curvatures, &Vec::from_iter(self.logits.iter().map(|x| (x - center).powi(2))));
                (fitted, self.logits.iter().map(|x| (x - center) / information).collect())
            }
            Metric::CalibrationIntercept => {
                let fitted = fitted([self.score(metric, weights)?, 1.0]);
                let information: f64 = curvatures(&fitted).iter().sum();
                (fitted, vec![1.0 / information; weights.len()])
            }
            _ => {
                let observed = dot(weights, &self.events);
                (
                    vec![observed / weights.iter().sum::<f64>(); weights.len()],
                    vec![1.0 / observed; weights.len()],
                )
            }
        };
        let mut influences = Vec::with_capacity(weights.len());
        let mut independent = 0.0;
        for (row, fitted) in fitted.into_iter().enumerate() {
            let leverage = weights[row] * leverages[row];
            independent += leverage * leverage * fitted * (1.0 - fitted);
            influences.push(leverage * (self.events[row] - fitted));
        }
        clustered_variance(&influences, independent, groups).map(f64::sqrt)
    }
}

pub(super) fn wald(metric: Metric, value: f64, error: f64) -> Interval {
    match metric {
        Metric::ObservedExpected => (value * (-Z * error).exp(), value * (Z * error).exp()),
        _ => (value - Z * error, value + Z * error),
    }
}
