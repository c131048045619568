//! The permutation test: the whole pipeline again, tuning included, on shuffled outcomes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::fold_loop::Checks;
use super::job::Job;
use super::stability;
use crate::kernel::parallel::pieces;
use crate::kernel::random::{Purpose, Random};
use crate::memory::try_map;
use crate::message::Key;
use crate::rules::Correction;
use crate::score::{Headline, Metric, Score, mean_of_defined};
use crate::words::thousands;
use crate::{Error, Result};

const MOST_PERMUTATIONS: usize = 1_000_000;
/// Scores that differ by less than this share are equal: rounding must not flatter the real one.
const TIE: f64 = 1e-12;

/// How the main score compares with those that shuffled outcomes give.
#[derive(Debug, Clone, Serialize, Deserialize)]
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

/// One permutation's main score. Which of the two counts is for the real outcomes to decide.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Estimates {
    mean: Option<f64>,
    pooled: Option<f64>,
    /// The stability index of its selections.
    pub(super) stability: Option<f64>,
    /// The statistic between its risk groups.
    pub log_rank: Option<f64>,
}

impl Estimates {
    pub fn of(self, headline: Headline) -> Option<f64> {
        if headline == Headline::Mean { self.mean } else { self.pooled }
    }
}

impl Job<'_> {
    pub(super) fn check_permutations(&self) -> Result<()> {
        if self.study.permutations > MOST_PERMUTATIONS {
            return Err(Error::new(format!(
                "the test is past the limit of {} permutations",
                thousands(MOST_PERMUTATIONS)
            ))
            .cure(message!("give fewer {}; 999 can show p = 0.001", Key::Permutations)));
        }
        Ok(())
    }

    /// Refuses a test whose every permutation would be the real outcomes. The design must be known to be sound.
    pub(super) fn check_outcomes_can_move(&self) -> Result<()> {
        let rules = self.study.rules;
        let is_checked = self.study.permutations > 0 && rules.has(Correction::PermutationsByGroup);
        if is_checked && !self.design.can_permute(self.target()?, &self.rows().groups, rules) {
            return Err(Error::new(
                "no permutation can change an outcome, since outcomes stay in their folds and each fold has only one",
            )
            .cure(message!("leave out {}, or give folds that mix the outcomes, such as {}", Key::Permutations, Key::Folds.set(5))));
        }
        Ok(())
    }

    /// The permutations of these `numbers`. `folds` is the number in one run.
    pub(super) fn permutations(&self, numbers: Range<usize>, folds: usize) -> Result<Vec<Estimates>> {
        // Just enough run at once to keep every thread busy, which bounds the memory.
        let at_once =
            if self.study.chunks.is_some() { 1 } else { (8 * rayon::current_num_threads()).div_ceil(folds) };
        let mut all = Vec::new();
        for batch in pieces(numbers, at_once) {
            let one = |number: usize| {
                self.permuted(number).map_err(|error| error.at(format!("permutation {}", number + 1)))
            };
            all.extend(try_map(batch.len(), &|at| one(batch.start + at))?);
        }
        Ok(all)
    }

    /// The job with shuffled outcomes. Stratified folds are drawn again from those. The real ones are balanced
    /// for the real outcomes alone, which would lower every other score and so reject far too often.
    pub(crate) fn permutation(&self, number: usize) -> Result<Self> {
        let mut random = Random::new(self.design.seed, Purpose::Permutation, [number, 0]);
        let design = match self.study.rules.has(Correction::PermutationsInTime) {
            true => self.design.clone(),
            false => self.design.clone().without_times(),
        };
        let outcome = design.permuted(self.target()?, &self.rows().groups, self.study.rules, &mut random);
        Ok(self.relabelled(outcome, random.below(u32::MAX as usize) as u64))
    }

    pub(crate) fn permuted(&self, number: usize) -> Result<Estimates> {
        let job = self.permutation(number)?;
        let Ok(splits) = job.splits() else { return Ok(Estimates::default()) };
        let (mut folds, _) = job.predict_folds(&splits, &splits.ids(), Checks::all_if(false))?;
        let usages: Vec<_> = folds.iter_mut().filter_map(|fold| fold.output.usage.take()).collect();
        let predicted = folds.iter().map(|fold| (&fold.output.predicted.predictions, &[][..]));
        let metrics = [self.setup.metric];
        let evaluation = job.evaluation(job.target()?, &splits, predicted, &metrics);
        Ok(Estimates {
            mean: evaluation.estimate(Headline::Mean),
            pooled: evaluation.estimate(Headline::Pooled),
            stability: stability::index(&usages),
            log_rank: evaluation.risk_groups().and_then(|groups| groups.log_rank),
        })
    }
}
