//! Options that several commands share.

mod design;
mod layout;
mod run;
mod study;
mod table;

pub use design::DesignOptions;
pub use layout::LayoutOptions;
pub use run::{RunOptions, Status, default_memory};
pub use study::{StudyOptions, parse_metric};
pub use table::TableOptions;
