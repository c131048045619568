//! All the Python code that a study uses.

use std::sync::Arc;

use foldwise::internal::{self, CustomScore, ScoredRows};
use pyo3::prelude::*;

use crate::estimator::{Array, Estimator, Truth};
use crate::work::Caller;

/// An instance of `foldwise._outside.Outside`.
pub struct Outside(pub internal::Outside);

impl<'py> FromPyObject<'_, 'py> for Outside {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let parts: Vec<(Option<String>, Bound<'_, PyAny>)> = object.getattr("parts")?.extract()?;
        let estimators = parts.into_iter().map(|(name, part)| Ok((name, Estimator::of(&part)?)));
        Ok(Self(internal::Outside {
            estimators: estimators.collect::<PyResult<_>>()?,
            score: Score::of(object.getattr("score")?)?,
            tuning_score: Score::of(object.getattr("tuning_score")?)?,
            ungrouped: object.getattr("ungrouped")?.extract()?,
        }))
    }
}

/// An instance of `foldwise._scorers.CustomScore`.
struct Score {
    name: String,
    function: Arc<Py<PyAny>>,
}

impl Score {
    fn of(object: Bound<'_, PyAny>) -> PyResult<Option<Arc<dyn CustomScore>>> {
        if object.is_none() {
            return Ok(None);
        }
        Ok(Some(Arc::new(Self {
            name: object.getattr("name")?.extract()?,
            function: Arc::new(object.unbind()),
        })))
    }
}

impl CustomScore for Score {
    fn name(&self) -> &str {
        &self.name
    }

    /// An exception stops all the work, so what is then returned does not matter.
    fn score(&self, rows: ScoredRows) -> f64 {
        let truth = Truth(Array(rows.outcomes), rows.events.map(Array), rows.weights.map(Array));
        let arguments = (truth, Array(rows.values), Array(rows.classes), rows.are_probabilities);
        let function = self.function.clone();
        let score =
            |caller: Caller| caller.run(move |py| function.bind(py).call1(arguments)?.extract::<f64>());
        Caller::current().and_then(score).unwrap_or(f64::NAN)
    }
}
