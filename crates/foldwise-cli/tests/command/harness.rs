//! Runs the binary in a scratch folder, and reads what it writes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub type Row = BTreeMap<String, String>;

pub struct Desk(TempDir);

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Desk {
    /// A folder that holds the examples and the small cases.
    pub fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        for folder in ["examples", "crates/foldwise-cli/tests/cases"] {
            let entries = fs::read_dir(root().join(folder)).unwrap().map(Result::unwrap);
            for entry in entries.filter(|entry| entry.path().is_file()) {
                fs::copy(entry.path(), desk.0.path().join(entry.file_name())).unwrap();
            }
        }
        desk
    }

    /// A folder that holds the simulated files of one folder of `tests/faults`.
    pub fn with_fault(name: &str) -> Self {
        let desk = Self(TempDir::new().unwrap());
        for entry in fs::read_dir(root().join("crates/foldwise-cli/tests/faults").join(name))
            .unwrap()
            .map(Result::unwrap)
        {
            fs::copy(entry.path(), desk.0.path().join(entry.file_name())).unwrap();
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        rows(&self.read(name))
    }

    /// The command for a line of words, in which single quotes keep spaces.
    pub fn command(&self, line: &str) -> Command {
        let words = line.split('\'').enumerate().flat_map(|(part, text)| match part % 2 {
            0 => text.split_whitespace().collect(),
            _ => vec![text],
        });
        let mut command = Command::new(env!("CARGO_BIN_EXE_foldwise"));
        command.args(words).current_dir(self.0.path());
        command
    }

    pub fn attempt(&self, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Output { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Output {
        let output = self.attempt(line);
        assert_eq!(output.status, 0, "{line}\n{}", output.stderr);
        output
    }

    /// Expects exit status 2, no result, and a message with each of these parts.
    #[track_caller]
    pub fn refuses(&self, line: &str, parts: &[&str]) {
        let Output { status, stdout, stderr } = self.attempt(line);
        assert_eq!((status, stdout.as_str()), (2, ""), "{line}\n{stderr}");
        for part in parts {
            assert!(stderr.contains(part), "{line}\nlacks {part:?} in:\n{stderr}");
        }
    }

    /// Fits `steps` on a column `x`, and returns what they make of `new`. NaN is missing.
    pub fn apply(&self, steps: &str, training: &[f64], new: &[f64]) -> Output {
        self.write("training.csv", column(training)).write("new.csv", column(new));
        let fit = self.attempt(&format!("fit training.csv --steps '{steps}' --out steps.json --force"));
        if fit.status != 0 {
            return fit;
        }
        let applied = self.attempt("transform steps.json new.csv");
        Output { stderr: fit.stderr + &applied.stderr, ..applied }
    }

    /// The one value that `params` prints for this parameter.
    #[track_caller]
    pub fn parameter(&self, arguments: &str, name: &str) -> f64 {
        let rows = self.run(&format!("params {arguments}")).rows();
        let [row] = &rows.iter().filter(|row| row["parameter"] == name).collect::<Vec<_>>()[..] else {
            panic!("{rows:?}")
        };
        row["value"].parse().unwrap()
    }
}

fn column(values: &[f64]) -> String {
    let lines = values.iter().enumerate().map(|(row, value)| format!("r{},{value:e}\n", row + 1));
    format!("id,x\n{}", lines.collect::<String>())
}

impl Output {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn rows(&self) -> Vec<Row> {
        rows(&self.stdout)
    }

    pub fn numbers(&self, name: &str) -> Vec<f64> {
        numbers(&self.rows(), name)
    }

    pub fn warns(&self, code: &str) -> bool {
        self.stderr.contains(&format!("warning[{code}]"))
    }

    /// The message of the warning with this code, on one line.
    #[track_caller]
    pub fn warning(&self, code: &str) -> String {
        let (stderr, lead) = (self.stderr.replace("\n  ", " "), format!("warning[{code}]: "));
        let Some(message) = stderr.lines().find_map(|line| line.strip_prefix(&lead)) else {
            panic!("no {code} in:\n{stderr}")
        };
        message.to_owned()
    }
}

fn rows(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn texts<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

pub fn numbers(rows: &[Row], name: &str) -> Vec<f64> {
    texts(rows, name)
        .iter()
        .map(|text| if text.is_empty() { f64::NAN } else { text.parse().unwrap() })
        .collect()
}

/// To the ten digits that the worked examples give.
#[track_caller]
pub fn assert_close(ours: &[f64], expected: &[f64]) {
    let is_close =
        |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * b.abs().max(0.1) || (a.is_nan() && b.is_nan());
    assert!(
        ours.len() == expected.len() && ours.iter().zip(expected).all(is_close),
        "{ours:?} against {expected:?}"
    );
}
