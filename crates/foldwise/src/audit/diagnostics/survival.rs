//! The pictures of a survival model: its risk groups' curves, its AUC over time, and its calibration.

use super::RiskGroup;
use crate::kernel::Matrix;
use crate::kernel::vector::dot;
use crate::rounding::Tolerance;
use crate::score::survival::{CensoringWeights, RowTerms, Scorer, observed_risk};
use crate::score::{mean_of_defined, wilson};
use crate::survival::RiskSets;
use crate::table::{Horizons, Outcome, effective_size};

const MOST_STEPS: usize = 300;
const AUC_TIMES: usize = 30;
/// The AUC is drawn only for times with this many events before them, and as many rows after.
const LEAST_ROWS: usize = 10;

/// All of one repeat's held-out rows.
#[derive(Debug, Clone)]
pub struct Prognosis {
    /// From low risk to high.
    pub groups: [GroupCurve; 3],
    /// The AUC at some times.
    pub auc: Vec<[f64; 2]>,
    /// The observed risk at the horizon against the predicted one, in groups of about equal size.
    pub calibration: Vec<RiskGroup>,
}

/// One risk group's outcomes.
#[derive(Debug, Clone)]
pub struct GroupCurve {
    /// The time and the height of each step of its Kaplan-Meier curve, or of evenly spaced ones.
    pub steps: Vec<[f64; 2]>,
    times: Vec<f64>,
}

impl GroupCurve {
    fn new(outcome: &Outcome) -> Self {
        let risk_sets = RiskSets::of(outcome);
        let curve = risk_sets.kaplan_meier();
        let (count, stride) = (curve.times.len(), curve.times.len().div_ceil(MOST_STEPS).max(1));
        let kept = (0..count).filter(|&at| at % stride == 0 || at + 1 == count);
        Self { steps: kept.map(|at| [curve.times[at], curve.values[at]]).collect(), times: risk_sets.times }
    }

    /// The number of its rows that were still followed at this time.
    pub fn at_risk(&self, time: f64) -> usize {
        self.times.len() - self.times.partition_point(|&other| other < time)
    }
}

/// One fold's held-out outcomes, and their terms.
pub(super) struct Scored {
    truth: Outcome,
    terms: Vec<RowTerms>,
}

impl Scored {
    pub fn new(truth: Outcome, predicted: &Matrix, censoring: Option<CensoringWeights>) -> Option<Self> {
        Some(Self { terms: censoring?.terms(&truth, predicted), truth })
    }
}

impl Prognosis {
    /// `truth` has the outcomes of all the `folds` in turn.
    pub(super) fn new(truth: &Outcome, folds: &[Scored]) -> Self {
        let terms = RowTerms::pooled(folds.iter().map(|fold| &fold.terms[..]));
        let group = |group: usize| {
            let rows: Vec<usize> = (0..terms.len()).filter(|&row| terms[row].risk_group() == group).collect();
            GroupCurve::new(&truth.take(&rows))
        };
        let horizon =
            truth.kind().horizons().and_then(Horizons::first).filter(|_| !terms[0].survival.is_nan());
        let calibration = horizon.map_or(Vec::new(), |horizon| calibration(truth, &terms, horizon));
        Self {
            groups: [0, 1, 2].map(group),
            auc: auc(&Scored { truth: truth.clone(), terms }, folds),
            calibration,
        }
    }
}

/// The mean over the folds, as the score is. Where most folds have none, it is that of the `pool`.
fn auc(pool: &Scored, folds: &[Scored]) -> Vec<[f64; 2]> {
    let risk_sets = RiskSets::of(&pool.truth);
    let first = risk_sets.sets.iter().flat_map(|set| set.events.clone()).nth(LEAST_ROWS - 1);
    let Some((first, last)) = first.zip(risk_sets.times.len().checked_sub(LEAST_ROWS + 1)) else {
        return Vec::new();
    };
    let [first, last] = [first, last].map(|at| risk_sets.times[at]);
    let times =
        Vec::from_iter((0..=AUC_TIMES).map(|step| first + (last - first) * step as f64 / AUC_TIMES as f64));
    let over_time = |Scored { truth, terms }: &Scored| {
        let (scorer, weights) =
            (Scorer::new(truth, terms, Tolerance::ROUNDING, &[]), truth.relative_weights());
        Vec::from_iter(
            times.iter().map(|&time| Some(scorer.auc(&weights, time)).filter(|auc| auc.is_finite())),
        )
    };
    let mut curves: Vec<Vec<Option<f64>>> = folds.iter().map(over_time).collect();
    if 2 * curves.iter().flatten().flatten().count() < folds.len() * times.len() {
        curves = vec![over_time(pool)];
    }
    let point = |step: usize| Some([times[step], mean_of_defined(curves.iter().map(|curve| curve[step]))?]);
    (0..times.len()).filter(|_| first < last).filter_map(point).collect()
}

fn calibration(truth: &Outcome, terms: &[RowTerms], horizon: f64) -> Vec<RiskGroup> {
    let predicted = |row: usize| 1.0 - terms[row].survival;
    let mut rows = Vec::from_iter(0..terms.len());
    rows.sort_by(|&a, &b| predicted(a).total_cmp(&predicted(b)));
    let size = rows.len().div_ceil(if truth.event_count() > 200 { 10 } else { 5 });
    let mut groups = Vec::new();
    let mut rest = &rows[..];
    while let Some(&last) = rest[..size.min(rest.len())].last() {
        // Rows with one prediction stay together.
        let (own, later) = rest.split_at(rest.partition_point(|&row| predicted(row) <= predicted(last)));
        rest = later;
        let outcome = truth.take(own);
        let weights = outcome.relative_weights();
        let Some(observed) = observed_risk(&RiskSets::of(&outcome), horizon) else { continue };
        // Wilson's interval, for as many uncensored rows as would give Greenwood's variance.
        let count = observed.value * (1.0 - observed.value) / dot(&observed.influences, &observed.influences);
        let count = if count > 0.0 && count.is_finite() { count } else { effective_size(&weights) };
        let mean = dot(&weights, &Vec::from_iter(own.iter().map(|&row| predicted(row)))) / own.len() as f64;
        groups.push(RiskGroup {
            predicted: mean,
            observed: observed.value,
            interval: wilson(observed.value, count),
        });
    }
    groups
}
