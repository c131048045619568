//! Cross-validation: predicting each fold's held-out rows, and scoring them.

use std::ops::Range;
use std::sync::Arc;

use super::job::Job;
use super::permutation::{Estimates, Permutation};
use super::tuning::Winner;
use super::{DesignSummary, Fold, Stability, Summary, Tuning};
use crate::kernel::Matrix;
use crate::message::Key;
use crate::pipeline::{Fitted, Predictions, Spec, Usage};
use crate::score::{Evaluation, Held, Metric, Scores};
use crate::shift::ShiftSummary;
use crate::split::Split;
use crate::table::{Outcome, Table};
use crate::warning::{Finding, Warning};
use crate::{Error, Result};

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
    /// Their groups, if they have any.
    pub groups: Option<Vec<String>>,
    /// The pipeline.
    pub spec: Spec,
    /// Each fold, repeat by repeat.
    pub folds: Vec<Fold<Predictions>>,
}

/// A fold's predictions, and what a model with no features would predict.
pub(crate) type Predicted = (Predictions, Vec<f64>);

/// What a cross-validation keeps of a fold's fit, beside its parameters.
pub(super) struct Judged {
    pub predicted: Predicted,
    pub winner: Winner,
    pub usage: Option<Usage>,
}

impl Job<'_> {
    /// The outcomes, if there is a model to predict them.
    pub(crate) fn target(&self) -> Result<&Outcome> {
        let error = || {
            Error::new("cross-validation needs a model").cure(message!(
                "give {}, such as {}",
                Key::Model,
                Key::Model.set("ridge")
            ))
        };
        self.outcome.as_ref().filter(|_| self.study.spec.has_model()).ok_or_else(error)
    }

    pub(crate) fn cross_validate(&self) -> Result<Run> {
        let splits = self.plan_cv()?;
        let (count, checks) = (splits.len() * splits[0].len(), self.study.checks);
        let (folds, of_sample) = match &self.study.chunks {
            Some(chunks) => self.streamed_folds(&**chunks, &splits, checks)?,
            None => (self.judge(&splits, 0..count, [checks; 2])?, Vec::new()),
        };
        self.conclude(&splits, folds, &self.permutations(0..self.study.permutations, count)?, of_sample)
    }

    pub(super) fn plan_cv(&self) -> Result<Vec<Arc<Split>>> {
        self.target()?;
        self.check_permutations()?;
        self.plan(1 + self.study.permutations)
    }

    /// Fits and predicts the folds of these `numbers`. `checks` is as for [`Self::some_folds`].
    pub(super) fn judge(
        &self,
        splits: &[Arc<Split>],
        numbers: Range<usize>,
        checks: [bool; 2],
    ) -> Result<Vec<Fold<Judged>>> {
        self.some_folds(splits, numbers, checks, &|fitted, fit, held_out| {
            let (predicted, findings) = self.predict(&fitted, held_out)?;
            let winner = Winner::new(&self.study.spec, &fitted, &fit.choice);
            Ok((Judged { predicted, winner, usage: fitted.usage() }, findings))
        })
    }

    /// The run of these folds and permutations, with any `further` warnings.
    pub(super) fn conclude(
        &self,
        splits: &[Arc<Split>],
        folds: Vec<Fold<Judged>>,
        permutations: &[Estimates],
        further: Vec<Warning>,
    ) -> Result<Run> {
        let (spec, outcome) = (&self.study.spec, self.target()?);
        let apart =
            |fold: Fold<Judged>| fold.unzip(|judged| (judged.predicted, (judged.winner, judged.usage)));
        let (folds, (choices, usages)): (Vec<_>, (Vec<_>, Vec<_>)) = folds.into_iter().map(apart).unzip();
        let (predicted, warnings) =
            (folds.iter().map(|fold| &fold.output), [self.warnings(splits, &folds), further].concat());
        let (mut summary, scores) = self.summarise(outcome, splits, predicted, warnings);
        summary.shift = ShiftSummary::new(
            folds.iter().filter_map(|fold| Some((fold.repeat, fold.name.as_str(), fold.shift.as_ref()?))),
        );
        summary.tuning = spec.is_tuned().then(|| Tuning::new(spec, self.setup.tune_metric, &folds, choices));
        summary.stability = Stability::new(&usages.into_iter().flatten().collect::<Vec<_>>());
        let (metric, real) = (summary.metric, summary.scores[&summary.metric]);
        let permuted: Vec<_> = permutations.iter().map(|estimates| estimates.of(real.headline)).collect();
        summary.permutation = (!permuted.is_empty()).then(|| Permutation::new(permuted, &real, metric));
        let mut folds: Vec<_> = folds.into_iter().map(|fold| fold.unzip(|pair| pair).0).collect();
        folds.iter_mut().zip(scores.by_fold).for_each(|(fold, scores)| fold.scores = scores);
        let (table, groups) = (self.setup.input.clone(), self.design.group_labels());
        Ok(Run { summary, table, outcome: outcome.clone(), groups, spec: spec.clone(), folds })
    }

    pub(crate) fn predict(&self, fitted: &Fitted, held_out: &Table) -> Result<(Predicted, Vec<Finding>)> {
        let (predictions, findings) = fitted.predict_in_fold(held_out)?;
        Ok(((predictions.reduced_to(self.study.spec.gives()), fitted.baseline()?.to_vec()), findings))
    }

    /// Every score of what each fold of `splits` has `predicted`.
    pub(crate) fn summarise<'a>(
        &'a self,
        outcome: &'a Outcome,
        splits: &'a [Arc<Split>],
        predicted: impl Iterator<Item = &'a Predicted>,
        warnings: Vec<Warning>,
    ) -> (Summary, Scores) {
        let (spec, features, mut predicted) = (&self.study.spec, self.setup.features, predicted.peekable());
        let gives = predicted.peek().map_or(spec.gives(), |(predictions, _)| predictions.gives);
        let predicted = predicted.map(|(predictions, baseline)| (&predictions.values, &baseline[..]));
        let scores = self
            .evaluation(outcome, splits, predicted, Metric::all(outcome.kind(), gives))
            .scores(self.setup.metric);
        let mut summary =
            Summary::new(&scores, outcome, self.study.threshold, spec, features, self.setup.metric, warnings);
        summary.design = Some(self.describe(splits));
        (summary, scores)
    }

    /// `predicted` has each fold's predictions and its baseline, repeat by repeat.
    pub(crate) fn evaluation<'a>(
        &'a self,
        outcome: &'a Outcome,
        splits: &'a [Arc<Split>],
        mut predicted: impl Iterator<Item = (&'a Matrix, &'a [f64])>,
        metrics: &'a [Metric],
    ) -> Evaluation<'a> {
        let repeat = |split: &'a Arc<Split>| {
            let held = |(fold, (predicted, baseline)): (usize, _)| Held {
                rows: &split.held_out[fold],
                training: split.training_size(fold, outcome.values().len()),
                predicted,
                baseline,
            };
            (0..split.len()).zip(predicted.by_ref()).map(held).collect()
        };
        Evaluation {
            outcome,
            groups: &self.layout.groups,
            repeats: splits.iter().map(repeat).collect(),
            threshold: self.study.threshold,
            metrics,
            leave_one_out: self.design.is_leave_one_out(),
            seed: self.design.seed,
        }
    }

    pub(super) fn describe(&self, splits: &[Arc<Split>]) -> DesignSummary {
        let design = &self.design;
        DesignSummary {
            kind: design.kind(),
            folds: splits[0].len(),
            repeats: splits.len(),
            held_out: splits[0].held_out.iter().map(Vec::len).sum(),
            groups: design.is_grouped().then_some(self.layout.groups.count()),
            gap: design.is_timed().then_some(design.gap),
            inner_folds: self.study.spec.is_tuned().then_some(design.inner_folds),
            seed: design.seed,
        }
    }
}
