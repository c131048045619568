//! A whole foldwise study: read a table, cross-validate or fit a pipeline, and save or verify the result.
//!
//! A [`StudyConfig`] describes the study, with the options of `study.toml`, and an [`Analysis`] carries it
//! out. The `foldwise` command and the Python and R packages are built on the same two types.
//!
//! ```
//! use foldwise_study::{Analysis, Given, IfExists, Metric, SavedRun, StudyConfig};
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path().join("run");
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
//!
//! let mut config = StudyConfig::new("examples/breast_cancer.csv");
//! config.target = Some("diagnosis".into());
//! config.steps = Some("zscore, select(k=10)".into());
//!
//! // Three splits of our own, each of which holds out every third row.
//! let splits = (0..3).map(|first| Given::holding_out((first..569).step_by(3))).collect();
//! let validation = Analysis::new(config).splits(splits).cv()?;
//! assert!(validation.run().summary.scores[&Metric::Auc].mean > Some(0.95));
//!
//! validation.save(&folder, IfExists::Refuse)?;
//! assert!(SavedRun::open(&folder)?.verify()?.passed);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! What these pages show is promised to keep working.

mod adapt;
mod advice;
mod analysis;
mod audits;
mod compare;
mod config;
mod cv;
mod failure;
mod fit;
mod if_exists;
mod inspect;
#[doc(hidden)]
pub mod internal;
mod loaded;
mod memory;
mod model;
mod new_data;
mod parameter_list;
mod prepare;
mod reading;
mod report;
mod saved;
mod score;

pub use foldwise::{
    self, Calibration, Error, ErrorKind, Given, Metric, Result, Task, ThresholdRule, TuneRule,
};
pub use foldwise_io::read::{Axis, DateOrder, Decimal, Delimiter, Note, NoteKind};

pub use self::analysis::Analysis;
pub use self::audits::Leaks;
pub use self::compare::{Comparison, NamedRun, compare};
pub use self::config::{Folds, InnerFolds, StudyConfig, Threshold};
pub use self::cv::CrossValidation;
pub use self::fit::Fit;
pub use self::if_exists::IfExists;
pub use self::inspect::Inspection;
pub use self::model::Model;
pub use self::new_data::{Predicted, Validated};
pub use self::prepare::Preparation;
pub use self::report::Report;
pub use self::saved::{SavedRun, Verification};
pub use self::score::Scored;

/// The manual's Rust guide, whose examples run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/how-to/rust.md")]
struct Guide;
