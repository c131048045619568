//! What a user can say about a table: its columns' roles, and the form of its file.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use foldwise::internal::words::quoted;
use foldwise::internal::{DateColumns, Rules};
use foldwise::{Classes, Error, Field, Task};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How to read a table. Each field is the option of the same name.
#[derive(Debug, Clone, Default)]
#[allow(missing_docs)]
pub struct Options {
    pub target: Option<String>,
    pub event: Option<String>,
    pub id: Option<String>,
    pub drop: Vec<String>,
    pub features: Vec<String>,
    /// Whether those are predictions to score, which the option `prediction` named.
    pub are_predictions: bool,
    /// Names or globs of further features, which a step takes as covariates.
    pub covariates: Vec<String>,
    /// Those of them that hold batches, and so are text.
    pub batch_columns: Vec<String>,
    /// The features that a step may take as dates.
    pub dates: DateColumns,
    /// For new data, how the training table was read.
    pub trained: Trained,
    /// Each is `COLUMN=LEVELS`.
    pub ordered: Vec<String>,
    /// Each is `NAME=FILE`.
    pub block: Vec<String>,
    /// Each is `NAME=COLUMNS`.
    pub block_columns: Vec<String>,
    pub features_in: Option<PathBuf>,
    pub categorical: Vec<String>,
    pub na: Vec<String>,
    pub task: Option<Task>,
    pub positive: Option<String>,
    pub group: Option<String>,
    pub group_pattern: Option<String>,
    pub fold_column: Option<String>,
    pub holdout: Option<String>,
    pub time: Option<String>,
    pub weights: Option<String>,
    pub batch: Vec<String>,
    /// Whether to look at other columns for the checks, such as those that might name subjects.
    pub annotations: bool,
    pub date_order: Option<DateOrder>,
    pub samples: Option<PathBuf>,
    pub samples_in: Option<Axis>,
    pub id_pattern: Option<String>,
    /// The conditions of the option `where`, which a row must all meet.
    pub conditions: Vec<String>,
    /// The form of the data file.
    pub form: Form,
    /// The form of the sample sheet.
    pub samples_form: Form,
    /// In bytes.
    pub max_memory: usize,
    /// Those of the saved model or run that the table is read for.
    pub rules: Rules,
}

/// What was found out about a training table, which settles what new data leaves open.
#[derive(Debug, Clone, Default)]
pub struct Trained {
    /// The order in which each feature's dates were written.
    pub date_orders: BTreeMap<String, DateOrder>,
    /// The option `event`.
    pub event: Option<String>,
    /// The forms of its other files.
    pub forms: JoinedForms,
}

/// The forms of the files that were joined to a table.
#[derive(Debug, Clone, Default)]
pub struct JoinedForms {
    /// That of the sample sheet.
    pub samples: Option<Form>,
    /// That of each block, by its name.
    pub blocks: BTreeMap<String, Form>,
}

/// What a fitted pipeline expects of new data.
#[derive(Debug, Clone, Copy)]
pub struct Expected<'a> {
    /// The features to read, as these kinds. Other columns are not parsed.
    pub fields: &'a [Field],
    /// The id column in training, which is used if the new data has it too.
    pub id: Option<&'a str>,
    /// The classes, if the model predicts classes.
    pub classes: Option<&'a Classes>,
    /// The training file's form, which settles what the new file leaves open.
    pub form: Option<&'a Form>,
}

/// How a file is written. Each field is the option of the same name, and `None` leaves it to a guess.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Form {
    pub sheet: Option<String>,
    pub layer: Option<String>,
    pub encoding: Option<String>,
    #[schemars(with = "Option<String>")]
    pub delimiter: Option<Delimiter>,
    pub decimal: Option<Decimal>,
    /// A line number, or 0 for no header.
    pub header_row: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feature_id: Option<String>,
}

impl Form {
    /// What settles the guesses about a file that is joined to one of this form: its own form in training, and then
    /// this one's encoding and decimal mark.
    pub(super) fn for_joined(&self, trained: Option<&Self>) -> Self {
        let trained = trained.cloned().unwrap_or_default();
        Self {
            // UTF-8 shows itself, so it settles nothing about a file that is not in it.
            encoding: trained
                .encoding
                .filter(|name| name != encoding_rs::UTF_8.name())
                .or_else(|| self.encoding.clone()),
            decimal: trained.decimal.or(self.decimal),
            ..Self::default()
        }
    }
}

/// The way that samples run in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Axis {
    /// A row for each sample.
    Rows,
    /// A column for each sample.
    Columns,
}

fn not_a(kind: &str, text: &str) -> Error {
    Error::new(format!("{} is not a {kind}", quoted(text)))
}

impl FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "rows" | "row" => Ok(Self::Rows),
            "columns" | "column" | "cols" => Ok(Self::Columns),
            _ => Err(not_a("direction", text).cure("give rows or columns")),
        }
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Rows { "rows" } else { "columns" })
    }
}

/// The mark between a number's whole part and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "." | "point" | "dot" | "period" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err(not_a("decimal mark", text).cure("give point or comma")),
        }
    }
}

/// The order of the numbers in a date such as `03/04/2020`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DateOrder {
    /// Day, month, year.
    Dmy,
    /// Month, day, year.
    Mdy,
    /// Year, month, day.
    Ymd,
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "dmy" | "day-first" => Ok(Self::Dmy),
            "mdy" | "month-first" => Ok(Self::Mdy),
            "ymd" | "year-first" => Ok(Self::Ymd),
            _ => Err(not_a("date order", text).cure("give dmy, mdy or ymd")),
        }
    }
}

/// What separates the cells of a row. A space stands for any run of spaces.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Delimiter(pub(super) u8);

impl Delimiter {
    /// Those that are guessed. One that seldom occurs inside a cell comes first, and wins a tie.
    pub(super) const USUAL: [(u8, &'static str); 5] =
        [(b'\t', "tab"), (b';', "semicolon"), (b'|', "bar"), (b',', "comma"), (b' ', "space")];
}

impl FromStr for Delimiter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let lower = text.to_lowercase();
        let named = Self::USUAL.iter().find(|(_, name)| *name == lower.trim_end_matches('s'));
        match (named, lower.as_bytes()) {
            (Some(&(byte, _)), _) => Ok(Self(byte)),
            (_, br"\t") => Ok(Self(b'\t')),
            (_, b"pipe") => Ok(Self(b'|')),
            (_, &[byte]) if !byte.is_ascii_alphanumeric() && !b"\"\r\n\0.+-".contains(&byte) => {
                Ok(Self(byte))
            }
            _ => Err(not_a("delimiter", text).cure(
                "give comma, tab, semicolon, bar, space, or one character that is no part of a number",
            )),
        }
    }
}

impl fmt::Display for Delimiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::USUAL.iter().find(|(byte, _)| *byte == self.0) {
            Some((_, name)) => f.write_str(name),
            None => write!(f, "{}", char::from(self.0)),
        }
    }
}

impl TryFrom<String> for Delimiter {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Delimiter> for String {
    fn from(delimiter: Delimiter) -> Self {
        delimiter.to_string()
    }
}
