//! What `predict` and `transform` share: a saved model, new rows, and a table to write.

use std::path::{Path, PathBuf};

use clap::Args;
use foldwise::internal::Worded;
use foldwise::internal::words::thousands;
use foldwise::{Error, Result, Shift, Table, Warning, message};
use foldwise_io::read::{Data, named_file};
use foldwise_io::write::Output;
use foldwise_study::internal::{NewData, open_model};
use foldwise_study::{Model, StudyConfig};

use super::layout::LayoutOptions;
use super::run::RunOptions;
use crate::destinations::Destinations;
use crate::spelling::as_flag;

#[derive(Debug, Args)]
pub struct NewRows {
    /// A model saved by `foldwise fit`
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// The new samples, in any format. Features are matched by name, and extra ones are ignored
    #[arg(value_name = "NEW")]
    data: PathBuf,
    /// The column that names the rows [default: as in training]
    #[arg(long, value_name = "COL", help_heading = "Table")]
    id: Option<String>,
    /// The only columns to use; they must cover those that the model needs
    #[arg(long, value_name = "COLS", help_heading = "Table")]
    features: Vec<String>,
    /// Columns that are text; the model must have had them so
    #[arg(long, value_name = "COLS", help_heading = "Table")]
    categorical: Vec<String>,
    #[command(flatten)]
    layout: LayoutOptions,
    /// Write to this file instead of standard output: .csv or .tsv, either with .gz, or .parquet
    #[arg(long, value_name = "FILE", help_heading = "Run")]
    out: Option<PathBuf>,
    /// Also write how far each feature and row lies from the training rows, in one of those formats
    #[arg(long, value_name = "FILE", conflicts_with = "no_checks", help_heading = "Run")]
    shift: Option<PathBuf>,
    /// Skip the comparison of the new rows with the training rows
    #[arg(long, help_heading = "Run")]
    no_checks: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

impl NewRows {
    /// How to read the new rows. A command adds the roles of its own.
    pub fn config(&self) -> Result<StudyConfig> {
        let mut config = self.layout.of_new_rows(&self.data, self.run.max_memory)?;
        config.id = self.id.clone();
        config.features = self.features.clone();
        config.categorical = self.categorical.clone();

        Ok(config)
    }

    pub fn open(&self, config: &StudyConfig) -> Result<Model> {
        let model = open_model(&self.model, config.max_memory.unwrap_or(usize::MAX))?;
        Ok(if self.no_checks { model.without_checks() } else { model })
    }

    /// Writes what `apply` makes of the new rows, a part at a time if they are many. Returns the warnings.
    pub fn convert<T>(
        &self,
        new: &NewData<'_>,
        to: &Destinations,
        apply: impl Fn(&Table) -> Result<Converted<T>>,
        output: for<'a> fn(&'a Table, &'a T) -> Output<'a>,
    ) -> Result<Vec<Warning>> {
        // The shift report sets each row beside all the others.
        let (is_whole, parts): (_, Box<dyn Iterator<Item = Result<Data>>>) = if to.shift.is_some() {
            (true, Box::new([new.read()].into_iter()))
        } else {
            let parts = new.parts()?;
            (parts.is_whole(), Box::new(parts))
        };
        let mut warnings: Vec<Warning> = Vec::new();
        let mut rows = 0;
        let results = parts.map(|data| {
            let data = data?;
            if rows == 0 {
                self.run.note(&data.notes);
            }
            let (result, mut found, shift) = apply(&data.table).map_err(|error| new.blame(error))?;
            to.write_shift(shift.as_ref())?;
            found.extend(data.warnings);
            found.retain(|new| warnings.iter().all(|old| old.code != new.code));
            if !is_whole {
                let span = format!("{} to {}", thousands(rows + 1), thousands(rows + data.table.rows()));
                found.reword(&|text| *text = message!("First in rows {}: {}", &span, text.clone()));
            }
            warnings.extend(found);
            rows += data.table.rows();
            Ok((data.table, result))
        });
        to.write_each(results, |writer, (table, result)| writer.add(output(table, result)))?;
        warnings.sort_by_key(|warning| warning.code);
        Ok(warnings.spelled(as_flag))
    }

    /// Names the model's file as the place of an error.
    pub fn blame_model(&self, error: Error) -> Error {
        error.at(self.model.display().to_string())
    }

    /// Where the results are to go, checked before any work is done.
    pub fn destinations(&self) -> Result<Destinations> {
        Destinations::check(self.out.as_deref(), self.shift.as_deref(), self.run.force, &self.inputs())
    }

    /// The files that the command reads, and so must not write.
    pub fn inputs(&self) -> Vec<&Path> {
        let blocks = self.layout.block.iter().filter_map(|text| Some(named_file(text).ok()?.1));
        [&self.model, &self.data]
            .into_iter()
            .chain(&self.layout.samples)
            .map(PathBuf::as_path)
            .chain(blocks)
            .collect()
    }
}

/// What is made of some rows, with its warnings and how far they lie from the training rows.
pub type Converted<T> = (T, Vec<Warning>, Option<Shift>);
