//! The outcome as the solver of a penalised linear model sees it.

use serde::{Deserialize, Serialize};

use super::classes::{present_in, scored_among};
use super::coefficients::Score;
use super::loss::{LogLoss, Loss, SquaredError};
use crate::kernel::vector::{mean, reach};
use crate::table::{Outcome, TargetKind};

/// All that a fit needs to know of its training outcomes beforehand.
#[derive(Debug, Clone)]
pub(crate) struct Outcomes {
    pub rows: usize,
    pub kind: TargetKind,
    counts: Vec<usize>,
    pub mean: f64,
    /// The greatest distance from the mean. In this unit no square overflows.
    pub unit: f64,
}

impl Outcomes {
    pub fn new(outcome: &Outcome) -> Self {
        let (values, mean) = (outcome.values(), mean(outcome.values()));
        let unit = reach(values, mean);
        Self { rows: values.len(), kind: outcome.kind().clone(), counts: outcome.class_counts(), mean, unit }
    }
}

/// What it takes to make the loss of all the training rows, or of any chunk of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Response {
    /// They are measured from `level`, in this `unit`. Each row has one `weight` in the mean loss.
    Numbers { level: f64, unit: f64, weight: f64 },
    /// The classes that have a score, the intercepts that fit their counts best, and for every class, the
    /// weight of one of its rows.
    Classes { scored: Vec<usize>, intercepts: Vec<f64>, weights: Vec<f64> },
}

impl Response {
    /// With `balance`, every class that occurs has the same total weight.
    pub fn new(Outcomes { rows, kind, counts, mean, unit }: &Outcomes, balance: bool) -> Self {
        match kind {
            TargetKind::Numbers => Self::Numbers { level: *mean, unit: *unit, weight: 1.0 / *rows as f64 },
            TargetKind::Classes(_) => {
                let scored = scored_among(kind, counts);
                let present = present_in(counts).len();
                let weight =
                    |&count: &usize| 1.0 / if balance { present * count.max(1) } else { *rows } as f64;
                // With one of two classes absent no intercept is best, and the solver will say so.
                let log = |count: usize| if balance { 0.0 } else { (count.max(1) as f64).ln() };
                let origin = match scored[..] {
                    [one] => log(rows - counts[one]),
                    _ => scored.iter().map(|&class| log(counts[class])).sum::<f64>() / scored.len() as f64,
                };
                let intercepts = scored.iter().map(|&class| log(counts[class]) - origin).collect();
                Self::Classes { scored, intercepts, weights: counts.iter().map(weight).collect() }
            }
        }
    }

    /// For each score, the intercept that is best with no slope.
    pub(super) fn intercepts(&self) -> &[f64] {
        match self {
            Self::Numbers { .. } => &[0.0],
            Self::Classes { intercepts, .. } => intercepts,
        }
    }

    /// Whether the loss has the same curvature everywhere.
    pub(super) fn is_quadratic(&self) -> bool {
        match self {
            Self::Numbers { .. } => true,
            Self::Classes { .. } => false,
        }
    }

    /// The loss of some training rows, which have these outcomes.
    pub(super) fn loss(&self, outcome: &Outcome) -> Box<dyn Loss> {
        let rows = outcome.values().len();
        match self {
            Self::Numbers { level, unit, weight } => {
                let y = outcome.values().iter().map(|y| (y - level) / unit).collect();
                Box::new(SquaredError { y, weights: vec![*weight; rows] })
            }
            Self::Classes { scored, weights, .. } => Box::new(LogLoss::new(
                outcome,
                scored,
                (0..rows).map(|row| weights[outcome.class(row)]).collect(),
            )),
        }
    }

    /// The solver's score at this `position` among a row's scores, in the outcome's own terms.
    pub(super) fn restore(&self, position: usize, score: Score) -> Score {
        match self {
            Self::Numbers { level, unit, .. } => Score {
                class: None,
                intercept: level + unit * score.intercept,
                slopes: score.slopes.iter().map(|slope| unit * slope).collect::<Vec<_>>().into(),
            },
            Self::Classes { scored, .. } => Score { class: Some(scored[position]), ..score },
        }
    }
}
