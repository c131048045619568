//! From every fold's held-out predictions to each score, its interval and its baseline.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::calibration::{Probabilities, wald};
use super::interval::{CorrectedT, Interval, are_mostly_small, percentiles};
use super::pool::{Held, Pool, Source};
use super::survival::{self, RiskGroups};
use super::{Metric, Scorer, Ties, mean_of_defined};
use crate::model::Gives;
use crate::rules::{Correction, Rules};
use crate::split::Groups;
use crate::table::{Outcome, TargetKind, Threshold};
use crate::warning::Warning;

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

/// The values of a score that its interval comes from.
enum Spread {
    Folds(Values),
    Resamples(Values),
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
        let constant = match self.outcome.kind() {
            TargetKind::Classes(_) if self.leave_one_out => Source::Shares(&shares),
            TargetKind::Classes(_) | TargetKind::Numbers | TargetKind::Survival(_) => Source::Baseline,
        };
        let pools = self.repeat_pools(Source::Model);
        let (pooled, (by_fold, base_by_fold)) = rayon::join(
            || self.score(&pools, self.metrics),
            || (self.by_fold(), self.score_baseline(self.fold_pools(constant))),
        );
        let base_pooled = LazyCell::new(|| self.score_baseline(self.repeat_pools(constant)));
        let resamples = LazyCell::new(|| self.bootstrap(&pools));
        let lacks_class = self.some_fold_lacks_a_class();

        let mut scores = BTreeMap::new();
        for (at, &metric) in self.metrics.iter().enumerate() {
            let of_folds = column(&by_fold, at);
            let estimates = Score {
                mean: mean_of_defined(of_folds.iter().copied()),
                pooled: mean_of_defined(column(&pooled, at)),
                low: None,
                high: None,
                baseline: None,
                headline: self.headline(metric, &of_folds, lacks_class),
                method: IntervalMethod::default(),
            };
            if metric.is_calibration() {
                scores.insert(metric, self.calibration_score(metric, estimates, &pools));
                continue;
            }
            let is_pooled = estimates.headline == Headline::Pooled;
            let baseline = mean_of_defined(column(if is_pooled { &base_pooled } else { &base_by_fold }, at));
            let spread = match is_pooled || by_fold.len() == 1 {
                true => Spread::Resamples(column(&resamples, at)),
                false => Spread::Folds(of_folds),
            };
            scores.insert(
                metric,
                self.ranking_score(metric, Score { baseline, ..estimates }, spread, &pools[0]),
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

    /// Gives a calibration score its interval.
    fn calibration_score(&self, metric: Metric, score: Score, pools: &[Pool]) -> Score {
        let (low, high) = score.pooled.and_then(|value| self.wald_interval(metric, value, pools)).unzip();
        Score { low, high, ..score }
    }

    /// Gives any other score its interval, and its chance value as the baseline if it has one.
    fn ranking_score(&self, metric: Metric, score: Score, spread: Spread, first: &Pool) -> Score {
        let is_bootstrap = matches!(spread, Spread::Resamples(_));
        let defined = |values: Values| values.into_iter().flatten().collect::<Vec<_>>();
        let sampled = match spread {
            Spread::Resamples(values) => percentiles(defined(values)),
            Spread::Folds(values) => self.corrected_t(&defined(values)).map(|t| t.interval()),
        };
        let counted = score.value().and_then(|value| self.score_interval(metric, value, first));
        let (low, high) = score.value().and_then(|value| widened(metric, value, [sampled, counted])).unzip();
        Score {
            low,
            high,
            baseline: chance(metric, &first.truth).or(score.baseline),
            method: IntervalMethod { is_bootstrap, is_widened: counted.is_some() },
            ..score
        }
    }

    /// A fold's learned threshold leans as its class shares do, so the baseline has one for all folds.
    fn score_baseline(&self, mut pools: Vec<Pool>) -> Vec<Values> {
        let threshold = self.median_threshold();
        pools.iter_mut().for_each(|pool| pool.thresholds.fill(threshold));
        self.score(&pools, self.ranking_metrics())
    }

    /// Those of a survival outcome.
    pub fn risk_groups(&self) -> Option<RiskGroups> {
        self.outcome.events()?;
        let pools = self.repeat_pools(Source::Model);
        let repeats = pools.iter().map(|pool| Some((&pool.truth, pool.terms.as_deref()?)));
        Some(RiskGroups::new(&repeats.collect::<Option<Vec<_>>>()?))
    }

    fn median_threshold(&self) -> Threshold {
        let mut all: Vec<Threshold> =
            self.repeats.iter().flatten().map(|held| held.predicted.threshold()).collect();
        all.sort_by(|a, b| a.probability().total_cmp(&b.probability()));
        all[all.len() / 2]
    }

    /// The metrics by which one model can beat another, which come first.
    pub(super) fn ranking_metrics(&self) -> &[Metric] {
        &self.metrics[..self.metrics.partition_point(|metric| !metric.is_calibration())]
    }

    /// The interval of a calibration score, by its mean standard error over the repeats.
    fn wald_interval(&self, metric: Metric, value: f64, pools: &[Pool]) -> Option<Interval> {
        let error = |Pool { truth, predicted, terms, rows, .. }: &Pool| {
            let groups = &self.groups.take(rows);
            if let Some(terms) = terms {
                return survival::Scorer::new(truth, terms, self.rules.tolerance(), &[])
                    .standard_error(metric, groups);
            }
            let probabilities = Probabilities::new(truth, predicted, truth.kind().positive()?);
            probabilities.standard_error(metric, &truth.relative_weights(), groups)
        };
        let error = mean_of_defined(pools.par_iter().map(error).collect::<Vec<_>>())?;
        widened(metric, value, [Some(wald(metric, value, error)), None])
    }

    /// The first metric in each repeat, pooled over its folds.
    pub fn by_repeat(&self) -> Vec<Option<f64>> {
        column(&self.score(&self.repeat_pools(Source::Model), self.metrics), 0)
    }

    /// The first metric's estimate of one kind, with no interval.
    pub fn estimate(&self, headline: Headline) -> Option<f64> {
        mean_of_defined(if headline == Headline::Mean { self.fold_scores() } else { self.by_repeat() })
    }

    /// The first metric in each fold.
    pub(super) fn fold_scores(&self) -> Values {
        column(&self.by_fold(), 0)
    }

    /// The first metric in each resample. Those of two runs on the same folds are paired.
    pub(super) fn resampled_scores(&self) -> Values {
        column(&self.bootstrap(&self.repeat_pools(Source::Model)), 0)
    }

    /// Which estimate to report of a score that has these values in the folds.
    pub(super) fn headline(&self, metric: Metric, by_fold: &[Option<f64>], lacks_class: bool) -> Headline {
        let (folds, defined) = (self.repeats[0].len(), by_fold.iter().flatten().count());
        let are_small = are_mostly_small(self.repeats[0].iter().map(|held| held.rows.len()));
        let is_sparse = self.leave_one_out || are_small || 2 * defined < by_fold.len();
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

    /// A pool of each repeat's folds.
    fn repeat_pools(&self, source: Source<'_>) -> Vec<Pool> {
        self.repeats.iter().map(|folds| Pool::new(self.outcome, folds, source)).collect()
    }

    /// A pool of each fold alone.
    fn fold_pools(&self, source: Source<'_>) -> Vec<Pool> {
        let folds = self.repeats.iter().flatten();
        folds.map(|held| Pool::new(self.outcome, std::slice::from_ref(held), source)).collect()
    }

    fn by_fold(&self) -> Vec<Values> {
        self.score(&self.fold_pools(Source::Model), self.metrics)
    }

    fn score(&self, pools: &[Pool], metrics: &[Metric]) -> Vec<Values> {
        pools.par_iter().map(|pool| self.scorer(pool, metrics).scores(None)).collect()
    }

    pub(super) fn scorer<'b>(&self, pool: &'b Pool, metrics: &'b [Metric]) -> Scorer<'b> {
        let ties = Ties { tolerance: self.rules.tolerance(), gives: self.gives };
        match &pool.terms {
            Some(terms) => Scorer::for_survival(&pool.truth, terms, ties.tolerance, metrics),
            None => Scorer::new(&pool.truth, &pool.predicted, &|row| pool.thresholds[row], ties, metrics),
        }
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
