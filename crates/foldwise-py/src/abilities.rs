//! What a pipeline will be able to do, for scikit-learn to ask before it is fitted.

use std::collections::BTreeMap;

use foldwise_study::internal::{config_from, spec};
use pyo3::prelude::*;

use crate::work::raise;

#[pyclass(frozen, get_all, module = "foldwise._native")]
pub struct Abilities {
    predicts_classes: bool,
    predicts_numbers: bool,
    gives_probabilities: bool,
    takes_missing: bool,
    uses_orders: bool,
}

#[pyfunction]
pub fn abilities(py: Python<'_>, options: BTreeMap<String, Vec<String>>) -> PyResult<Abilities> {
    let spec = config_from(&options).and_then(|config| spec(&config)).map_err(|error| raise(py, error))?;
    let foldwise::internal::Abilities {
        predicts_classes,
        predicts_numbers,
        gives_probabilities,
        takes_missing,
        uses_orders,
    } = foldwise::internal::Abilities::of(&spec);
    Ok(Abilities { predicts_classes, predicts_numbers, gives_probabilities, takes_missing, uses_orders })
}

/// The number of steps in a text. Alternatives count as one.
#[pyfunction]
pub fn step_count(py: Python<'_>, text: &str) -> PyResult<usize> {
    foldwise::internal::step_count(text).map_err(|error| raise(py, error))
}
