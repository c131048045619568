//! Working a run out again, fold by fold, and testing the guarantee on it.

mod chunked;
mod influence;
mod older;
mod outside;
mod parameters;

use self::older::Agreement;
use self::parameters::Recorded;
use super::{Check, Failure};
use crate::kernel::Matrix;
use crate::kernel::parallel::run_now;
use crate::memory::try_map;
use crate::model::{Gives, constant_prediction};
use crate::pipeline::{Fitted, Parameters, Predictions, THRESHOLD};
use crate::rules::Correction;
use crate::split::{FitId, FoldRows, Splits};
use crate::table::{Outcome, Table, Threshold};
use crate::training::Cohort;
use crate::validate::{Candidate, Fit, Importance, Job, Permutation, Predicted, Summarised, Trials};
use crate::words::{counted, exact, quoted};
use crate::{Code, ErrorKind, Metric, Result, Study, Summary};

const TOLERANCE: f64 = 1e-9;

/// Whether two numbers agree to 1e-9 of their size, or of `floor` if that is larger.
pub fn is_close(a: f64, b: f64, floor: f64) -> bool {
    a == b || (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()).max(floor).min(f64::MAX)
}

/// A study made ready to check the record of its run.
pub struct Verifier<'a> {
    job: Job<'a>,
    splits: Splits,
    chunk_rows: Option<usize>,
}

/// One fold, as the study's design gives it.
#[derive(Debug, Clone)]
pub struct PlannedFold {
    /// From 1.
    pub repeat: usize,
    /// Its number from 1, or its label.
    pub name: String,
    rows: FoldRows,
}

impl PlannedFold {
    /// The held-out rows, ascending.
    pub fn held_out(&self) -> &[usize] {
        self.rows.held_out()
    }

    /// The training rows, ascending.
    pub fn training(&self) -> Vec<usize> {
        self.rows.training()
    }

    /// The reference rows, ascending.
    pub fn reference(&self) -> &[usize] {
        self.rows.reference()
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
    /// For each held-out row in turn, its predicted number, a value for each class, or its risk and survival.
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
    /// Each candidate's inner score, unless the tuning could not be repeated as it was done.
    pub candidates: Option<Vec<Candidate>>,
    importance: Vec<f64>,
    /// The recorded predictions if they are right, so that a rounding error breaks no tie between them.
    predicted: Predicted,
    is_one_of_several: bool,
}

struct Refit {
    failures: Vec<Failure>,
    /// The fit with the recorded parameters in place of its own.
    recorded: Result<Fitted>,
    inner_folds: Vec<Vec<usize>>,
    trials: Trials,
    /// Whether the record is right, though the training rows allow other results too.
    is_one_of_several: bool,
}

impl Checked {
    /// The predictions that the fold's scores must follow from.
    pub fn predictions(&self) -> &Predictions {
        &self.predicted.predictions
    }
}

impl<'a> Verifier<'a> {
    /// Draws the study's folds. `chunk_rows` is the size of the chunks, if the run was made in chunks.
    pub fn new(study: &'a Study, chunk_rows: Option<usize>) -> Result<Self> {
        let job = Job::new(study)?;
        Ok(Self { splits: job.plan(2)?, job, chunk_rows })
    }

    /// The rows that take part, and their outcomes.
    pub fn rows(&self) -> (&Table, Option<&Outcome>) {
        (&self.job.setup.input, self.job.rows().outcome.as_ref())
    }

    /// Each fold, repeat by repeat.
    pub fn folds(&self) -> Vec<PlannedFold> {
        let planned = |rows: FoldRows| PlannedFold { repeat: rows.repeat_number(), name: rows.name(), rows };
        self.splits.ids().into_iter().map(|id| planned(self.splits.fold(id))).collect()
    }

    /// Tests what was recorded of a fold, which must have a prediction for each held-out row.
    pub fn check(&self, fold: &PlannedFold, claim: &Claim<'_>) -> Result<Checked> {
        let job = &self.job;
        let outcome = job.rows().require_outcome()?.take(&fold.training());
        let baseline = constant_prediction(&outcome);
        let gives = if claim.has_decisions { Gives::Decisions } else { job.study.spec.gives() };
        // Survival predictions hold more than is recorded. The baseline stands in for that until the refit gives it.
        let rows = fold.held_out().len();
        let with_claimed = |mut values: Matrix| {
            for (row, claimed) in claim.predicted.chunks(claim.predicted.len() / rows).enumerate() {
                values.row_mut(row)[..claimed.len()].copy_from_slice(claimed);
            }
            values
        };
        let values = with_claimed(Matrix::new(rows, baseline.len(), baseline.repeat(rows)));
        let learned = claim.parameters.iter().find(|(key, _)| *key == [THRESHOLD, "", THRESHOLD]);
        let cutoff =
            learned.map(|&(_, cutoff)| cutoff).filter(|_| job.study.spec.decision.threshold.is_some());
        // Decision values are recorded with their threshold taken off.
        let threshold = cutoff
            .filter(|_| gives != Gives::Decisions)
            .and_then(|cutoff| Threshold::new(cutoff, outcome.kind()).ok());
        let kind = outcome.kind().with_threshold(threshold.unwrap_or(job.study.threshold));
        let mut predictions = Predictions::new(values, kind, gives);
        if self.is_partial() {
            let failures = outside::check_steps(self, fold, claim)?;
            return Ok(Checked {
                failures,
                inner_folds: None,
                candidates: None,
                importance: Vec::new(),
                predicted: Predicted { predictions, baseline, cutoff },
                is_one_of_several: false,
            });
        }
        let Refit { mut failures, recorded, inner_folds, trials, is_one_of_several } =
            self.refit(fold, &Recorded::new(&claim.parameters))?;
        let held_out = job.cohort.table().take(fold.held_out());
        let importance =
            recorded.as_ref().ok().and_then(|recorded| job.importance_in_fold(recorded, &fold.rows).ok());
        let problem = match recorded.and_then(|recorded| recorded.predict_in_fold(&held_out)) {
            Ok((ours, _)) => {
                let ours = ours.reduced_to(job.study.spec.gives());
                predictions.values = with_claimed(ours.values.clone());
                differing(&ours, &predictions, &held_out, 0.0).inspect(|_| predictions = ours)
            }
            Err(error) => Some(format!("the recorded parameters cannot be applied: {}", error.message())),
        };
        failures.extend(problem.map(|problem| fold.failure(Check::PredictionsDiffer, &problem)));
        Ok(Checked {
            failures,
            inner_folds: Some(inner_folds),
            candidates: self.chunk_rows.is_none().then(|| trials.candidates(&job.study.spec)),
            importance: importance.unwrap_or_else(|| vec![f64::NAN; job.setup.input.width()]),
            predicted: Predicted { predictions, baseline, cutoff },
            is_one_of_several,
        })
    }

    /// Fits a fold plainly, as usual, and as usual with its held-out rows replaced.
    fn refit(&self, fold: &PlannedFold, recorded: &Recorded<'_>) -> Result<Refit> {
        let job = &self.job;
        let rows = fold.training();
        let ways: [&(dyn Fn() -> Result<Fit> + Sync); 3] =
            [&|| job.fit_fold(&job.cohort, &fold.rows), &|| self.fit_plainly(fold, &rows), &|| {
                influence::fit_spoiled(job, fold)
            }];
        // A lack of memory is no finding, and may pass if the three take turns.
        let attempt = |way: usize| match ways[way]() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Err(error),
            fit => Ok(fit),
        };
        let locate = |error: crate::Error| error.at(format!("repeat {}, fold {}", fold.repeat, fold.name));
        let mut fits = try_map(ways.len(), &attempt).map_err(locate)?;
        let fit = fits.remove(0).map_err(locate)?;
        let merged = fit.fitted;
        let plain = fits.remove(0).map_err(locate)?.fitted.parameters();
        let spoiled = fits.remove(0).map(|fit| fit.fitted);
        let mut compared = self.compare(fold, recorded, &plain, &merged)?;
        // The usual path of a run in chunks is those chunks. It is slow, so it is taken only when it matters.
        if let Some(chunk_rows) = self.chunk_rows.filter(|_| compared.is_err())
            && let Ok(fit) = chunked::fit(job.study, &fold.rows, chunk_rows)
        {
            compared = self.compare(fold, recorded, &plain, &fit.fitted)?;
        }
        let rechosen = match compared.is_err() && self.has_older_solvers() {
            true => self.fit_as_recorded(fold, recorded)?,
            false => None,
        };
        if rechosen.is_some() {
            compared = Ok(Agreement::Possible);
        }
        let is_one_of_several = compared == Ok(Agreement::Possible);
        let problems = [
            (Check::ParametersDiffer, compared.err()),
            (Check::HeldOutInfluence, influence::difference(&merged, spoiled)?),
        ];
        Ok(Refit {
            failures: problems
                .into_iter()
                .filter_map(|(code, problem)| Some(fold.failure(code, &problem?)))
                .collect(),
            recorded: rechosen.unwrap_or(merged).with_values(&|parameter| recorded.value(parameter)),
            inner_folds: fit.inner.among(&rows),
            trials: Trials::of(&fit.choice),
            is_one_of_several,
        })
    }

    fn has_older_solvers(&self) -> bool {
        !self.job.study.rules.has(Correction::Solvers)
    }

    /// How the record agrees with the `plain` fit and the one by the `usual` path, or else how it differs.
    fn compare(
        &self,
        fold: &PlannedFold,
        recorded: &Recorded<'_>,
        plain: &Parameters,
        usual: &Fitted,
    ) -> Result<Result<Agreement, String>> {
        let mut expected = plain.clone();
        let own = usual.parameters();
        // Where a solver stops short depends on rounding, so two paths can agree on the steps alone.
        if usual.findings().iter().any(|finding| finding.code() == Code::NotConverged) {
            expected.parts.splice(expected.steps.., own.parts[own.steps..].iter().cloned());
        }
        let Some(difference) = recorded.against(&expected, &own, &|_| 0.0) else {
            return Ok(Ok(Agreement::Close));
        };
        if !self.has_older_solvers() {
            return Ok(Err(difference));
        }
        let training = self.job.cohort.folds(&fold.rows.split).training(fold.rows.id.fold);
        Ok(older::agreement(recorded, &expected, usual, &training)?.ok_or(difference))
    }

    /// The fit of the recorded choice, if the inner folds can have made it and it gives the recorded parameters.
    fn fit_as_recorded(&self, fold: &PlannedFold, recorded: &Recorded<'_>) -> Result<Option<Fitted>> {
        let job = &self.job;
        let rows = fold.training();
        let seed = job.seed(FitId::Fold(fold.rows.id));
        let copy = Cohort::new(&job.cohort.table().take(&rows).copied()?, job.rows().take(&rows), false)?;
        let Some(choice) = older::possible_choice(job, &fold.rows, &copy.plain(), recorded)? else {
            return Ok(None);
        };
        let plain = run_now(job.setup.prefix.fit(&copy.plain().seeded(seed), &choice))?;
        let training = job.cohort.folds(&fold.rows.split).training(fold.rows.id.fold);
        let usual = run_now(job.setup.prefix.fit(&training.seeded(seed), &choice))?;
        Ok(self.compare(fold, recorded, &plain.parameters(), &usual)?.is_ok().then_some(usual))
    }

    /// A fit that shares no work, on a copy of the training rows that has never held the others.
    fn fit_plainly(&self, fold: &PlannedFold, rows: &[usize]) -> Result<Fit> {
        let Job { study, setup, design, .. } = &self.job;
        let taking_part = Study {
            table: setup.input.clone(),
            outcome: self.job.rows().outcome.clone(),
            design: design.clone(),
            progress: None,
            ..Study::clone(study)
        };
        let mut study = taking_part.take(rows);
        study.table = study.table.copied()?;
        let job = Job::new(&study)?;
        let reference = Some(fold.reference()).filter(|rows| !rows.is_empty());
        let reference = reference.map(|rows| self.job.cohort.table().take(rows).copied()).transpose()?;
        job.fit_in_memory(&job.cohort.plain().with_reference(reference), Some(&fold.rows))
    }

    /// The summary and each fold's scores, from every fold's check. Of the `permutations` that were
    /// recorded, with their `log_ranks`, the first and the last are run again.
    pub fn summary(
        &self,
        folds: &[Checked],
        mut permutations: Vec<Option<f64>>,
        mut log_ranks: Vec<Option<f64>>,
    ) -> Result<Recomputed> {
        let job = &self.job;
        let predicted: Vec<_> = folds.iter().map(|fold| &fold.predicted).collect();
        let importances: Vec<_> =
            folds.iter().filter(|_| !self.is_partial()).map(|fold| &fold.importance[..]).collect();
        let Summarised { mut summary, scores, importance } =
            job.summarise(&self.splits, &predicted, &importances, Vec::new())?;
        let (real, count) = (summary.scores[&summary.metric], job.study.permutations);
        permutations.resize(count, None);
        log_ranks.resize(count, None);
        let mut notes = Vec::new();
        let several = folds.iter().filter(|fold| fold.is_one_of_several).count();
        if several > 0 {
            notes.push(format!(
                "In {}, the training rows allow the linear model or its tuning more than one result. The run's \
                 solver has been replaced, so the record was checked to be one of them.",
                counted(several, "fold")
            ));
        }
        for number in (0..count).filter(|&number| !self.is_partial() && (number == 0 || number == count - 1))
        {
            let estimates = job.permuted(number)?;
            let ours = estimates.of(real.headline);
            log_ranks[number] = estimates.log_rank;
            match permutations[number].zip(ours).filter(|_| self.has_older_solvers()) {
                // The record stands, so that a rounding error breaks no tie with the real score.
                Some((recorded, ours)) if is_close(recorded, ours, 0.0) => {}
                Some(_) if older::has_undetermined_score(&job.permutation(number)?, real.headline)? => {
                    notes.push(format!(
                        "The score of permutation {} is not verified. Its rows allow the linear model or its \
                         tuning more than one result, and the run's solver has been replaced.",
                        number + 1
                    ));
                }
                _ => permutations[number] = ours,
            }
        }
        summary.risk_groups = summary.risk_groups.map(|groups| groups.tested(log_ranks));
        summary.permutation = (count > 0).then(|| Permutation::new(permutations, &real, summary.metric));
        Ok(Recomputed { summary, by_fold: scores.by_fold, importance, notes })
    }
}

/// The results that follow from every fold's check.
#[derive(Debug)]
pub struct Recomputed {
    /// The scores, and what they describe.
    pub summary: Summary,
    /// Each fold's scores.
    pub by_fold: Vec<std::collections::BTreeMap<Metric, Option<f64>>>,
    /// Every feature's importance, if the study asks for it and its model is foldwise's own.
    pub importance: Option<Importance>,
    /// Where the record could be shown only to be possible.
    pub notes: Vec<String>,
}

/// A prediction near 0 is judged by the others' mean size, or by `floor` if that is larger.
fn differing(ours: &Predictions, recorded: &Predictions, rows: &Table, floor: f64) -> Option<String> {
    let (ours, recorded) = (&ours.values, &recorded.values);
    let size =
        ours.cells().iter().map(|value| value.abs() / ours.cells().len() as f64).sum::<f64>().max(floor);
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
