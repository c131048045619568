//! Newton's method for the weights that lie between their bounds.
//!
//! The kernel is factored once. When a weight reaches a bound, holding it there is one more linear
//! constraint, which costs a solve rather than a new factor. The factor only proposes directions:
//! each is followed to the true minimum along it, so the objective falls however singular the kernel is.

use super::kernel::Kernel;
use crate::kernel::Matrix;
use crate::kernel::linalg::Cholesky;
use crate::kernel::vector::{add_scaled, dot, mean};

/// The share of the kernel's diagonal that is added to it, since it may be singular.
const DAMPING: f64 = 1e-13;
/// Steps that no bound cuts short. The second mends what rounding did to the first.
const FULL_STEPS: usize = 2;

/// The inverse of the kernel, among the changes that sum to zero and leave held weights alone.
struct Inverse {
    factor: Cholesky,
    /// For each constraint c, with P the inverse under those before it: Pc and cᵀPc.
    constraints: Vec<(Vec<f64>, f64)>,
}

impl Inverse {
    fn new(kernel: &Kernel<'_>) -> Option<Self> {
        let (size, scale) = (kernel.diagonal.len(), mean(&kernel.diagonal));
        // Adding a constant changes nothing where the sum is fixed, and makes a centred kernel definite.
        let mut cells = Vec::with_capacity(size * size);
        (0..size).for_each(|row| cells.extend(kernel.row(row).iter().map(|cell| cell + scale / size as f64)));
        let mut raised = Matrix::new(size, size, cells);
        (0..size).for_each(|row| raised[(row, row)] += DAMPING * scale);
        let mut inverse = Self { factor: Cholesky::new(raised.view())?, constraints: Vec::new() };
        inverse.constrain(&vec![1.0; size]);
        Some(inverse)
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vector.to_vec();
        self.factor.solve(&mut product);
        for (along, size) in &self.constraints {
            add_scaled(&mut product, -dot(along, vector) / size, along);
        }
        product
    }

    fn constrain(&mut self, normal: &[f64]) {
        let along = self.times(normal);
        let size = dot(&along, normal);
        self.constraints.extend((size > 0.0).then_some((along, size)));
    }
}

/// Moves `weights` towards their joint optimum, each within its `ends`, where `gains` is the
/// objective's negative gradient. Returns the number of steps taken, which is at most `most_steps`.
pub(super) fn descend(
    kernel: &Kernel<'_>,
    weights: &mut [f64],
    ends: &[[f64; 2]],
    mut gains: Vec<f64>,
    most_steps: usize,
) -> usize {
    let Some(mut inverse) = Inverse::new(kernel) else { return 0 };
    let (mut moving, mut full_steps, size) = (Vec::from_iter(0..weights.len()), 0, weights.len());
    while moving.len() > 1 && full_steps < FULL_STEPS && size - moving.len() + full_steps < most_steps {
        gains = balanced(&gains, &moving);
        let direction = balanced(&inverse.times(&gains), &moving);
        let curved: Vec<f64> = (0..size).map(|row| dot(&kernel.row(row), &direction)).collect();
        let best = dot(&gains, &direction) / dot(&direction, &curved).max(0.0);
        let end = |row: usize| ends[row][usize::from(direction[row] > 0.0)];
        let rooms = moving.iter().filter(|&&row| direction[row] != 0.0);
        let rooms = rooms.map(|&row| (((end(row) - weights[row]) / direction[row]).max(0.0), row));
        let blocked = rooms.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(room, _)| room <= best);
        let length = blocked.map_or(best, |(room, _)| room);
        if !(best > 0.0 && length.is_finite()) {
            break;
        }
        add_scaled(weights, length, &direction);
        add_scaled(&mut gains, -length, &curved);
        if let Some((_, held)) = blocked {
            weights[held] = end(held);
            moving.retain(|&row| row != held);
            inverse.constrain(&Vec::from_iter((0..size).map(|row| f64::from(row == held))));
        } else {
            full_steps += 1;
        }
    }
    weights.iter_mut().zip(ends).for_each(|(weight, &[low, high])| *weight = weight.max(low).min(high));
    size - moving.len() + full_steps
}

/// The values at `moving` less their mean, and zeros elsewhere.
fn balanced(values: &[f64], moving: &[usize]) -> Vec<f64> {
    let mut balanced = vec![0.0; values.len()];
    moving.iter().for_each(|&row| balanced[row] = values[row]);
    // Twice, as the first pass leaves the rounding error of a mean that may dwarf the rest.
    for _ in 0..2 {
        let mean = moving.iter().map(|&row| balanced[row]).sum::<f64>() / moving.len() as f64;
        moving.iter().for_each(|&row| balanced[row] -= mean);
    }
    balanced
}
