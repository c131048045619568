//! A study's features in chunks.

use std::sync::Arc;

use super::features::Features;
use super::fit::Fit;
use super::job::Job;
use crate::checks::{self, Evidence};
use crate::chunks::{BitSet, ChunkedTraining, Chunks, Scheduler};
use crate::message::Key;
use crate::pipeline::{Fitted, Predictions};
use crate::shift::{Reference, Shift};
use crate::split::{Design, FoldRows, Groups, Split, Splits};
use crate::table::Table;
use crate::training::Training;
use crate::warning::{Finding, Warning};
use crate::words::thousands;
use crate::{Error, Result};

/// Every fold takes its own summary of every chunk, so their number is limited.
const MOST_FOLDS: usize = 1_000;
/// The checks on features look at a sample of at most these sizes.
const SAMPLE_ROWS: usize = 4_000;
const SAMPLE_CELLS: usize = 500_000;

pub(super) struct InChunks<'a> {
    job: &'a Job<'a>,
    scheduler: &'a Scheduler<'a>,
    /// Rows from across the table, which stand for any training rows in the checks, unless those are off.
    sample: Option<Table>,
}

impl Job<'_> {
    /// The fit that the fold loop would make for one fold of `chunks`. No other fold is fitted.
    pub(crate) fn fit_fold_in_chunks(&self, chunks: &dyn Chunks, fold: &FoldRows) -> Result<Fit> {
        let fit =
            async |features: &InChunks<'_>| self.fit(&features.training(&fold.training()), Some(fold)).await;
        Ok(InChunks::run(self, chunks, false, fit)?.0)
    }
}

impl InChunks<'_> {
    /// Does `work` on a job's features, with as many passes over `chunks` as it needs. With `checks`, it
    /// first reads a sample, and returns the warnings about that too.
    pub fn run<T>(
        job: &Job<'_>,
        chunks: &dyn Chunks,
        checks: bool,
        work: impl AsyncFnOnce(&InChunks<'_>) -> Result<T>,
    ) -> Result<(T, Vec<Warning>)> {
        let scheduler = Scheduler::new(chunks, job.cohort.table(), job.rows(), job.setup.prefix.chain.len());
        let mut features = InChunks { job, scheduler: &scheduler, sample: None };
        let warnings = if checks { scheduler.run(features.check_sample())? } else { Vec::new() };
        if checks {
            job.report_early(&warnings);
        }
        Ok((scheduler.run(work(&features))?, warnings))
    }

    pub fn check_fold_count(splits: &Splits) -> Result<()> {
        if splits.folds_per_repeat() <= MOST_FOLDS {
            return Ok(());
        }
        Err(Error::new(format!("a table in chunks is past the limit of {} folds", thousands(MOST_FOLDS)))
            .cure(message!("give {} or 10: with so many rows, more would change nothing", Key::Folds.set(5))))
    }
}

impl<'a> InChunks<'a> {
    fn training(&self, rows: &[usize]) -> ChunkedTraining<'a> {
        let setup = &self.job.setup;
        ChunkedTraining::new(self.scheduler, rows, &setup.prefix.chain, &setup.after_prefix)
    }

    /// Reads the sample, keeps it, and returns what the checks on features make of it.
    async fn check_sample(&mut self) -> Result<Vec<Warning>> {
        let most = (SAMPLE_CELLS / self.job.setup.features.max(1)).clamp(100, SAMPLE_ROWS);
        let rows = self.job.cohort.table().some_rows(most);
        let table = self.training(&rows).to_table().await?;
        let outcome = self.job.rows().take(&rows).outcome;
        let evidence = Evidence {
            table: self.sample.insert(table),
            outcome: outcome.as_ref(),
            design: &Design::default(),
            groups: &Groups::singletons(rows.len()),
            splits: &[],
        };
        Ok(evidence.of_features())
    }
}

impl<'a> Features for InChunks<'a> {
    type Training = ChunkedTraining<'a>;

    fn whole(&self) -> Self::Training {
        self.training(&Vec::from_iter(0..self.job.rows().len()))
    }

    fn divide<'s>(&'s self, split: &'s Split) -> impl Fn(usize) -> (Self::Training, Arc<BitSet>) + Sync {
        move |fold| {
            let training = self.training(&split.training(fold, self.job.rows().len()));
            (training, Arc::new(BitSet::new(&split.held_out[fold])))
        }
    }

    async fn predict(&self, fitted: &Fitted, held_out: &Arc<BitSet>) -> Result<(Predictions, Vec<Finding>)> {
        let head = fitted.head()?;
        let (mut values, findings) =
            self.scheduler.predict(held_out, fitted.chain().saved(), std::slice::from_ref(head)).await?;
        Ok((Predictions::new(values.swap_remove(0), head.kind.clone(), head.gives()), findings))
    }

    fn check_fit(&self, fitted: &Fitted, _: &Self::Training) -> Result<Vec<Finding>> {
        match &self.sample {
            Some(sample) => checks::of_fit(fitted, &Training::plain(sample.clone(), None)),
            None => Ok(Vec::new()),
        }
    }

    /// The comparison reads the held-out cells, so a run in chunks has none.
    fn compare_folds<'s>(
        &'s self,
        _: &'s Split,
        _: usize,
    ) -> impl Fn(usize, &Self::Training, &Arc<BitSet>) -> Option<Shift> + Sync {
        |_, _, _| None
    }

    async fn with_reference(&self, fitted: Fitted, whole: &Self::Training) -> Result<Fitted> {
        let moments = whole.moments().await?;
        let tails = whole.tails().await?;
        let columns = self.job.setup.after_prefix.columns();
        let origins = self.job.cohort.table().origins();
        let reference = Reference::new(columns, origins, &moments, &tails, self.job.rows().groups.count());
        Ok(fitted.watching(reference, None))
    }
}
