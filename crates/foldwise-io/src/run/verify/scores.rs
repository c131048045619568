//! `scores.csv` and `summary.json`, against the scores that the predictions give.

use foldwise::Result;
use foldwise::internal::audit::{Check, Checked, Failure, PlannedFold, Recomputed, Verifier, is_close};
use foldwise::internal::words::{counted, exact};
use serde_json::Value;

use super::choices;
use super::folds::ByFold;
use crate::run::files::{SCORES, SUMMARY, damaged};
use crate::run::saved::SavedRun;

/// A score that should be 0 may be a rounding error of scores near 1.
const FLOOR: f64 = 1e-6;
/// The parts of the summary that follow from the study and the predictions.
const KEYS: [&str; 20] = [
    "task",
    "rows",
    "features",
    "classes",
    "events",
    "horizons",
    "positive",
    "threshold",
    "threshold_rule",
    "thresholds",
    "calibrate",
    "effective_rows",
    "steps",
    "target_steps",
    "model",
    "design",
    "metric",
    "scores",
    "permutation",
    "risk_groups",
];

/// The failures, and notes on what was left unchecked.
pub(super) fn check(
    run: &SavedRun,
    verifier: &Verifier<'_>,
    planned: &[PlannedFold],
    checked: &[Checked],
) -> Result<(Vec<Failure>, Vec<String>)> {
    let mut recorded: Value = run.summary_as()?;
    let [shuffled, log_ranks] = [&recorded["permutation"]["scores"], &recorded["risk_groups"]["permuted"]]
        .map(|list| list.as_array().into_iter().flatten().map(Value::as_f64).collect());
    let Recomputed { mut summary, by_fold, importance, notes } =
        verifier.summary(checked, shuffled, log_ranks)?;
    for (metric, _) in summary.scores.extract_if(.., |&metric, _| !verifier.can_score(metric)) {
        if let Some(scores) = recorded.get_mut("scores").and_then(Value::as_object_mut) {
            scores.remove(metric.name());
        }
    }

    let scores = ByFold::read(&run.folder, SCORES, 2)?;
    let mut failures = Vec::new();
    let mut notes = [verifier.limits(), notes].concat();
    for (fold, ours) in planned.iter().zip(by_fold) {
        let problem =
            ours.into_iter().filter(|&(metric, _)| verifier.can_score(metric)).find_map(|(metric, ours)| {
                let column = scores.file.header.iter().position(|name| name == metric.name());
                let recorded = column.and_then(|column| scores.of(fold).first()?[column].parse().ok());
                let is_same = recorded.zip(ours).map_or(recorded == ours, |(a, b)| is_close(a, b, FLOOR));
                let [recorded, ours] =
                    [recorded, ours].map(|score| score.map_or("nothing".to_owned(), exact));
                (!is_same).then(|| {
                    format!("{SCORES} has {recorded} for {}, but the predictions give {ours}", metric.name())
                })
            });
        failures.extend(problem.map(|problem| fold.failure(Check::ScoresDiffer, &problem)));
    }

    if let Some(test) = summary.permutation.as_ref().filter(|test| test.count > 2 && !verifier.is_partial()) {
        notes.push(format!(
            "Of {}, the first and the last were run again.",
            counted(test.count, "permutation")
        ));
    }
    let ours = serde_json::to_value(&summary).map_err(|error| damaged(&run.folder.join(SUMMARY), error))?;
    if let Some(importance) = &importance {
        failures.extend(choices::importance(run, importance)?);
    }
    let is_known = |key: &&str| match *key {
        "permutation" => verifier.can_score(summary.metric) && verifier.has_curves(),
        "scores" | "risk_groups" => verifier.has_curves(),
        _ => true,
    };
    let mut keys = KEYS.into_iter().filter(is_known).chain(importance.map(|_| "importance"));
    failures.extend(keys.find_map(|key| difference(key, &recorded[key], &ours[key])).map(|problem| {
        Failure::new(Check::ScoresDiffer, format!("over all folds: {SUMMARY} has {problem}"))
    }));
    Ok((failures, notes))
}

/// The first place under `path` where two values differ.
fn difference(path: &str, recorded: &Value, ours: &Value) -> Option<String> {
    match (recorded, ours) {
        (Value::Object(theirs), Value::Object(own)) => {
            let mut keys = own.keys().chain(theirs.keys());
            keys.find_map(|key| difference(&format!("{path}.{key}"), &recorded[key], &ours[key]))
        }
        (Value::Array(theirs), Value::Array(own)) if theirs.len() == own.len() => {
            (0..own.len()).find_map(|at| difference(&format!("{path}[{at}]"), &theirs[at], &own[at]))
        }
        _ if recorded
            .as_f64()
            .zip(ours.as_f64())
            .map_or(recorded == ours, |(a, b)| is_close(a, b, FLOOR)) =>
        {
            None
        }
        _ => {
            let [recorded, ours] =
                [recorded, ours].map(|value| value.to_string().chars().take(60).collect::<String>());
            Some(format!("{recorded} for {path}, but working it out again gives {ours}"))
        }
    }
}
