//! Working a run out again, fold by fold, and testing the guarantee on it.

mod foreign;
mod influence;
mod parameters;

use std::sync::Arc;

use self::parameters::Recorded;
use super::{Check, Failure};
use crate::kernel::Matrix;
use crate::model::{Gives, constant_prediction};
use crate::pipeline::{Fitted, Predictions};
use crate::split::Split;
use crate::table::{Outcome, Table};
use crate::training::Training;
use crate::validate::{Job, Permutation, Predicted};
use crate::words::{counted, exact, quoted};
use crate::{Code, Metric, Result, Study, Summary};

const TOLERANCE: f64 = 1e-9;

/// Whether two numbers agree to 1e-9 of their size, or of `floor` if that is larger.
pub fn is_close(a: f64, b: f64, floor: f64) -> bool {
    a == b || (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()).max(floor).min(f64::MAX)
}

/// A study made ready to check the record of its run.
pub struct Verifier<'a> {
    job: Job<'a>,
    splits: Vec<Arc<Split>>,
}

/// One fold, as the study's design gives it.
#[derive(Debug, Clone)]
pub struct PlannedFold {
    /// From 1.
    pub repeat: usize,
    /// Its number from 1, or its label.
    pub name: String,
    split: Arc<Split>,
    position: usize,
    rows: usize,
}

impl PlannedFold {
    /// The held-out rows, ascending.
    pub fn held_out(&self) -> &[usize] {
        &self.split.held_out[self.position]
    }

    /// The training rows, ascending.
    pub fn training(&self) -> Vec<usize> {
        self.split.training(self.position, self.rows)
    }

    /// A failure that names this fold.
    pub fn failure(&self, code: Check, message: &str) -> Failure {
        Failure::in_fold(code, self.repeat, &self.name, message)
    }
}

/// What a run recorded of one fold.
#[derive(Debug)]
pub struct Claim<'a> {
    /// Each step, column (empty for none), parameter and value.
    pub parameters: Vec<([&'a str; 3], f64)>,
    /// For each held-out row in turn, its predicted number or a value for each class.
    pub predicted: Vec<f64>,
    /// Whether those are decision values.
    pub has_decisions: bool,
}

/// What working one fold out again gave.
#[derive(Debug)]
pub struct Checked {
    /// The tests that it failed.
    pub failures: Vec<Failure>,
    /// The rows that each inner fold holds out, unless the tuning could not be repeated.
    pub inner_folds: Option<Vec<Vec<usize>>>,
    /// The recorded predictions if they are right, so that a rounding error breaks no tie between them.
    predicted: Predicted,
}

struct Refit {
    failures: Vec<Failure>,
    /// The fit with the recorded parameters in place of its own.
    recorded: Result<Fitted>,
    inner_folds: Vec<Vec<usize>>,
}

impl Checked {
    /// The predictions that the fold's scores must follow from.
    pub fn predictions(&self) -> &Predictions {
        &self.predicted.0
    }
}

impl<'a> Verifier<'a> {
    /// Draws the study's folds.
    pub fn new(study: &'a Study) -> Result<Self> {
        let job = Job::new(study)?;
        Ok(Self { splits: job.plan(2)?, job })
    }

    /// Whether the model came from outside foldwise, so that only the steps and the scores can be checked.
    pub fn is_foreign(&self) -> bool {
        self.job.study.spec.is_foreign()
    }

    /// The rows that take part, and their outcomes.
    pub fn rows(&self) -> (&Table, Option<&Outcome>) {
        (&self.job.setup.input, self.job.outcome.as_ref())
    }

    /// Each fold, repeat by repeat.
    pub fn folds(&self) -> Vec<PlannedFold> {
        let planned = |(split, repeat): (&Arc<Split>, usize), position: usize| PlannedFold {
            repeat,
            name: split.name(position),
            split: split.clone(),
            position,
            rows: self.job.cohort.table().rows(),
        };
        let repeats = self.splits.iter().zip(1..);
        repeats.flat_map(|repeat| (0..repeat.0.len()).map(move |fold| planned(repeat, fold))).collect()
    }

    /// Tests what was recorded of a fold, which must have a prediction for each held-out row.
    pub fn check(&self, fold: &PlannedFold, claim: &Claim<'_>) -> Result<Checked> {
        let (job, outcome) = (&self.job, self.job.cohort.outcome()?.take(&fold.training()));
        let baseline = constant_prediction(&outcome);
        let gives = if claim.has_decisions { Gives::Decisions } else { job.study.spec.gives() };
        let values = Matrix::new(fold.held_out().len(), baseline.len(), claim.predicted.clone());
        let mut predictions =
            Predictions::new(values, outcome.kind().with_threshold(job.study.threshold), gives);
        if self.is_foreign() {
            let failures = foreign::check_steps(self, fold, claim)?;
            return Ok(Checked { failures, inner_folds: None, predicted: (predictions, baseline) });
        }
        let Refit { mut failures, recorded, inner_folds } =
            self.refit(fold, &Recorded::new(&claim.parameters))?;
        let held_out = job.cohort.table().take(fold.held_out());
        let problem = match recorded.and_then(|recorded| job.predict(&recorded, &held_out)) {
            Ok(((ours, _), _)) => differing(&ours, &predictions, &held_out).inspect(|_| predictions = ours),
            Err(error) => Some(format!("the recorded parameters cannot be applied: {}", error.message())),
        };
        failures.extend(problem.map(|problem| fold.failure(Check::PredictionsDiffer, &problem)));
        Ok(Checked { failures, inner_folds: Some(inner_folds), predicted: (predictions, baseline) })
    }

    /// Fits a fold plainly, as usual, and as usual with its held-out rows replaced.
    fn refit(&self, fold: &PlannedFold, recorded: &Recorded<'_>) -> Result<Refit> {
        let (job, rows) = (&self.job, fold.training());
        let merged =
            || job.fit_fold(&job.cohort.folds(&fold.split), &fold.split, fold.repeat - 1, fold.position);
        let (plain, (merged, spoiled)) = rayon::join(
            || self.fit_plainly(fold, &rows),
            || rayon::join(merged, || influence::fit_spoiled(job, fold)),
        );
        let place = |error: crate::Error| error.at(format!("repeat {}, fold {}", fold.repeat, fold.name));
        let ((merged, fit), plain) = (merged.map_err(place)?, plain.map_err(place)?);
        let (mut expected, usual) = (plain.parameters(), merged.parameters());
        // Where a solver stops short depends on rounding, so two paths can agree on the steps alone.
        if merged.findings().iter().any(|finding| finding.code() == Code::NotConverged) {
            expected.parts.splice(expected.steps.., usual.parts[usual.steps..].iter().cloned());
        }
        let problems = [
            (Check::ParametersDiffer, recorded.against(&expected, &usual)),
            (Check::HeldOutInfluence, influence::difference(&merged, spoiled)?),
        ];
        Ok(Refit {
            failures: problems
                .into_iter()
                .filter_map(|(code, problem)| Some(fold.failure(code, &problem?)))
                .collect(),
            recorded: merged.with_values(&|parameter| recorded.value(parameter)),
            inner_folds: fit.inner.among(&rows),
        })
    }

    /// A fit that shares no work, on a copy of the training rows that has never held the others.
    fn fit_plainly(&self, fold: &PlannedFold, rows: &[usize]) -> Result<Fitted> {
        let Job { study, setup, outcome, design, .. } = &self.job;
        let table = setup.input.take(rows).copied()?;
        let outcome = outcome.as_ref().map(|outcome| outcome.take(rows));
        let study = Study {
            table,
            outcome: outcome.clone(),
            design: design.take(rows),
            progress: None,
            ..Study::clone(study)
        };
        let job = Job::new(&study)?;
        let training = Training::plain(job.cohort.table().clone(), outcome);
        Ok(job.fit(&training, || (*job.layout).clone(), [fold.repeat, fold.position + 1])?.0)
    }

    /// The summary and each fold's scores, from every fold's check. Of the `permutations` that were
    /// recorded, the first and the last are run again.
    pub fn summary(
        &self,
        folds: &[Checked],
        mut permutations: Vec<Option<f64>>,
    ) -> Result<(Summary, Vec<FoldScores>)> {
        let (job, outcome) = (&self.job, self.job.cohort.outcome()?);
        let predicted = folds.iter().map(|fold| &fold.predicted);
        let (mut summary, scores) = job.summarise(outcome, &self.splits, predicted, Vec::new());
        let (real, count) = (summary.scores[&summary.metric], job.study.permutations);
        permutations.resize(count, None);
        for number in (0..count).filter(|&number| !self.is_foreign() && (number == 0 || number == count - 1))
        {
            permutations[number] = job.permuted(number)?.of(real.headline);
        }
        summary.permutation = (count > 0).then(|| Permutation::new(permutations, &real, summary.metric));
        Ok((summary, scores.by_fold))
    }
}

type FoldScores = std::collections::BTreeMap<Metric, Option<f64>>;

fn differing(ours: &Predictions, recorded: &Predictions, rows: &Table) -> Option<String> {
    let (ours, recorded) = (&ours.values, &recorded.values);
    let size = ours.cells().iter().map(|value| value.abs() / ours.cells().len() as f64).sum();
    let first_odd =
        |row: usize| ours.row(row).iter().zip(recorded.row(row)).find(|(a, b)| !is_close(**a, **b, size));
    let mut odd = (0..ours.rows()).filter_map(|row| Some((row, first_odd(row)?)));
    let (row, (&ours, &recorded)) = odd.next()?;
    Some(format!(
        "row {} is recorded as {}, but the recorded parameters give {}{}",
        quoted(&rows.id(row)),
        exact(recorded),
        exact(ours),
        and_more(odd.count(), "more row")
    ))
}

fn and_more(count: usize, noun: &str) -> String {
    if count == 0 { String::new() } else { format!(" (and {})", counted(count, noun)) }
}
