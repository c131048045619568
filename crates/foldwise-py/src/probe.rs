//! A Python function that is being probed.

use std::sync::Arc;

use foldwise::Result;
use foldwise::internal::audit::{Answer, Cell, Trial};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::frame::Written;
use crate::work::Caller;

#[derive(FromPyObject)]
enum Cells<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Text(Vec<String>),
}

/// What `function` gives for one trial. It takes the features, the ids, the outcomes and the held-out marks.
pub fn answer(function: &Arc<Py<PyAny>>, trial: &Trial, caller: &Caller) -> Result<Answer> {
    let ids: Vec<String> = (0..trial.table.rows()).map(|row| trial.table.id(row)).collect();
    let mut outcomes = Vec::from_iter(trial.outcome.as_ref().map(|outcome| outcome.values().to_vec()));
    let events = trial.outcome.as_ref().and_then(|outcome| outcome.events());
    outcomes.extend(events.map(|events| events.iter().map(|&event| f64::from(event)).collect()));
    let (function, arguments) =
        (function.clone(), (Written::new(&trial.table)?, ids, outcomes, trial.held_out.clone()));
    caller.run(move |py| {
        let (ids, columns): (_, Vec<(String, Cells<'_>)>) = function.bind(py).call1(arguments)?.extract()?;
        let cells = |cells| match cells {
            Cells::Numbers(numbers) => numbers.as_array().iter().copied().map(Cell::Number).collect(),
            Cells::Text(texts) => texts.into_iter().map(|text| Cell::Text(text.into())).collect(),
        };
        Ok(Answer { ids, columns: columns.into_iter().map(|(name, column)| (name, cells(column))).collect() })
    })
}
