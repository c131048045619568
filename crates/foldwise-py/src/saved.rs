//! A run that was saved, and the comparison of runs.

use std::collections::HashMap;
use std::path::PathBuf;

use foldwise::Result;
use foldwise_io::run::RunFolder;
use foldwise_study::internal::{AnalysisExt, files, relocated_config, saved_parameters, saved_report};
use foldwise_study::{Analysis, NamedRun};
use pyo3::prelude::*;

use crate::report::{Rendered, render, screen_with_warnings};
use crate::run::Run;
use crate::spelling::as_keyword;
use crate::study::{FitParts, Study, fit_parts};
use crate::tables::{Listed, as_block};
use crate::work::work;

#[pyclass(frozen, module = "foldwise._native")]
pub struct SavedRun(foldwise_study::SavedRun);

/// Each column of a table, with its name.
type Columns = Vec<(String, Vec<String>)>;

#[pymethods]
impl SavedRun {
    #[new]
    fn new(py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        work(py, 0, |_| foldwise_study::SavedRun::open(folder).map(Self))
    }

    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        work(py, 0, |_| saved_report(&self.0, as_keyword)?.json())
    }

    fn screen(&self, py: Python<'_>) -> PyResult<String> {
        work(py, 0, |_| Ok(screen_with_warnings(&saved_report(&self.0, as_keyword)?)))
    }

    fn page(&self, py: Python<'_>) -> PyResult<String> {
        work(py, 0, |_| files(&self.0).page())
    }

    /// The columns of one of its CSV files. There are none if it has no such file.
    fn columns(&self, py: Python<'_>, file: &str) -> PyResult<Columns> {
        work(py, 0, |_| files(&self.0).columns(file))
    }

    /// The parameters, and the repeat and the name of each fold that they refer to.
    fn parameters(&self, py: Python<'_>) -> PyResult<(Listed, Vec<(String, String)>)> {
        work(py, 0, |_| saved_parameters(&self.0).map(|(list, folds)| (as_block(&list), folds)))
    }

    /// The content of each file, by its name.
    fn files(&self, py: Python<'_>) -> PyResult<HashMap<String, Vec<u8>>> {
        work(py, 0, |_| Ok(files(&self.0).files()?.into_iter().collect()))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        work(py, 0, |_| RunFolder::check(&path, force)?.save_copy(files(&self.0)))
    }

    /// Its study, whose table has not been read yet, and may have moved.
    fn study(
        &self,
        py: Python<'_>,
        data: Option<PathBuf>,
        samples: Option<PathBuf>,
        threads: usize,
    ) -> PyResult<Study> {
        work(py, 0, |_| {
            let config = relocated_config(&self.0, data.as_deref(), samples.as_deref())?;
            Ok(Study::of(Analysis::new(config).with_spelling(as_keyword), threads))
        })
    }

    fn label_type(&self) -> Option<&str> {
        files(&self.0).label_type()
    }

    fn fit(&self, py: Python<'_>, study: &Study, progress: Option<Py<PyAny>>) -> PyResult<FitParts> {
        let label_type = self.label_type().map(str::to_owned);
        study.work(py, None, progress, |analysis, _| fit_parts(analysis.fit_saved(&self.0)?, label_type))
    }

    fn verify(&self, py: Python<'_>, study: &Study, progress: Option<Py<PyAny>>) -> PyResult<Rendered> {
        study.work(py, None, progress, |analysis, _| render(analysis.verify(&self.0)?))
    }
}

#[derive(FromPyObject)]
pub enum AnyRun {
    Made(Py<Run>),
    Saved(Py<SavedRun>),
}

/// Compares each later run with the first. Each comes with its name.
#[pyfunction]
pub fn compare(py: Python<'_>, runs: Vec<(String, AnyRun)>, metric: Option<&str>) -> PyResult<Rendered> {
    let named = |(name, run): &(String, AnyRun)| match run {
        AnyRun::Made(run) => NamedRun::new(name, &run.get().0),
        AnyRun::Saved(run) => NamedRun::from_saved(name, &run.get().0),
    };
    work(py, 0, |_| {
        let metric = metric.map(str::parse).transpose()?;
        render(foldwise_study::compare(&runs.iter().map(named).collect::<Result<Vec<_>>>()?, metric)?.report)
    })
}
