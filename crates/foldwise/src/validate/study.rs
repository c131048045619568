//! The way in: a table, a pipeline and a design, to cross-validate or to fit.

use std::sync::Arc;

use super::Run;
use super::folds::Job;
use crate::Result;
use crate::pipeline::{Applied, Fitted, Parameters, Spec};
use crate::score::Metric;
use crate::split::Design;
use crate::table::{Outcome, Table};

/// Told how many fits are done, and how many there will be.
pub(super) type Progress = Arc<dyn Fn(usize, usize) + Send + Sync>;

/// A table and a pipeline, with whatever else the job needs.
///
/// Work runs on the current rayon pool, and its results do not depend on the pool's size.
#[derive(Clone)]
pub struct Study {
    pub(super) table: Table,
    pub(super) spec: Spec,
    pub(super) outcome: Option<Outcome>,
    pub(super) design: Design,
    pub(super) metric: Option<Metric>,
    pub(super) checks: bool,
    pub(super) progress: Option<Progress>,
}

impl Study {
    /// A study with the default design and no outcome yet.
    pub fn new(table: Table, spec: Spec) -> Self {
        Self {
            table,
            spec,
            outcome: None,
            design: Design::default(),
            metric: None,
            checks: true,
            progress: None,
        }
    }

    /// What the model is to predict.
    #[must_use]
    pub fn outcome(self, outcome: Outcome) -> Self {
        Self { outcome: Some(outcome), ..self }
    }

    /// How rows are divided. [`Self::fit`] uses only its groups, seed and inner folds.
    #[must_use]
    pub fn design(self, design: Design) -> Self {
        Self { design, ..self }
    }

    /// The main score. It changes what is reported first, and nothing that is learned.
    #[must_use]
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric: Some(metric), ..self }
    }

    /// Whether to compare held-out rows with training rows for shift; true by default.
    #[must_use]
    pub fn checks(self, checks: bool) -> Self {
        Self { checks, ..self }
    }

    /// Calls `report` from the working threads with the number of fits done, and the number in all.
    #[must_use]
    pub fn on_progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// Cross-validates the pipeline: fits it afresh in each fold, and scores the held-out rows.
    pub fn cv(&self) -> Result<Run> {
        Job::new(self)?.cross_validate()
    }

    /// What each fold learns, repeat by repeat, with nothing predicted or scored.
    pub fn fold_parameters(&self) -> Result<Vec<Parameters>> {
        Job::new(self)?.fold_parameters()
    }

    /// Fits the pipeline on all rows, tuning it as each fold would.
    pub fn fit(&self) -> Result<Applied<Fitted>> {
        Job::new(self)?.fit_whole()
    }
}
