//! Reading back the CSV files of a run folder.

use std::path::{Path, PathBuf};

use csv::StringRecord;
use foldwise::{Classes, Outcome, Result, Task};

use super::files::damaged;
use crate::file_error;
use crate::guard::unguarded;

/// Where `id` is in each file, and the further columns of `predictions.csv`, `groups.csv` and `weights.csv`.
pub(super) const ID: usize = 2;
pub(super) const TRUTH: usize = 3;
pub(super) const BESIDE_ID: usize = 3;
pub(super) const PREDICTION: usize = 4;
/// For survival, the truth is the time, and this follows it.
pub(super) const EVENT: usize = 4;

/// A file whose lines start with a repeat and a fold.
pub(super) struct Lines {
    pub path: PathBuf,
    pub header: StringRecord,
    pub lines: Vec<StringRecord>,
}

pub(super) fn text(line: &StringRecord, column: usize) -> &str {
    unguarded(&line[column])
}

impl Lines {
    pub fn read(path: &Path, least_columns: usize) -> Result<Self> {
        let file = std::fs::File::open(path).map_err(|error| file_error(path, "read", &error))?;
        Self::parse(path, file, least_columns)
    }

    pub fn parse(path: &Path, content: impl std::io::Read, least_columns: usize) -> Result<Self> {
        let mut reader = csv::Reader::from_reader(content);
        let lines = reader.records().collect::<csv::Result<_>>().map_err(|error| damaged(path, error))?;
        match reader.headers() {
            Ok(header) if header.len() >= least_columns => {
                Ok(Self { path: path.to_owned(), header: header.clone(), lines })
            }
            _ => Err(damaged(path, "it lacks columns")),
        }
    }

    pub fn texts(&self, column: usize) -> Vec<String> {
        self.lines.iter().map(|line| text(line, column).to_owned()).collect()
    }

    /// Each column, with its name.
    pub fn columns(&self) -> Vec<(String, Vec<String>)> {
        (0..self.header.len()).map(|at| (text(&self.header, at).to_owned(), self.texts(at))).collect()
    }

    pub fn number(&self, cell: &str) -> Result<f64> {
        let number = cell.parse().ok().filter(|value: &f64| value.is_finite());
        number.ok_or_else(|| damaged(&self.path, "a number is missing"))
    }

    /// Of `predictions.csv`.
    pub fn has_decisions(&self) -> bool {
        self.header.get(PREDICTION + 1).is_some_and(|name| name.starts_with("decision"))
    }

    /// A line's predicted number, its value for each class, or its risk and survival, as suits this `outcome`.
    pub fn predicted(&self, line: &StringRecord, outcome: &Outcome) -> Result<Vec<f64>> {
        let classes = outcome.classes();
        let cells = line.iter().skip(PREDICTION + usize::from(outcome.task() != Task::Regression));
        let values = cells.map(|cell| self.number(cell)).collect::<Result<Vec<f64>>>()?;
        match (&values[..], classes.and_then(Classes::positive)) {
            (&[value], Some(1)) if self.has_decisions() => Ok(vec![-value, value]),
            (&[value], Some(_)) if self.has_decisions() => Ok(vec![value, -value]),
            _ if values.len()
                == classes.map_or(1 + outcome.horizons().len(), |classes| classes.names().len()) =>
            {
                Ok(values)
            }
            _ => Err(damaged(&self.path, "its columns are not those of the run")),
        }
    }
}
