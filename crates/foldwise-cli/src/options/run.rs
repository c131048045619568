//! Options about how a command runs, which change no result.

use crate::allocator;
use crate::monitor::Shown;
use clap::Args;
use foldwise::internal::Worded;
use foldwise::{Error, Result, Warning};
use foldwise_study::internal::{ReportExt, default_memory, parse_size, parse_threads};
use foldwise_study::{Note, Report};

use crate::console;
use crate::spelling::as_flag;

/// How a command that ran to its end exits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    CheckFailed = 1,
}

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Run")]
pub struct RunOptions {
    /// Replace an earlier result
    #[arg(long)]
    pub force: bool,
    /// The number of threads; results do not depend on it [default: one a core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<usize>,
    /// Keep within this much memory, such as 4G, by fewer fits at once or by chunks [default: 80% of free memory]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub max_memory: Option<usize>,
    /// Exit with status 1 if there is any warning
    #[arg(long)]
    pub strict: bool,
    /// Print no notes, warnings or progress
    #[arg(long, short)]
    pub quiet: bool,
}

impl RunOptions {
    /// Does `work` on as many threads as were asked for, with the allocator set for the memory limit.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        allocator::suit(self.max_memory.unwrap_or_else(default_memory));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build();
        pool.map_err(|error| {
            Error::new(format!("cannot start threads: {error}")).cure("give fewer --threads")
        })?
        .install(work)
    }

    pub fn note(&self, notes: &[Note]) {
        if !self.quiet {
            console::say(&foldwise_report::notes(&notes.to_vec().spelled(as_flag)));
        }
    }

    /// Prints the warnings in at most `lines` lines, and gives the exit status that they call for.
    pub fn warn(&self, warnings: &[Warning], lines: usize) -> Status {
        self.warn_after(warnings, &Shown::default(), lines)
    }

    /// The same, but for those that have been `shown` already.
    pub fn warn_after(&self, warnings: &[Warning], shown: &Shown, lines: usize) -> Status {
        if !self.quiet {
            console::say(&foldwise_report::warnings(&shown.rest(warnings), lines, as_flag));
        }
        if self.strict && !warnings.is_empty() { Status::CheckFailed } else { Status::Done }
    }

    /// Prints a result and its warnings, and gives the exit status that they call for.
    pub fn conclude(&self, report: &Report, json: bool) -> Result<Status> {
        self.conclude_after(report, &Shown::default(), json)
    }

    /// The same, but for the warnings that have been `shown` already.
    pub fn conclude_after(&self, report: &Report, shown: &Shown, json: bool) -> Result<Status> {
        console::present(report, json)?;
        let status = self.warn_after(report.warnings(), shown, usize::MAX);
        Ok(if report.passed() { status } else { Status::CheckFailed })
    }
}
