//! Reporting inner folds that are too small for a step that cross-fits.

use super::slot::Slot;
use super::training_set::TrainingSet;
use super::{Fitted, Spec};
use crate::split::Split;
use crate::warning::Finding;

impl Fitted {
    /// The same, as chosen from `spec` by the `inner` folds of `training`.
    pub(crate) fn chosen_by(mut self, spec: &Spec, training: &impl TrainingSet, inner: &Split) -> Self {
        let mut steps =
            spec.steps.iter().flat_map(Slot::filled).filter_map(|step| step.method.cross_fitting());
        let is_short = steps.any(|step| {
            let rows = training.to_rows();
            (0..inner.len()).any(|fold| !step.can_divide(&rows.take(&inner.training(fold, rows.len()))))
        });
        let has_text = self.chain.input.first_text().is_some();
        self.inner_finding = (is_short && has_text).then_some(Finding::UndividedInnerFold);
        self
    }
}
