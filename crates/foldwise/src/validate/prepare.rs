//! Each fold's transformed tables, for a model that lives elsewhere.

use super::job::Job;
use super::{DesignSummary, Fold};
use crate::Result;
use crate::pipeline::{Fitted, Spec};
use crate::table::{Outcome, Table};
use crate::warning::Warning;

/// Every fold's fitted steps. Their tables are made when they are asked for.
#[derive(Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// The rows that take part: all but those with no outcome. A fold's rows are positions here.
    pub table: Table,
    /// Their outcomes, which no step changes.
    pub outcome: Option<Outcome>,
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
}

impl Prepared {
    /// The training rows and the held-out rows of one of its folds, after that fold's steps.
    pub fn tables(&self, fold: &Fold<Fitted>) -> Result<[Table; 2]> {
        let transformed = |rows: &[usize]| Ok(fold.output.transform_in_fold(&self.shared.take(rows))?.0);
        Ok([transformed(&fold.training())?, transformed(fold.held_out())?])
    }
}

impl Job<'_> {
    pub(super) fn prepare(&self) -> Result<Prepared> {
        let splits = self.plan(1)?;
        let folds = self.each_fold(&splits, self.study.checks, &|fitted, _, held_out| {
            let findings = if self.study.checks { fitted.transform_in_fold(held_out)?.1 } else { Vec::new() };
            Ok((fitted, findings))
        })?;
        Ok(Prepared {
            table: self.setup.input.clone(),
            outcome: self.outcome.clone(),
            spec: self.study.spec.clone(),
            design: self.describe(&splits),
            warnings: self.warnings(&splits, &folds),
            folds,
            shared: self.cohort.table().clone(),
        })
    }
}
