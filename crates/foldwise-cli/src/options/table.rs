//! The options that say which table to read, and what its columns are for.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::layout::LayoutOptions;

#[derive(Debug, Clone, Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct TableOptions {
    /// The table: delimited text, .xlsx, Parquet, .h5ad, GCT, a 10x folder and more; - is standard input
    #[arg(required_unless_present = "config")]
    #[serde(skip)]
    pub data: Option<PathBuf>,
    /// Read options from a TOML file, such as a run's study.toml; flags win
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub config: Option<PathBuf>,

    /// The column to predict
    #[arg(long, value_name = "COL", help_heading = "Table")]
    target: Option<String>,
    /// For survival, the column that is 1 or true for an event, or the value that marks one. The target is then the
    /// follow-up time
    #[arg(long, value_name = "COL[=VALUE]", help_heading = "Table")]
    event: Option<String>,
    /// Predict survival at this time; may be repeated, and the first serves the scores that need one
    #[arg(
        long,
        value_name = "T",
        value_delimiter = ',',
        allow_negative_numbers = true,
        help_heading = "Table"
    )]
    horizon: Vec<f64>,
    /// The column that names the rows [default: the first, if it looks like ids]
    #[arg(long, value_name = "COL", help_heading = "Table")]
    id: Option<String>,
    /// Columns to leave out: a comma list, globs allowed
    #[arg(long, value_name = "COLS", help_heading = "Table")]
    drop: Vec<String>,
    /// The only columns to use as features: a comma list, globs allowed
    #[arg(long, value_name = "COLS", help_heading = "Table")]
    features: Vec<String>,
    /// Use only the features that this file has too, such as a cohort from another platform
    #[arg(long, value_name = "FILE", help_heading = "Table")]
    features_in: Option<String>,
    /// Make a block, @NAME, of some of the table's own columns; may be repeated
    #[arg(long, value_name = "NAME=COLS", help_heading = "Table")]
    block_columns: Vec<String>,
    /// Columns to read as text even if they hold numbers
    #[arg(long, value_name = "COLS", help_heading = "Table")]
    categorical: Vec<String>,
    /// The order of a column's levels, from the lowest, for the step ordinal; may be repeated
    #[arg(long, value_name = "COL=LEVELS", help_heading = "Table")]
    ordered: Vec<String>,
    /// The kind of target [default: survival with --event, or classes if it is text or has two values]
    #[arg(long, value_parser = ["classification", "regression", "survival"], help_heading = "Table")]
    task: Option<String>,
    /// The positive one of two classes [default: the later in sorted order]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true, help_heading = "Table")]
    positive: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub layout: LayoutOptions,
}
