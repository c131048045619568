//! The steps of a run whose model came from outside foldwise, and so cannot be fitted again.

use super::parameters::Recorded;
use super::{Claim, PlannedFold, Verifier};
use crate::audit::{Check, Failure};
use crate::pipeline::Spec;
use crate::validate::Job;
use crate::{Result, Study};

/// Tests the steps that a fold says that it chose.
pub(super) fn check_steps(
    verifier: &Verifier<'_>,
    fold: &PlannedFold,
    claim: &Claim<'_>,
) -> Result<Vec<Failure>> {
    let spec = &verifier.job.study.spec;
    let lines = claim.parameters.iter().filter(|([step, ..], _)| *step == "tuning");
    let recorded: Vec<&str> = lines.filter_map(|([.., name], _)| name.strip_prefix("chosen:")).collect();
    let mut choices = (0..spec.candidates()).map(|number| spec.choice(number, 0));
    let Some(choice) = choices.find(|choice| spec.decisions(choice) == recorded) else {
        return Ok(vec![fold.failure(
            Check::ParametersDiffer,
            "its recorded choice of steps is not one that the study offers",
        )]);
    };
    // Steps on the target are kept by a model, so one stands in.
    let Spec { model, decision, .. } = Spec::parse("none", "baseline")?;
    let spec = Spec { model, decision, ..spec.narrowed(&choice) };
    let study = Study { spec, metric: None, tune_metric: None, ..verifier.job.study.clone() };
    let of_steps = Verifier { chunk_rows: None, job: Job::new(&study)?, splits: verifier.splits.clone() };
    // What tuning recorded belongs to no column, and neither does the stand-in's prediction.
    let mut lines = claim.parameters.clone();
    lines.retain(|([_, column, _], _)| !column.is_empty());
    Ok(of_steps.refit(fold, &Recorded::of_columns(&lines))?.failures)
}
