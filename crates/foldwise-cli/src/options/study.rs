//! The options that define a study: all that `study.toml` records.

use clap::Args;
use foldwise::{Design, Error, Result, Spec, Study, Summary};
use foldwise_io::read::{self, Data};
use serde::Serialize;

use super::TableOptions;

#[derive(Debug, Clone, Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct StudyOptions {
    #[command(flatten)]
    #[serde(flatten)]
    pub table: TableOptions,

    /// The number of stratified folds, or loo to leave out one row or group at a time [default: 5]
    #[arg(long, value_name = "N|loo", value_parser = parse_folds, help_heading = "Design")]
    #[arg(conflicts_with_all = ["fold_column", "holdout"])]
    folds: Option<Folds>,
    /// How often to shuffle the folds [default: 5 below 2,000 rows, else 1]
    #[arg(long, value_name = "N", help_heading = "Design")]
    repeats: Option<usize>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Design")]
    #[arg(value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    pub seed: u64,
    /// Keep rows with one value in this column, such as a subject's, on one side of every split
    #[arg(long, value_name = "COL", help_heading = "Design")]
    group: Option<String>,
    /// Take the group from this pattern's first capture, in the group column or else the id
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = "Design")]
    group_pattern: Option<String>,
    /// Hold out each value of this column once, such as a site or a batch
    #[arg(long, value_name = "COL", conflicts_with = "holdout", help_heading = "Design")]
    fold_column: Option<String>,
    /// Make one split, holding out the rows with this value
    #[arg(long, value_name = "COL=VALUE", help_heading = "Design")]
    holdout: Option<String>,
    /// The number of folds that tune the model inside each training set
    #[arg(long, value_name = "N", default_value_t = 5, help_heading = "Design")]
    inner_folds: usize,

    /// What to do to the features, in order, or none; `foldwise explain` lists the steps
    #[arg(long, value_name = "TEXT", default_value = Spec::DEFAULT_STEPS, help_heading = "Pipeline")]
    steps: String,
    /// The model, such as 'knn(k=3)' [default: ridge, with its penalty tuned]
    #[arg(long, value_name = "TEXT", help_heading = "Pipeline")]
    model: Option<String>,
    /// The main score [default: auc for two classes, balanced_accuracy for more, rmse for numbers]
    #[arg(long, value_name = "NAME", help_heading = "Pipeline")]
    metric: Option<String>,
    /// Skip the comparison of held-out rows with training rows
    #[arg(long, help_heading = "Run")]
    no_checks: bool,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Folds {
    Loo,
    #[serde(untagged)]
    Count(usize),
}

fn parse_folds(text: &str) -> Result<Folds, &'static str> {
    if text.eq_ignore_ascii_case("loo") {
        return Ok(Folds::Loo);
    }
    text.parse().map(Folds::Count).map_err(|_| "give a whole number, or loo")
}

impl StudyOptions {
    /// Reads the table and sets up the study. Mistakes in the pipeline are found first, as reading
    /// can be slow.
    pub fn load(&self, max_memory: usize) -> Result<(Study, Data)> {
        let default = if self.table.target.is_some() { Spec::DEFAULT_MODEL } else { "none" };
        let spec = Spec::parse(&self.steps, self.model.as_deref().unwrap_or(default))?;
        let metric = self
            .metric
            .as_deref()
            .map(str::parse)
            .transpose()
            .map_err(|error: Error| error.at("--metric"))?;
        let data = read::read(self.table.data()?, &self.reading(max_memory), None)?;

        let mut study =
            Study::new(data.table.clone(), spec).design(self.design(&data)).checks(!self.no_checks);
        if let Some((_, outcome)) = &data.target {
            study = study.outcome(outcome.clone());
        }
        Ok((metric.into_iter().fold(study, Study::metric), data))
    }

    fn reading(&self, max_memory: usize) -> read::Options {
        let Self { group, group_pattern, fold_column, holdout, .. } = self.clone();
        read::Options { group, group_pattern, fold_column, holdout, ..self.table.reading(max_memory) }
    }

    fn design(&self, data: &Data) -> Design {
        let design = match (&data.folds, &data.holdout, self.folds) {
            (Some(labels), ..) => Design::by_labels(labels.clone()),
            (_, Some(marks), _) => Design::holdout(marks.clone()),
            (.., Some(Folds::Loo)) => Design::leave_one_out(),
            (.., Some(Folds::Count(count))) => Design::folds(count),
            (.., None) => Design::default(),
        };
        let design = self.repeats.into_iter().fold(design, Design::repeats);
        data.groups
            .clone()
            .into_iter()
            .fold(design, Design::groups)
            .seed(self.seed)
            .inner_folds(self.inner_folds)
    }

    /// The text of `study.toml`: these options, with every default and guess written out.
    pub fn record(&self, data: &Data, summary: &Summary) -> Result<String> {
        let shuffled = summary.design.as_ref().filter(|design| design.kind == "stratified");
        let resolved = Self {
            table: self.table.resolved(data, summary),
            folds: shuffled.map(|design| Folds::Count(design.folds)).or(self.folds),
            repeats: summary.design.as_ref().map(|design| design.repeats),
            steps: summary.steps.clone(),
            model: Some(summary.model.clone()),
            metric: Some(summary.metric.name().to_owned()),
            ..self.clone()
        };
        toml::to_string(&resolved).map_err(|error| {
            Error::new(format!("cannot record the study: {error}")).cure("give the table a UTF-8 path")
        })
    }
}
