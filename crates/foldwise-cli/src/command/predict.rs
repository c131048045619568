//! `foldwise predict`.

use clap::Args;
use foldwise::{Design, Error, Fitted, Result, Table};
use foldwise_io::read;
use foldwise_io::run::write_json;
use foldwise_io::write::Output;

use crate::console;
use crate::describe::{add_warnings, describe};
use crate::options::{NewData, Status, parse_metric};

/// Predict new rows with a saved model, as CSV
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise predict model.json new.csv > predictions.csv
  foldwise predict model.json test.csv --target diagnosis --json
  foldwise predict model.json test.gct --samples test.cls --target class --out predictions.parquet")]
pub struct Predict {
    #[command(flatten)]
    pub new: NewData,
    /// Split two classes at this probability of the positive one [default: as in training]
    #[arg(long, value_name = "P", help_heading = "Scores")]
    threshold: Option<f64>,
    /// Also score the predictions against this column, as an external test set
    #[arg(long, value_name = "COL", help_heading = "Scores")]
    target: Option<String>,
    /// Print the scores as one JSON object; the predictions then go only to --out
    #[arg(long, requires = "target", help_heading = "Scores")]
    json: bool,
    /// The main score
    #[arg(long, value_name = "NAME", requires = "target", help_heading = "Scores")]
    metric: Option<String>,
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
    /// The seed of the bootstrap behind the intervals
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Scores")]
    seed: u64,
}

impl Predict {
    pub fn run(&self) -> Result<Status> {
        let (new, to) = (&self.new, self.new.destinations()?);
        let metric = parse_metric("--metric", &self.metric)?;
        let (fitted, origin) = new.open()?;
        let saved = (self.threshold.into_iter().try_fold(fitted, Fitted::with_threshold)?, origin);
        let (fitted, fields) = (&saved.0, saved.0.predict_needs().map_err(|error| new.in_model(error))?);
        if self.target.is_none() {
            let apply =
                |table: &Table| fitted.predict(table).map(|made| (made.output, made.warnings, made.shift));
            let warnings =
                new.convert((&saved, &fields), &to, apply, |table, made| Output::Predictions(table, made))?;
            return Ok(new.run.warn(&warnings, usize::MAX));
        }
        let (target, group, group_pattern) =
            (self.target.clone(), self.group.clone(), self.group_pattern.clone());
        let roles = read::Options { target, group, group_pattern, ..new.reading() };
        let data = new.read(&saved, &fields, roles)?;
        let mut predicted = fitted.predict(&data.table).map_err(|error| new.in_data(error))?;
        add_warnings(&mut predicted.warnings, &data);

        let design = data.groups.clone().into_iter().fold(Design::default().seed(self.seed), Design::groups);
        let (_, truth) = data.target.as_ref().ok_or_else(|| Error::new("the target was not read"))?;
        let summary = fitted
            .score(&data.table, &predicted, truth, &design, metric)
            .map_err(|error| new.in_data(error))?;
        to.write_shift(predicted.shift.as_ref())?;
        if to.table.is_some() || !self.json {
            to.write(Output::Predictions(&data.table, &predicted.output))?;
        }
        let screen = foldwise_report::scores(&summary, describe(&data));
        match (self.json, to.table) {
            (true, _) => console::emit(|out| write_json(out, &summary))?,
            (false, Some(_)) => console::show(&screen)?,
            // Standard output holds the predictions, and must stay one table.
            (false, None) => console::say(&screen),
        }
        Ok(new.run.warn(&summary.warnings, usize::MAX))
    }
}
