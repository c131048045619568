//! Python code that the engine calls: an estimator in each fold, or a function that is being probed.

use std::sync::Arc;

use foldwise::internal::audit::{Answer, Cell, Trial};
use foldwise::internal::{self, Predict};
use foldwise::{Outcome, Result, Table};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::frame::Written;
use crate::work::Caller;

/// An instance of `foldwise._estimator.Adapter`.
pub struct Estimator {
    pub adapter: Arc<Py<PyAny>>,
    pub has_probabilities: bool,
    pub caller: Caller,
}

impl internal::Estimator for Estimator {
    fn has_probabilities(&self) -> bool {
        self.has_probabilities
    }

    fn fit(&self, features: &Table, outcome: &Outcome) -> Result<Predict> {
        let (adapter, features, outcomes) =
            (self.adapter.clone(), Written::new(features)?, outcome.values().to_vec());
        let weights = outcome.weights().map(|_| internal::relative_weights(outcome));
        let fit = move |py: Python<'_>| {
            let weights = weights.map(|weights| PyArray1::from_vec(py, weights));
            adapter.call_method1(py, "fit", (features, PyArray1::from_vec(py, outcomes), weights))
        };
        let (predict, caller) = (Arc::new(self.caller.run(fit)?), self.caller.clone());
        Ok(Box::new(move |rows| {
            let (predict, rows) = (predict.clone(), Written::new(rows)?);
            caller.run(move |py| {
                Ok(predict
                    .bind(py)
                    .call1((rows,))?
                    .extract::<PyReadonlyArray1<'_, f64>>()?
                    .as_array()
                    .to_vec())
            })
        }))
    }
}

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
