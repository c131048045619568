//! One step: the minimum of the quadratic model, with no coefficient changing sign.
//!
//! Coefficients enter by coordinate descent. That alone crawls once they are nearly as many as the
//! rows, so all are then moved together by Polyak's conjugate gradients, which hold at zero any
//! coefficient that reaches it. The model falls at every move.

use super::column::ByRow;
use super::working::{Penalty, QuadraticApproximation, Term, Working, by_row};
use crate::kernel::Matrix;
use crate::kernel::linalg::{Cholesky, add_square};
use crate::kernel::parallel::pieces;
use crate::kernel::vector::{add_scaled, dot};
use crate::survival::PartialLikelihood;

const MOST_ITERATIONS: usize = 1000;
/// The most coefficients whose Hessian is factored.
const MOST_FACTORED: usize = 2048;
/// The share by which the factored diagonal is raised, since the Hessian may be singular.
const DAMPING: f64 = 1e-9;

/// The coefficients that move, in parallel vectors.
#[derive(Default)]
pub(super) struct NewtonStep {
    pub terms: Vec<Term>,
    pub start: Vec<f64>,
    pub change: Vec<f64>,
    /// The side of zero that each must stay on; 0 if either will do.
    signs: Vec<f64>,
    /// The objective's negative gradient at the start, on that side.
    pub descent: Vec<f64>,
}

/// The objective to second order.
pub(super) struct Quadratic<'a> {
    pub working: &'a Working,
    pub approximation: &'a QuadraticApproximation,
    pub penalty: Penalty,
}

/// The Cholesky factor of some earlier Hessian, kept until it has cost as much as a new one would.
#[derive(Default)]
pub(super) struct Preconditioner {
    /// Sorted.
    terms: Vec<Term>,
    factor: Option<Cholesky>,
    iterations: usize,
}

impl NewtonStep {
    /// Adds a coefficient that has this `correlation`.
    pub fn push(&mut self, term: Term, weight: f64, correlation: f64, penalty: Penalty) {
        let side = if weight == 0.0 { correlation } else { weight };
        let sign = if penalty.absolute > 0.0 { side.signum() } else { 0.0 };
        self.terms.push(term);
        self.start.push(weight);
        self.change.push(0.0);
        self.signs.push(sign);
        self.descent.push(correlation - penalty.squared * weight - penalty.absolute * sign);
    }

    /// How far along `direction` the first coefficient reaches zero, and which that is.
    fn room(&self, direction: &[f64]) -> Option<(f64, usize)> {
        let closing = (0..direction.len()).filter(|&i| self.signs[i] * direction[i] < 0.0);
        let distances = closing.map(|i| ((-(self.start[i] + self.change[i]) / direction[i]).max(0.0), i));
        distances.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

impl Quadratic<'_> {
    /// One sweep of coordinate descent over `entrants`, each with its correlation, which adds to `step`
    /// those that leave zero. A column's twin finds nothing left to explain, and stays out.
    pub fn admit(&self, step: &mut NewtonStep, entrants: &[(Term, f64)], excess: impl Fn(Term, f64) -> f64) {
        let (scores, rows) = self.working.shape();
        let mut explained = Matrix::zeros(scores, rows);
        for &(term, correlation) in entrants {
            let left = correlation - self.working.project(&[term], &explained)[0];
            if excess(term, left) <= 0.0 || left * correlation <= 0.0 {
                continue;
            }
            let mut curved = self.working.combine(&[term], &[1.0]);
            self.approximation.curvature.multiply(&mut curved);
            let curvature = self.working.project(&[term], &curved)[0] + self.penalty.squared;
            let change = (left - self.penalty.absolute * left.signum()) / curvature;
            if change.is_finite() {
                add_scaled(explained.cells_mut(), change, curved.cells());
                step.push(term, 0.0, correlation, self.penalty);
                step.change[step.terms.len() - 1] = change;
            }
        }
    }

    /// Moves every coefficient towards the minimum, more exactly as `objective` nears its own.
    pub fn refine(&self, step: &mut NewtonStep, objective: f64, preconditioner: &mut Preconditioner) {
        let mut residual = step.descent.clone();
        if step.change.iter().any(|&change| change != 0.0) {
            add_scaled(&mut residual, -1.0, &self.curve(&step.terms, &step.change));
        }
        if preconditioner.iterations >= self.factoring_cost(&step.terms) {
            *preconditioner = self.precondition(&step.terms);
        }
        let curvature = by_row(&self.approximation.curvature.own);
        let role = |&term: &Term| self.role(term, curvature[term.score], preconditioner);
        let mut roles: Vec<Role> = step.terms.iter().map(role).collect();
        let mut direction = preconditioner.apply(&roles, &residual);
        let mut size = dot(&residual, &direction);
        let enough = size * (size / objective).clamp(1e-8, 1e-3);
        for _ in 0..MOST_ITERATIONS {
            let curved = self.curve(&step.terms, &direction);
            let best = size / dot(&direction, &curved).max(0.0);
            let blocked = step.room(&direction).filter(|&(room, _)| room <= best);
            let length = blocked.map_or(best, |(room, _)| room);
            if !length.is_finite() {
                return;
            }
            add_scaled(&mut step.change, length, &direction);
            add_scaled(&mut residual, -length, &curved);
            if let Some((_, i)) = blocked {
                (step.change[i], roles[i]) = (-step.start[i], Role::Held);
            }
            preconditioner.iterations += 1;
            let mut next = preconditioner.apply(&roles, &residual);
            let next_size = dot(&residual, &next);
            if next_size <= enough {
                return;
            } else if blocked.is_none() {
                add_scaled(&mut next, next_size / size, &direction);
            }
            (direction, size) = (next, next_size);
        }
    }

    /// The Hessian times `direction`.
    fn curve(&self, terms: &[Term], direction: &[f64]) -> Vec<f64> {
        let mut changes = self.working.combine(terms, direction);
        self.approximation.curvature.multiply(&mut changes);
        let mut curved = self.working.project(terms, &changes);
        if self.penalty.squared > 0.0 {
            for ((curved, &term), along) in curved.iter_mut().zip(terms).zip(direction) {
                *curved += self.working.penalty(term, self.penalty).squared * along;
            }
        }
        curved
    }

    fn role(&self, term: Term, curvature: ByRow<'_>, preconditioner: &Preconditioner) -> Role {
        preconditioner.terms.binary_search(&term).map(Role::Factored).unwrap_or_else(|_| {
            let loss = self.working.columns[term.slot].weighted_square(curvature);
            let diagonal = loss + self.working.penalty(term, self.penalty).squared;
            if diagonal > 0.0 { Role::Diagonal(diagonal) } else { Role::Held }
        })
    }

    /// Roughly, in iterations.
    fn factoring_cost(&self, terms: &[Term]) -> usize {
        let (count, rows) = (terms.len().max(1), self.working.shape().1);
        2 + count * (rows + count / 3) / (12 * self.stored(terms) / count + 6 * count)
    }

    /// The values that an iteration reads.
    fn stored(&self, terms: &[Term]) -> usize {
        terms.iter().map(|term| self.working.columns[term.slot].size()).sum()
    }

    /// Factors the Hessian, unless it is so large that iterating without it is cheaper.
    fn precondition(&self, terms: &[Term]) -> Preconditioner {
        let (scores, rows) = self.working.shape();
        let dwarfs_an_iteration = terms.len().pow(2) > 16 * scores * (self.stored(terms) + rows);
        if terms.len() > MOST_FACTORED.min(2 * rows * scores) || dwarfs_an_iteration {
            return Preconditioner::default();
        }
        let mut terms = terms.to_vec();
        terms.sort_unstable();
        let roots =
            self.approximation.curvature.own.cells().iter().map(|curvature| curvature.sqrt()).collect();
        let mut hessian = self.weighted_products(&terms, &Matrix::new(scores, rows, roots));
        let mixed = self
            .approximation
            .curvature
            .coupling
            .as_ref()
            .map(|coupling| self.weighted_products(&terms, coupling));
        for (i, &term) in terms.iter().enumerate() {
            hessian[(i, i)] =
                hessian[(i, i)] * (1.0 + DAMPING) + self.working.penalty(term, self.penalty).squared;
            if let Some(mixed) = &mixed {
                (0..i)
                    .filter(|&j| terms[j].score != term.score)
                    .for_each(|j| hessian[(i, j)] = -mixed[(i, j)]);
            }
        }
        if let Some(likelihood) = &self.approximation.curvature.across_rows {
            add_scaled(hessian.cells_mut(), -1.0, self.risk_set_products(&terms, likelihood).cells());
        }
        let factored = |factor| Preconditioner { terms, factor: Some(factor), iterations: 0 };
        Cholesky::new(hessian.view()).map(factored).unwrap_or_default()
    }

    /// The lower triangle of the part of Cox's Hessian that couples the rows.
    fn risk_set_products(&self, terms: &[Term], likelihood: &PartialLikelihood) -> Matrix {
        let mut values = vec![0.0; self.working.shape().1];
        let mut means = Vec::new();
        for term in terms {
            self.working.columns[term.slot].read(0..values.len(), &mut values);
            means.extend(likelihood.risk_set_means(&values));
        }
        let mut sum = Matrix::zeros(terms.len(), terms.len());
        add_square(&mut sum, Matrix::new(terms.len(), means.len() / terms.len().max(1), means).view());
        sum
    }

    /// The lower triangle of the products of the terms' columns, each times its score's `weights`.
    fn weighted_products(&self, terms: &[Term], weights: &Matrix) -> Matrix {
        let (mut sum, mut tile) = (Matrix::zeros(terms.len(), terms.len()), Matrix::zeros(0, 0));
        for rows in pieces(0..weights.columns(), 256) {
            tile.reshape(terms.len(), rows.len());
            for (i, term) in terms.iter().enumerate() {
                self.working.columns[term.slot].read(rows.clone(), tile.row_mut(i));
                let weights = &weights.row(term.score)[rows.clone()];
                tile.row_mut(i).iter_mut().zip(weights).for_each(|(value, weight)| *value *= weight);
            }
            add_square(&mut sum, tile.view());
        }
        sum
    }
}

/// How the preconditioner treats a coefficient.
#[derive(Clone, Copy)]
enum Role {
    /// By this row of its factor.
    Factored(usize),
    /// By its own curvature, as it entered after the factor was made.
    Diagonal(f64),
    /// It does not move.
    Held,
}

impl Preconditioner {
    fn apply(&self, roles: &[Role], residual: &[f64]) -> Vec<f64> {
        let mut solved = vec![0.0; self.terms.len()];
        for (role, &residual) in roles.iter().zip(residual) {
            if let Role::Factored(row) = *role {
                solved[row] = residual;
            }
        }
        self.factor.iter().for_each(|factor| factor.solve(&mut solved));
        let direction = |(role, residual): (&Role, &f64)| match *role {
            Role::Factored(row) => solved[row],
            Role::Diagonal(curvature) => residual / curvature,
            Role::Held => 0.0,
        };
        roles.iter().zip(residual).map(direction).collect()
    }
}
