//! Low, middle and high risk groups, with each held-out row placed by its own fold's training rows.

use serde::{Deserialize, Serialize};

use super::terms::RowTerms;
use crate::score::mean_of_defined;
use crate::survival::RiskSets;
use crate::table::Outcome;

/// Held-out rows in three groups, from low risk to high, which the tertiles of their training rows' risks divide.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RiskGroups {
    /// Each group's rows in the first repeat.
    pub rows: [usize; 3],
    /// Their events.
    pub events: [usize; 3],
    /// The log-rank statistic between the groups, averaged over the repeats. The folds share training rows, so it
    /// does not follow a χ² distribution.
    pub log_rank: Option<f64>,
    /// The share of permutations with as large a statistic, counting the real outcomes as one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p: Option<f64>,
    /// Each permutation's statistic.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub permuted: Vec<Option<f64>>,
}

impl RiskGroups {
    /// From each repeat's outcomes and terms.
    pub(crate) fn new(repeats: &[(&Outcome, &[RowTerms])]) -> Self {
        let (mut rows, mut events) = ([0; 3], [0; 3]);
        let (truth, terms) = repeats[0];
        for (row, own) in terms.iter().enumerate() {
            rows[own.risk_group()] += 1;
            events[own.risk_group()] += usize::from(truth.has_event(row));
        }
        let each = repeats.iter().map(|(truth, terms)| Some(log_rank(truth, |row| terms[row].risk_group())));
        Self { rows, events, log_rank: mean_of_defined(each), p: None, permuted: Vec::new() }
    }

    /// With the test against these permutations. One that has no statistic counts as large.
    pub(crate) fn tested(self, permuted: Vec<Option<f64>>) -> Self {
        let p = self.log_rank.filter(|_| !permuted.is_empty()).map(|real| {
            let as_large =
                permuted.iter().filter(|other| other.is_none_or(|other| other >= real * (1.0 - 1e-12)));
            (1 + as_large.count()) as f64 / (1 + permuted.len()) as f64
        });
        Self { p, permuted, ..self }
    }
}

/// The statistic of R's `survdiff`. It is 0 if all rows are in one group.
fn log_rank(truth: &Outcome, group: impl Fn(usize) -> usize) -> f64 {
    let RiskSets { order, weights, sets, .. } = RiskSets::of(truth);
    let (mut at_risk, mut excess, mut covariance) = ([0.0; 3], [0.0; 3], [[0.0; 3]; 3]);
    for set in sets.iter().rev() {
        set.leaving().for_each(|at| at_risk[group(order[at])] += weights[at]);
        set.events.clone().for_each(|at| excess[group(order[at])] += weights[at]);
        // The hypergeometric correction for ties goes by counts of rows, whatever they weigh.
        let count = (order.len() - set.events.start) as f64;
        let spread = set.event_weight * (count - set.events.len() as f64) / (count - 1.0).max(1.0);
        let shares = at_risk.map(|weight| weight / set.at_risk);
        for a in 0..3 {
            excess[a] -= set.event_weight * shares[a];
            (0..3).for_each(|b| covariance[a][b] += spread * shares[a] * (f64::from(a == b) - shares[b]));
        }
    }
    // Gaussian elimination, which passes over an empty group and the one that the others determine.
    let least = 1e-9 * sets.iter().map(|set| set.event_weight).sum::<f64>();
    let mut statistic = 0.0;
    for pivot in 0..2 {
        let row = covariance[pivot];
        if row[pivot] > least {
            statistic += excess[pivot].powi(2) / row[pivot];
            excess[1] -= excess[pivot] * row[1] / row[pivot];
            covariance[1][1] -= row[1] * row[1] / row[pivot];
        }
    }
    statistic
}
