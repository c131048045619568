//! The dual problem, which serves classes and numbers alike:
//!
//! minimise βᵀKβ / 2 − yᵀβ + ε‖β‖₁, with Σβ = 0 and each β within its bounds.
//!
//! Sequential minimal optimisation moves weight between two rows at a time, chosen as Fan, Chen and
//! Lin do. It finds which rows matter quickly but settles them slowly, so it takes turns with Newton
//! steps on the rows between their bounds, and each is given equal work. Every move keeps β feasible
//! and lowers the objective.

use super::face;
use super::kernel::Kernel;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::simd::{greater, vectorised};
use crate::kernel::vector::{add_scaled, mean};
use crate::rules::{Correction, Rules};

/// The gap at which the optimum is reached, for y of about unit size.
const TOLERANCE: f64 = 1e-12;
/// Fewer rows than this are not worth narrowing further.
const FEW_ROWS: usize = 64;

pub(super) struct Dual<'a> {
    kernel: &'a Kernel<'a>,

    bounds: Vec<[f64; 2]>,
    epsilon: f64,
    pub weights: Vec<f64>,
    /// y − Kβ.
    residuals: Vec<f64>,
    /// Added to a residual, what the objective gains as that row's weight rises; −∞ if it cannot.
    rise: Vec<f64>,
    /// Likewise, what it loses as the weight falls; ∞ if it cannot.
    fall: Vec<f64>,
}

/// Work, in units of one row visited.
struct Effort {
    left: f64,
    /// What pairwise moves have used and Newton steps have not.
    credit: f64,
}

impl<'a> Dual<'a> {
    /// Starts from feasible `weights`.
    pub fn new(
        kernel: &'a Kernel<'a>,
        y: &[f64],
        bounds: Vec<[f64; 2]>,
        epsilon: f64,
        weights: Vec<f64>,
    ) -> Self {
        let mut residuals = y.to_vec();
        let used = weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0);
        kernel.add_rows(&mut residuals, &used.map(|(row, weight)| (row, -weight)).collect::<Vec<_>>());
        Self::resumed(kernel, residuals, bounds, epsilon, weights)
    }

    fn resumed(
        kernel: &'a Kernel<'a>,
        residuals: Vec<f64>,
        bounds: Vec<[f64; 2]>,
        epsilon: f64,
        weights: Vec<f64>,
    ) -> Self {
        let (rise, fall) = (vec![0.0; weights.len()], vec![0.0; weights.len()]);
        let mut dual = Self { kernel, bounds, epsilon, weights, residuals, rise, fall };
        (0..dual.weights.len()).for_each(|row| dual.classify(row, dual.weights[row]));
        dual
    }

    /// Moves to the optimum. Returns the intercept, and whether it got there.
    pub fn solve(&mut self, rules: Rules) -> (f64, bool) {
        let rows = self.weights.len() as f64;
        // A few rows that have not settled after thousands of moves each never will.
        let base =
            if rules.has(Correction::SolverEffort) { (2e3 * rows * (rows + 100.0)).min(1e9) } else { 1e9 };
        let mut effort = Effort { left: base + 2e3 * rows * rows, credit: 0.0 };
        let converged = self.reach(TOLERANCE, &mut effort);
        // With no row between its bounds, a range of intercepts is optimal, and the middle is taken.
        // A weight that only rounding keeps off its bound must not choose an end instead.
        let slack = 1e-10 * self.weights.iter().fold(0.0, |most: f64, weight| most.max(weight.abs()));
        for row in 0..self.weights.len() {
            let ([low, high], weight) = (self.bounds[row], self.weights[row]);
            self.classify(
                row,
                [0.0, low, high].into_iter().find(|end| (end - weight).abs() <= slack).unwrap_or(weight),
            );
        }
        let ends: Vec<f64> = self.extremes().into_iter().filter(|end| end.is_finite()).collect();
        (if ends.is_empty() { 0.0 } else { mean(&ends) }, converged)
    }

    fn classify(&mut self, row: usize, weight: f64) {
        let [low, high] = self.bounds[row];
        let epsilon_slope = |shrinks: bool, has_room: bool| match (shrinks, has_room) {
            (true, _) => -self.epsilon,
            (false, true) => self.epsilon,
            (false, false) => f64::INFINITY,
        };
        (self.rise[row], self.fall[row]) =
            (-epsilon_slope(weight < 0.0, weight < high), epsilon_slope(weight > 0.0, weight > low));
    }

    /// Where a weight stops if it moves in this direction: at zero, where the slope changes, or its bound.
    fn stop(&self, row: usize, direction: f64) -> f64 {
        if self.weights[row] * direction < 0.0 { 0.0 } else { self.bounds[row][usize::from(direction > 0.0)] }
    }

    fn room(&self, row: usize, direction: f64) -> f64 {
        (self.stop(row, direction) - self.weights[row]) / direction
    }

    /// Moves a weight by `length` times `direction`, and exactly to its stop if that is in reach.
    fn shift(&mut self, row: usize, kernel_row: &[f64], direction: f64, length: f64) {
        let arrives = length >= self.room(row, direction);
        self.weights[row] =
            if arrives { self.stop(row, direction) } else { self.weights[row] + length * direction };
        self.classify(row, self.weights[row]);
        add_scaled(&mut self.residuals, -length * direction, kernel_row);
    }

    /// The most that raising a weight gains, and the least that lowering one loses. At the optimum
    /// the first is no larger.
    fn extremes(&self) -> [f64; 2] {
        let sums = |offsets| {
            self.residuals.iter().zip(offsets).map(|(residual, offset): (_, &f64)| residual + offset)
        };
        [sums(&self.rise).fold(f64::NEG_INFINITY, f64::max), sums(&self.fall).fold(f64::INFINITY, f64::min)]
    }

    fn reach(&mut self, tolerance: f64, effort: &mut Effort) -> bool {
        let rows = self.weights.len();
        loop {
            checkpoint();
            let [top, bottom] = self.extremes();
            effort.left -= 4.0 * rows as f64;
            if top - bottom <= tolerance || effort.left <= 0.0 || (top - bottom).is_nan() {
                return top - bottom <= tolerance;
            }
            let is_open = |&row: &usize| {
                self.residuals[row] + self.rise[row] >= bottom || self.residuals[row] + self.fall[row] <= top
            };
            let open: Vec<usize> = (0..rows).filter(is_open).collect();
            if rows > FEW_ROWS && open.len() <= rows / 2 {
                let gap = top - bottom;
                self.narrowed(&open, tolerance.max(gap * gap.min(0.1)), effort);
            } else {
                self.smo_steps(16 + rows / 8, tolerance, effort);
                self.newton_steps(effort);
            }
        }
    }

    /// Solves on just the rows that could gain from a move now, whose kernel is smaller.
    fn narrowed(&mut self, open: &[usize], tolerance: f64, effort: &mut Effort) {
        let (kernel, pick) =
            (self.kernel.among(open), |values: &[f64]| open.iter().map(|&row| values[row]).collect());
        let bounds = open.iter().map(|&row| self.bounds[row]).collect();
        let mut part =
            Dual::resumed(&kernel, pick(&self.residuals), bounds, self.epsilon, pick(&self.weights));
        part.reach(tolerance, effort);
        effort.left -= (open.len() * self.weights.len()) as f64;
        self.adopt(open, &part.weights);
        // What was solved stays solved: a change in a large weight is known only roughly.
        open.iter().zip(&part.residuals).for_each(|(&row, &residual)| self.residuals[row] = residual);
    }

    /// Makes up to `moves` pairwise moves.
    fn smo_steps(&mut self, moves: usize, tolerance: f64, effort: &mut Effort) {
        let rows = self.weights.len();
        let (mut scores, flat) = (vec![0.0; rows], 1e-14 * mean(&self.kernel.diagonal) + f64::MIN_POSITIVE);
        for _ in 0..moves {
            let (residuals, diagonal) = (&self.residuals, &self.kernel.diagonal);
            let (up, top) =
                best(&mut scores, residuals.iter().zip(&self.rise).map(|(residual, rise)| residual + rise));
            let (near, own) = (self.kernel.row(up), diagonal[up]);
            let gaps = residuals.iter().zip(&self.fall).map(|(residual, fall)| top - residual - fall);
            let curvature = |other: f64, near: f64| greater(own + other - 2.0 * near, flat);
            let gain = |(gap, (&other, &near)): (f64, (&f64, &f64))| {
                if gap > tolerance / 2.0 { gap * gap / curvature(other, near) } else { -1.0 }
            };
            let (down, gain) = best(&mut scores, gaps.zip(diagonal.iter().zip(near.iter())).map(gain));
            (effort.left, effort.credit) =
                (effort.left - (rows + 100) as f64, effort.credit + (rows + 100) as f64);
            if gain < 0.0 {
                return;
            }
            let length = ((top - residuals[down] - self.fall[down]) / curvature(diagonal[down], near[down]))
                .min(self.room(up, 1.0))
                .min(self.room(down, -1.0));
            self.shift(up, &near, 1.0, length);
            self.shift(down, &self.kernel.row(down), -1.0, length);
        }
    }

    /// If there is credit for it, moves all the weights that lie between their bounds together.
    fn newton_steps(&mut self, effort: &mut Effort) {
        let is_inside = |&row: &usize| self.weights[row] != 0.0 && self.rise[row] == self.fall[row];
        let inside: Vec<usize> = (0..self.weights.len()).filter(is_inside).collect();
        let size = inside.len() as f64;
        let cost = size.powi(3) / 60.0 + 4.0 * size * size + (size / 4.0 + 1.0) * self.weights.len() as f64;
        if inside.len() < 2 || cost > effort.credit {
            return;
        }
        let gains = inside.iter().map(|&row| self.residuals[row] + self.rise[row]).collect();
        let ends: Vec<[f64; 2]> =
            inside.iter().map(|&row| [-1.0, 1.0].map(|way| self.stop(row, way))).collect();
        let mut weights: Vec<f64> = inside.iter().map(|&row| self.weights[row]).collect();
        let most_steps = (effort.credit / (size * size)) as usize;
        let kernel = self.kernel.among(&inside).cached_whole();
        let steps = face::descend(&kernel, &mut weights, &ends, gains, most_steps);
        let cost = cost + 2.0 * steps as f64 * size * size;
        (effort.left, effort.credit) = (effort.left - cost, effort.credit - cost);
        self.adopt(&inside, &weights);
    }

    fn adopt(&mut self, rows: &[usize], weights: &[f64]) {
        let mut changes = Vec::new();
        for (&row, &weight) in rows.iter().zip(weights) {
            if weight != self.weights[row] {
                changes.push((row, self.weights[row] - weight));
                self.weights[row] = weight;
                self.classify(row, weight);
            }
        }
        self.kernel.add_rows(&mut self.residuals, &changes);
    }
}

/// Copies `values` to `scores`, and returns the position and value of the first largest, by loops that vectorise.
#[inline(always)]
fn best(scores: &mut [f64], values: impl Iterator<Item = f64>) -> (usize, f64) {
    const LANES: usize = 32;
    vectorised(
        #[inline(always)]
        || {
            for (out, value) in scores.iter_mut().zip(values) {
                *out = value;
            }
            let ((runs, rest), mut tops) = (scores.as_chunks::<LANES>(), [f64::NEG_INFINITY; LANES]);
            for run in runs {
                for lane in 0..LANES {
                    tops[lane] = greater(run[lane], tops[lane]);
                }
            }
            let top = tops.iter().chain(rest).fold(f64::NEG_INFINITY, |top, &score| greater(score, top));
            let lacking =
                runs.iter().take_while(|run| !run.iter().fold(false, |has, &score| has | (score == top)));
            let start = lacking.count() * LANES;
            (scores[start..].iter().position(|&score| score == top).map_or(0, |offset| start + offset), top)
        },
    )
}
