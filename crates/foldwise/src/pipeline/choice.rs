//! One candidate of a search, and the record of how it was chosen.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Spec;
use super::slot::Slot;
use super::stage::Stage;
use crate::catalog::{Catalogued, Configured, Registry};
use crate::learned::{Learned, Scope};
use crate::model::{Gives, MODELS, Model};
use crate::step::{STEPS, Step};
use crate::warning::Finding;

/// A position among the options of each slot, and a place on the chosen model's path.
#[derive(Debug, Clone)]
pub(crate) struct Choice {
    /// The candidate's position in the order in which they were written.
    pub number: usize,
    pub target: Vec<usize>,
    pub steps: Vec<usize>,
    pub model: usize,
    pub place: usize,
    /// How the inner folds chose it, if they did.
    pub inner: Option<InnerResult>,
}

/// What the inner folds found.
#[derive(Debug, Clone)]
pub(crate) struct InnerResult {
    /// The name of the score that they went by.
    pub metric: &'static str,
    /// The winner's mean score.
    pub score: Option<f64>,
    /// The place from 1, if the model has a path.
    pub place: Option<usize>,
    /// That there were fewer inner folds than were asked for.
    pub shortage: Option<Finding>,
    /// The mean score and its standard error, for every candidate at every place. NaN is undefined.
    pub trials: Vec<[f64; 2]>,
    /// The position of the winner among those.
    pub winner: usize,
}

/// Puts candidates in order, the simplest first. For each slot, it has the position of the first option of the
/// same name, and the option's own ranks. The place on the path comes last.
#[derive(PartialEq, PartialOrd)]
pub(crate) struct Complexity(Vec<(usize, Vec<f64>)>, usize);

fn complexity<T: ?Sized + Catalogued>(
    registry: &Registry<T>,
    slot: &Slot<T>,
    pick: usize,
) -> (usize, Vec<f64>) {
    let name = |at: usize| slot.options[at].as_ref().map(|option| option.name);
    let first = (0..pick).find(|&at| name(at) == name(pick)).unwrap_or(pick);
    (first, slot.options[pick].as_ref().map_or(Vec::new(), |option| registry.complexity(option)))
}

/// What tuning settled for one step or model.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tuned {
    pub step: String,
    pub learned: Learned,
}

/// The option of each slot in combination `number`. The last slot changes fastest.
pub(super) fn picks<T: ?Sized>(slots: &[Slot<T>], mut number: usize) -> Vec<usize> {
    let mut picks = vec![0; slots.len()];
    for (pick, slot) in picks.iter_mut().zip(slots).rev() {
        (*pick, number) = (number % slot.options.len(), number / slot.options.len());
    }
    picks
}

pub(super) fn combinations<T: ?Sized>(slots: &[Slot<T>]) -> usize {
    slots.iter().map(|slot| slot.options.len()).product()
}

/// The chosen options, with each `none` left out.
pub(crate) fn chosen<'a, T: ?Sized>(
    slots: &'a [Slot<T>],
    picks: &'a [usize],
) -> impl Iterator<Item = &'a Configured<T>> {
    slots.iter().zip(picks).filter_map(|(slot, &pick)| slot.options[pick].as_ref())
}

impl Spec {
    /// The candidate of this number, in the order in which they were written, at a place on its path.
    pub(crate) fn choice(&self, number: usize, place: usize) -> Choice {
        let rest = number / self.model.options.len();
        let model = number % self.model.options.len();
        let target = picks(&self.target, rest / combinations(&self.steps));
        let steps = picks(&self.steps, rest);
        Choice { number, target, steps, model, place, inner: None }
    }

    /// The model of the candidate of this number.
    pub(crate) fn model_of(&self, number: usize) -> Option<&Configured<dyn Model>> {
        self.model.options[number % self.model.options.len()].as_ref()
    }

    /// The number of places on the path of the candidate of this number.
    pub(crate) fn places(&self, number: usize) -> usize {
        self.model_of(number).map_or(1, |model| model.method.places())
    }

    /// What the model of the candidate of this number gives for classes.
    pub(crate) fn model_gives(&self, number: usize) -> Gives {
        self.model_of(number).map_or(Gives::Probabilities, |model| model.method.gives())
    }

    /// Each candidate's number, with each place on its path.
    pub(crate) fn trials(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.candidates()).flat_map(|number| (0..self.places(number)).map(move |place| (number, place)))
    }

    pub(crate) fn complexity(&self, choice: &Choice) -> Complexity {
        let steps = self.step_picks(choice).map(|(slot, pick)| complexity(&STEPS, slot, pick));
        Complexity(steps.chain([complexity(&MODELS, &self.model, choice.model)]).collect(), choice.place)
    }

    /// The pipeline with no alternative but this choice.
    pub(crate) fn narrowed(&self, choice: &Choice) -> Self {
        let picked = |slots, picks| chosen(slots, picks).map(|step| Slot::of(Some(step.clone()))).collect();
        let model = match self.model.is_choice() {
            true => Slot::of(self.model.options[choice.model].clone()),
            false => self.model.clone(),
        };
        let (target, steps) = (picked(&self.target, &choice.target), picked(&self.steps, &choice.steps));
        Self { target, steps, model, decision: self.decision }
    }

    /// The option that was chosen for each slot that offers a choice, in the grammar.
    pub(crate) fn decisions(&self, choice: &Choice) -> Vec<String> {
        let steps = self.step_picks(choice).filter(|(slot, _)| slot.is_choice());
        let model = self.model.is_choice().then(|| self.model.describe(choice.model));
        steps.map(|(slot, pick)| slot.describe(pick)).chain(model).collect()
    }

    /// Each slot for the target and then for the features, with its pick.
    fn step_picks(&self, choice: &Choice) -> impl Iterator<Item = (&Slot<dyn Step>, usize)> {
        self.target.iter().chain(&self.steps).zip(choice.target.iter().chain(&choice.steps).copied())
    }

    /// The choice as parameters: each chosen option, each chosen number under its own step, and the
    /// inner folds' findings under the model, beside what it `lists` itself.
    pub(super) fn record(&self, choice: &Choice, stages: &[&Stage], lists: &Learned) -> Vec<Tuned> {
        let numbers = |values: Vec<(&'static str, f64)>, to| {
            values.into_iter().fold(to, |to: Learned, (name, value)| to.one(name, value))
        };
        let options = self.decisions(choice).into_iter().fold(Learned::default(), |learned, text| {
            learned.with("chosen", Some(&text), Scope::Whole, vec![1.0])
        });
        let mut record = vec![Tuned { step: "tuning".to_owned(), learned: options }];
        for ((slot, _), stage) in
            self.step_picks(choice).filter(|(slot, pick)| slot.options[*pick].is_some()).zip(stages)
        {
            record.push(Tuned {
                step: stage.label.clone(),
                learned: numbers(slot.varied(&stage.step), Learned::default()),
            });
        }
        if let Some(model) = &self.model.options[choice.model] {
            let mut varied = self.model.varied(model);
            varied.retain(|(name, _)| lists.find(name, None, Scope::Whole).is_err());
            let inner =
                choice.inner.as_ref().map(|InnerResult { metric, score, place, shortage, .. }| {
                    let learned =
                        Learned::default().one("place", place.map_or(f64::NAN, |place| place as f64));
                    learned.one(format!("inner_{metric}"), score.unwrap_or(f64::NAN)).noting(shortage.clone())
                });
            record.push(Tuned {
                step: model.name.to_owned(),
                learned: numbers(varied, inner.unwrap_or_default()),
            });
        }
        record.retain(|tuned| !tuned.learned.parameters.is_empty());
        record
    }
}
