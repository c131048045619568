//! What a pipeline will be able to do, for scikit-learn to ask before it is fitted.

use foldwise::Spec;
use pyo3::prelude::*;

use crate::work::raise;

#[pyclass(frozen, get_all, module = "foldwise._native")]
pub struct Abilities {
    predicts_classes: bool,
    predicts_numbers: bool,
    gives_probabilities: bool,
    takes_missing: bool,
}

#[pyfunction]
pub fn abilities(py: Python<'_>, steps: &str, model: &str) -> PyResult<Abilities> {
    let spec = Spec::parse(steps, model).map_err(|error| raise(py, error))?;
    let foldwise::internal::Abilities {
        predicts_classes,
        predicts_numbers,
        gives_probabilities,
        takes_missing,
    } = foldwise::internal::Abilities::of(&spec);
    Ok(Abilities { predicts_classes, predicts_numbers, gives_probabilities, takes_missing })
}
