//! Options that several commands share.

mod run;
mod study;
mod table;

pub use run::{RunOptions, Status, default_memory};
pub use study::StudyOptions;
pub use table::TableOptions;
