//! The command's options and screens, for the Python package. Its keywords become flags, so that both
//! faces have one parser, one set of defaults and one `study.toml`.

use clap::Parser;
use foldwise::Result;

pub use crate::describe::{Inspected, add_warnings, describe};
pub use crate::memory::default_memory;
pub use crate::options::{RunOptions, StudyOptions};
pub use crate::spelling::{as_flag, note_texts};

/// The options of `cv`, without its outputs.
#[derive(Debug, Parser)]
#[command(no_binary_name = true)]
pub struct Options {
    /// Those that define the study.
    #[command(flatten)]
    pub study: StudyOptions,
    /// Those that change no result.
    #[command(flatten)]
    pub run: RunOptions,
}

impl Options {
    /// Reads flags, and the table's path among them.
    pub fn new(arguments: &[String]) -> Result<Self> {
        Self::try_parse_from(arguments).map_err(|error| crate::config::reason(&error))
    }
}

/// A screen without its colours.
pub fn plain(screen: &str) -> String {
    anstream::adapter::strip_str(screen).to_string()
}
