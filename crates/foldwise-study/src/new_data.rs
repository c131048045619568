//! Reading new rows for a fitted pipeline, and scoring its predictions for them.

use std::sync::Arc;

use foldwise::internal::{Key, Spelling, as_key};
use foldwise::{
    Applied, Code, Design, Error, Field, Predictions, Result, Summary, Table, Task, Warning, message,
};
use foldwise_io::model::ReferenceRows;
use foldwise_io::read::{self, Data, Expected, Memory, Note, Parts};

use crate::config::StudyConfig;
use crate::loaded::Loaded;
use crate::model::Model;
use crate::report::Report;
use crate::score::{Scored, scored};

/// What is to be done with new rows, which decides the columns that they need.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Purpose {
    Predict,
    Transform,
    Inverse,
    Adapt,
}

/// New rows for a model. The training table settles only what their own options leave open.
pub struct NewData<'a> {
    model: &'a Model,
    config: &'a StudyConfig,
    purpose: Purpose,
    fields: Vec<Field>,
    options: read::Options,
}

/// The predictions for a file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Predicted {
    /// Each row's id, or else its number from 1.
    pub ids: Vec<String>,
    /// Each row's prediction, and the warnings.
    pub predictions: Applied<Predictions>,
    /// The guesses that were made about the file.
    pub notes: Vec<Note>,
}

/// A model's predictions for an external test set, and their scores.
#[derive(Debug)]
#[non_exhaustive]
pub struct Validated {
    /// The predictions.
    pub predicted: Predicted,
    /// The scores, their intervals and all the warnings.
    pub summary: Summary,
    /// The same as a screen, as JSON and as a page.
    pub report: Report,
}

fn ids(table: &Table) -> Vec<String> {
    (0..table.rows()).map(|row| table.id(row)).collect()
}

impl<'a> NewData<'a> {
    /// `config` names the file and says how to read it.
    pub fn new(model: &'a Model, config: &'a StudyConfig, purpose: Purpose) -> Result<Self> {
        let fields = match purpose {
            Purpose::Predict => model.fitted.predict_needs()?,
            Purpose::Transform => model.fitted.transform_needs(),
            Purpose::Adapt => model.fitted.adapt_needs()?,
            Purpose::Inverse => model.fitted.outputs(),
        };
        let mut options = config.reading(config.memory_limit());
        options.rules = model.origin.rules;
        options.trained = model.origin.trained();
        if let Some(target) = &config.target {
            let is_survival = model.fitted.task() == Some(Task::Survival);
            if is_survival && options.event.is_none() && !target.contains(',') {
                let cure = message!("name its column with {}", Key::Event);
                let needed = || Error::new("a survival model is scored on times and events").cure(cure);
                options.event = Some(model.origin.event.clone().ok_or_else(needed)?);
            } else if !is_survival && options.event.is_some() {
                return Err(Error::new("this model does not predict survival")
                    .cure(message!("leave out {}", Key::Event)));
            }
        }
        // An inverse reads foldwise's own output, in which a marker such as -1 is a real value.
        if purpose != Purpose::Inverse {
            options.na.extend_from_slice(&model.origin.na);
        }
        Ok(Self { model, config, purpose, fields, options })
    }

    fn expected(&self) -> Expected<'_> {
        let origin = Some(&self.model.origin).filter(|_| self.purpose != Purpose::Inverse);
        Expected {
            fields: &self.fields,
            id: origin.and_then(|origin| origin.id.as_deref()),
            classes: self.model.fitted.classes(),
            form: origin.and_then(|origin| Some(&origin.parsed.as_ref()?.form)),
        }
    }

    /// Reads the whole file.
    pub fn read(&self) -> Result<Data> {
        read::read(self.config.path()?, &self.options, Some(self.expected()))
    }

    /// Reads the file a part at a time, if it is large.
    pub fn parts(&self) -> Result<Parts<'_>> {
        Parts::open(self.config.path()?, &self.options, self.expected())
    }

    /// Reads a table in memory instead, which has its own ids.
    pub fn read_memory(&self, memory: &Memory) -> Result<Data> {
        memory.read(&self.options, Some(Expected { id: None, form: None, ..self.expected() }), false)
    }

    /// Names the file as the place of an error.
    pub fn blame(&self, error: Error) -> Error {
        match &self.config.data {
            Some(path) => error.at(read::shown(path)),
            None => error,
        }
    }

    /// The conditions that pick the rows.
    pub fn conditions(&self) -> &[String] {
        &self.config.r#where
    }

    fn scores_its_reference(&self, data: &Data) -> Option<Warning> {
        let scored = ReferenceRows::new(data, self.conditions());
        let overlaps = self.model.origin.references.iter().any(|rows| rows.overlaps(&scored));
        overlaps.then(|| {
            let message = message!(
                "The model was adapted to rows of this very file, so they are not new to it. Score the other rows, \
                 which {} can pick, or say so when you report the result.",
                Key::Where
            );
            Warning::new(Code::ScoredReference, message)
        })
    }

    /// Predicts the rows that were read, and scores the predictions against their target.
    pub fn score(&self, data: Data, spelling: Spelling) -> Result<Validated> {
        let columns = data.table.clone();
        let loaded =
            Loaded { config: Arc::new(self.config.clone()), data: Arc::new(data), columns, spelling };
        let Data { table, target, .. } = &*loaded.data;
        let Some((_, truth)) = target else {
            let cure = message!("name its column with {}", Key::Target);
            return Err(Error::new("scoring needs a target").cure(cure));
        };
        let fitted = &self.model.fitted;
        let predicted = fitted.predict(table).map_err(|error| self.blame(error))?;
        let design = loaded.design(Design::default());
        let mut summary = fitted
            .score(table, &predicted, truth, &design, self.config.metric)
            .map_err(|error| self.blame(error))?;
        summary.warnings.extend(self.scores_its_reference(&loaded.data));
        let Scored { summary, report, notes } =
            scored(summary, predicted.output.clone(), Some(fitted), &loaded);
        Ok(Validated {
            predicted: Predicted { ids: ids(table), predictions: predicted, notes },
            summary,
            report,
        })
    }
}

impl Model {
    /// Predicts the rows of the file that `new` names. Its options for reading apply, and so do its `horizon` and a
    /// fixed `threshold`. A rule for learning a threshold is refused, unless it is the model's own.
    pub fn predict(&self, new: &StudyConfig) -> Result<Predicted> {
        let adjusted = self.adjusted_to(new)?;
        let model = adjusted.as_ref().unwrap_or(self);
        let new = NewData::new(model, new, Purpose::Predict)?;
        let Data { table, notes, mut warnings, .. } = new.read()?;
        let mut predictions = model.fitted.predict(&table).map_err(|error| new.blame(error))?;
        predictions.warnings.append(&mut warnings);
        predictions.warnings.sort_by_key(|warning| warning.code);
        Ok(Predicted { ids: ids(&table), predictions, notes })
    }

    /// Predicts the file that `test` names as [`Self::predict`] does, and scores that against its `target`. Its groups,
    /// weights, seed and main score apply too.
    pub fn score(&self, test: &StudyConfig) -> Result<Validated> {
        let adjusted = self.adjusted_to(test)?;
        let new = NewData::new(adjusted.as_ref().unwrap_or(self), test, Purpose::Predict)?;
        new.score(new.read()?, as_key)
    }
}
