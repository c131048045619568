//! A run's CSV files as columns of text, without saving them.

use foldwise::{Error, ErrorKind, Result, Run};

use super::files::{CANDIDATES, IMPORTANCE, PREDICTIONS, SCORES};
use super::lines::Lines;
use super::{choices, folds};
use crate::write::CsvWriter;

/// Each column that one of a run's tables of results would have, with its name. There are none if the run lacks
/// that file.
pub fn columns_of(run: &Run, file: &str) -> Result<Vec<(String, Vec<String>)>> {
    let mut content = Vec::new();
    let csv = CsvWriter::new(&mut content, b',');
    let written = match (file, &run.importance) {
        (PREDICTIONS, _) => folds::predictions(csv, run),
        (SCORES, _) => folds::scores(csv, run),
        (CANDIDATES, _) if run.summary.tuning.is_some() => choices::candidates(csv, run),
        (IMPORTANCE, Some(all)) => choices::importance(csv, all),
        _ => return Ok(Vec::new()),
    };
    written.map_err(|error| Error::new(error.to_string()).with_kind(ErrorKind::Defect))?;
    Ok(Lines::parse(file.as_ref(), &content[..], 1)?.columns())
}
