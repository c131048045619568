//! A table with its options, and each thing that can be done with it.

use std::sync::Arc;

use foldwise::Given;
use foldwise::{Error, Result, Table};
use foldwise_cli::embed::{Inspected, Options, add_warnings, describe, plain};
use foldwise_io::model::Origin;
use foldwise_io::read::{Data, Memory};
use foldwise_report::{Input, page};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::estimator::{Estimator, answer};
use crate::frame::{Frame, Written};
use crate::model::Model;
use crate::partitions::{Described, Partitions, Reached};
use crate::results::{Prepared, Report, Run, to_json};
use crate::work::{Caller, work};

/// All that a run needs in order to be saved later.
pub struct Loaded {
    pub options: Options,
    /// `None` if the table is a file.
    pub memory: Option<Memory>,
    pub data: Data,
    study: foldwise::Study,
    /// If the features lie on a cluster, and a table of them with no row. `data` then has only the roles.
    pub partitions: Option<(Partitions, Table)>,
}

impl Loaded {
    /// The table, as a screen or a page names it.
    pub fn input(&self) -> Input<'_> {
        let described = describe(&self.data);
        Input { table: self.partitions.as_ref().map_or(described.table, |(_, columns)| columns), ..described }
    }

    /// The hashes of any files that were read.
    fn digest(&self) -> String {
        [&self.data.source].into_iter().chain(&self.data.sheet).map(|source| &source.blake3[..]).collect()
    }
}

#[pyclass(frozen, module = "foldwise._native")]
pub struct Study(Arc<Loaded>);

type Coded<'py> = (Bound<'py, PyArray1<f64>>, Option<Vec<String>>);
type Rows<'py> = PyReadonlyArray1<'py, usize>;
/// An estimator's adapter, and whether it gives probabilities.
type Foreign = Option<(Py<PyAny>, bool)>;

impl Study {
    fn work<T: Send>(&self, py: Python<'_>, job: impl FnOnce(Caller) -> Result<T> + Send) -> PyResult<T> {
        work(py, self.0.options.run.threads(), job)
    }

    fn finished(&self, mut run: foldwise::Run) -> Run {
        add_warnings(&mut run.summary.warnings, &self.0.data);
        Run { run, loaded: self.0.clone() }
    }

    fn with(&self, foreign: Foreign, caller: Caller) -> foldwise::Study {
        let reach = |study: foldwise::Study, (partitions, _): &(Partitions, _)| {
            foldwise::internal::in_chunks(study, Arc::new(Reached(partitions.clone(), caller.clone())))
        };
        let study = self.0.partitions.iter().fold(self.0.study.clone(), reach);
        let Some((adapter, has_probabilities)) = foreign else { return study };
        foldwise::internal::with_estimator(
            study,
            Arc::new(Estimator { adapter: adapter.into(), has_probabilities, caller }),
        )
    }
}

#[pymethods]
impl Study {
    /// Reads `frame`, or else the file that `arguments` name. A split is its held-out and its unused rows.
    /// If it `streams`, a file past the memory limit is read in chunks, which serve only `cv` and `fit`.
    #[new]
    #[pyo3(signature = (arguments, frame, splits, streams = false, partitions = None))]
    fn new(
        py: Python<'_>,
        arguments: Vec<String>,
        frame: Option<&Frame>,
        splits: Option<Vec<(Rows<'_>, Rows<'_>)>>,
        streams: bool,
        partitions: Option<Described>,
    ) -> PyResult<Self> {
        let given = |(held_out, unused): (Rows<'_>, Rows<'_>)| {
            Given::holding_out(held_out.as_array().to_vec()).without(unused.as_array().to_vec())
        };
        let (memory, splits) =
            (frame.map(|frame| frame.0.clone()), splits.map(|all| all.into_iter().map(given).collect()));
        work(py, 0, |_| {
            let options = Options::new(&arguments)?;
            let (limit, given) = (options.run.max_memory(), &options.study);
            let (study, data) = match &memory {
                Some(memory) => {
                    given.load_with(limit, splits, |reading| memory.read(reading, None, false))?
                }
                None if streams => given.load_any(limit)?,
                None => given.load(limit)?,
            };
            let with_columns = |partitions: Partitions| {
                Table::from_rows(partitions.fields.clone(), 0, []).map(|columns| (partitions, columns))
            };
            let partitions = partitions.map(Partitions::from).map(with_columns).transpose()?;
            Ok(Self(Arc::new(Loaded { options, memory, data, study, partitions })))
        })
    }

    /// The guesses that were made, and the warnings from reading, as JSON.
    fn remarks(&self, py: Python<'_>) -> PyResult<(Vec<String>, String)> {
        self.work(py, |_| {
            Ok((foldwise_cli::embed::note_texts(&self.0.data.notes), to_json(&self.0.data.warnings)?))
        })
    }

    /// The features.
    fn table(&self, py: Python<'_>) -> PyResult<Written> {
        self.work(py, |_| Written::new(&self.0.data.table))
    }

    /// The name of the id column, if there is one, and each row's id.
    fn ids(&self) -> (Option<String>, Vec<String>) {
        let Data { id, table, .. } = &self.0.data;
        (id.clone(), (0..table.rows()).map(|row| table.id(row)).collect())
    }

    /// Each row's number or the position of its class, and the classes.
    fn outcome<'py>(&self, py: Python<'py>) -> Option<Coded<'py>> {
        let (_, outcome) = self.0.data.target.as_ref()?;
        Some((
            PyArray1::from_slice(py, outcome.values()),
            outcome.classes().map(|classes| classes.names().to_vec()),
        ))
    }

    fn cv(&self, py: Python<'_>, foreign: Foreign) -> PyResult<Run> {
        self.work(py, |caller| {
            self.0.options.study.require_target()?;
            self.with(foreign, caller).cv().map(|run| self.finished(run))
        })
    }

    /// The most shares that `cv` is worth cutting into, and what each is to be given as its digest.
    fn outline(&self, py: Python<'_>, foreign: Foreign) -> PyResult<(usize, String)> {
        self.work(py, |caller| {
            self.0.options.study.require_target()?;
            Ok((foldwise::internal::most_shares(&self.with(foreign, caller))?, self.0.digest()))
        })
    }

    /// One share of `cv`. A worker runs many tasks at once, so each takes one thread.
    fn share(
        &self,
        py: Python<'_>,
        foreign: Foreign,
        digest: &str,
        number: usize,
        shares: usize,
    ) -> PyResult<Vec<u8>> {
        work(py, 1, |caller| {
            if digest != self.0.digest() {
                return Err(Error::new("a worker finds another file at that path")
                    .cure("give the table itself, from `foldwise.read`"));
            }
            foldwise::internal::share(&self.with(foreign, caller), number, shares)
        })
    }

    fn gather(&self, py: Python<'_>, foreign: Foreign, shares: Vec<PyBackedBytes>) -> PyResult<Run> {
        let shares: Vec<&[u8]> = shares.iter().map(|share| &share[..]).collect();
        self.work(py, |caller| {
            foldwise::internal::gather(&self.with(foreign, caller), &shares).map(|run| self.finished(run))
        })
    }

    /// The model, and its warnings as JSON. `label_type` is the Python type of its classes.
    fn fit(&self, py: Python<'_>, label_type: Option<String>) -> PyResult<(Model, String)> {
        self.work(py, |caller| {
            let Loaded { options, data, memory, .. } = &*self.0;
            let mut fit = foldwise::internal::detached(self.with(None, caller))?.fit()?;
            add_warnings(&mut fit.warnings, data);
            let origin = Origin {
                label_type,
                ..Origin::new(data, &options.study.table.layout.na, options.study.design.seed)
            };
            let origin =
                if memory.is_some() { Origin { input: None, parsed: None, ..origin } } else { origin };
            Ok((Model::new(fit.output, origin)?, to_json(&fit.warnings)?))
        })
    }

    fn prepare(&self, py: Python<'_>, foreign: Foreign) -> PyResult<Prepared> {
        self.work(py, |caller| {
            let mut prepared = self.with(foreign, caller).prepare()?;
            add_warnings(&mut prepared.warnings, &self.0.data);
            Ok(Prepared(prepared))
        })
    }

    fn leaks(&self, py: Python<'_>, foreign: Foreign) -> PyResult<Report> {
        self.work(py, |caller| {
            self.0.options.study.require_target()?;
            let (mut leaks, input) =
                (foldwise::internal::leaks(&self.with(foreign, caller))?, describe(&self.0.data));
            add_warnings(&mut leaks.warnings, &self.0.data);
            Ok((
                to_json(&leaks)?,
                plain(&foldwise_report::leaks(&leaks, input)),
                Some(page::leaks(&leaks, input)),
            ))
        })
    }

    fn inspect(&self, py: Python<'_>, model: &str) -> PyResult<Report> {
        self.work(py, |_| {
            let inspected = Inspected::new(&self.0.data, model)?;
            Ok((to_json(&inspected)?, plain(&inspected.screen()), Some(inspected.page())))
        })
    }

    fn probe(&self, py: Python<'_>, function: Py<PyAny>, name: &str) -> PyResult<Report> {
        self.work(py, |caller| {
            let (Loaded { options, data, .. }, function) = (&*self.0, Arc::new(function));
            let (input, study) = (describe(data), options.study.design.for_probe(data)?);
            let audit = foldwise::internal::probe(&study, input.target, &mut |trial| {
                answer(&function, trial, &caller)
            })?;
            Ok((to_json(&audit)?, plain(&foldwise_report::probed(&audit, input, name)), None))
        })
    }
}
