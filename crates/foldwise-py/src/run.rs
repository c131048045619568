//! A run that has just been made. It stays in the engine, and Python asks for the parts that it wants.

use std::path::PathBuf;

use foldwise::{Predictions, internal};
use foldwise_io::run::columns_of;
use foldwise_study::CrossValidation;
use foldwise_study::internal::save_run;
use pyo3::prelude::*;

use crate::estimator::Fitted;
use crate::frame::Block;
use crate::report::screen_with_warnings;
use crate::tables::{FoldRows, Listed, fold_rows, listed, predicted};
use crate::work::work;

#[pyclass(frozen, module = "foldwise._native")]
pub struct Run(pub CrossValidation);

#[pymethods]
impl Run {
    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        work(py, 0, |_| self.0.report().json())
    }

    fn screen(&self, py: Python<'_>) -> PyResult<String> {
        work(py, 0, |_| Ok(screen_with_warnings(&self.0.report())))
    }

    fn page(&self, py: Python<'_>) -> PyResult<Option<String>> {
        work(py, 0, |_| self.0.report().page())
    }

    fn folds<'py>(&self, py: Python<'py>) -> Vec<FoldRows<'py>> {
        fold_rows(py, &self.0.run().folds)
    }

    /// The held-out rows' predictions fold by fold, and whether they are probabilities.
    fn predictions(&self, py: Python<'_>) -> PyResult<(Block, bool)> {
        let all = || self.0.run().folds.iter().map(|fold| &fold.output);
        work(py, 0, |_| Ok((predicted(all()), all().all(Predictions::has_probabilities))))
    }

    /// A row for each fold, with the summary's scores in order.
    fn scores(&self) -> Block {
        let run = self.0.run();
        let cells =
            run.folds.iter().flat_map(|fold| fold.scores.values().map(|score| score.unwrap_or(f64::NAN)));
        Block(cells.collect(), [run.folds.len(), run.summary.scores.len()])
    }

    /// The columns of `candidates.csv` or `importance.csv`. There are none if it has no such file.
    fn columns(&self, py: Python<'_>, file: &str) -> PyResult<Vec<(String, Vec<String>)>> {
        work(py, 0, |_| columns_of(self.0.run(), file))
    }

    fn parameters(&self, py: Python<'_>) -> PyResult<Listed> {
        work(py, 0, |_| Ok(listed(self.0.run().folds.iter().map(|fold| &fold.parameters))))
    }

    /// Each fold's model, where that came from Python and was fitted in this process.
    fn estimators(&self, py: Python<'_>) -> Vec<Option<Py<PyAny>>> {
        self.0
            .run()
            .folds
            .iter()
            .map(|fold| Fitted::object(py, internal::estimator(&fold.parameters)))
            .collect()
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool, label_type: Option<&str>) -> PyResult<()> {
        work(py, 0, |_| save_run(&self.0, &path, force, label_type))
    }
}
