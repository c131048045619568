//! The kinds of target, and the threshold that turns two classes' probabilities into a decision.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Horizons, Labels};
use crate::kernel::Matrix;
use crate::kernel::vector::{largest, mean};
use crate::message::Key;
use crate::rounding::Tolerance;
use crate::{Error, Result};

/// What kind of thing is predicted.
///
/// Match it exhaustively wherever the kinds need different treatment. A new kind then stops each such
/// place from compiling until it serves that kind or refuses it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum TargetKind {
    Numbers,
    Classes(Arc<Classes>),
    Survival(Horizons),
}

impl TargetKind {
    /// The number of values in one row's prediction.
    pub fn outputs(&self) -> usize {
        match self {
            Self::Numbers => 1,
            Self::Classes(classes) => classes.len(),
            Self::Survival(horizons) => horizons.outputs(),
        }
    }

    /// What a message calls such a target.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Numbers => "numbers",
            Self::Classes(_) => "classes",
            Self::Survival(_) => "survival times",
        }
    }

    /// The horizons of a survival target, which may be none.
    pub fn horizons(&self) -> Option<&Horizons> {
        match self {
            Self::Numbers | Self::Classes(_) => None,
            Self::Survival(horizons) => Some(horizons),
        }
    }

    /// The same kind with other horizons. Only survival takes any.
    pub fn with_horizons(&self, times: &[f64]) -> Result<Self> {
        match self {
            Self::Survival(_) => Ok(Self::Survival(Horizons::new(times)?)),
            Self::Numbers | Self::Classes(_) if times.is_empty() => Ok(self.clone()),
            Self::Numbers | Self::Classes(_) => {
                Err(Error::new(format!("a horizon needs survival times, but the target has {}", self.noun()))
                    .cure(message!(
                        "leave out {}, or name the event's column with {}",
                        Key::Horizon,
                        Key::Event
                    )))
            }
        }
    }

    /// For the public methods that return `Option<&Classes>`. Do not take `None` to mean numbers.
    pub fn classes(&self) -> Option<&Classes> {
        match self {
            Self::Numbers | Self::Survival(_) => None,
            Self::Classes(classes) => Some(classes),
        }
    }

    /// The position of the positive class, if there are exactly two.
    pub fn positive(&self) -> Option<usize> {
        self.classes()?.positive
    }

    /// The threshold that its classes report through [`Classes::threshold`].
    pub fn threshold(&self) -> Threshold {
        match self {
            Self::Numbers | Self::Survival(_) => Threshold::EVEN,
            Self::Classes(classes) => classes.threshold,
        }
    }

    /// The same kind, with classes that report this threshold.
    pub fn with_threshold(&self, threshold: Threshold) -> Self {
        match self {
            Self::Classes(classes) if classes.threshold != threshold => {
                Self::Classes(Arc::new(Classes { threshold, ..Classes::clone(classes) }))
            }
            Self::Numbers | Self::Classes(_) | Self::Survival(_) => self.clone(),
        }
    }
}

/// The classes of a target, in sorted order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Classes {
    pub(super) names: Vec<String>,
    /// Present when there are exactly two classes.
    pub(super) positive: Option<usize>,
    /// The public API and the saved format keep it here. An outcome's only carries it to the study.
    #[schemars(
        with = "f64",
        description = "The probability of the positive class at which two classes are split."
    )]
    pub(super) threshold: Threshold,
}

impl Classes {
    /// The names, in sorted order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The position of the positive class, when there are two.
    pub fn positive(&self) -> Option<usize> {
        self.positive
    }

    /// The probability of the positive class at which two classes are split.
    pub fn threshold(&self) -> f64 {
        self.threshold.0
    }

    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether classes read from a file are ones that could have been saved.
    pub(crate) fn is_sound(&self) -> bool {
        let distinct = Labels::new(self.names.iter().map(String::as_str)).names.len() == self.len();
        distinct
            && self.threshold.moved().is_none_or(|threshold| self.len() == 2 && is_probability(threshold))
            && self.positive.map_or(self.len() > 2, |positive| self.len() == 2 && positive < 2)
    }
}

/// The probability of the positive class above which it is predicted. Each fitted pipeline has one, which its
/// study gave it or its inner folds chose, and its predictions carry that to the scoring. It is never read from
/// the true outcomes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Threshold(f64);

impl Threshold {
    /// The default, under which the class with the largest value is predicted, however many there are.
    pub const EVEN: Self = Self(0.5);

    /// Refuses a number that is no probability, and a target that does not have two classes.
    pub fn new(probability: f64, kind: &TargetKind) -> Result<Self> {
        match kind {
            TargetKind::Classes(classes) if classes.len() == 2 => {}
            TargetKind::Classes(_) | TargetKind::Numbers | TargetKind::Survival(_) => {
                return Err(Error::new("a threshold needs a target of two classes")
                    .cure(message!("leave out {}", Key::Threshold)));
            }
        }
        if !is_probability(probability) {
            return Err(Error::new("a threshold is a probability")
                .cure(message!("give {} between 0 and 1", Key::Threshold)));
        }
        Ok(Self(probability))
    }

    pub fn probability(self) -> f64 {
        self.0
    }

    /// Its probability, unless that is the default.
    pub fn moved(self) -> Option<f64> {
        (self != Self::EVEN).then_some(self.0)
    }

    /// Makes an exact tie of any row whose class only rounding would decide.
    pub fn level_ties(self, kind: &TargetKind, predicted: &mut Matrix, tolerance: Tolerance) {
        let classes = match kind {
            TargetKind::Numbers | TargetKind::Survival(_) => return,
            TargetKind::Classes(classes) => classes,
        };
        for values in predicted.cells_mut().chunks_exact_mut(classes.len()) {
            if let Some((positive, threshold)) = classes.positive.zip(self.moved()) {
                let size = threshold.min(1.0 - threshold);
                if values[positive] != threshold && tolerance.is_tied(values[positive], threshold, size) {
                    values[positive] = threshold;
                    values[1 - positive] = 1.0 - threshold;
                }
                continue;
            }
            let top = values[largest(values)];
            let is_tied = |value: f64| tolerance.is_tied(value, top, top);
            if values.iter().any(|&value| value != top && is_tied(value)) {
                let level = mean(&values.iter().copied().filter(|&value| is_tied(value)).collect::<Vec<_>>());
                values.iter_mut().filter(|value| is_tied(**value)).for_each(|value| *value = level);
            }
        }
    }

    /// The class that these probabilities or decision values predict. A tie goes to the first.
    pub fn decide(self, classes: &Classes, values: &[f64]) -> usize {
        match classes.positive.zip(self.moved()) {
            Some((positive, threshold)) if values[positive] > threshold => positive,
            Some((positive, threshold)) if values[positive] < threshold => 1 - positive,
            Some(_) => 0,
            None => largest(values),
        }
    }
}

fn is_probability(value: f64) -> bool {
    value > 0.0 && value < 1.0
}
