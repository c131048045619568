//! Reading a run's predictions back from its folder.

use std::path::Path;

use foldwise::internal::compare::{Record, RecordedFold};
use foldwise::{DesignKind, Error, Metric, Outcome, Result};
use serde::Deserialize;

use super::lines::{GROUP, ID, Lines, PREDICTION, TRUTH};
use super::provenance::Provenance;
use super::{GROUPS, PREDICTIONS, SUMMARY, damaged};
use crate::file_error;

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
    kind: DesignKind,
    groups: Option<usize>,
}

impl SavedRun {
    /// Opens a folder that `cv --out` wrote.
    pub fn open(folder: &Path) -> Result<Self> {
        let provenance = Provenance::of_scored(folder)?;
        let path = folder.join(SUMMARY);
        let json = std::fs::read(&path).map_err(|error| file_error(&path, "read", &error))?;
        let summary: Summary = serde_json::from_slice(&json).map_err(|error| damaged(&path, error))?;
        let metric = summary.metric.parse().map_err(|error: Error| damaged(&path, error.message()))?;

        let mut record =
            summary.record(&Lines::read(&folder.join(PREDICTIONS), PREDICTION + 1)?, &provenance)?;
        if summary.design.groups.is_some() {
            let groups = Lines::read(&folder.join(GROUPS), GROUP + 1)?;
            if groups.texts(ID) != record.ids {
                return Err(damaged(&groups.path, "its rows are not those of the predictions"));
            }
            record.groups = groups.texts(GROUP);
        }
        let target = summary.target_steps.map_or(String::new(), |steps| format!(" on {steps} of the target"));
        let split = summary.threshold.map_or(String::new(), |threshold| format!(", split at {threshold}"));
        Ok(Self { pipeline: format!("{}, {}{target}{split}", summary.steps, summary.model), metric, record })
    }
}

impl Summary {
    fn truth(&self, file: &Lines) -> Result<Outcome> {
        if self.classes.is_empty() {
            return Outcome::from_numbers(
                file.lines.iter().map(|line| file.number(&line[TRUTH])).collect::<Result<_>>()?,
            );
        }
        let known = Outcome::from_labels(&self.classes.iter().map(|class| &class.name).collect::<Vec<_>>())?;
        let known = self.positive.iter().try_fold(known, |known, positive| known.with_positive(positive))?;
        let known = self.threshold.into_iter().try_fold(known, Outcome::with_threshold)?;
        let truth = known.classes().map(|classes| Outcome::among(classes, &file.texts(TRUTH))).transpose()?;
        truth
            .filter(|truth| !truth.values().iter().any(|value| value.is_nan()))
            .ok_or_else(|| Error::new("a class is missing"))
    }

    fn record(&self, file: &Lines, provenance: &Provenance) -> Result<Record> {
        let (lines, ids) = (&file.lines, file.texts(ID));
        let truth = self.truth(file).map_err(|error| damaged(&file.path, error.message()))?;
        let values = lines
            .iter()
            .map(|line| file.predicted(line, truth.classes()))
            .collect::<Result<Vec<_>>>()?
            .concat();
        let numbered: Vec<usize> = (0..lines.len()).collect();
        let spans: Vec<&[usize]> =
            numbered.chunk_by(|&a, &b| lines[a].iter().take(ID).eq(lines[b].iter().take(ID))).collect();
        if spans.len() != provenance.folds.len() || lines.is_empty() {
            return Err(damaged(&file.path, "its folds are not those of the run"));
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
            has_decisions: file.has_decisions(),
            leave_one_out: self.design.kind == DesignKind::LeaveOneOut,
        })
    }
}
