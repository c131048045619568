//! A table with its options, and each thing that can be done with it.

use std::sync::Arc;

use foldwise::audit::Inspection;
use foldwise::bridge::Given;
use foldwise::{Design, Result, Spec};
use foldwise_cli::embed::{Options, add_warnings, describe, form, plain};
use foldwise_io::model::Origin;
use foldwise_io::read::{Data, Memory};
use foldwise_report::{Reading, page};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::estimator::{Estimator, answer};
use crate::frame::{Frame, Written};
use crate::model::Model;
use crate::results::{Prepared, Report, Run, to_json};
use crate::work::{Caller, work};

/// All that a run needs in order to be saved later.
pub struct Loaded {
    pub options: Options,
    /// `None` if the table is a file.
    pub memory: Option<Memory>,
    pub data: Data,
    study: foldwise::Study,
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

    fn with(&self, foreign: Foreign, caller: Caller) -> foldwise::Study {
        let study = self.0.study.clone();
        let Some((adapter, has_probabilities)) = foreign else { return study };
        study.estimator(Arc::new(Estimator { adapter: adapter.into(), has_probabilities, caller }))
    }
}

#[pymethods]
impl Study {
    /// Reads `frame`, or else the file that `arguments` name. A split is its held-out and its unused rows.
    #[new]
    fn new(
        py: Python<'_>,
        arguments: Vec<String>,
        frame: Option<&Frame>,
        splits: Option<Vec<(Rows<'_>, Rows<'_>)>>,
    ) -> PyResult<Self> {
        let given = |(held_out, unused): (Rows<'_>, Rows<'_>)| Given {
            held_out: held_out.as_array().to_vec(),
            unused: unused.as_array().to_vec(),
        };
        let (memory, splits) =
            (frame.map(|frame| frame.0.clone()), splits.map(|all| all.into_iter().map(given).collect()));
        work(py, 0, |_| {
            let options = Options::new(&arguments)?;
            let (study, data) =
                options.study.load_with(options.run.max_memory(), splits, |reading| match &memory {
                    Some(memory) => memory.read(reading, None, false),
                    None => options.study.table.read(reading),
                })?;
            Ok(Self(Arc::new(Loaded { options, memory, data, study })))
        })
    }

    /// The guesses that were made, and the warnings from reading, as JSON.
    fn remarks(&self, py: Python<'_>) -> PyResult<(Vec<String>, String)> {
        self.work(py, |_| Ok((self.0.data.notes.clone(), to_json(&self.0.data.warnings)?)))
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
            let mut run = self.with(foreign, caller).cv()?;
            add_warnings(&mut run.summary.warnings, &self.0.data);
            Ok(Run { run, loaded: self.0.clone() })
        })
    }

    /// The model, and its warnings as JSON. `labels` is the Python type of its classes.
    fn fit(&self, py: Python<'_>, labels: Option<String>) -> PyResult<(Model, String)> {
        self.work(py, |_| {
            let Loaded { options, data, study, memory } = &*self.0;
            let mut fit = study.clone().detached()?.fit()?;
            add_warnings(&mut fit.warnings, data);
            let origin = Origin {
                labels,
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
            let (mut leaks, input) = (self.with(foreign, caller).leaks()?, describe(&self.0.data));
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
            let (data, input) = (&self.0.data, describe(&self.0.data));
            let mut inspection = Inspection::new(&data.table, model)?;
            add_warnings(&mut inspection.warnings, data);
            let screen = foldwise_report::inspected(
                &inspection,
                input,
                Reading { form: &form(data), fields: &data.fields },
            );
            Ok((to_json(&inspection)?, plain(&screen), Some(page::inspected(&inspection, input))))
        })
    }

    fn probe(&self, py: Python<'_>, function: Py<PyAny>, name: &str) -> PyResult<Report> {
        self.work(py, |caller| {
            let (Loaded { options, data, .. }, function) = (&*self.0, Arc::new(function));
            let study = foldwise::Study::new(data.table.clone(), Spec::parse("none", "none")?);
            let study = data.target.iter().fold(study, |study, (_, outcome)| study.outcome(outcome.clone()));
            let (input, study) =
                (describe(data), study.design(options.study.design.design(data, Design::folds(4))));
            let audit = study.probe(input.target, &mut |trial| answer(&function, trial, &caller))?;
            Ok((to_json(&audit)?, plain(&foldwise_report::probed(&audit, input, name)), None))
        })
    }
}
