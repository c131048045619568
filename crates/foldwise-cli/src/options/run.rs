//! Options about how a command runs, which change no result.

use clap::Args;
use foldwise::{Error, Result, Warning};

use crate::console;
use crate::memory::default_memory;

const MOST_THREADS: i64 = 1_024;

/// How a command that ran to its end exits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    CheckFailed = 1,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Run")]
pub struct RunOptions {
    /// Replace an earlier result
    #[arg(long)]
    pub force: bool,
    /// The number of threads; results do not depend on it [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_THREADS))]
    threads: Option<u16>,
    /// Work in chunks, or else refuse, if a table or matrix is larger than this, such as 4G [default: 80% of free memory]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_memory: Option<usize>,
    /// Exit with status 1 if there is any warning
    #[arg(long)]
    strict: bool,
    /// Print no notes, warnings or progress
    #[arg(long, short)]
    pub quiet: bool,
}

impl RunOptions {
    /// Does `work` on as many threads as were asked for.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads()).build();
        pool.map_err(|error| {
            Error::new(format!("cannot start threads: {error}")).cure("give fewer --threads")
        })?
        .install(work)
    }

    /// 0 for one a core.
    pub fn threads(&self) -> usize {
        self.threads.map_or(0, usize::from)
    }

    pub fn max_memory(&self) -> usize {
        self.max_memory.unwrap_or_else(default_memory)
    }

    /// Prints the guesses that were made, and returns how many lines they took.
    pub fn note(&self, notes: &[foldwise_io::read::Note]) -> usize {
        let text = if self.quiet {
            String::new()
        } else {
            foldwise_report::notes(&crate::spelling::note_texts(notes))
        };
        console::say(&text);
        text.lines().count()
    }

    /// Prints the warnings in at most `lines` lines, and gives the exit status that they call for.
    pub fn warn(&self, warnings: &[Warning], lines: usize) -> Status {
        if !self.quiet {
            console::say(&foldwise_report::warnings(
                &foldwise::internal::Worded::spelled(warnings.to_vec(), crate::spelling::as_flag),
                lines,
            ));
        }
        if self.strict && !warnings.is_empty() { Status::CheckFailed } else { Status::Done }
    }
}

/// `500M`, `4GB` or `2GiB`. Only the last kind counts in powers of 1,024.
fn parse_size(text: &str) -> Result<usize, String> {
    let lower = text.trim().to_lowercase();
    let number = lower.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = lower[number.len()..].trim_end_matches('b');
    let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1000_f64), |prefix| (prefix, 1024.0));
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => Ok((number * base.powi(power as i32)) as usize),
        _ => Err("write a size such as 500M or 4G".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_read_in_their_usual_spellings() {
        assert_eq!(
            ["123", "1.5k", "4 GB", "2MiB"].map(parse_size),
            [123, 1_500, 4_000_000_000, 2_097_152].map(Ok)
        );
        assert!(["", "G", "-1G", "4 pints"].map(parse_size).iter().all(Result::is_err));
    }
}
