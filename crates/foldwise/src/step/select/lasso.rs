//! Ranking columns by when they enter the lasso's path.

use crate::Result;
use crate::model::entry_penalties;
use crate::step::keep::Measure;
use crate::step::{Missing, reduction};
use crate::table::{Map, Op};
use crate::training::Training;

/// Follows the path until this many columns have entered.
pub(super) struct ByEntry(pub usize);

impl Measure for ByEntry {
    const NAME: &'static str = "score";
    const MISSING: Missing = Missing::Refused;

    type Input = Training;

    /// Columns are standardised as glmnet does it, so that their units decide nothing.
    fn measure(&self, training: &Training) -> Result<Vec<f64>> {
        reduction::require_complete(training)?;
        let outcome = training.outcome()?;
        let moments = training.moments();
        let varying: Vec<usize> =
            (0..moments.width()).filter(|&column| !moments.is_constant(column)).collect();
        let mut scores = vec![0.0; moments.width()];
        if varying.is_empty() {
            return Ok(scores);
        }
        let sds: Vec<f64> = varying.iter().map(|&column| moments.sd(column, 0.0)).collect();
        let own = if varying.len() == moments.width() { training.clone() } else { training.select(&varying) };
        let standardised =
            own.mapped(Map::new(Op::Divide, sds).as_slice()).with_outcome(outcome.unweighted());
        let entries = entry_penalties(&standardised, self.0)?;
        varying.into_iter().zip(entries).for_each(|(column, penalty)| scores[column] = penalty);
        Ok(scores)
    }
}
