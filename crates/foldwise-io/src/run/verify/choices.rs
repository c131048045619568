//! `candidates.csv`, `importance.csv` and `weights.csv`, against what working the run out again gives.

use crate::run::files::SURVIVAL;
use foldwise::internal::audit::{Check, Checked, Failure, PlannedFold, is_close};
use foldwise::internal::words::quoted;
use foldwise::internal::{RowTerms, survival_terms};
use foldwise::{FeatureImportance, Importance, Outcome, Result, Table};

use super::folds::ByFold;
use crate::run::choices::{CANDIDATE_NUMBERS, candidate_numbers};
use crate::run::files::{CANDIDATES, IMPORTANCE, WEIGHTS};
use crate::run::lines::{BESIDE_ID, Lines, text};
use crate::run::saved::SavedRun;

/// Whether a cell holds this number, or is empty for none. One near 0 is judged against `floor`.
fn holds(cell: Option<&str>, number: Option<f64>, floor: f64) -> bool {
    let recorded: Option<f64> = cell.and_then(|cell| cell.parse().ok());
    recorded.zip(number).map_or(recorded == number, |(a, b)| is_close(a, b, floor))
}

pub(super) fn candidates(
    run: &SavedRun,
    planned: &[PlannedFold],
    checked: &[Checked],
) -> Result<Vec<Failure>> {
    if !run.has(CANDIDATES) {
        return Ok(Vec::new());
    }
    let file = ByFold::read(&run.folder, CANDIDATES, CANDIDATE_NUMBERS + 4)?;
    let check = |(fold, checked): (&PlannedFold, &Checked)| {
        let lines = file.of(fold);
        let candidates = checked.candidates.as_ref()?;
        let agrees = |at: usize| {
            let line = lines.get(at)?;
            let candidate = candidates.get(at)?;
            let floor = candidate.score.map_or(0.0, f64::abs).max(1e-6);
            let mut numbers = candidate_numbers(candidate).into_iter().zip(CANDIDATE_NUMBERS..);
            let is_named =
                text(line, 2) == candidate.spec().steps() && text(line, 4) == candidate.spec().model();
            (is_named && numbers.all(|(number, column)| holds(line.get(column), number, floor))).then_some(())
        };
        let at = (0..lines.len().max(candidates.len())).find(|&at| agrees(at).is_none())?;
        let problem = format!("its line {} in {CANDIDATES} is not what its inner folds give", at + 1);
        Some(fold.failure(Check::ScoresDiffer, &problem))
    };
    Ok(planned.iter().zip(checked).filter_map(check).collect())
}

pub(super) fn importance(run: &SavedRun, importance: &Importance) -> Result<Option<Failure>> {
    let file = Lines::read(&run.folder.join(IMPORTANCE), 4)?;
    let floor = importance.features.iter().filter_map(|feature| feature.mean).fold(1e-6, f64::max);
    let agrees = |at: usize| {
        let (line, FeatureImportance { name, mean, low, high, .. }) =
            (file.lines.get(at)?, importance.features.get(at)?);
        let mut numbers = [mean, low, high].into_iter().zip(1..);
        (text(line, 0) == name && numbers.all(|(&number, column)| holds(line.get(column), number, floor)))
            .then_some(())
    };
    let wrong = (0..file.lines.len().max(importance.features.len())).find(|&at| agrees(at).is_none());
    let problem =
        |at: usize| format!("over all folds: line {} of {IMPORTANCE} is not what shuffling gives", at + 2);
    Ok(wrong.map(|at| Failure::new(Check::ScoresDiffer, problem(at))))
}

/// The record of each held-out row's survival terms, against those that its `checked` predictions give.
pub(super) fn survival(
    run: &SavedRun,
    table: &Table,
    outcome: &Outcome,
    (planned, checked): (&[PlannedFold], &[Checked]),
) -> Result<Vec<Failure>> {
    if outcome.events().is_none() {
        return Ok(Vec::new());
    }
    let file = ByFold::read(&run.folder, SURVIVAL, BESIDE_ID + RowTerms::RECORDED.len())?;
    let check = |(fold, checked): (&PlannedFold, &Checked)| {
        let lines = file.in_order(table, fold);
        let terms = survival_terms(outcome, || fold.training(), fold.held_out(), checked.predictions())?;
        let agrees = |at: usize| {
            let mut terms = terms[at].recorded().into_iter().zip(BESIDE_ID..);
            terms.all(|(term, column)| {
                holds(
                    lines.get(at).and_then(|line| line.get(column)),
                    Some(term).filter(|term| !term.is_nan()),
                    1.0,
                )
            })
        };
        let row = fold.held_out()[(0..terms.len()).find(|&at| !agrees(at))?];
        let problem =
            format!("row {} in {SURVIVAL} is not what the training rows give", quoted(&table.id(row)));
        Some(fold.failure(Check::ScoresDiffer, &problem))
    };
    Ok(planned.iter().zip(checked).filter_map(check).collect())
}

pub(super) fn weights(
    run: &SavedRun,
    table: &Table,
    outcome: &Outcome,
    planned: &[PlannedFold],
) -> Result<Vec<Failure>> {
    let Some(weights) = outcome.weights() else { return Ok(Vec::new()) };
    let file = ByFold::read(&run.folder, WEIGHTS, BESIDE_ID + 1)?;
    let check = |fold: &PlannedFold| {
        let lines = file.in_order(table, fold);
        let agrees = |at: usize, row: usize| {
            holds(lines.get(at).and_then(|line| line.get(BESIDE_ID)), Some(weights[row]), 0.0)
        };
        let (_, &row) = fold.held_out().iter().enumerate().find(|&(at, &row)| !agrees(at, row))?;
        let problem = format!("the weight of row {} in {WEIGHTS} is not the input's", quoted(&table.id(row)));
        Some(fold.failure(Check::ScoresDiffer, &problem))
    };
    Ok(planned.iter().filter_map(check).collect())
}
