//! The options that say what to fit, and how to score it.

use std::num::NonZeroU32;

use clap::Args;
use foldwise::Metric;
use serde::Serialize;

#[derive(Debug, Clone, Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct PipelineOptions {
    /// What to do to the features, in order, or none. `foldwise explain` lists the steps; a | between
    /// steps or values lets the inner folds choose [default: "impute, onehot, zscore"]
    #[arg(long, value_name = "TEXT", help_heading = "Pipeline")]
    steps: Option<String>,
    /// The model, such as 'knn(k=3|9)' or 'lasso|forest' [default: ridge, with its penalty tuned]
    #[arg(long, value_name = "TEXT", help_heading = "Pipeline")]
    model: Option<String>,
    /// What stood in place of the model in a run from Python
    #[arg(long, value_name = "TEXT", hide = true)]
    estimator: Option<String>,
    /// Steps for a numeric target, such as log; predictions are mapped back before they are scored
    #[arg(long, value_name = "TEXT", help_heading = "Pipeline")]
    target_steps: Option<String>,
    /// The main score [default: auc for two classes, balanced_accuracy for more, rmse for numbers]
    #[arg(long, value_name = "NAME", help_heading = "Pipeline")]
    metric: Option<Metric>,
    /// The score that the inner folds choose by [default: rmse, or log_loss if the model suits it]
    #[arg(long, value_name = "NAME", help_heading = "Pipeline")]
    tune_metric: Option<Metric>,
    /// Split two classes at this probability of the positive one [default: 0.5]
    #[arg(long, value_name = "P", help_heading = "Pipeline")]
    threshold: Option<f64>,
    /// Test the main score against this many reruns with shuffled outcomes [default: 0]
    #[arg(long, value_name = "N", help_heading = "Pipeline")]
    permutations: Option<usize>,
    #[arg(long, value_name = "COL", hide = true, value_parser = refuse_weights)]
    #[serde(skip)]
    weights: Option<String>,
    /// Have cv or fit work in passes over chunks of this many rows [default: if the table is past --max-memory]
    #[arg(long, value_name = "N", help_heading = "Run")]
    chunk_rows: Option<NonZeroU32>,
    /// Skip the checks of the design, and the shift report
    #[arg(long, help_heading = "Run")]
    no_checks: bool,
}

fn refuse_weights(_: &str) -> Result<String, &'static str> {
    Err("row weights are not supported; for uneven classes, give the model balance=true")
}
