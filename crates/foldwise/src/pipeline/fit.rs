//! Fitting a pipeline's steps and model on training rows.

use super::chain::Chain;
use super::choice::{Choice, chosen};
use super::decision::Decision;
use super::fitted::Fitted;
use super::head::{Head, blame_model};
use super::slot::Slot;

use super::training_set::TrainingSet;
use super::{Spec, on};
use crate::Result;
use crate::learned::Learned;
use crate::model::constant_prediction;
use crate::survival::RiskSets;
use crate::table::{Table, Threshold};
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
            let stage = chain.learn(step, &Training::plain(table.take(&[]), None), &[])?;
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
    pub async fn fit(&self, given: &impl TrainingSet, choice: &Choice) -> Result<Fitted> {
        let spec = &self.spec;
        let model = spec.model.options[choice.model].as_ref();
        let on_target: Vec<_> = chosen(&spec.target, &choice.target).collect();
        let (target, mut training) = given.fit_target_steps(&on_target)?;

        let mut chain = self.chain.clone();
        let mut output = None;
        let mut steps = chosen(&spec.steps, &choice.steps).skip(chain.len()).peekable();
        while let Some(step) = steps.next() {
            let stage = training.fit_steps(&chain, &[step]).await?.swap_remove(0);
            // A step that learns has already checked its training rows. If nothing will read its output, only
            // the output's columns are worked out.
            if model.is_none() && steps.peek().is_none() && step.method.traits().learns {
                output = Some(stage.apply(&training.schema())?);
            } else {
                training = training.after(&stage)?;
            }
            chain.push(stage);
        }
        let columns = output.unwrap_or_else(|| training.schema()).columns().clone();

        let mut head = None;
        if let Some(model) = model {
            on::check_free(&model.settings, &columns, &chain.input, &chain)
                .map_err(blame_model(model.name))?;
            on::refuse_text_covariate(model, &columns, &chain).map_err(blame_model(model.name))?;
            let predictor = training.fit_model(model, choice.place).await?;
            let rows = given.to_rows();
            let outcome = rows.require_outcome()?;
            head = Some(Head {
                model: model.clone(),
                predictor: predictor.into(),
                target,
                baseline: constant_prediction(outcome),
                kaplan_meier: outcome.events().map(|_| RiskSets::of(outcome).kaplan_meier()),
                kind: outcome.kind().with_threshold(self.threshold),
                decision: Decision::default(),
            });
        }

        let listed_by_model = match &head {
            Some(head) if spec.model.is_choice() => head.predictor.learned(),
            _ => Learned::default(),
        };
        let mut fitted = Fitted::new(chain, self.chain.len(), columns, head, given.row_count());
        fitted.tuning = spec.record(choice, &fitted.all_stages().collect::<Vec<_>>(), &listed_by_model);
        Ok(fitted)
    }
}
