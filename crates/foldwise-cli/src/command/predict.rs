//! `foldwise predict`.

use clap::Args;
use foldwise::{Metric, Result, Table};
use foldwise_io::write::Output;
use foldwise_study::internal::{NewData, Purpose, ReportExt, fixed_threshold};
use foldwise_study::{Threshold, Validated};

use crate::console;
use crate::destinations::Destinations;
use crate::options::{NewRows, Page, PageOption, Status};
use crate::spelling::as_flag;

/// Predict new rows with a saved model, as CSV
#[derive(Debug, Args)]
#[command(mut_arg("report", |report| report.requires("target").help("Write the scores as a page; the predictions then go only to --out").help_heading("Scores")))]
#[command(before_help = "Examples:
  foldwise predict model.json new.csv > predictions.csv
  foldwise predict model.json test.csv --target diagnosis --report validation.html
  foldwise predict model.json test.gct --samples test.cls --target class --out predictions.parquet")]
pub struct Predict {
    #[command(flatten)]
    pub new: NewRows,
    /// Split two classes at this probability of the positive one [default: as in training]
    #[arg(long, value_name = "P", help_heading = "Scores")]
    threshold: Option<Threshold>,
    /// Predict survival at this time; may be repeated [default: as in training]
    #[arg(
        long,
        value_name = "T",
        value_delimiter = ',',
        allow_negative_numbers = true,
        help_heading = "Scores"
    )]
    horizon: Vec<f64>,
    /// Also score the predictions against this column, as an external test set
    #[arg(long, value_name = "COL", help_heading = "Scores")]
    target: Option<String>,
    /// For survival, the column that is 1 or true for an event, or the value that marks one [default: as in training]
    #[arg(long, value_name = "COL[=VALUE]", requires = "target", help_heading = "Scores")]
    event: Option<String>,
    /// Print the scores as one JSON object; the predictions then go only to --out
    #[arg(long, requires = "target", help_heading = "Scores")]
    json: bool,
    /// The main score
    #[arg(long, value_name = "NAME", requires = "target", help_heading = "Scores")]
    metric: Option<Metric>,
    /// Count rows with one value in this column as one subject in the intervals
    #[arg(long, value_name = "COL", requires = "target", help_heading = "Scores")]
    group: Option<String>,
    /// Take the group from this pattern's first capture, in the group column or else the id
    #[arg(
        long,
        value_name = "REGEX",
        requires = "target",
        allow_hyphen_values = true,
        help_heading = "Scores"
    )]
    group_pattern: Option<String>,
    /// Weight each row's part in the scores by this column
    #[arg(long, value_name = "COL", requires = "target", help_heading = "Scores")]
    weights: Option<String>,
    #[command(flatten)]
    page: PageOption,
    /// The seed of the bootstrap behind the intervals [default: 0]
    #[arg(long, value_name = "N", help_heading = "Scores")]
    seed: Option<u64>,
}

impl Predict {
    pub fn run(&self) -> Result<Status> {
        let to = self.new.destinations()?;
        let page = self.page.check(self.new.run.force, &self.new.inputs())?;
        let mut config = self.new.config()?;
        config.weights = self.weights.clone();
        config.target = self.target.clone();
        config.event = self.event.clone();
        config.group = self.group.clone();
        config.group_pattern = self.group_pattern.clone();
        config.metric = self.metric;
        config.seed = self.seed;
        let mut model = self.new.open(&config)?;
        if let Some(threshold) = self.threshold {
            model = model.with_threshold(fixed_threshold(threshold)?)?;
        }
        if !self.horizon.is_empty() {
            model = model.with_horizons(&self.horizon)?;
        }
        let new =
            NewData::new(&model, &config, Purpose::Predict).map_err(|error| self.new.blame_model(error))?;
        if self.target.is_some() {
            return self.score(&new, &to, &page);
        }
        let apply = |table: &Table| {
            model.fitted().predict(table).map(|made| (made.output, made.warnings, made.shift))
        };
        let warnings = self.new.convert(&new, &to, apply, |table, made| Output::Predictions(table, made))?;
        Ok(self.new.run.warn(&warnings, usize::MAX))
    }

    fn score(&self, new: &NewData<'_>, to: &Destinations, page: &Page) -> Result<Status> {
        let data = new.read()?;
        self.new.run.note(&data.notes);
        let table = data.table.clone();
        let Validated { predicted, report, .. } = new.score(data, as_flag)?;
        let predicted = predicted.predictions;
        to.write_shift(predicted.shift.as_ref())?;
        page.write(&report)?;
        // The result of a validation that was asked for as JSON or as a page is its scores.
        let prints_scores = to.table.is_some() || self.json || page.0.is_some();
        if to.table.is_some() || !prints_scores {
            to.write(Output::Predictions(&table, &predicted.output))?;
        }
        if prints_scores {
            console::present(&report, self.json)?;
        } else {
            // Standard output holds the predictions, and must stay one table.
            console::say(report.styled());
        }
        Ok(self.new.run.warn(report.warnings(), usize::MAX))
    }
}
