//! How held-out or new rows differ from the training rows. Shift is reported, never corrected.
//!
//! The yardstick is the training rows themselves: how far, and how often, each lies beyond the
//! range of the others. That suits skewed and correlated features, as a normal model would not.

mod beyond;
mod missing;
mod reference;
mod report;
mod summary;

pub(crate) use reference::Reference;
pub use report::{Shift, ShiftLine};
pub use summary::{FoldShift, ShiftExtreme, ShiftSummary};

/// Half a difference, which cannot overflow.
fn half_gap(high: f64, low: f64) -> f64 {
    high / 2.0 - low / 2.0
}
