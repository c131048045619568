//! A fitted pipeline, and applying it to rows that it has not seen.

use std::collections::HashMap;
use std::sync::Arc;

use super::fit::{apply_stages, finite, require_readable};
use super::stage::Stage;
use super::{Predictions, Spec};
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::model::{Predictor, Reads};
use crate::shift::Reference;
use crate::table::{Classes, Columns, Field, Map, Op, Table};
use crate::warning::{Finding, Warning, gather};
use crate::words::{counted, quoted, require_names};
use crate::{Error, Result};

/// A pipeline with everything learned. It never changes, and applying it never sees an outcome.
pub struct Fitted {
    pub(super) spec: Spec,
    pub(super) features: Columns,
    pub(super) stages: Vec<Arc<Stage>>,
    /// The steps' output.
    pub(super) outputs: Columns,
    pub(super) model: Option<FittedModel>,
    pub(super) rows: usize,
    /// Of the training rows after the leading row-local steps.
    pub(super) shift: Option<Reference>,
    pub(super) source: serde_json::Value,
}

pub(super) struct FittedModel {
    pub predictor: Box<dyn Predictor>,
    pub tuning: Learned,
    /// What a model with no features would predict, to score new data against.
    pub baseline: Vec<f64>,
    pub classes: Option<Arc<Classes>>,
}

/// A result, and the warnings that came with it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Applied<T> {
    /// The result.
    pub output: T,
    /// Most serious first.
    pub warnings: Vec<Warning>,
}

impl<T> Applied<T> {
    pub(crate) fn new(output: T, findings: &[Finding]) -> Self {
        Self { output, warnings: gather([findings].into_iter()) }
    }
}

impl Fitted {
    /// The pipeline that was fitted.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The number of rows that it was fitted on.
    pub fn training_rows(&self) -> usize {
        self.rows
    }

    /// The classes that it predicts; `None` for numbers, or with no model.
    pub fn classes(&self) -> Option<&Classes> {
        self.model.as_ref()?.classes.as_deref()
    }

    /// The features that [`Self::predict`] needs: those that can affect a prediction.
    pub fn predict_needs(&self) -> Result<Vec<Field>> {
        self.model().map(|_| self.needed_fields(&self.needed(true)[0]))
    }

    /// The features that [`Self::transform`] needs: those that reach its output.
    pub fn transform_needs(&self) -> Vec<Field> {
        self.needed_fields(&self.needed(false)[0])
    }

    /// The columns that [`Self::transform`] gives, and [`Self::inverse`] takes.
    pub fn outputs(&self) -> Vec<Field> {
        self.outputs.iter().map(Field::without_levels).collect()
    }

    /// Whatever the caller attached with [`Self::with_source`]; null otherwise.
    pub fn source(&self) -> &serde_json::Value {
        &self.source
    }

    /// Attaches a record of where the training table came from and how it was read, to be saved too.
    #[must_use]
    pub fn with_source(self, source: serde_json::Value) -> Self {
        Self { source, ..self }
    }

    /// The steps' output for new rows. Columns are matched by name, and extra ones are ignored.
    pub fn transform(&self, table: &Table) -> Result<Applied<Table>> {
        let (output, findings) = self.apply_to_new(table, &self.needed(false))?;
        Ok(Applied::new(output, &findings))
    }

    /// Predictions for new rows. Columns are matched by name, and extra ones are ignored.
    pub fn predict(&self, table: &Table) -> Result<Applied<Predictions>> {
        let model = self.model()?;
        let (ready, findings) = self.apply_to_new(table, &self.needed(true))?;
        Ok(Applied::new(Predictions::new(self.run_model(&ready)?, model.classes.clone()), &findings))
    }

    /// Predictions for a fold's held-out rows, which have been through the leading steps.
    pub(crate) fn predict_held_out(&self, held_out: &Table) -> Result<(Matrix, Vec<Finding>)> {
        let (ready, findings) = apply_stages(&self.stages[self.leading()..], held_out, None)?;
        Ok((self.run_model(&ready)?, findings))
    }

    /// What the fit itself found.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let steps = self.stages.iter().flat_map(|stage| stage.learned.findings.clone());
        let model = self
            .model
            .iter()
            .flat_map(|model| [model.tuning.findings.clone(), model.predictor.learned().findings]);
        steps.chain(model.flatten()).collect()
    }

    pub(crate) fn baseline(&self) -> Result<&[f64]> {
        Ok(&self.model()?.baseline)
    }

    pub(crate) fn watching(self, shift: Option<Reference>) -> Self {
        Self { shift, ..self }
    }

    fn model(&self) -> Result<&FittedModel> {
        self.model.as_ref().ok_or_else(|| {
            Error::new("this pipeline has steps but no model")
                .cure("use `transform`, or fit again with a --target")
        })
    }

    /// The number of leading row-local steps.
    pub(super) fn leading(&self) -> usize {
        self.stages.iter().take_while(|stage| !stage.step.method.traits().learns).count()
    }

    fn run_model(&self, ready: &Table) -> Result<Matrix> {
        let predictor = &*self.model()?.predictor;
        let run = || {
            let reads = self.spec.model.as_ref().map_or(Reads::Nothing, |model| model.method.reads());
            // A column that the model does not use may be absent from new data.
            let fills = (0..ready.width()).map(|column| if predictor.uses(column) { f64::NAN } else { 0.0 });
            let ready = ready.mapped(Map::new(Op::Fill, fills.collect::<Vec<_>>()));
            require_readable(reads, &ready, || ready.gaps())?;
            finite(predictor.predict(&ready)?, &ready)
        };
        run().map_err(|error| self.spec.blame_model(error))
    }

    /// For the input of each stage, and then for the output, the columns that reach the result.
    fn needed(&self, predicting: bool) -> Vec<Vec<bool>> {
        let is_used =
            |column| !predicting || self.model.as_ref().is_some_and(|model| model.predictor.uses(column));
        let mut needed = vec![(0..self.outputs.len()).map(is_used).collect::<Vec<_>>()];
        for stage in self.stages.iter().rev() {
            let mut inputs = vec![false; stage.input_width];
            let outputs = needed[0].iter().enumerate().filter(|(_, needed)| **needed);
            outputs.for_each(|(output, _)| inputs[stage.input_of(stage.source(output))] = true);
            needed.insert(0, inputs);
        }
        needed
    }

    fn needed_fields(&self, needed: &[bool]) -> Vec<Field> {
        self.features
            .iter()
            .zip(needed)
            .filter(|(_, needed)| **needed)
            .map(|(field, _)| field.without_levels())
            .collect()
    }

    fn apply_to_new(&self, table: &Table, needed: &[Vec<bool>]) -> Result<(Table, Vec<Finding>)> {
        let leading = self.leading();
        let rows = align(table, &self.features, &needed[0])?;
        let (rows, mut findings) = apply_stages(&self.stages[..leading], &rows, Some(needed))?;
        findings.extend(self.shift.as_ref().and_then(|shift| shift.compare(&rows, None, 1)));
        let (rows, more) = apply_stages(&self.stages[leading..], &rows, Some(&needed[leading..]))?;
        Ok((rows, [findings, more].concat()))
    }
}

/// `table` with the `wanted` columns in their order. Those not `needed` are all missing.
pub(super) fn align(table: &Table, wanted: &Columns, needed: &[bool]) -> Result<Table> {
    let positions: HashMap<&str, usize> = table.columns().names().zip(0..).collect();
    let required = || wanted.iter().zip(needed).filter(|(_, needed)| **needed).map(|(field, _)| field);
    require_names(required().map(Field::name), table.columns().names())?;
    if let Some(field) =
        required().find(|field| table.columns()[positions[field.name()]].is_text() != field.is_text())
    {
        let kind = if field.is_text() { "text" } else { "numbers" };
        return Err(Error::new(format!(
            "column {} held {kind} in training, but does not here",
            quoted(field.name())
        ))
        .cure(format!("give it as {kind}")));
    }
    let sources: Vec<Option<usize>> =
        wanted.names().zip(needed).map(|(name, &needed)| needed.then(|| positions[name])).collect();
    if let Some(columns) = sources.iter().copied().collect::<Option<Vec<usize>>>() {
        return Ok(table.select(&columns));
    }
    table.afford(table.rows(), wanted.len())?;
    let cells = Matrix::from_fn(table.rows(), wanted.len(), |row, j| {
        sources[j].map_or(f64::NAN, |j| table.cell(row, j))
    });
    let field = |(j, source): (usize, &Option<usize>)| {
        source.map_or(wanted[j].without_levels(), |j| table.columns()[j].clone())
    };
    Ok(table.with_cells(sources.iter().enumerate().map(field).collect(), cells))
}

impl std::fmt::Debug for Fitted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Fitted({:?} on {})", self.spec, counted(self.rows, "row"))
    }
}
