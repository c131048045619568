//! The files of a run folder.

use std::io::{self, Write};
use std::path::Path;

use foldwise::Error;

pub(super) const SUMMARY: &str = "summary.json";
/// Each held-out row's prediction.
pub(super) const PREDICTIONS: &str = "predictions.csv";
pub(super) const REPORT: &str = "report.html";
/// Each fold's scores.
pub(super) const SCORES: &str = "scores.csv";
pub(super) const SHIFT: &str = "shift.parquet";
pub(super) const FOLDS: &str = "folds.csv";
pub(super) const INNER_FOLDS: &str = "inner-folds.csv";
pub(super) const GROUPS: &str = "groups.csv";
/// The rows that each fold adapted to, and did not score.
pub(super) const REFERENCE: &str = "reference.csv";
pub(super) const WEIGHTS: &str = "weights.csv";
/// What each held-out row's survival scores take from its fold's training rows.
pub(super) const SURVIVAL: &str = "survival.csv";
/// Each fold's inner score for every candidate.
pub(super) const CANDIDATES: &str = "candidates.csv";
/// Each feature's permutation importance.
pub(super) const IMPORTANCE: &str = "importance.csv";
pub(super) const STUDY: &str = "study.toml";
pub(super) const PARAMETERS: &str = "parameters.parquet";
pub(super) const PROVENANCE: &str = "provenance.json";
/// The table itself, where it came from a stream that cannot be read again.
pub const DATA: &str = "data.parquet";
/// The splits, where another tool drew them.
pub const SPLITS: &str = "splits.csv";

/// Writes an object as indented JSON.
pub fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

pub(super) fn damaged(path: &Path, reason: impl std::fmt::Display) -> Error {
    Error::new(format!("the file is damaged: {reason}"))
        .cure("repeat the run from its study.toml")
        .at(path.display().to_string())
}
