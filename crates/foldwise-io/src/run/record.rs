//! Reading a run's predictions back from its folder.

use std::path::Path;

use csv::StringRecord;
use foldwise::compare::{Record, RecordedFold};
use foldwise::{Error, Metric, Outcome, Result};
use serde::Deserialize;

use super::provenance::Provenance;
use super::{GROUPS, PREDICTIONS, SUMMARY, damaged};
use crate::file_error;
use crate::formula::unguarded;

/// A run, as far as `compare` needs it.
#[derive(Debug)]
pub struct SavedRun {
    /// Its pipeline on one line.
    pub pipeline: String,
    /// Its main score.
    pub metric: Metric,
    /// Its held-out predictions.
    pub record: Record,
}

#[derive(Deserialize)]
struct Summary {
    #[serde(default)]
    classes: Vec<Class>,
    positive: Option<String>,
    threshold: Option<f64>,
    steps: String,
    target_steps: Option<String>,
    model: String,
    metric: String,
    design: Design,
}

#[derive(Deserialize)]
struct Class {
    name: String,
}

#[derive(Deserialize)]
struct Design {
    kind: String,
    groups: Option<usize>,
}

/// The columns of `predictions.csv` and `groups.csv`.
const ID: usize = 2;
const TRUTH: usize = 3;
const GROUP: usize = 3;
const PREDICTION: usize = 4;

impl SavedRun {
    /// Opens a folder that `cv --out` wrote.
    pub fn open(folder: &Path) -> Result<Self> {
        let provenance = Provenance::read(folder).map_err(|error| error.at(folder.display().to_string()))?;
        let path = folder.join(SUMMARY);
        let json = std::fs::read(&path).map_err(|error| file_error(&path, "read", &error))?;
        let summary: Summary = serde_json::from_slice(&json).map_err(|error| damaged(&path, error))?;
        let metric = summary.metric.parse().map_err(|error: Error| damaged(&path, error.message()))?;

        let path = folder.join(PREDICTIONS);
        let (header, lines) = table(&path, PREDICTION + 1)?;
        let mut record =
            summary.record(&header, &lines, &provenance).map_err(|error| damaged(&path, error.message()))?;
        if summary.design.groups.is_some() {
            let path = folder.join(GROUPS);
            let (_, lines) = table(&path, GROUP + 1)?;
            if texts(&lines, ID) != record.ids {
                return Err(damaged(&path, "its rows are not those of the predictions"));
            }
            record.groups = texts(&lines, GROUP);
        }
        let target = summary.target_steps.map_or(String::new(), |steps| format!(" on {steps} of the target"));
        let split = summary.threshold.map_or(String::new(), |threshold| format!(", split at {threshold}"));
        Ok(Self { pipeline: format!("{}, {}{target}{split}", summary.steps, summary.model), metric, record })
    }
}

fn table(path: &Path, least_columns: usize) -> Result<(StringRecord, Vec<StringRecord>)> {
    let file = std::fs::File::open(path).map_err(|error| file_error(path, "read", &error))?;
    let mut reader = csv::Reader::from_reader(file);
    let lines: Vec<_> = reader.records().collect::<csv::Result<_>>().map_err(|error| damaged(path, error))?;
    match reader.headers() {
        Ok(header) if header.len() >= least_columns && !lines.is_empty() => Ok((header.clone(), lines)),
        _ => Err(damaged(path, "it lacks rows or columns")),
    }
}

fn texts(lines: &[StringRecord], column: usize) -> Vec<String> {
    lines.iter().map(|line| unguarded(&line[column]).to_owned()).collect()
}

fn numbers<'a>(cells: impl Iterator<Item = &'a str>) -> Result<Vec<f64>> {
    let number = |cell: &str| cell.parse().ok().filter(|value: &f64| value.is_finite());
    cells.map(number).collect::<Option<_>>().ok_or_else(|| Error::new("a number is missing"))
}

impl Summary {
    fn truth(&self, lines: &[StringRecord]) -> Result<Outcome> {
        if self.classes.is_empty() {
            return Outcome::from_numbers(numbers(lines.iter().map(|line| &line[TRUTH]))?);
        }
        let known = Outcome::from_labels(&self.classes.iter().map(|class| &class.name).collect::<Vec<_>>())?;
        let known = self.positive.iter().try_fold(known, |known, positive| known.with_positive(positive))?;
        let known = self.threshold.into_iter().try_fold(known, Outcome::with_threshold)?;
        let truth =
            known.classes().map(|classes| Outcome::among(classes, &texts(lines, TRUTH))).transpose()?;
        truth
            .filter(|truth| !truth.values().iter().any(|value| value.is_nan()))
            .ok_or_else(|| Error::new("a class is missing"))
    }

    fn record(
        &self,
        header: &StringRecord,
        lines: &[StringRecord],
        provenance: &Provenance,
    ) -> Result<Record> {
        let (ids, truth) = (texts(lines, ID), self.truth(lines)?);
        let first = PREDICTION + usize::from(!self.classes.is_empty());
        let mut values = numbers(lines.iter().flat_map(|line| line.iter().skip(first)))?;
        if let (Some("decision"), Some(positive)) =
            (header.get(first), truth.classes().and_then(|classes| classes.positive()))
        {
            values = values
                .into_iter()
                .flat_map(|value| if positive == 1 { [-value, value] } else { [value, -value] })
                .collect();
        }
        let numbered: Vec<usize> = (0..lines.len()).collect();
        let spans: Vec<&[usize]> =
            numbered.chunk_by(|&a, &b| lines[a].iter().take(ID).eq(lines[b].iter().take(ID))).collect();
        if values.len() != lines.len() * self.classes.len().max(1) || spans.len() != provenance.folds.len() {
            return Err(Error::new("its columns or folds are not those of the run"));
        }
        let folds = spans.into_iter().zip(&provenance.folds).map(|(span, fold)| {
            let mut lines = span.to_vec();
            lines.sort_by_key(|&line| &ids[line]);
            RecordedFold { repeat: fold.repeat, name: fold.fold.clone(), training: fold.training_rows, lines }
        });
        Ok(Record {
            folds: folds.collect(),
            groups: ids.clone(),
            ids,
            truth,
            values,
            has_decisions: header.get(first).is_some_and(|name| name.starts_with("decision")),
            leave_one_out: self.design.kind == "leave-one-out",
        })
    }
}
