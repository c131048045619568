//! Saving a run, with the options that repeat it.

use foldwise::{DesignSummary, Error, Metric, Result, Run};
use foldwise_io::read::Data;
use foldwise_io::run::RunFolder;

use super::StudyOptions;
use crate::describe::describe;

impl StudyOptions {
    /// Saves a run of this study, with its page.
    pub fn save(&self, folder: &RunFolder, run: &Run, data: &Data) -> Result<()> {
        let Some(design) = &run.summary.design else { return Ok(()) };
        let study = self.record(data, design, Some(run.summary.metric))?;
        folder.save(run, data, &study, || foldwise_report::page::run(run, describe(data)))
    }

    /// The text of `study.toml`: these options, with every default and guess written out.
    /// The tuning metric stays open unless it was given, since its default follows the model.
    pub fn record(&self, data: &Data, design: &DesignSummary, metric: Option<Metric>) -> Result<String> {
        let resolved = Self {
            table: self.table.resolved(data),
            design: self.design.resolved(design),
            model: self.estimator.is_none().then(|| self.model().to_owned()),
            metric: metric.map(|metric| metric.name().to_owned()).or_else(|| self.metric.clone()),
            chunk_rows: data.spool.as_ref().map(|spool| spool.chunk_rows as u32),
            ..self.clone()
        };
        toml::to_string(&resolved).map_err(|error| {
            Error::new(format!("cannot record the study: {error}")).cure("give the table a UTF-8 path")
        })
    }
}
