//! Fitting a pipeline's steps and model on training rows.

use super::chain::Chain;
use super::choice::{Choice, chosen};
use super::fitted::Fitted;
use super::head::{Head, blame_model};
use super::slot::Slot;
use super::target::Target;
use super::{Spec, on};
use crate::Result;
use crate::model::constant_prediction;
use crate::table::{Columns, Table, Threshold};
use crate::training::Training;

/// A spec whose leading row-local steps are in place. They learn nothing, so all folds share them.
pub(crate) struct Prefix {
    pub spec: Spec,
    pub chain: Chain,
    /// For the models that it fits.
    pub threshold: Threshold,
}

impl Prefix {
    /// Returns the table after those steps too.
    pub fn new(spec: &Spec, table: &Table, threshold: Threshold) -> Result<(Self, Table)> {
        let mut chain = Chain::new(table.columns().clone(), "").reserving(spec.covariates());
        let mut table = table.clone();
        let fixed = spec.steps.iter().take_while(|slot| !slot.is_choice()).flat_map(Slot::filled);
        for step in fixed.take_while(|step| !step.method.traits().learns) {
            // It is shown no rows at all, so it cannot learn even by mistake.
            let stage = chain.learn(step, &Training::plain(table.take(&[]), None), None)?;
            table = stage.apply(&table)?;
            chain.push(stage);
        }
        Ok((Self { spec: spec.clone(), chain, threshold }, table))
    }

    /// The same leading steps, for a spec that starts with them too.
    pub fn with_spec(&self, spec: Spec) -> Self {
        Self { spec, chain: self.chain.clone(), ..*self }
    }

    /// Whether a step that may read the stored cells will want their quantiles.
    pub fn sorts(&self) -> bool {
        self.spec.steps[self.chain.len()..]
            .iter()
            .flat_map(Slot::filled)
            .any(|step| step.method.traits().sorts)
    }

    /// Fits the rest of one candidate on training rows that have been through the leading steps.
    pub fn fit(&self, given: &Training, choice: &Choice) -> Result<Fitted> {
        let (spec, shared) = (&self.spec, self.chain.len());
        let (target, mut training) = Target::fit(chosen(&spec.target, &choice.target), given)?;
        let (mut chain, model) = (self.chain.clone(), &spec.model.options[choice.model]);
        let mut steps = chosen(&spec.steps, &choice.steps).skip(shared).peekable();
        while let Some(step) = steps.next() {
            let stage = chain.learn(step, &training, None)?;
            // A step that learns has checked its training rows, so if nothing follows, its columns are enough.
            let is_unread = model.is_none() && steps.peek().is_none() && step.method.traits().learns;
            training = stage.advance(&if is_unread {
                Training::plain(training.table().take(&[]), None)
            } else {
                training
            })?;
            chain.push(stage);
        }

        let mut head = None;
        if let Some(model) = model {
            let outcome = given.outcome()?;
            on::check_free(&model.settings, training.table().columns(), &chain.input, &chain)
                .map_err(blame_model(model.name))?;
            head = Some(Head {
                predictor: Head::fit(model, &training, choice.place)?,
                model: model.clone(),
                target,
                baseline: constant_prediction(outcome),
                kind: outcome.kind().with_threshold(self.threshold),
            });
        }
        Ok(self.finish(chain, training.table().columns(), head, given.table().rows(), choice))
    }

    /// The pipeline of these steps, whose output is `columns`, with the record of how it was chosen.
    pub fn finish(
        &self,
        chain: Chain,
        columns: &Columns,
        head: Option<Head>,
        rows: usize,
        choice: &Choice,
    ) -> Fitted {
        let (spec, mut fitted) =
            (&self.spec, Fitted::new(chain, self.chain.len(), columns.clone(), head, rows));
        let lists =
            fitted.head.as_ref().filter(|_| spec.model.is_choice()).map(|head| head.predictor.learned());
        fitted.tuning =
            spec.record(choice, &fitted.all_stages().collect::<Vec<_>>(), &lists.unwrap_or_default());
        fitted
    }
}
