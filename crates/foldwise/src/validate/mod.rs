//! The fold loop, tuning, and the results of a run.

pub mod compare;
mod cv;
mod external;
mod fold;
mod job;
mod permutation;
mod prepare;
mod progress;
mod shares;
mod stability;
mod streamed;
mod study;
mod summary;
mod tune;
mod tuning;

pub(crate) use cv::Predicted;
pub use cv::Run;
pub use fold::Fold;
pub(crate) use fold::place;
pub(crate) use job::Job;
pub use permutation::Permutation;
pub use prepare::Prepared;
pub use stability::{Coefficient, FeatureUse, Stability};
pub use study::Study;
pub use summary::{ClassCount, DesignSummary, Summary, Task};
pub use tuning::{Chosen, FoldChoice, Tuning};

#[cfg(test)]
mod tests;
