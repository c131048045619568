//! Arithmetic that is written once, both to be done and to be exported, so that the two give the same bits.

use std::ops::{Add, Div, Mul, Sub};

use super::Term;

/// A number, or a term of a formula.
pub(crate) trait Arithmetic:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    fn floored(self) -> Self;

    /// Itself if it is above 0, and otherwise 0. A missing value stays missing.
    fn positive_part(self) -> Self;
}

impl Arithmetic for f64 {
    fn floored(self) -> Self {
        self.floor()
    }

    fn positive_part(self) -> Self {
        if self <= 0.0 { 0.0 } else { self }
    }
}

impl Arithmetic for Term<'_> {
    fn floored(self) -> Self {
        self.floor()
    }

    fn positive_part(self) -> Self {
        self.at_most(0.0).choose(0.0, self)
    }
}
