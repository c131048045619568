//! What each common shortcut would have reported.
//!
//! The fits in this module leak on purpose. Only scores leave it, so none of them can be saved.

mod about;
mod best;
mod cohort;
mod gap;
mod inside;
mod refit;
mod threshold;

use std::sync::Arc;

use serde::Serialize;

pub(crate) use self::about::{COHORT, SHORTCUTS};
pub use self::gap::{Effect, Shortcut};
use crate::ErrorKind;
use crate::pipeline::Predictions;
use crate::score::{Metric, mean_of_defined};
use crate::split::Split;
use crate::validate::Job;
use crate::{Result, Study, Summary, Warning};

/// The honest score, and each shortcut's. As JSON, it is what `leaks --json` prints.
#[derive(Debug, Clone, Serialize)]
pub struct Leaks {
    format: u32,
    /// The main score. Every figure is pooled over the folds, and then averaged over the repeats.
    pub metric: Metric,
    /// The score with no shortcut.
    pub honest: Option<f64>,
    /// That score in each repeat.
    pub repeats: ByRepeat,
    /// Each shortcut that applies.
    pub shortcuts: Vec<Shortcut>,
    /// The models from another library that it could not see inside. What they learn has no shortcut here.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unseen: Vec<String>,
    /// Those of the honest run.
    pub warnings: Vec<Warning>,
    /// The honest run.
    #[serde(skip)]
    pub summary: Summary,
}

/// The pooled score of each repeat.
type ByRepeat = Vec<Option<f64>>;
/// A shortcut's name, what it does wrong, and the way to its scores.
type Attempt<'a> = (String, String, Box<dyn Fn() -> Result<ByRepeat> + 'a>);

impl Study {
    /// Cross-validates the pipeline honestly, and then with each shortcut that applies to it.
    pub(crate) fn leaks(&self) -> Result<Leaks> {
        let study = &Self { permutations: 0, shuffles: 0, ..self.clone() };
        let job = Job::new(study)?;
        let (run, splits) = (job.cross_validate()?, job.splits()?);
        let repeats = pooled(&job, &splits, run.folds.iter().map(|fold| &fold.output))?;
        let on_held_out = threshold::shortcut(&job, &splits, &run)?;
        let (summary, metric) = (run.summary, job.setup.metric);
        let honest = gap::Honest { repeats: &repeats, score: summary.scores[&metric], metric };
        let measure = |(name, what, scores): Attempt<'_>| match scores() {
            Ok(scores) => Ok(honest.against(name, what, scores)),
            Err(error) if error.kind() == ErrorKind::Invalid => Ok(honest.unavailable(name, what, &error)),
            Err(error) => Err(error.at(format!("shortcut {name}"))),
        };
        let attempts = attempts(&job)?;
        let combined = combined(&job, &attempts);
        let mut shortcuts: Vec<Shortcut> = attempts.into_iter().map(measure).collect::<Result<_>>()?;
        shortcuts.extend(on_held_out);
        if let Some(combined) = combined {
            shortcuts.push(Shortcut { is_combined: true, ..measure(combined)? });
        }
        let (honest, warnings) = (mean_of_defined(repeats.iter().copied()), summary.warnings.clone());
        Ok(Leaks {
            format: 1,
            metric,
            honest,
            repeats,
            shortcuts,
            unseen: inside::unseen(&self.spec),
            warnings,
            summary,
        })
    }
}

fn attempts<'a>(job: &'a Job<'a>) -> Result<Vec<Attempt<'a>>> {
    let (study, design) = (job.study, &job.study.design);
    let mut attempts: Vec<Attempt<'a>> = Vec::new();
    for (name, leaky) in cohort::prefixes(job) {
        let what = format!("{name} and the steps before it are fitted on all rows");
        let scores = move || cross_validate(&leaky.clone()?);
        attempts.push((format!("{}:{name}", COHORT.name), what, Box::new(scores)));
    }
    for (step, name) in inside::steps(&study.spec).iter().enumerate() {
        let is_taken = attempts.iter().any(|(other, ..)| other.split_once(':') == Some((COHORT.name, name)));
        let name = if is_taken { format!("model:{name}") } else { name.clone() };
        let what = format!("{name} and the steps before it are fitted on all rows");
        let scores = move || cross_validate(&inside::leaky(job, cohort::frozen(job)?, step)?);
        attempts.push((format!("{}:{name}", COHORT.name), what, Box::new(scores)));
    }
    let mut add = |applies: bool, name: &str, what: &str, scores: Box<dyn Fn() -> Result<ByRepeat> + 'a>| {
        attempts.extend(applies.then(|| (name.to_owned(), what.to_owned(), scores)));
    };
    let redesigned = |design| {
        let leaky = Study { design, ..study.clone() };
        Box::new(move || cross_validate(&leaky))
    };
    let (refits, tuned) = (refit::applies(job)?, study.spec.is_tuned());
    add(
        refits,
        about::HELD_OUT_REFIT.name,
        "scalers are fitted again on each held-out fold",
        Box::new(|| refit::scores(job)),
    );
    add(
        design.is_grouped(),
        about::UNGROUPED.name,
        "the groups are ignored",
        redesigned(design.clone().without_groups()),
    );
    add(
        design.is_timed(),
        about::SHUFFLED_TIME.name,
        "time is ignored",
        redesigned(design.clone().without_times()),
    );
    add(
        tuned,
        about::TUNED_ON_HELD_OUT.name,
        "the candidate with the best held-out score is reported",
        Box::new(|| best::scores(job)),
    );
    Ok(attempts)
}

/// Every shortcut at once, if any of the `others` is part of that.
fn combined<'a>(job: &'a Job<'a>, others: &[Attempt<'a>]) -> Option<Attempt<'a>> {
    let what = "every step sees all rows, groups and time are ignored, and the best score is reported";
    let attempt: Attempt<'a> = (about::ALL.name.to_owned(), what.to_owned(), Box::new(|| everything(job)));
    others.iter().any(|(name, ..)| name != about::HELD_OUT_REFIT.name).then_some(attempt)
}

fn cross_validate(study: &Study) -> Result<ByRepeat> {
    let job = Job::new(study)?;
    let splits = job.plan(1)?;
    let folds = job.each_fold(&splits, false, &|fitted, held_out| {
        let (predictions, findings) = fitted.predict_in_fold(held_out)?;
        Ok((predictions.reduced_to(study.spec.gives()), findings))
    })?;
    pooled(&job, &splits, folds.iter().map(|fold| &fold.output))
}

fn everything(job: &Job<'_>) -> Result<ByRepeat> {
    let mut best = Vec::new();
    let last_inside = inside::steps(&job.study.spec).len().checked_sub(1);
    let studies: Box<dyn Iterator<Item = Result<Study>>> = match last_inside {
        Some(step) => Box::new(std::iter::once(inside::leaky(job, cohort::frozen(job)?, step))),
        None => Box::new(cohort::wholes(job)),
    };
    for study in studies {
        let study = study?;
        let study = Study { design: study.design.clone().without_groups().without_times(), ..study };
        best.push(best::scores(&Job::new(&study)?)?);
    }
    Ok(best::of(best, job.setup.metric))
}

/// The main score of each repeat, from each fold's predictions.
fn pooled<'a>(
    job: &'a Job<'_>,
    splits: &'a [Arc<Split>],
    predicted: impl Iterator<Item = &'a Predictions>,
) -> Result<ByRepeat> {
    pooled_by(job, job.setup.metric, splits, predicted)
}

fn pooled_by<'a>(
    job: &'a Job<'_>,
    metric: Metric,
    splits: &'a [Arc<Split>],
    predicted: impl Iterator<Item = &'a Predictions>,
) -> Result<ByRepeat> {
    let predicted: Vec<(&Predictions, &[f64])> = predicted.map(|predicted| (predicted, &[][..])).collect();
    Ok(job.evaluation(job.target()?, splits, predicted.into_iter(), &[metric]).by_repeat())
}
