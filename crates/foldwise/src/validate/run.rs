//! The results of a cross-validation.

use std::collections::BTreeMap;

use serde::Serialize;

use super::folds::Job;
use crate::pipeline::{Parameters, Predictions, Spec};
use crate::score::{Evaluation, Held, Metric, Score};
use crate::split::{Split, training_rows};
use crate::table::{Outcome, Table};
use crate::warning::{Finding, Warning};

/// Everything that a cross-validation produced.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Run {
    /// The scores and warnings.
    pub summary: Summary,
    /// The rows that took part: all but those with no outcome. A fold's rows are positions here.
    pub table: Table,
    /// Their outcomes.
    pub outcome: Outcome,
    /// Each fold, repeat by repeat.
    pub folds: Vec<Fold>,
}

/// One fold of one repeat.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fold {
    /// From 1.
    pub repeat: usize,
    /// The fold's number from 1, or its label if the folds were given.
    pub name: String,
    /// The held-out rows, ascending.
    pub held_out: Vec<usize>,
    /// For the held-out rows, in that order.
    pub predictions: Predictions,
    /// All that the fold learned.
    pub parameters: Parameters,
    pub(super) rows: usize,
    /// As positions among the training rows.
    pub(super) inner: Split,
    pub(super) baseline: Vec<f64>,
    pub(super) findings: Vec<Finding>,
}

impl Fold {
    /// The training rows, ascending.
    pub fn training(&self) -> Vec<usize> {
        training_rows(&self.held_out, self.rows)
    }

    /// The rows that each inner fold held out. There are none without tuning.
    pub fn inner_folds(&self) -> Vec<Vec<usize>> {
        let training = if self.inner.len() == 0 { Vec::new() } else { self.training() };
        self.inner.held_out.iter().map(|rows| rows.iter().map(|&row| training[row]).collect()).collect()
    }
}

/// The scores and warnings, with what they describe. As JSON, it is `summary.json`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Summary {
    format: u32,
    /// Classes or numbers.
    pub task: Task,
    /// The rows that were used.
    pub rows: usize,
    /// The features that the steps were given.
    pub features: usize,
    /// Each class, in sorted order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<ClassCount>,
    /// The positive one of two classes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<String>,
    /// The steps, in the grammar.
    pub steps: String,
    /// The model, in the grammar.
    pub model: String,
    /// How the rows were divided; `None` for an external test set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub design: Option<DesignSummary>,
    /// The main score.
    pub metric: Metric,
    /// Every score that suits the target.
    pub scores: BTreeMap<Metric, Score>,
    /// Most serious first.
    pub warnings: Vec<Warning>,
}

/// What kind of target there is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Task {
    /// Classes.
    Classification,
    /// Numbers.
    Regression,
}

/// A class and its number of rows.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ClassCount {
    /// The class.
    pub name: String,
    /// Its rows.
    pub rows: usize,
}

/// The design as it was carried out.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DesignSummary {
    /// `stratified`, `leave-one-out`, `fold-column` or `holdout`.
    pub kind: &'static str,
    /// The folds in each repeat.
    pub folds: usize,
    /// The number of repeats.
    pub repeats: usize,
    /// The rows that each repeat holds out, over all its folds.
    pub held_out: usize,
    /// The number of groups, if the rows are grouped.
    pub groups: Option<usize>,
    /// The inner folds that were asked for, if anything was tuned.
    pub inner_folds: Option<usize>,
    /// The seed.
    pub seed: u64,
}

impl Summary {
    /// Scores the predictions in `evaluation`, and adds the scorer's own warnings.
    pub(super) fn new(
        evaluation: &Evaluation<'_>,
        spec: &Spec,
        features: usize,
        metric: Metric,
        mut warnings: Vec<Warning>,
    ) -> Self {
        let (outcome, classes) = (evaluation.outcome, evaluation.outcome.classes());
        let (scores, more) = evaluation.scores();
        warnings.extend(more);
        warnings.sort_by_key(|warning| warning.code);
        let names = classes.iter().flat_map(|classes| classes.names().iter().cloned());
        Self {
            format: 1,
            task: if classes.is_some() { Task::Classification } else { Task::Regression },
            rows: outcome.values().len(),
            features,
            classes: names
                .zip(outcome.class_counts())
                .map(|(name, rows)| ClassCount { name, rows })
                .collect(),
            positive: classes.and_then(|classes| Some(classes.names()[classes.positive()?].clone())),
            steps: spec.steps(),
            model: spec.model(),
            design: None,
            metric,
            scores,
            warnings,
        }
    }
}

impl Run {
    pub(super) fn new(
        job: &Job<'_>,
        outcome: &Outcome,
        folds: Vec<Fold>,
        metric: Metric,
        warnings: Vec<Warning>,
    ) -> Self {
        fn held(fold: &Fold) -> Held<'_> {
            Held { rows: &fold.held_out, predicted: &fold.predictions.values, baseline: &fold.baseline }
        }
        let (design, groups, spec, table) = (&job.design, &job.groups, &job.study.spec, job.input.clone());
        let repeats: Vec<Vec<_>> =
            folds.chunk_by(|a, b| a.repeat == b.repeat).map(|of| of.iter().map(held).collect()).collect();
        let described = DesignSummary {
            kind: design.kind(),
            folds: repeats[0].len(),
            repeats: repeats.len(),
            held_out: repeats[0].iter().map(|held| held.rows.len()).sum(),
            groups: design.is_grouped().then_some(groups.count()),
            inner_folds: (spec.places() > 1).then_some(design.inner_folds),
            seed: design.seed,
        };
        let evaluation = Evaluation {
            outcome,
            groups,
            repeats,
            leave_one_out: design.is_leave_one_out(),
            seed: design.seed,
        };
        let summary = Summary {
            design: Some(described),
            ..Summary::new(&evaluation, spec, table.width(), metric, warnings)
        };
        Self { summary, table, outcome: outcome.clone(), folds }
    }
}
