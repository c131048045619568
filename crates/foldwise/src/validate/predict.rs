//! Predicting each fold's held-out rows, and lining the predictions up to be scored.

use std::sync::Arc;

use super::chunked::InChunks;
use super::features::{Features, HeldOut};
use super::fold::Fold;
use super::fold_loop::Checks;
use super::job::Job;
use super::memory::InMemory;
use super::tuning::Winner;
use crate::Result;
use crate::kernel::parallel::run_now;
use crate::pipeline::{Choice, Fitted, Predictions, Usage};
use crate::score::survival::CensoringWeights;
use crate::score::{Evaluation, Held, Metric};
use crate::split::{FoldId, FoldRows, Split, Splits};
use crate::table::Outcome;
use crate::warning::Warning;

/// What was predicted for a fold's held-out rows.
#[derive(Debug)]
pub(crate) struct Predicted {
    pub predictions: Predictions,
    /// What a model with no features predicts for every one of them.
    pub baseline: Vec<f64>,
    /// The threshold that the fold learned: a probability, or else a decision value.
    pub cutoff: Option<f64>,
}

/// What a cross-validation keeps of a fold's fit, besides its parameters.
pub(super) struct FoldResult {
    pub predicted: Predicted,
    pub winner: Winner,
    pub usage: Option<Usage>,
    /// Each feature's importance in this fold, if that was asked for.
    pub importance: Vec<f64>,
}

impl Job<'_> {
    /// Fits and predicts the folds `ids`. For features in chunks, it returns the warnings about their sample too.
    pub(super) fn predict_folds(
        &self,
        splits: &Splits,
        ids: &[FoldId],
        checks: Checks,
    ) -> Result<(Vec<Fold<FoldResult>>, Vec<Warning>)> {
        let _results = self.reserve_results(splits)?;
        let Some(chunks) = &self.study.chunks else {
            return Ok((run_now(self.predict_folds_of(&InMemory(self), splits, ids, checks))?, Vec::new()));
        };
        InChunks::check_fold_count(splits)?;
        InChunks::run(self, &**chunks, checks.fits, async |features| {
            self.predict_folds_of(features, splits, ids, checks).await
        })
    }

    async fn predict_folds_of<F: Features>(
        &self,
        features: &F,
        splits: &Splits,
        ids: &[FoldId],
        checks: Checks,
    ) -> Result<Vec<Fold<FoldResult>>> {
        let spec = &self.study.spec;
        let predict = async |fitted: Fitted, choice: &Choice, rows: &FoldRows, held_out: &HeldOut<F>| {
            let (predictions, findings) = features.predict(&fitted, held_out).await?;
            let predicted = Predicted {
                predictions: predictions.reduced_to(spec.gives()),
                baseline: fitted.baseline()?.to_vec(),
                cutoff: fitted.head()?.decision.cutoff()?,
            };
            let winner = Winner::new(spec, &fitted, choice);
            let importance = self.importance_in_fold(&fitted, rows)?;
            Ok((FoldResult { predicted, winner, usage: fitted.usage(), importance }, findings))
        };
        self.fold_loop(features, splits, ids, checks, predict).await
    }

    /// `predicted` has each fold's predictions and its baseline, repeat by repeat.
    pub(crate) fn evaluation<'a>(
        &'a self,
        outcome: &'a Outcome,
        splits: &'a [Arc<Split>],
        mut predicted: impl Iterator<Item = (&'a Predictions, &'a [f64])>,
        metrics: &'a [Metric],
    ) -> Evaluation<'a> {
        let repeat = |split: &'a Arc<Split>| {
            let held = |(fold, (predicted, baseline)): (usize, _)| {
                let (rows, training) = (&split.held_out[fold], split.training_size(fold, self.rows().len()));
                let censoring =
                    CensoringWeights::of_fold(outcome, || split.training(fold, self.rows().len()));
                Held { rows, training, predicted, baseline, terms: None }.with_terms(outcome, censoring)
            };
            (0..split.len()).zip(predicted.by_ref()).map(held).collect()
        };
        Evaluation {
            outcome,
            groups: &self.rows().groups,
            repeats: splits.iter().map(repeat).collect(),
            gives: self.study.spec.gives(),
            rules: self.study.rules,
            metrics,
            leave_one_out: self.design.is_leave_one_out(),
            seed: self.design.seed,
        }
    }
}
