//! What `predict` and `transform` share: a saved model, new rows, and a table to write.

use std::path::PathBuf;

use clap::Args;
use foldwise::internal::words::thousands;
use foldwise::{Error, Field, Fitted, Result, Shift, Table, Warning};
use foldwise_io::model::{self, Origin};
use foldwise_io::read::{self, Data, Expected, Parts};
use foldwise_io::write::Output;

use super::RunOptions;
use super::layout::LayoutOptions;
use crate::describe::add_warnings;
use crate::destinations::Destinations;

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
        saved: &(Fitted, Origin),
        fields: &[Field],
        mut options: read::Options,
    ) -> Result<Data> {
        options.na.extend_from_slice(&saved.1.na);
        let data = read::read(&self.data, &options, Some(expected(saved, fields)))?;
        self.run.note(&data.notes);
        Ok(data)
    }

    /// Writes what `apply` makes of the new rows, a part at a time if they are many. Returns the warnings.
    pub fn convert<T>(
        &self,
        (saved, fields): (&(Fitted, Origin), &[Field]),
        to: &Destinations,
        apply: impl Fn(&Table) -> Result<Made<T>>,
        output: for<'a> fn(&'a Table, &'a T) -> Output<'a>,
    ) -> Result<Vec<Warning>> {
        let (mut options, mut warnings, mut rows) = (self.reading(), Vec::<Warning>::new(), 0);
        options.na.extend_from_slice(&saved.1.na);
        // The shift report sets each row beside all the others.
        let (parts, is_whole): (Box<dyn Iterator<Item = Result<Data>>>, _) = match to.shift {
            Some(_) => (
                Box::new([read::read(&self.data, &options, Some(expected(saved, fields)))].into_iter()),
                true,
            ),
            None => Parts::open(&self.data, &options, expected(saved, fields)).map(|parts| {
                let is_whole = parts.is_whole();
                (Box::new(parts) as _, is_whole)
            })?,
        };
        let results = parts.map(|data| {
            let data = data?;
            self.run.note(if rows == 0 { &data.notes } else { &[] });
            let (result, mut found, shift) = apply(&data.table).map_err(|error| self.in_data(error))?;
            to.write_shift(shift.as_ref())?;
            add_warnings(&mut found, &data);
            let place =
                format!("First in rows {} to {}: ", thousands(rows + 1), thousands(rows + data.table.rows()));
            found.retain(|new| warnings.iter().all(|old| old.code != new.code));
            found.iter_mut().filter(|_| !is_whole).for_each(|warning| warning.message.insert_str(0, &place));
            warnings.extend(found);
            rows += data.table.rows();
            Ok((data.table, result))
        });
        to.write_each(results, |writer, (table, result)| writer.add(output(table, result)))?;
        warnings.sort_by_key(|warning| warning.code);
        Ok(warnings)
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
        Destinations::check(self.out.as_deref(), self.shift.as_deref(), self.run.force, &inputs)
    }
}

/// What is made of some rows, with its warnings and how far they lie from the training rows.
pub type Made<T> = (T, Vec<Warning>, Option<Shift>);

fn expected<'a>((fitted, origin): &'a (Fitted, Origin), fields: &'a [Field]) -> Expected<'a> {
    let form = origin.parsed.as_ref().map(|parsed| &parsed.form);
    Expected { fields, id: origin.id.as_deref(), classes: fitted.classes(), form }
}
