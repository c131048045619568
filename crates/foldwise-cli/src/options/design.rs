//! The options that say how the rows are divided.

use std::path::PathBuf;

use clap::Args;
use foldwise_study::{Folds, InnerFolds};
use serde::Serialize;

#[derive(Debug, Clone, Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct DesignOptions {
    /// The number of stratified folds, or loo to leave out one row or group at a time [default: 5]
    #[arg(long, value_name = "N|loo", help_heading = "Design")]
    folds: Option<Folds>,
    /// How often to shuffle the folds [default: 5 below 2,000 rows, else 1]
    #[arg(long, value_name = "N", help_heading = "Design")]
    repeats: Option<usize>,
    /// The seed of every random choice [default: 0]
    #[arg(long, value_name = "N", help_heading = "Design")]
    #[arg(value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// Keep rows with one value in this column, such as a subject's, on one side of every split
    #[arg(long, value_name = "COL", help_heading = "Design")]
    group: Option<String>,
    /// Take the group from this pattern's first capture, in the group column or else the id
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = "Design")]
    group_pattern: Option<String>,
    /// Hold out each value of this column once, such as a site or a batch
    #[arg(long, value_name = "COL", help_heading = "Design")]
    fold_column: Option<String>,
    /// Make one split, holding out the rows with this value
    #[arg(long, value_name = "COL=VALUE", help_heading = "Design")]
    holdout: Option<String>,
    /// Use the splits in this CSV of split,row,side, where a side is held-out or unused
    #[arg(long, value_name = "FILE", help_heading = "Design")]
    #[serde(skip)]
    pub splits: Option<PathBuf>,
    /// Train on the past and hold out the next span of this column of dates or numbers
    #[arg(long, value_name = "COL", help_heading = "Design")]
    time: Option<String>,
    /// Leave out this many distinct times before each held-out span
    #[arg(long, value_name = "N", help_heading = "Design")]
    gap: Option<usize>,
    /// Warn if any of these columns, such as a plate or a date, predicts the target: a comma list
    #[arg(long, value_name = "COLS", help_heading = "Design")]
    batch: Vec<String>,
    /// Adapt to each new batch on this many of its held-out rows, which are then not scored
    #[arg(long, value_name = "N", help_heading = "Design")]
    reference_rows: Option<usize>,
    /// The number of folds that tune the pipeline inside each training set, or the other outer folds [default: 5]
    #[arg(long, value_name = "N|outer", help_heading = "Design")]
    inner_folds: Option<InnerFolds>,
}
