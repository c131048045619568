//! The one fold loop, which serves features in memory and in chunks.

use rayon::prelude::*;

use super::features::{Features, HeldOut};
use super::fit::Fit;
use super::fold::Fold;
use super::job::Job;
use super::memory::InMemory;
use crate::Result;
use crate::kernel::parallel::run_now;
use crate::memory::Reservation;
use crate::pipeline::{Choice, Fitted, TrainingSet};
use crate::split::{FoldId, FoldRows, Splits};
use crate::table::Table;
use crate::training::reserve_summaries;
use crate::warning::Finding;

/// Which checks the fold loop makes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Checks {
    /// Of what each fit's steps and model were given.
    pub fits: bool,
    /// Of each fold's held-out rows against its training rows.
    pub shift: bool,
}

impl Checks {
    pub fn all_if(enabled: bool) -> Self {
        Self { fits: enabled, shift: enabled }
    }
}

/// What is kept of a fold's fit and its held-out rows, and what was found in making that.
type Output<T> = Result<(T, Vec<Finding>)>;

impl Job<'_> {
    /// Fits the folds `ids`, and keeps the `output` of each, which sees its fit, its rows and its held-out features. The folds of one repeat run side by side, and
    /// share their summaries.
    pub(super) async fn fold_loop<F: Features, T: Send>(
        &self,
        features: &F,
        splits: &Splits,
        ids: &[FoldId],
        checks: Checks,
        output: impl AsyncFn(Fitted, &Choice, &FoldRows, &HeldOut<F>) -> Output<T> + Sync,
    ) -> Result<Vec<Fold<T>>> {
        let fold_count = ids.len();
        let mut all = Vec::new();
        let mut kept = Vec::new();
        for ids in ids.chunk_by(|a, b| a.repeat == b.repeat) {
            let split = &splits[ids[0].repeat];
            let _summaries = reserve_summaries(self.cohort.table(), split)?;
            let rows_of = features.divide(split);
            let compare = checks.shift.then(|| features.compare_folds(split, splits.fold_count()));
            let run_fold = async |id: FoldId| -> Result<(Fold<T>, Reservation)> {
                let (training, held_out) = rows_of(id.fold);
                let rows = splits.fold(id);
                let Fit { fitted, choice, inner } = self.fit(&training, Some(&rows)).await?;
                let parameters = fitted.parameters();
                let memory = self.reserve_parameters(&parameters)?;
                let mut of_fit = fitted.findings();
                // Every row that trains at all does so in one of the last two folds, so they stand for all.
                if checks.fits && id.repeat == 0 && id.fold + 2 >= split.len() {
                    of_fit.extend(features.check_fit(&fitted, &training)?);
                }
                let (output, mut findings) = output(fitted, &choice, &rows, &held_out).await?;
                findings.extend(of_fit);
                let mut fold = Fold::new(rows, parameters, output, inner, findings);
                if let Some(compare) = &compare
                    && let Some(shift) = compare(id.fold, &training, &held_out)
                {
                    fold.set_shift(shift);
                }
                Ok((fold, memory))
            };
            let run_and_locate = async |index: usize| {
                run_fold(ids[index]).await.map_err(|error| error.at(splits.locate(ids[index])))
            };
            let (folds, memory): (Vec<_>, Vec<_>) =
                F::Training::try_map(ids.len(), run_and_locate).await?.into_iter().unzip();
            if all.is_empty() {
                self.afford_parameters(&folds[0].parameters, fold_count)?;
            }
            all.extend(folds);
            kept.extend(memory);
        }
        Ok(all)
    }

    /// The loop over every fold, for a caller that needs the held-out cells in memory.
    pub(crate) fn each_fold<T: Send>(
        &self,
        splits: &Splits,
        checks: bool,
        output: &(dyn Fn(Fitted, &Table) -> Output<T> + Sync),
    ) -> Result<Vec<Fold<T>>> {
        let output =
            async |fitted: Fitted, _: &Choice, _: &FoldRows, held_out: &Table| output(fitted, held_out);
        run_now(self.fold_loop(&InMemory(self), splits, &splits.ids(), Checks::all_if(checks), output))
    }

    /// Makes the check for shift on folds that were fitted without it, in other processes.
    pub(super) fn add_shift<T: Send>(&self, splits: &Splits, folds: &mut [Fold<T>]) {
        let features = InMemory(self);
        for (split, folds) in splits.iter().zip(folds.chunks_mut(splits.folds_per_repeat())) {
            let rows_of = features.divide(split);
            let compare = features.compare_folds(split, splits.fold_count());
            folds.par_iter_mut().enumerate().for_each(|(index, fold)| {
                let (training, held_out) = rows_of(index);
                if let Some(shift) = compare(index, &training, &held_out) {
                    fold.set_shift(shift);
                }
            });
        }
    }
}
