//! The tables that `predict` and `transform` give, in the format that a file's name asks for.

use std::io::{self, Write};

use foldwise::internal::Key;
use foldwise::{Column, Error, Predictions, Result, Shift, ShiftLine, Table, message};

use super::Destination;
use super::csv::{self, CsvWriter, prediction_names};
use super::parquet::Parquet;

/// A table to write.
#[derive(Debug, Clone, Copy)]
pub enum Output<'a> {
    /// `id`, then each column by name.
    Table(&'a Table),
    /// `id`, then the predictions for these rows.
    Predictions(&'a Table, &'a Predictions),
    /// A line for each feature, and for each row that lies beyond the training range.
    Shift(&'a Shift),
}

/// Three columns of text, and then those of [`shift_numbers`].
pub(crate) const SHIFT_NAMES: [&str; 8] =
    ["of", "feature", "id", "beyond", "expected", "furthest", "mean_shift", "chance"];

pub(crate) fn shift_numbers(line: &ShiftLine<'_>) -> [Option<f64>; 5] {
    [Some(line.beyond as f64), Some(line.expected), line.furthest, line.mean_shift, line.chance]
}

fn shift_cells(line: &ShiftLine<'_>) -> ([String; 3], [f64; 5]) {
    let texts = [line.of, line.feature, line.id.as_deref().unwrap_or_default()];
    (texts.map(str::to_owned), shift_numbers(line).map(|number| number.unwrap_or(f64::NAN)))
}

fn shift_columns(shift: &Shift) -> Vec<(String, Column)> {
    let lines: Vec<_> = shift.lines().map(|line| shift_cells(&line)).collect();
    let texts = (0..3).map(|at| Column::Text(lines.iter().map(|(texts, _)| texts[at].clone()).collect()));
    let numbers = (0..5).map(|at| Column::Numbers(lines.iter().map(|(_, numbers)| numbers[at]).collect()));
    SHIFT_NAMES.map(str::to_owned).into_iter().zip(texts.chain(numbers)).collect()
}

/// Refuses columns that could not be told from the rows' ids, which are written before them.
pub fn check_beside_ids<'a>(mut names: impl Iterator<Item = &'a str>) -> Result<()> {
    if names.any(|name| name == "id") {
        return Err(Error::new("the column `id` has the name of the one that is written for the rows' ids")
            .cure(message!("when fitting, give it to {} or {}, or rename it", Key::Id, Key::Drop)));
    }
    Ok(())
}

impl Output<'_> {
    /// Refuses a name that promises a format which is not written.
    pub fn check(destination: &Destination) -> Result<()> {
        const UNWRITTEN: [&str; 17] = [
            "json", "jsonl", "xlsx", "xls", "arrow", "feather", "h5ad", "npy", "zst", "zip", "bz2", "xz",
            "pdf", "png", "svg", "docx", "rds",
        ];
        let extension = destination.extension();
        if ["html", "htm"].contains(&extension.as_str()) {
            return Err(Error::new("this is a table, and not a page").cure(message!(
                "end the name in .csv, .tsv or .parquet; for a page of scores, give `predict` {} and {}",
                Key::Target,
                Key::Report
            )));
        } else if UNWRITTEN.contains(&extension.as_str()) {
            return Err(Error::new(format!("foldwise does not write .{extension} files"))
                .cure("end the name in .csv, .tsv, .csv.gz, .tsv.gz or .parquet"));
        }
        Ok(())
    }

    /// Writes the file as Parquet, TSV or CSV.
    pub fn save(self, destination: &Destination) -> Result<()> {
        destination.write(|out| {
            let mut writer = OutputWriter::new(out, Some(destination));
            writer.add(self)?;
            writer.finish()
        })
    }

    fn header(self) -> Vec<String> {
        let id = ["id".to_owned()].into_iter();
        match self {
            Self::Table(table) => id.chain(table.fields().map(|field| field.name().to_owned())).collect(),
            Self::Predictions(_, predictions) => id.chain(prediction_names(predictions)).collect(),
            Self::Shift(_) => SHIFT_NAMES.map(str::to_owned).into(),
        }
    }

    fn rows(self, csv: &mut CsvWriter<'_>) -> io::Result<()> {
        match self {
            Self::Table(table) => {
                (0..table.rows()).try_for_each(|row| csv.texts([table.id(row)])?.cells(table, row)?.end_row())
            }
            Self::Predictions(table, predictions) => (0..table.rows())
                .try_for_each(|row| csv.texts([table.id(row)])?.prediction(predictions, row)?.end_row()),
            Self::Shift(shift) => {
                let mut lines = shift.lines().map(|line| shift_cells(&line));
                lines.try_for_each(|(texts, numbers)| csv.texts(texts)?.numbers(numbers)?.end_row())
            }
        }
    }

    fn columns(self) -> Vec<(String, Column)> {
        let table = match self {
            Self::Table(table) | Self::Predictions(table, _) => table,
            Self::Shift(shift) => return shift_columns(shift),
        };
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
            csv::written(predictions).map(|at| rows().map(|row| predictions.values(row)[at]).collect());
        let cells = classes.map(Column::Text).into_iter().chain(values.map(Column::Numbers));
        columns.extend(prediction_names(predictions).zip(cells));
        columns
    }
}

/// Writes outputs with the same columns, one after another, as one table.
pub struct OutputWriter<'a> {
    out: &'a mut dyn Write,
    /// `None` for Parquet.
    delimiter: Option<u8>,
    parquet: Option<Parquet>,
    has_header: bool,
}

impl<'a> OutputWriter<'a> {
    /// In the format that a file's name asks for, or else as CSV.
    pub fn new(out: &'a mut dyn Write, file: Option<&Destination>) -> Self {
        let delimiter = match file.map(Destination::extension).as_deref() {
            Some("parquet") => None,
            Some("tsv" | "tab") => Some(b'\t'),
            _ => Some(b','),
        };
        Self { out, delimiter, parquet: None, has_header: false }
    }

    /// Adds the rows of `output`.
    pub fn add(&mut self, output: Output<'_>) -> io::Result<()> {
        let Some(delimiter) = self.delimiter else {
            let columns = output.columns();
            let parquet = self.parquet.take().map_or_else(|| Parquet::new(&columns), Ok)?;
            return self.parquet.insert(parquet).add(self.out, &columns);
        };
        let mut csv = CsvWriter::new(self.out, delimiter);
        if !std::mem::replace(&mut self.has_header, true) {
            csv.texts(output.header())?.end_row()?;
        }
        output.rows(&mut csv)?;
        csv.finish()
    }

    /// Ends the table.
    pub fn finish(self) -> io::Result<()> {
        self.parquet.map_or(Ok(()), |parquet| parquet.finish(self.out))
    }
}
