//! A Python function that is being probed.

use std::sync::Arc;

use foldwise::Result;
use foldwise::internal::audit::{Answer, Cell, Trial};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::frame::Written;
use crate::rows::{Array, Rows, Structure, Truth};
use crate::work::Caller;

#[derive(FromPyObject)]
enum Cells<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Text(Vec<String>),
}

/// What `function` gives for one trial. It takes the rows, their truth and structure, the ids and the held-out marks.
pub fn answer(function: &Arc<Py<PyAny>>, trial: &Trial, caller: &Caller) -> Result<Answer> {
    let rows = Rows { written: Written::new(&trial.table)?, origins: Array(trial.origins.clone()) };
    let truth = trial.outcome.as_ref().map(Truth::new);
    let structure = Structure::new(&trial.groups, trial.times.as_deref());
    let ids: Vec<String> = (0..trial.table.rows()).map(|row| trial.table.id(row)).collect();
    let arguments = (rows, truth, structure, ids, Array(trial.held_out.clone()));
    let function = function.clone();
    caller.run(move |py| {
        let (ids, columns): (_, Vec<(String, Cells<'_>)>) = function.bind(py).call1(arguments)?.extract()?;
        let cells = |cells| match cells {
            Cells::Numbers(numbers) => numbers.as_array().iter().copied().map(Cell::Number).collect(),
            Cells::Text(texts) => texts.into_iter().map(|text| Cell::Text(text.into())).collect(),
        };
        Ok(Answer { ids, columns: columns.into_iter().map(|(name, column)| (name, cells(column))).collect() })
    })
}
