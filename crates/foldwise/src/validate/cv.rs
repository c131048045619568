//! Cross-validation: from the folds' predictions to the scores and the rest of a run.

use super::candidates::Candidate;
use super::fold::Fold;
use super::fold_loop::Checks;
use super::importance::Importance;
use super::job::Job;
use super::permutation::{Estimates, Permutation};
use super::predict::{FoldResult, Predicted};
use super::stability::Stability;
use super::study::Study;
use super::summary::{DesignSummary, Summary};
use super::tuning::Tuning;
use crate::Result;
use crate::pipeline::{Predictions, Spec};
use crate::score::{Evaluation, Metric, Scores, mean_of_defined};
use crate::shift::ShiftSummary;
use crate::split::Splits;
use crate::table::{Outcome, Table};
use crate::warning::Warning;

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
    /// Every feature's importance, if that was asked for.
    pub importance: Option<Importance>,
}

impl Run {
    /// The inner score of every candidate in one of its folds. There are none if nothing was tuned.
    pub fn candidates(&self, fold: &Fold<Predictions>) -> Vec<Candidate> {
        fold.trials.candidates(&self.spec)
    }
}

impl Study {
    /// Cross-validates the pipeline: fits it afresh in each fold, and scores the held-out rows.
    pub fn cv(&self) -> Result<Run> {
        Job::new(self)?.cross_validate()
    }
}

impl Job<'_> {
    pub(crate) fn cross_validate(&self) -> Result<Run> {
        let splits = self.plan_cv()?;
        let of_table = self.check_before_fitting(Some(&splits));
        let (folds, of_sample) =
            self.predict_folds(&splits, &splits.ids(), Checks::all_if(self.study.checks))?;
        let permutations = self.permutations(0..self.study.permutations, splits.fold_count())?;
        self.conclude(&splits, folds, &permutations, [of_table, of_sample].concat())
    }

    pub(super) fn plan_cv(&self) -> Result<Splits> {
        self.target()?;
        self.check_permutations()?;
        let splits = self.plan(1 + self.study.permutations)?;
        self.check_outcomes_can_move()?;
        self.check_follow_up(&splits)?;
        self.check_importance(&splits).map(|()| splits)
    }

    /// The run of these folds and permutations, with the warnings about its table.
    pub(super) fn conclude(
        &self,
        splits: &Splits,
        mut folds: Vec<Fold<FoldResult>>,
        permutations: &[Estimates],
        of_table: Vec<Warning>,
    ) -> Result<Run> {
        let spec = &self.study.spec;
        let outcome = self.target()?;
        let of_study = of_table.into_iter().chain(self.importance_warning(splits)?).collect();
        let mut warnings = self.warnings(splits, &folds, of_study);
        warnings.extend(self.follow_up_warnings(splits));
        let predicted = folds.iter().map(|fold| &fold.output.predicted);
        let importances: Vec<&[f64]> = folds.iter().map(|fold| &fold.output.importance[..]).collect();
        let Summarised { mut summary, scores, importance } =
            self.summarise(splits, &predicted.collect::<Vec<_>>(), &importances, warnings)?;

        let shifts =
            folds.iter().filter_map(|fold| Some((fold.repeat, fold.name.as_str(), fold.shift.as_ref()?)));
        summary.shift = ShiftSummary::new(shifts);
        if self.study.checks {
            summary.check_predictions();
        }
        if spec.is_tuned() {
            let winners: Vec<_> = folds.iter().map(|fold| &fold.output.winner).collect();
            summary.tuning = Some(Tuning::new(self, &folds, &winners));
        }
        let usages: Vec<_> = folds.iter_mut().filter_map(|fold| fold.output.usage.take()).collect();
        summary.stability = Stability::new(&usages);
        if !permutations.is_empty() {
            let real = summary.scores[&summary.metric];
            let permuted = permutations.iter().map(|estimates| estimates.of(real.headline)).collect();
            summary.permutation = Some(Permutation::new(permuted, &real, summary.metric));
            let log_ranks = permutations.iter().map(|estimates| estimates.log_rank).collect();
            summary.risk_groups = summary.risk_groups.map(|groups| groups.tested(log_ranks));
            if let Some(stability) = &mut summary.stability {
                stability.permuted_index =
                    mean_of_defined(permutations.iter().map(|estimates| estimates.stability));
            }
        }

        for (fold, scores) in folds.iter_mut().zip(scores.by_fold) {
            fold.scores = scores;
            fold.trials = std::mem::take(&mut fold.output.winner.trials);
        }
        Ok(Run {
            summary,
            table: self.setup.input.clone(),
            outcome: outcome.clone(),
            groups: self.design.group_labels(),
            spec: spec.clone(),
            folds: folds.into_iter().map(|fold| fold.map(|result| result.predicted.predictions)).collect(),
            importance,
        })
    }

    /// Every score of what each fold of `splits` has `predicted`, and the mean of the folds' `importances`.
    pub(crate) fn summarise(
        &self,
        splits: &Splits,
        predicted: &[&Predicted],
        importances: &[&[f64]],
        warnings: Vec<Warning>,
    ) -> Result<Summarised> {
        let Study { spec, threshold, rules, .. } = self.study;
        let (outcome, metric) = (self.target()?, self.setup.metric);
        let gives = predicted.first().map_or(spec.gives(), |first| first.predictions.gives);
        let custom = metric.is_custom().then_some(metric);
        let metrics = Vec::from_iter(custom.into_iter().chain(Metric::all(outcome.kind(), gives, *rules)));
        let held_out = predicted.iter().map(|fold| (&fold.predictions, &fold.baseline[..]));
        let evaluation = Evaluation { gives, ..self.evaluation(outcome, splits, held_out, &metrics) };
        let scores = evaluation.scores(metric);
        let importance =
            (!importances.is_empty()).then(|| self.importance(&evaluation, importances)).flatten();
        let mut summary =
            Summary::new(&scores, outcome, *threshold, spec, self.setup.features, metric, warnings);
        summary.design = Some(DesignSummary::new(self, splits));
        if !spec.mixes_scales() {
            summary.thresholds = predicted.iter().filter_map(|fold| fold.cutoff).collect();
        }
        summary.importance = importance.as_ref().map(Importance::shortened);
        Ok(Summarised { summary, scores, importance })
    }
}

/// What follows from the folds' predictions and importances alone.
pub(crate) struct Summarised {
    pub summary: Summary,
    pub scores: Scores,
    pub importance: Option<Importance>,
}
