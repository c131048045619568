//! Results as text for a terminal, and as pages with SVG figures. Nothing is computed here.
//!
//! This crate serves the `foldwise` command, and its API is not promised to other callers.

mod left_out;
pub mod page;
mod reference;
mod svg;
mod terminal;
mod text;

pub use reference::reference;
pub use terminal::audit::{probed, verified};
pub use terminal::compare::{Compared, Comparison};
pub use terminal::explain::{topic, topics};
pub use terminal::fit::{adapted, fitted};
pub use terminal::inspect::{Reading, inspected};
pub use terminal::leaks::leaks;
pub use terminal::messages::{error, notes, warnings};
pub use terminal::screen::{Input, RoleNames, prepared, saved, scores};

/// The height of the screen that a result and its messages must fit.
pub const LINES: usize = 25;
