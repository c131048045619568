//! Running the descents of a path side by side.

use super::costs::{Costs, Source};
use super::derivatives::{Derivatives, Query};
use super::descent::{Context, Descent};
use super::design::Design;
use super::hessian::Hessian;
use super::lbfgs::MEMORY;
use super::shape::{Form, Shape};
use crate::Result;
use crate::centred::overflow;
use crate::kernel::Matrix;
use crate::kernel::parallel::run_now;
use crate::kernel::vector::{add_scaled, dot, squared_distance};
use crate::model::response::Response;
use crate::table::Outcome;

/// Points that differ by under this share of their length can use one Hessian.
const NEAR: f64 = 0.15;

/// The mean loss plus penalty × ‖weights‖² / 2, at each of some penalties.
pub(in crate::model) struct Problem<'a> {
    pub shape: Shape,
    pub source: Source,
    pub response: &'a Response,
    /// They descend. If one is 0, the design must have no codes.
    pub penalties: &'a [f64],
    /// The penalty on the free directions.
    pub restraint: f64,
}

pub(in crate::model) struct Solution {
    /// A row for each score.
    pub weights: Matrix,
    pub converged: bool,
}

/// Where a descent's next preconditioner comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Renewal {
    None,
    /// The Hessian that the query at this position asks for.
    From(usize),
    Constant,
}

impl Problem<'_> {
    fn costs(&self) -> Costs {
        Costs::new(&self.shape, self.response.intercepts().len(), self.source, self.penalties.contains(&0.0))
    }

    /// How many numbers the solver holds at most, with the design if that is in memory.
    pub fn numbers(&self) -> f64 {
        let costs = self.costs();
        let at_once = costs.at_once().min(self.penalties.len());
        let vectors = at_once * (2 * MEMORY + 10) + self.penalties.len();
        // A Hessian has a factor, and in chunks, a few parts that are being added up.
        let (design, copies) = match self.source {
            Source::Memory => (self.shape.cells(), 2.0),
            Source::Chunks => (0.0, 6.0),
        };
        let weights = self.response.intercepts().len() as f64 * self.shape.width() as f64;
        design + vectors as f64 * weights + copies * costs.size * costs.most_hessians.min(at_once) as f64
    }

    pub fn solve_in_memory(&self, design: &Design<'_>, outcome: &Outcome) -> Result<Vec<Solution>> {
        let loss = self.response.loss(outcome);
        run_now(self.solve(async |queries| Ok(design.derivatives(&*loss, &queries))))
    }

    /// `pass` answers queries over all the training rows.
    pub async fn solve(
        &self,
        pass: impl AsyncFn(Vec<Query>) -> Result<Vec<Derivatives>>,
    ) -> Result<Vec<Solution>> {
        let costs = self.costs();
        let mut descents: Vec<Descent> = Vec::new();
        let mut first_objective = None;
        let mut flat = None;
        // A quadratic loss has one Hessian, which serves every penalty.
        let mut constant: Option<Hessian> = None;
        let mut dbg = [0usize; 4];
        loop {
            let ended = descents.iter().filter(|descent| descent.converged.is_some()).count();
            while descents.len() < self.penalties.len().min(ended + costs.at_once()) {
                descents.push(self.next_descent(&descents));
            }
            let mut running: Vec<_> =
                descents.iter_mut().filter(|descent| descent.converged.is_none()).collect();
            if running.is_empty() {
                break;
            }
            let (mut queries, renewals) = self.plan(&running, &costs, constant.is_some());
            let wants_flat = first_objective.is_none() && self.penalties.contains(&0.0);
            if wants_flat {
                queries[0].hessian = Some(costs.form);
            }
            dbg[0] += 1;
            dbg[1] += queries.len();
            dbg[2] += queries.iter().filter(|q| q.hessian == Some(Form::Diagonal)).count();
            dbg[3] += queries.iter().filter(|q| q.hessian == Some(costs.form)).count();
            let mut answers = pass(queries).await?;
            // At the start every row counts, so a direction that is flat there is flat everywhere.
            if let Some(hessian) = answers[0].hessian.as_ref().filter(|_| wants_flat) {
                flat = Some(hessian.flat_directions(self.shape.width()).ok_or_else(overflow)?);
            }
            let first_objective = *first_objective.get_or_insert(answers[0].value);
            let context = Context { costs: &costs, first_objective, flat: flat.as_ref() };
            for ((descent, answer), renewal) in running.iter_mut().zip(&answers).zip(renewals) {
                let hessian = match renewal {
                    Renewal::None => None,
                    Renewal::From(query) => answers[query].hessian.as_ref(),
                    Renewal::Constant => constant.as_ref(),
                };
                descent.advance(answer, hessian, &context).ok_or_else(overflow)?;
            }
            if self.response.is_quadratic() && constant.is_none() {
                constant = answers
                    .iter_mut()
                    .find_map(|answer| answer.hessian.take_if(|hessian| hessian.form == costs.form));
            }
        }
        if std::env::var("FWDBG").is_ok() {
            eprintln!(
                "passes {} evals {} diag {} exact {} at_once {} {:?}",
                dbg[0],
                dbg[1],
                dbg[2],
                dbg[3],
                costs.at_once(),
                self.shape
            );
        }
        let solution = |descent: Descent| Solution {
            converged: descent.converged == Some(true),
            weights: descent.trial,
        };
        Ok(descents.into_iter().map(solution).collect())
    }

    /// It starts where the one before has got to, or if the last three have ended, further along their line.
    fn next_descent(&self, earlier: &[Descent]) -> Descent {
        let (shape, intercepts) = (&self.shape, self.response.intercepts());
        let origin = |score: usize, at: usize| if at == shape.intercept() { intercepts[score] } else { 0.0 };
        let mut start = earlier.last().map_or_else(
            || Matrix::from_fn(intercepts.len(), shape.width(), origin),
            |last| last.trial.clone(),
        );
        if let [.., first, second, third] = earlier
            && [first, second, third].iter().all(|descent| descent.converged == Some(true))
        {
            let [before, last] = [[first, second], [second, third]].map(|[from, to]| {
                to.trial
                    .cells()
                    .iter()
                    .zip(from.trial.cells())
                    .map(|(to, from)| to - from)
                    .collect::<Vec<_>>()
            });
            let growth = dot(&before, &last) / dot(&before, &before);
            add_scaled(start.cells_mut(), if growth > 0.0 { 0.9 * growth.min(3.0) } else { 0.0 }, &last);
        }
        let penalty = self.penalties[earlier.len()];
        let mut penalties = vec![penalty; shape.width()];
        penalties[shape.intercept()] = 0.0;
        penalties[shape.free_columns()].fill(self.restraint);
        Descent::new(start, penalty, penalties)
    }

    /// What to ask of the next pass, and what each descent is to do with the Hessians in it.
    fn plan(
        &self,
        running: &[&mut Descent],
        costs: &Costs,
        has_constant: bool,
    ) -> (Vec<Query>, Vec<Renewal>) {
        let query = |descent: &&mut Descent| Query { weights: descent.trial.clone(), hessian: None };
        let mut queries: Vec<Query> = running.iter().map(query).collect();
        let mut renewals = vec![Renewal::None; running.len()];
        let mut holds: Vec<bool> = running.iter().map(|descent| descent.form() == Some(costs.form)).collect();
        let iteration = costs.iteration(running.len());
        let is_quadratic = self.response.is_quadratic();
        // Each sharer must factor a Hessian, which is worth while only if that is the lesser part. Newton's
        // method, which a penalty of 0 needs, takes it at the very point.
        let shares = costs.hessian > 2.0 * costs.factoring && !self.penalties.contains(&0.0) && !has_constant;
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
            let trial = descent.trial.cells();
            let reach = if shares { NEAR * NEAR * dot(trial, trial) } else { 0.0 };
            let sharers = like_it(&|other| {
                shares && (is_quadratic || squared_distance(trial, other.trial.cells()) <= reach)
            });
            let holders = (0..running.len()).filter(|other| holds[*other] || sharers.contains(other)).count();
            let price =
                costs.factoring + if has_constant { 0.0 } else { costs.hessian / sharers.len() as f64 };
            let has_room = holders <= costs.most_hessians || descent.is_unpenalised();
            let (form, sharers) = if has_room && descent.would_gain(price, iteration, costs, is_quadratic) {
                sharers.iter().for_each(|&sharer| holds[sharer] = true);
                (costs.form, sharers)
            } else if descent.wants_diagonal(is_quadratic) {
                (Form::Diagonal, like_it(&|other| other.form().is_none() && other.trial == descent.trial))
            } else {
                continue;
            };
            if has_constant && form == costs.form {
                renewals[at] = Renewal::Constant;
            } else {
                queries[at].hessian = Some(form);
                sharers.into_iter().for_each(|sharer| renewals[sharer] = Renewal::From(at));
            }
        }
        (queries, renewals)
    }
}
