//! A table with its options, and each thing that can be done with it.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldwise::{Error, Field, Given, Result, internal};
use foldwise_io::read::Data;
use foldwise_study::internal::{AnalysisExt, config_from, probe, to_json, with_label_type};
use foldwise_study::{Analysis, Fit, Note};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::frame::{Frame, Written};
use crate::model::Model;
use crate::outside::Outside;
use crate::partitions::{Described, Partitions, Reached};
use crate::prepared::Prepared;
use crate::probe::answer;
use crate::progress::reporter;
use crate::report::{Rendered, render};
use crate::run::Run;
use crate::spelling::as_keyword;
use crate::work::{Caller, raise, work};

#[pyclass(frozen, module = "foldwise._native")]
pub struct Study {
    analysis: Analysis,
    /// 0 for one a core.
    threads: usize,
    /// Whether the table must be in memory, rather than in chunks.
    is_whole: bool,
    partitions: Option<Partitions>,
}

type Coded<'py> = (Bound<'py, PyArray1<f64>>, Option<Vec<String>>);
type Rows<'py> = PyReadonlyArray1<'py, usize>;

/// A function of the number of fits done, and the number in all.
type Progress = Option<Py<PyAny>>;

/// A function of the warnings that are known before any fit, as JSON.
type Warn = Option<Py<PyAny>>;

/// Each note's text, and whether it is a doubtful guess.
type Notes = Vec<(String, bool)>;
/// A model, its warnings as JSON, and its notes.
pub type FitParts = (Model, String, Notes);

fn notes(notes: &[Note]) -> Notes {
    notes.iter().map(|note| (note.to_string(), note.is_doubtful())).collect()
}

pub fn fit_parts(fit: Fit, label_type: Option<String>) -> Result<FitParts> {
    Ok((Model(with_label_type(fit.model, label_type)?), to_json(&fit.report.warnings())?, notes(&fit.notes)))
}

/// The analysis with a listener that waits for `warn`, so that an exception there stops the work at once.
fn warning_early(analysis: Analysis, warn: Warn, caller: Caller) -> Analysis {
    let Some(warn) = warn.map(Arc::new) else { return analysis };
    analysis.on_warnings(move |warnings| {
        if let (Ok(json), warn) = (to_json(&warnings), warn.clone()) {
            _ = caller.run(move |py| warn.call1(py, (json,)).map(drop));
        }
    })
}

impl Study {
    pub fn of(analysis: Analysis, threads: usize) -> Self {
        Self { analysis, threads, is_whole: false, partitions: None }
    }

    /// Does `job` with an analysis that can call back into Python while this call lasts.
    pub fn work<T: Send>(
        &self,
        py: Python<'_>,
        outside: Option<Outside>,
        progress: Progress,
        job: impl FnOnce(Analysis, Caller) -> Result<T> + Send,
    ) -> PyResult<T> {
        work(py, self.threads, |caller| job(self.connected(outside, progress, &caller), caller))
    }

    fn connected(&self, outside: Option<Outside>, progress: Progress, caller: &Caller) -> Analysis {
        let mut analysis = self.analysis.clone();
        if let Some(partitions) = &self.partitions {
            analysis = analysis.with_partitions(Arc::new(Reached(partitions.clone(), caller.clone())));
        }
        if let Some(Outside(outside)) = outside {
            analysis = analysis.with_outside(outside);
        }
        match progress {
            Some(function) => analysis.on_progress(reporter(function, caller.clone())),
            None => analysis,
        }
    }

    fn data(&self, py: Python<'_>) -> PyResult<Arc<Data>> {
        work(py, self.threads, |_| self.analysis.data(self.is_whole))
    }

    /// The hashes of any files that were read.
    fn digest(&self) -> Result<String> {
        let data = self.analysis.data(true)?;
        Ok([&data.source]
            .into_iter()
            .chain(&data.sheet)
            .chain(&data.others)
            .map(|source| &source.blake3[..])
            .collect())
    }
}

#[pymethods]
impl Study {
    /// A study of `frame`, or else of the file that `options` name. A split is its held-out and its unused
    /// rows. If it `streams`, a file past the memory limit is read in chunks, which serve only `cv` and `fit`.
    #[new]
    #[pyo3(signature = (options, frame, splits = None, threads = 0, streams = false, partitions = None))]
    fn new(
        py: Python<'_>,
        options: BTreeMap<String, Vec<String>>,
        frame: Option<&Frame>,
        splits: Option<Vec<(Rows<'_>, Rows<'_>)>>,
        threads: usize,
        streams: bool,
        partitions: Option<Described>,
    ) -> PyResult<Self> {
        let config = config_from(&options).map_err(|error| raise(py, error))?;
        let mut analysis = Analysis::new(config).with_spelling(as_keyword);
        if let Some(frame) = frame {
            analysis = analysis.with_table(frame.0.clone());
        }
        if let Some(splits) = splits {
            let given = |(held_out, unused): (Rows<'_>, Rows<'_>)| {
                Given::holding_out(held_out.as_array().to_vec()).without(unused.as_array().to_vec())
            };
            analysis = analysis.splits(splits.into_iter().map(given).collect());
        }
        Ok(Self { analysis, threads, is_whole: !streams, partitions: partitions.map(Partitions::from) })
    }

    /// The guesses that were made in reading, and any advice since.
    fn notes(&self, py: Python<'_>) -> PyResult<Notes> {
        self.data(py).map(|_| notes(&self.analysis.notes()))
    }

    /// The warnings from reading, as JSON.
    fn warnings(&self, py: Python<'_>) -> PyResult<String> {
        to_json(&self.data(py)?.warnings).map_err(|error| raise(py, error))
    }

    /// The positions of the rows that `where` keeps of a table in memory, if it has any condition.
    fn kept_rows(&self, py: Python<'_>) -> PyResult<Option<Vec<usize>>> {
        work(py, self.threads, |_| self.analysis.kept_rows())
    }

    /// The features.
    fn table(&self, py: Python<'_>) -> PyResult<Written> {
        work(py, self.threads, |_| Written::new(&self.analysis.table()?))
    }

    /// The name of the id column, if there is one, and each row's id.
    fn ids(&self, py: Python<'_>) -> PyResult<(Option<String>, Vec<String>)> {
        let Data { id, table, .. } = &*self.data(py)?;
        Ok((id.clone(), (0..table.rows()).map(|row| table.id(row)).collect()))
    }

    /// Each row's number or the position of its class, and the classes.
    fn outcome<'py>(&self, py: Python<'py>) -> PyResult<Option<Coded<'py>>> {
        Ok(self.data(py)?.target.as_ref().map(|(_, outcome)| {
            let classes = outcome.classes().map(|classes| classes.names().to_vec());
            (PyArray1::from_slice(py, outcome.values()), classes)
        }))
    }

    /// The position of the positive one of two classes.
    fn positive(&self, py: Python<'_>) -> PyResult<Option<usize>> {
        Ok(self.data(py)?.target.as_ref().and_then(|(_, outcome)| outcome.classes()?.positive()))
    }

    /// The levels of each feature that has a declared order, from the lowest.
    fn orders(&self, py: Python<'_>) -> PyResult<BTreeMap<String, Vec<String>>> {
        let order = |field: &Field| Some((field.name().to_owned(), internal::order(field)?.to_vec()));
        Ok(self.data(py)?.columns().fields().filter_map(order).collect())
    }

    /// For survival, whether each row had the event.
    fn events<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyArray1<bool>>>> {
        let data = self.data(py)?;
        Ok(data
            .target
            .as_ref()
            .and_then(|(_, outcome)| outcome.events())
            .map(|events| PyArray1::from_slice(py, events)))
    }

    /// The names of the target's column and of any event's.
    fn target_names(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        Ok(self.data(py)?.target_names().into_iter().map(str::to_owned).collect())
    }

    fn cv(&self, py: Python<'_>, outside: Option<Outside>, progress: Progress, warn: Warn) -> PyResult<Run> {
        self.work(py, outside, progress, |analysis, caller| {
            warning_early(analysis, warn, caller).cv().map(Run)
        })
    }

    /// The most shares that `cv` is worth cutting into, and what each is to be given as its digest.
    fn outline(&self, py: Python<'_>, outside: Option<Outside>) -> PyResult<(usize, String)> {
        self.work(py, outside, None, |analysis, _| Ok((analysis.most_shares()?, self.digest()?)))
    }

    /// One share of `cv`. A worker runs many tasks at once, so each takes one thread.
    fn share(
        &self,
        py: Python<'_>,
        outside: Option<Outside>,
        digest: &str,
        number: usize,
        shares: usize,
    ) -> PyResult<Vec<u8>> {
        work(py, 1, |caller| {
            if digest != self.digest()? {
                return Err(Error::new("a worker finds another file at that path")
                    .cure("give the table itself, from `foldwise.read`"));
            }
            self.connected(outside, None, &caller).share(number, shares)
        })
    }

    fn gather(&self, py: Python<'_>, outside: Option<Outside>, shares: Vec<PyBackedBytes>) -> PyResult<Run> {
        let shares: Vec<&[u8]> = shares.iter().map(|share| &share[..]).collect();
        self.work(py, outside, None, |analysis, _| analysis.gather(&shares).map(Run))
    }

    /// The study's options, as JSON.
    fn config(&self, py: Python<'_>) -> PyResult<String> {
        to_json(self.analysis.config()).map_err(|error| raise(py, error))
    }

    /// `label_type` is the Python type of the model's classes.
    #[pyo3(signature = (outside = None, label_type = None, progress = None, warn = None))]
    fn fit(
        &self,
        py: Python<'_>,
        outside: Option<Outside>,
        label_type: Option<String>,
        progress: Progress,
        warn: Warn,
    ) -> PyResult<FitParts> {
        self.work(py, outside, progress, |analysis, caller| {
            fit_parts(warning_early(analysis, warn, caller).fit()?, label_type)
        })
    }

    /// The rows that have an outcome, as the steps of its final `model` cross-fitted them, if any did.
    fn cross_fitted(
        &self,
        py: Python<'_>,
        outside: Option<Outside>,
        model: &Model,
    ) -> PyResult<Option<Written>> {
        self.work(py, outside, None, |analysis, _| {
            analysis.cross_fitted(&model.0)?.as_ref().map(Written::new).transpose()
        })
    }

    fn prepare(
        &self,
        py: Python<'_>,
        outside: Option<Outside>,
        progress: Progress,
        warn: Warn,
    ) -> PyResult<Prepared> {
        self.work(py, outside, progress, |analysis, caller| {
            warning_early(analysis, warn, caller).prepare().map(Prepared)
        })
    }

    fn leaks(
        &self,
        py: Python<'_>,
        outside: Option<Outside>,
        progress: Progress,
        warn: Warn,
    ) -> PyResult<Rendered> {
        self.work(py, outside, progress, |analysis, caller| {
            render(warning_early(analysis, warn, caller).leaks()?.report)
        })
    }

    fn score(&self, py: Python<'_>) -> PyResult<Rendered> {
        self.work(py, None, None, |analysis, _| render(analysis.score()?.report))
    }

    fn inspect(&self, py: Python<'_>, model: &str) -> PyResult<Rendered> {
        self.work(py, None, None, |analysis, _| render(analysis.inspect(model)?.report))
    }

    fn probe(&self, py: Python<'_>, function: Py<PyAny>, name: &str) -> PyResult<Rendered> {
        let function = Arc::new(function);
        self.work(py, None, None, |analysis, caller| {
            render(probe(&analysis, name, |trial, _| answer(&function, trial, &caller))?)
        })
    }
}
