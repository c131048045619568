//! All the Python code that a study uses.

use std::sync::Arc;

use foldwise::internal::{self, CustomScore, InnerSplit, ScoredRows};
use pyo3::prelude::*;

use crate::estimator::Estimator;
use crate::rows::{Array, Truth};
use crate::work::Caller;

/// An instance of `foldwise._outside.Outside`.
pub struct Outside(pub internal::Outside);

impl<'py> FromPyObject<'_, 'py> for Outside {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let parts: Vec<(Option<String>, Bound<'_, PyAny>)> = object.getattr("parts")?.extract()?;
        let estimators = parts.into_iter().map(|(name, part)| Ok((name, Estimator::of(&part)?)));
        let inner_splits: Vec<Bound<'_, PyAny>> = object.getattr("inner_splits")?.extract()?;
        Ok(Self(internal::Outside {
            estimators: estimators.collect::<PyResult<_>>()?,
            score: Score::of(object.getattr("score")?)?,
            tuning_score: Score::of(object.getattr("tuning_score")?)?,
            inner_splits: inner_splits.iter().map(inner_split).collect::<PyResult<_>>()?,
        }))
    }
}

/// From an instance of `foldwise._inner_splits.InnerSplit`.
fn inner_split(object: &Bound<'_, PyAny>) -> PyResult<InnerSplit> {
    Ok(InnerSplit {
        owner: object.getattr("owner")?.extract()?,
        transformer: object.getattr("transformer")?.extract()?,
        is_early_stopping: object.getattr("is_early_stopping")?.extract()?,
        keeps_groups: object.getattr("keeps_groups")?.extract()?,
        keeps_time: object.getattr("keeps_time")?.extract()?,
        follows_oversampling: object.getattr("follows_oversampling")?.extract()?,
    })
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
        let truth = Truth {
            outcomes: Array(rows.outcomes),
            events: rows.events.map(Array),
            weights: rows.weights.map(Array),
        };
        let arguments = (truth, Array(rows.values), Array(rows.classes), rows.are_probabilities);
        let function = self.function.clone();
        let score =
            |caller: Caller| caller.run(move |py| function.bind(py).call1(arguments)?.extract::<f64>());
        Caller::current().and_then(score).unwrap_or(f64::NAN)
    }
}
