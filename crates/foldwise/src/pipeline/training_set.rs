//! What fitting and searching need of training rows, whether those are in memory or in chunks.

use super::chain::Chain;
use super::stage::Stage;
use super::target::TargetSteps;
use crate::Result;
use crate::catalog::Configured;
use crate::kernel::Matrix;
use crate::kernel::random::Seed;
use crate::memory::Reservation;
use crate::model::{Model, Predictor};
use crate::split::{Rows, Split};
use crate::step::Step;
use crate::table::Table;

/// What a search does with each candidate's predictions for the held-out rows.
pub(crate) struct Scoring<'a, T> {
    /// Gives what is kept of them, such as their loss.
    pub keep: &'a (dyn Fn(Matrix) -> T + Sync),
    /// Whether it can do with a survival model's risks alone, which cost less than its curves and ranks.
    pub risks_suffice: bool,
}

/// Training rows, after the steps that have been fitted so far. Cloning copies no cell.
///
/// A method is `async` if in chunks it waits for a pass over the table. In memory nothing ever waits, so
/// the same code runs there as ordinary calls.
pub(crate) trait TrainingSet: Clone + Send + Sync {
    /// The features of rows that are held out from it.
    type HeldOut: Clone + Send + Sync;

    /// Does `work` on `0..count` side by side: on threads in memory, and sharing passes in chunks.
    async fn try_map<T: Send>(count: usize, work: impl AsyncFn(usize) -> Result<T> + Sync) -> Result<Vec<T>>;

    fn row_count(&self) -> usize;

    /// Their outcomes, groups and times. In chunks this copies them, so do not keep it across an `await`.
    fn to_rows(&self) -> Rows;

    /// Their columns, as a table with no row.
    fn schema(&self) -> Table;

    /// The same rows, with this root for the random choices of a fit.
    fn with_seed(&self, seed: Seed) -> Self;

    /// Sets aside the memory that any fit on them takes, whatever its steps and model. In chunks the scheduler
    /// sees to memory instead.
    fn reserve_fit(&self) -> Result<Reservation> {
        Ok(Reservation::default())
    }

    /// The same for what the inner folds of `split` share.
    fn reserve_division(&self, _split: &Split) -> Result<Reservation> {
        Ok(Reservation::default())
    }

    /// Divides them again. The function gives each inner fold's training rows and held-out rows.
    fn divide<'s>(&'s self, split: &'s Split) -> impl Fn(usize) -> (Self, Self::HeldOut) + Sync;

    /// The features of some of them, to be predicted as held-out rows are. Chunks cannot give them.
    fn features_of(&self, _rows: &[usize]) -> Option<Self::HeldOut> {
        None
    }

    /// Fits the steps on the target, if there are any. Returns the rows with their outcomes transformed too.
    fn fit_target_steps(&self, steps: &[&Configured<dyn Step>]) -> Result<(Option<TargetSteps>, Self)>;

    /// Fits each of some `alternatives` as the next step after `chain`.
    async fn fit_steps(&self, chain: &Chain, alternatives: &[&Configured<dyn Step>]) -> Result<Vec<Stage>>;

    /// The rows after a step that was fitted on them.
    fn after(&self, stage: &Stage) -> Result<Self>;

    /// Held-out rows after such a step.
    fn held_out_after(held_out: &Self::HeldOut, stage: &Stage) -> Result<Self::HeldOut>;

    /// Held-out rows after the last step, made ready for many models to read.
    fn held_out_for_models(held_out: &Self::HeldOut) -> Result<Self::HeldOut>;

    /// Fits a model at one place on its path.
    async fn fit_model(&self, model: &Configured<dyn Model>, place: usize) -> Result<Box<dyn Predictor>>;

    /// For each of `models`, the `score` of its predictions at each place on its path. If there are several,
    /// they differ only in the setting that they can sweep.
    async fn try_models<T: Send>(
        &self,
        models: &[&Configured<dyn Model>],
        target_steps: Option<&TargetSteps>,
        held_out: &Self::HeldOut,
        score: &Scoring<'_, T>,
    ) -> Result<Vec<Vec<T>>>;
}
