//! The options that a message can name.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! keys {
    ($($key:ident),* $(,)?) => {
        /// An option. It displays as its key in `study.toml`, such as `inner-folds`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[allow(missing_docs)]
        pub enum Key {
            $($key),*
        }

        impl Key {
            /// Every one, so that each face can test that it spells them all.
            pub const ALL: &[Self] = &[$(Self::$key),*];
        }
    };
}

keys! {
    Batch,
    Block,
    BlockColumns,
    Calibrate,
    Categorical,
    Ordered,
    ChunkRows,
    Config,
    Data,
    DateOrder,
    Decimal,
    Delimiter,
    Dialect,
    Drop,
    Encoding,
    Event,
    FeatureId,
    Features,
    FeaturesIn,
    FoldColumn,
    Folds,
    Force,
    Gap,
    Group,
    GroupPattern,
    HeaderRow,
    Holdout,
    Horizon,
    Id,
    IdPattern,
    Importance,
    InnerFolds,
    Json,
    Keep,
    Layer,
    MaxMemory,
    Metric,
    Model,
    Na,
    OriginalUnits,
    Out,
    Permutations,
    Positive,
    Prediction,
    ReferenceRows,
    Repeats,
    Report,
    Run,
    Samples,
    SamplesDelimiter,
    SamplesHeaderRow,
    SamplesIn,
    SamplesSheet,
    Seed,
    Sheet,
    Splits,
    Steps,
    Target,
    TargetSteps,
    Task,
    Threads,
    Threshold,
    Time,
    Timeout,
    To,
    TuneMetric,
    TuneRule,
    Weights,
    Where,
}

impl Key {
    /// The option with a value, as in "give `folds = 2`".
    pub fn set(self, value: impl Into<Argument>) -> Mention {
        Mention { key: self, value: Some(value.into()), has_next: false }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// An option as a message names it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mention {
    /// The option.
    pub key: Key,
    /// The value that the message gives it, if any.
    pub value: Option<Argument>,
    /// Whether another option follows that is to be pasted with it. Keywords then need a comma, and flags none.
    pub has_next: bool,
}

/// A value for an option. Faces quote text in their own ways, and leave numbers bare.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Argument {
    Number(usize),
    Text(String),
}

impl From<usize> for Argument {
    fn from(number: usize) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Argument {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Argument {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

/// How a face writes an option, such as a flag for the command or a keyword for Python.
pub type Spelling = fn(&Mention) -> String;

/// The spelling that holds until a face gives its own: that of `study.toml`.
pub fn as_key(mention: &Mention) -> String {
    match &mention.value {
        None => format!("`{}`", mention.key),
        Some(Argument::Number(number)) => format!("`{} = {number}`", mention.key),
        Some(Argument::Text(text)) => format!("`{} = {text:?}`", mention.key),
    }
}
