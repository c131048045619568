//! ROC curves, calibration and confusion.

use rayon::prelude::*;

use super::held_out;
use crate::kernel::vector::largest;
use crate::score::wilson;
use crate::table::{Outcome, TargetKind};
use crate::{Fold, Predictions};

type Repeat<'a> = &'a [Fold<Predictions>];

const MOST_CURVES: usize = 8;
const MOST_CLASSES: usize = 16;
/// A curve keeps a corner only if it is this far from the last.
const LEAST_STEP: f64 = 0.004;

/// One ROC curve.
#[derive(Debug, Clone)]
pub struct Curve {
    /// The class that is told from the rest, if there are more than two.
    pub class: Option<String>,
    /// The false positive rate and the true positive rate, from 0 to 1.
    pub points: Vec<[f64; 2]>,
}

pub(super) fn roc(outcome: &Outcome, repeats: &[Repeat<'_>]) -> Vec<Curve> {
    let TargetKind::Classes(classes) = outcome.kind() else { return Vec::new() };
    let wanted: Vec<(Repeat<'_>, usize)> = match classes.positive() {
        Some(positive) => repeats.iter().take(MOST_CURVES).map(|&folds| (folds, positive)).collect(),
        None => {
            let (counts, mut order) = (outcome.class_counts(), (0..classes.len()).collect::<Vec<_>>());
            order.sort_by_key(|&class| std::cmp::Reverse(counts[class]));
            order.truncate(MOST_CURVES);
            order.sort_unstable();
            order.into_iter().map(|class| (repeats[0], class)).collect()
        }
    };
    let curve = |(folds, class): (Repeat<'_>, usize)| {
        let ranked = held_out(folds).map(|(row, values)| (values[class], outcome.class(row) == class));
        let class = classes.positive().is_none().then(|| classes.names()[class].clone());
        Some(Curve { class, points: corners(ranked.collect())? })
    };
    wanted.into_par_iter().filter_map(curve).collect()
}

fn corners(mut ranked: Vec<(f64, bool)>) -> Option<Vec<[f64; 2]>> {
    ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let positives = ranked.iter().filter(|(_, is_positive)| *is_positive).count();
    let totals = Some([ranked.len() - positives, positives]).filter(|totals| !totals.contains(&0))?;
    let (mut points, mut counts) = (vec![[0.0; 2]], [0; 2]);
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        tied.iter().for_each(|&(_, is_positive)| counts[usize::from(is_positive)] += 1);
        let ([x, y], [last_x, last_y]) =
            ([0, 1].map(|at| counts[at] as f64 / totals[at] as f64), points[points.len() - 1]);
        points.extend((x - last_x + y - last_y >= LEAST_STEP || counts == totals).then_some([x, y]));
    }
    Some(points)
}

/// Rows that were given about the same probability: of the positive class, or among many, of the
/// predicted one.
#[derive(Debug, Clone, Copy)]
pub struct Calibration {
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that have that class.
    pub observed: f64,
    /// Wilson's 95% interval for it.
    pub interval: (f64, f64),
}

pub(super) fn calibration(outcome: &Outcome, folds: Repeat<'_>) -> Vec<Calibration> {
    let Some(classes) = outcome.classes().filter(|_| folds[0].output.has_probabilities()) else {
        return Vec::new();
    };
    let bins = if held_out(folds).nth(200).is_some() { 10 } else { 5 };
    let mut sums = vec![[0.0; 3]; bins];
    for (row, values) in held_out(folds) {
        let class = classes.positive().unwrap_or_else(|| largest(values));
        let [count, predicted, observed] = &mut sums[((values[class] * bins as f64) as usize).min(bins - 1)];
        (*count, *predicted, *observed) =
            (*count + 1.0, *predicted + values[class], *observed + f64::from(outcome.class(row) == class));
    }
    let bin = |[count, predicted, observed]: [f64; 3]| Calibration {
        predicted: predicted / count,
        observed: observed / count,
        interval: wilson(observed / count, count),
    };
    sums.into_iter().filter(|sums| sums[0] > 0.0).map(bin).collect()
}

/// How often each class was taken for each other.
#[derive(Debug, Clone)]
pub struct Confusion {
    /// The classes.
    pub classes: Vec<String>,
    /// For each true class, the rows predicted as each class, averaged over the repeats.
    pub counts: Vec<Vec<f64>>,
}

impl Confusion {
    pub(super) fn new(outcome: &Outcome, repeats: &[Repeat<'_>]) -> Option<Self> {
        let classes = outcome.classes().filter(|classes| classes.len() <= MOST_CLASSES)?;
        let mut counts = vec![vec![0.0; classes.len()]; classes.len()];
        for fold in repeats.iter().copied().flatten() {
            for (at, &row) in fold.held_out().iter().enumerate() {
                counts[outcome.class(row)][fold.output.decided(at)?] += 1.0;
            }
        }
        counts.iter_mut().flatten().for_each(|count| *count /= repeats.len() as f64);
        Some(Self { classes: classes.names().to_vec(), counts })
    }
}
