//! `foldwise compare`.

use std::path::PathBuf;

use clap::Args;
use foldwise::Result;
use foldwise_io::run::SavedRun;
use foldwise_report::{Comparison, Contender};

use crate::console;
use crate::options::{Status, parse_metric};

/// Say whether one pipeline really beats another on the same folds
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise cv data.csv --target y --out ridge
  foldwise cv --config ridge/study.toml --model forest --out forest
  foldwise compare ridge forest")]
pub struct Compare {
    /// Run folders from `cv --out`. Each later one is compared with the first
    #[arg(value_name = "RUN", num_args = 2.., required = true)]
    runs: Vec<PathBuf>,
    /// The score to compare [default: the first run's main score]
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// Print the differences as one JSON object
    #[arg(long)]
    json: bool,
    #[arg(long, short, hide = true)]
    quiet: bool,
}

impl Compare {
    pub fn run(&self) -> Result<Status> {
        let (first, name) = (SavedRun::open(&self.runs[0])?, self.runs[0].display().to_string());
        let metric = parse_metric("--metric", &self.metric)?.unwrap_or(first.metric);
        let contender = |path: &PathBuf| {
            let (saved, run) = (SavedRun::open(path)?, path.display().to_string());
            let difference = saved
                .record
                .less(&first.record, metric)
                .map_err(|error| error.at(format!("{run} against {name}")))?;
            Ok(Contender { run, pipeline: saved.pipeline, verdict: difference.verdict(metric), difference })
        };
        let comparisons = self.runs[1..].iter().map(contender).collect::<Result<_>>()?;
        let comparison =
            Comparison { format: 1, metric, reference: name, pipeline: first.pipeline, comparisons };
        match self.json {
            true => console::emit(|out| foldwise_io::run::write_json(out, &comparison))?,
            false => console::show(&comparison.screen())?,
        }
        Ok(Status::Done)
    }
}
