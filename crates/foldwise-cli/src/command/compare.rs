//! `foldwise compare`.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Metric, Result};
use foldwise_study::{NamedRun, SavedRun, compare};

use crate::console;
use crate::options::{PageOption, Status};

/// Say whether one pipeline really beats another on the same folds
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise cv data.csv --target y --out ridge
  foldwise cv --config ridge/study.toml --model forest --out forest
  foldwise compare ridge forest --report comparison.html")]
pub struct Compare {
    /// Run folders from `cv --out`. Each later one is compared with the first
    #[arg(value_name = "RUN", num_args = 2.., required = true)]
    runs: Vec<PathBuf>,
    /// The score to compare [default: the first run's main score]
    #[arg(long, value_name = "NAME")]
    metric: Option<Metric>,
    /// Print the differences as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    page: PageOption,
    /// Replace that page if it exists
    #[arg(long, help_heading = "Run")]
    force: bool,
    #[arg(long, short, hide = true)]
    quiet: bool,
}

impl Compare {
    pub fn run(&self) -> Result<Status> {
        let reports: Vec<PathBuf> = self.runs.iter().map(|run| run.join("report.html")).collect();
        let page = self.page.check(self.force, &reports.iter().map(PathBuf::as_path).collect::<Vec<_>>())?;
        let open = |path: &PathBuf| NamedRun::from_saved(&path.display().to_string(), &SavedRun::open(path)?);
        let runs = self.runs.iter().map(open).collect::<Result<Vec<_>>>()?;
        let report = compare(&runs, self.metric)?.report;
        page.write(&report)?;
        console::present(&report, self.json)?;
        Ok(Status::Done)
    }
}
