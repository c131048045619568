//! The warnings that are known before any model is fitted. A listener hears them at once, since what they
//! warn of can also make the run very slow.

use super::job::Job;
use crate::checks;
use crate::pipeline::Slot;
use crate::split::{FitId, FoldId, Splits};
use crate::step::Scale;
use crate::warning::{Warning, gather};

impl Job<'_> {
    /// The warnings about the table and the design. A final fit has no `splits`.
    pub(super) fn check_before_fitting(&self, splits: Option<&Splits>) -> Vec<Warning> {
        let warnings = self.study_warnings(splits.map_or(&[], |splits| splits));
        if self.study.on_checks.is_some() {
            self.report_early(&[warnings.clone(), self.unscaled_input(splits).unwrap_or_default()].concat());
        }
        warnings
    }

    pub(super) fn report_early(&self, warnings: &[Warning]) {
        if let Some(listener) = &self.study.on_checks {
            listener(warnings);
        }
    }

    /// What the fits will find if no step scales the features, from one training set that they too check.
    /// Any error is left for them to report.
    fn unscaled_input(&self, splits: Option<&Splits>) -> Option<Vec<Warning>> {
        let spec = &self.study.spec;
        let model = spec.models().next()?;
        let steps = &spec.steps[self.setup.prefix.chain.len()..];
        let is_certain = !steps.iter().any(Slot::is_choice)
            && spec.models().all(|other| other.name == model.name && other.method.needs_scaling());
        let scales =
            steps.iter().flat_map(Slot::filled).any(|step| step.method.traits().scale != Scale::Ignored);
        if !self.study.checks || self.study.chunks.is_some() || !is_certain || scales {
            return None;
        }
        let mut training = match splits {
            Some(splits) => {
                let id = FoldId { repeat: 0, fold: splits.folds_per_repeat() - 1 };
                self.cohort.folds(&splits[0]).training(id.fold).seeded(self.seed(FitId::Fold(id)))
            }
            None => self.cohort.whole().seeded(self.seed(FitId::Final)),
        };
        let mut chain = self.setup.prefix.chain.clone();
        for step in steps.iter().flat_map(Slot::filled) {
            training = chain.extend(step, &training).ok()?;
        }
        let finding = checks::unscaled(&training, model.name)?;
        Some(gather([&[finding][..]].into_iter()))
    }
}
