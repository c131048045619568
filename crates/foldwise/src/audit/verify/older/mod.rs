//! Penalised linear models in runs from before [`crate::rules::Correction::Solvers`].
//!
//! Those solvers are gone. Today's reach the same optimum only to within rounding, and only if there is just one.

mod accuracy;
mod choice;
mod optimum;
mod undetermined;

pub(super) use self::accuracy::{Agreement, agreement};
pub(super) use self::choice::possible_choice;
pub(super) use self::undetermined::has_undetermined_score;

#[cfg(test)]
mod tests;
