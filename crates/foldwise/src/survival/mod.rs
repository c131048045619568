//! The arithmetic of censored times, which models, steps and scores share.

mod curves;
mod likelihood;
mod risk_sets;
mod score_test;

pub(crate) use curves::StepFunction;
pub(crate) use likelihood::{PartialLikelihood, TieRule};
pub(crate) use risk_sets::RiskSets;
pub(crate) use score_test::{score_test, score_tests};

#[cfg(test)]
mod tests;
