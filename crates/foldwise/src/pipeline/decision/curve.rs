//! A fitted calibration, which maps what a model gives for a row to probabilities.

use super::Calibration;
use crate::formula::{Draft, Term};
use crate::kernel::vector::all_finite;
use crate::learned::{Learned, Scope};
use crate::model::{Gives, softmax};
use crate::table::{TargetKind, Values};
use crate::{Error, Result};

/// Added to a probability that has no offset of its own, in case it has underflowed.
const LEAST_OFFSET: f64 = 1e-200;

pub(crate) enum Curve {
    /// The positive class's log odds become `intercept + slope × x`.
    Sigmoid { positive: usize, intercept: f64, slope: f64, offset: f64 },
    /// Every class's log odds are divided by the temperature.
    Temperature { temperature: f64, offset: f64 },
    /// Straight between knots, and flat beyond them.
    Isotonic { positive: usize, scores: Values, probabilities: Values },
}

/// A decision value as it is, or the logarithm of a probability with `offset` added.
fn raw_value(value: f64, gives: Gives, offset: f64) -> f64 {
    if gives == Gives::Decisions { value } else { (value + offset.max(LEAST_OFFSET)).ln() }
}

/// Each class's value on the scale of log odds.
pub(crate) fn raw_values(values: &[f64], gives: Gives, offset: f64) -> Vec<f64> {
    values.iter().map(|&value| raw_value(value, gives, offset)).collect()
}

/// Of two classes, the positive one's logit or decision value.
pub(crate) fn log_odds(values: &[f64], positive: usize, gives: Gives, offset: f64) -> f64 {
    let other = if gives == Gives::Decisions { 0.0 } else { raw_value(values[1 - positive], gives, offset) };
    raw_value(values[positive], gives, offset) - other
}

impl Curve {
    /// From a record, which may come from a damaged file.
    pub fn new(method: Calibration, learned: &Learned, kind: &TargetKind) -> Result<Self> {
        let one = |name: &str| learned.find(name, None, Scope::Whole).map(|values| values[0]);
        let list = |name: &str| learned.find(name, None, Scope::List).cloned();
        let offset = one("offset").unwrap_or(0.0);
        let curve = match (method, kind.positive()) {
            (Calibration::Sigmoid, Some(positive)) => {
                Self::Sigmoid { positive, intercept: one("intercept")?, slope: one("slope")?, offset }
            }
            (Calibration::Sigmoid, None) => Self::Temperature { temperature: one("temperature")?, offset },
            (Calibration::Isotonic, positive) => Self::Isotonic {
                positive: positive.unwrap_or(0),
                scores: list("score")?,
                probabilities: list("probability")?,
            },
        };
        let is_sound = match &curve {
            Self::Sigmoid { .. } => true,
            Self::Temperature { temperature, .. } => *temperature > 0.0,
            Self::Isotonic { scores, probabilities, .. } => {
                !scores.is_empty()
                    && scores.len() == probabilities.len()
                    && scores.is_sorted_by(|a, b| a < b)
                    && probabilities.iter().all(|probability| (0.0..=1.0).contains(probability))
            }
        };
        if is_sound && learned.parameters.iter().all(|record| all_finite(&record.values)) {
            Ok(curve)
        } else {
            Err(Error::new("the calibration is not sound"))
        }
    }

    /// Replaces one row's values.
    pub fn apply(&self, values: &mut [f64], gives: Gives) {
        match *self {
            Self::Sigmoid { positive, intercept, slope, offset } => {
                let score = intercept + slope * log_odds(values, positive, gives, offset);
                values[positive] = score.clamp(f64::MIN, f64::MAX);
                values[1 - positive] = 0.0;
                softmax(values);
            }
            Self::Temperature { temperature, offset } => {
                let cooled =
                    |value: f64| (raw_value(value, gives, offset) / temperature).clamp(f64::MIN, f64::MAX);
                values.iter_mut().for_each(|value| *value = cooled(*value));
                softmax(values);
            }
            Self::Isotonic { positive, ref scores, ref probabilities } => {
                let score = values[positive];
                let probability = match scores.partition_point(|&knot| knot <= score) {
                    0 => probabilities[0],
                    next if next == scores.len() => probabilities[next - 1],
                    next => {
                        let along = (score - scores[next - 1]) / (scores[next] - scores[next - 1]);
                        probabilities[next - 1] + along * (probabilities[next] - probabilities[next - 1])
                    }
                };
                values[positive] = probability;
                values[1 - positive] = 1.0 - probability;
            }
        }
    }

    /// As [`Self::apply`], for an export.
    pub fn express<'a>(&self, draft: &'a Draft, values: &[Term<'a>], gives: Gives) -> Vec<Term<'a>> {
        let raw = |class: usize, offset: f64| match gives {
            Gives::Decisions => values[class],
            Gives::Probabilities | Gives::Shares => (values[class] + offset.max(LEAST_OFFSET)).ln(),
        };
        let pair = |positive: usize, own: Term<'a>, other: Term<'a>| {
            if positive == 0 { vec![own, other] } else { vec![other, own] }
        };
        match *self {
            Self::Sigmoid { positive, intercept, slope, offset } => {
                let other =
                    if gives == Gives::Decisions { draft.constant(0.0) } else { raw(1 - positive, offset) };
                let score = (raw(positive, offset) - other) * slope + intercept;
                draft.softmax(&pair(positive, score, draft.constant(0.0)))
            }
            Self::Temperature { temperature, offset } => draft
                .softmax(&Vec::from_iter((0..values.len()).map(|class| raw(class, offset) / temperature))),
            Self::Isotonic { positive, ref scores, ref probabilities } => {
                let score = values[positive];
                // A sum of ramps is continuous, so it does not matter which side of a knot rounding takes.
                let ramp = |next: usize| {
                    let along = (score - scores[next - 1]) / (scores[next] - scores[next - 1]);
                    along.below(0.0).choose(0.0, along.above(1.0).choose(1.0, along))
                        * (probabilities[next] - probabilities[next - 1])
                };
                let rising = (1..scores.len()).filter(|&next| probabilities[next] != probabilities[next - 1]);
                let probability = draft.sum(rising.map(ramp).chain([draft.constant(probabilities[0])]));
                let probability = probability.above(1.0).choose(1.0, probability);
                pair(positive, probability, draft.constant(1.0) - probability)
            }
        }
    }
}
