//! What `predict` and `transform` share: a saved model, new rows, and a table to write.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Error, Field, Fitted, Result};
use foldwise_io::model::{self, Origin};
use foldwise_io::read::{self, Data, Expected};
use foldwise_io::write::{Destination, Output};

use crate::console;
use crate::options::{LayoutOptions, RunOptions};

#[derive(Debug, Args)]
pub struct NewData {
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
    #[command(flatten)]
    pub run: RunOptions,
}

impl NewData {
    pub fn open(&self) -> Result<(Fitted, Origin)> {
        model::open(&self.model, self.run.max_memory())
    }

    /// The options for reading the new rows. A command adds the roles of its own.
    pub fn reading(&self) -> read::Options {
        let (id, features, categorical) = (self.id.clone(), self.features.clone(), self.categorical.clone());
        read::Options { id, features, categorical, ..self.layout.reading(self.run.max_memory()) }
    }

    /// Reads `fields` from the new rows. The training table settles only what they leave open.
    pub fn read(
        &self,
        (fitted, origin): &(Fitted, Origin),
        fields: &[Field],
        mut options: read::Options,
    ) -> Result<Data> {
        options.na.extend_from_slice(&origin.na);
        let form = origin.parsed.as_ref().map(|parsed| &parsed.form);
        let expected = Expected { fields, id: origin.id.as_deref(), classes: fitted.classes(), form };
        let data = read::read(&self.data, &options, Some(expected))?;
        self.run.note(&data.notes);
        Ok(data)
    }

    pub fn in_model(&self, error: Error) -> Error {
        error.at(self.model.display().to_string())
    }

    pub fn in_data(&self, error: Error) -> Error {
        error.at(read::shown(&self.data))
    }

    /// Where the table is to go; `None` for standard output.
    pub fn destination(&self) -> Result<Option<Destination>> {
        let Some(out) = self.out.as_ref().filter(|out| out.as_os_str() != "-") else { return Ok(None) };
        let inputs = [&self.model, &self.data].into_iter().chain(&self.layout.samples);
        let destination =
            Destination::check(out, self.run.force, &inputs.map(PathBuf::as_path).collect::<Vec<_>>())?;
        Output::check(&destination).map_err(|error| error.at("--out"))?;
        Ok(Some(destination))
    }
}

pub fn write(destination: Option<&Destination>, output: Output<'_>) -> Result<()> {
    destination.map_or_else(|| console::emit(|out| output.delimited(out, b',')), |file| output.save(file))
}
