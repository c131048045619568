//! The ROC curve, precision and recall, the decision curve, and confusion.

use super::Pooled;
use crate::score::{Level, called_positive};
use crate::table::Outcome;

const MOST_CURVES: usize = 8;
const MOST_CLASSES: usize = 16;
/// A curve keeps a corner only if it is this far from the last.
const LEAST_STEP: f64 = 0.004;
const THRESHOLDS: usize = 60;

/// A curve over the thresholds for one class.
#[derive(Debug, Clone)]
pub struct Curve {
    /// The class that is told from the rest, if there are more than two.
    pub class: Option<String>,
    /// The false positive rate and the true positive rate, from 0 to 1.
    pub roc: Vec<[f64; 2]>,
    /// The recall and the precision.
    pub precision_recall: Vec<[f64; 2]>,
}

/// For two classes, the curve of each of the first repeats; for more, each of the largest classes' in the first.
pub(super) fn curves(repeats: &[Pooled]) -> Vec<Curve> {
    let Some(classes) = repeats[0].truth.classes() else { return Vec::new() };
    let wanted: Vec<(&Pooled, usize)> = match classes.positive() {
        Some(positive) => repeats.iter().map(|repeat| (repeat, positive)).collect(),
        None => {
            let (counts, mut order) =
                (repeats[0].truth.class_counts(), (0..classes.len()).collect::<Vec<_>>());
            order.sort_by_key(|&class| std::cmp::Reverse(counts[class]));
            order.truncate(MOST_CURVES);
            order.sort_unstable();
            order.into_iter().map(|class| (&repeats[0], class)).collect()
        }
    };
    let curve = |(repeat, class): (&Pooled, usize)| {
        let called = called_positive(&repeat.levels(class));
        let [positives, negatives] = called.last().copied().filter(|totals| !totals.contains(&0.0))?;
        let precision = |&[hits, false_alarms]: &[f64; 2]| [hits / positives, hits / (hits + false_alarms)];
        Some(Curve {
            class: classes.positive().is_none().then(|| classes.names()[class].clone()),
            roc: thinned(
                called
                    .iter()
                    .map(|[hits, false_alarms]| [false_alarms / negatives, hits / positives])
                    .collect(),
            ),
            precision_recall: thinned(called[1..].iter().map(precision).collect()),
        })
    };
    wanted.into_iter().filter_map(curve).collect()
}

fn thinned(mut points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    let last = points.pop();
    points.dedup_by(|[x, y], [kept_x, kept_y]| (*x - *kept_x).abs() + (*y - *kept_y).abs() < LEAST_STEP);
    points.into_iter().chain(last).collect()
}

/// The net benefit at one threshold.
#[derive(Debug, Clone, Copy)]
pub struct Benefit {
    /// The threshold.
    pub threshold: f64,
    /// Of treating the rows whose probability is above it.
    pub model: f64,
    /// Of treating every row.
    pub all: f64,
}

/// Over the thresholds that the predictions reach, for two classes with probabilities.
pub(super) fn decision_curve(levels: &[Level]) -> Vec<Benefit> {
    let called = called_positive(levels);
    let [positives, negatives] = called[levels.len()];
    let total = positives + negatives;
    let highest = called.partition_point(|[hits, false_alarms]| hits + false_alarms < total / 200.0).max(1);
    let end = levels[levels.len() - highest].value.max(1.5 * positives / total).clamp(0.01, 0.95);
    let at = |step: usize| {
        let threshold = end * step as f64 / THRESHOLDS as f64;
        let benefit =
            |[hits, false_alarms]: [f64; 2]| (hits - false_alarms * threshold / (1.0 - threshold)) / total;
        let above = levels.len() - levels.partition_point(|level| level.value <= threshold);
        Benefit { threshold, model: benefit(called[above]), all: benefit([positives, negatives]) }
    };
    (1..=THRESHOLDS).map(at).collect()
}

/// How often each class was taken for each other.
#[derive(Debug, Clone)]
pub struct Confusion {
    /// The classes.
    pub classes: Vec<String>,
    /// For each true class, the rows predicted as each class, averaged over the repeats. Weights are ignored.
    pub counts: Vec<Vec<f64>>,
}

impl Confusion {
    pub(super) fn new(outcome: &Outcome, repeats: &[super::Repeat<'_>]) -> Option<Self> {
        let classes = outcome.classes().filter(|classes| classes.len() <= MOST_CLASSES)?;
        let mut counts = vec![vec![0.0; classes.len()]; classes.len()];
        for (rows, predicted) in repeats.iter().flatten() {
            for (at, &row) in rows.iter().enumerate() {
                counts[outcome.class(row)][predicted.decided(at)?] += 1.0;
            }
        }
        counts.iter_mut().flatten().for_each(|count| *count /= repeats.len() as f64);
        Some(Self { classes: classes.names().to_vec(), counts })
    }
}
