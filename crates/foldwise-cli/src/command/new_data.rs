//! What `predict` and `transform` share: a saved model, new rows, and a table to write.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Error, Field, Fitted, Result, Shift};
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
    /// Also write how far each feature and row lies from the training rows, in one of those formats
    #[arg(long, value_name = "FILE", conflicts_with = "no_checks", help_heading = "Run")]
    shift: Option<PathBuf>,
    /// Skip the comparison of the new rows with the training rows
    #[arg(long, help_heading = "Run")]
    no_checks: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

impl NewData {
    pub fn open(&self) -> Result<(Fitted, Origin)> {
        let (fitted, origin) = model::open(&self.model, self.run.max_memory())?;
        Ok((if self.no_checks { fitted.without_checks() } else { fitted }, origin))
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

    /// Where the results are to go, checked before any work is done.
    pub fn destinations(&self) -> Result<Destinations> {
        let inputs = [&self.model, &self.data].into_iter().chain(&self.layout.samples);
        let inputs: Vec<_> = inputs.map(PathBuf::as_path).collect();
        let check = |path: Option<&PathBuf>, option: &str| {
            let destination =
                path.map(|path| Destination::check(path, self.run.force, &inputs)).transpose()?;
            destination.iter().try_for_each(Output::check).map_err(|error| error.at(option))?;
            Ok::<_, Error>(destination)
        };
        if self.shift.is_some() && self.shift == self.out {
            return Err(Error::new("--shift and --out name one file").cure("give each its own"));
        }
        let out = self.out.as_ref().filter(|out| out.as_os_str() != "-");
        Ok(Destinations { table: check(out, "--out")?, shift: check(self.shift.as_ref(), "--shift")? })
    }
}

pub struct Destinations {
    /// `None` for standard output.
    pub table: Option<Destination>,
    shift: Option<Destination>,
}

impl Destinations {
    pub fn write(&self, output: Output<'_>) -> Result<()> {
        self.table
            .as_ref()
            .map_or_else(|| console::emit(|out| output.delimited(out, b',')), |file| output.save(file))
    }

    pub fn write_shift(&self, shift: Option<&Shift>) -> Result<()> {
        let Some(file) = &self.shift else { return Ok(()) };
        let error = || {
            Error::new("there are no training ranges to compare with")
                .cure("fit without --no-checks, and leave out --inverse")
        };
        Output::Shift(shift.ok_or_else(error)?).save(file)
    }
}
