//! A run's held-out predictions, as `compare` takes them.

use foldwise::internal::compare::{Record, RecordedFold};
use foldwise::internal::{RowTerms, survival_terms};
use foldwise::{DesignKind, Error, Outcome, Result, Run, Summary, Task};

use super::files::{GROUPS, PREDICTIONS, SURVIVAL, WEIGHTS, damaged};
use super::lines::{BESIDE_ID, EVENT, ID, Lines, PREDICTION, TRUTH};
use super::saved::SavedRun;

/// The predictions of a run that is in memory.
pub fn record_of(run: &Run) -> Result<Record> {
    let rows: Vec<usize> = run.folds.iter().flat_map(|fold| fold.held_out()).copied().collect();
    let ids: Vec<String> = rows.iter().map(|&row| run.table.id(row)).collect();
    let truths = rows.iter().map(|&row| run.outcome.values()[row]);
    let truth = match run.outcome.classes() {
        None if let Some(events) = run.outcome.events() => {
            Outcome::from_survival(truths.collect(), rows.iter().map(|&row| events[row]).collect())?
                .with_horizons(&run.summary.horizons)?
        }
        None => Outcome::from_numbers(truths.collect())?,
        Some(classes) => {
            let labels: Vec<&String> = truths.map(|class| &classes.names()[class as usize]).collect();
            class_outcome(&run.summary, &labels)?
        }
    };
    let truth = match run.outcome.weights() {
        Some(weights) => truth.with_weights(rows.iter().map(|&row| weights[row]).collect())?,
        None => truth,
    };
    let mut values = Vec::new();
    let mut terms = Vec::new();
    let mut folds = Vec::new();
    let mut start = 0;
    for fold in &run.folds {
        let count = fold.output.rows();
        values.extend((0..count).flat_map(|row| fold.output.values(row)));
        terms.extend(
            survival_terms(&run.outcome, || fold.training(), fold.held_out(), &fold.output)
                .unwrap_or_default(),
        );
        folds.push(recorded_fold(fold.repeat, &fold.name, fold.training().len(), start..start + count, &ids));
        start += count;
    }
    let groups = run.groups.as_ref().map(|groups| rows.iter().map(|&row| groups[row].clone()).collect());
    Ok(Record {
        groups: groups.unwrap_or_else(|| ids.clone()),
        ids,
        has_decisions: truth.classes().is_some() && !run.folds[0].output.has_probabilities(),
        truth,
        values,
        terms: run.outcome.events().map(|_| terms),
        folds,
        leave_one_out: is_leave_one_out(&run.summary),
    }
    .with_thresholds(&run.summary.thresholds))
}

/// The predictions of a saved run, whose summary this is.
pub fn saved_record(run: &SavedRun, summary: &Summary) -> Result<Record> {
    run.check_unchanged()?;
    let file = Lines::read(&run.folder.join(PREDICTIONS), PREDICTION + 1)?;
    let ids = file.texts(ID);
    let mut truth = saved_truth(summary, &file).map_err(|error| damaged(&file.path, error.message()))?;
    if summary.effective_rows.is_some() {
        let file = beside_ids(run, WEIGHTS, &ids)?;
        let weights =
            file.lines.iter().map(|line| file.number(&line[BESIDE_ID])).collect::<Result<Vec<f64>>>()?;
        if weights.iter().any(|&weight| weight <= 0.0) {
            return Err(damaged(&file.path, "a weight is not positive"));
        }
        truth = truth.with_weights(weights)?;
    }
    let values = file.lines.iter().map(|line| file.predicted(line, &truth)).collect::<Result<Vec<_>>>()?;
    let terms = truth.events().map(|_| saved_terms(run, &ids, &values)).transpose()?;

    let by_fold: Vec<_> = file.lines.chunk_by(|a, b| a.iter().take(ID).eq(b.iter().take(ID))).collect();
    if by_fold.len() != run.provenance.folds.len() || by_fold.is_empty() {
        return Err(damaged(&file.path, "its folds are not those of the run"));
    }
    let mut folds = Vec::new();
    let mut start = 0;
    for (lines, fold) in by_fold.into_iter().zip(&run.provenance.folds) {
        let span = start..start + lines.len();
        start = span.end;
        folds.push(recorded_fold(fold.repeat, &fold.fold, fold.training_rows, span, &ids));
    }
    let is_grouped = summary.design.as_ref().is_some_and(|design| design.groups.is_some());
    Ok(Record {
        groups: if is_grouped { beside_ids(run, GROUPS, &ids)?.texts(BESIDE_ID) } else { ids.clone() },
        ids,
        truth,
        values: values.concat(),
        terms,
        has_decisions: file.has_decisions(),
        folds,
        leave_one_out: is_leave_one_out(summary),
    }
    .with_thresholds(&summary.thresholds))
}

fn recorded_fold(
    repeat: usize,
    name: &str,
    training: usize,
    lines: std::ops::Range<usize>,
    ids: &[String],
) -> RecordedFold {
    let mut lines: Vec<usize> = lines.collect();
    lines.sort_by_key(|&line| &ids[line]);
    RecordedFold { repeat, name: name.to_owned(), training, threshold: None, lines }
}

fn is_leave_one_out(summary: &Summary) -> bool {
    summary.design.as_ref().is_some_and(|design| design.kind == DesignKind::LeaveOneOut)
}

/// A file that has one more value for each line of the predictions.
fn beside_ids(run: &SavedRun, name: &str, ids: &[String]) -> Result<Lines> {
    let file = Lines::read(&run.folder.join(name), BESIDE_ID + 1)?;
    if file.texts(ID) != ids {
        return Err(damaged(&file.path, "its rows are not those of the predictions"));
    }
    Ok(file)
}

/// Each line's survival terms, from its `predicted` values and the run's record of the others.
fn saved_terms(run: &SavedRun, ids: &[String], predicted: &[Vec<f64>]) -> Result<Vec<RowTerms>> {
    let file = beside_ids(run, SURVIVAL, ids)?;
    let mut terms = Vec::new();
    for (line, predicted) in file.lines.iter().zip(predicted) {
        let mut recorded = [f64::NAN; RowTerms::RECORDED.len()];
        for (term, cell) in
            recorded.iter_mut().zip(line.iter().skip(BESIDE_ID)).filter(|(_, cell)| !cell.is_empty())
        {
            *term = file.number(cell)?;
        }
        terms.push(RowTerms::restored(predicted, recorded));
    }
    Ok(terms)
}

fn saved_truth(summary: &Summary, file: &Lines) -> Result<Outcome> {
    if !summary.classes.is_empty() {
        return class_outcome(summary, &file.texts(TRUTH));
    }
    let numbers = file.lines.iter().map(|line| file.number(&line[TRUTH])).collect::<Result<_>>()?;
    if summary.task != Task::Survival {
        return Outcome::from_numbers(numbers);
    }
    let events = file.lines.iter().map(|line| &line[EVENT] == "1").collect();
    Outcome::from_survival(numbers, events)?.with_horizons(&summary.horizons)
}

/// These labels among the run's classes, with its positive class and threshold.
fn class_outcome(summary: &Summary, labels: &[impl AsRef<str>]) -> Result<Outcome> {
    let names: Vec<&String> = summary.classes.iter().map(|class| &class.name).collect();
    let mut known = Outcome::from_labels(&names)?;
    if let Some(positive) = &summary.positive {
        known = known.with_positive(positive)?;
    }
    if let Some(threshold) = summary.threshold {
        known = known.with_threshold(threshold)?;
    }
    let truth = known.classes().map(|classes| Outcome::among(classes, labels)).transpose()?;
    let is_complete = |truth: &Outcome| !truth.values().iter().any(|value| value.is_nan());
    truth.filter(is_complete).ok_or_else(|| Error::new("a class is missing"))
}
