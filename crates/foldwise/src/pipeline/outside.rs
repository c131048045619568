//! The places in a pipeline that code from another library fills.

use std::sync::Arc;

use super::slot::Slot;
use super::spec::Spec;
use crate::catalog::{Configured, Settings};
use crate::model::{ESTIMATOR, OutsideModel};
use crate::outside::{Estimator, class_name};
use crate::step::{OutsideStep, Resample, Step, TRANSFORMER};

impl<T: ?Sized> Configured<T> {
    pub(crate) fn is_outside(&self) -> bool {
        [TRANSFORMER.name, ESTIMATOR.name].contains(&self.name)
    }

    /// Its name, or if it comes from outside, that of its class.
    pub(crate) fn short_name(&self) -> &str {
        self.settings.optional_name("name").filter(|_| self.is_outside()).map_or(self.name, class_name)
    }
}

impl Spec {
    /// Stands for a model from outside foldwise, which `text` describes. It cannot be fitted until the
    /// study is given the estimator itself.
    #[must_use]
    pub(crate) fn with_outside_model(self, text: &str) -> Self {
        let method = Arc::new(OutsideModel { estimator: None, has_probabilities: true });
        let model = Configured { name: ESTIMATOR.name, settings: Settings::default(), method: method as _ };
        Self { model: Slot { options: vec![Some(model)], text: text.to_owned() }, ..self }
    }

    /// Has the `estimator` fill each place that has this name.
    pub(crate) fn bind(&mut self, name: Option<&str>, estimator: &Arc<dyn Estimator>) {
        for step in self.steps.iter_mut().flat_map(|slot| &mut slot.options).flatten() {
            if step.is_outside() && step.settings.optional_name("name") == name {
                step.method = Arc::new(OutsideStep(Some(estimator.clone())));
            }
        }
        for model in self.model.options.iter_mut().flatten() {
            if model.is_outside() && model.settings.optional_name("name") == name {
                model.method = OutsideModel::of(estimator.clone());
            }
        }
    }

    /// Whether a step may add training rows before the transformer of this name, or with none, before the model.
    pub(crate) fn oversamples_before(&self, transformer: Option<&str>) -> bool {
        let is_it = |step: &Configured<dyn Step>| {
            step.is_outside() && step.settings.optional_name("name") == transformer
        };
        let earlier = self.steps.iter().take_while(|slot| !slot.filled().any(is_it));
        earlier.flat_map(Slot::filled).any(|step| step.method.resampling().is_some_and(Resample::adds_rows))
    }

    /// The names of its steps from outside.
    pub(crate) fn outside_steps(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().flat_map(Slot::filled).filter(|step| step.is_outside()).map(Configured::short_name)
    }

    /// Those of its models.
    pub(crate) fn outside_models(&self) -> impl Iterator<Item = &str> {
        let outside = self.models().filter(|model| model.is_outside());
        outside.map(|model| class_name(model.settings.optional_name("name").unwrap_or(&self.model.text)))
    }

    /// Those of both, each once.
    pub(crate) fn outside_parts(&self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for name in self.outside_steps().chain(self.outside_models()).map(str::to_owned) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        names
    }
}
