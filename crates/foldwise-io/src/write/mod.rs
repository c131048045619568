//! Writing results, so that a kill or a full disk leaves the old one or the new one, whole.

mod csv;
mod file;
mod folder;
mod interrupt;
mod output;
mod parquet;
mod writable;

pub use csv::CsvWriter;
pub(crate) use csv::{class_columns, prediction_names, survival_column};
pub use file::Destination;
pub(crate) use folder::{Folder, Staged};
pub use interrupt::clear_up_on_interrupt;
pub(crate) use interrupt::{Deferral, is_interrupted};
pub use output::{Output, OutputWriter, check_beside_ids};
pub(crate) use output::{SHIFT_NAMES, shift_numbers};
pub use parquet::parquet;
