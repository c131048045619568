//! The fold loop, tuning, and the results of a run.

mod external;
mod folds;
mod run;
mod study;
mod tune;

pub use run::{ClassCount, DesignSummary, Fold, Run, Summary, Task};
pub use study::Study;

#[cfg(test)]
pub(crate) use folds::Job;
