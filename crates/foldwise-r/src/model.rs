//! A fitted pipeline.

use std::path::PathBuf;
use std::sync::Arc;

use extendr_api::prelude::{ExternalPtr, Robj, extendr, extendr_module, list};
use foldwise::{Predictions, Result};
use foldwise_io::export::{self, Query};
use foldwise_io::read::Data;
use foldwise_io::write::Destination;
use foldwise_study::internal::{
    NewData, ParameterList, Purpose, adapt_to, adjusted, if_exists, origin, parse_model,
};
use foldwise_study::{Analysis, Fit, Model, StudyConfig};

use crate::columns::{self, ids, matrix, names};
use crate::events::{Later, Link, later, start};
use crate::report::render;
use crate::spelling::as_argument;
use crate::study::start_on;
use crate::table::{memory, strings};
use crate::values::{count, nullable, numbers, optional_texts, texts};

type Pointer = ExternalPtr<Arc<Model>>;

/// A list of the model's `pointer`, and of what R's methods need to know about it.
fn described(model: Model) -> Later {
    let fitted = model.fitted();
    let needs = names(&fitted.predict_needs().unwrap_or_else(|_| fitted.transform_needs()));
    let inputs = fitted.inputs().len();
    let outputs = names(&fitted.outputs());
    later(move || {
        let model = Arc::new(model);
        let fitted = model.fitted();
        let positive = fitted.classes().and_then(|classes| classes.names().get(classes.positive()?));
        let layer = origin(&model).parsed.as_ref().and_then(|parsed| parsed.form.layer.as_ref());
        list!(
            pointer = ExternalPtr::new(model.clone()),
            steps = texts([fitted.spec().steps()]),
            model = texts([fitted.spec().model()]),
            rows = count(fitted.training_rows()),
            inputs = count(inputs),
            features = texts(needs),
            outputs = texts(outputs),
            classes = nullable(fitted.classes().map(|classes| texts(classes.names()))),
            positive = nullable(positive.map(|class| texts([class]))),
            threshold = nullable(positive.and(fitted.classes()).map(|classes| classes.threshold().into())),
            horizons = nullable(fitted.horizons().map(|times| numbers(times.iter().copied()))),
            has_probabilities = fitted.has_probabilities(),
            layer = nullable(layer.map(|layer| texts([layer])))
        )
    })
}

/// Issues a fit's warnings, and describes its model.
pub fn from_fit(fit: Fit, link: &Link) -> Later {
    link.warn(fit.report.warnings());
    described(fit.model)
}

#[extendr]
fn study_fit(study: ExternalPtr<Analysis>, threads: usize) -> Robj {
    start_on(&study, threads, |analysis, link| Ok(from_fit(analysis.fit()?, link)))
}

#[extendr]
fn model_open(path: String) -> Robj {
    start(0, move |_| Model::open(path).map(described))
}

#[extendr]
fn model_parse(json: String) -> Robj {
    start(0, move |_| parse_model(&json).map(described))
}

/// Starts a job on a model.
fn start_with(
    model: &Pointer,
    threads: usize,
    work: impl FnOnce(&Model, &Link) -> Result<Later> + Send + 'static,
) -> Robj {
    let model = Arc::clone(model);
    start(threads, move |link| work(&model, link))
}

#[extendr]
fn model_json(model: Pointer) -> Robj {
    start_with(&model, 1, |model, _| model.fitted().to_json().map(|json| later(|| texts([json]))))
}

#[extendr]
fn model_save(model: Pointer, path: String, force: bool) -> Robj {
    start_with(&model, 1, move |model, _| model.save(path, if_exists(force)).map(|()| later(|| ())))
}

#[extendr]
fn model_parameters(model: Pointer, original_units: bool) -> Robj {
    start_with(&model, 1, move |model, _| {
        let parameters =
            if original_units { model.fitted().original_units()? } else { model.fitted().parameters() };
        let list = ParameterList::of([&parameters]);
        Ok(later(move || columns::parameters(&list)))
    })
}

/// Starts a job on new rows, which are `table` or else the file that `config` names.
fn start_on_rows(
    (model, config, table): (Pointer, ExternalPtr<StudyConfig>, Robj),
    purpose: Purpose,
    threads: usize,
    work: impl FnOnce(&Model, &NewData<'_>, Data, &Link) -> Result<Later> + Send + 'static,
) -> Robj {
    let config = StudyConfig::clone(&config);
    let table = memory(&table);
    start_with(&model, threads, move |model, link| {
        let adjusted = adjusted(model, &config)?;
        let model = adjusted.as_ref().unwrap_or(model);
        let new = NewData::new(model, &config, purpose)?;
        let data = table.as_ref().map_or_else(|| new.read(), |table| new.read_memory(table))?;
        link.note(&data.notes);
        link.warn(&data.warnings);
        work(model, &new, data, link)
    })
}

/// A list of the rows' `ids`, a matrix of their `values`, and any `classes` that were predicted, or `horizons`.
fn predictions(ids: Vec<String>, made: Predictions) -> Later {
    later(move || {
        let rows = 0..made.rows();
        let cells: Vec<f64> = rows.clone().flat_map(|row| made.values(row)).copied().collect();
        list!(
            ids = texts(ids),
            values = matrix(&cells, made.rows(), cells.len() / made.rows().max(1)),
            classes = optional_texts(rows.map(|row| made.class(row))),
            horizons = nullable(made.horizons().map(|times| numbers(times.iter().copied())))
        )
    })
}

#[extendr]
fn model_predict(model: Pointer, config: ExternalPtr<StudyConfig>, table: Robj, threads: usize) -> Robj {
    start_on_rows((model, config, table), Purpose::Predict, threads, |model, new, data, link| {
        let applied = model.fitted().predict(&data.table).map_err(|error| new.blame(error))?;
        link.warn(&applied.warnings);
        Ok(predictions(ids(&data.table), applied.output))
    })
}

#[extendr]
fn model_transform(model: Pointer, config: ExternalPtr<StudyConfig>, table: Robj, threads: usize) -> Robj {
    start_on_rows((model, config, table), Purpose::Transform, threads, |model, new, data, link| {
        let applied = model.fitted().transform(&data.table).map_err(|error| new.blame(error))?;
        link.warn(&applied.warnings);
        columns::table(&applied.output)
    })
}

#[extendr]
fn model_validate(model: Pointer, config: ExternalPtr<StudyConfig>, table: Robj, threads: usize) -> Robj {
    start_on_rows((model, config, table), Purpose::Predict, threads, |_, new, data, link| {
        render(&new.score(data, as_argument)?.report, link)
    })
}

#[extendr]
fn model_adapt(model: Pointer, config: ExternalPtr<StudyConfig>, table: Robj, threads: usize) -> Robj {
    start_on_rows((model, config, table), Purpose::Adapt, threads, |model, new, data, link| {
        Ok(from_fit(adapt_to(model, data, new.conditions()).map_err(|error| new.blame(error))?, link))
    })
}

#[extendr]
fn model_onnx(model: Pointer, path: String, force: bool) -> Robj {
    start_with(&model, 1, move |model, _| {
        let destination = Destination::check(&PathBuf::from(path), force, &[])?;
        let content = export::onnx(model.fitted(), origin(model))?;
        destination.write(|out| out.write_all(&content)).map(|()| later(|| ()))
    })
}

#[extendr]
fn model_sql(model: Pointer, dialect: String, table: String, schema: Option<String>, keep: Robj) -> Robj {
    let keep = strings(&keep).unwrap_or_default();
    start_with(&model, 1, move |model, link| {
        let query =
            Query { dialect: dialect.parse()?, table: &table, schema: schema.as_deref(), keep: &keep };
        let sql = export::sql(model.fitted(), origin(model), query)?;
        link.warn(&sql.warnings);
        Ok(later(|| texts([sql.text])))
    })
}

extendr_module! {
    mod model;
    fn study_fit;
    fn model_open;
    fn model_parse;
    fn model_json;
    fn model_save;
    fn model_parameters;
    fn model_predict;
    fn model_transform;
    fn model_validate;
    fn model_adapt;
    fn model_onnx;
    fn model_sql;
}
