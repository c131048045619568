//! The `foldwise` command, as a function.

mod command;
mod config;
mod console;
mod describe;
mod destinations;
#[doc(hidden)]
pub mod embed;
mod memory;
// The parser would print a comment on these structs as help.
#[allow(missing_docs)]
mod options;
mod spelling;

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser};

use self::command::Command;
use self::options::StudyOptions;

/// Preprocessing and cross-validation that cannot leak.
#[derive(Debug, Parser)]
#[command(name = "foldwise", version, max_term_width = 100, arg_required_else_help = true)]
#[command(after_help = "Examples:
  foldwise cv patients.csv --target diagnosis --out run
  foldwise fit patients.csv --target diagnosis --out model.json
  foldwise predict model.json new.csv

Exit status: 0 done; 1 a failed verify or probe, or a warning under --strict; 2 bad usage or input.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Why a command stopped early.
enum Stop {
    Usage(clap::Error),
    Failed(foldwise::Error),
}

impl From<foldwise::Error> for Stop {
    fn from(error: foldwise::Error) -> Self {
        Self::Failed(error)
    }
}

/// Runs the command with these arguments, the program's name first, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    foldwise_io::write::clear_up_on_interrupt();
    let outcome =
        parse(arguments.into_iter().map(Into::into).collect()).and_then(|cli| Ok(cli.command.run()?));
    match outcome {
        Ok(status) => status as u8,
        Err(Stop::Usage(error)) => {
            // There is nowhere left to report a failure to print.
            _ = error.print();
            error.exit_code() as u8
        }
        Err(Stop::Failed(error)) => {
            console::say(&foldwise_report::error(&foldwise::internal::Worded::spelled(
                error,
                spelling::as_flag,
            )));
            2
        }
    }
}

fn parse(arguments: Vec<OsString>) -> Result<Cli, Stop> {
    let mut matches = Cli::command().try_get_matches_from(&arguments).map_err(Stop::Usage)?;
    if let Some(with_file) = config::apply(Cli::command(), &matches, &arguments)? {
        matches = with_file;
    }
    Cli::from_arg_matches(&matches).map_err(Stop::Usage)
}

/// The study that a run's `study.toml` describes, read as `cv --config` would read it.
fn study_in(path: &Path) -> foldwise::Result<StudyOptions> {
    let config = [OsString::from("--config="), path.into()].into_iter().collect();
    match parse(vec!["foldwise".into(), "cv".into(), config]) {
        Ok(Cli { command: Command::Cv(cv) }) => Ok(cv.study),
        Err(Stop::Failed(error)) => Err(error),
        _ => Err(foldwise::Error::new("it does not describe a study").at(path.display().to_string())),
    }
}
