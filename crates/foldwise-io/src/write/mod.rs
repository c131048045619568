//! Writing results, so that a kill or a full disk leaves the old one or the new one, whole.

mod file;
mod folder;
mod output;
mod parquet;
mod sheet;

pub use file::Destination;
pub(crate) use folder::{Folder, Staged};
pub use output::Output;
pub use parquet::parquet;
pub use sheet::{Sheet, predictions, table};
