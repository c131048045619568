//! Fitting steps and models on training rows that are in memory.

use super::chain::Chain;
use super::head::{blame_model, finish, require_readable};
use super::stage::Stage;
use super::target::TargetSteps;
use super::training_set::{Scoring, TrainingSet};
use crate::Result;
use crate::catalog::Configured;
use crate::kernel::Matrix;
use crate::kernel::parallel::run_now;
use crate::kernel::random::Seed;
use crate::memory::{self, Reservation};
use crate::model::{Model, Predictor, with_survival};
use crate::split::{Rows, Split};
use crate::step::Step;
use crate::table::Table;
use crate::training::{Training, reserve_summaries};

impl TrainingSet for Training {
    type HeldOut = Table;

    async fn try_map<T: Send>(count: usize, work: impl AsyncFn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        // As a trait object, so that rayon's machinery is compiled once for each type of result.
        memory::try_map(count, &|item| run_now(work(item)))
    }

    fn row_count(&self) -> usize {
        self.rows().len()
    }

    fn to_rows(&self) -> Rows {
        self.rows().clone()
    }

    fn schema(&self) -> Table {
        self.table().take(&[])
    }

    fn with_seed(&self, seed: Seed) -> Self {
        self.seeded(seed)
    }

    fn reserve_fit(&self) -> Result<Reservation> {
        // The lists of the rows, and the columns' moments. Each step then adds a few numbers to each column.
        let (rows, width) = (self.table().rows() as f64, self.table().width() as f64);
        let least = self.table().reserve_for("one fit", 2.0 * rows + 5.0 * width, "use fewer features")?;
        Ok(least.with_scratch(2.0 * rows + 10.0 * width))
    }

    fn reserve_division(&self, split: &Split) -> Result<Reservation> {
        reserve_summaries(self.table(), split)
    }

    fn divide<'s>(&'s self, split: &'s Split) -> impl Fn(usize) -> (Self, Table) + Sync {
        let folds = self.folds(split);
        move |fold| (folds.training(fold), folds.held_out(fold))
    }

    fn features_of(&self, rows: &[usize]) -> Option<Table> {
        Some(self.table().take(rows))
    }

    fn fit_target_steps(&self, steps: &[&Configured<dyn Step>]) -> Result<(Option<TargetSteps>, Self)> {
        TargetSteps::fit(steps, self)
    }

    /// In turn, and the largest first, so that the others can reuse its work.
    async fn fit_steps(&self, chain: &Chain, alternatives: &[&Configured<dyn Step>]) -> Result<Vec<Stage>> {
        let size = |&at: &usize| {
            let step = alternatives[at];
            step.method.reuses().and_then(|setting| step.settings.optional_number(setting)).unwrap_or(0.0)
        };
        let mut order = Vec::from_iter(0..alternatives.len());
        order.sort_by(|a, b| size(b).total_cmp(&size(a)));
        let mut stages = Vec::new();
        for &at in &order {
            stages.push(chain.learn(alternatives[at], self, &stages)?);
        }
        let mut numbered: Vec<_> = order.into_iter().zip(stages).collect();
        numbered.sort_by_key(|(at, _)| *at);
        Ok(numbered.into_iter().map(|(_, stage)| stage).collect())
    }

    fn after(&self, stage: &Stage) -> Result<Self> {
        stage.advance(self)
    }

    fn held_out_after(held_out: &Table, stage: &Stage) -> Result<Table> {
        stage.apply(held_out)
    }

    fn held_out_for_models(held_out: &Table) -> Result<Table> {
        held_out.settled()
    }

    async fn fit_model(&self, model: &Configured<dyn Model>, place: usize) -> Result<Box<dyn Predictor>> {
        let fit = || {
            require_readable(model.method.reads(), self.table(), || self.gaps())?;
            Ok(model.method.fit(self, place..place + 1)?.swap_remove(0))
        };
        fit().map_err(blame_model(model.name))
    }

    async fn try_models<T: Send>(
        &self,
        models: &[&Configured<dyn Model>],
        target_steps: Option<&TargetSteps>,
        held_out: &Table,
        score: &Scoring<'_, T>,
    ) -> Result<Vec<Vec<T>>> {
        let score_one = |predicted| Ok((score.keep)(finish(predicted, target_steps, held_out)?.0));
        let score_path = |path: Vec<Matrix>| path.into_iter().map(score_one).collect();
        let trials = models.len() * models[0].method.places();
        let kind = self.outcome()?.kind();
        let risks_only = kind.horizons().is_some() && score.risks_suffice;
        let predictions =
            (trials * held_out.rows()) as f64 * if risks_only { 1.0 } else { kind.outputs() as f64 };
        let _memory =
            held_out.reserve_for("the candidates' predictions", predictions, "try fewer candidates")?;
        predict_paths(models, self, held_out, kind.horizons().is_some() && !risks_only)
            .and_then(|paths| paths.into_iter().map(score_path).collect())
            .map_err(blame_model(models[0].name))
    }
}

/// Each model's predictions at each place on its path, by one sweep if there are several models.
fn predict_paths(
    models: &[&Configured<dyn Model>],
    training: &Training,
    held_out: &Table,
    with_curves: bool,
) -> Result<Vec<Vec<Matrix>>> {
    let model = &models[0].method;
    require_readable(model.reads(), training.table(), || training.gaps())?;
    require_readable(model.reads(), held_out, || held_out.gaps())?;
    if with_curves {
        let kind = training.outcome()?.kind();
        let predict =
            |fit: Box<dyn Predictor>| Ok(with_survival(&*fit, held_out, fit.predict(held_out)?, kind));
        let path = |model: &&Configured<dyn Model>| {
            model.method.fit(training, 0..model.method.places())?.into_iter().map(predict).collect()
        };
        return models.iter().map(path).collect();
    }
    let Some(sweep) = model.sweep().filter(|_| models.len() > 1) else {
        return Ok(vec![model.try_path(training, held_out)?]);
    };
    let values: Vec<f64> = models.iter().map(|model| model.settings.number(sweep.setting())).collect();
    Ok(sweep.try_values(training, held_out, &values)?.into_iter().map(|predicted| vec![predicted]).collect())
}
