//! Saved models: the engine's JSON, with a record of how the training table was read.

use std::collections::BTreeMap;
use std::path::Path;

use foldwise::internal::Rules;
use foldwise::{Error, Fitted, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::read::{Data, DateOrders, Event, Form, JoinedForms, Parsed, Source, Trained, load};
use crate::write::Destination;

/// How the training table was read, so that new data can be read the same way.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    /// The file.
    pub input: Option<Source>,
    /// The sample sheet.
    pub samples: Option<Source>,
    /// The files of the blocks, and then any file whose features it kept to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Source>,
    /// The reference rows that it was adapted to, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<ReferenceRows>,
    /// How the file was parsed.
    pub parsed: Option<Parsed>,
    /// How the sample sheet was written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub samples_form: Option<Form>,
    /// How each block's file was written.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub block_forms: BTreeMap<String, Form>,
    /// The id column.
    pub id: Option<String>,
    /// The target column.
    pub target: Option<String>,
    /// For survival, the option `event`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    /// The user's own markers of a missing cell.
    pub na: Vec<String>,
    /// The order of day, month and year in each feature of dates, where that made a difference.
    #[serde(default, skip_serializing_if = "DateOrders::is_empty")]
    pub date_orders: DateOrders,
    /// The seed of the inner folds.
    pub seed: u64,
    /// The type that the classes had in Python, such as `int`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_type: Option<String>,
    /// The rules of the model's format, by which new data is read too.
    #[serde(skip)]
    pub rules: Rules,
}

/// Where the reference rows of one adaptation came from.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReferenceRows {
    /// The file.
    pub file: Source,
    /// The sheet that was asked for, if the file is a workbook.
    pub sheet: Option<String>,
    /// The conditions that picked its rows.
    pub conditions: Vec<String>,
}

impl ReferenceRows {
    /// Whether some rows must be among both, if both have any.
    pub fn overlaps(&self, other: &Self) -> bool {
        let includes =
            |one: &Self, other: &Self| one.conditions.iter().all(|each| other.conditions.contains(each));
        self.file.blake3 == other.file.blake3
            && self.sheet == other.sheet
            && (includes(self, other) || includes(other, self))
    }

    /// The rows of `data`, which was read under these conditions.
    pub fn new(data: &Data, conditions: &[String]) -> Self {
        Self {
            file: data.source.clone(),
            sheet: data.parsed.form.sheet.clone(),
            conditions: conditions.to_vec(),
        }
    }
}

impl Origin {
    /// The record of `data`, which was read with these markers and fitted with this seed.
    pub fn new(data: &Data, na: &[String], seed: u64) -> Self {
        Self {
            input: Some(data.source.clone()),
            samples: data.sheet.clone(),
            others: data.others.clone(),
            references: Vec::new(),
            parsed: Some(data.parsed.clone()),
            samples_form: data.forms.samples.clone(),
            block_forms: data.forms.blocks.clone(),
            id: data.id.clone(),
            target: data.target.as_ref().map(|(name, _)| name.clone()),
            event: data.event.as_ref().map(Event::option),
            na: na.to_vec(),
            date_orders: data.date_orders.clone(),
            seed,
            label_type: None,
            rules: Rules::default(),
        }
    }

    /// What the reader of new data needs of it.
    pub fn trained(&self) -> Trained {
        Trained {
            date_orders: self.date_orders.clone(),
            event: self.event.clone(),
            forms: JoinedForms { samples: self.samples_form.clone(), blocks: self.block_forms.clone() },
        }
    }

    /// The pipeline, with this record to be saved in it.
    pub fn attach(&self, fitted: Fitted) -> Result<Fitted> {
        Ok(foldwise::internal::with_source(
            fitted,
            serde_json::to_value(self).map_err(|error| Error::new(error.to_string()))?,
        ))
    }
}

/// The JSON Schema of a saved model.
pub fn schema() -> serde_json::Value {
    foldwise::internal::schema::<Origin>()
}

/// Saves a fitted pipeline.
pub fn save(fitted: &Fitted, destination: &Destination) -> Result<()> {
    let json = fitted.to_json()?;
    destination.write(|out| writeln!(out, "{json}"))
}

/// Opens a saved pipeline.
pub fn open(path: &Path, max_memory: usize) -> Result<(Fitted, Origin)> {
    let content = load(path, max_memory)?;
    let text = String::from_utf8(content)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    parse(text.trim_start_matches('\u{feff}')).map_err(|error| error.at(path.display().to_string()))
}

/// Reads the text of a saved pipeline.
pub fn parse(json: &str) -> Result<(Fitted, Origin)> {
    with_origin(Fitted::from_json(json)?)
}

/// A pipeline, and the record of its source that it holds.
pub fn with_origin(fitted: Fitted) -> Result<(Fitted, Origin)> {
    let origin = Option::<Origin>::deserialize(foldwise::internal::source(&fitted)).map_err(|error| {
        Error::new(format!("the model's record of its source is damaged: {error}"))
            .cure("restore it from a copy, or make it again with `foldwise fit`")
    })?;
    let rules = foldwise::internal::rules(&fitted);
    Ok((fitted, Origin { rules, ..origin.unwrap_or_default() }))
}
