//! From every fold's held-out predictions to each score, its interval and its baseline.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::iter::repeat_n;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::calibration::{Risks, wald};
use super::interval::{CorrectedT, Interval, percentiles};
use super::survival::{self, RiskGroups, Terms, terms};
use super::{Metric, Scorer, Ties, mean_of_defined};
use crate::kernel::Matrix;
use crate::kernel::random::{Purpose, Random};
use crate::model::Gives;
use crate::pipeline::Predictions;
use crate::rules::{Correction, Rules};
use crate::split::Groups;
use crate::table::{Outcome, TargetKind, Threshold};
use crate::warning::Warning;

/// With fewer held-out rows than this in most folds, a fold's own score means little.
const LEAST_ROWS: usize = 3;

/// One score. A value that these data cannot give is `None`, and a warning says why. There is none for `npv` and
/// the calibration scores, which a good model often lacks.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The mean over the folds where the score is defined.
    pub mean: Option<f64>,
    /// The score of each repeat's held-out predictions together, averaged over repeats.
    pub pooled: Option<f64>,
    /// The lower end of the headline's 95% interval.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
    /// The headline of a model with no features; for a ranking score, its chance value. A calibration score has none.
    pub baseline: Option<f64>,
    /// Which of `mean` and `pooled` to report.
    pub headline: Headline,
    #[serde(skip)]
    pub(crate) method: IntervalMethod,
}

/// How a score's interval was worked out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct IntervalMethod {
    /// Whether it comes from a bootstrap, rather than from the folds' scores.
    pub is_bootstrap: bool,
    /// Whether it was widened to an interval from counts of rows.
    pub is_widened: bool,
}

/// Which estimate of a score to report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Headline {
    /// The mean over folds.
    Mean,
    /// The pooled score, because the folds are too small to score, or some lack a class.
    Pooled,
}

impl Score {
    /// The estimate to report.
    pub fn value(&self) -> Option<f64> {
        if self.headline == Headline::Mean { self.mean } else { self.pooled }
    }
}

/// One fold's held-out rows, and what was predicted for them.
pub(crate) struct Held<'a> {
    pub rows: &'a [usize],
    /// The number of rows that the fold trained on.
    pub training: usize,
    pub predicted: &'a Predictions,
    /// What a model with no features predicts for every one of them.
    pub baseline: &'a [f64],
    /// For survival, the terms of the predictions and of the baseline, which are scored in their place.
    pub terms: Option<[Matrix; 2]>,
}

impl Held<'_> {
    /// With the terms that these rows of a survival `outcome` have.
    pub fn with_terms(self, outcome: &Outcome, terms: Option<Terms>) -> Self {
        let both = |terms: Terms| {
            let truth = outcome.take(self.rows);
            let constant =
                Matrix::new(self.rows.len(), self.baseline.len(), self.baseline.repeat(self.rows.len()));
            let of_baseline =
                if self.baseline.is_empty() { Matrix::default() } else { terms.of(&truth, &constant) };
            [terms.of(&truth, &self.predicted.values), of_baseline]
        };
        Self { terms: terms.map(both), ..self }
    }
}

/// Everything that scoring needs.
pub(crate) struct Evaluation<'a> {
    pub outcome: &'a Outcome,
    pub groups: &'a Groups,
    /// The folds of each repeat. All repeats have as many.
    pub repeats: Vec<Vec<Held<'a>>>,
    pub gives: Gives,
    pub rules: Rules,
    pub metrics: &'a [Metric],
    pub leave_one_out: bool,
    pub seed: u64,
}

/// Each metric's value, in the order in which they were asked for.
pub(super) type Values = Vec<Option<f64>>;

/// A repeat's predictions together.
pub(super) struct Pool {
    pub rows: Vec<usize>,
    pub truth: Outcome,
    pub predicted: Matrix,
    /// Each row's, as its fold has it.
    pub thresholds: Vec<Threshold>,
}

fn predicted(held: &Held<'_>) -> Vec<f64> {
    held.terms.as_ref().map_or(&held.predicted.values, |[own, _]| own).cells().to_vec()
}

/// One metric's value in each of some lists.
fn column(values: &[Values], at: usize) -> Values {
    values.iter().map(|values| values[at]).collect()
}

/// Every score that suits the target.
pub(crate) struct Scores {
    pub overall: BTreeMap<Metric, Score>,
    pub by_fold: Vec<BTreeMap<Metric, Option<f64>>>,
    pub risk_groups: Option<RiskGroups>,
    /// About those that could not be given.
    pub warnings: Vec<Warning>,
}

impl Evaluation<'_> {
    pub fn scores(&self, main: Metric) -> Scores {
        // Leaving a row out makes its class the rarer one, so a fold's own shares could be wrong for every row.
        let rows = self.outcome.values().len() as f64;
        let shares: Vec<f64> = self.outcome.class_totals().iter().map(|total| total / rows).collect();
        let is_shared = match self.outcome.kind() {
            TargetKind::Numbers | TargetKind::Survival(_) => false,
            TargetKind::Classes(_) => self.leave_one_out,
        };
        let constant = |held: &Held<'_>| match &held.terms {
            Some([_, baseline]) => baseline.cells().to_vec(),
            None => if is_shared { &shares } else { held.baseline }.repeat(held.rows.len()),
        };
        let pools = self.pools(self.repeats.iter().map(Vec::as_slice), predicted);
        let (all, ranking) = (self.metrics, self.ranking_metrics());
        // A fold's learned threshold leans in the same way, so the baseline has one for all folds.
        let threshold = self.median_threshold();
        let score_baseline = |mut pools: Vec<Pool>| {
            pools.iter_mut().for_each(|pool| pool.thresholds.fill(threshold));
            self.score(&pools, ranking)
        };
        let each_fold = self.repeats.iter().flatten().map(std::slice::from_ref);
        let (pooled, (by_fold, base_by_fold)) = rayon::join(
            || self.score(&pools, all),
            || (self.by_fold(predicted, all), score_baseline(self.pools(each_fold, constant))),
        );
        let base_pooled =
            LazyCell::new(|| score_baseline(self.pools(self.repeats.iter().map(Vec::as_slice), constant)));

        let folds = self.repeats.iter().map(Vec::len).sum::<usize>();
        let lacks_class = self.some_fold_lacks_a_class();
        let is_pooled = |at: usize| {
            self.headline(self.metrics[at], &column(&by_fold, at), lacks_class) == Headline::Pooled
        };
        let resamples = (folds == 1 || (0..ranking.len()).any(is_pooled)).then(|| self.bootstrap(&pools));

        let mut scores = BTreeMap::new();
        for (at, &metric) in self.metrics.iter().enumerate() {
            let mean = |values: &[Values]| mean_of_defined(column(values, at));
            if metric.is_calibration() {
                let headline = if is_pooled(at) { Headline::Pooled } else { Headline::Mean };
                let (low, high) =
                    mean(&pooled).and_then(|value| self.wald_interval(metric, value, &pools)).unzip();
                let (method, baseline) = (IntervalMethod::default(), None);
                scores.insert(
                    metric,
                    Score {
                        mean: mean(&by_fold),
                        pooled: mean(&pooled),
                        low,
                        high,
                        baseline,
                        headline,
                        method,
                    },
                );
                continue;
            }
            let defined = |values: &[Values]| column(values, at).into_iter().flatten().collect::<Vec<_>>();
            let (headline, value, baseline) = match is_pooled(at) {
                true => (Headline::Pooled, mean(&pooled), mean(&base_pooled)),
                false => (Headline::Mean, mean(&by_fold), mean(&base_by_fold)),
            };
            let resamples = resamples.as_ref().filter(|_| folds == 1 || is_pooled(at));
            let sampled = match resamples {
                Some(resamples) => percentiles(defined(resamples)),
                None => self.corrected_t(&defined(&by_fold)).map(|t| t.interval()),
            };
            let counted = value.and_then(|value| self.score_interval(metric, value, &pools[0]));
            let interval = value.and_then(|value| widened(metric, value, [sampled, counted]));
            let method = IntervalMethod { is_bootstrap: resamples.is_some(), is_widened: counted.is_some() };
            let (low, high) = (interval.map(|(low, _)| low), interval.map(|(_, high)| high));
            let baseline = chance(metric, &pools[0].truth).or(baseline);
            scores.insert(
                metric,
                Score { mean: mean(&by_fold), pooled: mean(&pooled), low, high, baseline, headline, method },
            );
        }
        let warnings = self.warnings(&scores, &by_fold, main);
        let named = |values: Values| self.metrics.iter().copied().zip(values).collect();
        Scores {
            overall: scores,
            by_fold: by_fold.into_iter().map(named).collect(),
            risk_groups: self.risk_groups(),
            warnings,
        }
    }

    /// Those of a survival outcome.
    pub fn risk_groups(&self) -> Option<RiskGroups> {
        self.outcome.events()?;
        let pools = self.pools(self.repeats.iter().map(Vec::as_slice), predicted);
        Some(RiskGroups::new(&Vec::from_iter(pools.iter().map(|pool| (&pool.truth, &pool.predicted)))))
    }

    fn median_threshold(&self) -> Threshold {
        let mut all: Vec<Threshold> =
            self.repeats.iter().flatten().map(|held| held.predicted.threshold()).collect();
        all.sort_by(|a, b| a.probability().total_cmp(&b.probability()));
        all[all.len() / 2]
    }

    /// The metrics by which one model can beat another, which come first.
    fn ranking_metrics(&self) -> &[Metric] {
        &self.metrics[..self.metrics.partition_point(|metric| !metric.is_calibration())]
    }

    /// The interval of a calibration score, by its mean standard error over the repeats.
    fn wald_interval(&self, metric: Metric, value: f64, pools: &[Pool]) -> Option<Interval> {
        let error = |Pool { truth, predicted, rows, .. }: &Pool| {
            let groups = &self.groups.take(rows);
            match truth.kind() {
                TargetKind::Numbers | TargetKind::Classes(_) => Risks::new(
                    truth,
                    predicted,
                    truth.kind().positive()?,
                )
                .standard_error(metric, &truth.relative_weights(), groups),
                TargetKind::Survival(_) => {
                    survival::Scorer::new(truth, predicted, self.rules.tolerance(), &[])
                        .standard_error(metric, groups)
                }
            }
        };
        let error = mean_of_defined(pools.par_iter().map(error).collect::<Vec<_>>())?;
        widened(metric, value, [Some(wald(metric, value, error)), None])
    }

    /// The first metric in each repeat, pooled over its folds.
    pub fn by_repeat(&self) -> Vec<Option<f64>> {
        column(&self.score(&self.pools(self.repeats.iter().map(Vec::as_slice), predicted), self.metrics), 0)
    }

    /// The first metric's estimate of one kind, with no interval.
    pub fn estimate(&self, headline: Headline) -> Option<f64> {
        mean_of_defined(if headline == Headline::Mean { self.fold_scores() } else { self.by_repeat() })
    }

    /// The first metric in each fold.
    pub(super) fn fold_scores(&self) -> Values {
        column(&self.by_fold(predicted, self.metrics), 0)
    }

    /// The first metric in each resample. Those of two runs on the same folds are paired.
    pub(super) fn resampled_scores(&self) -> Values {
        column(&self.bootstrap(&self.pools(self.repeats.iter().map(Vec::as_slice), predicted)), 0)
    }

    /// Which estimate to report of a score that has these values in the folds.
    pub(super) fn headline(&self, metric: Metric, by_fold: &[Option<f64>], lacks_class: bool) -> Headline {
        let (folds, defined) = (self.repeats[0].len(), by_fold.iter().flatten().count());
        let small = self.repeats[0].iter().filter(|held| held.rows.len() < LEAST_ROWS).count();
        let is_sparse = self.leave_one_out || 2 * small > folds || 2 * defined < by_fold.len();
        let is_partial = lacks_class
            && metric.needs_every_class(self.outcome.kind().outputs())
            && self.rules.has(Correction::PooledHeadline);
        if folds > 1 && (is_sparse || is_partial || metric.is_calibration()) {
            Headline::Pooled
        } else {
            Headline::Mean
        }
    }

    /// The classes that these folds hold out.
    pub(super) fn held_out_classes<'b>(
        &self,
        folds: impl IntoIterator<Item = &'b Held<'b>>,
    ) -> BTreeSet<usize> {
        match self.outcome.kind() {
            TargetKind::Numbers | TargetKind::Survival(_) => BTreeSet::new(),
            TargetKind::Classes(_) => {
                let mut classes = BTreeSet::new();
                classes
                    .extend(folds.into_iter().flat_map(|held| held.rows).map(|&row| self.outcome.class(row)));
                classes
            }
        }
    }

    /// Whether a fold holds out fewer classes than its repeat does.
    pub(super) fn some_fold_lacks_a_class(&self) -> bool {
        self.repeats.iter().any(|folds| {
            let all = self.held_out_classes(folds).len();
            folds.iter().any(|held| self.held_out_classes([held]).len() < all)
        })
    }

    /// The mean of a figure that each fold has or lacks, and its interval.
    pub fn mean_and_interval(&self, by_fold: &[f64]) -> (Option<f64>, Option<Interval>) {
        let defined: Vec<f64> = by_fold.iter().copied().filter(|value| !value.is_nan()).collect();
        let mean = mean_of_defined(defined.iter().copied().map(Some));
        // Most features of a sparse model matter in no fold, and need no quantile of t.
        match defined[..] {
            [first, _, ..] if defined.iter().all(|&value| value == first) => (mean, Some((first, first))),
            _ => (mean, self.corrected_t(&defined).map(|t| t.interval())),
        }
    }

    pub(super) fn corrected_t(&self, scores: &[f64]) -> Option<CorrectedT> {
        let total = |size: fn(&Held<'_>) -> usize| self.repeats[0].iter().map(size).sum::<usize>() as f64;
        CorrectedT::new(
            scores,
            // Random subsampling has one fold a repeat, and is the case that the method was made for.
            if self.repeats[0].len() > 1 { self.repeats[0].len() } else { self.repeats.len() },
            total(|held| held.rows.len()) / total(|held| held.training),
        )
    }

    /// Joins each list of folds into one pool.
    fn pools<'b>(
        &self,
        lists: impl Iterator<Item = &'b [Held<'b>]>,
        predicted: impl Fn(&Held<'_>) -> Vec<f64>,
    ) -> Vec<Pool> {
        let pool = |folds: &[Held<'_>]| {
            let rows: Vec<usize> = folds.iter().flat_map(|held| held.rows).copied().collect();
            let cells: Vec<f64> = folds.iter().flat_map(&predicted).collect();
            let mut values = Matrix::new(rows.len(), cells.len() / rows.len(), cells);
            if self.outcome.events().is_some() {
                let numbers =
                    (0..folds.len()).flat_map(|number| repeat_n(number as f64, folds[number].rows.len()));
                numbers.enumerate().for_each(|(row, number)| values[(row, terms::FOLD)] = number);
            }
            Pool {
                truth: self.outcome.take(&rows),
                predicted: values,
                thresholds: folds
                    .iter()
                    .flat_map(|held| repeat_n(held.predicted.threshold(), held.rows.len()))
                    .collect(),
                rows,
            }
        };
        lists.map(pool).collect()
    }

    fn by_fold(&self, predicted: impl Fn(&Held<'_>) -> Vec<f64>, metrics: &[Metric]) -> Vec<Values> {
        self.score(&self.pools(self.repeats.iter().flatten().map(std::slice::from_ref), predicted), metrics)
    }

    fn score(&self, pools: &[Pool], metrics: &[Metric]) -> Vec<Values> {
        pools.par_iter().map(|pool| self.scorer(pool, metrics).scores(None)).collect()
    }

    fn scorer<'b>(&self, pool: &'b Pool, metrics: &'b [Metric]) -> Scorer<'b> {
        let ties = Ties { tolerance: self.rules.tolerance(), gives: self.gives };
        Scorer::new(&pool.truth, &pool.predicted, &|row| pool.thresholds[row], ties, metrics)
    }

    /// The pooled scores of resamples of the held-out groups.
    fn bootstrap(&self, pools: &[Pool]) -> Vec<Values> {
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

/// The least interval that holds these and the estimate, cut to the score's range.
fn widened(metric: Metric, value: f64, intervals: [Option<Interval>; 2]) -> Option<Interval> {
    let (low, high) = intervals.into_iter().flatten().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    let (least, most) = metric.range();
    Some((low.min(value).max(least), high.max(value).min(most)))
        .filter(|(low, high)| (high - low).is_finite())
}

/// What a ranking score is worth when the ranking is random.
fn chance(metric: Metric, truth: &Outcome) -> Option<f64> {
    match metric {
        Metric::Auc | Metric::CIndex | Metric::UnoC => Some(0.5),
        Metric::Spearman => Some(0.0),
        Metric::AveragePrecision => {
            let totals = truth.class_totals();
            Some(match truth.classes()?.positive() {
                Some(positive) => totals[positive] / truth.values().len() as f64,
                None => 1.0 / totals.iter().filter(|&&total| total > 0.0).count() as f64,
            })
        }
        _ => None,
    }
}
