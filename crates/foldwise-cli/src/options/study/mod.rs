//! The options that define a study: all that `study.toml` records.

mod chunks;
mod record;

use clap::Args;
use foldwise::Given;
use foldwise::{Design, Error, Metric, Outcome, Result, Spec, Study};
use foldwise_io::read::{self, Data};
use serde::Serialize;

use super::{DesignOptions, TableOptions};

#[derive(Debug, Clone, Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct StudyOptions {
    #[command(flatten)]
    #[serde(flatten)]
    pub table: TableOptions,
    #[command(flatten)]
    #[serde(flatten)]
    pub design: DesignOptions,

    /// What to do to the features, in order, or none. `foldwise explain` lists the steps; a | between
    /// steps or values lets the inner folds choose
    #[arg(long, value_name = "TEXT", default_value = Spec::DEFAULT_STEPS, help_heading = "Pipeline")]
    steps: String,
    /// The model, such as 'knn(k=3|9)' or 'lasso|forest' [default: ridge, with its penalty tuned]
    #[arg(long, value_name = "TEXT", help_heading = "Pipeline")]
    model: Option<String>,
    /// What stood in place of the model in a run from Python
    #[arg(long, value_name = "TEXT", hide = true, conflicts_with = "model")]
    estimator: Option<String>,
    /// Steps for a numeric target, such as log; predictions are mapped back before they are scored
    #[arg(long, value_name = "TEXT", help_heading = "Pipeline")]
    pub target_steps: Option<String>,
    /// The main score [default: auc for two classes, balanced_accuracy for more, rmse for numbers]
    #[arg(long, value_name = "NAME", help_heading = "Pipeline")]
    metric: Option<String>,
    /// The score that the inner folds choose by [default: rmse, or log_loss if the model suits it]
    #[arg(long, value_name = "NAME", help_heading = "Pipeline")]
    tune_metric: Option<String>,
    /// Split two classes at this probability of the positive one [default: 0.5]
    #[arg(long, value_name = "P", help_heading = "Pipeline")]
    threshold: Option<f64>,
    /// Test the main score against this many reruns with shuffled outcomes
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Pipeline")]
    permutations: usize,
    #[arg(long, value_name = "COL", hide = true, value_parser = refuse_weights)]
    #[serde(skip)]
    weights: Option<String>,
    /// Have cv or fit work in passes over chunks of this many rows [default: if the table is past --max-memory]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Run")]
    chunk_rows: Option<u32>,
    /// Skip the checks of the design, and the shift report
    #[arg(long, help_heading = "Run")]
    no_checks: bool,
}

fn refuse_weights(_: &str) -> Result<String, &'static str> {
    Err("row weights are not supported; for uneven classes, give the model balance=true")
}

/// The score that was given to an option, if any.
pub fn parse_metric(option: &str, name: &Option<String>) -> Result<Option<Metric>> {
    name.as_deref().map(str::parse).transpose().map_err(|error: Error| error.at(option))
}

impl StudyOptions {
    /// Reads the table and sets up the study. Mistakes in the pipeline are found first, as reading
    /// can be slow.
    pub fn load(&self, max_memory: usize) -> Result<(Study, Data)> {
        self.load_with(max_memory, None, |options| self.table.read(options))
    }

    fn spec(&self) -> Result<Spec> {
        let spec = Spec::parse(&self.steps, self.model())?;
        let spec = self.estimator.as_deref().into_iter().fold(spec, foldwise::internal::with_foreign_model);
        self.target_steps.as_deref().into_iter().try_fold(spec, Spec::with_target_steps)
    }

    /// As [`Self::load`], for a table that `read` gives, and any `splits` that no file holds.
    pub fn load_with(
        &self,
        max_memory: usize,
        splits: Option<Vec<Given>>,
        read: impl FnOnce(&read::Options) -> Result<Data>,
    ) -> Result<(Study, Data)> {
        let spec = self.spec()?;
        let (metric, tune_metric) =
            (parse_metric("--metric", &self.metric)?, parse_metric("--tune-metric", &self.tune_metric)?);
        let covariates = foldwise::internal::covariates(&spec);
        let reading =
            read::Options { covariates, annotations: !self.no_checks, ..self.table.reading(max_memory) };
        let mut data = self.design.read(reading, read)?;
        data.splits = splits.or(data.splits);

        let mut study =
            Study::new(data.table.clone(), spec).design(self.design.design(&data, Design::default()));
        if let Some(spool) = &data.spool {
            study = foldwise::internal::in_chunks(study, spool.clone());
        }
        if let Some((_, outcome)) = &data.target {
            study =
                study.outcome(self.threshold.into_iter().try_fold(outcome.clone(), Outcome::with_threshold)?);
        }
        let study =
            tune_metric.into_iter().fold(metric.into_iter().fold(study, Study::metric), Study::tune_metric);
        Ok((study.permutations(self.permutations).checks(!self.no_checks), data))
    }

    pub fn require_target(&self) -> Result<()> {
        let has_labels = self
            .table
            .layout
            .samples
            .as_ref()
            .is_some_and(|sheet| sheet.extension().is_some_and(|ending| ending == "cls"));
        let cure = if has_labels {
            "give --target class, for the labels in the CLS file"
        } else {
            "name the column to predict with --target"
        };
        let error = || Error::new("cross-validation needs a target").cure(cure);
        self.table.target.as_ref().map(drop).ok_or_else(error)
    }

    fn model(&self) -> &str {
        self.model.as_deref().unwrap_or(if self.table.target.is_some() {
            Spec::DEFAULT_MODEL
        } else {
            "none"
        })
    }
}
