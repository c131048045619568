//! The bootstrap over held-out groups, for scores that have no folds to vary over.

use rayon::prelude::*;

use super::estimate::Values;
use super::pool::Pool;
use super::{Evaluation, mean_of_defined};
use crate::kernel::random::{Purpose, Random};

impl Evaluation<'_> {
    /// The pooled scores of resamples of the held-out groups.
    pub(super) fn bootstrap(&self, pools: &[Pool]) -> Vec<Values> {
        let metrics = self.ranking_metrics();
        let scorers: Vec<_> = pools.iter().map(|pool| self.scorer(pool, metrics)).collect();
        let mut groups: Vec<usize> =
            pools.iter().flat_map(|pool| &pool.rows).map(|&row| self.groups.of_row()[row]).collect();
        groups.sort_unstable();
        groups.dedup();
        // Many rows give a narrow interval, whose ends need fewer resamples to place.
        let count = (10_000_000 / (pools.len() * pools[0].rows.len())).clamp(200, 2_000);
        let resample = |number: usize| {
            let mut random = Random::new(self.seed, Purpose::Bootstrap, [number, 0]);
            let mut draws = vec![0.0; self.groups.count()];
            groups.iter().for_each(|_| draws[groups[random.below(groups.len())]] += 1.0);
            let weights = |pool: &Pool| {
                pool.rows.iter().map(|&row| draws[self.groups.of_row()[row]]).collect::<Vec<_>>()
            };
            let each: Vec<_> =
                scorers.iter().zip(pools).map(|(scorer, pool)| scorer.scores(Some(&weights(pool)))).collect();
            (0..metrics.len()).map(|at| mean_of_defined(each.iter().map(|values| values[at]))).collect()
        };
        (0..if groups.len() > 1 { count } else { 0 }).into_par_iter().map(resample).collect()
    }
}
