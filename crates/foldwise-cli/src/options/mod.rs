//! Flags that several commands share. Those of a study serialize under its keys, and hold no default.

mod design;
mod layout;
mod new_data;
mod page;
mod pipeline;
mod run;
mod table;

pub use design::DesignOptions;
pub use layout::LayoutOptions;
pub use new_data::NewRows;
pub use page::{Page, PageOption};
pub use pipeline::PipelineOptions;
pub use run::{RunOptions, Status};
pub use table::TableOptions;
