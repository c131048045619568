//! Trying every candidate on one inner fold. Candidates share the fits of their common prefix.

use std::collections::HashMap;
use std::sync::Arc;

use super::Prefix;
use super::chain::Chain;
use super::choice::{chosen, combinations, picks};
use super::head::{blame_model, finish, require_readable};
use super::slot::Slot;
use super::stage::Stage;
use super::target::Target;
use crate::Result;
use crate::catalog::Configured;
use crate::kernel::Matrix;
use crate::kernel::parallel::try_map;
use crate::model::Model;
use crate::step::Step;
use crate::table::Table;
use crate::training::Training;

/// What is made of some predictions for the held-out rows, such as their loss.
type Judge<'a, T> = &'a (dyn Fn(Matrix) -> T + Sync);

impl Prefix {
    /// What `judge` makes of each place on each candidate's path, in the order in which they were written.
    pub fn search<T: Send + Clone>(
        &self,
        training: &Training,
        held_out: &Table,
        judge: Judge<'_, T>,
    ) -> Result<Vec<Vec<T>>> {
        let models: Vec<_> = self.spec.models().collect();
        let (sweeps, mut losses) = (sweeps(&models), Vec::new());
        for number in 0..combinations(&self.spec.target) {
            let picks = picks(&self.spec.target, number);
            let (target, training) = Target::fit(chosen(&self.spec.target, &picks), training)?;
            let search = Search { models: &models, sweeps: &sweeps, target: target.as_ref(), judge };
            let start = Progress { chain: self.chain.clone(), training, held_out: held_out.clone() };
            losses.extend(search.steps(&self.spec.steps[self.chain.len()..], start)?);
        }
        Ok(losses)
    }
}

/// The models' positions, gathered where they differ only in a setting whose values share work.
fn sweeps(models: &[&Configured<dyn Model>]) -> Vec<Vec<usize>> {
    let (mut sweeps, mut known) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (position, model) in models.iter().enumerate() {
        let swept = model.method.sweep().map(|sweep| sweep.setting());
        let key = swept
            .filter(|&setting| model.settings.optional_number(setting).is_some())
            .map(|setting| model.without(setting));
        let sweep = key.map_or(sweeps.len(), |key| *known.entry(key).or_insert(sweeps.len()));
        sweeps.resize(sweeps.len().max(sweep + 1), Vec::new());
        sweeps[sweep].push(position);
    }
    sweeps
}

/// The rows after some steps.
#[derive(Clone)]
struct Progress {
    chain: Chain,
    training: Training,
    held_out: Table,
}

impl Progress {
    fn through(mut self, stage: Option<Arc<Stage>>) -> Result<Self> {
        if let Some(stage) = stage {
            (self.training, self.held_out) = (stage.advance(&self.training)?, stage.apply(&self.held_out)?);
            self.chain.push(stage);
        }
        Ok(self)
    }

    /// Fits each option of the next slot.
    fn fit(&self, slot: &Slot<dyn Step>) -> Result<Vec<Option<Arc<Stage>>>> {
        let mut stages: Vec<Option<Arc<Stage>>> = Vec::new();
        for option in &slot.options {
            let fit = |step| self.chain.learn(step, &self.training, stages.last().and_then(Option::as_deref));
            let stage = option.as_ref().map(fit).transpose()?;
            stages.push(stage.map(Arc::new));
        }
        Ok(stages)
    }
}

struct Search<'a, T> {
    models: &'a [&'a Configured<dyn Model>],
    sweeps: &'a [Vec<usize>],
    target: Option<&'a Target>,
    judge: Judge<'a, T>,
}

impl<T: Send + Clone> Search<'_, T> {
    /// It recurses only at a choice, so the limit on candidates bounds its depth.
    fn steps(&self, slots: &[Slot<dyn Step>], mut progress: Progress) -> Result<Vec<Vec<T>>> {
        for (position, slot) in slots.iter().enumerate() {
            let mut stages = progress.fit(slot)?;
            if slot.is_choice() {
                let branch = |pick: usize| {
                    self.steps(&slots[position + 1..], progress.clone().through(stages[pick].clone())?)
                };
                return Ok(try_map(stages.len(), branch)?.concat());
            }
            progress = progress.through(stages.swap_remove(0))?;
        }
        let held_out = progress.held_out.settled()?;
        let tried = try_map(self.sweeps.len(), |sweep| {
            let positions = &self.sweeps[sweep];
            self.sweep(positions, &progress.training, &held_out)
                .map_err(blame_model(self.models[positions[0]].name))
        })?;
        let mut losses = vec![Vec::new(); self.models.len()];
        self.sweeps
            .iter()
            .flatten()
            .zip(tried.into_iter().flatten())
            .for_each(|(&position, path)| losses[position] = path);
        Ok(losses)
    }

    fn sweep(&self, positions: &[usize], training: &Training, held_out: &Table) -> Result<Vec<Vec<T>>> {
        let model = &self.models[positions[0]].method;
        require_readable(model.reads(), training.table(), || training.gaps())?;
        require_readable(model.reads(), held_out, || held_out.gaps())?;
        let judge = |all: Vec<Matrix>| -> Result<Vec<T>> {
            all.into_iter()
                .map(|predicted| Ok((self.judge)(finish(predicted, self.target, held_out)?.0)))
                .collect()
        };
        let Some(sweep) = model.sweep().filter(|_| positions.len() > 1) else {
            return Ok(vec![judge(model.try_path(training, held_out)?)?]);
        };
        let values: Vec<f64> =
            positions.iter().map(|&at| self.models[at].settings.number(sweep.setting())).collect();
        Ok(judge(sweep.try_values(training, held_out, &values)?)?
            .into_iter()
            .map(|loss| vec![loss])
            .collect())
    }
}
