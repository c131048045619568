//! The tables that `predict` and `transform` give, in the format that a file's name asks for.

use std::io::{self, Write};

use foldwise::{Column, Error, Predictions, Result, Table};

use super::sheet::{self, Sheet, prediction_names};
use super::{Destination, parquet};

/// A table to write.
#[derive(Debug, Clone, Copy)]
pub enum Output<'a> {
    /// `id`, then each column by name.
    Table(&'a Table),
    /// `id`, then the predictions for these rows.
    Predictions(&'a Table, &'a Predictions),
}

impl Output<'_> {
    /// Refuses a name that promises a format which is not written.
    pub fn check(destination: &Destination) -> Result<()> {
        const UNWRITTEN: [&str; 10] =
            ["xlsx", "xls", "arrow", "feather", "h5ad", "npy", "zst", "zip", "bz2", "xz"];
        let extension = destination.extension();
        if UNWRITTEN.contains(&extension.as_str()) {
            return Err(Error::new(format!("foldwise does not write .{extension} files"))
                .cure("end the name in .csv, .tsv, .csv.gz, .tsv.gz or .parquet"));
        }
        Ok(())
    }

    /// Writes the file as Parquet, TSV or CSV.
    pub fn save(self, destination: &Destination) -> Result<()> {
        destination.write(|out| match destination.extension().as_str() {
            "parquet" => parquet(out, &self.columns()),
            "tsv" | "tab" => self.delimited(out, b'\t'),
            _ => self.delimited(out, b','),
        })
    }

    /// Writes delimited text.
    pub fn delimited(self, out: &mut dyn Write, delimiter: u8) -> io::Result<()> {
        match self {
            Self::Table(table) => sheet::table(Sheet::new(out, delimiter), table),
            Self::Predictions(table, predictions) => {
                sheet::predictions(Sheet::new(out, delimiter), table, predictions)
            }
        }
    }

    fn columns(self) -> Vec<(String, Column)> {
        let (Self::Table(table) | Self::Predictions(table, _)) = self;
        let rows = || 0..table.rows();
        let mut columns = vec![("id".to_owned(), Column::Text(rows().map(|row| table.id(row)).collect()))];
        let Self::Predictions(_, predictions) = self else {
            columns.extend(
                table.fields().enumerate().map(|(at, field)| (field.name().to_owned(), table.column(at))),
            );
            return columns;
        };
        let classes: Option<Vec<String>> =
            rows().map(|row| predictions.class(row).map(str::to_owned)).collect();
        let values =
            sheet::written(predictions).map(|at| rows().map(|row| predictions.values(row)[at]).collect());
        let cells = classes.map(Column::Text).into_iter().chain(values.map(Column::Numbers));
        columns.extend(prediction_names(predictions).zip(cells));
        columns
    }
}
