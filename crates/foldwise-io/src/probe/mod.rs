//! Running someone else's script on one input after another.

mod answer;
mod process;
mod words;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use foldwise::internal::Key;
use foldwise::internal::audit::{Answer, Trial};
use foldwise::internal::words::quoted;
use foldwise::{Error, Result, message};

use crate::file_error;
use crate::write::{CsvWriter, Deferral};

const INPUT: &str = "{in}";
const OUTPUT: &str = "{out}";

/// A command that reads `{in}` and writes `{out}`.
#[derive(Debug)]
pub struct Script {
    words: Vec<String>,
    timeout: Duration,
    /// The most bytes that it may write.
    limit: usize,
}

impl Script {
    /// Splits `command` into words as a shell would, but keeps the backslashes of a path. No shell runs it.
    pub fn new(command: &str, timeout: Duration, limit: usize) -> Result<Self> {
        let refuse = |problem: String| {
            Error::new(problem)
                .cure(message!("write it as in {}", Key::Run.set(process::EXAMPLE)))
                .at(Key::Run)
        };
        let words = words::split(command, cfg!(windows))
            .ok_or_else(|| refuse("a quote is never closed".to_owned()))?;
        if let Some(word) = words.iter().find(|word| ["|", ">", "<", "&&", ";"].contains(&word.as_str())) {
            let problem = format!("{} needs a shell, and none is used", quoted(word));
            return Err(refuse(problem).cure("put the commands in a script that takes {in} and {out}"));
        }
        match [INPUT, OUTPUT].into_iter().find(|mark| !words.iter().any(|word| word.contains(mark))) {
            Some(mark) => Err(refuse(format!("the command has no {mark}"))),
            None => Ok(Self { words, timeout, limit }),
        }
    }

    /// Its output for one input, whose outcomes go in the columns that `target` names.
    pub fn run(&self, trial: &Trial, target: &[&str]) -> Result<Answer> {
        let mut names = target.iter().copied().chain(trial.table.fields().map(|field| field.name()));
        if let Some(name) = names.find(|name| ["id", "split"].contains(name)) {
            return Err(Error::new(format!(
                "the column {} has the name of one that probe adds",
                quoted(name)
            ))
            .cure(message!(
                "rename it, or leave it out with {}; if it marks the test rows, give it to {}",
                Key::Drop,
                Key::Holdout
            )));
        }
        // An interruption waits for the script to be stopped, and for its files to be removed.
        let _deferral = Deferral::new();
        let scratch = tempfile::Builder::new().prefix("foldwise-probe-").tempdir();
        let scratch = scratch.map_err(|error| file_error(&std::env::temp_dir(), "write", &error))?;
        let [input, output, errors] =
            ["in.csv", "out.csv", "errors.txt"].map(|name| scratch.path().join(name));
        write_input(&input, trial, target).map_err(|error| file_error(&input, "write", &error))?;
        let ran = process::run(&self.arguments(&input, &output), &output, &errors, self.timeout, self.limit);
        ran.and_then(|()| answer::read(&output)).map_err(|error| error.quoting(last_lines(&errors)))
    }

    fn arguments(&self, input: &Path, output: &Path) -> Vec<OsString> {
        let [input, output] = [input, output].map(Path::to_string_lossy);
        self.words.iter().map(|word| word.replace(INPUT, &input).replace(OUTPUT, &output).into()).collect()
    }
}

fn write_input(path: &Path, trial: &Trial, target: &[&str]) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut csv = CsvWriter::new(&mut file, b',');
    let table = &trial.table;
    csv.texts(["id", "split"])?.texts(target)?.texts(table.fields().map(|field| field.name()))?.end_row()?;
    for (row, &is_held_out) in trial.held_out.iter().enumerate() {
        csv.texts([table.id(row).as_str(), if is_held_out { "test" } else { "train" }])?;
        if let Some(outcome) = &trial.outcome {
            csv.outcome(outcome, row)?;
        }
        csv.cells(table, row)?.end_row()?;
    }
    csv.finish()
}

/// The end of what the script wrote to standard error.
fn last_lines(path: &Path) -> Vec<String> {
    const BYTES: u64 = 4_096;
    const LINES: usize = 10;
    let mut end = Vec::new();
    // Without it the error is still reported.
    _ = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(BYTES)))?;
        file.take(BYTES).read_to_end(&mut end)
    });
    let lines: Vec<String> = String::from_utf8_lossy(&end).trim_end().lines().map(str::to_owned).collect();
    lines[lines.len().saturating_sub(LINES)..].to_vec()
}
