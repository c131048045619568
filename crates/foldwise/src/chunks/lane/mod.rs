//! Some rows of a table in chunks, after the steps that have been fitted so far.

mod reply;

use std::ops::Range;
use std::sync::Arc;

use super::pass::{Question, changed};
use super::want::{Total, Want};
use super::{Marks, Rounds};
use crate::catalog::Configured;
use crate::kernel::Matrix;
use crate::message::Key;
use crate::model::{Model, Outcomes, constant_prediction};
use crate::pipeline::{Chain, Head, Prefix, Target, blame_model, require_readable};
use crate::step::Step;
use crate::summary::{Moments, Tails};
use crate::table::{Column, Gaps, Outcome, Table, Threshold};
use crate::training::{Far, Training};
use crate::warning::Finding;
use crate::words::quoted;
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct Lane<'a> {
    rounds: &'a Rounds<'a>,
    marks: Arc<Marks>,
    pub chain: Chain,
    /// The steps' output, with no row.
    pub output: Table,
    taught: Option<Taught>,
    threshold: Threshold,
}

/// What is kept of the training outcomes.
#[derive(Clone)]
struct Taught {
    target: Option<Target>,
    /// After the steps on the target.
    outcomes: Outcomes,
    /// With no row.
    outcome: Outcome,
    baseline: Vec<f64>,
}

impl<'a> Lane<'a> {
    /// `output` is that of the leading steps.
    pub fn new(rounds: &'a Rounds<'a>, marks: Arc<Marks>, prefix: &Prefix, output: &Table) -> Self {
        Self {
            rounds,
            marks,
            chain: prefix.chain.clone(),
            output: output.clone(),
            taught: None,
            threshold: prefix.threshold,
        }
    }

    pub fn rows(&self) -> usize {
        self.marks.count()
    }

    /// Gives it the outcomes of its rows, from those of all, and fits the steps on them.
    pub fn teach<'s>(
        &mut self,
        all: &Outcome,
        steps: impl Iterator<Item = &'s Configured<dyn Step>>,
    ) -> Result<()> {
        let rows = self.marks.rows();
        let given = all.take(&rows);
        let (target, training) =
            Target::fit(steps, &Training::plain(self.rounds.rows.take(&rows), Some(given.clone())))?;
        let (outcomes, outcome) = (Outcomes::new(training.outcome()?), given.take(&[]));
        self.taught = Some(Taught { target, outcomes, outcome, baseline: constant_prediction(&given) });
        Ok(())
    }

    /// Fits a step, and adds it.
    pub async fn learn(&mut self, step: &Configured<dyn Step>) -> Result<()> {
        let mut replies = Vec::new();
        let stage = loop {
            let far = Arc::new(Far::new(self.rows(), replies.clone()));
            let outcome = self.taught.as_ref().map(|taught| taught.outcome.clone());
            let attempt =
                self.chain.learn(step, &Training::far(self.output.clone(), outcome, far.clone()), None);
            let Some((columns, ask)) = far.open() else { break attempt? };
            replies.push(Arc::new(self.reply(columns, ask, replies.first().map(|first| &**first)).await?));
        };
        self.output = stage.apply(&self.output)?.settled()?;
        self.chain.push(stage);
        Ok(())
    }

    /// Fits a model at these places on its path.
    pub async fn fit(&self, model: &Configured<dyn Model>, places: Range<usize>) -> Result<Vec<Head>> {
        let (Some(objective), Some(taught)) = (model.method.objective(), &self.taught) else {
            return Err(blame_model(model.name)(Error::new("it cannot learn from chunks")));
        };
        let moments = self.moments().await?;
        let fit = async {
            require_readable(model.method.reads(), &self.output, Gaps::default)?;
            if let Some(column) = moments.count.iter().position(|&count| count < taught.outcomes.rows as f64)
            {
                return Err(Error::new(format!(
                    "column {} has missing values",
                    quoted(self.output.columns()[column].name())
                ))
                .cure(message!("add `impute` to {}", Key::Steps)));
            }
            // Besides the total, there are the last one, a factor, and a few that are being added up.
            let side = objective.side(self.output.width(), &taught.outcomes);
            let _room = self
                .rounds
                .reserve(side.saturating_pow(2).saturating_mul(6 * size_of::<f64>()), "its sums")
                .await?;
            let add_up = async |sum| match self.ask(None, None, Want::Sum(sum)).await? {
                Total::Sum(total) => Ok(total),
                _ => Err(changed()),
            };
            objective.fit((&moments, &taught.outcomes), places, add_up).await
        };
        let head = |predictor| Head {
            model: model.clone(),
            predictor,
            target: taught.target.clone(),
            baseline: taught.baseline.clone(),
            kind: taught.outcome.kind().with_threshold(self.threshold),
        };
        Ok(fit.await.map_err(blame_model(model.name))?.into_iter().map(head).collect())
    }

    /// What each of `heads` predicts for other rows, after this lane's steps, and what was found on the way.
    pub async fn predict(&self, rows: &Arc<Marks>, heads: &[Head]) -> Result<(Vec<Matrix>, Vec<Finding>)> {
        let want = Want::Predictions(heads.iter().map(Head::saved).collect::<Result<_>>()?);
        let question = Question { target_steps: Vec::new(), ..self.question(None, None, want) };
        let Total::Predictions(all, findings) = self.rounds.ask(rows, question).await? else {
            return Err(changed());
        };
        let matrix = |cells: Vec<f64>| Matrix::new(rows.count(), cells.len() / rows.count(), cells);
        Ok((all.into_iter().map(matrix).collect(), findings))
    }

    pub async fn moments(&self) -> Result<Moments> {
        Ok(self.some_moments(None, None, Want::Moments).await?.swap_remove(0))
    }

    pub async fn tails(&self) -> Result<Tails> {
        let Total::Tails(tails) = self.ask(None, None, Want::Tails).await? else { return Err(changed()) };
        Ok(tails)
    }

    /// The rows themselves, which had better be few.
    pub async fn table(&self) -> Result<Table> {
        let Total::Cells(cells) = self.ask(None, None, Want::Cells).await? else { return Err(changed()) };
        Table::from_columns(self.output.fields().zip(cells).map(|(field, (numbers, texts))| {
            (
                field.shared_name(),
                if field.is_text() { Column::Text(texts) } else { Column::Numbers(numbers) },
            )
        }))
    }

    fn question(&self, columns: Option<&[usize]>, about: Option<&[f64]>, want: Want) -> Question {
        let target = self.taught.as_ref().and_then(|taught| taught.target.as_ref());
        Question {
            steps: self.chain.saved(),
            target_steps: target.map_or(Vec::new(), |target| target.chain.saved()),
            columns: columns.filter(|columns| columns.len() < self.output.width()).map(<[usize]>::to_vec),
            about: about.map(<[f64]>::to_vec),
            want,
        }
    }

    async fn ask(&self, columns: Option<&[usize]>, about: Option<&[f64]>, want: Want) -> Result<Total> {
        self.rounds.ask(&self.marks, self.question(columns, about, want)).await
    }

    async fn some_moments(
        &self,
        columns: Option<&[usize]>,
        about: Option<&[f64]>,
        want: Want,
    ) -> Result<Vec<Moments>> {
        let Total::Moments(moments) = self.ask(columns, about, want).await? else { return Err(changed()) };
        Ok(moments)
    }
}
