//! What the steps that have parameters for each batch share.

mod column;
mod scaling;

pub(super) use self::column::{BatchColumn, Known, TRAINING_ROWS, UNSEEN};
pub(crate) use self::column::{LEAST_BATCH, REFERENCE_ROWS};
pub(super) use self::scaling::{BY, by_batch};
