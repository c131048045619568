//! What the inner folds chose, fold by fold.

use serde::{Deserialize, Serialize};

use super::candidates::Trials;
use super::fold::Fold;
use super::job::Job;
use super::tune::TuneRule;
use crate::pipeline::{Choice, Fitted, Spec};
use crate::score::Metric;

/// The search, and its result in each fold.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tuning {
    /// The score that the inner folds chose by.
    pub metric: Metric,
    /// How they picked among the scores.
    #[serde(default)]
    pub rule: TuneRule,
    /// The number of pipelines that were tried. A penalty path counts as one.
    pub candidates: usize,
    /// For each step or model that has `|`, the options that won, most often first.
    pub choices: Vec<Vec<Chosen>>,
    /// Each fold's winner.
    pub folds: Vec<FoldChoice>,
}

/// An option, and the number of folds that chose it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Chosen {
    /// In the grammar.
    pub option: String,
    /// The number of folds.
    pub folds: usize,
}

/// The pipeline that one fold chose.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FoldChoice {
    /// From 1.
    pub repeat: usize,
    /// The fold's name.
    pub fold: String,
    /// The steps, in the grammar.
    pub steps: String,
    /// The steps on the target, in the grammar.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_steps: Option<String>,
    /// The model, in the grammar.
    pub model: String,
    /// The place on the model's path, from 1 for the simplest, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<usize>,
    /// The model's penalty, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub penalty: Option<f64>,
    /// The cost of a support vector machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub c: Option<f64>,
    /// The winner's mean score over the inner folds. Being the best of many, it is no estimate of anything.
    pub inner_score: Option<f64>,
}

/// What a fit knows of its own choice.
#[derive(Serialize, Deserialize)]
pub(super) struct Winner {
    steps: String,
    target_steps: Option<String>,
    model: String,
    place: Option<usize>,
    inner_score: Option<f64>,
    options: Vec<String>,
    pub trials: Trials,
}

impl Winner {
    pub fn new(spec: &Spec, fitted: &Fitted, choice: &Choice) -> Self {
        Self {
            steps: fitted.spec().steps(),
            target_steps: fitted.spec().target_steps(),
            model: fitted.spec().model(),
            place: choice.inner.as_ref().and_then(|inner| inner.place),

            inner_score: choice.inner.as_ref().and_then(|inner| inner.score),
            options: spec.decisions(choice),
            trials: Trials::of(choice),
        }
    }
}

impl Tuning {
    pub(super) fn new<T>(job: &Job<'_>, folds: &[Fold<T>], choices: &[&Winner]) -> Self {
        let tally = |slot: usize| {
            let mut winners: Vec<Chosen> = Vec::new();
            for option in choices.iter().map(|choice| &choice.options[slot]) {
                match winners.iter_mut().find(|winner| winner.option == *option) {
                    Some(winner) => winner.folds += 1,
                    None => winners.push(Chosen { option: option.clone(), folds: 1 }),
                }
            }
            winners.sort_by_key(|winner| std::cmp::Reverse(winner.folds));
            winners
        };
        let of_fold = |(fold, choice): (&Fold<T>, &Winner)| FoldChoice {
            repeat: fold.repeat,
            fold: fold.name.clone(),
            penalty: fold.parameters.of_model("penalty"),
            c: fold.parameters.of_model("c"),
            steps: choice.steps.clone(),
            target_steps: choice.target_steps.clone(),
            model: choice.model.clone(),
            place: choice.place,
            inner_score: choice.inner_score,
        };
        Self {
            metric: job.setup.tune_metric,
            rule: job.study.tune_rule,
            candidates: job.study.spec.candidates(),
            choices: (0..choices[0].options.len()).map(tally).collect(),
            folds: folds.iter().zip(choices.iter().copied()).map(of_fold).collect(),
        }
    }
}
