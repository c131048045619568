//! Platt's scaling for two classes, and one temperature for more. Both smooth their targets as Platt does, so that
//! they stay finite when the predictions separate the classes.

use super::out_of_fold::OutOfFold;
use crate::kernel::vector::dot;
use crate::learned::Learned;
use crate::model::{Gives, softmax};
use crate::pipeline::{log_odds, raw_values};
use crate::score::Logistic;
use crate::warning::Finding;

/// The temperature lies between this and its inverse.
const HOTTEST: f64 = 1e6;
/// A class whose log odds lie this far under the best one's was absent from an inner fold's training rows.
const ABSENT: f64 = 400.0;

/// A share of votes can be exactly 0, whose logarithm would outweigh every other row. Half a row is added to it.
fn offset(predicted: &OutOfFold) -> Option<f64> {
    (predicted.gives == Gives::Shares).then(|| 0.5 / predicted.values.rows() as f64)
}

fn with_offset(learned: Learned, offset: Option<f64>) -> Learned {
    match offset {
        Some(offset) => learned.one("offset", offset),
        None => learned,
    }
}

/// For each class, the probability that its rows are taken to have of being something else.
fn doubts(predicted: &OutOfFold) -> Vec<f64> {
    predicted.truth.class_totals().into_iter().map(|total| 1.0 / (total + 2.0)).collect()
}

pub(super) fn platt(predicted: &OutOfFold, positive: usize) -> Learned {
    let OutOfFold { truth, values, gives } = predicted;
    let (offset, doubts) = (offset(predicted), doubts(predicted));
    let target = |row: usize| match truth.class(row) {
        class if class == positive => 1.0 - doubts[class],
        class => doubts[class],
    };
    let logistic = Logistic {
        x: &Vec::from_iter(
            (0..values.rows()).map(|row| log_odds(values.row(row), positive, *gives, offset.unwrap_or(0.0))),
        ),
        y: &Vec::from_iter((0..values.rows()).map(target)),
        weights: &truth.relative_weights(),
    };
    let [intercept, slope] = logistic.line().unwrap_or_else(|| [logistic.mean_log_odds(), 0.0]);
    with_offset(Learned::default().one("intercept", intercept).one("slope", slope), offset)
        .noting((slope < 0.0).then_some(Finding::ReversedCalibration))
}

pub(super) fn temperature(predicted: &OutOfFold) -> Learned {
    let OutOfFold { truth, values, gives } = predicted;
    let (offset, doubts) = (offset(predicted), doubts(predicted));
    // Each row's weight, its log odds less the greatest, and their mean under its smoothed target.
    let mut rows: Vec<(f64, Vec<f64>, f64)> = Vec::new();
    for (row, weight) in truth.relative_weights().into_iter().enumerate() {
        let mut scores = raw_values(values.row(row), *gives, offset.unwrap_or(0.0));
        let top = scores.iter().copied().fold(f64::MIN, f64::max);
        scores.iter_mut().for_each(|score| *score -= top);
        let least = if *gives == Gives::Decisions { -1e200 } else { -ABSENT };
        let (own, doubt) = (scores[truth.class(row)], doubts[truth.class(row)]);
        scores.retain(|&score| score > least);
        if own > least && scores.len() > 1 {
            let others = (scores.iter().sum::<f64>() - own) / (scores.len() - 1) as f64;
            rows.push((weight, scores, own + doubt * (others - own)));
        }
    }
    // The loss is convex in the inverse temperature. These are its first two derivatives.
    let derivatives = |inverse: f64| {
        rows.iter().fold([0.0; 2], |[first, second], (weight, scores, target)| {
            let mut chances: Vec<f64> = scores.iter().map(|score| inverse * score).collect();
            softmax(&mut chances);
            let mean = dot(&chances, scores);
            let variance: f64 =
                chances.iter().zip(scores).map(|(chance, score)| chance * (score - mean).powi(2)).sum();
            [first + weight * (mean - target), second + weight * variance]
        })
    };
    // With every class equally likely, any temperature does the same.
    let varies = rows.iter().any(|(_, scores, _)| scores.iter().any(|score| score.abs() > 1e-9));
    let inverse = if varies { root(derivatives) } else { 1.0 };
    with_offset(Learned::default().one("temperature", 1.0 / inverse), offset)
}

/// Where a rising function is 0, by Newton's steps that a bracket keeps in bounds.
fn root(derivatives: impl Fn(f64) -> [f64; 2]) -> f64 {
    let (mut low, mut high, mut at) = (1.0 / HOTTEST, HOTTEST, 1.0);
    if derivatives(low)[0] >= 0.0 {
        return low;
    }
    for _ in 0..200 {
        let [value, slope] = derivatives(at);
        *(if value > 0.0 { &mut high } else { &mut low }) = at;
        let next = Some(at - value / slope)
            .filter(|next| (low..=high).contains(next))
            .unwrap_or((low * high).sqrt());
        if (next - at).abs() <= 1e-12 * at {
            return next;
        }
        at = next;
    }
    at
}
