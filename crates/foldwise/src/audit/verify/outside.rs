//! The steps of a run that used code from outside foldwise, which cannot be run again.

use std::sync::Arc;

use super::parameters::Recorded;
use super::{Claim, PlannedFold, Verifier};
use crate::audit::{Check, Failure};
use crate::outside::Outside;
use crate::pipeline::{Slot, Spec, removing};
use crate::table::{CustomScore, ScoredRows};
use crate::validate::Job;
use crate::words::in_a_series;
use crate::{Metric, Result, Study};

struct AbsentScore;

impl CustomScore for AbsentScore {
    fn name(&self) -> &'static str {
        "absent"
    }

    fn score(&self, _: ScoredRows) -> f64 {
        f64::NAN
    }
}

impl Outside {
    /// Stands in for the code of a saved run, so that the rest can be verified.
    pub fn absent() -> Self {
        Self {
            score: Some(Arc::new(AbsentScore)),
            tuning_score: Some(Arc::new(AbsentScore)),
            ..Self::default()
        }
    }
}

impl Verifier<'_> {
    /// Whether the run used code from outside foldwise, so that only the steps and the scores can be checked.
    pub fn is_partial(&self) -> bool {
        !self.outside_parts().is_empty()
    }

    fn outside_parts(&self) -> Vec<String> {
        let mut parts = self.job.study.spec.outside_parts();
        let has_custom = self.job.setup.metric.is_custom() || self.job.setup.tune_metric.is_custom();
        parts.extend(has_custom.then(|| "a scoring function".to_owned()));
        parts
    }

    /// Whether the run's survival curves, and the ranks by which folds are pooled, follow from what can be worked out again.
    pub fn has_curves(&self) -> bool {
        !self.is_partial()
            || self.job.rows().outcome.as_ref().is_none_or(|outcome| outcome.events().is_none())
    }

    /// Whether it can work a score out again.
    pub fn can_score(&self, metric: Metric) -> bool {
        !metric.is_custom() && (self.has_curves() || !metric.needs_curves())
    }

    /// What it leaves unchecked for that reason.
    pub fn limits(&self) -> Vec<String> {
        let parts = in_a_series(self.outside_parts(), "and");
        let limits = [
            (
                self.is_partial(),
                &*format!(
                    "The run used {parts} from outside foldwise, so only the steps and the scores are verified."
                ),
            ),
            (
                self.job.study.spec.outside_steps().next().is_some(),
                "The steps are verified up to the first transformer.",
            ),
            (self.job.setup.metric.is_custom(), "The custom score is not verified."),
            (
                !self.has_curves(),
                "Of the survival scores, only each fold's own scores of its risks are verified.",
            ),
        ];
        limits.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()).collect()
    }
}

/// Tests the steps that a fold says that it chose, up to the first from outside.
pub(super) fn check_steps(
    verifier: &Verifier<'_>,
    fold: &PlannedFold,
    claim: &Claim<'_>,
) -> Result<Vec<Failure>> {
    let spec = &verifier.job.study.spec;
    let recorded = Recorded::new(&claim.parameters);
    let Some(choice) = recorded.candidate(spec) else {
        return Ok(vec![fold.failure(
            Check::ParametersDiffer,
            "its recorded choice of steps is not one that the study offers",
        )]);
    };
    // Steps on the target are kept by a model, so one stands in.
    let Spec { model, decision, .. } = Spec::parse("none", "baseline")?;
    let mut spec = Spec { model, decision, ..spec.narrowed(&choice) };
    let own = spec.steps.iter().flat_map(Slot::filled).take_while(|step| !step.is_outside()).count();
    let later = Spec { steps: spec.steps.split_off(own), ..spec.clone() };
    // Earlier steps pass a later one's covariates by, so something must go on claiming them.
    for covariate in later.covariates() {
        spec.steps.push(Slot::of(Some(removing(covariate)?)));
    }
    let study = Study { spec, metric: None, tune_metric: None, ..verifier.job.study.clone() };
    let of_steps = Verifier { chunk_rows: None, job: Job::new(&study)?, splits: verifier.splits.clone() };
    let fitted = of_steps.job.fit_fold(&of_steps.job.cohort, &fold.rows)?.fitted;
    let mut labels: Vec<&str> = fitted.all_stages().map(|stage| &*stage.label).collect();
    labels.truncate(study.spec.target.len() + own);
    Ok(of_steps.refit(fold, &recorded.of_steps(&labels))?.failures)
}
