//! Tuning on the held-out rows: the best outer score of any candidate.

use rayon::prelude::*;

use super::{ByRepeat, pooled};
use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::parallel::run_now;
use crate::memory::try_map;
use crate::pipeline::{Predictions, Scoring};
use crate::score::{Metric, mean_of_defined};
use crate::split::{FitId, FoldId, FoldRows};
use crate::table::Table;
use crate::training::Training;
use crate::validate::Job;

/// The scores of whichever candidate, at whichever place on its path, does best over all repeats.
pub(super) fn scores(job: &Job<'_>) -> Result<ByRepeat> {
    let (splits, spec) = (job.plan(0)?, &job.study.spec);
    let trials = spec.trials().count();
    let outputs = job.target()?.kind().outputs();
    let _predictions = job.cohort.table().reserve(job.cohort.table().rows(), trials * outputs)?;

    let mut scores = vec![Vec::new(); trials];
    for (repeat, split) in splits.iter().enumerate() {
        let folds = job.cohort.folds(split);
        let predicted = try_map(split.len(), &|fold| {
            let id = FoldId { repeat, fold };
            let training = folds.training(fold).seeded(job.seed(FitId::Fold(id)));
            predict_each(job, &training, &folds.held_out(fold), &splits.fold(id))
                .map_err(|error| error.at(splits.locate(id)))
        })?;
        scores.par_iter_mut().enumerate().try_for_each(|(trial, scores)| {
            let of_trial = predicted.iter().map(|fold| &fold[trial]);
            pooled(job, &splits[repeat..=repeat], of_trial).map(|score| scores.extend(score))
        })?;
    }
    Ok(of(scores, job.setup.metric))
}

/// Every trial's predictions for one fold. Each has the calibration and threshold that it would have if it won.
fn predict_each(
    job: &Job<'_>,
    training: &Training,
    held_out: &Table,
    fold: &FoldRows,
) -> Result<Vec<Predictions>> {
    let spec = &job.study.spec;
    let kind = job.target()?.kind().with_threshold(job.study.threshold);
    let inner = spec.decision.learns().then(|| run_now(job.search(training, Some(fold)))).transpose()?;
    let scoring = Scoring { keep: &|predicted| predicted, risks_suffice: false };
    let tried = run_now(job.setup.prefix.search(training, held_out, &scoring))?;
    let decide = |((candidate, place), values): ((usize, usize), Matrix)| {
        let learned = inner.as_ref().map(|(tuner, search)| tuner.decision(search, candidate, place));
        let (decision, gives) = (learned.transpose()?.unwrap_or_default(), spec.model_gives(candidate));
        let predicted =
            decision.apply(values, &decision.kind(&kind, gives)?, gives, job.study.rules.tolerance())?;
        Ok(predicted.reduced_to(spec.gives()))
    };
    spec.trials().zip(tried.into_iter().flatten()).map(decide).collect()
}

/// The trial with the best mean score.
pub(super) fn of(trials: Vec<ByRepeat>, metric: Metric) -> ByRepeat {
    let loss = |scores: &ByRepeat| {
        mean_of_defined(scores.iter().copied()).map_or(f64::INFINITY, |mean| metric.as_loss(mean))
    };
    trials.into_iter().min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or_default()
}
