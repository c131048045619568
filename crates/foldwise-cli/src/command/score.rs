//! `foldwise score`.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Metric, Result};
use foldwise_study::Threshold;
use foldwise_study::internal::config_from;
use serde::Serialize;

use crate::monitor::Monitor;
use crate::options::{LayoutOptions, PageOption, RunOptions, Status};

/// Score predictions that were made elsewhere, with intervals and calibration
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise score risks.csv --target malignant --prediction risk --threshold 0.1 --report scores.html
  foldwise score predictions.csv --samples truth.csv --target subtype --prediction 'p_*'")]
pub struct Score {
    /// The table that holds the predictions, in any format; - is standard input
    #[arg(value_name = "FILE")]
    data: PathBuf,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    page: PageOption,
    /// Print every score and warning as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

#[derive(Debug, Args, Serialize)]
#[serde(rename_all = "kebab-case")]
struct Options {
    /// The column of true outcomes
    #[arg(long, value_name = "COL", required = true, help_heading = "Scores")]
    target: String,
    /// For survival, the column that is 1 or true for an event, or the value that marks one
    #[arg(long, value_name = "COL[=VALUE]", help_heading = "Scores")]
    event: Option<String>,
    /// For survival, the time at which to take the AUC and Uno's C
    #[arg(
        long,
        value_name = "T",
        value_delimiter = ',',
        allow_negative_numbers = true,
        help_heading = "Scores"
    )]
    horizon: Vec<f64>,
    /// The column of predicted numbers, of risks, or of the positive class's probabilities. For many classes, a comma
    /// list or a glob of columns named p_CLASS
    #[arg(long, value_name = "COLS", required = true, help_heading = "Scores")]
    prediction: Vec<String>,
    /// The kind of target [default: survival with --event, or classes if it is text or has two values]
    #[arg(long, value_parser = ["classification", "regression", "survival"], help_heading = "Scores")]
    task: Option<String>,
    /// The positive one of two classes [default: the later in sorted order]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true, help_heading = "Scores")]
    positive: Option<String>,
    /// Split two classes at this probability of the positive one [default: 0.5]
    #[arg(long, value_name = "P", help_heading = "Scores")]
    threshold: Option<Threshold>,
    /// The main score
    #[arg(long, value_name = "NAME", help_heading = "Scores")]
    metric: Option<Metric>,
    /// Weight each row's part in the scores by this column
    #[arg(long, value_name = "COL", help_heading = "Scores")]
    weights: Option<String>,
    /// Count rows with one value in this column as one subject in the intervals
    #[arg(long, value_name = "COL", help_heading = "Scores")]
    group: Option<String>,
    /// Take the group from this pattern's first capture, in the group column or else the id
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = "Scores")]
    group_pattern: Option<String>,
    /// The seed of the bootstrap behind the intervals [default: 0]
    #[arg(long, value_name = "N", help_heading = "Scores")]
    #[arg(value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// The column that names the rows [default: the first, if it looks like ids]
    #[arg(long, value_name = "COL", help_heading = "Table")]
    id: Option<String>,
    /// Columns to read as text even if they hold numbers
    #[arg(long, value_name = "COLS", help_heading = "Table")]
    categorical: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    layout: LayoutOptions,
}

impl Score {
    pub fn run(&self) -> Result<Status> {
        let samples = &self.options.layout.samples;
        let inputs: Vec<_> = [&self.data].into_iter().chain(samples).map(PathBuf::as_path).collect();
        let page = self.page.check(self.run.force, &inputs)?;
        let mut config = config_from(&self.options)?;
        config.data = Some(self.data.clone());
        config.samples = samples.clone();
        config.max_memory = self.run.max_memory;
        let monitor = Monitor::new(self.run.quiet, usize::MAX);
        let report = monitor.analysis(config).score()?.report;
        page.write(&report)?;
        self.run.conclude_after(&report, &monitor.finish(), self.json)
    }
}
