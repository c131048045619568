//! Each fold's transformed tables, for a model that lives elsewhere.

use std::sync::Arc;

use super::fold::Undrawn;
use super::job::Job;
use super::{DesignSummary, Fold, Study};
use crate::Result;
use crate::kernel::random::Purpose;
use crate::pipeline::{Fitted, Spec};
use crate::split::{FitId, Inner, Rows};
use crate::table::{Outcome, Table};
use crate::training::Cohort;
use crate::warning::Warning;

/// Every fold's fitted steps. Their tables are made when they are asked for.
#[derive(Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// The rows that take part: all but those with no outcome. A fold's rows are positions here.
    pub table: Table,
    /// Their outcomes, which no step changes.
    pub outcome: Option<Outcome>,
    /// Their groups, if they have any.
    pub groups: Option<Vec<String>>,
    /// The steps, and the model if it chose between them.
    pub spec: Spec,
    /// How the rows were divided.
    pub design: DesignSummary,
    /// Each fold, repeat by repeat.
    pub folds: Vec<Fold<Fitted>>,
    /// Most serious first.
    pub warnings: Vec<Warning>,
    /// The rows after the steps that all folds share.
    shared: Table,
    rows: Rows,
}

impl Prepared {
    /// The training rows and the held-out rows of one of its folds, after that fold's steps.
    ///
    /// The first is what a model would be trained on: `targetencode` has cross-fitted it, and `smote` or `undersample`
    /// has changed its rows, which [`Self::rows_of`] then gives.
    pub fn tables(&self, fold: &Fold<Fitted>) -> Result<[Table; 2]> {
        let transformed = |rows: &[usize]| Ok(fold.output.transform_in_fold(&self.shared.take(rows))?.0);
        let rows = fold.training();
        let training = if self.spec.reworks_training_rows() {
            let seed = FitId::Fold(fold.rows.id).seed(self.design.seed, Purpose::Fit);
            let training = Cohort::new(&self.shared.take(&rows), self.rows.take(&rows), false)?.plain();
            fold.output.training_output(&training.seeded(seed), true)
        } else {
            transformed(&rows)
        };
        Ok([training?, transformed(fold.held_out())?])
    }

    /// For each row of one of those tables, the position of the row that it is, or that it was made from and shares
    /// its id, outcome, weight and group with.
    pub fn rows_of(&self, table: &Table) -> Vec<usize> {
        table.positions_in(&self.shared)
    }
}

impl Job<'_> {
    /// The model that lives elsewhere needs inner folds too, even if the steps did not.
    fn add_inner_folds(&self, folds: &mut [Fold<Fitted>]) -> Result<()> {
        let rows = match self.rows().outcome {
            Some(_) => self.rows().clone(),
            None => self.rows().with_outcome(Outcome::from_numbers(vec![0.0; self.rows().len()])?),
        };
        match self.design.inner {
            Inner::Drawn(wanted) => {
                let undrawn = Arc::new(Undrawn { rows, wanted, seed: self.design.seed });
                folds.iter_mut().for_each(|fold| fold.undrawn = Some(undrawn.clone()));
            }
            Inner::Outer => {
                for fold in folds {
                    fold.inner = rows.take(&fold.training()).trainable(fold.rows.other_folds())?;
                }
            }
        }
        Ok(())
    }
}

impl Study {
    /// Fits each fold's steps, for a model that lives elsewhere. The model here serves only to choose
    /// between steps.
    pub fn prepare(&self) -> Result<Prepared> {
        let study = Self {
            spec: self.spec.for_steps(),
            metric: self.metric.filter(|_| self.outcome.is_some()),
            ..self.clone()
        };
        let job = Job::new(&study)?;
        let splits = job.plan(1)?;
        let of_table = job.check_before_fitting(Some(&splits));
        let mut folds = job.each_fold(&splits, self.checks, &|fitted, held_out| {
            let findings = if self.checks { fitted.transform_in_fold(held_out)?.1 } else { Vec::new() };
            Ok((fitted, findings))
        })?;
        if !study.spec.has_inner_folds() {
            job.add_inner_folds(&mut folds)?;
        }
        Ok(Prepared {
            groups: job.design.group_labels(),
            table: job.setup.input.clone(),
            outcome: job.rows().outcome.clone(),
            spec: study.spec.clone(),
            design: DesignSummary::new(&job, &splits),
            warnings: job.warnings(&splits, &folds, of_table),
            folds,
            shared: job.cohort.table().clone(),
            rows: job.rows().clone(),
        })
    }

    /// The rows that have an outcome, after the steps of its final fit, and cross-fitted wherever those do that.
    pub(crate) fn cross_fitted(&self, fitted: &Fitted) -> Result<Table> {
        let job = Job::new(self)?;
        fitted.training_output(&job.cohort.plain().seeded(job.seed(FitId::Final)), false)
    }
}
