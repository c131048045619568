//! The options that define a study: all that `study.toml` records.

use clap::Args;
use foldwise::{Design, DesignSummary, Error, Metric, Outcome, Result, Spec, Study};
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
    /// Train on the past and hold out the next span of this column of dates or numbers
    #[arg(long, value_name = "COL", conflicts_with = "fold_column", help_heading = "Design")]
    time: Option<String>,
    /// Leave out this many distinct times before each held-out span
    #[arg(long, value_name = "N", help_heading = "Design")]
    gap: Option<usize>,
    /// The number of folds that tune the pipeline inside each training set
    #[arg(long, value_name = "N", default_value_t = 5, help_heading = "Design")]
    inner_folds: usize,

    /// What to do to the features, in order, or none. `foldwise explain` lists the steps; a | between
    /// steps or values lets the inner folds choose
    #[arg(long, value_name = "TEXT", default_value = Spec::DEFAULT_STEPS, help_heading = "Pipeline")]
    steps: String,
    /// The model, such as 'knn(k=3|9)' or 'lasso|forest' [default: ridge, with its penalty tuned]
    #[arg(long, value_name = "TEXT", help_heading = "Pipeline")]
    model: Option<String>,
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

/// The score that was given to an option, if any.
pub fn parse_metric(option: &str, name: &Option<String>) -> Result<Option<Metric>> {
    name.as_deref().map(str::parse).transpose().map_err(|error: Error| error.at(option))
}

impl StudyOptions {
    /// Reads the table and sets up the study. Mistakes in the pipeline are found first, as reading
    /// can be slow.
    pub fn load(&self, max_memory: usize) -> Result<(Study, Data)> {
        let spec = Spec::parse(&self.steps, self.model())?;
        let spec = self.target_steps.as_deref().into_iter().try_fold(spec, Spec::with_target_steps)?;
        let (metric, tune_metric) =
            (parse_metric("--metric", &self.metric)?, parse_metric("--tune-metric", &self.tune_metric)?);
        if self.gap.is_some() && self.time.is_none() {
            return Err(Error::new("a --gap needs times").cure("name their column with --time"));
        }
        let data = read::read(self.table.data()?, &self.reading(&spec, max_memory), None)?;

        let mut study = Study::new(data.table.clone(), spec).design(self.design(&data));
        if let Some((_, outcome)) = &data.target {
            study =
                study.outcome(self.threshold.into_iter().try_fold(outcome.clone(), Outcome::with_threshold)?);
        }
        let study =
            tune_metric.into_iter().fold(metric.into_iter().fold(study, Study::metric), Study::tune_metric);
        Ok((study.permutations(self.permutations).checks(!self.no_checks), data))
    }

    fn reading(&self, spec: &Spec, max_memory: usize) -> read::Options {
        let Self { group, group_pattern, fold_column, holdout, time, .. } = self.clone();
        let covariates = spec.covariates().map(str::to_owned).collect();
        read::Options {
            group,
            group_pattern,
            fold_column,
            holdout,
            time,
            covariates,
            ..self.table.reading(max_memory)
        }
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
        let design = data.groups.clone().into_iter().fold(design, Design::groups);
        let design = data
            .times
            .clone()
            .into_iter()
            .fold(design, |design, times| design.times(times, self.gap.unwrap_or(0)));
        design.seed(self.seed).inner_folds(self.inner_folds)
    }

    fn model(&self) -> &str {
        self.model.as_deref().unwrap_or(if self.table.target.is_some() {
            Spec::DEFAULT_MODEL
        } else {
            "none"
        })
    }

    /// The text of `study.toml`: these options, with every default and guess written out.
    /// The tuning metric stays open unless it was given, since its default follows the model.
    pub fn record(&self, data: &Data, design: &DesignSummary, metric: Option<Metric>) -> Result<String> {
        let resolved = Self {
            table: self.table.resolved(data),
            folds: self
                .folds
                .or((data.folds.is_none() && data.holdout.is_none()).then_some(Folds::Count(design.folds))),
            repeats: Some(design.repeats),
            gap: design.gap,
            model: Some(self.model().to_owned()),
            metric: metric.map(|metric| metric.name().to_owned()).or_else(|| self.metric.clone()),
            ..self.clone()
        };
        toml::to_string(&resolved).map_err(|error| {
            Error::new(format!("cannot record the study: {error}")).cure("give the table a UTF-8 path")
        })
    }
}
