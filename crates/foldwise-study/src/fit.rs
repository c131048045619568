//! Fitting a study's pipeline on all rows.

use foldwise::internal::{Key, detached, needs};
use foldwise::{Error, Result, message};
use foldwise_io::model::Origin;
use foldwise_io::read::Note;
use serde_json::json;

use crate::analysis::Analysis;
use crate::config::DEFAULT_SEED;
use crate::model::Model;
use crate::report::{Report, to_json};

/// A pipeline that has been fitted on all rows.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The pipeline, ready to predict or to be saved.
    pub model: Model,
    /// What was fitted, and the warnings.
    pub report: Report,
    /// The guesses that were made about the table, and any other remark.
    pub notes: Vec<Note>,
}

impl Analysis {
    /// Tunes and fits the pipeline on all rows, whatever the design would hold out. A file that is past the
    /// memory limit is worked on in chunks.
    pub fn fit(&self) -> Result<Fit> {
        if self.config.estimator.is_some() && self.outside.estimators.is_empty() {
            let error = Error::new("an estimator cannot be saved in a foldwise model");
            return Err(error
                .cure(message!("give {} one of foldwise's own, or none for the steps alone", Key::Model)));
        }
        // The owner of a table in memory may change it later.
        let (mut fit, loaded) = self.in_memory_or_chunks(|study| match self.memory {
            Some(_) => detached(study)?.fit(),
            None => study.fit(),
        })?;
        loaded.complete(&mut fit.warnings);

        let spec = fit.output.spec();
        let summary = json!({
            "format": 1,
            "rows": fit.output.training_rows(),
            "left_out": loaded.left_out(),
            "features": loaded.columns.width(),
            "steps": spec.steps(),
            "target_steps": spec.target_steps(),
            "model": spec.model(),
            "calibrate": spec.calibration(),
            "threshold_rule": spec.threshold_rule(),
            "needs": needs(&fit.output),
            "warnings": fit.warnings,
        });
        let screen = foldwise_report::fitted(&fit.output, loaded.input());
        let report = Report::new(screen, move || to_json(&summary)).with_warnings(fit.warnings);

        let mut origin = Origin::new(&loaded.data, &self.config.na, self.config.seed.unwrap_or(DEFAULT_SEED));
        if self.memory.is_some() {
            origin.input = None;
            origin.parsed = None;
        }
        let mut notes = loaded.data.notes.clone();
        if self.config.holdout.is_some() {
            notes.push(self.remark(message!("fitted on every row, those that {} marks too", Key::Holdout)));
        }
        Ok(Fit { model: Model::new(fit.output, origin)?, report, notes })
    }
}
