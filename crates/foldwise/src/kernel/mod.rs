//! Numerical building blocks that know nothing of tables or folds.

pub mod elementary;
pub mod interrupt;
pub mod linalg;
mod matrix;
pub mod minimise;
pub mod network;
pub mod parallel;
pub mod random;
pub mod simd;
pub mod vector;

pub use matrix::Matrix;
