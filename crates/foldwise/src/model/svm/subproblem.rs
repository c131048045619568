//! One machine's problem, solved for one cost after another.

use super::dual::Dual;
use super::kernel::Kernel;
use crate::kernel::vector::{mean, spread};
use crate::rules::Rules;
use crate::table::Outcome;

pub(super) struct Subproblem {
    /// The training rows that take part.
    pub rows: Vec<usize>,
    /// ±1, or a numeric outcome less `level` and in units of `unit`.
    y: Vec<f64>,
    /// The bounds on each row's weight at a cost of 1.
    bounds: Vec<[f64; 2]>,
    epsilon: f64,
    level: f64,
    pub unit: f64,
}

pub(super) struct Solution {
    /// For each of the subproblem's rows.
    pub weights: Vec<f64>,
    pub intercept: f64,
    pub converged: bool,
}

impl Subproblem {
    pub fn between([first, second]: [usize; 2], outcome: &Outcome, weights: &[f64]) -> Self {
        let rows: Vec<usize> =
            (0..weights.len()).filter(|&row| [first, second].contains(&outcome.class(row))).collect();
        let side = |&row: &usize| match outcome.class(row) == first {
            true => (1.0, [0.0, weights[row]]),
            false => (-1.0, [-weights[row], 0.0]),
        };
        let (y, bounds) = rows.iter().map(side).unzip();
        Self { rows, y, bounds, epsilon: 0.0, level: 0.0, unit: 1.0 }
    }

    pub fn regression(y: &[f64], weights: &[f64], epsilon: f64) -> Self {
        let level = mean(y);
        let sd = spread(y, level);
        let unit = if sd > 0.0 { sd } else { 1.0 };
        Self {
            rows: (0..y.len()).collect(),
            y: y.iter().map(|y| (y - level) / unit).collect(),
            bounds: weights.iter().map(|weight| [-weight / unit, weight / unit]).collect(),
            // A tube wider than all the outcomes is as good as any wider one.
            epsilon: (epsilon / unit).min(y.len() as f64),
            level,
            unit,
        }
    }

    /// The solution at each of these ascending costs, given the kernel of all the training rows.
    pub fn solve(&self, kernel: &Kernel<'_>, costs: &[f64], rules: Rules) -> Vec<Solution> {
        let part = (self.rows.len() < kernel.diagonal.len()).then(|| kernel.among(&self.rows));
        let kernel = part.as_ref().unwrap_or(kernel);
        let bounds =
            |cost: f64| -> Vec<_> { self.bounds.iter().map(|ends| ends.map(|end| end * cost)).collect() };
        let (mut weights, mut last) = (vec![0.0; self.rows.len()], 0.0);
        let solve = |&cost: &f64| {
            // Rows at their bounds tend to stay there, so the last solution grows with them.
            let before = bounds(last);
            if weights.iter().zip(&before).any(|(weight, ends)| *weight != 0.0 && ends.contains(weight)) {
                for ((weight, before), now) in weights.iter_mut().zip(before).zip(bounds(cost)) {
                    let end = usize::from(*weight > 0.0);
                    *weight = if *weight == 0.0 { 0.0 } else { *weight / before[end] * now[end] };
                }
            }
            let mut dual =
                Dual::new(kernel, &self.y, bounds(cost), self.epsilon, std::mem::take(&mut weights));
            let (intercept, converged) = dual.solve(rules);
            (weights, last) = (dual.weights, cost);
            let weights = weights.iter().map(|weight| weight * self.unit).collect();
            Solution { weights, intercept: self.level + intercept * self.unit, converged }
        };
        costs.iter().map(solve).collect()
    }
}
