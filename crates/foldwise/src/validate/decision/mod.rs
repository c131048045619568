//! Learning a calibration and a threshold from the inner folds' predictions, which are all of training rows.

mod isotonic;
mod out_of_fold;
mod sigmoid;
mod threshold;

pub(crate) use self::out_of_fold::OutOfFold;
use crate::message::Key;
use crate::pipeline::{Calibration, Decision, DecisionRules, Part};
use crate::rounding::Tolerance;
use crate::score::{Level, Ties, levels};
use crate::{Error, Result};

impl OutOfFold {
    pub fn learn(&self, rules: DecisionRules, tolerance: Tolerance) -> Result<Decision> {
        let Some(option) = rules.option() else { return Ok(Decision::default()) };
        if self.truth.class_counts().iter().filter(|&&count| count > 0).count() < 2 {
            let error = Error::new(message!(
                "there are too few rows for the inner folds that {} learns from",
                option
            ));
            return Err(error.cure(message!(
                "each training set needs two rows or groups of each class: add rows, give more {}, or leave it out",
                Key::Folds
            )));
        }
        let calibration = rules.calibration.map(|rule| {
            let learned = match (rule, self.truth.kind().positive()) {
                (Calibration::Sigmoid, Some(positive)) => sigmoid::platt(self, positive),
                (Calibration::Sigmoid, None) => sigmoid::temperature(self),
                (Calibration::Isotonic, _) => isotonic::fit(&self.levels(tolerance), tolerance),
            };
            Part { rule, learned }
        });
        let mut decision = Decision { calibration, threshold: None };
        if let Some(rule) = rules.threshold {
            let calibrated =
                decision.apply(self.values.clone(), self.truth.kind(), self.gives, Tolerance::EXACT)?;
            let calibrated =
                Self { truth: self.truth.clone(), gives: calibrated.gives, values: calibrated.values };
            let learned = threshold::choose(rule, &calibrated.levels(tolerance), calibrated.gives, tolerance);
            decision.threshold = Some(Part { rule, learned });
        }
        Ok(decision)
    }

    /// Of the positive one of two classes.
    fn levels(&self, tolerance: Tolerance) -> Vec<Level> {
        let positive = self.truth.kind().positive().unwrap_or(0);
        levels(&self.truth, &self.values, positive, Ties { tolerance, gives: self.gives })
    }
}

#[cfg(test)]
mod tests;
