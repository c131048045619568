//! The optimum on the working set, by proximal Newton steps.
//!
//! It ends where the Karush-Kuhn-Tucker conditions hold to rounding: the loss pulls on each nonzero
//! coefficient just as hard as the penalty does, and on each zero one no harder than it could.

use super::loss::{Local, Loss};
use super::stride::{Preconditioner, Quadratic, Stride};
use super::working::{Column, Penalty, Term, Working};
use crate::kernel::Matrix;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::vector::{add_scaled, dot};
use crate::model::classes::{RUNAWAY, TRUSTED};

const MOST_SCANS: usize = 50;
const MOST_STEPS: usize = 200;
/// A step that promises under this share of the objective leaves an error near rounding.
const TOLERANCE: f64 = 1e-15;
/// Pulls that differ by under this share are equal.
pub(super) const TIE: f64 = 1e-10;

pub(super) struct Solver {
    pub working: Working,
    /// Every coefficient, column by column, with its weight and the loss's pull at the last scan.
    terms: Vec<Term>,
    weights: Vec<f64>,
    pulls: Vec<f64>,
    pub local: Local,
    preconditioner: Preconditioner,
    /// The loss, and the length of its gradient, with every score at zero.
    first: (f64, f64),
}

impl Solver {
    pub fn new(loss: Loss, unpenalised: Vec<Vec<f64>>, restraint: f64) -> Self {
        let (scores, rows) = loss.shape();
        // Adding one column to every score changes nothing, so the last score does without these.
        let own = |slot| (0..(scores - 1).max(1)).map(move |score| Term { slot, score });
        let terms: Vec<Term> = (0..unpenalised.len()).flat_map(own).collect();
        let local = loss.about(&Matrix::zeros(scores, rows));
        let columns = unpenalised.into_iter().map(|values| Column::new(None, values)).collect();
        Self {
            working: Working { loss, columns, restraint },
            weights: vec![0.0; terms.len()],
            pulls: vec![0.0; terms.len()],
            terms,
            first: (local.value, dot(local.pull.cells(), local.pull.cells()).sqrt()),
            local,
            preconditioner: Preconditioner::default(),
        }
    }

    pub fn add(&mut self, column: Column) {
        for score in 0..self.local.pull.rows() {
            self.terms.push(Term { slot: self.working.columns.len(), score });
            self.weights.push(0.0);
            self.pulls.push(dot(&column.values, self.local.pull.row(score)));
        }
        self.working.columns.push(column);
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
        self.local = self.working.loss.about(&self.working.combine(&self.terms, &self.weights));
        self.pulls = self.working.project(&self.terms, &self.local.pull);
    }

    /// Moves to the optimum, and says whether it got there. `None` on overflow.
    ///
    /// Steps look only at coefficients whose pull was at least `likely`. A scan of the whole working
    /// set then shows whether that was enough.
    pub fn solve(&mut self, penalty: Penalty, likely: f64) -> Option<bool> {
        let mut has_optimum = None;
        for _ in 0..MOST_SCANS {
            let is_near =
                |&i: &usize| self.is_active(i) || self.pulls[i].abs() >= likely.min(penalty.absolute);
            let near: Vec<usize> = (0..self.terms.len()).filter(is_near).collect();
            let pulls: Vec<f64> = near.iter().map(|&i| self.pulls[i]).collect();
            if has_optimum.is_some() && self.survey(&near, &pulls, penalty).entrants.is_empty() {
                return has_optimum;
            }
            has_optimum = Some(self.descend(&near, penalty)?);
            self.pulls = self.working.project(&self.terms, &self.local.pull);
            if has_optimum == Some(false) {
                break;
            }
        }
        Some(false)
    }

    fn is_active(&self, i: usize) -> bool {
        self.weights[i] != 0.0 || !self.working.columns[self.terms[i].slot].is_penalised()
    }

    /// By how much a pull on a zero coefficient exceeds the penalty's and rounding, per unit length.
    fn excess(&self, term: Term, pull: f64, penalty: Penalty) -> f64 {
        (pull.abs() - penalty.absolute * (1.0 + TIE)) / self.working.columns[term.slot].length
            - 1e-14 * self.first.1
    }

    fn survey(&self, near: &[usize], pulls: &[f64], penalty: Penalty) -> Survey {
        let (mut step, mut idle) = (Stride::default(), Vec::new());
        for (&i, &pull) in near.iter().zip(pulls) {
            let term = self.terms[i];
            if self.is_active(i) {
                step.push(term, self.weights[i], pull, self.working.penalty(term, penalty));
            } else {
                idle.push((term, pull));
            }
        }
        let column = |term: Term| &self.working.columns[term.slot];
        let slopes =
            step.terms.iter().zip(&step.descent).map(|(&term, slope)| slope.abs() / column(term).length);
        let unrest = slopes.fold(0.0, f64::max);
        // A column that repeats an active one shares its unrest, and must not enter on that account.
        idle.retain(|&(term, pull)| self.excess(term, pull, penalty) > 2.0 * unrest);
        idle.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        for tied in idle.chunk_by_mut(|a, b| b.1.abs() >= a.1.abs() * (1.0 - TIE)) {
            tied.sort_by_key(|&(term, _)| (column(term).source, term.score));
        }
        Survey { step, entrants: idle, unrest }
    }

    fn descend(&mut self, near: &[usize], penalty: Penalty) -> Option<bool> {
        let terms: Vec<Term> = near.iter().map(|&i| self.terms[i]).collect();
        for _ in 0..MOST_STEPS {
            checkpoint();
            let pulls = self.working.project(&terms, &self.local.pull);
            let Survey { mut step, entrants, unrest } = self.survey(near, &pulls, penalty);
            let objective = self.local.value + self.cost(&step.terms, &step.start, penalty);
            // A perfect fit has no objective to measure progress against.
            let scale = objective.max(1e-10 * self.first.0);
            let model = Quadratic { working: &self.working, local: &self.local, penalty };
            model.admit(&mut step, &entrants, |term, pull| self.excess(term, pull, penalty));
            model.refine(&mut step, scale, &mut self.preconditioner);

            let promise = dot(&step.descent, &step.change);
            if !(promise.is_finite() && objective.is_finite()) {
                return None;
            }
            // Armijo's rule.
            let attempt = |length: f64| {
                let mut weights = step.start.clone();
                add_scaled(&mut weights, length, &step.change);
                let local = self.working.loss.about(&self.working.combine(&step.terms, &weights));
                let gain = objective - local.value - self.cost(&step.terms, &weights, penalty);
                (promise <= TRUSTED * scale || gain >= 1e-4 * length * promise).then_some((weights, local))
            };
            let Some((weights, local)) = (0..50).map(|halvings| 0.5_f64.powi(halvings)).find_map(attempt)
            else {
                break;
            };
            self.local = local;
            for (term, weight) in step.terms.iter().zip(weights) {
                self.weights[near[terms.partition_point(|other| other < term)]] = weight;
            }
            if promise <= TOLERANCE * scale && unrest <= 1e-6 * self.first.1 {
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

    fn runs_away(&self, step: &Stride) -> bool {
        matches!(self.working.loss, Loss::Log { .. })
            && self
                .working
                .combine(&step.terms, &step.change)
                .cells()
                .iter()
                .any(|change| change.abs() >= RUNAWAY)
    }
}

/// Where a step starts from.
struct Survey {
    /// The active coefficients, not yet moved.
    step: Stride,
    /// Zero coefficients that should move, with their pulls: strongest first, and then by position.
    entrants: Vec<(Term, f64)>,
    /// The largest gradient left on an active coefficient, per unit length of its column.
    unrest: f64,
}
