//! `foldwise verify`.

use std::path::PathBuf;

use clap::Args;
use foldwise::Result;
use foldwise_study::SavedRun;
use foldwise_study::internal::{AnalysisExt, relocated_config};

use crate::monitor::Monitor;
use crate::options::{RunOptions, Status};

/// Work a run out again from its input, and test the guarantee on it
///
/// Each fold is fitted again on a table that holds only its training rows, its recorded parameters are
/// applied and scored, and it is fitted once more with its held-out values and labels replaced. The
/// exit status is 1 if anything differs.
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise verify run
  foldwise verify run --data downloads/counts.txt.gz --samples downloads/sheet.txt")]
pub struct Verify {
    /// A run folder from `cv --out`
    #[arg(value_name = "RUN")]
    folder: PathBuf,
    /// The table, if it is no longer where study.toml says
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// The sample sheet, if it has moved and does not lie beside the table
    #[arg(long, value_name = "SHEET")]
    samples: Option<PathBuf>,
    /// Print the findings as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

impl Verify {
    pub fn run(&self) -> Result<Status> {
        let saved = SavedRun::open(&self.folder)?;
        let mut config = relocated_config(&saved, self.data.as_deref(), self.samples.as_deref())?;
        config.max_memory = self.run.max_memory;
        let monitor = Monitor::new(self.run.quiet, usize::MAX);
        // The run's author has seen the notes on reading, and its options now settle most of them.
        let report = monitor.analysis(config).on_notes(|_| {}).verify(&saved)?;
        drop(monitor);
        self.run.conclude(&report, self.json)
    }
}
