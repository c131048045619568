//! `foldwise probe`.

use std::time::Duration;

use clap::Args;
use foldwise::Result;
use foldwise_io::probe::Script;

use crate::describe::describe;
use crate::options::{DesignOptions, RunOptions, Status, TableOptions};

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
    /// The command. It is split into words as a shell would, and run without one
    #[arg(long = "run", value_name = "'CMD {in} {out}'")]
    command: String,
    /// Stop a run of the script after this long
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = parse_seconds)]
    timeout: Duration,
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    design: DesignOptions,
    /// Print the findings as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("give a number of seconds above 0")
}

impl Probe {
    pub fn run(&self) -> Result<Status> {
        let limit = self.run.max_memory();
        let script = Script::new(&self.command, self.timeout, limit)?;
        let data = self.design.read(self.table.reading(limit), |options| self.table.read(options))?;
        self.run.note(&data.notes);
        let (warned, input) = (self.run.warn(&data.warnings, usize::MAX), describe(&data));
        let audit = foldwise::internal::probe(&self.design.for_probe(&data)?, input.target, &mut |trial| {
            script.run(trial, input.target)
        })?;
        let status =
            super::conclude(&audit, self.json, || foldwise_report::probed(&audit, input, &self.command))?;
        Ok(status.max(warned))
    }
}
