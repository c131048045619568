//! `candidates.csv` and `importance.csv`: what the folds tried, and which features their models relied on.

use std::io;

use foldwise::{Candidate, FeatureImportance, Importance, Run};

use crate::write::CsvWriter;

/// Where a candidate's numbers start: its place, its score, the standard error, and whether it was chosen.
pub(super) const CANDIDATE_NUMBERS: usize = 5;

pub(super) fn candidate_numbers(candidate: &Candidate) -> [Option<f64>; 4] {
    let place = candidate.place.map(|place| place as f64);
    [place, candidate.score, candidate.standard_error, Some(f64::from(candidate.is_chosen))]
}

pub(super) fn candidates(mut csv: CsvWriter<'_>, run: &Run) -> io::Result<()> {
    csv.texts(["repeat", "fold", "steps", "target_steps", "model", "place", "score", "se", "chosen"])?
        .end_row()?;
    for fold in &run.folds {
        for candidate in run.candidates(fold) {
            let spec = candidate.spec();
            csv.number(fold.repeat as f64)?.texts([&fold.name])?;
            csv.texts([spec.steps(), spec.target_steps().unwrap_or_default(), spec.model()])?;
            csv.numbers(candidate_numbers(&candidate).map(|number| number.unwrap_or(f64::NAN)))?.end_row()?;
        }
    }
    csv.finish()
}

pub(super) fn importance(mut csv: CsvWriter<'_>, importance: &Importance) -> io::Result<()> {
    csv.texts(["feature", "mean", "low", "high"])?.end_row()?;
    for FeatureImportance { name, mean, low, high, .. } in &importance.features {
        csv.texts([name])?.numbers([mean, low, high].map(|number| number.unwrap_or(f64::NAN)))?.end_row()?;
    }
    csv.finish()
}
