//! Tuning on the held-out rows: the best outer score of any candidate.

use rayon::prelude::*;

use super::{ByRepeat, pooled};
use crate::Result;
use crate::kernel::parallel::run_now;
use crate::memory::try_map;
use crate::score::{Metric, mean_of_defined};
use crate::split::{FitId, FoldId};
use crate::validate::Job;

/// The scores of whichever candidate, at whichever place on its path, does best over all repeats.
pub(super) fn scores(job: &Job<'_>) -> Result<ByRepeat> {
    let (splits, spec) = (job.plan(0)?, &job.study.spec);
    let places = |candidate: usize| spec.model_of(candidate).map_or(1, |model| model.method.places());
    let trials: usize = (0..spec.candidates()).map(places).sum();
    let outputs = job.target()?.kind().outputs();
    let _predictions = job.cohort.table().reserve(job.cohort.table().rows(), trials * outputs)?;

    let mut scores = vec![Vec::new(); trials];
    for (repeat, split) in splits.iter().enumerate() {
        let folds = job.cohort.folds(split);
        let predicted = try_map(split.len(), &|fold| {
            let id = FoldId { repeat, fold };
            let training = folds.training(fold).seeded(job.seed(FitId::Fold(id)));
            let tried =
                run_now(job.setup.prefix.search(&training, &folds.held_out(fold), &|predicted| predicted));
            tried.map(|tried| tried.concat()).map_err(|error| error.at(splits.locate(id)))
        })?;
        scores.par_iter_mut().enumerate().try_for_each(|(trial, scores)| {
            let of_trial = predicted.iter().map(|fold| &fold[trial]);
            pooled(job, &splits[repeat..=repeat], of_trial).map(|score| scores.extend(score))
        })?;
    }
    Ok(of(scores, job.setup.metric))
}

/// The trial with the best mean score.
pub(super) fn of(trials: Vec<ByRepeat>, metric: Metric) -> ByRepeat {
    let loss = |scores: &ByRepeat| {
        mean_of_defined(scores.iter().copied()).map_or(f64::INFINITY, |mean| metric.as_loss(mean))
    };
    trials.into_iter().min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or_default()
}
