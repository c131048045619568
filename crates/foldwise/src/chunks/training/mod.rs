//! Fitting steps and models on training rows that are in chunks.

mod model;
mod reply;

use std::sync::Arc;

use super::bitset::BitSet;
use super::pass::{Question, changed};
use super::scheduler::{Scheduler, try_join_all};
use super::statistic::{Statistic, Total};
use crate::catalog::Configured;
use crate::kernel::random::Seed;
use crate::model::{Model, Outcomes, Predictor, constant_prediction};
use crate::pipeline::{Chain, SavedStep, Scoring, Slot, Spec, Stage, TargetSteps, TrainingSet};
use crate::split::{Rows, Split};
use crate::step::Step;
use crate::summary::{Moments, Tails};
use crate::table::{Column, Table};
use crate::training::{Replay, Summaries, Training};
use crate::words::quoted;
use crate::{Error, Result};

/// Some rows of a table in chunks, after the steps that have been fitted so far. It holds none of their
/// cells: each chunk is sent the steps, and applies them to its own rows.
#[derive(Clone)]
pub(crate) struct ChunkedTraining<'a> {
    scheduler: &'a Scheduler<'a>,
    rows: Arc<BitSet>,
    steps: Vec<SavedStep>,
    /// The steps' output, with no row.
    schema: Table,
    /// Known once the steps on the target have been fitted.
    outcome: Option<OutcomeSummary>,
}

/// All that is kept of the training outcomes.
#[derive(Clone)]
struct OutcomeSummary {
    target_steps: Vec<SavedStep>,
    /// Of the outcomes after those steps.
    transformed: Outcomes,
    /// The constant prediction of the outcomes as they were given.
    baseline: Vec<f64>,
}

impl Spec {
    /// The first step or model that must have all its rows in memory, in the grammar.
    pub(crate) fn needs_memory(&self) -> Option<String> {
        let reads_cells = |step: &&Configured<dyn Step>| {
            // Only a whole column shows in which order its dates are written.
            step.method.traits().takes == crate::step::Takes::Dates
                || (step.method.traits().learns && step.method.streaming().is_none())
        };
        if let Some(step) = self.steps.iter().flat_map(Slot::filled).find(reads_cells) {
            return Some(step.settings.write(step.name, false));
        }
        let model = self.models().find(|model| model.method.objective().is_none())?;
        Some(if model.is_outside() { self.model() } else { model.settings.write(model.name, false) })
    }

    /// Refuses such a step or model, before any pass is made.
    pub(crate) fn check_streams(&self) -> Result<()> {
        self.needs_memory().map_or(Ok(()), |name| Err(cannot_stream(&name)))
    }
}

fn cannot_stream(name: &str) -> Error {
    Error::new(format!("{} cannot learn from a table in chunks", quoted(name)))
        .cure("keep to row-local steps, scalers, impute, onehot and select, with ridge, linear or logistic")
}

impl<'a> ChunkedTraining<'a> {
    /// These `rows`, which ascend, after the leading steps in `chain`. `schema` is those steps' output.
    pub fn new(scheduler: &'a Scheduler<'a>, rows: &[usize], chain: &Chain, schema: &Table) -> Self {
        let rows = Arc::new(BitSet::new(rows));
        Self { scheduler, rows, steps: chain.saved(), schema: schema.clone(), outcome: None }
    }

    pub async fn moments(&self) -> Result<Moments> {
        Ok(self.some_moments(None, None, Statistic::Moments).await?.swap_remove(0))
    }

    pub async fn tails(&self) -> Result<Tails> {
        let Total::Tails(tails) = self.ask(None, None, Statistic::Tails).await? else {
            return Err(changed());
        };
        Ok(tails)
    }

    /// Reads the rows into memory, for the checks on a small sample.
    pub async fn to_table(&self) -> Result<Table> {
        let Total::Cells(cells) = self.ask(None, None, Statistic::Cells).await? else {
            return Err(changed());
        };
        Table::from_columns(self.schema.fields().zip(cells).map(|(field, (numbers, texts))| {
            let column = if field.is_text() { Column::Text(texts) } else { Column::Numbers(numbers) };
            (field.shared_name(), column)
        }))
    }

    /// Runs a step again and again, with a pass for each summary that it asks for, until it finishes.
    async fn fit_step(&self, chain: &Chain, step: &Configured<dyn Step>) -> Result<Stage> {
        if !step.method.traits().learns {
            return chain.learn(step, &Training::plain(self.schema.clone(), None), &[]);
        }
        let streaming = step.method.streaming().ok_or_else(|| cannot_stream(step.name))?;
        let kind = self.outcome.as_ref().map(|outcome| &outcome.transformed.kind);
        let mut replies = Vec::new();
        loop {
            let replay = Arc::new(Replay::new(replies.clone()));
            let summaries =
                Summaries::in_chunks(self.schema.clone(), self.row_count(), kind.cloned(), replay.clone());
            let stage = chain.learn_from(step, streaming, &summaries);
            let Some((columns, request)) = replay.unanswered() else { return stage };
            let reply = self.reply(columns, request, replies.first().map(|first| &**first)).await?;
            replies.push(Arc::new(reply));
        }
    }

    /// Waits for a statistic of these `columns`, or of all.
    async fn ask(
        &self,
        columns: Option<&[usize]>,
        about: Option<&[f64]>,
        statistic: Statistic,
    ) -> Result<Total> {
        let question = Question {
            steps: self.steps.clone(),
            target_steps: self.outcome.as_ref().map_or(Vec::new(), |outcome| outcome.target_steps.clone()),
            columns: columns.filter(|columns| columns.len() < self.schema.width()).map(<[usize]>::to_vec),
            about: about.map(<[f64]>::to_vec),
            statistic,
        };
        self.scheduler.ask(&self.rows, question).await
    }

    async fn some_moments(
        &self,
        columns: Option<&[usize]>,
        about: Option<&[f64]>,
        statistic: Statistic,
    ) -> Result<Vec<Moments>> {
        let Total::Moments(moments) = self.ask(columns, about, statistic).await? else {
            return Err(changed());
        };
        Ok(moments)
    }
}

impl TrainingSet for ChunkedTraining<'_> {
    /// The steps are applied to them only when they are predicted.
    type HeldOut = Arc<BitSet>;

    async fn try_map<T: Send>(count: usize, work: impl AsyncFn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        try_join_all((0..count).map(|item| work(item))).await
    }

    fn row_count(&self) -> usize {
        self.rows.count()
    }

    fn to_rows(&self) -> Rows {
        self.scheduler.rows.take(&self.rows.rows())
    }

    fn schema(&self) -> Table {
        self.schema.clone()
    }

    /// Nothing that learns from chunks makes a random choice.
    fn with_seed(&self, _: Seed) -> Self {
        self.clone()
    }

    fn divide<'s>(&'s self, split: &'s Split) -> impl Fn(usize) -> (Self, Arc<BitSet>) + Sync {
        move |fold| {
            let rows = self.rows.rows();
            let subset = |positions: &[usize]| {
                Arc::new(BitSet::new(&positions.iter().map(|&position| rows[position]).collect::<Vec<_>>()))
            };
            let training =
                Self { rows: subset(&split.training(fold, rows.len())), outcome: None, ..self.clone() };
            (training, subset(&split.held_out[fold]))
        }
    }

    /// The outcomes are in memory, so this takes no pass.
    fn fit_target_steps(&self, steps: &[&Configured<dyn Step>]) -> Result<(Option<TargetSteps>, Self)> {
        let Some(outcome) = self.to_rows().outcome else { return Ok((None, self.clone())) };
        let baseline = constant_prediction(&outcome);
        let given = Training::plain(self.scheduler.table.take_list(self.rows.rows()), Some(outcome));
        let (target_steps, transformed) = TargetSteps::fit(steps, &given)?;
        let outcome = OutcomeSummary {
            target_steps: target_steps.as_ref().map_or(Vec::new(), |steps| steps.chain.saved()),
            transformed: Outcomes::new(transformed.outcome()?),
            baseline,
        };
        Ok((target_steps, Self { outcome: Some(outcome), ..self.clone() }))
    }

    async fn fit_steps(&self, chain: &Chain, alternatives: &[&Configured<dyn Step>]) -> Result<Vec<Stage>> {
        try_join_all(alternatives.iter().map(|step| self.fit_step(chain, step))).await
    }

    fn after(&self, stage: &Stage) -> Result<Self> {
        let mut after = Self { schema: stage.apply(&self.schema)?.settled()?, ..self.clone() };
        after.steps.push(stage.saved());
        Ok(after)
    }

    fn held_out_after(held_out: &Arc<BitSet>, _: &Stage) -> Result<Arc<BitSet>> {
        Ok(held_out.clone())
    }

    fn held_out_for_models(held_out: &Arc<BitSet>) -> Result<Arc<BitSet>> {
        Ok(held_out.clone())
    }

    async fn fit_model(&self, model: &Configured<dyn Model>, place: usize) -> Result<Box<dyn Predictor>> {
        Ok(self.fit_path(model, place..place + 1).await?.swap_remove(0))
    }

    /// Each is fitted by itself. What a sweep would share, their equal questions share.
    async fn try_models<T: Send>(
        &self,
        models: &[&Configured<dyn Model>],
        target_steps: Option<&TargetSteps>,
        held_out: &Arc<BitSet>,
        score: &Scoring<'_, T>,
    ) -> Result<Vec<Vec<T>>> {
        try_join_all(models.iter().map(|model| self.try_path(model, target_steps, held_out, score))).await
    }
}
