//! A pipeline as the user asked for it, before anything is learned.

use std::fmt;

use crate::catalog::{Call, Configured, Registry, parse};
use crate::model::{MODELS, Model};
use crate::step::{STEPS, Step};
use crate::words::quoted;
use crate::{Error, Result};

/// Steps and a model, checked but not fitted. It cannot be applied to anything.
#[derive(Clone)]
pub struct Spec {
    pub(crate) steps: Vec<Configured<dyn Step>>,
    pub(crate) model: Option<Configured<dyn Model>>,
}

impl Spec {
    /// The steps that run unless others are given.
    pub const DEFAULT_STEPS: &'static str = "impute, onehot, zscore";
    /// The model that runs unless another is given.
    pub const DEFAULT_MODEL: &'static str = "ridge";

    /// Parses steps such as `"log2(offset=1), zscore"` and a model such as `"knn(k=3)"`.
    /// Either may be `"none"`.
    pub fn parse(steps: &str, model: &str) -> Result<Self> {
        Ok(Self {
            steps: parse_steps(steps).map_err(|error| error.at("--steps"))?,
            model: parse_model(model).map_err(|error| error.at("--model"))?,
        })
    }

    /// The steps, in the grammar.
    pub fn steps(&self) -> String {
        let steps: Vec<_> = self.steps.iter().map(|step| step.settings.write(step.name, false)).collect();
        if steps.is_empty() { "none".to_owned() } else { steps.join(", ") }
    }

    /// The model, in the grammar.
    pub fn model(&self) -> String {
        self.model.as_ref().map_or("none".to_owned(), |model| model.settings.write(model.name, false))
    }

    /// Whether there is a model after the steps.
    pub fn has_model(&self) -> bool {
        self.model.is_some()
    }

    /// The number of places on the model's tuning path.
    pub(crate) fn places(&self) -> usize {
        self.model.as_ref().map_or(1, |model| model.method.places())
    }

    /// A step's name in output: `zscore`, or `zscore#2` for the second of them.
    pub(crate) fn label(&self, position: usize) -> String {
        let name = self.steps[position].name;
        match self.steps[..position].iter().filter(|step| step.name == name).count() {
            0 => name.to_owned(),
            earlier => format!("{name}#{}", earlier + 1),
        }
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Spec({:?}, {:?})", self.steps(), self.model())
    }
}

pub(super) fn parse_steps(text: &str) -> Result<Vec<Configured<dyn Step>>> {
    calls(text)?.iter().map(|call| configure(&STEPS, &MODELS, call, text)).collect()
}

pub(super) fn parse_model(text: &str) -> Result<Option<Configured<dyn Model>>> {
    match calls(text)?.as_slice() {
        [] => Ok(None),
        [call] => configure(&MODELS, &STEPS, call, text).map(Some),
        [_, second, ..] => Err(Error::new("a pipeline has one model")
            .cure("give one model, and put any steps in --steps")
            .underline(text, second.span.clone())),
    }
}

fn calls(text: &str) -> Result<Vec<Call>> {
    let mut calls = parse(text)?;
    calls.retain(|call| call.name != "none" || !call.arguments.is_empty());
    Ok(calls)
}

/// Builds a call from `registry`, and says so if it belongs to the `other` one.
fn configure<T: ?Sized, U: ?Sized>(
    registry: &Registry<T>,
    other: &Registry<U>,
    call: &Call,
    text: &str,
) -> Result<Configured<T>> {
    if other.find(&call.name).is_none() {
        return registry.configure(call, text);
    }
    let option = if other.noun == "step" { "--steps" } else { "--model" };
    Err(Error::new(format!("{} is a {}, not a {}", quoted(&call.name), other.noun, registry.noun))
        .cure(format!("give it in {option}"))
        .underline(text, call.span.clone()))
}
