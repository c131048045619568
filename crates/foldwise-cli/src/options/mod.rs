//! Options that several commands share.

mod run;
mod study;

pub use run::{RunOptions, Status, default_memory};
pub use study::StudyOptions;
