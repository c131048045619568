//! `foldwise probe`.

use std::time::Duration;

use clap::Args;
use foldwise::Result;
use foldwise_io::probe::Script;
use foldwise_study::internal::{default_memory, probe, without_pipeline};

use crate::options::{DesignOptions, RunOptions, Status, TableOptions};
use crate::request::Flags;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// Test a script in any language for leaks, from outside
///
/// The script reads {in}: a CSV with id, split (train or test), the target if there is one, and the
/// features. It writes {out}: a CSV with id and its features or predictions, for every row or for the
/// held-out (test) rows alone. It is run several times with those rows changed, to see what moves.
///
/// A quarter of the rows are held out, unless a design is given: then its last fold is. The exit
/// status is 1 if a leak is found.
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise probe patients.csv --target diagnosis --run 'python prepare.py {in} {out}'
  foldwise probe patients.csv --holdout set=test --run 'Rscript prepare.R {in} {out}'")]
pub struct Probe {
    /// The command. It is split into words as a shell would, and run without one. A path keeps its backslashes
    #[arg(long = "run", value_name = "'CMD {in} {out}'")]
    command: String,
    /// Stop a run of the script after this long [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    design: DesignOptions,
    /// Print the findings as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    run: RunOptions,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("give a number of seconds above 0")
}

impl Probe {
    /// The file may hold any of `other_keys`.
    pub fn run(&self, other_keys: &[&str]) -> Result<Status> {
        let Self { command, timeout, table, design, json, run } = self;
        let flags = Flags { table, design, pipeline: (), run, out: &None, json: *json };
        let mut request = flags.resolve(other_keys)?;
        request.config = without_pipeline(request.config);
        let timeout = match (timeout, &request.file) {
            (None, Some(file)) => file.other("timeout", parse_seconds)?,
            _ => *timeout,
        };
        let limit = request.config.max_memory.unwrap_or_else(default_memory);
        let script = Script::new(command, timeout.unwrap_or(DEFAULT_TIMEOUT), limit)?;
        request.run.on_threads(|| {
            request.report_with_page(None, |analysis| {
                probe(&analysis, command, |trial, target| script.run(trial, target))
            })
        })
    }
}
