//! Tuning on the held-out rows: the best outer score of any candidate.

use rayon::prelude::*;

use super::{ByRepeat, pooled};
use crate::Result;
use crate::kernel::parallel::try_map;
use crate::score::{Metric, mean_of_defined};
use crate::validate::{Job, place};

/// The scores of whichever candidate, at whichever place on its path, does best over all repeats.
pub(super) fn scores(job: &Job<'_>) -> Result<ByRepeat> {
    let (splits, spec) = (job.plan(0)?, &job.study.spec);
    let places = |candidate: usize| spec.model_of(candidate).map_or(1, |model| model.method.places());
    let entrants: usize = (0..spec.candidates()).map(places).sum();
    let outputs = job.target()?.kind().outputs();
    job.cohort.table().afford(job.cohort.table().rows(), entrants * outputs)?;

    let mut scores = vec![Vec::new(); entrants];
    for (repeat, split) in splits.iter().enumerate() {
        let folds = job.cohort.folds(split);
        let predicted = try_map(split.len(), |fold| {
            let training = job.seeded(&folds.training(fold), [repeat + 1, fold + 1]);
            let tried = job.setup.prefix.search(&training, &folds.held_out(fold), &|predicted| predicted);
            tried.map(|tried| tried.concat()).map_err(|error| error.at(place(&splits, repeat, fold)))
        })?;
        scores.par_iter_mut().enumerate().try_for_each(|(entrant, scores)| {
            let of_entrant = predicted.iter().map(|fold| &fold[entrant]);
            pooled(job, &splits[repeat..=repeat], of_entrant).map(|score| scores.extend(score))
        })?;
    }
    Ok(of(scores, job.setup.metric))
}

/// The entrant with the best mean score.
pub(super) fn of(entrants: Vec<ByRepeat>, metric: Metric) -> ByRepeat {
    let loss = |scores: &ByRepeat| {
        mean_of_defined(scores.iter().copied()).map_or(f64::INFINITY, |mean| metric.as_loss(mean))
    };
    entrants.into_iter().min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or_default()
}
