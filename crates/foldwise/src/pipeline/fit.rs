//! Fitting a pipeline's steps and model on training rows.

use std::ops::Range;
use std::sync::Arc;

use super::fitted::{Fitted, FittedModel};
use super::stage::Stage;
use super::{Spec, on};
use crate::kernel::Matrix;
use crate::kernel::random::Branch;
use crate::learned::Learned;
use crate::model::{Predictor, Reads, constant_prediction};
use crate::table::{Columns, Gaps, Table};
use crate::training::Training;
use crate::warning::Finding;
use crate::words::quoted;
use crate::{Error, Result};

/// A place on the model's tuning path, with the record of how it was chosen.
#[derive(Default)]
pub(crate) struct Choice {
    pub place: usize,
    pub record: Learned,
}

/// A spec whose leading row-local steps are in place. They learn nothing, so all folds share them.
pub(crate) struct Prefix {
    pub spec: Spec,
    features: Columns,
    stages: Vec<Arc<Stage>>,
}

impl Prefix {
    /// Returns the table after those steps too.
    pub fn new(spec: &Spec, table: &Table) -> Result<(Self, Table)> {
        let mut prefix = Self { spec: spec.clone(), features: table.columns().clone(), stages: Vec::new() };
        let mut table = table.clone();
        while spec.steps.get(prefix.stages.len()).is_some_and(|step| !step.method.traits().learns) {
            // It is shown no rows at all, so it cannot learn even by mistake.
            let stage = prefix.fit_step(prefix.stages.len(), &Training::plain(table.take(&[]), None))?;
            table = stage.apply(&table).map_err(Stage::blame(&stage.label))?;
            prefix.stages.push(Arc::new(stage));
        }
        Ok((prefix, table))
    }

    /// Whether a step that can read the stored cells will want their quantiles.
    pub fn sorts(&self) -> bool {
        self.spec.steps[self.stages.len()..].iter().any(|step| step.method.traits().sorts)
    }

    fn fit_step(&self, position: usize, training: &Training) -> Result<Stage> {
        let (step, label) = (&self.spec.steps[position], self.spec.label(position));
        let on = on::resolve(step, training.table().columns(), &self.features);
        on.and_then(|on| Stage::fit(step, label.clone(), on, &training.branch(Branch::Step(position))))
            .map_err(Stage::blame(&label))
    }

    /// Fits the remaining steps. Returns them, and the training rows as the model is to see them.
    fn fit_steps(&self, training: &Training) -> Result<(Vec<Arc<Stage>>, Training)> {
        let (mut stages, mut training) = (Vec::new(), training.clone());
        for position in self.stages.len()..self.spec.steps.len() {
            let stage = self.fit_step(position, &training)?;
            training = stage.advance(&training).map_err(Stage::blame(&stage.label))?;
            stages.push(Arc::new(stage));
        }
        Ok((stages, training))
    }

    fn fit_model(&self, training: &Training, places: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let Some(model) = &self.spec.model else { return Ok(Vec::new()) };
        let fit = || {
            require_readable(model.method.reads(), training.table(), || training.gaps())?;
            model.method.fit(training, places)
        };
        fit().map_err(|error| self.spec.blame_model(error))
    }

    /// Fits the rest of the pipeline on training rows that have been through the leading steps.
    pub fn fit(&self, training: &Training, choice: Choice) -> Result<Fitted> {
        let (stages, ready) = self.fit_steps(training)?;
        let model = match self.fit_model(&ready, choice.place..choice.place + 1)?.pop() {
            Some(predictor) => Some(FittedModel {
                predictor,
                tuning: choice.record,
                baseline: constant_prediction(training.outcome()?),
                classes: training.outcome()?.shared_classes(),
            }),
            None => None,
        };
        Ok(Fitted {
            spec: self.spec.clone(),
            features: self.features.clone(),
            stages: self.stages.iter().cloned().chain(stages).collect(),
            outputs: ready.table().columns().clone(),
            model,
            rows: training.table().rows(),
            shift: None,
            source: serde_json::Value::Null,
        })
    }

    /// Predictions for `held_out` at every place on the path, from one fit of the steps.
    pub fn try_path(&self, training: &Training, held_out: &Table) -> Result<Vec<Matrix>> {
        let (stages, ready) = self.fit_steps(training)?;
        let held_out = apply_stages(&stages, held_out, None)?.0.settled()?;
        let Some(model) = &self.spec.model else { return Ok(Vec::new()) };
        let predict = || {
            require_readable(model.method.reads(), ready.table(), || ready.gaps())?;
            require_readable(model.method.reads(), &held_out, || held_out.gaps())?;
            let path = model.method.try_path(&ready, &held_out)?;
            path.into_iter().map(|predicted| finite(predicted, &held_out)).collect::<Result<_>>()
        };
        predict().map_err(|error| self.spec.blame_model(error))
    }
}

impl Spec {
    /// Names the model as the place of an error.
    pub(crate) fn blame_model(&self, error: Error) -> Error {
        error.at(format!("model {}", self.model.as_ref().map_or("none", |model| model.name)))
    }
}

/// Rows after these stages, and what the stages found. `needed` marks each stage's input columns
/// that reach the result, unless all are to be taken as doing so.
pub(super) fn apply_stages(
    stages: &[Arc<Stage>],
    rows: &Table,
    needed: Option<&[Vec<bool>]>,
) -> Result<(Table, Vec<Finding>)> {
    let (mut rows, mut findings) = (rows.clone(), Vec::new());
    for (position, stage) in stages.iter().enumerate() {
        findings.extend(stage.inspect(&rows, needed.map(|needed| needed[position].as_slice())));
        rows = stage.apply(&rows).map_err(Stage::blame(&stage.label))?;
    }
    Ok((rows, findings))
}

/// Refuses text, and missing values unless the model takes them.
pub(super) fn require_readable(reads: Reads, table: &Table, gaps: impl FnOnce() -> Gaps) -> Result<()> {
    if reads == Reads::Nothing {
        return Ok(());
    }
    if let Some(field) = table.fields().find(|field| field.is_text()) {
        return Err(Error::new(format!("column {} holds text", quoted(field.name())))
            .cure("add `onehot` to --steps, or leave the column out with --drop"));
    }
    match (reads == Reads::Numbers).then(gaps).and_then(|gaps| gaps.missing) {
        Some((row, column)) => Err(Error::new("the value is missing")
            .cure("add `impute` to --steps")
            .at(table.place(row, column))),
        None => Ok(()),
    }
}

/// Lets no infinity or NaN out.
pub(super) fn finite(predicted: Matrix, rows: &Table) -> Result<Matrix> {
    match (0..rows.rows()).find(|&row| !predicted.row(row).iter().all(|value| value.is_finite())) {
        Some(row) => Err(Error::new(format!("the prediction for row {} overflows", quoted(&rows.id(row))))
            .cure("look for a wild value in that row")),
        None => Ok(predicted),
    }
}
