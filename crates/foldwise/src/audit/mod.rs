//! Proof instead of trust: verifying a run, measuring shortcuts, and probing other scripts.
//!
//! This module serves the `foldwise` command and the Python package. Its API is not promised to
//! other callers.

mod failure;
mod leaks;
mod probe;
mod verify;

pub use failure::{Audit, Check, Failure};
pub use leaks::{Effect, Leaks, Shortcut};
pub use probe::{Answer, Cell, Trial};
pub use verify::{Checked, Claim, PlannedFold, Verifier, is_close};
