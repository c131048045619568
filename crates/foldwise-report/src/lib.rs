//! Results as text for a terminal. Nothing is computed here.
//!
//! Text carries colour codes, which the caller strips when it is not writing to a terminal. This
//! crate serves the `foldwise` command, and its API is not promised to other callers.

mod audit;
mod choices;
mod compare;
mod explain;
mod inspect;
mod leaks;
mod messages;
mod reference;
mod screen;
mod text;

pub use audit::{probed, verified};
pub use compare::{Comparison, Contender};
pub use explain::{topic, topics};
pub use inspect::inspected;
pub use leaks::leaks;
pub use messages::{error, notes, warnings};
pub use reference::reference;
pub use screen::{Input, fitted, prepared, scores};

/// The height of the screen that a result and its messages must fit.
pub const LINES: usize = 25;
