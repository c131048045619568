//! Tuning and fitting the pipeline on one training set, in memory or in chunks.

use super::job::Job;
use super::tune::Tuner;
use crate::Result;
use crate::kernel::parallel::run_now;
use crate::kernel::random::{Purpose, Seed};
use crate::pipeline::{Choice, Fitted, TrainingSet};
use crate::split::{FitId, FoldRows, Split};
use crate::training::{Cohort, Training};

/// A fitted pipeline, and how it was chosen.
pub(crate) struct Fit {
    pub fitted: Fitted,
    pub choice: Choice,
    /// The inner folds, as positions among the training rows. There are none without tuning.
    pub inner: Split,
}

impl Job<'_> {
    /// Chooses a candidate by inner folds, if there is a choice, and fits it on all of `training`.
    pub(super) async fn fit(&self, training: &impl TrainingSet, id: FitId) -> Result<Fit> {
        let prefix = &self.setup.prefix;
        let seed = self.seed(id);
        let mut inner = Split::default();
        let mut choice = prefix.spec.choice(0, 0);
        if prefix.spec.is_tuned() {
            let mut random = id.seed(self.design.seed, Purpose::InnerFolds).stream();
            inner = training.to_rows().inner_folds(self.design.inner_folds, &mut random)?;
            choice = self.tuner().choose(training, &inner, seed).await?;
            // Inner folds that the rows did not allow were announced all the same.
            self.setup.progress.tick(self.most_inner_folds() - inner.len());
        }
        let fitted = prefix.fit(&training.with_seed(seed), &choice).await?;
        self.setup.progress.tick(1);
        Ok(Fit { fitted, choice, inner })
    }

    /// [`Self::fit`], for the audits, which work in memory.
    pub fn fit_in_memory(&self, training: &Training, id: FitId) -> Result<Fit> {
        run_now(self.fit(training, id))
    }

    /// The fit that the fold loop would make for one fold of `cohort`. No other fold is fitted.
    pub fn fit_fold(&self, cohort: &Cohort, fold: &FoldRows) -> Result<Fit> {
        self.fit_in_memory(&cohort.folds(&fold.split).training(fold.id.fold), FitId::Fold(fold.id))
    }

    /// The root of the random choices that steps and models make in one fit.
    pub fn seed(&self, id: FitId) -> Seed {
        id.seed(self.design.seed, Purpose::Fit)
    }

    pub(super) fn tuner(&self) -> Tuner<'_> {
        Tuner {
            prefix: &self.setup.prefix,
            metric: self.setup.tune_metric,
            wanted: self.design.inner_folds,
            progress: &self.setup.progress,
        }
    }
}
