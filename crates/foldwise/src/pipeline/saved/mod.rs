//! The saved form of a fitted pipeline: one JSON document, with no code.

mod outside;
mod values;

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};

pub use self::outside::OutsideFits;
use super::chain::Chain;
use super::choice::Tuned;
use super::decision::Decision;
use super::fitted::Fitted;
use super::head::{Head, blame_model, require_readable};
use super::slot::{Budget, Slot};
use super::spec::{check_for_target, parse_model, parse_steps};
use super::stage::Stage;
use super::target::TargetSteps;
use crate::catalog::{Catalogued, Configured, Registry};
use crate::fingerprint::Seen;
use crate::kernel::vector::are_positions;
use crate::learned::Learned;
use crate::model::{MODELS, OutsideModel};
use crate::names::matching;
use crate::rules::{FORMAT, Rules};
use crate::shift::Reference;
use crate::step::STEPS;
use crate::survival::StepFunction;
use crate::table::{Classes, Columns, Field, Horizons, Table, TargetKind};
use crate::{Error, Result};

/// The reader also checks that the parts fit one another, which a schema cannot.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "A saved foldwise model")]
struct Document {
    #[schemars(range(min = 1, max = FORMAT))]
    format: u64,
    provenance: Provenance,
    /// The input columns, in order.
    features: Vec<Arc<str>>,
    /// The positions of the features that hold text.
    text: Vec<usize>,
    /// The positions of those that hold dates.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    dates: Vec<usize>,
    /// The positions of each block's features.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    blocks: BTreeMap<String, Vec<usize>>,
    steps: Vec<SavedStep>,
    #[serde(deserialize_with = "Option::deserialize")]
    model: Option<SavedModel>,
    /// A record only: no prediction depends on it.
    tuning: Vec<Tuned>,
    /// The number of steps after which `shift` describes the training rows.
    shift_after: usize,
    #[serde(deserialize_with = "Option::deserialize")]
    shift: Option<Reference>,
    #[serde(deserialize_with = "Option::deserialize")]
    seen: Option<Seen>,
}

/// What made a model.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Provenance {
    version: String,
    /// The number of training rows.
    rows: usize,
    /// How the training table was read. It is null if the engine's own library saved the model.
    source: serde_json::Value,
}

/// A fitted step.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedStep {
    /// In the grammar, with every default written out.
    step: String,
    /// The positions of its columns in its input; null for all.
    #[serde(deserialize_with = "Option::deserialize")]
    on: Option<Vec<usize>>,
    learned: Learned,
}

/// A fitted model.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedModel {
    /// In the grammar, with every default written out.
    model: String,
    #[serde(deserialize_with = "Option::deserialize")]
    classes: Option<Classes>,
    /// What a model with no features predicts.
    baseline: Vec<f64>,
    #[serde(deserialize_with = "Option::deserialize")]
    target: Option<SavedTarget>,
    learned: Learned,
    #[serde(default, skip_serializing_if = "Decision::is_none")]
    decision: Decision,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    survival: Option<SavedSurvival>,
}

/// What only a model of survival has.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SavedSurvival {
    horizons: Vec<f64>,
    /// The training rows' curve. Its last time ends follow-up.
    kaplan_meier: StepFunction,
}

/// The steps on a numeric target.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SavedTarget {
    steps: Vec<SavedStep>,
    /// The least training outcome and the greatest.
    range: [f64; 2],
}

/// The JSON Schema of a saved pipeline, whose record of its source is an `S`.
pub fn schema<S: JsonSchema>() -> serde_json::Value {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let source = generator.subschema_for::<Option<S>>();
    let mut schema = generator.into_root_schema_for::<Document>().to_value();
    schema["$defs"]["Provenance"]["properties"]["source"]["allOf"] = serde_json::json!([source]);
    schema
}

impl Stage {
    pub fn saved(&self) -> SavedStep {
        SavedStep {
            step: self.step.settings.write(self.step.name, true),
            on: self.on.clone(),
            learned: self.learned.clone(),
        }
    }
}

impl Chain {
    pub fn saved(&self) -> Vec<SavedStep> {
        self.iter().map(|stage| stage.saved()).collect()
    }

    /// This empty chain with these steps in it.
    pub fn restored(mut self, steps: Vec<SavedStep>) -> Result<Self> {
        rebuild(steps, &mut self, Rules::default()).map(|_| self)
    }
}

impl Head {
    pub fn saved(&self) -> Result<SavedModel> {
        let target = |target: &TargetSteps| SavedTarget { steps: target.chain.saved(), range: target.range };
        Ok(SavedModel {
            model: self.model.settings.write(self.model.name, true),
            classes: self.kind.classes().cloned(),
            survival: self.kind.horizons().zip(self.kaplan_meier.clone()).map(|(horizons, kaplan_meier)| {
                SavedSurvival { horizons: horizons.given().to_vec(), kaplan_meier }
            }),
            baseline: self.baseline.clone(),
            target: self.target.as_ref().map(target),
            learned: self.predictor.saved()?,
            decision: self.decision.clone(),
        })
    }
}

impl Fitted {
    /// The pipeline as JSON. Every number reads back to the same bits.
    pub fn to_json(&self) -> Result<String> {
        if !self.spec().outside_parts().is_empty() {
            return Err(Error::new(
                "an estimator cannot be saved in a foldwise model, since a model file never holds code",
            )
            .cure("pickle the pipeline instead, or keep to foldwise's own steps and models"));
        }
        self.document()?.to_json()
    }

    fn document(&self) -> Result<Document> {
        let features = &self.chain.input;
        let mut blocks: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (column, field) in features.iter().enumerate() {
            field.block().into_iter().for_each(|block| blocks.entry(block).or_default().push(column));
        }
        Ok(Document {
            blocks: blocks.into_iter().map(|(block, columns)| (block.to_owned(), columns)).collect(),
            dates: (0..features.len()).filter(|&column| features[column].is_date()).collect(),
            format: self.rules.format(),
            provenance: Provenance {
                version: crate::VERSION.to_owned(),
                rows: self.rows,
                source: self.source.clone(),
            },
            features: features.iter().map(Field::shared_name).collect(),
            text: (0..features.len()).filter(|&column| features[column].is_text()).collect(),
            steps: self.chain.saved(),
            model: self.head.as_ref().map(Head::saved).transpose()?,
            tuning: self.tuning.clone(),
            shift_after: self.shared,
            shift: self.shift.clone(),
            seen: self.seen.clone(),
        })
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

/// The one step or model that some slots hold.
fn only<T: ?Sized + Catalogued>(
    registry: &Registry<T>,
    slots: &[Slot<T>],
    rules: Rules,
) -> Result<Configured<T>> {
    match slots {
        [Slot { options, .. }] if let [Some(only)] = &options[..] => {
            registry.under(&registry.brief(only), rules)
        }
        _ => Err(Error::new("a step or the model is not a single one")),
    }
}

/// Passes a table with no rows through the steps, which gives each its columns. Returns their output.
fn rebuild(steps: Vec<SavedStep>, chain: &mut Chain, rules: Rules) -> Result<Table> {
    let mut table = Table::from_rows(chain.input.iter().cloned().collect(), 0, Vec::new())?;
    for saved in steps {
        let step = only(&STEPS, &parse_steps(&saved.step, &mut Budget::new(1))?, rules)?;
        ensure(
            saved.on.as_ref().is_none_or(|on| are_positions(on, table.width())),
            "a step's columns do not fit",
        )?;
        let label = chain.label(step.name);
        let stage = Stage::new(step, label.clone(), saved.on, saved.learned, table.columns())
            .map_err(Stage::blame(&label))?;
        let method = &stage.step.method;
        let columns = &stage.columns;
        let covariates: Vec<usize> =
            method.covariates().iter().flat_map(|name| matching(name, columns.names())).collect();
        let suits = |own: usize| method.traits().takes.suits(&columns[own]) || covariates.contains(&own);
        ensure((0..columns.len()).all(suits), "a step has the wrong kind of column")?;
        table = stage.apply(&table)?;
        chain.push(stage);
    }
    Ok(table)
}

impl Document {
    fn to_json(&self) -> Result<String> {
        serde_json::to_string(self).map_err(|error| Error::new(error.to_string()))
    }

    fn rebuild(self) -> Result<Fitted> {
        let rules = Rules::of_format(self.format).ok_or_else(|| Error::new("its format number is wrong"))?;
        ensure(are_positions(&self.text, self.features.len()), "its text columns do not fit its features")?;
        ensure(are_positions(&self.dates, self.features.len()), "its dates do not fit its features")?;
        let field = |(column, name): (usize, Arc<str>)| match self.text.binary_search(&column) {
            Ok(_) => Field::text(name, Vec::new()),
            Err(_) if self.dates.binary_search(&column).is_ok() => Field::date(name),
            Err(_) => Field::numeric(name),
        };
        let mut fields: Vec<Field> = self.features.into_iter().enumerate().map(field).collect();
        for (block, columns) in &self.blocks {
            ensure(are_positions(columns, fields.len()), "its blocks do not fit its features")?;
            columns.iter().for_each(|&column| fields[column] = fields[column].clone().in_block(block));
        }
        let mut chain = Chain::new(Columns::new(fields), "");
        let table = rebuild(self.steps, &mut chain, rules)?;
        let head = self.model.map(|saved| saved.rebuild(&table, rules)).transpose()?;
        self.tuning.iter().try_for_each(|tuned| tuned.learned.check_shape(table.width()))?;
        let watched = chain.get(self.shift_after).map_or(table.width(), |stage| stage.input_width);
        ensure(
            self.shift_after <= chain.len() && self.shift.as_ref().is_none_or(|shift| shift.fits(watched)),
            "its training ranges do not fit",
        )?;
        let mut fitted =
            Fitted::new(chain, self.shift_after, table.columns().clone(), head, self.provenance.rows);
        (fitted.tuning, fitted.shift, fitted.seen) = (self.tuning, self.shift, self.seen);
        fitted.rules = rules;
        Ok(fitted.with_source(self.provenance.source))
    }
}

impl SavedModel {
    pub fn rebuild(self, columns: &Table, rules: Rules) -> Result<Head> {
        let mut model = only(&MODELS, &[parse_model(&self.model, &mut Budget::new(1))?], rules)?;
        if let Some(fit) = &self.learned.outside {
            let has_probabilities = fit.estimator.has_probabilities();
            model.method = Arc::new(OutsideModel { estimator: None, has_probabilities });
        }
        ensure(
            self.classes.as_ref().is_none_or(|classes| classes.is_sound() && self.target.is_none()),
            "its classes are not sound",
        )?;
        let kind = match (self.classes, &self.survival) {
            (None, None) => TargetKind::Numbers,
            (Some(classes), None) => TargetKind::Classes(Arc::new(classes)),
            (None, Some(saved)) if saved.kaplan_meier.is_sound_curve() && self.target.is_none() => {
                TargetKind::Survival(Horizons::new(&saved.horizons)?)
            }
            (_, Some(_)) => return Err(Error::new("its survival curve is not sound")),
        };
        ensure(self.baseline.len() == kind.outputs(), "its baseline does not fit its classes")?;
        let load = || {
            model.method.check_target(&kind)?;
            self.decision.rules().gives(model.method.gives()).check_threshold(kind.threshold())?;
            require_readable(model.method.reads(), columns, || columns.gaps())?;
            self.learned.check_shape(columns.width())?;
            model.method.load(&self.learned, columns, &kind)
        };
        let predictor = load().map_err(blame_model(model.name))?.into();
        let target = self.target.map(|SavedTarget { steps, range }| {
            let mut chain = TargetSteps::empty_chain();
            ensure(rebuild(steps, &mut chain, rules)?.width() == 1, "its steps drop the target")?;
            chain
                .iter()
                .try_for_each(|stage| check_for_target(&stage.step))
                .map(|()| TargetSteps { chain, range })
        });
        let (target, baseline) = (target.transpose()?, self.baseline);
        let kaplan_meier = self.survival.map(|saved| saved.kaplan_meier);
        Head { model, predictor, target, baseline, kaplan_meier, kind, decision: Decision::default() }
            .deciding(self.decision)
    }
}
