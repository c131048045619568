//! Screens for a terminal. They carry colour codes, which the caller strips when it is not writing to one.

pub mod audit;
pub mod choices;
pub mod compare;
pub mod explain;
pub mod fit;
pub mod inspect;
pub mod leaks;
pub mod messages;
pub mod screen;
