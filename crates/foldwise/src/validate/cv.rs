//! Cross-validation: predicting each fold's held-out rows, and scoring them.

use std::sync::Arc;

use super::job::Job;
use super::{DesignSummary, Fold, FoldChoice, Stability, Summary, Tuning};
use crate::pipeline::{Fitted, Predictions};
use crate::score::{Evaluation, Held, Metric};
use crate::split::Split;
use crate::table::{Outcome, Table};
use crate::warning::Finding;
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
    /// Each fold, repeat by repeat.
    pub folds: Vec<Fold<Predictions>>,
}

/// A fold's predictions, and what a model with no features would predict.
pub(super) type Predicted = (Predictions, Vec<f64>);

impl Job<'_> {
    pub(super) fn cross_validate(&self) -> Result<Run> {
        let (spec, table) = (&self.study.spec, self.setup.input.clone());
        let Some(outcome) = self.outcome.as_ref().filter(|_| spec.has_model()) else {
            return Err(
                Error::new("cross-validation needs a model").cure("give --model, such as --model ridge")
            );
        };
        self.check_permutations()?;
        let splits = self.plan(1 + self.study.permutations)?;
        let folds = self.each_fold(&splits, self.study.checks, &|fitted, fit, held_out| {
            let (predicted, findings) = self.predict(&fitted, held_out)?;
            Ok(((predicted, (FoldChoice::new(spec, &fitted, &fit.choice), fitted.usage())), findings))
        })?;
        let (folds, (choices, usages)): (Vec<_>, (Vec<_>, Vec<_>)) =
            folds.into_iter().map(|fold| fold.unzip(|pair| pair)).unzip();

        let evaluation = self.evaluation(outcome, &folds, Metric::all(outcome.classes(), spec.gives()));
        let mut summary =
            Summary::new(&evaluation, spec, table.width(), self.setup.metric, self.warnings(&folds));
        summary.design = Some(self.describe(&splits));
        summary.tuning = spec.is_tuned().then(|| Tuning::new(spec, self.setup.tune_metric, &folds, choices));
        summary.stability = Stability::new(&usages.into_iter().flatten().collect::<Vec<_>>());
        summary.permutation =
            self.permutation_test(outcome, &summary.scores[&summary.metric], folds.len())?;
        let folds = folds.into_iter().map(|fold| fold.unzip(|pair| pair).0).collect();
        Ok(Run { summary, table, outcome: outcome.clone(), groups: self.design.group_labels(), folds })
    }

    pub(super) fn predict(&self, fitted: &Fitted, held_out: &Table) -> Result<(Predicted, Vec<Finding>)> {
        let (predictions, findings) = fitted.predict_in_fold(held_out)?;
        Ok(((predictions.reduced_to(self.study.spec.gives()), fitted.baseline()?.to_vec()), findings))
    }

    pub(super) fn evaluation<'a>(
        &'a self,
        outcome: &'a Outcome,
        folds: &'a [Fold<Predicted>],
        metrics: &'a [Metric],
    ) -> Evaluation<'a> {
        let held = |fold: &'a Fold<Predicted>| {
            let (predictions, baseline) = &fold.output;
            Held {
                rows: fold.held_out(),
                training: fold.training_size(),
                predicted: &predictions.values,
                baseline,
            }
        };
        Evaluation {
            outcome,
            groups: &self.layout.groups,
            repeats: folds
                .chunk_by(|a, b| a.repeat == b.repeat)
                .map(|folds| folds.iter().map(held).collect())
                .collect(),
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
