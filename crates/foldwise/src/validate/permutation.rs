//! The permutation test: the whole pipeline again, tuning included, on shuffled outcomes.

use serde::Serialize;

use super::job::Job;
use crate::kernel::parallel::{pieces, try_map};
use crate::kernel::random::{Purpose, Random};
use crate::score::{Headline, Metric, Score, mean_of_defined};
use crate::table::Outcome;
use crate::words::thousands;
use crate::{Error, Result};

const MOST_PERMUTATIONS: usize = 1_000_000;
/// Scores that differ by less than this share are equal: rounding must not flatter the real one.
const TIE: f64 = 1e-12;

/// How the main score compares with those that shuffled outcomes give.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Permutation {
    /// (1 + the permutations that scored as well or better) / (1 + all of them). One that could not
    /// be scored counts as better.
    pub p: Option<f64>,
    /// The number of permutations.
    pub count: usize,
    /// The mean of their scores.
    pub mean: Option<f64>,
    /// Each one's score.
    pub scores: Vec<Option<f64>>,
}

impl Permutation {
    pub(crate) fn new(scores: Vec<Option<f64>>, real: &Score, metric: Metric) -> Self {
        let p = real.value().map(|real| {
            let is_worse = |score: f64| metric.as_loss(score) - metric.as_loss(real) > TIE * real.abs();
            let as_good = scores.iter().filter(|score| !score.is_some_and(is_worse)).count();
            (1 + as_good) as f64 / (1 + scores.len()) as f64
        });
        Self { p, count: scores.len(), mean: mean_of_defined(scores.iter().copied()), scores }
    }
}

impl Job<'_> {
    pub(super) fn check_permutations(&self) -> Result<()> {
        if self.study.permutations > MOST_PERMUTATIONS {
            return Err(Error::new(format!(
                "the test is past the limit of {} permutations",
                thousands(MOST_PERMUTATIONS)
            ))
            .cure("give fewer --permutations; 999 can show p = 0.001"));
        }
        Ok(())
    }

    /// `folds` is the number in one run.
    pub(super) fn permutation_test(
        &self,
        outcome: &Outcome,
        real: &Score,
        folds: usize,
    ) -> Result<Option<Permutation>> {
        let (count, metric, mut scores) = (self.study.permutations, self.setup.metric, Vec::new());
        // Just enough run at once to keep every thread busy, which bounds the memory.
        for batch in pieces(0..count, (8 * rayon::current_num_threads()).div_ceil(folds)) {
            let score = |at: usize| {
                let number = batch.start + at;
                self.permuted_score(outcome, number, real.headline)
                    .map_err(|error| error.at(format!("permutation {}", number + 1)))
            };
            scores.extend(try_map(batch.len(), score)?);
        }
        Ok((count > 0).then(|| Permutation::new(scores, real, metric)))
    }

    /// Stratified folds are drawn again from the shuffled outcomes. The real ones are balanced for the
    /// real outcomes alone, which would lower every other score and so reject far too often.
    pub(crate) fn permuted_score(
        &self,
        outcome: &Outcome,
        number: usize,
        headline: Headline,
    ) -> Result<Option<f64>> {
        let mut random = Random::new(self.design.seed, Purpose::Permutation, [number, 0]);
        let outcome = self.design.permuted(outcome, &self.layout.groups, &mut random);
        let job = self.relabelled(outcome.clone(), random.below(u32::MAX as usize) as u64);
        let Ok(splits) = job.splits() else { return Ok(None) };
        let folds = job.each_fold(&splits, false, &|fitted, _, held_out| job.predict(&fitted, held_out))?;
        let predicted = folds.iter().map(|fold| (&fold.output.0.values, &[][..]));
        Ok(job.evaluation(&outcome, &splits, predicted, &[self.setup.metric]).estimate(headline))
    }
}
