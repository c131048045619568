//! Code from another library that serves as a step or a model, such as a scikit-learn estimator.

use std::any::Any;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use crate::table::{CustomScore, Field, Outcome, Table};
use crate::training::Training;
use crate::words::counted;
use crate::{Error, Result};

/// All that a study takes from outside foldwise.
#[derive(Clone, Default)]
pub struct Outside {
    /// Each by the `name` that the pipeline has for it. A model that is the only one has none.
    pub estimators: Vec<(Option<String>, Arc<dyn Estimator>)>,
    /// The function behind [`crate::Metric::Custom`].
    pub score: Option<Arc<dyn CustomScore>>,
    /// The function behind [`crate::Metric::CustomTuning`].
    pub tuning_score: Option<Arc<dyn CustomScore>>,
    /// The parts of those estimators that divide their training rows again.
    pub inner_splits: Vec<InnerSplit>,
}

/// How a part of an estimator divides its training rows, to tune itself or to stop early.
#[derive(Debug, Clone)]
pub struct InnerSplit {
    /// The name of the part's class.
    pub owner: String,
    /// The `name` of the transformer that holds it, or `None` if a model does.
    pub transformer: Option<String>,
    /// Whether it sets rows aside to stop early, and so has no splitter that could be changed.
    pub is_early_stopping: bool,
    /// Whether it keeps each group on one side.
    pub keeps_groups: bool,
    /// Whether it trains on the past alone.
    pub keeps_time: bool,
    /// Whether the estimator's own pipeline oversamples the rows before it.
    pub follows_oversampling: bool,
}

/// What an estimator is shown: one fit's training rows, and nothing of any other row.
#[derive(Clone, Copy)]
pub struct TrainingRows<'a> {
    /// Their features.
    pub table: &'a Table,
    /// Their outcomes. If those have weights, a model must use them or refuse.
    pub outcome: Option<&'a Outcome>,
    /// Each one's group. Without groups, each row is its own.
    pub groups: &'a [usize],
    /// Each one's rank among the distinct times, if there are any.
    pub times: Option<&'a [usize]>,
}

impl<'a> TrainingRows<'a> {
    pub(crate) fn of(training: &'a Training) -> Self {
        let rows = training.rows();
        Self {
            table: training.table(),
            outcome: rows.outcome.as_ref(),
            groups: rows.groups.of_row(),
            times: rows.time_ranks(),
        }
    }
}

/// A transformer or a model that has not been fitted.
pub trait Estimator: Send + Sync {
    /// Whether its values for classes are probabilities, rather than decision values.
    fn has_probabilities(&self) -> bool;

    /// Fits a fresh copy of itself. A transformer also gives its output for these rows.
    fn fit(&self, rows: TrainingRows<'_>) -> Result<(Arc<dyn FittedEstimator>, Option<Table>)>;

    /// The steps that a model holds, if it is a pipeline, and last, what predicts after them.
    fn parts(&self) -> &[String];

    /// The rest of such a pipeline, once its steps up to this one have been fitted on `all` rows. That leaks.
    fn prefitted(&self, step: usize, all: TrainingRows<'_>) -> Result<Prefitted>;
}

/// A pipeline whose first steps have seen all rows.
pub struct Prefitted {
    /// It holds those steps' output, and knows a row by its position there.
    pub rest: Arc<dyn Estimator>,
    /// The outcomes of that output, if a step has changed the rows.
    pub resampled: Option<Vec<f64>>,
}

/// A transformer or a model that has been fitted.
pub trait FittedEstimator: Any + Send + Sync {
    /// As for [`Estimator`].
    fn has_probabilities(&self) -> bool;

    /// The columns that a transformer gives.
    fn columns(&self) -> &[Field];

    /// A transformer's output.
    fn transform(&self, rows: &Table) -> Result<Table>;

    /// A model's predicted numbers or risks, or its values for each class, row after row.
    fn predict(&self, rows: &Table) -> Result<Vec<f64>>;

    /// A survival model's chances of surviving past each time, row after row.
    fn survival(&self, rows: &Table, times: &[f64]) -> Vec<f64>;
}

/// What such a step or model has learned. It cannot be saved, listed or checked.
#[derive(Clone)]
pub(crate) struct OutsideFit {
    pub estimator: Arc<dyn FittedEstimator>,
    /// A transformer's training rows by their origins, and what it gave for them, which it may have cross-fitted.
    pub training_output: Option<(Arc<[usize]>, Table)>,
}

// Nothing in the engine changes it.
impl UnwindSafe for OutsideFit {}
impl RefUnwindSafe for OutsideFit {}

impl fmt::Debug for OutsideFit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OutsideFit")
    }
}

impl OutsideFit {
    pub fn new(estimator: Arc<dyn FittedEstimator>) -> Self {
        Self { estimator, training_output: None }
    }

    /// A transformer's output for some rows.
    pub fn transform(&self, rows: &Table, are_training: bool) -> Result<Table> {
        let columns = self.estimator.columns();
        let output = match &self.training_output {
            Some((origins, output)) if are_training && **origins == *rows.origins() => output.clone(),
            _ if rows.rows() == 0 => Table::from_rows(columns.to_vec(), 0, [])?,
            _ => self.estimator.transform(rows)?,
        };
        if output.rows() != rows.rows() {
            let problem = format!("it gave {} for {}", counted(output.rows(), "row"), rows.rows());
            return Err(Error::new(problem).cure("have it return one row for each, in the same order"));
        } else if output.width() != columns.len() {
            let problem =
                format!("it gave {}, and {} in training", counted(output.width(), "column"), columns.len());
            return Err(Error::new(problem).cure("have it settle its columns in fit"));
        }
        Ok(output)
    }
}

/// The error of a saved study whose code was not saved with it.
pub(crate) fn absent() -> Error {
    Error::new("it came from Python, and is not here")
}

/// `PCA` for `PCA(n_components=5)`.
pub(crate) fn class_name(description: &str) -> &str {
    description.split('(').next().unwrap_or(description)
}
