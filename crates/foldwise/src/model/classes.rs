//! What classifiers share: class weights, scores that stand for classes, and the log loss.

use super::survival::no_survival;
use crate::catalog::{Kind, Setting};
use crate::kernel::Matrix;
use crate::kernel::elementary::exp;
use crate::kernel::simd::{greater, vectorised};
use crate::kernel::vector::largest;
use crate::message::Key;
use crate::table::{Classes, Outcome, TargetKind};
use crate::{Error, Result};

pub(super) const BALANCE: Setting = Setting::new(
    "balance",
    "false",
    Kind::Flag,
    "weight the training rows so that every class counts equally",
);

/// At an optimum, a step that gains nothing moves nothing. One that still moves a row's log odds
/// this far is chasing an optimum at infinity: unpenalised columns separate some of the rows.
pub(super) const RUNAWAY: f64 = 0.1;

/// A step whose squared Newton decrement is under this share of the objective is taken with no line search,
/// since the fall that it predicts would be lost in rounding.
pub(super) const TRUSTED: f64 = 1e-10;

/// Refuses `balance=true` for a target that has no classes.
pub(super) fn check_balance(balance: bool, kind: &TargetKind) -> Result<()> {
    match kind {
        TargetKind::Numbers if balance => {
            Err(Error::new("balance=true weights classes, but the target is numeric").cure(message!(
                "leave it out, or give {} if the numbers are classes",
                Key::Task.set("classification")
            )))
        }
        TargetKind::Survival(_) if balance => {
            Err(Error::new("balance=true weights classes, but the target has survival times")
                .cure("leave it out"))
        }
        TargetKind::Numbers | TargetKind::Classes(_) | TargetKind::Survival(_) => Ok(()),
    }
}

/// Refuses a target that has no classes.
pub(super) fn require_classes(kind: &TargetKind) -> Result<&Classes> {
    match kind {
        TargetKind::Classes(classes) => Ok(classes),
        TargetKind::Survival(_) => Err(no_survival()),
        TargetKind::Numbers => {
            Err(Error::new("it predicts classes, but the target is numeric").cure(message!(
                "use {}, or {} if the numbers are classes",
                Key::Model.set("ridge"),
                Key::Task.set("classification")
            )))
        }
    }
}

/// Each row's weight. They average 1, and with `balance` every class that occurs has the same total.
pub(super) fn row_weights(outcome: &Outcome, balance: bool) -> Vec<f64> {
    let weights = outcome.relative_weights();
    if !balance {
        return weights;
    }
    let (rows, totals) = (weights.len() as f64, outcome.class_totals());
    let present = present(outcome).len() as f64;
    let balanced = |(row, weight): (usize, &f64)| weight * rows / (present * totals[outcome.class(row)]);
    weights.iter().enumerate().map(balanced).collect()
}

/// The classes that have training rows.
pub(super) fn present(outcome: &Outcome) -> Vec<usize> {
    present_in(&outcome.class_counts())
}

pub(super) fn present_in(counts: &[usize]) -> Vec<usize> {
    (0..counts.len()).filter(|&class| counts[class] > 0).collect()
}

/// The classes to which a linear model gives a score: the positive of two, or else all that occur.
pub(super) fn scored(outcome: &Outcome) -> Vec<usize> {
    scored_among(outcome.kind(), &outcome.class_counts())
}

pub(super) fn scored_among(kind: &TargetKind, counts: &[usize]) -> Vec<usize> {
    kind.classes().and_then(Classes::positive).map_or_else(|| present_in(counts), |positive| vec![positive])
}

/// Turns every class's log odds into its probability.
pub(crate) fn softmax(scores: &mut [f64]) {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|odds| *odds /= total);
}

/// The same for many rows, from each class's log odds, in vector loops. The last bits can differ.
pub(super) fn softmax_by_class(mut by_class: Vec<Vec<f64>>) -> Matrix {
    let rows = by_class[0].len();
    let mut tops = vec![f64::NEG_INFINITY; rows];
    let mut totals = vec![0.0; rows];
    vectorised(
        #[inline(always)]
        || {
            for scores in &by_class {
                tops.iter_mut().zip(scores).for_each(|(top, &score)| *top = greater(score, *top));
            }
            for scores in &mut by_class {
                for ((score, top), total) in scores.iter_mut().zip(&tops).zip(&mut totals) {
                    let lead = *score - top;
                    *score = if lead.is_nan() { lead } else { exp(lead) };
                    *total += *score;
                }
            }
            for scores in &mut by_class {
                scores.iter_mut().zip(&totals).for_each(|(odds, total)| *odds /= total);
            }
        },
    );
    let mut chances = Matrix::zeros(rows, by_class.len());
    for (class, values) in by_class.iter().enumerate() {
        chances
            .cells_mut()
            .chunks_exact_mut(by_class.len())
            .zip(values)
            .for_each(|(row, &value)| row[class] = value);
    }
    chances
}

/// Turns one row's scores into chances and returns its log loss. `rest` gets 1 − chance, with all
/// its digits when the chance is near 1. Beside a single score, the other class has 0 and is `None`.
pub(super) fn log_loss(scores: &mut [f64], rest: &mut [f64], truth: Option<usize>) -> f64 {
    if let [score] = scores {
        let odds = (-score.abs()).exp();
        let loss = odds.ln_1p() + if truth.is_some() == (*score > 0.0) { 0.0 } else { score.abs() };
        let (likely, unlikely) = (1.0 / (1.0 + odds), odds / (1.0 + odds));
        (*score, rest[0]) = if *score > 0.0 { (likely, unlikely) } else { (unlikely, likely) };
        return loss;
    }
    let top = largest(scores);
    let (best, actual) = (scores[top], scores[truth.unwrap_or(top)]);
    scores.iter_mut().for_each(|score| *score = (*score - best).exp());
    let others: f64 =
        scores.iter().enumerate().filter(|&(class, _)| class != top).map(|(_, odds)| odds).sum();
    scores.iter_mut().for_each(|odds| *odds /= 1.0 + others);
    rest.iter_mut().zip(&*scores).for_each(|(rest, chance)| *rest = 1.0 - chance);
    rest[top] = others / (1.0 + others);
    others.ln_1p() + (best - actual)
}
