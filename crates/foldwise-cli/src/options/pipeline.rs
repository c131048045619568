//! The options that say what to fit, and how to score it.

use std::num::NonZeroU32;

use clap::Args;
use foldwise::{Calibration, Metric, TuneRule};
use foldwise_study::Threshold;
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
    /// The main score [default: auc for two classes, balanced_accuracy for more, rmse for numbers, c_index for survival]
    #[arg(long, value_name = "NAME", help_heading = "Pipeline")]
    metric: Option<Metric>,
    /// The score that the inner folds choose by [default: rmse, or log_loss or deviance if the model suits it]
    #[arg(long, value_name = "NAME", help_heading = "Pipeline")]
    tune_metric: Option<Metric>,
    /// Choose the best candidate, or the simplest within one standard error of it [default: best]
    #[arg(long, value_name = "best|one-se", help_heading = "Pipeline")]
    tune_rule: Option<TuneRule>,
    /// Split two classes at this probability of the positive one, or learn where in each fold, by youden, f1,
    /// sensitivity=0.9, specificity=0.9 or cost=5:1 [default: 0.5]
    #[arg(long, value_name = "P|RULE", help_heading = "Pipeline")]
    threshold: Option<Threshold>,
    /// Learn a recalibration of the probabilities in each fold
    #[arg(long, value_name = "sigmoid|isotonic", help_heading = "Pipeline")]
    calibrate: Option<Calibration>,
    /// Weight each row by this column, in the model's loss and in every score
    #[arg(long, value_name = "COL", help_heading = "Pipeline")]
    weights: Option<String>,
    /// Measure each feature's importance from this many shuffles among each fold's held-out rows
    #[arg(long, value_name = "N", help_heading = "Pipeline")]
    importance: Option<usize>,
    /// Test the main score against this many reruns with shuffled outcomes [default: 0]
    #[arg(long, value_name = "N", help_heading = "Pipeline")]
    permutations: Option<usize>,
    /// Have cv or fit work in passes over chunks of this many rows [default: if the table is past --max-memory]
    #[arg(long, value_name = "N", help_heading = "Run")]
    chunk_rows: Option<NonZeroU32>,
    /// Skip the checks of the design, and the shift report
    #[arg(long, help_heading = "Run")]
    no_checks: bool,
}
