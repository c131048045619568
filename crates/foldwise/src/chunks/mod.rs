//! Tables that are not in memory: in a file, or in the partitions of a cluster.
//!
//! Each fit is an `async` function that asks for summaries of its rows. Once all the fits are waiting,
//! one pass over the chunks answers them all. A summary is made of a chunk's training rows alone, and
//! chunks are merged in a fixed order, so the guarantee holds to the bit.

mod bitset;
mod pass;
mod scheduler;
mod statistic;
mod training;

pub(crate) use bitset::BitSet;
pub use pass::{Pass, Totals, merge, summarise};
pub(crate) use scheduler::Scheduler;
pub(crate) use training::ChunkedTraining;

use crate::Result;
use crate::table::Field;

/// The features of a table, in consecutive chunks of rows.
pub trait Chunks: Send + Sync {
    /// The features.
    fn fields(&self) -> Vec<Field>;

    /// Goes over every chunk, with [`Pass::over`], or elsewhere with [`summarise`] and [`merge`].
    fn answer(&self, pass: &Pass) -> Result<Totals>;
}
