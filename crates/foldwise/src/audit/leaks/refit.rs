//! Scaling each held-out fold by its own statistics, as `fit_transform` on a test set does.

use super::{ByRepeat, pooled};
use crate::Result;
use crate::learned::Learned;
use crate::pipeline::{Fitted, Predictions, Slot, Stage};
use crate::step::{STEPS, Scale, Step};
use crate::table::Table;
use crate::training::Training;
use crate::validate::Job;

fn is_scaler(step: &dyn Step) -> bool {
    matches!(step.traits().scale, Scale::SetByExtremes | Scale::SetByBulk)
}

/// Whether there is a scaler, and a fold with enough rows to fit it on.
pub(super) fn applies(job: &Job<'_>) -> Result<bool> {
    let scales = job.study.spec.steps.iter().flat_map(Slot::filled).any(|step| is_scaler(&*step.method));
    Ok(scales && job.splits()?[0].held_out.iter().any(|rows| rows.len() > 1))
}

pub(super) fn scores(job: &Job<'_>) -> Result<ByRepeat> {
    let splits = job.plan(1)?;
    let folds = job.each_fold(&splits, false, &|fitted, held_out| {
        Ok((predict(&fitted, held_out)?.reduced_to(job.study.spec.gives()), Vec::new()))
    })?;
    pooled(job, &splits, folds.iter().map(|fold| &fold.output))
}

fn predict(fitted: &Fitted, held_out: &Table) -> Result<Predictions> {
    let mut rows = held_out.clone();
    for stage in fitted.fold_stages() {
        rows = if is_scaler(&*stage.step.method) {
            refitted(stage, &rows)?.apply(&rows)
        } else {
            stage.apply(&rows)
        }?;
    }
    Ok(fitted.predict_ready(&rows)?.0)
}

/// The model needs the columns that it was trained on, so one that is constant here is only centred.
fn refitted(stage: &Stage, rows: &Table) -> Result<Stage> {
    let step = STEPS.changed(&stage.step, "constant", "unit")?;
    let learned = step.method.learn(&stage.own_training(&Training::plain(rows.clone(), None)))?;
    stage.replaced(step, Learned { dropped: stage.learned.dropped.clone(), ..learned }, rows.columns())
}
