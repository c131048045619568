//! Trying every candidate on one inner fold. Candidates share the fits of their common prefix.

use std::collections::HashMap;
use std::sync::Arc;

use super::chain::Chain;
use super::choice::{chosen, combinations, picks};
use super::fit::Prefix;
use super::head::blame_model;
use super::on::refuse_text_covariate;
use super::slot::Slot;
use super::stage::Stage;
use super::target::TargetSteps;
use super::training_set::{Scoring, TrainingSet};
use crate::Result;
use crate::catalog::Configured;
use crate::model::Model;
use crate::step::Step;

impl Prefix {
    /// For each candidate, in the order in which they were written, the `score` of its predictions at each
    /// place on its path.
    pub async fn search<S: TrainingSet, T: Send>(
        &self,
        training: &S,
        held_out: &S::HeldOut,
        score: &Scoring<'_, T>,
    ) -> Result<Vec<Vec<T>>> {
        let spec = &self.spec;
        let sweeps = sweeps(spec.models());
        let with_target_steps = async |number: usize| {
            let picks = picks(&spec.target, number);
            let steps: Vec<_> = chosen(&spec.target, &picks).collect();
            let (target_steps, training) = training.fit_target_steps(&steps)?;
            let search = Search { sweeps: &sweeps, target_steps: target_steps.as_ref(), score };
            let root = Node { chain: self.chain.clone(), training, held_out: held_out.clone() };
            search.below(root, &spec.steps[self.chain.len()..]).await
        };
        let scores = S::try_map(combinations(&spec.target), with_target_steps).await?;
        Ok(scores.into_iter().flatten().collect())
    }
}

/// Models that differ only in a setting whose values share work, or else a single model.
#[derive(Default)]
struct Sweep<'a> {
    models: Vec<&'a Configured<dyn Model>>,
    /// Their positions among all the models.
    positions: Vec<usize>,
}

fn sweeps<'a>(models: impl Iterator<Item = &'a Configured<dyn Model>>) -> Vec<Sweep<'a>> {
    let mut sweeps: Vec<Sweep<'a>> = Vec::new();
    let mut by_other_settings = HashMap::new();
    for (position, model) in models.enumerate() {
        let swept = model.method.sweep().map(|sweep| sweep.setting());
        let index = match swept.filter(|&setting| model.settings.optional_number(setting).is_some()) {
            Some(setting) => *by_other_settings.entry(model.without(setting)).or_insert(sweeps.len()),
            None => sweeps.len(),
        };
        if index == sweeps.len() {
            sweeps.push(Sweep::default());
        }
        sweeps[index].models.push(model);
        sweeps[index].positions.push(position);
    }
    sweeps
}

/// A node in the tree of candidates: some fitted steps, and the rows after them.
#[derive(Clone)]
struct Node<S: TrainingSet> {
    chain: Chain,
    training: S,
    held_out: S::HeldOut,
}

impl<S: TrainingSet> Node<S> {
    /// Fits each option of the next slot. The option `none` has no stage.
    async fn fit(&self, slot: &Slot<dyn Step>) -> Result<Vec<Option<Arc<Stage>>>> {
        let steps: Vec<_> = slot.filled().collect();
        let mut stages = self.training.fit_steps(&self.chain, &steps).await?.into_iter().map(Arc::new);
        Ok(slot.options.iter().map(|option| option.as_ref().and_then(|_| stages.next())).collect())
    }

    fn after(mut self, stage: Option<Arc<Stage>>) -> Result<Self> {
        if let Some(stage) = stage {
            self.training = self.training.after(&stage)?;
            self.held_out = S::held_out_after(&self.held_out, &stage)?;
            self.chain.push(stage);
        }
        Ok(self)
    }
}

struct Search<'a, T> {
    sweeps: &'a [Sweep<'a>],
    target_steps: Option<&'a TargetSteps>,
    score: &'a Scoring<'a, T>,
}

impl<T: Send> Search<'_, T> {
    /// The scores of every candidate that goes on from `node` through `slots`. It recurses only at a choice,
    /// so the limit on candidates bounds its depth.
    async fn below<S: TrainingSet>(
        &self,
        mut node: Node<S>,
        slots: &[Slot<dyn Step>],
    ) -> Result<Vec<Vec<T>>> {
        for (position, slot) in slots.iter().enumerate() {
            let mut stages = node.fit(slot).await?;
            if slot.is_choice() {
                let branch = async |option: usize| {
                    let child = node.clone().after(stages[option].clone())?;
                    Box::pin(self.below(child, &slots[position + 1..])).await
                };
                return Ok(S::try_map(stages.len(), branch).await?.into_iter().flatten().collect());
            }
            node = node.after(stages.swap_remove(0))?;
        }
        self.try_models(&node).await
    }

    /// The scores of every model after the last step, in the order in which they were written.
    async fn try_models<S: TrainingSet>(&self, node: &Node<S>) -> Result<Vec<Vec<T>>> {
        let held_out = match self.sweeps.len() {
            1 => node.held_out.clone(),
            _ => S::held_out_for_models(&node.held_out)?,
        };
        let try_sweep = async |sweep: usize| {
            let model = self.sweeps[sweep].models[0];
            refuse_text_covariate(model, node.training.schema().columns(), &node.chain)
                .map_err(blame_model(model.name))?;
            node.training
                .try_models(&self.sweeps[sweep].models, self.target_steps, &held_out, self.score)
                .await
        };
        let by_sweep = S::try_map(self.sweeps.len(), try_sweep).await?;
        let positions = self.sweeps.iter().flat_map(|sweep| &sweep.positions);
        let mut scores: Vec<Vec<T>> = positions.clone().map(|_| Vec::new()).collect();
        for (&position, path) in positions.zip(by_sweep.into_iter().flatten()) {
            scores[position] = path;
        }
        Ok(scores)
    }
}
