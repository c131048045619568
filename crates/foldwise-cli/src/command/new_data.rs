//! What `predict` and `transform` share: a saved model, new rows, and a table to write.

use std::io;
use std::path::PathBuf;

use clap::Args;
use foldwise::{Error, Field, Fitted, Result};
use foldwise_io::model::{self, Origin};
use foldwise_io::read::{self, Data, Expected};
use foldwise_io::write::{Destination, Sheet};

use crate::console;
use crate::options::RunOptions;

#[derive(Debug, Args)]
pub struct NewData {
    /// A model saved by `foldwise fit`
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// The new rows. Columns are matched by name, in any order, and extra ones are ignored
    #[arg(value_name = "NEW")]
    data: PathBuf,
    /// The column that names the rows [default: as in training]
    #[arg(long, value_name = "COL", help_heading = "Table")]
    id: Option<String>,
    /// More text that means a missing cell, besides that given in training
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Table")]
    na: Vec<String>,
    /// Write to this file instead of standard output: .csv or .tsv, and .gz after either
    #[arg(long, value_name = "FILE", help_heading = "Run")]
    out: Option<PathBuf>,
    #[command(flatten)]
    pub run: RunOptions,
}

impl NewData {
    pub fn open(&self) -> Result<(Fitted, Origin)> {
        model::open(&self.model, self.run.max_memory())
    }

    /// Reads `fields` from the new rows, the way that the training table was read.
    pub fn read(
        &self,
        (fitted, origin): &(Fitted, Origin),
        fields: &[Field],
        roles: read::Options,
    ) -> Result<Data> {
        let na = [&origin.na[..], &self.na].concat();
        let options = read::Options { id: self.id.clone(), na, max_memory: self.run.max_memory(), ..roles };
        let expected = Expected { fields, id: origin.id.as_deref(), classes: fitted.classes() };
        let data = read::read(&self.data, &options, Some(expected))?;
        self.run.note(&data.notes);
        Ok(data)
    }

    pub fn in_model(&self, error: Error) -> Error {
        error.at(self.model.display().to_string())
    }

    pub fn in_data(&self, error: Error) -> Error {
        error.at(self.data.display().to_string())
    }

    /// Where the table is to go; `None` for standard output.
    pub fn destination(&self) -> Result<Option<Destination>> {
        let Some(out) = self.out.as_ref().filter(|out| out.as_os_str() != "-") else { return Ok(None) };
        let destination = Destination::check(out, self.run.force, &[&self.model, &self.data])?;
        if ["parquet", "xlsx"].contains(&destination.extension().as_str()) {
            return Err(Error::new("this version writes only text tables")
                .cure("end the name in .csv or .tsv")
                .at("--out"));
        }
        Ok(Some(destination))
    }
}

pub fn write(
    destination: Option<&Destination>,
    content: impl FnOnce(Sheet<'_>) -> io::Result<()>,
) -> Result<()> {
    match destination {
        Some(file) => {
            file.write(|out| content(Sheet::new(out, if file.extension() == "tsv" { b'\t' } else { b',' })))
        }
        None => console::emit(|out| content(Sheet::new(out, b','))),
    }
}
