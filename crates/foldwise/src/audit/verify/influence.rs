//! The first promise of the guarantee, tested on one fold of a real run.

use super::PlannedFold;
use crate::Result;
use crate::learned::Learned;
use crate::pipeline::Fitted;
use crate::table::TargetKind;
use crate::training::Cohort;
use crate::validate::{Fit, Job};

/// Values that would wreck any sum, range or ranking that they reached.
const WILD: [f64; 5] = [1e300, -1e9, f64::NAN, 0.0, 1e-9];

/// The fold's fit by the usual path, after every row that it does not train on is replaced. Reference rows keep
/// their features.
pub(super) fn fit_spoiled(job: &Job<'_>, fold: &PlannedFold) -> Result<Fit> {
    let table = job.cohort.table();
    let outcome = job.rows().require_outcome()?;
    let copy = table.reserve(table.rows(), table.width())?;
    let mut cells = table.to_matrix()?;
    let mut labels = outcome.values().to_vec();
    for row in (0..table.rows()).filter(|&row| !fold.rows.trains_on(row)) {
        let replaced = if fold.reference().binary_search(&row).is_ok() { 0 } else { table.width() };
        for (column, (cell, field)) in
            cells.row_mut(row).iter_mut().zip(table.fields()).enumerate().take(replaced)
        {
            *cell = match field.is_text() {
                true => (*cell + 1.0) % field.levels().len() as f64,
                false => WILD[(row + column) % WILD.len()],
            };
        }
        labels[row] = match outcome.kind() {
            TargetKind::Numbers => WILD[row % 2],
            TargetKind::Survival(_) => WILD[row % 2].max(0.0),
            TargetKind::Classes(classes) => (labels[row] + 1.0) % classes.len() as f64,
        };
    }
    let spoiled = table.with_cells(table.fields().cloned().collect(), cells);
    drop(copy);
    let mut outcome = outcome.with_values(labels);
    if let Some(events) = outcome.events() {
        outcome = outcome
            .with_events((0..events.len()).map(|row| events[row] == fold.rows.trains_on(row)).collect());
    }
    if let Some(weights) = outcome.weights() {
        let weight =
            |row: usize| if fold.rows.trains_on(row) { weights[row] } else { [1e300, 1e-9][row % 2] };
        outcome = outcome.reweighted((0..weights.len()).map(weight).collect());
    }
    let rows = job.rows().with_outcome(outcome);
    let cohort = Cohort::new(&spoiled, rows, job.setup.prefix.sorts())?;
    job.fit_fold(&cohort, &fold.rows)
}

/// What the replaced rows changed, if they changed a single bit.
pub(super) fn difference(clean: &Fitted, spoiled: Result<Fitted>) -> Result<Option<String>> {
    let spoiled = match spoiled {
        Ok(spoiled) => spoiled.saved_values()?,
        Err(error) => {
            return Ok(Some(format!("replacing the held-out rows made the fit fail: {}", error.message())));
        }
    };
    let clean = clean.saved_values()?;
    let is_same = |(ours, theirs): &(&(String, Learned), &(String, Learned))| {
        ours.0 == theirs.0 && ours.1.is_identical(&theirs.1)
    };
    let changed = clean.iter().zip(&spoiled).find(|pair| !is_same(pair)).map(|((step, _), _)| step.as_str());
    let changed = changed.or((clean.len() != spoiled.len()).then_some("tuning"));
    Ok(changed.map(|step| format!("replacing the held-out rows changed what {step} learned")))
}
