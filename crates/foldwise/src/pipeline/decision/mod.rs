//! The last stage of a pipeline: a calibration and then a threshold, applied to what the model gives.
//!
//! Both are learned from the inner folds' predictions, in `validate/decision`.

mod curve;
mod rules;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::curve::{Curve, log_odds, raw_values};
pub(crate) use self::rules::DecisionRules;
pub use self::rules::{Calibration, ThresholdRule};
use super::Predictions;
use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::learned::{Learned, Scope};
use crate::model::Gives;
use crate::rounding::Tolerance;
use crate::table::{TargetKind, Threshold};
use crate::{Error, Result};

/// The steps under which `params` lists the two parts.
pub(crate) const CALIBRATE: &str = "calibrate";
pub(crate) const THRESHOLD: &str = "threshold";

/// What was learned, in the form that is listed, saved and applied. The default changes nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Decision {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Part<Calibration>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<Part<ThresholdRule>>,
}

/// A calibration or a threshold.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(bound = "", rename = "Rule")]
pub(crate) struct Part<R> {
    /// As its option takes it.
    #[schemars(with = "String")]
    pub rule: R,
    pub learned: Learned,
}

impl Decision {
    pub fn is_none(&self) -> bool {
        !self.rules().learns()
    }

    pub fn rules(&self) -> DecisionRules {
        DecisionRules {
            calibration: self.calibration.as_ref().map(|part| part.rule),
            threshold: self.threshold.as_ref().map(|part| part.rule),
        }
    }

    /// Each part's step, and its values.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, &Learned)> {
        let calibration = self.calibration.iter().map(|part| (CALIBRATE, &part.learned));
        calibration.chain(self.threshold.iter().map(|part| (THRESHOLD, &part.learned)))
    }

    pub fn parts_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut Learned)> {
        let calibration = self.calibration.iter_mut().map(|part| (CALIBRATE, &mut part.learned));
        calibration.chain(self.threshold.iter_mut().map(|part| (THRESHOLD, &mut part.learned)))
    }

    /// The learned threshold: a probability, or else a decision value.
    pub fn cutoff(&self) -> Result<Option<f64>> {
        let value = |part: &Part<_>| match part.learned.find(THRESHOLD, None, Scope::Whole)?[..] {
            [value] if value.is_finite() => Ok(value),
            _ => Err(Error::new("the threshold is missing")),
        };
        self.threshold.as_ref().map(value).transpose()
    }

    pub fn curve(&self, kind: &TargetKind) -> Result<Option<Curve>> {
        self.calibration.as_ref().map(|part| Curve::new(part.rule, &part.learned, kind)).transpose()
    }

    /// `kind` with the learned threshold, for a model that `gives` these. It refuses a damaged record.
    pub fn kind(&self, kind: &TargetKind, gives: Gives) -> Result<TargetKind> {
        self.rules().check(kind)?;
        self.parts().try_for_each(|(_, learned)| learned.check_shape(0))?;
        self.curve(kind)?;
        match self.cutoff()?.filter(|_| self.rules().gives(gives) != Gives::Decisions) {
            Some(probability) => Ok(kind.with_threshold(Threshold::new(probability, kind)?)),
            None => Ok(kind.clone()),
        }
    }

    /// What must be added to each class's decision value for the threshold to lie at 0.
    fn shifts(&self, kind: &TargetKind, gives: Gives) -> Result<Option<[f64; 2]>> {
        let cutoff = self.cutoff()?.filter(|_| self.rules().gives(gives) == Gives::Decisions);
        let shifts = |(cutoff, positive): (f64, usize)| {
            [0, 1].map(|class| if class == positive { -cutoff } else { cutoff })
        };
        Ok(cutoff.zip(kind.positive()).map(shifts))
    }

    /// Turns the `values` of a model that `gives` these into predictions. `kind` has the threshold already.
    pub fn apply(
        &self,
        mut values: Matrix,
        kind: &TargetKind,
        gives: Gives,
        tolerance: Tolerance,
    ) -> Result<Predictions> {
        if let Some(curve) = self.curve(kind)? {
            (0..values.rows()).for_each(|row| curve.apply(values.row_mut(row), gives));
        }
        if let Some(shifts) = self.shifts(kind, gives)? {
            let shifted = values.cells_mut().iter_mut().zip(shifts.iter().cycle());
            shifted.for_each(|(value, &shift)| *value = tolerance.denoised(*value + shift, shift));
        }
        kind.threshold().level_ties(kind, &mut values, tolerance);
        Ok(Predictions::new(values, kind.clone(), self.rules().gives(gives)))
    }

    /// As [`Self::apply`], for an export.
    pub fn express<'a>(
        &self,
        draft: &'a Draft,
        mut values: Vec<Term<'a>>,
        kind: &TargetKind,
        gives: Gives,
    ) -> Result<Vec<Term<'a>>> {
        if let Some(curve) = self.curve(kind)? {
            draft.begin(format!("step {CALIBRATE}"));
            values = curve.express(draft, &values, gives);
        }
        if let Some(shifts) = self.shifts(kind, gives)? {
            values = values.into_iter().zip(shifts).map(|(value, shift)| value + shift).collect();
        }
        Ok(values)
    }
}
