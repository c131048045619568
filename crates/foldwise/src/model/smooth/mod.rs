//! Minimising a loss plus a squared penalty, along a path of penalties.
//!
//! The method is L-BFGS, preconditioned with a Hessian that is made again only when that is predicted to save
//! more than it costs. Where Hessians are cheap, it becomes Newton's method. It sees the rows only through
//! passes that add up derivatives, so it serves a table in memory and one in chunks alike. Several penalties
//! share each pass, which makes the pass a matrix product.

mod costs;
mod derivatives;
mod descent;
mod design;
mod hessian;
mod lbfgs;
mod path;
mod plan;
mod shape;
mod start;

pub(super) use costs::Source;
pub(crate) use derivatives::{Derivatives, Query};
pub(super) use design::{Design, Features};
pub(super) use path::{Problem, Solution};
pub(super) use shape::Shape;

#[cfg(test)]
mod tests;
