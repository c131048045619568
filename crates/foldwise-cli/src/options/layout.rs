//! The options that say how a file is laid out and written. Training data and new data share them.

use std::path::{Path, PathBuf};

use clap::Args;
use foldwise::Result;
use foldwise_study::internal::{config_from, default_memory};
use foldwise_study::{Axis, DateOrder, Decimal, Delimiter, StudyConfig};
use serde::Serialize;

#[derive(Debug, Clone, Default, Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct LayoutOptions {
    /// More text that means a missing cell; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Table")]
    na: Vec<String>,

    /// Keep only the rows that meet this, such as 'site=A,B', 'kind!=QC' or 'age>=18'; may be repeated
    #[arg(long, value_name = "CONDITION", help_heading = "Table")]
    r#where: Vec<String>,

    /// A table about the samples, joined by id. Its columns are features only if --features names them
    #[arg(long, value_name = "SHEET", help_heading = "Layout")]
    #[serde(skip)]
    pub samples: Option<PathBuf>,
    /// A further table of the same samples, joined by id. Its features are named NAME:feature; may be repeated
    #[arg(long, value_name = "NAME=FILE", help_heading = "Layout")]
    pub block: Vec<String>,
    /// Join by this pattern's first capture in each id; several samples may then share a row of the sheet
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = "Layout")]
    id_pattern: Option<String>,
    /// With samples in columns, the column that names the features [default: the first]
    #[arg(long, value_name = "COL", help_heading = "Layout")]
    feature_id: Option<String>,
    /// Which way the samples run [default: as the format or the sheet shows, else rows]
    #[arg(long, value_name = "rows|columns", help_heading = "Layout")]
    samples_in: Option<Axis>,
    /// The worksheet of an .xlsx file, by name or number [default: the first that has cells]
    #[arg(long, value_name = "NAME", help_heading = "Layout")]
    sheet: Option<String>,
    /// The matrix of an .h5ad file: X, raw or a layer's name [default: X]
    #[arg(long, value_name = "NAME", help_heading = "Layout")]
    layer: Option<String>,

    /// What separates cells: comma, tab, semicolon, bar, space or a character
    #[arg(long, value_name = "NAME", help_heading = GUESSES)]
    delimiter: Option<Delimiter>,
    /// The decimal mark
    #[arg(long, value_name = "point|comma", help_heading = GUESSES)]
    decimal: Option<Decimal>,
    /// The text's encoding, such as utf-16le or windows-1252
    #[arg(long, value_name = "NAME", help_heading = GUESSES)]
    encoding: Option<String>,
    /// The header's line number, or 0 if there is none
    #[arg(long, value_name = "N", help_heading = GUESSES)]
    header_row: Option<usize>,
    /// The order of day, month and year in dates
    #[arg(long, value_name = "dmy|mdy|ymd", help_heading = GUESSES)]
    date_order: Option<DateOrder>,
    /// --sheet, for the file given to --samples
    #[arg(long, value_name = "NAME", hide_short_help = true, help_heading = GUESSES)]
    samples_sheet: Option<String>,
    /// --delimiter, for the file given to --samples
    #[arg(long, value_name = "NAME", hide_short_help = true, help_heading = GUESSES)]
    samples_delimiter: Option<Delimiter>,
    /// --header-row, for the file given to --samples
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = GUESSES)]
    samples_header_row: Option<usize>,
}

impl LayoutOptions {
    /// How to read new rows for a saved model.
    pub fn of_new_rows(&self, data: &Path, max_memory: Option<usize>) -> Result<StudyConfig> {
        let mut config = config_from(self)?;
        config.data = Some(data.to_owned());
        config.samples = self.samples.clone();
        config.max_memory = Some(max_memory.unwrap_or_else(default_memory));
        Ok(config)
    }
}

const GUESSES: &str = "Overruling a guess";
