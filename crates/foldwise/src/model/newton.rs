//! Penalised logistic and multinomial regression, by Newton's method.
//!
//! Each step is found by conjugate gradients, preconditioned with the Cholesky factor of each
//! class's own block of the Hessian. For two classes that is the whole Hessian. Factors are kept
//! from step to step and along the path, until they have cost more iterations than new ones would.

use std::ops::Range;

use super::classes::{RUNAWAY, TRUSTED, log_loss};
use crate::kernel::Matrix;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::linalg::{Cholesky, add_square, null_curvature, product};
use crate::kernel::parallel::pieces;
use crate::kernel::vector::{add_scaled, dot, largest};

const MOST_STEPS: usize = 200;
const MOST_ITERATIONS: usize = 200;
/// Newton's method converges faster than linearly, so once the squared Newton decrement is under this
/// share of the objective, one more step leaves an error near rounding.
pub(super) const TOLERANCE: f64 = 1e-14;
/// An objective this small, with free columns, means that they separate the classes. There is then
/// no optimum, and further steps would only underflow.
pub(super) const SEPARATED: f64 = 1e-10;

pub(super) struct Solution {
    /// A row for each score; the last column is the intercept.
    pub weights: Matrix,
    pub converged: bool,
}

/// What is fitted.
#[derive(Clone, Copy)]
pub(super) struct Data<'a> {
    /// It ends in a column of ones.
    pub design: &'a Matrix,
    /// How many of the design's leading columns the penalty falls on.
    pub penalised: usize,
    /// The penalty on the other columns, but for the last.
    pub restraint: f64,
    /// Each row's score. With a single score, `None` is the other class, whose score is 0.
    pub truth: &'a [Option<usize>],
    /// Each row's part in the mean loss.
    pub shares: &'a [f64],
}

/// Solves for `scores` scores at each penalty in turn, starting from the last solution. `None` on overflow.
pub(super) fn path(data: Data<'_>, scores: usize, penalties: &[f64]) -> Option<Vec<Solution>> {
    let mut weights = Matrix::zeros(scores, data.design.columns());
    let mut preconditioner = Preconditioner { factors: Vec::new(), wasted: usize::MAX };
    let mut solutions = Vec::new();
    for &penalty in penalties {
        let flat = if penalty == 0.0 { Some(flat_directions(data.design)?) } else { None };
        let solution = Problem { data, penalty, flat }.solve(weights, &mut preconditioner)?;
        weights = solution.weights.clone();
        solutions.push(solution);
    }
    Some(solutions)
}

/// With no penalty, a step along such a direction would be rounding error divided by rounding error.
fn flat_directions(design: &Matrix) -> Option<Matrix> {
    let mut products = Matrix::zeros(design.columns(), design.columns());
    add_square(&mut products, design.transposed());
    products.cells_mut().iter_mut().for_each(|cell| *cell /= design.rows() as f64);
    null_curvature(&products)
}

struct Problem<'a> {
    data: Data<'a>,
    penalty: f64,
    flat: Option<Matrix>,
}

/// The objective at some weights, and each row's probabilities there.
struct Point {
    weights: Matrix,
    objective: f64,
    chance: Matrix,
    /// 1 − `chance`, which keeps its digits when the chance is near 1.
    rest: Matrix,
}

struct Preconditioner {
    factors: Vec<Cholesky>,
    /// Iterations since the factors were made, beyond one for each step.
    wasted: usize,
}

impl Problem<'_> {
    fn solve(&self, start: Matrix, preconditioner: &mut Preconditioner) -> Option<Solution> {
        let mut point = self.evaluate(start);
        let has_free = self.data.penalised + 1 < self.data.design.columns();
        for _ in 0..MOST_STEPS {
            if has_free && point.objective < SEPARATED {
                break;
            }
            if preconditioner.wasted > self.data.design.columns() / 16 {
                *preconditioner = self.precondition(&point)?;
            }
            let descent = self.descent(&point);
            let step = self.newton_step(&point, &descent, preconditioner);
            let decrement = dot(descent.cells(), step.cells());
            let moved = |length: f64| {
                let mut weights = point.weights.clone();
                add_scaled(weights.cells_mut(), length, step.cells());
                weights
            };
            if !decrement.is_finite() {
                return None;
            } else if decrement <= TOLERANCE * point.objective {
                let moves = product(self.data.design.view(), step.transposed());
                let is_still = moves.cells().iter().all(|change| change.abs() < RUNAWAY);
                return Some(Solution { weights: moved(1.0), converged: point.objective > 0.0 && is_still });
            }
            // Armijo's rule.
            let is_enough = |(length, next): &(f64, Point)| {
                decrement <= TRUSTED * point.objective
                    || next.objective <= point.objective - 1e-4 * length * decrement
            };
            let lengths = (0..50).map(|halvings| 0.5_f64.powi(halvings));
            let Some((_, next)) =
                lengths.map(|length| (length, self.evaluate(moved(length)))).find(is_enough)
            else {
                break;
            };
            point = next;
        }
        Some(Solution { weights: point.weights, converged: false })
    }

    /// The penalised columns and the free ones, each with its penalty.
    fn penalties(&self) -> [(Range<usize>, f64); 2] {
        let Data { design, penalised, restraint, .. } = self.data;
        [(0..penalised, self.penalty), (penalised..design.columns() - 1, restraint)]
    }

    fn evaluate(&self, weights: Matrix) -> Point {
        let mut chance = product(self.data.design.view(), weights.transposed());
        let mut rest = Matrix::zeros(chance.rows(), chance.columns());
        let Data { truth, shares, .. } = self.data;
        let loss = |row: usize| shares[row] * log_loss(chance.row_mut(row), rest.row_mut(row), truth[row]);
        let loss: f64 = (0..truth.len()).map(loss).sum();
        let cost = |(columns, penalty): (Range<usize>, f64)| {
            let slopes = (0..weights.rows()).map(|score| &weights.row(score)[columns.clone()]);
            penalty * slopes.map(|slopes| dot(slopes, slopes)).sum::<f64>() / 2.0
        };
        Point { objective: loss + self.penalties().map(cost).iter().sum::<f64>(), weights, chance, rest }
    }

    /// The mean of the rows weighted by each column of `by_row`, plus the penalty's pull on `weights`.
    fn gather(&self, mut by_row: Matrix, weights: &Matrix, sign: f64) -> Matrix {
        for (row, share) in self.data.shares.iter().enumerate() {
            by_row.row_mut(row).iter_mut().for_each(|cell| *cell *= sign * share);
        }
        let mut sum = product(by_row.transposed(), self.data.design.view());
        for (columns, penalty) in self.penalties() {
            for score in 0..weights.rows() {
                add_scaled(
                    &mut sum.row_mut(score)[columns.clone()],
                    sign * penalty,
                    &weights.row(score)[columns.clone()],
                );
            }
        }
        sum
    }

    /// The negative gradient.
    fn descent(&self, point: &Point) -> Matrix {
        let mut errors = point.chance.clone();
        for (row, truth) in self.data.truth.iter().enumerate() {
            truth.iter().for_each(|&score| errors[(row, score)] = -point.rest[(row, score)]);
        }
        self.gather(errors, &point.weights, -1.0)
    }

    /// The Hessian times `direction`.
    fn curve(&self, point: &Point, direction: &Matrix) -> Matrix {
        let mut changes = product(self.data.design.view(), direction.transposed());
        for row in 0..changes.rows() {
            let (changes, chance) = (changes.row_mut(row), point.chance.row(row));
            if let [change] = changes {
                *change *= chance[0] * point.rest[(row, 0)];
                continue;
            }
            // Measured from the likeliest class, so that nothing cancels when it is all but certain.
            let origin = changes[largest(chance)];
            let mean: f64 =
                changes.iter().zip(chance).map(|(change, chance)| (change - origin) * chance).sum();
            changes
                .iter_mut()
                .zip(chance)
                .for_each(|(change, chance)| *change = chance * (*change - origin - mean));
        }
        self.gather(changes, direction, 1.0)
    }

    /// Solves Hessian · step = descent, more exactly as the optimum nears.
    fn newton_step(&self, point: &Point, descent: &Matrix, preconditioner: &mut Preconditioner) -> Matrix {
        let mut step = Matrix::zeros(descent.rows(), descent.columns());
        let mut residual = descent.clone();
        let mut direction = preconditioner.apply(&residual);
        let mut size = dot(residual.cells(), direction.cells());
        let enough = size * (size / point.objective).clamp(1e-8, 1e-2);
        for iteration in 0..MOST_ITERATIONS {
            checkpoint();
            let curved = self.curve(point, &direction);
            let length = size / dot(direction.cells(), curved.cells());
            if !(length > 0.0 && length.is_finite()) {
                return if iteration == 0 { direction } else { step };
            }
            add_scaled(step.cells_mut(), length, direction.cells());
            add_scaled(residual.cells_mut(), -length, curved.cells());
            let mut next = preconditioner.apply(&residual);
            let next_size = dot(residual.cells(), next.cells());
            if next_size <= enough {
                break;
            }
            add_scaled(next.cells_mut(), next_size / size, direction.cells());
            (direction, size) = (next, next_size);
            preconditioner.wasted += 1;
        }
        step
    }

    fn precondition(&self, point: &Point) -> Option<Preconditioner> {
        let (rows, width) = (self.data.design.rows(), self.data.design.columns());
        let mut tile = Matrix::zeros(0, 0);
        let factor = |score: usize| {
            let mut block = self.flat.clone().unwrap_or_else(|| Matrix::zeros(width, width));
            for (columns, penalty) in self.penalties() {
                columns.for_each(|i| block[(i, i)] += penalty);
            }
            for span in pieces(0..rows, 256) {
                tile.reshape(span.len(), width);
                for (offset, row) in span.enumerate() {
                    let weight =
                        (point.chance[(row, score)] * point.rest[(row, score)] * self.data.shares[row])
                            .sqrt();
                    tile.row_mut(offset)
                        .iter_mut()
                        .zip(self.data.design.row(row))
                        .for_each(|(out, x)| *out = weight * x);
                }
                add_square(&mut block, tile.transposed());
            }
            Cholesky::new(&block)
        };
        Some(Preconditioner {
            factors: (0..point.weights.rows()).map(factor).collect::<Option<_>>()?,
            wasted: 0,
        })
    }
}

impl Preconditioner {
    fn apply(&self, residual: &Matrix) -> Matrix {
        let mut result = residual.clone();
        sum_to_zero(&mut result);
        self.factors.iter().enumerate().for_each(|(score, factor)| factor.solve(result.row_mut(score)));
        sum_to_zero(&mut result);
        result
    }
}

/// Adding one vector to every class's weights changes no probability. The optimum has none of it,
/// and keeping it out makes the intercepts unique too.
fn sum_to_zero(weights: &mut Matrix) {
    let scores = weights.rows();
    if scores > 1 {
        let mut mean = vec![0.0; weights.columns()];
        (0..scores).for_each(|score| add_scaled(&mut mean, 1.0 / scores as f64, weights.row(score)));
        (0..scores).for_each(|score| add_scaled(weights.row_mut(score), -1.0, &mean));
    }
}
