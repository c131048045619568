//! The losses of the penalised linear models, as functions of the rows' linear predictors, or scores.
//!
//! Scores lie score by score, so that every loop runs along rows and vectorises.

use std::ops::Range;
use std::sync::Arc;

use crate::kernel::Matrix;
use crate::kernel::elementary::{exp, ln_1p};
use crate::kernel::simd::{greater, vectorised};
use crate::kernel::vector::sum_pairs;
use crate::survival::{PartialLikelihood, RiskSets, TieRule};
use crate::table::Outcome;

/// Rows whose working values fit on the stack.
const RUN: usize = 64;

/// A weighted sum over rows, which is convex in the scores.
pub(super) trait Loss: Send + Sync {
    /// The number of scores that each row has.
    fn scores(&self) -> usize;

    /// Each row's weight.
    fn weights(&self) -> &[f64];

    /// Whether it can go on falling for ever, as scores grow without bound.
    fn can_run_away(&self) -> bool;

    /// The part of its value that is due to some `rows`. Their `scores` are replaced by its gradient, and
    /// `curvature`, if it is given, by its second derivatives.
    fn evaluate(&self, rows: Range<usize>, scores: &mut [f64], curvature: Option<&mut Curvature>) -> f64;
}

/// A loss's second derivatives, with a row for each score and a column for each row.
#[derive(Default)]
pub(super) struct Curvature {
    /// Each score's own.
    pub own: Matrix,
    /// With many scores, the mixed derivative of two in one row is minus the product of these.
    pub coupling: Option<Matrix>,
    /// Cox's loss couples the rows of a risk set. Its Hessian is this one's, and `own` only bounds the diagonal.
    pub across_rows: Option<PartialLikelihood>,
}

impl Curvature {
    /// Multiplies changes in the scores by the Hessian.
    pub fn multiply(&self, changes: &mut Matrix) {
        if let Some(likelihood) = &self.across_rows {
            return likelihood.multiply(changes.cells_mut());
        }
        vectorised(
            #[inline(always)]
            || {
                let Some(coupling) = &self.coupling else {
                    let pairs = changes.cells_mut().iter_mut().zip(self.own.cells());
                    return pairs.for_each(|(change, own)| *change *= own);
                };
                let mut totals = vec![0.0; changes.columns()];
                for k in 0..changes.rows() {
                    let terms = changes.row(k).iter().zip(coupling.row(k));
                    totals.iter_mut().zip(terms).for_each(|(total, (change, link))| *total += change * link);
                }
                for k in 0..changes.rows() {
                    let terms = self.own.row(k).iter().zip(coupling.row(k)).zip(&totals);
                    for (change, ((own, link), total)) in changes.row_mut(k).iter_mut().zip(terms) {
                        *change = *change * own - link * (total - *change * link);
                    }
                }
            },
        );
    }
}

/// Half the squared error.
pub(super) struct SquaredError {
    pub y: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Loss for SquaredError {
    fn scores(&self) -> usize {
        1
    }

    fn weights(&self) -> &[f64] {
        &self.weights
    }

    fn can_run_away(&self) -> bool {
        false
    }

    fn evaluate(&self, rows: Range<usize>, scores: &mut [f64], curvature: Option<&mut Curvature>) -> f64 {
        let weights = &self.weights[rows.clone()];
        if let Some(curvature) = curvature {
            curvature.own = Matrix::new(1, weights.len(), weights.to_vec());
        }
        vectorised(
            #[inline(always)]
            || {
                scores.iter_mut().zip(&self.y[rows]).for_each(|(score, y)| *score -= y);
                let value = sum_pairs(scores, weights, |error, weight| weight * error * error) / 2.0;
                scores.iter_mut().zip(weights).for_each(|(error, weight)| *error *= weight);
                value
            },
        )
    }
}

/// Minus Cox's log partial likelihood, over the number of rows. It is no sum over rows, so it takes all at once.
pub(super) struct CoxLoss {
    risk_sets: Arc<RiskSets>,
    weights: Vec<f64>,
    ties: TieRule,
}

impl CoxLoss {
    pub fn new(outcome: &Outcome, ties: TieRule) -> Self {
        let rows = outcome.values().len() as f64;
        let weights: Vec<f64> = outcome.relative_weights().into_iter().map(|weight| weight / rows).collect();
        Self { risk_sets: Arc::new(RiskSets::weighted(outcome, &weights)), weights, ties }
    }
}

impl Loss for CoxLoss {
    fn scores(&self) -> usize {
        1
    }

    fn weights(&self) -> &[f64] {
        &self.weights
    }

    fn can_run_away(&self) -> bool {
        true
    }

    fn evaluate(&self, _: Range<usize>, scores: &mut [f64], curvature: Option<&mut Curvature>) -> f64 {
        let likelihood = PartialLikelihood::new(&self.risk_sets, scores, self.ties);
        scores.copy_from_slice(&likelihood.gradient());
        let value = likelihood.loss;
        if let Some(curvature) = curvature {
            curvature.own = Matrix::new(1, scores.len(), likelihood.expected());
            curvature.across_rows = Some(likelihood);
        }
        value
    }
}

/// The logistic loss if one class has a score, and otherwise the multinomial loss.
pub(super) struct LogLoss {
    /// The position of each row's class among those with a score, or −1 for the other of two.
    truth: Vec<f64>,
    weights: Vec<f64>,
    scores: usize,
}

impl LogLoss {
    /// `scored` lists the classes that have a score, in order.
    pub fn new(outcome: &Outcome, scored: &[usize], weights: Vec<f64>) -> Self {
        let position = |row: usize| scored.binary_search(&outcome.class(row)).map_or(-1.0, |at| at as f64);
        Self { truth: (0..weights.len()).map(position).collect(), weights, scores: scored.len() }
    }

    #[inline(always)]
    fn logistic(&self, rows: Range<usize>, scores: &mut [f64], own: &mut [f64]) -> f64 {
        let count = rows.len();
        let (truth, weights) = (&self.truth[rows.clone()][..count], &self.weights[rows][..count]);
        let (scores, own) = (&mut scores[..count], &mut own[..count]);
        let odds = &mut [0.0; RUN][..count];
        let losses = &mut [0.0; RUN][..count];
        // In one loop, the processor could not overlap such long chains of arithmetic.
        for row in 0..count {
            odds[row] = exp(-scores[row].abs());
        }
        for row in 0..count {
            losses[row] = ln_1p(odds[row]);
        }
        for row in 0..count {
            let sign = if truth[row] < 0.0 { -1.0 } else { 1.0 };
            let margin = sign * scores[row];
            let likely = 1.0 / (1.0 + odds[row]);
            let unlikely = odds[row] * likely;
            // Written so that a margin that is not a number gives a loss that is not one.
            losses[row] += if margin > 0.0 { 0.0 } else { -margin };
            scores[row] = -sign * weights[row] * if margin > 0.0 { unlikely } else { likely };
            own[row] = weights[row] * likely * unlikely;
        }
        sum_pairs(losses, weights, |loss, weight| loss * weight)
    }

    /// `at` is where the rows' first scores lie, and `stride` how far on their next ones do.
    #[inline(always)]
    fn multinomial(
        &self,
        rows: Range<usize>,
        (at, stride): (usize, usize),
        scores: &mut [f64],
        mut curvature: Option<&mut Curvature>,
    ) -> f64 {
        let count = rows.len();
        let (truth, weights) = (&self.truth[rows.clone()][..count], &self.weights[rows][..count]);
        let top = &mut [f64::NEG_INFINITY; RUN][..count];
        let actual = &mut [0.0; RUN][..count];
        for k in 0..self.scores {
            let scores = &scores[k * stride + at..][..count];
            for row in 0..count {
                top[row] = greater(scores[row], top[row]);
                actual[row] = if truth[row] == k as f64 { scores[row] } else { actual[row] };
            }
        }
        // The likeliest class's odds of 1 stay out of the sum, which then keeps its digits however small it is.
        let others = &mut [0.0; RUN][..count];
        let ties = &mut [-1.0; RUN][..count];
        for k in 0..self.scores {
            let scores = &mut scores[k * stride + at..][..count];
            for row in 0..count {
                scores[row] = exp(scores[row] - top[row]);
                others[row] += if scores[row] == 1.0 { 0.0 } else { scores[row] };
                ties[row] += if scores[row] == 1.0 { 1.0 } else { 0.0 };
            }
        }
        let losses = &mut [0.0; RUN][..count];
        let likeliest = &mut [0.0; RUN][..count];
        for row in 0..count {
            others[row] += ties[row];
            likeliest[row] = 1.0 / (1.0 + others[row]);
            losses[row] = ln_1p(others[row]) + (top[row] - actual[row]);
        }
        for k in 0..self.scores {
            let scores = &mut scores[k * stride + at..][..count];
            let chance = |row: usize, odds: f64| odds * likeliest[row];
            let rest = |row: usize, odds: f64| {
                if odds == 1.0 { others[row] * likeliest[row] } else { 1.0 - chance(row, odds) }
            };
            if let Some(Curvature { own, coupling: Some(coupling), .. }) = curvature.as_deref_mut() {
                let (own, coupling) =
                    (&mut own.row_mut(k)[at..][..count], &mut coupling.row_mut(k)[at..][..count]);
                for row in 0..count {
                    own[row] = weights[row] * chance(row, scores[row]) * rest(row, scores[row]);
                    coupling[row] = weights[row].sqrt() * chance(row, scores[row]);
                }
            }
            for row in 0..count {
                let error =
                    if truth[row] == k as f64 { -rest(row, scores[row]) } else { chance(row, scores[row]) };
                scores[row] = weights[row] * error;
            }
        }
        sum_pairs(losses, weights, |loss, weight| loss * weight)
    }
}

impl Loss for LogLoss {
    fn scores(&self) -> usize {
        self.scores
    }

    fn weights(&self) -> &[f64] {
        &self.weights
    }

    fn can_run_away(&self) -> bool {
        true
    }

    fn evaluate(&self, rows: Range<usize>, scores: &mut [f64], mut curvature: Option<&mut Curvature>) -> f64 {
        let count = rows.len();
        if let Some(Curvature { own, coupling, .. }) = curvature.as_deref_mut() {
            own.reshape(self.scores, count);
            if self.scores > 1 {
                coupling.get_or_insert_default().reshape(self.scores, count);
            }
        }
        vectorised(
            #[inline(always)]
            || {
                let mut value = 0.0;
                let mut unwanted = [0.0; RUN];
                for at in (0..count).step_by(RUN) {
                    let run = rows.start + at..rows.end.min(rows.start + at + RUN);
                    let curvature = curvature.as_deref_mut();
                    value += if self.scores == 1 {
                        let own = curvature
                            .map_or(&mut unwanted[..], |curvature| &mut curvature.own.cells_mut()[at..]);
                        self.logistic(run, &mut scores[at..], own)
                    } else {
                        self.multinomial(run, (at, count), scores, curvature)
                    };
                }
                value
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: usize = 70;

    fn losses() -> Vec<Box<dyn Loss>> {
        let weights = || (0..ROWS).map(|row| (1 + row % 3) as f64 / 100.0).collect();
        let log_loss = |scores: usize, truth: fn(usize) -> f64| LogLoss {
            truth: (0..ROWS).map(truth).collect(),
            weights: weights(),
            scores,
        };
        vec![
            Box::new(SquaredError { y: (0..ROWS).map(|row| (row % 5) as f64).collect(), weights: weights() }),
            Box::new(log_loss(1, |row| (row % 2) as f64 - 1.0)),
            Box::new(log_loss(3, |row| (row % 3) as f64)),
        ]
    }

    /// The value and the gradient.
    fn at(loss: &dyn Loss, scores: &Matrix, curvature: Option<&mut Curvature>) -> (f64, Matrix) {
        let mut gradient = scores.clone();
        (loss.evaluate(0..ROWS, gradient.cells_mut(), curvature), gradient)
    }

    #[test]
    fn the_derivatives_are_the_central_differences() {
        for loss in losses() {
            let wave = |rate: usize| {
                Matrix::from_fn(loss.scores(), ROWS, |k, row| ((rate * row * (k + 1)) as f64).sin())
            };
            let (scores, mut direction) = (wave(2), wave(5));
            let [below, above] = [-1e-5, 1e-5].map(|length| {
                let moved = |k: usize, row: usize| scores[(k, row)] + length * direction[(k, row)];
                at(&*loss, &Matrix::from_fn(loss.scores(), ROWS, moved), None)
            });
            let mut curvature = Curvature::default();
            let (_, gradient) = at(&*loss, &scores, Some(&mut curvature));
            let slope = sum_pairs(gradient.cells(), direction.cells(), |a, b| a * b);
            assert!(((above.0 - below.0) / 2e-5 - slope).abs() < 1e-9);
            curvature.multiply(&mut direction);
            for (cell, curved) in direction.cells().iter().enumerate() {
                assert!(((above.1.cells()[cell] - below.1.cells()[cell]) / 2e-5 - curved).abs() < 1e-10);
            }
        }
    }

    #[test]
    fn a_class_that_is_all_but_certain_keeps_its_digits() {
        let small = (-50_f64).exp();
        for (mut scores, rivals) in [(vec![50.0], 1.0), (vec![50.0, 0.0, 0.0], 2.0)] {
            let loss = LogLoss { truth: vec![0.0], weights: vec![1.0], scores: scores.len() };
            let value = loss.evaluate(0..1, &mut scores, None);
            assert!((value / small - rivals).abs() < 1e-14 && (scores[0] / small + rivals).abs() < 1e-14);
        }
    }
}
