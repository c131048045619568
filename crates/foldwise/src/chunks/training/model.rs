//! Fitting a linear model from sums over chunks, and predicting rows where they lie.

use std::ops::Range;
use std::sync::Arc;

use super::{ChunkedTraining, OutcomeSummary, cannot_stream};
use crate::catalog::Configured;
use crate::chunks::bitset::BitSet;
use crate::chunks::pass::{Question, changed};
use crate::chunks::scheduler::Scheduler;
use crate::chunks::statistic::{Statistic, Total};
use crate::kernel::Matrix;
use crate::message::Key;
use crate::model::{Model, Predictor};
use crate::pipeline::{Head, SavedStep, Scoring, TargetSteps, blame_model, require_readable};
use crate::split::no_target;
use crate::table::Gaps;
use crate::warning::Finding;
use crate::words::quoted;
use crate::{Error, Result};

impl ChunkedTraining<'_> {
    fn outcome(&self) -> Result<&OutcomeSummary> {
        self.outcome.as_ref().ok_or_else(no_target)
    }

    /// Fits a model at these places on its path.
    pub(super) async fn fit_path(
        &self,
        model: &Configured<dyn Model>,
        places: Range<usize>,
    ) -> Result<Vec<Box<dyn Predictor>>> {
        let objective = model.method.objective().ok_or_else(|| cannot_stream(model.name))?;
        let outcomes = &self.outcome()?.transformed;
        let moments = self.moments().await?;
        let fit = async {
            require_readable(model.method.reads(), &self.schema, Gaps::default)?;
            if let Some(column) = moments.count.iter().position(|&count| count < outcomes.rows as f64) {
                let name = quoted(self.schema.columns()[column].name());
                return Err(Error::new(format!("column {name} has missing values"))
                    .cure(message!("add `impute` to {}", Key::Steps)));
            }
            let summing = objective.summing(&self.schema, &moments, outcomes, places)?;
            let size = (summing.numbers() * size_of::<f64>() as f64) as usize;
            let _reservation = self.scheduler.reserve(size, "its sums").await?;
            let add_up = async |sum| match self.ask(None, None, Statistic::Sum(sum)).await? {
                Total::Summed(total) => Ok(total),
                _ => Err(changed()),
            };
            summing.fit(add_up).await
        };
        fit.await.map_err(blame_model(model.name))
    }

    /// The `score` of a model's predictions at each place on its path. One pass predicts as many places as
    /// the memory budget allows.
    pub(super) async fn try_path<T>(
        &self,
        model: &Configured<dyn Model>,
        target_steps: Option<&TargetSteps>,
        held_out: &Arc<BitSet>,
        score: &Scoring<'_, T>,
    ) -> Result<Vec<T>> {
        let outcome = self.outcome()?;
        let kind = &outcome.transformed.kind;
        let head = |predictor: Box<dyn Predictor>| Head {
            model: model.clone(),
            predictor: predictor.into(),
            target: target_steps.cloned(),
            baseline: outcome.baseline.clone(),
            kaplan_meier: None,
            kind: kind.clone(),
            decision: Default::default(),
        };
        let heads: Vec<Head> =
            self.fit_path(model, 0..model.method.places()).await?.into_iter().map(head).collect();
        // The predictions are gathered in a list that grows by doubling, and so can take twice their size.
        let size_of_each = 2 * size_of::<f64>() * held_out.count() * kind.outputs();
        let mut scores = Vec::new();
        for heads in heads.chunks((self.scheduler.budget() / size_of_each).max(1)) {
            let _reservation =
                self.scheduler.reserve(size_of_each * heads.len(), "an inner fold's predictions").await?;
            let (predicted, _) = self.scheduler.predict(held_out, self.steps.clone(), heads).await?;
            scores.extend(predicted.into_iter().map(score.keep));
        }
        Ok(scores)
    }
}

impl Scheduler<'_> {
    /// What each of `heads` predicts for some rows after `steps`, and what was found on the way.
    pub async fn predict(
        &self,
        rows: &Arc<BitSet>,
        steps: Vec<SavedStep>,
        heads: &[Head],
    ) -> Result<(Vec<Matrix>, Vec<Finding>)> {
        let statistic = Statistic::Predictions(heads.iter().map(Head::saved).collect::<Result<_>>()?);
        let question = Question { steps, target_steps: Vec::new(), columns: None, about: None, statistic };
        let Total::Predictions(all, findings) = self.ask(rows, question).await? else {
            return Err(changed());
        };
        let matrix = |cells: Vec<f64>| Matrix::new(rows.count(), cells.len() / rows.count(), cells);
        Ok((all.into_iter().map(matrix).collect(), findings))
    }
}
