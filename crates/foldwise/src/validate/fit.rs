//! Tuning and fitting the pipeline on one training set, in memory or in chunks.

use super::job::Job;
use super::tune::{Search, Tuner};
use crate::Result;
use crate::kernel::parallel::run_now;
use crate::kernel::random::{Purpose, Seed};
use crate::pipeline::{Choice, Decision, Fitted, TrainingSet};
use crate::split::{FitId, FoldRows, Inner, Rows, Split};
use crate::training::{Cohort, Training};

/// A fitted pipeline, and how it was chosen.
pub(crate) struct Fit {
    pub fitted: Fitted,
    pub choice: Choice,
    /// The inner folds, as positions among the training rows. There are none if nothing needed them.
    pub inner: Split,
}

fn fit_id(fold: Option<&FoldRows>) -> FitId {
    fold.map_or(FitId::Final, |fold| FitId::Fold(fold.id))
}

impl Job<'_> {
    /// Chooses a candidate by inner folds, if there is a choice, and fits it on all of `training`. Those are
    /// the training rows of `fold`, or without one, all rows.
    pub(super) async fn fit(&self, training: &impl TrainingSet, fold: Option<&FoldRows>) -> Result<Fit> {
        let prefix = &self.setup.prefix;
        let mut inner = Split::default();
        let mut chosen = (prefix.spec.choice(0, 0), Decision::default());
        let _workspace = training.reserve_fit()?;
        if prefix.spec.has_inner_folds() {
            let (tuner, search) = self.search(training, fold).await?;
            chosen = tuner.choose(&search)?;
            inner = search.inner;
            self.setup.progress.skip_inner_folds(inner.len());
        }
        let (choice, decision) = chosen;
        let fitted =
            prefix.fit(&training.with_seed(self.seed(fit_id(fold))), &choice).await?.deciding(decision)?;
        let fitted = fitted.chosen_by(&prefix.spec, training, &inner);
        self.setup.progress.tick(1);
        Ok(Fit { fitted, choice, inner })
    }

    /// Draws the inner folds of `training`, and tries every candidate on them.
    pub(crate) async fn search(
        &self,
        training: &impl TrainingSet,
        fold: Option<&FoldRows>,
    ) -> Result<(Tuner<'_>, Search)> {
        let (inner, wanted) = self.inner_folds(&training.to_rows(), fit_id(fold), fold)?;
        let tuner = self.tuner(wanted);
        let search = tuner.search(training, inner, self.seed(fit_id(fold))).await?;
        Ok((tuner, search))
    }

    /// The inner folds of some training rows, and the number that there would be if the rows allowed.
    fn inner_folds(&self, rows: &Rows, id: FitId, fold: Option<&FoldRows>) -> Result<(Split, usize)> {
        let outer = match (self.design.inner, fold) {
            (Inner::Drawn(wanted), _) => {
                let mut random = id.seed(self.design.seed, Purpose::InnerFolds).stream();
                return Ok((rows.inner_folds(wanted, &mut random)?, wanted));
            }
            (Inner::Outer, Some(fold)) => fold.other_folds(),
            (Inner::Outer, None) => self.first_split()?,
        };
        let wanted = outer.len();
        Ok((rows.trainable(outer)?, wanted))
    }

    /// [`Self::fit`], for the audits, which work in memory.
    pub fn fit_in_memory(&self, training: &Training, fold: Option<&FoldRows>) -> Result<Fit> {
        run_now(self.fit(training, fold))
    }

    /// The fit that the fold loop would make for one fold of `cohort`. No other fold is fitted.
    pub fn fit_fold(&self, cohort: &Cohort, fold: &FoldRows) -> Result<Fit> {
        let training = cohort.folds(&fold.split).training(fold.id.fold);
        self.fit_in_memory(&training, Some(fold))
    }

    /// The root of the random choices that steps and models make in one fit.
    pub fn seed(&self, id: FitId) -> Seed {
        id.seed(self.design.seed, Purpose::Fit)
    }

    pub(super) fn tuner(&self, wanted: usize) -> Tuner<'_> {
        Tuner {
            prefix: &self.setup.prefix,
            metric: self.setup.tune_metric,
            rule: self.study.tune_rule,
            table: self.cohort.table(),
            wanted,
            rules: self.study.rules,
            progress: &self.setup.progress,
        }
    }
}
