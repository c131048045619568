//! The saved form of a fitted pipeline: one JSON document, with no code.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::fit::require_readable;
use super::fitted::{Fitted, FittedModel};
use super::spec::{Spec, parse_model, parse_steps};
use super::stage::Stage;
use crate::learned::Learned;
use crate::shift::Reference;
use crate::table::{Classes, Field, Table};
use crate::{Error, Result};

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: u64,
    provenance: Provenance,
    features: Vec<String>,
    /// The positions of the features that hold text.
    text: Vec<usize>,
    steps: Vec<SavedStep>,
    #[serde(deserialize_with = "Option::deserialize")]
    model: Option<SavedModel>,
    #[serde(deserialize_with = "Option::deserialize")]
    shift: Option<Reference>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Provenance {
    version: String,
    rows: usize,
    source: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedStep {
    /// In the grammar, with every default written out.
    step: String,
    /// The positions of its columns in its input; null for all.
    #[serde(deserialize_with = "Option::deserialize")]
    on: Option<Vec<usize>>,
    learned: Learned,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedModel {
    model: String,
    #[serde(deserialize_with = "Option::deserialize")]
    classes: Option<Classes>,
    baseline: Vec<f64>,
    tuning: Learned,
    learned: Learned,
}

impl Fitted {
    /// The pipeline as JSON. Every number reads back to the same bits.
    pub fn to_json(&self) -> Result<String> {
        let step = |stage: &Arc<Stage>| SavedStep {
            step: stage.step.settings.write(stage.step.name, true),
            on: stage.on.clone(),
            learned: stage.learned.clone(),
        };
        let model = self.spec.model.as_ref().zip(self.model.as_ref()).map(|(spec, model)| {
            Ok(SavedModel {
                model: spec.settings.write(spec.name, true),
                classes: model.classes.as_deref().cloned(),
                baseline: model.baseline.clone(),
                tuning: model.tuning.clone(),
                learned: model.predictor.saved()?,
            })
        });
        let document = Document {
            format: FORMAT,
            provenance: Provenance {
                version: crate::VERSION.to_owned(),
                rows: self.rows,
                source: self.source.clone(),
            },
            features: self.features.names().map(str::to_owned).collect(),
            text: (0..self.features.len()).filter(|&column| self.features[column].is_text()).collect(),
            steps: self.stages.iter().map(step).collect(),
            model: model.transpose()?,
            shift: self.shift.clone(),
        };
        serde_json::to_string(&document).map_err(|error| Error::new(error.to_string()))
    }

    /// Reads what [`Self::to_json`] wrote, and checks that every part fits the others.
    pub fn from_json(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Format {
            format: u64,
        }
        let document = serde_json::from_str::<Document>(json);
        // A newer file may fail to parse for its new fields, so its number is looked for alone.
        let format = match &document {
            Ok(document) => Some(document.format),
            Err(_) => serde_json::from_str::<Format>(json).ok().map(|Format { format }| format),
        };
        if let Some(format) = format.filter(|&format| format > FORMAT) {
            return Err(Error::new(format!(
                "the model has format {format}, but this version reads up to {FORMAT}"
            ))
            .cure("upgrade foldwise"));
        }
        document.map_err(|error| Error::new(error.to_string())).and_then(Document::rebuild).map_err(|error| {
            Error::new(format!("this is not a foldwise model, or it is damaged: {}", error.message()))
                .cure("restore it from a copy, or make it again with `foldwise fit`")
        })
    }
}

fn ensure(holds: bool, problem: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(problem)) }
}

fn are_positions(positions: &[usize], width: usize) -> bool {
    positions.is_sorted_by(|a, b| a < b) && positions.last().is_none_or(|&last| last < width)
}

impl Document {
    /// Passes a table with no rows through the steps, which gives each its columns.
    fn rebuild(self) -> Result<Fitted> {
        ensure(self.format == FORMAT, "its format number is wrong")?;
        ensure(are_positions(&self.text, self.features.len()), "its text columns do not fit its features")?;
        let field = |(column, name): (usize, String)| match self.text.binary_search(&column) {
            Ok(_) => Field::text(name, Vec::new()),
            Err(_) => Field::numeric(name),
        };
        let mut table =
            Table::from_rows(self.features.into_iter().enumerate().map(field).collect(), 0, Vec::new())?;
        let features = table.columns().clone();

        let (mut spec, mut stages) = (Spec { steps: Vec::new(), model: None }, Vec::new());
        for saved in self.steps {
            let [step] = <[_; 1]>::try_from(parse_steps(&saved.step)?)
                .map_err(|_| Error::new("a step is not one step"))?;
            spec.steps.push(step.clone());
            let (label, takes_text) = (spec.label(stages.len()), step.method.traits().takes_text);
            ensure(
                saved.on.as_ref().is_none_or(|on| are_positions(on, table.width())),
                "a step's columns do not fit",
            )?;
            let stage = Stage::new(step, label.clone(), saved.on, saved.learned, table.columns())
                .map_err(Stage::blame(&label))?;
            ensure(
                stage.columns.iter().all(|field| field.is_text() == takes_text),
                "a step has the wrong kind of column",
            )?;
            table = stage.apply(&table)?;
            stages.push(Arc::new(stage));
        }
        let model = self.model.map(|saved| saved.rebuild(&mut spec, &table)).transpose()?;
        let Provenance { rows, source, .. } = self.provenance;
        let fitted = Fitted {
            spec,
            features,
            stages,
            outputs: table.columns().clone(),
            model,
            rows,
            shift: self.shift,
            source,
        };
        let watched = fitted.stages.get(fitted.leading()).map_or(table.width(), |stage| stage.input_width);
        ensure(
            fitted.shift.as_ref().is_none_or(|shift| shift.fits(watched)),
            "its training ranges do not fit",
        )?;
        Ok(fitted)
    }
}

impl SavedModel {
    fn rebuild(self, spec: &mut Spec, columns: &Table) -> Result<FittedModel> {
        spec.model = parse_model(&self.model)?;
        let model = &spec.model.as_ref().ok_or_else(|| Error::new("its model has no name"))?.method;
        let classes = self.classes.as_ref();
        ensure(classes.is_none_or(Classes::is_sound), "its classes are not sound")?;
        ensure(
            self.baseline.len() == classes.map_or(1, Classes::len),
            "its baseline does not fit its classes",
        )?;
        let load = || {
            model.check_target(classes)?;
            require_readable(model.reads(), columns, || columns.gaps())?;
            self.tuning.check_shape(columns.width())?;
            self.learned.check_shape(columns.width())?;
            model.load(&self.learned, columns, classes)
        };
        let predictor = load().map_err(|error| spec.blame_model(error))?;
        Ok(FittedModel {
            predictor,
            tuning: self.tuning,
            baseline: self.baseline,
            classes: self.classes.map(Arc::new),
        })
    }
}
