//! Which Hessians a pass is to make, and which descents use each.

use super::costs::Costs;
use super::derivatives::{Derivatives, Query};
use super::descent::Descent;
use super::hessian::Hessian;
use super::shape::{Form, Shape};
use crate::kernel::Matrix;

/// One Hessian serves points whose scores differ by less than this, in root mean square.
const NEAR: f64 = 0.1;

/// Where a descent's next preconditioner comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Renewal {
    None,
    /// The Hessian that the query at this position asks for.
    From(usize),
    Kept,
}

pub(super) struct Planner<'a> {
    costs: &'a Costs,
    is_quadratic: bool,
    /// Each sharer must factor a Hessian, which is worth while only if that is the lesser part. Newton's method,
    /// which a penalty of 0 needs, takes it at the very point.
    shares: bool,
    /// The mean square of each coordinate, once a Hessian has shown it.
    squares: Option<Vec<f64>>,
    /// The last Hessian in the best form, and its point, for the descents to come.
    kept: Option<(Hessian, Matrix)>,
    /// Whether the last descent that asked for one did so because its diagonal was too slow.
    is_hard: bool,
}

impl<'a> Planner<'a> {
    pub fn new(costs: &'a Costs, is_quadratic: bool, has_no_penalty: bool) -> Self {
        let shares = is_quadratic || (costs.hessian > 2.0 * costs.factoring && !has_no_penalty);
        Self { costs, is_quadratic, shares, squares: None, kept: None, is_hard: false }
    }

    /// What to ask of the next pass, and what each descent is to do with the Hessians in it.
    pub fn plan(&mut self, running: &[&mut Descent]) -> (Vec<Query>, Vec<Renewal>) {
        let costs = self.costs;
        let query = |descent: &&mut Descent| Query { weights: descent.trial.clone(), hessian: None };
        let mut queries: Vec<Query> = running.iter().map(query).collect();
        let mut renewals = vec![Renewal::None; running.len()];
        let mut holds: Vec<bool> = running.iter().map(|descent| descent.form() == Some(costs.form)).collect();
        let iteration = costs.iteration(running.len());
        for (at, descent) in running.iter().enumerate() {
            if renewals[at] != Renewal::None {
                continue;
            }
            let like_it = |is_like: &dyn Fn(&Descent) -> bool| -> Vec<usize> {
                let is_sharer = |&other: &usize| {
                    other == at || (renewals[other] == Renewal::None && is_like(running[other]))
                };
                (0..running.len()).filter(is_sharer).collect()
            };
            let is_new = descent.form().is_none();
            let can_reuse = (is_new || self.is_quadratic)
                && self.kept.as_ref().is_some_and(|(_, point)| self.is_near(point, &descent.trial));
            let sharers = like_it(&|other| !can_reuse && self.is_near(&descent.trial, &other.trial));
            let holders = (0..running.len()).filter(|other| holds[*other] || sharers.contains(other)).count();
            let has_room = holders <= costs.most_hessians || descent.is_unpenalised();
            let price = costs.factoring + if can_reuse { 0.0 } else { costs.hessian / sharers.len() as f64 };
            let is_newton = costs.is_complete
                && !self.is_quadratic
                && (descent.is_unpenalised() || price <= iteration / 2.0);
            let gains = match is_new {
                // Smaller penalties are harder still.
                true => self.is_hard || descent.is_unpenalised() || price <= 10.0 * iteration,
                false => descent.would_gain(price, iteration, costs, self.is_quadratic),
            };
            let (form, sharers) = if has_room && (is_newton || gains) {
                self.is_hard |= descent.form() == Some(Form::Diagonal);
                sharers.iter().for_each(|&sharer| holds[sharer] = true);
                (costs.form, sharers)
            } else if descent.wants_diagonal(self.is_quadratic) {
                (Form::Diagonal, like_it(&|other| other.form().is_none() && other.trial == descent.trial))
            } else {
                continue;
            };
            if can_reuse && form == costs.form {
                renewals[at] = Renewal::Kept;
            } else {
                queries[at].hessian = Some(form);
                sharers.into_iter().for_each(|sharer| renewals[sharer] = Renewal::From(at));
            }
        }
        (queries, renewals)
    }

    fn is_near(&self, a: &Matrix, b: &Matrix) -> bool {
        let gap = |squares: &Vec<f64>| {
            let each = a.cells().iter().zip(b.cells()).zip(squares.iter().cycle());
            each.map(|((a, b), square)| (a - b) * (a - b) * square).sum::<f64>() / a.rows() as f64
        };
        self.shares
            && (self.is_quadratic
                || self.squares.as_ref().map_or(a == b, |squares| gap(squares) <= NEAR * NEAR))
    }

    pub fn hessian<'b>(&'b self, renewal: Renewal, answers: &'b [Derivatives]) -> Option<&'b Hessian> {
        match renewal {
            Renewal::None => None,
            Renewal::From(query) => answers[query].hessian.as_ref(),
            Renewal::Kept => self.kept.as_ref().map(|(hessian, _)| hessian),
        }
    }

    /// Takes what is worth keeping from a pass that was made at these `points`.
    pub fn keep(&mut self, answers: Vec<Derivatives>, points: Vec<Matrix>, shape: &Shape) {
        let hessians =
            answers.into_iter().zip(points).filter_map(|(answer, point)| Some((answer.hessian?, point)));
        for (hessian, point) in hessians.filter(|_| self.shares) {
            let square = |at: usize| hessian.diagonal(at) / hessian.diagonal(shape.intercept());
            self.squares.get_or_insert_with(|| (0..shape.width()).map(square).collect());
            if hessian.form == self.costs.form {
                self.kept = Some((hessian, point));
            }
        }
    }
}
