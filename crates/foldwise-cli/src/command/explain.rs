//! `foldwise explain`.

use clap::Args;
use foldwise::Result;
use foldwise::internal::{Topic, Worded};

use crate::console;
use crate::options::Status;
use crate::spelling::as_flag;

/// Say what a step, model, warning, finding or shortcut is, in plain words
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise explain
  foldwise explain robust
  foldwise explain held-out-shift")]
pub struct Explain {
    /// A step, a model, a shortcut of `leaks`, or the code of a warning or finding; without one, they are all listed
    name: Option<String>,
    /// Print all of them in full, as the reference page
    #[arg(long, conflicts_with = "name")]
    markdown: bool,
}

impl Explain {
    pub fn run(&self) -> Result<Status> {
        console::show(&match &self.name {
            Some(name) => foldwise_report::topic(&Topic::find(name)?.spelled(as_flag)),
            None if self.markdown => foldwise_report::reference(&Topic::all().spelled(as_flag)),
            None => foldwise_report::topics(&Topic::all()),
        })?;
        Ok(Status::Done)
    }
}
