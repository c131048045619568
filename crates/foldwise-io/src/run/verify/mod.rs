//! Checking a run folder against its input and its study.

mod choices;
mod folds;
mod parameters;
mod scores;

use std::path::Path;

use foldwise::internal::audit::{Audit, Check, Claim, Failure, PlannedFold, Verifier};
use foldwise::internal::words::{counted, quoted};
use foldwise::{Error, Result, Study};

use self::folds::Tables;
use self::parameters::Recorded;
use super::files::damaged;
use super::provenance::{Provenance, training_hashes};
use super::saved::SavedRun;
use crate::read::{Data, Source};

/// Makes every test. `study`, `data` and `chunk_rows` are what the run's `study.toml` gives.
pub fn verify(run: &SavedRun, study: &Study, data: &Data, chunk_rows: Option<usize>) -> Result<Audit> {
    let changed = changed_input(run, data);
    match (verify_as_read(run, study, chunk_rows, changed.as_deref()), changed) {
        (Err(error), Some(changed)) => Ok(spoiled(&changed, &error)),
        (audit, _) => audit,
    }
}

/// What to make of inputs that could not be read: a finding if they have changed.
pub fn unreadable(
    run: &SavedRun,
    data: &Path,
    sheet: Option<&Path>,
    others: &[&Path],
    limit: usize,
    error: Error,
) -> Result<Audit> {
    let sheet = sheet.and_then(|sheet| Source::of_file(sheet, limit).ok());
    let others: Vec<Source> = others.iter().map_while(|path| Source::of_file(path, limit).ok()).collect();
    let changed = Source::of_file(data, limit)
        .ok()
        .and_then(|data| changed_source(run, &data, sheet.as_ref(), &others));
    changed.map(|changed| spoiled(&changed, &error)).ok_or(error)
}

/// Which input is not the file that the run read, if any.
pub fn changed_input(run: &SavedRun, data: &Data) -> Option<String> {
    changed_source(run, &data.source, data.sheet.as_ref(), &data.others)
}

fn changed_source(
    run: &SavedRun,
    data: &Source,
    sheet: Option<&Source>,
    others: &[Source],
) -> Option<String> {
    let Provenance { input, samples, copy, .. } = &run.provenance;
    let pairs = [(data, copy.as_ref().unwrap_or(input))].into_iter().chain(sheet.zip(samples.as_ref()));
    let short = |source: &Source| source.blake3.chars().take(12).collect::<String>();
    let (ours, theirs) = pairs
        .chain(others.iter().zip(&run.provenance.others))
        .find(|(ours, theirs)| ours.blake3 != theirs.blake3)?;
    Some(format!("{} has the hash {}…, but the run read {}…", quoted(&ours.name), short(ours), short(theirs)))
}

fn verify_as_read(
    run: &SavedRun,
    study: &Study,
    chunk_rows: Option<usize>,
    changed: Option<&str>,
) -> Result<Audit> {
    let verifier = Verifier::new(study, chunk_rows)?;
    let (table, outcome) = verifier.rows();
    let planned = verifier.folds();
    let outcome = outcome.ok_or_else(|| damaged(&run.study(), "it names no target"))?;
    let unlike = unlike_in_training(run, &verifier, &planned);
    let mut failures = Vec::from_iter(changed.map(|changed| input_changed(changed, &unlike, &planned)));
    if changed.is_some() && !unlike.is_empty() {
        return Ok(Audit::new(vec![Check::InputChanged], failures, Vec::new()));
    }
    let tables = Tables::read(&run.folder, &run.provenance)?;
    failures.extend(tables.other_folds(table, &planned));
    let hashed = "its training rows are not those whose hash is in provenance.json";
    if failures.iter().all(|failure| failure.code != Check::FoldsChanged) {
        failures.extend(unlike.iter().map(|fold| fold.failure(Check::FoldsChanged, hashed)));
    }
    if failures.iter().any(|failure| failure.code == Check::FoldsChanged) {
        return Ok(Audit::new(Check::OF_VERIFY[..2].to_vec(), failures, Vec::new()));
    }

    let parameters = Recorded::read(&run.folder)?;
    let mut checked = Vec::new();
    failures.extend(parameters.stray(&planned));
    for fold in &planned {
        let (predicted, has_decisions) = tables.predicted(table, outcome, fold)?;
        let mut found =
            verifier.check(fold, &Claim { parameters: parameters.of(fold), predicted, has_decisions })?;
        failures.extend(
            found.inner_folds.as_ref().and_then(|inner| tables.other_inner_folds(table, fold, inner)),
        );
        if found.failures.iter().all(|failure| failure.code != Check::PredictionsDiffer) {
            failures.extend(tables.other_labels(table, outcome, fold, found.predictions()));
        }
        failures.append(&mut found.failures);
        checked.push(found);
    }
    let (found, notes) = scores::check(run, &verifier, &planned, &checked)?;
    failures.extend(found);
    failures.extend(choices::candidates(run, &planned, &checked)?);
    failures.extend(choices::weights(run, table, outcome, &planned)?);
    if verifier.has_curves() {
        failures.extend(choices::survival(run, table, outcome, (&planned, &checked))?);
    }
    let mut tested = Check::OF_VERIFY.to_vec();
    tested.retain(|&check| {
        check != Check::PredictionsDiffer
            || !verifier.is_partial()
            || failures.iter().any(|failure| failure.code == check)
    });
    Ok(Audit::new(tested, failures, notes))
}

/// The folds whose training rows do not have their recorded hash.
fn unlike_in_training<'a>(
    run: &SavedRun,
    verifier: &Verifier<'_>,
    planned: &'a [PlannedFold],
) -> Vec<&'a PlannedFold> {
    let (table, outcome) = verifier.rows();
    let hashes = training_hashes(table, outcome, planned, |fold| (fold.repeat, &fold.name, fold.training()));
    let is_unlike = |&at: &usize| run.provenance.folds.get(at) != Some(&hashes[at]);
    (0..planned.len()).filter(is_unlike).map(|at| &planned[at]).collect()
}

fn spoiled(changed: &str, error: &Error) -> Audit {
    let failure =
        Failure::new(Check::InputChanged, format!("{changed}, and the study now fails: {}", error.message()));
    Audit::new(vec![Check::InputChanged], vec![failure], Vec::new())
}

fn input_changed(changed: &str, unlike: &[&PlannedFold], planned: &[PlannedFold]) -> Failure {
    let Some(first) = unlike.first() else {
        return Failure::new(
            Check::InputChanged,
            format!("{changed}. Every fold's training rows are the same"),
        );
    };
    let count = counted(unlike.len(), "fold");
    let total = planned.len();
    let is_like = |fold: &&PlannedFold| !unlike.iter().any(|other| std::ptr::eq(*other, *fold));
    let holder = planned.iter().find(is_like).map_or(String::new(), |fold| {
        format!(". The change is in rows that repeat {}, fold {} does not train on", fold.repeat, fold.name)
    });
    first.failure(
        Check::InputChanged,
        &format!("its training rows differ, as in {count} of {total}. {changed}{holder}"),
    )
}
