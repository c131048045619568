//! The way in: a table, a pipeline and a design, to cross-validate or to fit.

use std::sync::Arc;

use super::progress::Report;
use super::tune::TuneRule;
use crate::Result;
use crate::chunks::Chunks;
use crate::outside::{InnerSplit, Outside};
use crate::pipeline::Spec;
use crate::rules::Rules;
use crate::score::Metric;
use crate::split::Design;
use crate::table::{CustomScores, Outcome, Table, Threshold};
use crate::warning::Warning;

/// Told of the warnings that need no fit, before the first fit starts.
pub type OnChecks = Arc<dyn Fn(&[Warning]) + Send + Sync>;

/// A table and a pipeline, with whatever else the job needs.
///
/// Work runs on the current rayon pool, and its results do not depend on the pool's size.
#[derive(Clone)]
pub struct Study {
    pub(crate) table: Table,
    /// The features, if `table` has only the rows.
    pub(crate) chunks: Option<Arc<dyn Chunks>>,
    pub(crate) spec: Spec,
    pub(crate) outcome: Option<Outcome>,
    pub(crate) threshold: Threshold,
    pub(crate) design: Design,
    pub(crate) metric: Option<Metric>,
    pub(crate) tune_metric: Option<Metric>,
    pub(crate) tune_rule: TuneRule,
    pub(crate) permutations: usize,
    /// The shuffles of each feature in each fold, for its importance.
    pub(crate) shuffles: usize,
    pub(crate) checks: bool,
    /// See [`Outside::inner_splits`].
    pub(crate) inner_splits: Vec<InnerSplit>,
    pub(crate) progress: Option<Report>,
    pub(crate) on_checks: Option<OnChecks>,
    /// Today's, unless an older run is being verified.
    pub(crate) rules: Rules,
}

impl Study {
    /// A study with the default design and no outcome yet.
    pub fn new(table: Table, spec: Spec) -> Self {
        Self {
            table,
            chunks: None,
            spec,
            outcome: None,
            threshold: Threshold::EVEN,
            design: Design::default(),
            metric: None,
            tune_metric: None,
            tune_rule: TuneRule::default(),
            permutations: 0,
            shuffles: 0,
            checks: true,
            inner_splits: Vec::new(),
            progress: None,
            on_checks: None,
            rules: Rules::default(),
        }
    }

    /// What the model is to predict.
    #[must_use]
    pub fn outcome(self, outcome: Outcome) -> Self {
        Self { threshold: outcome.kind().threshold(), outcome: Some(outcome), ..self }
    }

    /// How rows are divided. [`Self::fit`] uses only its groups, times, seed and inner folds.
    #[must_use]
    pub fn design(self, design: Design) -> Self {
        Self { design, ..self }
    }

    /// The main score, which is reported first. It also tunes a model that gives no probabilities.
    #[must_use]
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric: Some(metric), ..self }
    }

    /// The score that inner folds choose by. By default it is `Rmse` for numbers, and for classes
    /// `LogLoss`, or `Brier` if a model can give a probability of exactly 0. For survival it is `Deviance`, or
    /// `CIndex` if a model is a tree or a forest.
    #[must_use]
    pub fn tune_metric(self, metric: Metric) -> Self {
        Self { tune_metric: Some(metric), ..self }
    }

    /// How the inner folds' scores pick a candidate; the best by default.
    #[must_use]
    pub fn tune_rule(self, tune_rule: TuneRule) -> Self {
        Self { tune_rule, ..self }
    }

    /// Has [`Self::cv`] measure each feature's importance, from this many shuffles among each fold's held-out rows.
    #[must_use]
    pub fn importance(self, shuffles: usize) -> Self {
        Self { shuffles, ..self }
    }

    /// Has [`Self::cv`] test its main score against this many reruns with shuffled outcomes.
    #[must_use]
    pub fn permutations(self, permutations: usize) -> Self {
        Self { permutations, ..self }
    }

    /// Whether to look for mistakes of design, and to report shift; true by default.
    #[must_use]
    pub fn checks(self, checks: bool) -> Self {
        Self { checks, ..self }
    }

    /// Calls `report` from the working threads with the number of fits done, and the number in all.
    #[must_use]
    pub fn on_progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// The same study as these rules have it.
    pub(crate) fn under(self, rules: Rules) -> Result<Self> {
        Ok(Self { spec: self.spec.under(rules)?, rules, ..self })
    }

    /// Supplies the code that its pipeline and its scores stand for. It must have its outcome already.
    #[must_use]
    pub(crate) fn with_outside(mut self, outside: Outside) -> Self {
        outside.estimators.iter().for_each(|(name, estimator)| self.spec.bind(name.as_deref(), estimator));
        let scores = CustomScores { main: outside.score, tuning: outside.tuning_score };
        let outcome = self.outcome.map(|outcome| outcome.with_custom_scores(scores));
        Self { outcome, inner_splits: outside.inner_splits, ..self }
    }

    /// Has [`Self::cv`] and [`Self::fit`] take the features from `chunks`, and only the rows from the table.
    #[must_use]
    pub(crate) fn in_chunks(self, chunks: Arc<dyn Chunks>) -> Self {
        Self { table: self.table.select(&[]), chunks: Some(chunks), ..self }
    }

    /// The study with cells of its own, if a fit would go on reading cells that their lender may change.
    pub(crate) fn detached(self) -> Result<Self> {
        let keeps_rows = self.spec.models().any(|model| model.method.keeps_rows());
        Ok(if keeps_rows { Self { table: self.table.copied()?, ..self } } else { self })
    }

    /// The study of some of its rows, which ascend.
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        Self {
            table: self.table.take(rows),
            outcome: self.outcome.as_ref().map(|outcome| outcome.take(rows)),
            design: self.design.take(rows),
            ..self.clone()
        }
    }
}
