//! The run folder: a cross-validation's results, and all that is needed to repeat and check it.

mod choices;
mod columns;
mod files;
mod folder;
mod folds;
mod lines;
mod long;
mod parameters;
mod prepared;
mod provenance;
mod record;
mod saved;
mod shift;
mod verify;

pub use self::columns::columns_of;
pub use self::files::{DATA, SPLITS, write_json};
pub use self::folder::RunFolder;
pub(crate) use self::parameters::read_parameters;
pub use self::parameters::{PARAMETER_COLUMNS, ParameterRow};
pub use self::record::{record_of, saved_record};
pub use self::saved::SavedRun;
pub use self::verify::{changed_input, unreadable, verify};
