//! Python's transformers and models, which the engine fits in each fold.

use std::any::Any;
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use foldwise::internal::{self, FittedEstimator, Prefitted, TrainingRows};
use foldwise::{Field, Result, Table};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::frame::Returned;
use crate::rows::{Array, Rows, Structure, Truth};
use crate::work::Caller;

/// How often a fit in a worker process is looked at.
const POLL: Duration = Duration::from_millis(4);

fn arguments(rows: TrainingRows<'_>) -> Result<(Rows, Option<Truth>, Structure)> {
    Ok((Rows::new(rows.table)?, rows.outcome.map(Truth::new), Structure::new(rows.groups, rows.times)))
}

fn numbers(array: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    Ok(array.extract::<PyReadonlyArray1<'_, f64>>()?.as_array().to_vec())
}

/// An instance of `foldwise._estimator.Model` or `foldwise._transformer.Transformer`.
pub struct Estimator {
    object: Arc<Py<PyAny>>,
    has_probabilities: bool,
    parts: Vec<String>,
}

impl Estimator {
    pub fn of(object: &Bound<'_, PyAny>) -> PyResult<Arc<dyn internal::Estimator>> {
        Ok(Arc::new(Self {
            object: Arc::new(object.clone().unbind()),
            has_probabilities: object.getattr("has_probabilities")?.extract()?,
            parts: object.getattr("parts")?.extract()?,
        }))
    }
}

impl internal::Estimator for Estimator {
    fn has_probabilities(&self) -> bool {
        self.has_probabilities
    }

    fn fit(&self, rows: TrainingRows<'_>) -> Result<(Arc<dyn FittedEstimator>, Option<Table>)> {
        let (object, arguments, caller) = (self.object.clone(), arguments(rows)?, Caller::current()?);
        let poll = Arc::new(caller.attempt(move |py| object.call_method1(py, "start", arguments))?);
        loop {
            let poll = poll.clone();
            let finished = caller.attempt(move |py| {
                let finished: Option<(Bound<'_, PyAny>, Option<Returned>)> =
                    poll.bind(py).call0()?.extract()?;
                finished.map(|(fitted, output)| Ok((Fitted::of(&fitted)?, output))).transpose()
            })?;
            if let Some((fitted, output)) = finished {
                return Ok((fitted, output.map(Returned::into_table).transpose()?));
            }
            sleep(POLL);
        }
    }

    fn parts(&self) -> &[String] {
        &self.parts
    }

    fn prefitted(&self, step: usize, all: TrainingRows<'_>) -> Result<Prefitted> {
        let object = self.object.clone();
        let (rows, truth, structure) = arguments(all)?;
        Caller::current()?.attempt(move |py| {
            let prefitted = object.bind(py).call_method1("prefitted", (step, rows, truth, structure))?;
            let (rest, resampled): (Bound<'_, PyAny>, Option<Bound<'_, PyAny>>) = prefitted.extract()?;
            Ok(Prefitted { rest: Self::of(&rest)?, resampled: resampled.as_ref().map(numbers).transpose()? })
        })
    }
}

/// An instance of `foldwise._estimator.FittedModel` or `foldwise._transformer.FittedTransformer`.
pub struct Fitted {
    object: Arc<Py<PyAny>>,
    has_probabilities: bool,
    columns: Vec<Field>,
}

impl Fitted {
    pub fn of(object: &Bound<'_, PyAny>) -> PyResult<Arc<dyn FittedEstimator>> {
        let columns: Vec<(String, bool)> = object.getattr("columns")?.extract()?;
        let field =
            |(name, is_text)| if is_text { Field::text(name, Vec::new()) } else { Field::numeric(name) };
        Ok(Arc::new(Self {
            object: Arc::new(object.clone().unbind()),
            has_probabilities: object.getattr("has_probabilities")?.extract()?,
            columns: columns.into_iter().map(field).collect(),
        }))
    }

    /// The Python object behind a fit that the engine holds.
    pub fn object(py: Python<'_>, fit: Option<&Arc<dyn FittedEstimator>>) -> Option<Py<PyAny>> {
        (&**fit? as &dyn Any).downcast_ref::<Self>().map(|fitted| fitted.object.clone_ref(py))
    }
}

impl FittedEstimator for Fitted {
    fn has_probabilities(&self) -> bool {
        self.has_probabilities
    }

    fn columns(&self) -> &[Field] {
        &self.columns
    }

    fn transform(&self, rows: &Table) -> Result<Table> {
        let (object, rows) = (self.object.clone(), Rows::new(rows)?);
        let output =
            move |py: Python<'_>| object.bind(py).call_method1("transform", (rows,))?.extract::<Returned>();
        Caller::current()?.attempt(output)?.into_table()
    }

    fn predict(&self, rows: &Table) -> Result<Vec<f64>> {
        let (object, rows) = (self.object.clone(), Rows::new(rows)?);
        Caller::current()?.attempt(move |py| numbers(&object.bind(py).call_method1("predict", (rows,))?))
    }

    /// An exception stops all the work, so what is then returned does not matter.
    fn survival(&self, rows: &Table, times: &[f64]) -> Vec<f64> {
        let (object, times) = (self.object.clone(), Array(times.to_vec()));
        let ask = |rows: Rows| {
            Caller::current()?
                .run(move |py| numbers(&object.bind(py).call_method1("survival", (rows, times))?))
        };
        Rows::new(rows).and_then(ask).unwrap_or_default()
    }
}
