//! Preprocessing and cross-validation that cannot leak.
//!
//! Whatever a pipeline learns (a mean, a range, a penalty) is learned again from each fold's
//! training rows alone, applied unchanged to its held-out rows, and recorded.
//!
//! ```
//! use foldwise::{Column, Design, Metric, Outcome, Spec, Study, Table};
//!
//! let dose: Vec<f64> = (0..40).map(f64::from).collect();
//! let response: Vec<&str> = dose.iter().map(|&dose| if dose < 20.0 { "no" } else { "yes" }).collect();
//! let table = Table::from_columns([("dose", Column::Numbers(dose))])?;
//!
//! let study = Study::new(table, Spec::parse("zscore", "logistic")?)
//!     .outcome(Outcome::from_labels(&response)?)
//!     .design(Design::folds(4).repeats(2));
//! let run = study.cv()?;
//! assert_eq!(run.summary.scores[&Metric::Auc].mean, Some(1.0));
//!
//! let fitted = study.fit()?.output;
//! let new = Table::from_columns([("dose", Column::Numbers(vec![35.0]))])?;
//! assert_eq!(fitted.predict(&new)?.output.class(0), Some("yes"));
//! # Ok::<(), foldwise::Error>(())
//! ```
//!
//! What these pages show is promised to keep working. To read files and save runs, see `foldwise-study`.

// A module imports only those above it. `tests/layers.rs` holds the code to that.
#[macro_use]
mod message;

mod error;

mod words;

mod names;

mod wire;

mod rounding;

mod rules;

mod left_out;

mod warning;

mod kernel;

mod memory;

mod table;

mod survival;

mod formula;

mod summary;

mod split;

mod training;

mod centred;

mod outside;

mod learned;

mod catalog;

mod model;

mod step;

mod shift;

mod fingerprint;

mod pipeline;

mod chunks;

mod checks;

mod score;

mod validate;

mod audit;

mod explain;

#[doc(hidden)]
pub mod internal;

#[cfg(test)]
mod conformance;

pub use error::{Error, ErrorKind, Result};
pub use left_out::LeftOut;
// Like `message!`, which builds it, it serves only foldwise's other crates.
#[doc(hidden)]
pub use message::Message;
pub use pipeline::{Applied, Calibration, Fitted, Parameter, Parameters, Predictions, Spec, ThresholdRule};
pub use score::{Headline, Metric, RiskGroups, Score};
pub use shift::{FoldShift, Shift, ShiftExtreme, ShiftLine, ShiftSummary};
pub use split::{Design, DesignKind, Given};
pub use table::{Classes, Column, Field, Outcome, Table};
pub use validate::{
    Candidate, Chosen, ClassCount, Coefficient, DesignSummary, FeatureImportance, FeatureUse, Fold,
    FoldChoice, Importance, Permutation, Prepared, Run, Stability, Study, Summary, Task, TuneRule, Tuning,
};
pub use warning::{Code, Warning};

/// The version of this engine.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
