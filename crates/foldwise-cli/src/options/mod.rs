//! Options that several commands share.

mod design;
mod layout;
mod new_data;
mod run;
mod study;
mod table;

pub use design::DesignOptions;
pub use new_data::NewData;
pub use run::{RunOptions, Status};
pub use study::{StudyOptions, parse_metric};
pub use table::TableOptions;
