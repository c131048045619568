//! A fitted pipeline.

use std::path::PathBuf;

use foldwise::{Classes, Field, Fitted, Result, Table};
use foldwise_cli::embed::default_memory;
use foldwise_io::export::{self, Query};
use foldwise_io::model::{self, Origin};
use foldwise_io::read::{Expected, Options};
use foldwise_io::write::Destination;
use pyo3::prelude::*;

use crate::frame::{Block, Frame, Written};
use crate::results::{Listed, listed, predicted, to_json};
use crate::work::work;

#[pyclass(frozen, module = "foldwise._native")]
pub struct Model {
    fitted: Fitted,
    origin: Origin,
}

fn names(fields: &[Field]) -> Vec<String> {
    fields.iter().map(|field| field.name().to_owned()).collect()
}

impl Model {
    pub fn new(fitted: Fitted, origin: Origin) -> Result<Self> {
        Ok(Self { fitted: origin.attach(fitted)?, origin })
    }

    fn read(&self, frame: &Frame, fields: &[Field], na: &[String]) -> Result<Table> {
        let options = Options { na: na.to_vec(), max_memory: default_memory(), ..Options::default() };
        let expected = Expected { fields, id: None, classes: None, form: None };
        Ok(frame.0.read(&options, Some(expected), false)?.table)
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn from_json(py: Python<'_>, json: &str) -> PyResult<Self> {
        work(py, 0, |_| model::parse(json).map(|(fitted, origin)| Self { fitted, origin }))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        work(py, 0, |_| model::open(&path, default_memory()).map(|(fitted, origin)| Self { fitted, origin }))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        work(py, 0, |_| self.fitted.to_json())
    }

    /// Pickles through the saved form.
    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((this.get_type().getattr("from_json")?, (this.get().to_json(this.py())?,)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        work(py, 0, |_| model::save(&self.fitted, &Destination::check(&path, force, &[])?))
    }

    fn to_onnx(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        work(py, 0, |_| {
            let destination = Destination::check(&path, force, &[])?;
            let model = export::onnx(&self.fitted, &self.origin)?;
            destination.write(|out| out.write_all(&model))
        })
    }

    fn to_sql(
        &self,
        py: Python<'_>,
        dialect: &str,
        table: &str,
        schema: Option<&str>,
        keep: Vec<String>,
    ) -> PyResult<String> {
        work(py, 0, |_| {
            export::sql(
                &self.fitted,
                &self.origin,
                Query { dialect: dialect.parse()?, table, schema, keep: &keep },
            )
        })
    }

    /// The steps, the model and the steps on the target, with every choice made.
    fn spec(&self) -> (String, String, Option<String>) {
        let spec = self.fitted.spec();
        (spec.steps(), spec.model(), spec.target_steps())
    }

    /// The classes' names, the position of the positive one, and the Python type that they had.
    fn classes(&self) -> Option<(Vec<String>, Option<usize>, Option<String>)> {
        self.fitted
            .classes()
            .map(|classes| (classes.names().to_vec(), classes.positive(), self.origin.label_type.clone()))
    }

    /// The seed, the layer of an AnnData that it was fitted on, the threshold, and the markers of a gap.
    fn settings(&self) -> (u64, Option<String>, Option<f64>, Vec<String>) {
        let layer = self.origin.parsed.as_ref().and_then(|parsed| parsed.form.layer.clone());
        (self.origin.seed, layer, self.fitted.classes().map(Classes::threshold), self.origin.na.clone())
    }

    fn has_probabilities(&self) -> bool {
        self.fitted.has_probabilities()
    }

    fn inputs(&self) -> Vec<String> {
        names(&self.fitted.inputs())
    }

    fn outputs(&self) -> Vec<String> {
        names(&self.fitted.outputs())
    }

    fn parameters(&self, py: Python<'_>) -> PyResult<Listed> {
        work(py, 0, |_| Ok(listed([&self.fitted.parameters()].into_iter())))
    }

    /// The predictions, and the warnings as JSON.
    fn predict(&self, py: Python<'_>, frame: &Frame, threads: usize) -> PyResult<(Block, String)> {
        work(py, threads, |_| {
            let applied =
                self.fitted.predict(&self.read(frame, &self.fitted.predict_needs()?, &self.origin.na)?)?;
            Ok((predicted([&applied.output].into_iter()), to_json(&applied.warnings)?))
        })
    }

    fn transform(&self, py: Python<'_>, frame: &Frame, threads: usize) -> PyResult<(Written, String)> {
        work(py, threads, |_| {
            let applied = self.fitted.transform(&self.read(
                frame,
                &self.fitted.transform_needs(),
                &self.origin.na,
            )?)?;
            Ok((Written::new(&applied.output)?, to_json(&applied.warnings)?))
        })
    }

    fn inverse(&self, py: Python<'_>, frame: &Frame, threads: usize) -> PyResult<Written> {
        work(py, threads, |_| {
            Written::new(&self.fitted.inverse(&self.read(frame, &self.fitted.outputs(), &[])?)?)
        })
    }
}
