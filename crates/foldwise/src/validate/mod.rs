//! The fold loop, tuning, and the results of a run.

mod advice;
mod candidates;
mod chunked;
pub mod compare;
mod cv;
mod decision;
mod deviance;
mod early;
mod external;
mod features;
mod final_fit;
mod fit;
mod fold;
mod fold_loop;
mod follow_up;
mod footprint;
mod importance;
mod inner_splits;
mod job;
mod memory;
mod one_sided;
mod permutation;
mod predict;
mod prepare;
mod progress;
mod reference;
mod shares;
mod stability;
mod study;
mod summary;
mod tune;
mod tuning;
mod warnings;

pub use candidates::Candidate;
pub(crate) use candidates::Trials;
pub use cv::Run;
pub(crate) use cv::Summarised;
pub(crate) use decision::OutOfFold;
pub use external::score_given;
pub(crate) use fit::Fit;
pub use fold::Fold;
pub use importance::{FeatureImportance, Importance};
pub(crate) use job::Job;
pub use permutation::Permutation;
pub(crate) use predict::Predicted;
pub use prepare::Prepared;
pub use stability::{Coefficient, FeatureUse, Stability};
pub use study::{OnChecks, Study};
pub use summary::{ClassCount, DesignSummary, Summary, Task};
pub use tune::TuneRule;
pub use tuning::{Chosen, FoldChoice, Tuning};

#[cfg(test)]
mod tests;
