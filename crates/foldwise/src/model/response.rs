//! The outcome as the solver of a penalised linear model sees it.

use serde::{Deserialize, Serialize};

use super::classes::{present_in, scored_among};
use super::coefficients::Score;
use super::loss::{LogLoss, Loss, SquaredError};
use crate::kernel::vector::reach;
use crate::table::{Outcome, TargetKind};

/// All that a fit needs to know of its training outcomes beforehand.
#[derive(Debug, Clone)]
pub(crate) struct Outcomes {
    pub rows: usize,
    pub kind: TargetKind,
    counts: Vec<usize>,
    /// The sum of each class's relative weights.
    totals: Vec<f64>,
    pub mean: f64,
    /// The greatest distance from the mean. In this unit no square overflows.
    pub unit: f64,
}

impl Outcomes {
    pub fn new(outcome: &Outcome) -> Self {
        let (values, mean) = (outcome.values(), outcome.mean());
        let unit = reach(values, mean);
        let (counts, totals) = (outcome.class_counts(), outcome.class_totals());
        Self { rows: values.len(), kind: outcome.kind().clone(), counts, totals, mean, unit }
    }
}

/// What it takes to make the loss of all the training rows, or of any chunk of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Response {
    /// They are measured from `level`, in this `unit`. A row of average weight has this `weight` in the mean loss.
    Numbers { level: f64, unit: f64, weight: f64 },
    /// The classes that have a score, the intercepts that fit their counts best, and for every class, the
    /// weight of one of its rows whose own is average.
    Classes { scored: Vec<usize>, intercepts: Vec<f64>, weights: Vec<f64> },
}

impl Response {
    /// With `balance`, every class that occurs has the same total weight.
    pub fn new(Outcomes { rows, kind, counts, totals, mean, unit }: &Outcomes, balance: bool) -> Self {
        match kind {
            // Cox's loss is no sum over rows, so no model brings survival times here.
            TargetKind::Numbers | TargetKind::Survival(_) => {
                Self::Numbers { level: *mean, unit: *unit, weight: 1.0 / *rows as f64 }
            }
            TargetKind::Classes(_) => {
                let scored = scored_among(kind, counts);
                let present = present_in(counts).len() as f64;
                // With one of two classes absent no intercept is best, and the solver will say so.
                let total = |class: usize| if counts[class] == 0 { 1.0 } else { totals[class] };
                let weight = |class: usize| 1.0 / if balance { present * total(class) } else { *rows as f64 };
                let log = |class: usize| if balance { 0.0 } else { total(class).ln() };
                let origin = match scored[..] {
                    [one] if counts.len() == 2 => log(1 - one),
                    [_] => 0.0,
                    _ => scored.iter().map(|&class| log(class)).sum::<f64>() / scored.len() as f64,
                };
                let intercepts = scored.iter().map(|&class| log(class) - origin).collect();
                Self::Classes { scored, intercepts, weights: (0..counts.len()).map(weight).collect() }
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

    /// The loss of some training rows, which have these outcomes. If they are weighted, they must be all.
    pub(super) fn loss(&self, outcome: &Outcome) -> Box<dyn Loss> {
        let own = outcome.relative_weights().into_iter();
        match self {
            Self::Numbers { level, unit, weight } => {
                let y = outcome.values().iter().map(|y| (y - level) / unit).collect();
                Box::new(SquaredError { y, weights: own.map(|own| own * weight).collect() })
            }
            Self::Classes { scored, weights, .. } => Box::new(LogLoss::new(
                outcome,
                scored,
                own.enumerate().map(|(row, own)| own * weights[outcome.class(row)]).collect(),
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
