//! Prepared folds. They stay in the engine, and Python asks for the tables that it wants.

use foldwise::Error;
use foldwise_study::Preparation;
use foldwise_study::internal::to_json;
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::frame::Written;
use crate::tables::{FoldRows, Listed, fold_rows, listed};
use crate::work::work;

type Rows<'py> = Bound<'py, PyArray1<usize>>;

#[pyclass(frozen, module = "foldwise._native")]
pub struct Prepared(pub Preparation);

#[pymethods]
impl Prepared {
    fn warnings(&self, py: Python<'_>) -> PyResult<String> {
        work(py, 0, |_| to_json(&self.0.prepared().warnings))
    }

    fn count(&self) -> usize {
        self.0.prepared().folds.len()
    }

    fn folds<'py>(&self, py: Python<'py>) -> Vec<FoldRows<'py>> {
        fold_rows(py, &self.0.prepared().folds)
    }

    fn parameters(&self, py: Python<'_>) -> PyResult<Listed> {
        work(py, 0, |_| Ok(listed(self.0.prepared().folds.iter().map(|fold| &fold.parameters))))
    }

    /// Each row's group, if they have any.
    fn groups(&self) -> Option<Vec<String>> {
        self.0.prepared().groups.clone()
    }

    /// The rows that each of one fold's inner folds holds out.
    fn inner_folds<'py>(&self, py: Python<'py>, fold: usize) -> Vec<Rows<'py>> {
        let folds = self.0.prepared().folds.get(fold).map(|fold| fold.inner_folds()).unwrap_or_default();
        folds.into_iter().map(|rows| PyArray1::from_vec(py, rows)).collect()
    }

    /// One fold's training rows, and its training and held-out tables.
    fn tables<'py>(&self, py: Python<'py>, fold: usize) -> PyResult<(Rows<'py>, Written, Written)> {
        let (rows, training, held_out) = work(py, 0, |_| {
            let fold =
                self.0.prepared().folds.get(fold).ok_or_else(|| Error::new("there is no such fold"))?;
            let [training, held_out] = self.0.prepared().tables(fold)?;
            Ok((self.0.prepared().rows_of(&training), Written::new(&training)?, Written::new(&held_out)?))
        })?;
        Ok((PyArray1::from_vec(py, rows), training, held_out))
    }
}
