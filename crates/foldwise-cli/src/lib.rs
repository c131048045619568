//! The `foldwise` command, as a function.

mod allocator;
mod command;
mod console;
mod destinations;
mod monitor;
mod options;
mod request;
mod spelling;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};
use foldwise::internal::Worded;

pub use self::allocator::Allocator;
use self::command::Command;
use self::spelling::as_flag;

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

/// Runs the command with these arguments, the program's name first, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    foldwise_io::write::clear_up_on_interrupt();
    let cli = match Cli::try_parse_from(arguments.into_iter().map(Into::<OsString>::into)) {
        Ok(cli) => cli,
        Err(usage) => {
            // There is nowhere left to report a failure to print.
            _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    match cli.command.run(Cli::command) {
        Ok(status) => status as u8,
        Err(error) => {
            console::say(&foldwise_report::error(&error.spelled(as_flag)));
            2
        }
    }
}

#[cfg(test)]
mod tests {
    use foldwise::internal::Key;

    use super::*;

    #[test]
    fn every_option_that_a_message_can_name_is_a_flag() {
        let program = Cli::command();
        let flags = program.get_subcommands().flat_map(clap::Command::get_arguments);
        let flags: Vec<&str> = flags.filter_map(clap::Arg::get_long).collect();
        for key in Key::ALL {
            assert!(flags.contains(&key.to_string().as_str()), "{key}");
        }
    }
}
