//! Fitted steps in a row.

use std::ops::Deref;
use std::sync::Arc;

use super::on;
use super::stage::Stage;
use crate::Result;
use crate::catalog::Configured;
use crate::kernel::random::Branch;
use crate::learned::Learned;
use crate::names::matching;
use crate::step::{Batched, Step, Streaming};
use crate::table::{Columns, Role, Table};
use crate::training::{Summaries, Training};
use crate::warning::Finding;

/// Fitted steps, and the columns that enter the first of them. Cloning copies no parameter.
#[derive(Clone)]
pub(crate) struct Chain {
    pub input: Columns,
    stages: Vec<Arc<Stage>>,
    /// What its steps' labels start with.
    prefix: &'static str,
    /// The covariates of steps that are still to come, once for each such step.
    reserved: Vec<String>,
}

impl Deref for Chain {
    type Target = [Arc<Stage>];

    fn deref(&self) -> &Self::Target {
        &self.stages
    }
}

impl Chain {
    pub fn new(input: Columns, prefix: &'static str) -> Self {
        Self { input, stages: Vec::new(), prefix, reserved: Vec::new() }
    }

    pub fn reserving<'a>(self, covariates: impl Iterator<Item = &'a str>) -> Self {
        Self { reserved: covariates.map(str::to_owned).collect(), ..self }
    }

    /// The next step's name in output: `zscore`, or `zscore#2` for the second of them.
    pub fn label(&self, name: &str) -> String {
        match self.stages.iter().filter(|stage| stage.step.name == name).count() {
            0 => format!("{}{name}", self.prefix),
            earlier => format!("{}{name}#{}", self.prefix, earlier + 1),
        }
    }

    /// Fits a step that could come next. It may reuse the work of `alternatives` that were fitted for the
    /// same position on the same rows. A step that corrects for batches then adapts to any reference rows.
    pub fn learn(
        &self,
        step: &Configured<dyn Step>,
        training: &Training,
        alternatives: &[Stage],
    ) -> Result<Stage> {
        let (training, reference) = training.branch(Branch::Step(self.len())).split_reference();
        let is_alike = |other: &&Stage| {
            step.method.reuses().is_some_and(|setting| step.without(setting) == other.step.without(setting))
        };
        self.next_stage(step, training.table().columns(), |on| {
            let own = on.map_or_else(|| training.clone(), |on| training.select(on));
            let learned = match alternatives.iter().find(is_alike) {
                Some(alternative) => step.method.relearn(&own, &alternative.learned),
                None => step.method.learn(&own),
            }?;
            let Some(batched) = step.method.batched() else { return Ok(learned) };
            let learned = learned.dropping_also(self.spent(step, batched, own.table().columns()));
            match reference {
                Some(rows) => {
                    let rows = on.map_or_else(|| rows.clone(), |on| rows.select(on));
                    batched.adapt(&learned, own.table().columns(), &rows)
                }
                None => Ok(learned),
            }
        })
    }

    /// The covariates that leave the table after this step: its batch, and any that is no feature, unless a later
    /// step needs them too.
    fn spent(&self, step: &Configured<dyn Step>, batched: &dyn Batched, own: &Columns) -> Vec<usize> {
        let is_last_use = |name: &&String| self.reserved.iter().filter(|other| other == name).count() < 2;
        let leaving = |name: &String| {
            let mut columns = matching(name, own.names());
            columns.retain(|&column| name == batched.column() || own[column].role() == Role::Covariate);
            columns
        };
        step.method.covariates().iter().filter(is_last_use).flat_map(leaving).collect()
    }

    /// [`Self::learn`] for a step that learns by `streaming`, from summaries alone.
    pub fn learn_from(
        &self,
        step: &Configured<dyn Step>,
        streaming: &dyn Streaming,
        summaries: &Summaries,
    ) -> Result<Stage> {
        self.next_stage(step, summaries.columns(), |on| match on {
            Some(on) => streaming.learn_from(&summaries.select(on)),
            None => streaming.learn_from(summaries),
        })
    }

    fn next_stage(
        &self,
        step: &Configured<dyn Step>,
        columns: &Columns,
        learn: impl FnOnce(Option<&[usize]>) -> Result<Learned>,
    ) -> Result<Stage> {
        let label = self.label(step.name);
        let fit = || {
            on::refuse_reduced("on", &step.settings, columns, self)?;
            let on = on::resolve(step, columns, &self.input, &self.reserved, self)?;
            Stage::fit(step, label.clone(), on, columns, learn)
        };
        fit().map_err(Stage::blame(&label))
    }

    pub fn push(&mut self, stage: impl Into<Arc<Stage>>) {
        let stage = stage.into();
        for name in stage.step.method.covariates() {
            if let Some(at) = self.reserved.iter().position(|reserved| reserved == name) {
                self.reserved.remove(at);
            }
        }
        self.stages.push(stage);
    }

    /// Fits a step and adds it. Returns the training rows after it.
    pub fn extend(&mut self, step: &Configured<dyn Step>, training: &Training) -> Result<Training> {
        let stage = self.learn(step, training, &[])?;
        let advanced = stage.advance(training)?;
        self.push(stage);
        Ok(advanced)
    }
}

/// Rows after these stages, and what the stages found. `needed` marks each stage's input columns
/// that reach the result, unless all are to be taken as doing so.
pub(crate) fn apply(
    stages: &[Arc<Stage>],
    rows: &Table,
    needed: Option<&[Vec<bool>]>,
) -> Result<(Table, Vec<Finding>)> {
    let mut rows = rows.clone();
    let mut findings = Vec::new();
    for (position, stage) in stages.iter().enumerate() {
        findings.extend(stage.inspect(&rows, needed.map(|needed| needed[position].as_slice())));
        rows = stage.apply(&rows)?;
    }
    Ok((rows, findings))
}
