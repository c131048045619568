//! The description of a study, which every face fills in.

mod file;
mod of_files;
mod options;
mod overlay;
mod resolve;
mod values;

pub use self::file::{ConfigFile, option_keys};
pub use self::options::StudyConfig;
pub(crate) use self::resolve::DEFAULT_SEED;
pub use self::values::{Folds, InnerFolds, Threshold, fixed_threshold, parse_size, parse_threads};
