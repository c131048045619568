//! The scores and warnings of a run, as `summary.json` holds them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::job::Job;
use super::{Importance, Permutation, Stability, Tuning};
use crate::left_out::LeftOut;
use crate::pipeline::{Calibration, Fitted, Spec, ThresholdRule};
use crate::score::{Metric, RiskGroups, Score, Scores};
use crate::shift::ShiftSummary;
use crate::split::{DesignKind, Inner, Splits};
use crate::table::{Outcome, TargetKind, Threshold, effective_size};
use crate::warning::Warning;

/// The scores and warnings, with what they describe. As JSON, it is `summary.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    format: u32,
    /// Classes, numbers or survival.
    pub task: Task,
    /// The rows that were used.
    pub rows: usize,
    /// The rows of the input that were not.
    #[serde(default, skip_serializing_if = "LeftOut::is_none")]
    pub left_out: LeftOut,
    /// The features that the steps were given.
    pub features: usize,
    /// Each class, in sorted order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<ClassCount>,
    /// For survival, the rows that had the event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events: Option<usize>,
    /// The times at which survival was predicted. Scores that need one are at the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub horizons: Vec<f64>,
    /// The positive one of two classes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<String>,
    /// The probability at which two classes were split, unless that is 0.5.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// The rule by which the threshold was learned, if it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold_rule: Option<ThresholdRule>,
    /// The threshold that each fold learned: a probability, or for a model that gives none, a decision value. It is
    /// empty if the models to choose from differ in that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thresholds: Vec<f64>,
    /// How the probabilities were recalibrated, if they were.
    #[serde(rename = "calibrate", skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Calibration>,
    /// If the rows are weighted, how many equally weighted rows they are worth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effective_rows: Option<f64>,
    /// The columns that held the predictions, if those were made elsewhere.
    #[serde(rename = "prediction", default, skip_serializing_if = "Vec::is_empty")]
    pub prediction_columns: Vec<String>,
    /// The steps, in the grammar.
    pub steps: String,
    /// The steps on the target, in the grammar.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_steps: Option<String>,
    /// The model, in the grammar.
    pub model: String,
    /// The steps and models from another library. They saw training rows alone, and nothing inside them is checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outside: Vec<String>,
    /// The name of the function behind the main score, if one was given in Python.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub custom_score: Option<String>,
    /// How the rows were divided; `None` for an external test set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub design: Option<DesignSummary>,
    /// The main score.
    pub metric: Metric,
    /// Every score that suits the target.
    pub scores: BTreeMap<Metric, Score>,
    /// The permutation test of the main score, if one was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permutation: Option<Permutation>,
    /// For survival, the held-out rows by their risk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub risk_groups: Option<RiskGroups>,
    /// Most serious first.
    pub warnings: Vec<Warning>,
    /// What each fold chose, if anything was tuned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
    /// How the folds used each feature, if they selected features or gave them coefficients.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stability: Option<Stability>,
    /// The most important features, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub importance: Option<Importance>,
    /// How the held-out or new rows compare with the training rows, unless the checks were off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shift: Option<ShiftSummary>,
}

/// What kind of target there is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Task {
    /// Classes.
    Classification,
    /// Numbers.
    Regression,
    /// Times to an event, of which some are censored.
    Survival,
}

impl Task {
    pub(crate) fn of(kind: &TargetKind) -> Self {
        match kind {
            TargetKind::Numbers => Self::Regression,
            TargetKind::Classes(_) => Self::Classification,
            TargetKind::Survival(_) => Self::Survival,
        }
    }
}

impl Outcome {
    /// What kind of target it is.
    pub fn task(&self) -> Task {
        Task::of(self.kind())
    }
}

impl Fitted {
    /// What kind of target it predicts, if it has a model.
    pub fn task(&self) -> Option<Task> {
        self.head().ok().map(|head| Task::of(&head.kind))
    }
}

impl std::str::FromStr for Task {
    type Err = crate::Error;

    fn from_str(name: &str) -> crate::Result<Self> {
        match name {
            "classification" => Ok(Self::Classification),
            "regression" => Ok(Self::Regression),
            "survival" => Ok(Self::Survival),
            _ => Err(crate::Error::new(format!("there is no task {}", crate::words::quoted(name)))
                .cure("give classification, regression or survival")),
        }
    }
}

/// A class and its number of rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassCount {
    /// The class.
    pub name: String,
    /// Its rows.
    pub rows: usize,
}

/// The design as it was carried out.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DesignSummary {
    /// Its kind.
    pub kind: DesignKind,
    /// The folds in each repeat.
    pub folds: usize,
    /// The number of repeats.
    pub repeats: usize,
    /// The rows that each repeat holds out, over all its folds.
    pub held_out: usize,
    /// The number of groups, if the rows are grouped.
    pub groups: Option<usize>,
    /// The distinct times left out before each held-out span, if the design follows time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<usize>,
    /// The inner folds that were asked for, if anything was tuned, calibrated or thresholded.
    pub inner_folds: Option<usize>,
    /// Whether those are the other outer folds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inner_folds_are_outer: bool,
    /// The held-out rows of each new batch that served as its reference, and were not scored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_rows: Option<usize>,
    /// The seed.
    pub seed: u64,
}

impl DesignSummary {
    pub(super) fn new(job: &Job<'_>, splits: &Splits) -> Self {
        let design = &job.design;
        let has_inner_folds = job.study.spec.has_inner_folds();
        let inner_folds = match design.inner {
            Inner::Drawn(folds) => folds,
            Inner::Outer => splits.folds_per_repeat() - 1,
        };
        Self {
            kind: design.kind(),
            folds: splits.folds_per_repeat(),
            repeats: splits.len(),
            held_out: splits[0].held_out.iter().map(Vec::len).sum(),
            groups: design.is_grouped().then_some(job.rows().groups.count()),
            gap: design.is_timed().then_some(design.gap),
            inner_folds: has_inner_folds.then_some(inner_folds),
            inner_folds_are_outer: has_inner_folds && design.inner == Inner::Outer,
            reference_rows: design.reference_rows,
            seed: design.seed,
        }
    }
}

impl Summary {
    /// The scorer's own warnings join the others.
    pub(super) fn new(
        scores: &Scores,
        outcome: &Outcome,
        threshold: Threshold,
        spec: &Spec,
        features: usize,
        metric: Metric,
        mut warnings: Vec<Warning>,
    ) -> Self {
        let (task, classes) = (outcome.task(), outcome.classes());
        warnings.extend_from_slice(&scores.warnings);
        warnings.sort_by_key(|warning| warning.code);
        let names = classes.iter().flat_map(|classes| classes.names().iter().cloned());
        Self {
            format: 1,
            left_out: LeftOut::default(),
            task,
            rows: outcome.values().len(),
            features,
            classes: names
                .zip(outcome.class_counts())
                .map(|(name, rows)| ClassCount { name, rows })
                .collect(),
            events: outcome.events().map(|_| outcome.event_count()),
            horizons: outcome.horizons().to_vec(),
            risk_groups: scores.risk_groups.clone(),
            positive: classes.and_then(|classes| Some(classes.names()[classes.positive()?].clone())),
            threshold: threshold.moved(),
            threshold_rule: spec.decision.threshold,
            thresholds: Vec::new(),
            calibration: spec.decision.calibration,
            effective_rows: outcome.weights().map(|_| effective_size(&outcome.relative_weights())),
            prediction_columns: Vec::new(),
            steps: spec.steps(),
            target_steps: spec.target_steps(),
            model: spec.model(),
            outside: spec.outside_parts(),
            custom_score: metric.function(outcome).map(|function| function.name().to_owned()),
            design: None,
            metric,
            scores: scores.overall.clone(),
            permutation: None,
            warnings,
            tuning: None,
            stability: None,
            importance: None,
            shift: None,
        }
    }
}
