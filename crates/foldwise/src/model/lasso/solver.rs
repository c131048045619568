//! The optimum on the working set, by proximal Newton steps.
//!
//! It ends where the Karush-Kuhn-Tucker conditions hold to rounding. A column's correlation is its product with
//! the residuals. That of each nonzero coefficient then equals the penalty's slope, and no other exceeds it.

use super::column::Column;
use super::newton::{NewtonStep, Preconditioner, Quadratic};
use super::working::{Penalty, QuadraticApproximation, Term, Working};
use crate::kernel::Matrix;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::vector::{add_scaled, dot};
use crate::model::classes::{RUNAWAY, TRUSTED};
use crate::model::loss::Loss;

const MOST_SCANS: usize = 50;
const MOST_STEPS: usize = 200;
/// A step whose squared Newton decrement is under this share of the objective leaves an error near rounding.
const TOLERANCE: f64 = 1e-15;
/// Correlations that differ by under this share are equal.
pub(super) const TIE: f64 = 1e-10;

pub(super) struct Solver {
    pub working: Working,
    /// Every coefficient, column by column, with its weight and its correlation at the last scan.
    terms: Vec<Term>,
    weights: Vec<f64>,
    correlations: Vec<f64>,
    pub approximation: QuadraticApproximation,
    preconditioner: Preconditioner,
    /// The loss, and the length of its gradient, with every score at zero.
    first: (f64, f64),
}

impl Solver {
    pub fn new(loss: Box<dyn Loss>, unpenalised: Vec<Vec<f64>>, free_penalty: f64) -> Self {
        let count = unpenalised.len();
        let columns = unpenalised.into_iter().map(|values| Column::new(None, values)).collect();
        let working = Working { loss, columns, free_penalty };
        let (scores, rows) = working.shape();
        // Adding one column to every score changes nothing, so the last score does without these.
        let own = |slot| (0..(scores - 1).max(1)).map(move |score| Term { slot, score });
        let terms: Vec<Term> = (0..count).flat_map(own).collect();
        let approximation = working.about(Matrix::zeros(scores, rows));
        Self {
            working,
            weights: vec![0.0; terms.len()],
            correlations: vec![0.0; terms.len()],
            terms,
            first: (
                approximation.value,
                dot(approximation.residuals.cells(), approximation.residuals.cells()).sqrt(),
            ),
            approximation,
            preconditioner: Preconditioner::default(),
        }
    }

    /// Takes in more columns, and returns their terms.
    pub fn add(&mut self, columns: Vec<Column>) -> Vec<Term> {
        let (known, first) = (self.terms.len(), self.working.columns.len());
        self.working.columns.extend(columns);
        let own = |slot| (0..self.working.loss.scores()).map(move |score| Term { slot, score });
        self.terms.extend((first..self.working.columns.len()).flat_map(own));
        self.weights.resize(self.terms.len(), 0.0);
        self.correlations.extend(self.working.project(&self.terms[known..], &self.approximation.residuals));
        self.terms[known..].to_vec()
    }

    /// Stops looking at the penalised columns that are unused and `is_far`, and returns their positions.
    pub fn release(&mut self, is_far: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut stays = vec![false; self.working.columns.len()];
        for (i, term) in self.terms.iter().enumerate() {
            stays[term.slot] |=
                self.is_active(i) || !self.working.columns[term.slot].source.is_some_and(&is_far);
        }
        let (kept, gone): (Vec<usize>, Vec<usize>) =
            (0..self.terms.len()).partition(|&i| stays[self.terms[i].slot]);
        let gone = gone.into_iter().map(|i| self.terms[i]).filter(|term| term.score == 0);
        let released = gone.filter_map(|term| self.working.columns[term.slot].release()).collect();
        self.terms = kept.iter().map(|&i| self.terms[i]).collect();
        self.weights = kept.iter().map(|&i| self.weights[i]).collect();
        self.correlations = kept.iter().map(|&i| self.correlations[i]).collect();
        released
    }

    /// The nonzero coefficients, in order.
    pub fn solution(&self) -> Vec<(Term, f64)> {
        self.terms
            .iter()
            .copied()
            .zip(self.weights.iter().copied())
            .filter(|&(_, weight)| weight != 0.0)
            .collect()
    }

    /// Goes back to an earlier solution.
    pub fn restore(&mut self, solution: &[(Term, f64)]) {
        self.weights.fill(0.0);
        for &(term, weight) in solution {
            self.weights[self.terms.partition_point(|&other| other < term)] = weight;
        }
        self.approximation = self.working.about(self.working.combine(&self.terms, &self.weights));
        self.correlations = self.working.project(&self.terms, &self.approximation.residuals);
    }

    /// Moves to the optimum, and says whether it got there. `None` on overflow.
    ///
    /// Steps look only at coefficients whose correlation was at least `likely`. A scan of the whole working
    /// set then shows whether that was enough.
    pub fn solve(&mut self, penalty: Penalty, likely: f64) -> Option<bool> {
        let mut has_optimum = None;
        for _ in 0..MOST_SCANS {
            let is_near =
                |&i: &usize| self.is_active(i) || self.correlations[i].abs() >= likely.min(penalty.absolute);
            let near: Vec<usize> = (0..self.terms.len()).filter(is_near).collect();
            let correlations: Vec<f64> = near.iter().map(|&i| self.correlations[i]).collect();
            if has_optimum.is_some() && self.check_kkt(&near, &correlations, penalty).entrants.is_empty() {
                return has_optimum;
            }
            has_optimum = Some(self.descend(&near, penalty)?);
            self.correlations = self.working.project(&self.terms, &self.approximation.residuals);
            if has_optimum == Some(false) {
                break;
            }
        }
        Some(false)
    }

    fn is_active(&self, i: usize) -> bool {
        self.weights[i] != 0.0 || !self.working.columns[self.terms[i].slot].is_penalised()
    }

    /// By how much the correlation of a zero coefficient exceeds the penalty and rounding, per unit length.
    fn excess(&self, term: Term, correlation: f64, penalty: Penalty) -> f64 {
        (correlation.abs() - penalty.absolute * (1.0 + TIE)) / self.working.columns[term.slot].length
            - 1e-14 * self.first.1
    }

    fn check_kkt(&self, near: &[usize], correlations: &[f64], penalty: Penalty) -> KktCheck {
        let (mut step, mut idle) = (NewtonStep::default(), Vec::new());
        for (&i, &correlation) in near.iter().zip(correlations) {
            let term = self.terms[i];
            if self.is_active(i) {
                step.push(term, self.weights[i], correlation, self.working.penalty(term, penalty));
            } else {
                idle.push((term, correlation));
            }
        }
        let column = |term: Term| &self.working.columns[term.slot];
        let slopes =
            step.terms.iter().zip(&step.descent).map(|(&term, slope)| slope.abs() / column(term).length);
        let violation = slopes.fold(0.0, f64::max);
        // A column that repeats an active one shares its violation, and must not enter on that account.
        idle.retain(|&(term, correlation)| self.excess(term, correlation, penalty) > 2.0 * violation);
        idle.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        for tied in idle.chunk_by_mut(|a, b| b.1.abs() >= a.1.abs() * (1.0 - TIE)) {
            tied.sort_by_key(|&(term, _)| (column(term).source, term.score));
        }
        KktCheck { step, entrants: idle, violation }
    }

    fn descend(&mut self, near: &[usize], penalty: Penalty) -> Option<bool> {
        let terms: Vec<Term> = near.iter().map(|&i| self.terms[i]).collect();
        for _ in 0..MOST_STEPS {
            checkpoint();
            let correlations = self.working.project(&terms, &self.approximation.residuals);
            let KktCheck { mut step, entrants, violation } = self.check_kkt(near, &correlations, penalty);
            let objective = self.approximation.value + self.cost(&step.terms, &step.start, penalty);
            // A perfect fit has no objective to measure progress against.
            let scale = objective.max(1e-10 * self.first.0);
            let model = Quadratic { working: &self.working, approximation: &self.approximation, penalty };
            model.admit(&mut step, &entrants, |term, correlation| self.excess(term, correlation, penalty));
            model.refine(&mut step, scale, &mut self.preconditioner);

            let decrement = dot(&step.descent, &step.change);
            if !(decrement.is_finite() && objective.is_finite()) {
                return None;
            }
            // Armijo's rule.
            let attempt = |length: f64| {
                let mut weights = step.start.clone();
                add_scaled(&mut weights, length, &step.change);
                let approximation = self.working.about(self.working.combine(&step.terms, &weights));
                let gain = objective - approximation.value - self.cost(&step.terms, &weights, penalty);
                (decrement <= TRUSTED * scale || gain >= 1e-4 * length * decrement)
                    .then_some((weights, approximation))
            };
            let Some((weights, approximation)) =
                (0..50).map(|halvings| 0.5_f64.powi(halvings)).find_map(attempt)
            else {
                break;
            };
            self.approximation = approximation;
            for (term, weight) in step.terms.iter().zip(weights) {
                self.weights[near[terms.partition_point(|other| other < term)]] = weight;
            }
            if decrement <= TOLERANCE * scale && violation <= 1e-6 * self.first.1 {
                return Some(!self.runs_away(&step));
            }
        }
        Some(false)
    }

    fn cost(&self, terms: &[Term], weights: &[f64], penalty: Penalty) -> f64 {
        let cost = |(&term, weight): (&Term, &f64)| {
            let Penalty { absolute, squared } = self.working.penalty(term, penalty);
            absolute * weight.abs() + squared * weight * weight / 2.0
        };
        terms.iter().zip(weights).map(cost).sum()
    }

    fn runs_away(&self, step: &NewtonStep) -> bool {
        self.working.loss.can_run_away()
            && self
                .working
                .combine(&step.terms, &step.change)
                .cells()
                .iter()
                .any(|change| change.abs() >= RUNAWAY)
    }
}

/// How far the Karush-Kuhn-Tucker conditions are from holding, which is where a step starts from.
struct KktCheck {
    /// The active coefficients, not yet moved.
    step: NewtonStep,
    /// Zero coefficients that should move, with their correlations: strongest first, and then by position.
    entrants: Vec<(Term, f64)>,
    /// The largest gradient left on an active coefficient, per unit length of its column.
    violation: f64,
}

/// Whether the loss has a minimum along these unpenalised directions.
pub(in crate::model) fn has_optimum(loss: Box<dyn Loss>, directions: &Matrix) -> bool {
    let directions = (0..directions.rows()).map(|k| directions.row(k).to_vec()).collect();
    Solver::new(loss, directions, 0.0).solve(Penalty { absolute: 0.0, squared: 0.0 }, 0.0) == Some(true)
}
