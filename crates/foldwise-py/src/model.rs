//! A fitted pipeline.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldwise::internal::{Correction, Worded, estimator, to_parts};
use foldwise::{Classes, Field, Result, Warning};
use foldwise_io::export::{self, Query};
use foldwise_io::read::Data;
use foldwise_io::write::Destination;
use foldwise_study::StudyConfig;
use foldwise_study::internal::{
    NewData, Purpose, adapt_to, config_from, if_exists, model_from_parts, origin, parse_model, to_json,
};
use pyo3::prelude::*;

use crate::estimator::Fitted;
use crate::frame::{Block, Frame, Written};
use crate::report::{Rendered, render};
use crate::spelling::as_keyword;
use crate::tables::{Listed, listed, predicted};
use crate::work::work;

#[pyclass(frozen, module = "foldwise._native")]
pub struct Model(pub foldwise_study::Model);

/// The engine's part of a model as JSON, and for each step and the model, any fitted Python object.
type Parts = (String, Vec<Option<Py<PyAny>>>);

fn names(fields: &[Field]) -> Vec<String> {
    fields.iter().map(|field| field.name().to_owned()).collect()
}

impl Model {
    fn read(&self, frame: &Frame, purpose: Purpose) -> Result<Data> {
        NewData::new(&self.0, &StudyConfig::default(), purpose)?.read_memory(&frame.0)
    }
}

/// The warnings from reading some rows and from applying a pipeline to them, as JSON.
fn warnings(data: Data, applied: &[Warning]) -> Result<String> {
    let mut warnings = [&data.warnings, applied].concat();
    warnings.sort_by_key(|warning| warning.code);
    to_json(&warnings)
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn from_json(py: Python<'_>, json: &str) -> PyResult<Self> {
        work(py, 0, |_| parse_model(json).map(Self))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        work(py, 0, |_| foldwise_study::Model::open(path).map(Self))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        work(py, 0, |_| self.0.fitted().to_json())
    }

    #[staticmethod]
    fn from_parts(py: Python<'_>, json: &str, fits: Vec<Option<Bound<'_, PyAny>>>) -> PyResult<Self> {
        let fits =
            fits.iter().map(|fit| fit.as_ref().map(Fitted::of).transpose()).collect::<PyResult<_>>()?;
        work(py, 0, |_| model_from_parts(json, fits).map(Self))
    }

    /// Pickles through the saved form, with any Python objects beside it.
    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, Parts)> {
        let (py, model) = (this.py(), this.get());
        let (json, fits) = work(py, 0, |_| to_parts(model.0.fitted()))?;
        let fits = fits.iter().map(|fit| Fitted::object(py, fit.as_ref())).collect();
        Ok((this.get_type().getattr("from_parts")?, (json, fits)))
    }

    /// Its model, if that came from Python.
    fn estimator(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        Fitted::object(py, estimator(&self.0.fitted().parameters()))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        work(py, 0, |_| self.0.save(path, if_exists(force)))
    }

    fn to_onnx(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        work(py, 0, |_| {
            let destination = Destination::check(&path, force, &[])?;
            let model = export::onnx(self.0.fitted(), origin(&self.0))?;
            destination.write(|out| out.write_all(&model))
        })
    }

    /// The query, and the warnings as JSON.
    fn to_sql(
        &self,
        py: Python<'_>,
        dialect: &str,
        table: &str,
        schema: Option<&str>,
        keep: Vec<String>,
    ) -> PyResult<(String, String)> {
        work(py, 0, |_| {
            let query = Query { dialect: dialect.parse()?, table, schema, keep: &keep };
            let sql = export::sql(self.0.fitted(), origin(&self.0), query)?;
            Ok((sql.text, to_json(&sql.warnings.spelled(as_keyword))?))
        })
    }

    /// The steps, the model and the steps on the target, with every choice made.
    fn spec(&self) -> (String, String, Option<String>) {
        let spec = self.0.fitted().spec();
        (spec.steps(), spec.model(), spec.target_steps())
    }

    /// The classes' names, the position of the positive one, and the Python type that they had.
    fn classes(&self) -> Option<(Vec<String>, Option<usize>, Option<String>)> {
        self.0
            .fitted()
            .classes()
            .map(|classes| (classes.names().to_vec(), classes.positive(), origin(&self.0).label_type.clone()))
    }

    /// If it predicts survival, the times at which it does so.
    fn horizons(&self) -> Option<Vec<f64>> {
        self.0.fitted().horizons().map(<[f64]>::to_vec)
    }

    /// A copy that predicts survival at other times.
    fn with_horizons(&self, py: Python<'_>, horizons: Vec<f64>) -> PyResult<Self> {
        work(py, 0, |_| self.0.with_horizons(&horizons).map(Self))
    }

    fn seed(&self) -> u64 {
        origin(&self.0).seed
    }

    /// The option `event` that it was fitted with.
    fn event(&self) -> Option<String> {
        origin(&self.0).event.clone()
    }

    /// The layer of an AnnData that it was fitted on.
    fn layer(&self) -> Option<String> {
        origin(&self.0).parsed.as_ref().and_then(|parsed| parsed.form.layer.clone())
    }

    fn threshold(&self) -> Option<f64> {
        self.0.fitted().classes().map(Classes::threshold)
    }

    /// The markers of a missing cell.
    fn na(&self) -> Vec<String> {
        origin(&self.0).na.clone()
    }

    /// Whether it was fitted when a polars timestamp lost its zone on the way in.
    fn ignores_polars_zones(&self) -> bool {
        !origin(&self.0).rules.has(Correction::Values)
    }

    fn has_probabilities(&self) -> bool {
        self.0.fitted().has_probabilities()
    }

    fn inputs(&self) -> Vec<String> {
        names(&self.0.fitted().inputs())
    }

    fn outputs(&self) -> Vec<String> {
        names(&self.0.fitted().outputs())
    }

    fn parameters(&self, py: Python<'_>) -> PyResult<Listed> {
        work(py, 0, |_| Ok(listed([&self.0.fitted().parameters()])))
    }

    fn original_units(&self, py: Python<'_>) -> PyResult<Listed> {
        work(py, 0, |_| Ok(listed([&self.0.fitted().original_units()?])))
    }

    /// The calibration and the rule of a learned threshold.
    fn decision(&self) -> (Option<String>, Option<String>) {
        let spec = self.0.fitted().spec();
        (
            spec.calibration().map(|method| method.to_string()),
            spec.threshold_rule().map(|rule| rule.to_string()),
        )
    }

    /// Scores it on new rows, whose target and other roles `options` name.
    fn validate(
        &self,
        py: Python<'_>,
        frame: &Frame,
        options: BTreeMap<String, Vec<String>>,
        threads: usize,
    ) -> PyResult<Rendered> {
        work(py, threads, |_| {
            let config = config_from(&options)?;
            let new = NewData::new(&self.0, &config, Purpose::Predict)?;
            render(new.score(new.read_memory(&frame.0)?, as_keyword)?.report)
        })
    }

    /// A copy that has learned the new batches of these rows, and the warnings as JSON.
    fn adapt(&self, py: Python<'_>, frame: &Frame, threads: usize) -> PyResult<(Self, String)> {
        work(py, threads, |_| {
            let adapted = adapt_to(&self.0, self.read(frame, Purpose::Adapt)?, &[])?;
            Ok((Self(adapted.model), to_json(&adapted.report.warnings().to_vec().spelled(as_keyword))?))
        })
    }

    /// The features that a prediction needs, or with no model, those that reach the steps' output.
    fn needs(&self) -> Vec<String> {
        let fitted = self.0.fitted();
        names(&fitted.predict_needs().unwrap_or_else(|_| fitted.transform_needs()))
    }

    /// The predictions, and the warnings as JSON.
    fn predict(&self, py: Python<'_>, frame: &Frame, threads: usize) -> PyResult<(Block, String)> {
        work(py, threads, |_| {
            let data = self.read(frame, Purpose::Predict)?;
            let applied = self.0.fitted().predict(&data.table)?;
            Ok((predicted([&applied.output].into_iter()), warnings(data, &applied.warnings)?))
        })
    }

    fn transform(&self, py: Python<'_>, frame: &Frame, threads: usize) -> PyResult<(Written, String)> {
        work(py, threads, |_| {
            let data = self.read(frame, Purpose::Transform)?;
            let applied = self.0.fitted().transform(&data.table)?;
            Ok((Written::new(&applied.output)?, warnings(data, &applied.warnings)?))
        })
    }

    fn inverse(&self, py: Python<'_>, frame: &Frame, threads: usize) -> PyResult<Written> {
        work(py, threads, |_| {
            Written::new(&self.0.fitted().inverse(&self.read(frame, Purpose::Inverse)?.table)?)
        })
    }
}
