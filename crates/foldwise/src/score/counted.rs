//! Intervals that follow from counts of rows, and so have a width even when every fold is perfect.

use super::interval::{Interval, newcombe, wilson};
use super::pool::Pool;
use super::{Evaluation, Metric};
use crate::table::{TargetKind, effective_size};

impl Evaluation<'_> {
    /// Newcombe's or Wilson's interval, counting each group once, or with weights, by Kish's effective size.
    pub(super) fn score_interval(&self, metric: Metric, value: f64, pool: &Pool) -> Option<Interval> {
        if metric.needs_probabilities() {
            return None;
        }
        let weights = pool.truth.weights().map(|_| pool.truth.relative_weights());
        let units = |test: &dyn Fn(usize) -> bool| {
            let rows: Vec<usize> =
                (0..pool.rows.len()).filter(|&at| test(at)).map(|at| pool.rows[at]).collect();
            let groups = self.groups.take(&rows);
            let Some(weights) = &weights else { return groups.count() as f64 };
            // A group weighs what its rows do on average, so that equal weights change nothing.
            let (mut of_group, sizes) = (vec![0.0; groups.count()], groups.sizes());
            for (at, &group) in (0..pool.rows.len()).filter(|&at| test(at)).zip(groups.of_row()) {
                of_group[group] += weights[at] / sizes[group] as f64;
            }
            effective_size(&of_group)
        };
        let classes = match self.outcome.kind() {
            TargetKind::Numbers => return None,
            TargetKind::Classes(classes) => classes,
            TargetKind::Survival(horizons) => {
                let end = horizons.first().filter(|_| metric.needs_horizon()).unwrap_or(f64::INFINITY);
                let cases = units(&|at| pool.truth.has_event(at) && pool.truth.values()[at] <= end);
                return match metric {
                    // Under chance, each event's place among those at risk has a variance of 1/12 at least.
                    Metric::CIndex | Metric::UnoC => Some(wilson(value, 3.0 * cases)),
                    Metric::Auc => {
                        Some(newcombe(value, &[(cases, units(&|at| pool.truth.survives(at, end)))]))
                    }
                    _ => None,
                };
            }
        };
        let decided = |at: usize| pool.thresholds[at].decide(classes, pool.predicted.row(at));
        let positives: Vec<usize> =
            classes.positive().map_or_else(|| (0..classes.len()).collect(), |one| vec![one]);
        let having = |&class: &usize| units(&|at| pool.truth.class(at) == class);
        let lacking = |&class: &usize| units(&|at| pool.truth.class(at) != class);
        let called = |&class: &usize| units(&|at| decided(at) == class);
        let counts: Vec<f64> = match metric {
            Metric::Auc => {
                let sizes = positives.iter().map(|class| (having(class), lacking(class)));
                return Some(newcombe(value, &sizes.filter(|(a, b)| a * b > 0.0).collect::<Vec<_>>()));
            }
            // F1 follows from the share of hits among the rows that are positive or are called so.
            Metric::F1 if let [positive] = positives[..] => {
                let is_either = |at: usize| pool.truth.class(at) == positive || decided(at) == positive;
                let (low, high) = Some(units(&is_either))
                    .filter(|&count| count > 0.0)
                    .map(|count| wilson(value / (2.0 - value), count))?;
                return Some((2.0 * low / (1.0 + low), 2.0 * high / (1.0 + high)));
            }
            Metric::Accuracy => vec![units(&|_| true)],
            Metric::BalancedAccuracy => (0..classes.len()).map(|class| having(&class)).collect(),
            Metric::Sensitivity => positives.iter().map(having).collect(),
            Metric::Specificity => positives.iter().map(lacking).collect(),
            Metric::Precision => positives.iter().map(called).collect(),
            Metric::Npv => positives.iter().map(|&class| units(&|at| decided(at) != class)).collect(),
            _ => return None,
        };
        // A mean of shares varies as one share of this many trials would.
        let counts: Vec<f64> = counts.into_iter().filter(|&count| count > 0.0).collect();
        let effective = (counts.len() as f64).powi(2) / counts.iter().map(|count| 1.0 / count).sum::<f64>();
        (!counts.is_empty()).then(|| wilson(value, effective.min(units(&|_| true))))
    }
}
