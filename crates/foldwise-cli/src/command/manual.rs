//! `foldwise completions` and `foldwise man`, which are written from the options' own help.

use clap::Args;
use clap_complete::Shell;
use foldwise::internal::words::{quoted, suggest};
use foldwise::{Error, Result};

use crate::console;
use crate::options::Status;

/// Print a script that completes foldwise's commands and options in a shell
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise completions bash > ~/.local/share/bash-completion/completions/foldwise
  foldwise completions fish > ~/.config/fish/completions/foldwise.fish")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(&self, mut program: clap::Command) -> Result<Status> {
        // The generator panics if it cannot write, as on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "foldwise", &mut script);
        console::emit(|out| out.write_all(&script)).map(|()| Status::Done)
    }
}

/// Print the man page of foldwise, or of one of its commands
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise man > ~/.local/share/man/man1/foldwise.1
  foldwise man cv | man -l -")]
pub struct Man {
    /// A command, such as cv
    command: Option<String>,
}

impl Man {
    pub fn run(&self, program: clap::Command) -> Result<Status> {
        let mut program = program.disable_help_subcommand(true);
        program.build();
        let command = match &self.command {
            None => &program,
            Some(name) => program.find_subcommand(name).ok_or_else(|| {
                let names: Vec<&str> = program.get_subcommands().map(clap::Command::get_name).collect();
                Error::new(format!("there is no command {}", quoted(name))).cure(suggest(name, names))
            })?,
        };
        console::emit(|out| clap_mangen::Man::new(command.clone()).render(out)).map(|()| Status::Done)
    }
}
