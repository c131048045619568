//! Every option of a study.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use foldwise::{Calibration, Metric, Task, TuneRule};
use foldwise_io::read::{Axis, DateOrder, Decimal, Delimiter};
use serde::{Deserialize, Serialize};

use super::values::{Folds, InnerFolds, Threshold, list, numbers, one, pipeline, size, switch};

/// A table, the roles of its columns, a design and a pipeline.
///
/// Each field is the key of the same name in `study.toml`, with `-` for `_`. One that is left empty takes
/// its default, or is guessed from the table.
///
/// ```
/// use foldwise_study::{Folds, StudyConfig};
///
/// let mut config = StudyConfig::new("counts.txt.gz");
/// config.samples = Some("sheet.csv".into());
/// config.target = Some("status".into());
/// config.group = Some("subject".into());
/// config.folds = Some(Folds::Count(10));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct StudyConfig {
    /// The table. `-` is standard input.
    #[serde(deserialize_with = "one")]
    pub data: Option<PathBuf>,

    /// The column to predict.
    #[serde(deserialize_with = "one")]
    pub target: Option<String>,
    /// For survival, the column that is 1 or true for an event, or `COLUMN=VALUE`. The target is the follow-up time.
    #[serde(deserialize_with = "one")]
    pub event: Option<String>,
    /// The times at which to predict survival. The first serves the scores that need one.
    #[serde(deserialize_with = "numbers")]
    pub horizon: Vec<f64>,
    /// The column that names the rows. By default it is the first, if that looks like ids.
    #[serde(deserialize_with = "one")]
    pub id: Option<String>,
    /// Columns to leave out. Each item is a name, a glob or a comma list of them.
    #[serde(deserialize_with = "list")]
    pub drop: Vec<String>,
    /// The only columns to use as features, named in the same way.
    #[serde(deserialize_with = "list")]
    pub features: Vec<String>,
    /// A file whose features are the only ones of the table to use, such as a cohort from another platform.
    #[serde(deserialize_with = "one")]
    pub features_in: Option<PathBuf>,
    /// Further tables of the same samples, each as `NAME=FILE`. Their features are named `NAME:feature`.
    #[serde(deserialize_with = "list")]
    pub block: Vec<String>,
    /// Blocks among the table's own columns, each as `NAME=COLUMNS`.
    #[serde(deserialize_with = "list")]
    pub block_columns: Vec<String>,
    /// Columns to read as text even if they hold numbers.
    #[serde(deserialize_with = "list")]
    pub categorical: Vec<String>,
    /// The order of a column's levels, for the step `ordinal`, as `COLUMN=LEVELS` with the lowest first.
    #[serde(deserialize_with = "list")]
    pub ordered: Vec<String>,
    /// The kind of target. By default it is survival if there is an event, and classes if it is text or has two values.
    #[serde(deserialize_with = "one")]
    pub task: Option<Task>,
    /// The positive one of two classes. By default it is the later in sorted order.
    #[serde(deserialize_with = "one")]
    pub positive: Option<String>,
    /// The column of each row's weight in the model's loss and in every score.
    #[serde(deserialize_with = "one")]
    pub weights: Option<String>,
    /// For [`crate::Analysis::score`], the columns that hold predictions that were made elsewhere.
    #[serde(deserialize_with = "list")]
    pub prediction: Vec<String>,

    /// More text that means a missing cell.
    #[serde(deserialize_with = "list")]
    pub na: Vec<String>,
    /// Conditions that a row must all meet to be kept, such as `site=A,B` or `age>=18`.
    #[serde(deserialize_with = "list")]
    pub r#where: Vec<String>,
    /// A table about the samples, which is joined by id.
    #[serde(deserialize_with = "one")]
    pub samples: Option<PathBuf>,
    /// A pattern whose first capture, in each id of the data, is what joins it to that table.
    #[serde(deserialize_with = "one")]
    pub id_pattern: Option<String>,
    /// With samples in columns, the column that names the features. By default it is the first.
    #[serde(deserialize_with = "one")]
    pub feature_id: Option<String>,
    /// Which way the samples run.
    #[serde(deserialize_with = "one")]
    pub samples_in: Option<Axis>,
    /// The worksheet of an `.xlsx` file, by name or number.
    #[serde(deserialize_with = "one")]
    pub sheet: Option<String>,
    /// The matrix of an `.h5ad` file: `X`, `raw` or a layer's name.
    #[serde(deserialize_with = "one")]
    pub layer: Option<String>,
    /// What separates cells.
    #[serde(deserialize_with = "one")]
    pub delimiter: Option<Delimiter>,
    /// The decimal mark.
    #[serde(deserialize_with = "one")]
    pub decimal: Option<Decimal>,
    /// The text's encoding, such as `windows-1252`.
    #[serde(deserialize_with = "one")]
    pub encoding: Option<String>,
    /// The header's line number, or 0 if there is none.
    #[serde(deserialize_with = "one")]
    pub header_row: Option<usize>,
    /// The order of day, month and year in dates.
    #[serde(deserialize_with = "one")]
    pub date_order: Option<DateOrder>,
    /// [`Self::sheet`], for the table about the samples.
    #[serde(deserialize_with = "one")]
    pub samples_sheet: Option<String>,
    /// [`Self::delimiter`], for the table about the samples.
    #[serde(deserialize_with = "one")]
    pub samples_delimiter: Option<Delimiter>,
    /// [`Self::header_row`], for the table about the samples.
    #[serde(deserialize_with = "one")]
    pub samples_header_row: Option<usize>,

    /// The stratified folds; 5 by default.
    #[serde(deserialize_with = "one")]
    pub folds: Option<Folds>,
    /// How often to shuffle the folds. By default it is 5 times below 2,000 rows, and otherwise once.
    #[serde(deserialize_with = "one")]
    pub repeats: Option<usize>,
    /// The seed of every random choice; 0 by default.
    #[serde(deserialize_with = "one")]
    pub seed: Option<u64>,
    /// Rows with one value in this column stay on one side of every split.
    #[serde(deserialize_with = "one")]
    pub group: Option<String>,
    /// A pattern whose first capture, in the group column or else the id, is the group.
    #[serde(deserialize_with = "one")]
    pub group_pattern: Option<String>,
    /// Each value of this column is held out once.
    #[serde(deserialize_with = "one")]
    pub fold_column: Option<String>,
    /// `COLUMN=VALUE` makes one split, which holds out the rows with that value.
    #[serde(deserialize_with = "one")]
    pub holdout: Option<String>,
    /// A CSV file of `split,row,side`, with splits that were drawn elsewhere.
    #[serde(deserialize_with = "one")]
    pub splits: Option<PathBuf>,
    /// Folds train on the past, and hold out the next span of this column of dates or numbers.
    #[serde(deserialize_with = "one")]
    pub time: Option<String>,
    /// The number of distinct times to leave out before each held-out span.
    #[serde(deserialize_with = "one")]
    pub gap: Option<usize>,
    /// Columns, such as a plate or a date, that raise a warning if they predict the target.
    #[serde(deserialize_with = "list")]
    pub batch: Vec<String>,
    /// Of each batch that a fold has not trained on, this many held-out rows serve to adapt to it, and are not scored.
    #[serde(deserialize_with = "one")]
    pub reference_rows: Option<usize>,
    /// The folds that tune the pipeline inside each training set; 5 by default.
    #[serde(deserialize_with = "one")]
    pub inner_folds: Option<InnerFolds>,

    /// The steps, in the grammar; `impute, onehot, zscore` by default.
    #[serde(deserialize_with = "pipeline")]
    pub steps: Option<String>,
    /// The model, in the grammar. By default it is `ridge` if there is a target, and otherwise `none`.
    #[serde(deserialize_with = "one")]
    pub model: Option<String>,
    /// A description of the estimator from outside foldwise that stood in place of the model.
    #[serde(deserialize_with = "one")]
    pub(crate) estimator: Option<String>,
    /// Steps for a numeric target, such as `log`.
    #[serde(deserialize_with = "pipeline")]
    pub target_steps: Option<String>,
    /// The main score.
    #[serde(deserialize_with = "one")]
    pub metric: Option<Metric>,
    /// The score that the inner folds choose by.
    #[serde(deserialize_with = "one")]
    pub tune_metric: Option<Metric>,
    /// How the inner folds' scores pick a candidate; the best by default.
    #[serde(deserialize_with = "one")]
    pub tune_rule: Option<TuneRule>,
    /// Where two classes are split; at a probability of 0.5 by default.
    #[serde(deserialize_with = "one")]
    pub threshold: Option<Threshold>,
    /// How each fit recalibrates its probabilities, if it is to.
    #[serde(deserialize_with = "one")]
    pub calibrate: Option<Calibration>,
    /// The shuffles of each feature in each fold, from which its importance is measured.
    #[serde(deserialize_with = "one")]
    pub importance: Option<usize>,
    /// The number of reruns with shuffled outcomes to test the main score against.
    #[serde(deserialize_with = "one")]
    pub permutations: Option<usize>,

    /// Works in chunks of this many rows, even if the table would fit in memory.
    #[serde(deserialize_with = "one")]
    pub chunk_rows: Option<NonZeroUsize>,
    /// Skips the checks of the design, and the shift report.
    #[serde(deserialize_with = "switch")]
    pub no_checks: bool,
    /// The memory limit in bytes; 80% of free memory by default. A saved run does not record it.
    #[serde(deserialize_with = "size")]
    pub max_memory: Option<usize>,
}

impl StudyConfig {
    /// A study of this table, with every other option at its default.
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self { data: Some(data.into()), ..Self::default() }
    }
}
