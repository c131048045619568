//! The steps inside a pipeline from another library, fitted once on all rows.

use super::cohort::{on_all_rows, with_rows};
use crate::Result;
use crate::model::OutsideModel;
use crate::outside::{Estimator, Prefitted, TrainingRows};
use crate::pipeline::Spec;
use crate::split::Design;
use crate::table::{Field, Outcome, Table};
use crate::validate::{Job, Study};

/// The model, if it is a single one from outside.
fn estimator(spec: &Spec) -> Option<&dyn Estimator> {
    spec.models().next().filter(|_| !spec.model.is_choice())?.method.estimator()
}

/// The names of the steps inside it.
pub(super) fn steps(spec: &Spec) -> &[String] {
    estimator(spec).and_then(|estimator| estimator.parts().split_last()).map_or(&[], |(_, steps)| steps)
}

/// What may learn in ways that no shortcut measures.
pub(super) fn unseen(spec: &Spec) -> Vec<String> {
    let last = estimator(spec).and_then(|estimator| estimator.parts().last());
    last.map_or_else(|| spec.outside_models().map(str::to_owned).collect(), |last| vec![last.clone()])
}

/// The study in which the `frozen` steps of foldwise's, and then the estimator's up to this one, have seen all rows.
pub(super) fn leaky(job: &Job<'_>, frozen: Spec, step: usize) -> Result<Study> {
    let Some(estimator) = estimator(&job.study.spec) else { return Ok(job.study.clone()) };
    let all = on_all_rows(job, &frozen, frozen.steps.len())?;
    let Prefitted { rest, resampled } = estimator.prefitted(step, TrainingRows::of(&all))?;
    let mut spec = Spec { steps: Vec::new(), ..frozen };
    spec.model.options.iter_mut().flatten().for_each(|model| model.method = OutsideModel::of(rest.clone()));
    // The estimator holds the features now.
    let blank = |rows: usize| Table::from_rows(vec![Field::numeric("row")], rows, vec![0.0; rows]);
    let study = with_rows(job, spec, &all, blank(all.table().rows())?)?;
    let Some(values) = resampled else { return Ok(study) };
    // A row that another library has made belongs to no group, time or given fold.
    let (splits, target) = (job.splits()?, job.target()?);
    let folds = if splits.folds_per_repeat() > 1 { splits.folds_per_repeat().min(10) } else { 5 };
    Ok(Study {
        table: blank(values.len())?,
        outcome: Some(
            Outcome::of(target.kind().clone(), values).with_custom_scores(target.custom_scores().clone()),
        ),
        design: Design::folds(folds).repeats(splits.len()).seed(job.design.seed),
        ..study
    })
}
