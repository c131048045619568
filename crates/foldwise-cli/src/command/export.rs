//! `foldwise export`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use foldwise::internal::Worded;
use foldwise::{Error, Result};
use foldwise_io::export::{self, Query};
use foldwise_io::model;
use foldwise_io::write::Destination;
use foldwise_study::internal::default_memory;

use crate::console;
use crate::options::Status;
use crate::spelling::as_flag;

/// Write a saved pipeline as an ONNX model or a SQL query
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise export model.json --to onnx --out model.onnx
  foldwise export model.json --to sql --dialect postgres --table patients --keep id")]
pub struct Export {
    /// A model saved by `foldwise fit`
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// What to write
    #[arg(long, value_name = "FORMAT")]
    to: Format,
    /// Split two classes at this probability of the positive one [default: as in training]
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,
    /// Give survival at this time; may be repeated [default: as in training]
    #[arg(long, value_name = "T", value_delimiter = ',', allow_negative_numbers = true)]
    horizon: Vec<f64>,
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
    /// The database: duckdb, postgres or sqlite [default: duckdb]
    #[arg(long, value_name = "NAME", help_heading = "SQL")]
    dialect: Option<String>,
    /// The table or view that holds the features [default: data]
    #[arg(long, value_name = "NAME", help_heading = "SQL")]
    table: Option<String>,
    /// The schema that holds the table
    #[arg(long, value_name = "NAME", help_heading = "SQL")]
    schema: Option<String>,
    /// A column of the table to give beside the results, such as its key; may be repeated
    #[arg(long, value_name = "COL", help_heading = "SQL")]
    keep: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Onnx,
    Sql,
}

impl Export {
    pub fn run(&self) -> Result<Status> {
        let out = self.out.as_ref().filter(|out| out.as_os_str() != "-");
        let destination = out.map(|out| Destination::check(out, self.force, &[&self.model])).transpose()?;
        if self.to == Format::Onnx {
            self.check_onnx(destination.is_some())?;
        }
        let query = Query {
            dialect: self.dialect.as_deref().unwrap_or("duckdb").parse()?,
            table: self.table.as_deref().unwrap_or("data"),
            schema: self.schema.as_deref(),
            keep: &self.keep,
        };
        let (mut fitted, origin) = model::open(&self.model, default_memory())?;
        if let Some(threshold) = self.threshold {
            fitted = fitted.with_threshold(threshold)?;
        }
        if !self.horizon.is_empty() {
            fitted = fitted.with_horizons(&self.horizon)?;
        }
        let exported = match self.to {
            Format::Onnx => export::onnx(&fitted, &origin).map(|model| (model, Vec::new())),
            Format::Sql => {
                export::sql(&fitted, &origin, query).map(|sql| (sql.text.into_bytes(), sql.warnings))
            }
        };
        let (content, warnings) = exported.map_err(|error| error.at(self.model.display().to_string()))?;
        match destination {
            Some(file) => file.write(|out| out.write_all(&content))?,
            None => console::emit(|out| out.write_all(&content))?,
        }
        console::say(&foldwise_report::warnings(&warnings.spelled(as_flag), usize::MAX, as_flag));
        Ok(Status::Done)
    }

    fn check_onnx(&self, has_file: bool) -> Result<()> {
        let given = [self.dialect.as_ref(), self.table.as_ref(), self.schema.as_ref(), self.keep.first()];
        let options = ["--dialect", "--table", "--schema", "--keep"];
        if let Some((option, _)) = options.iter().zip(given).find(|(_, value)| value.is_some()) {
            return Err(Error::new(format!("{option} is for SQL")).cure("leave it out, or give --to sql"));
        }
        if !has_file && io::stdout().is_terminal() {
            return Err(Error::new("an ONNX model is not text").cure("give --out a file, such as model.onnx"));
        }
        Ok(())
    }
}
