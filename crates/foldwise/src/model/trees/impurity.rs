//! The criterion for numbers and classes: squared error, or Gini impurity.

use super::cart::{Criterion, Member};
use super::cut::{SUMS, WEIGHT};
use crate::table::Outcome;

pub(super) struct Impurity<'a> {
    outcome: &'a Outcome,
    /// For a numeric outcome, the reciprocal of its size, so that its squares stay in range.
    shrink: Option<f64>,
    /// The mean of the node in hand, if the outcome is numeric.
    mean: Option<f64>,
}

impl<'a> Impurity<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        let size = || outcome.values().iter().fold(1e-300, |most: f64, y| most.max(y.abs()));
        Self { outcome, shrink: outcome.classes().is_none().then(|| 1.0 / size()), mean: None }
    }
}

impl Criterion for Impurity<'_> {
    fn outputs(&self) -> usize {
        self.outcome.kind().outputs()
    }

    fn members(&self, weights: &[f64]) -> Vec<Member> {
        let output = |row: usize| if self.shrink.is_some() { 0 } else { self.outcome.class(row) as u32 };
        let member = |row: usize| Member {
            row: row as u32,
            output: output(row),
            weight: weights[row],
            value: weights[row],
        };
        (0..weights.len()).filter(|&row| weights[row] > 0.0).map(member).collect()
    }

    /// Numbers are measured from the node's mean, so that gains deep in the tree are not lost to rounding.
    fn enter(&mut self, members: &mut [Member]) -> bool {
        let y = |member: &Member| self.outcome.values()[member.row as usize];
        let first = y(&members[0]);
        let varies = members.iter().any(|member| y(member) != first);
        self.mean = self.shrink.map(|shrink| {
            let rise = |member: &Member| y(member) * shrink - first * shrink;
            let weight: f64 = members.iter().map(|member| member.weight).sum();
            let lift = members.iter().map(|member| member.weight * rise(member)).sum::<f64>() / weight;
            members.iter_mut().for_each(|member| member.value = member.weight * (rise(member) - lift));
            first + lift / shrink
        });
        varies
    }

    fn leaf(&mut self, total: &[f64]) -> Vec<f64> {
        let shares = || total[SUMS..].iter().map(|sum| sum / total[WEIGHT]).collect();
        self.mean.map_or_else(shares, |mean| vec![mean])
    }
}
