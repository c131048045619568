//! Proof instead of trust: verifying a run, measuring shortcuts, probing other scripts, and the
//! figures behind the pictures of a table and a run.
//!
//! This module serves the `foldwise` command and the Python package. Its API is not promised to
//! other callers.

mod diagnostics;
mod failure;
mod inspect;
mod leaks;
mod probe;
mod verify;

pub use diagnostics::{
    Benefit, Confusion, Curve, Description, Diagnostics, FoldMap, GroupCurve, InnerScore, MissingValues,
    Performance, Prognosis, Reliability, RiskGroup, Role, Variation, Varying,
};
pub use failure::{Audit, Check, Failure};
pub use inspect::{Advice, After, Audience, Context, DataKind, Inspected, Inspection, Shape, TRANSFORMS};
pub(crate) use leaks::{COHORT, SHORTCUTS};
pub use leaks::{Effect, Leaks, Shortcut};
pub use probe::{Answer, Cell, Trial};
pub use verify::{Checked, Claim, PlannedFold, Recomputed, Verifier, is_close};
