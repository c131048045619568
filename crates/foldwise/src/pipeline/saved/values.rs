//! The saved values by themselves, which `verify` compares and replaces.

use super::SavedModel;
use crate::Result;
use crate::learned::Learned;
use crate::pipeline::Fitted;
use crate::pipeline::parameters::{Parameter, overwrite};

impl Fitted {
    /// Every value that would be saved, by the name of its step or model.
    pub(crate) fn saved_values(&self) -> Result<Vec<(String, Learned)>> {
        let mut all: Vec<_> =
            self.all_stages().map(|stage| (stage.label.clone(), stage.learned.clone())).collect();
        all.extend(self.tuning.iter().map(|tuned| (tuned.step.clone(), tuned.learned.clone())));
        if let Some(head) = &self.head {
            all.push((head.model.name.to_owned(), head.predictor.saved()?));
        }
        all.extend(self.decision_parts().map(|(step, learned)| (step.to_owned(), learned.clone())));
        Ok(all)
    }

    /// The pipeline rebuilt as from a file, with each value that it lists replaced by what `recorded` gives.
    pub(crate) fn with_values(&self, recorded: &dyn Fn(&Parameter<'_>) -> f64) -> Result<Self> {
        let mut document = self.document()?;
        for (step, learned) in document.model.iter_mut().flat_map(|model| model.decision.parts_mut()) {
            overwrite(step, &self.outputs, learned, recorded);
        }
        let (model, target) = match &mut document.model {
            Some(SavedModel { learned, target, .. }) => (Some(learned), target.as_mut()),
            None => (None, None),
        };
        let steps = target.into_iter().flat_map(|target| &mut target.steps).chain(&mut document.steps);
        for (saved, stage) in steps.zip(self.all_stages()) {
            overwrite(&stage.label, &stage.columns, &mut saved.learned, recorded);
        }
        if let Some((learned, head)) = model.zip(self.head.as_ref()) {
            overwrite(head.model.name, &self.outputs, learned, recorded);
        }
        document.rebuild()
    }
}
