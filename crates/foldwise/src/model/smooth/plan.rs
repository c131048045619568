//! Which Hessians a pass is to make, and which descents use each.

use super::costs::Costs;
use super::derivatives::{Derivatives, Query};
use super::descent::{Descent, mean_square};
use super::hessian::Hessian;
use super::shape::Form;
use crate::kernel::Matrix;

/// One Hessian serves points whose scores differ by less than this, in root mean square.
const NEAR: f64 = 0.1;
/// A Hessian that costs under this many iterations is made from the start.
const CHEAP: f64 = 10.0;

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
    /// Whether descents at nearby points use one Hessian. Each must still factor it with its own penalty.
    shares: bool,
    /// The last Hessian in the best form, and its point, for the descents to come.
    kept: Option<(Hessian, Matrix)>,
    /// Whether the diagonal has been too slow at some penalty. It would be slower still at smaller ones.
    is_hard: bool,
}

impl<'a> Planner<'a> {
    pub fn new(costs: &'a Costs, is_quadratic: bool, has_weak_penalty: bool) -> Self {
        // Newton's method, which a weak penalty needs, takes the Hessian at the very point.
        let shares = is_quadratic || (costs.hessian > 2.0 * costs.factoring && !has_weak_penalty);
        Self { costs, is_quadratic, shares, kept: None, is_hard: false }
    }

    /// What to ask of the next pass, and what each descent is to do with the Hessians in it. `squares` has each
    /// coordinate's mean square, once a pass has shown them.
    pub fn plan(&mut self, running: &[&mut Descent], squares: Option<&[f64]>) -> (Vec<Query>, Vec<Renewal>) {
        let costs = self.costs;
        let query = |descent: &&mut Descent| Query { weights: descent.trial.clone(), hessian: None };
        let mut queries: Vec<Query> = running.iter().map(query).collect();
        let mut renewals = vec![Renewal::None; running.len()];
        let mut has_factor: Vec<bool> =
            running.iter().map(|descent| descent.form() == Some(costs.form)).collect();
        for (at, descent) in running.iter().enumerate() {
            if renewals[at] != Renewal::None {
                continue;
            }
            let with_others = |is_like: &dyn Fn(&Descent) -> bool| -> Vec<usize> {
                let is_user = |&other: &usize| {
                    other == at || (renewals[other] == Renewal::None && is_like(running[other]))
                };
                (0..running.len()).filter(is_user).collect()
            };
            let is_near = |point: &Matrix| self.is_near(point, &descent.trial, squares);
            let can_reuse = (descent.form().is_none() || self.is_quadratic)
                && self.kept.as_ref().is_some_and(|(_, point)| is_near(point));
            let users = with_others(&|other| !can_reuse && is_near(&other.trial));
            let factors =
                (0..running.len()).filter(|other| has_factor[*other] || users.contains(other)).count();
            let has_room = factors <= costs.most_hessians || descent.is_weak;
            let price = costs.factoring + if can_reuse { 0.0 } else { costs.hessian / users.len() as f64 };
            let (form, users) = if has_room && self.is_worth(descent, price, costs.iteration(running.len())) {
                self.is_hard |= descent.form() == Some(Form::Diagonal);
                users.iter().for_each(|&user| has_factor[user] = true);
                (costs.form, users)
            } else if descent.wants_diagonal(self.is_quadratic) {
                (Form::Diagonal, with_others(&|other| other.form().is_none() && other.trial == descent.trial))
            } else {
                continue;
            };
            if can_reuse && form == costs.form {
                renewals[at] = Renewal::Kept;
            } else {
                queries[at].hessian = Some(form);
                users.into_iter().for_each(|user| renewals[user] = Renewal::From(at));
            }
        }
        (queries, renewals)
    }

    /// Whether a Hessian in the best form is worth this `price` to a descent.
    fn is_worth(&self, descent: &Descent, price: f64, iteration: f64) -> bool {
        let suits_newton = self.costs.is_complete && !self.is_quadratic;
        if suits_newton && (descent.is_weak || price <= iteration / 2.0) {
            return true;
        }
        match descent.form() {
            None => self.is_hard || descent.is_weak || price <= CHEAP * iteration,
            Some(_) => descent.would_gain(price, iteration, self.costs, self.is_quadratic),
        }
    }

    fn is_near(&self, a: &Matrix, b: &Matrix, squares: Option<&[f64]>) -> bool {
        let is_within = |squares: &[f64]| {
            let gaps = a.cells().iter().zip(b.cells()).map(|(a, b)| a - b);
            mean_square(gaps, squares) <= NEAR * NEAR * a.rows() as f64
        };
        self.shares && (self.is_quadratic || squares.map_or(a == b, is_within))
    }

    pub fn hessian<'b>(&'b self, renewal: Renewal, answers: &'b [Derivatives]) -> Option<&'b Hessian> {
        match renewal {
            Renewal::None => None,
            Renewal::From(query) => answers[query].hessian.as_ref(),
            Renewal::Kept => self.kept.as_ref().map(|(hessian, _)| hessian),
        }
    }

    /// Takes what is worth keeping from a pass that was made at these `points`.
    pub fn keep(&mut self, answers: Vec<Derivatives>, points: Vec<Matrix>) {
        let mut hessians =
            answers.into_iter().zip(points).filter_map(|(answer, point)| Some((answer.hessian?, point)));
        if let Some(last) = hessians.rfind(|(hessian, _)| self.shares && hessian.form == self.costs.form) {
            self.kept = Some(last);
        }
    }
}
