//! Running the descents of a path side by side.

use super::costs::{Costs, Source};
use super::derivatives::{Derivatives, Query};
use super::descent::{Context, Descent};
use super::design::Design;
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
            let (mut queries, makers) = self.plan(&running, &costs);
            let wants_flat = first_objective.is_none() && self.penalties.contains(&0.0);
            if wants_flat {
                queries[0].hessian = Some(costs.form);
            }
            let answers = pass(queries).await?;
            // At the start every row counts, so a direction that is flat there is flat everywhere.
            if let Some(hessian) = answers[0].hessian.as_ref().filter(|_| wants_flat) {
                flat = Some(hessian.flat_directions(self.shape.width()).ok_or_else(overflow)?);
            }
            let first_objective = *first_objective.get_or_insert(answers[0].value);
            let context = Context { costs: &costs, first_objective, flat: flat.as_ref() };
            for ((descent, answer), maker) in running.iter_mut().zip(&answers).zip(makers) {
                let hessian = maker.and_then(|maker| answers[maker].hessian.as_ref());
                descent.advance(answer, hessian, &context).ok_or_else(overflow)?;
            }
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

    /// What to ask of the next pass. For each descent that is to get a Hessian, it gives the query that makes it.
    fn plan(&self, running: &[&mut Descent], costs: &Costs) -> (Vec<Query>, Vec<Option<usize>>) {
        let mut queries: Vec<Query> =
            running.iter().map(|descent| Query { weights: descent.trial.clone(), hessian: None }).collect();
        let mut makers = vec![None; running.len()];
        let mut holds: Vec<bool> = running.iter().map(|descent| descent.form() == Some(costs.form)).collect();
        let iteration = costs.iteration(running.len());
        for (at, descent) in running.iter().enumerate() {
            if makers[at].is_some() {
                continue;
            }
            let others = |is_like: &dyn Fn(&Descent) -> bool| {
                (0..running.len())
                    .filter(|&other| makers[other].is_none() && is_like(running[other]))
                    .collect::<Vec<_>>()
            };
            let trial = descent.trial.cells();
            let reach = NEAR * NEAR * dot(trial, trial);
            let is_near = |other: &Descent| {
                self.response.is_quadratic() || squared_distance(trial, other.trial.cells()) <= reach
            };
            // Each sharer must factor it, which is worth while only if that is the lesser part. Newton's
            // method, which a penalty of 0 needs, takes the Hessian at the very point.
            let shares = costs.hessian > 2.0 * costs.factoring && !self.penalties.contains(&0.0);
            let sharers = if shares { others(&is_near) } else { vec![at] };
            let holders = (0..running.len()).filter(|other| holds[*other] || sharers.contains(other)).count();
            let price = costs.hessian / sharers.len().max(1) as f64 + costs.factoring;
            let has_room = holders <= costs.most_hessians || descent.is_unpenalised();
            let (form, sharers) =
                if has_room && descent.would_gain(price, iteration, costs, self.response.is_quadratic()) {
                    sharers.iter().for_each(|&sharer| holds[sharer] = true);
                    (costs.form, sharers)
                } else if descent.wants_diagonal() {
                    (Form::Diagonal, others(&|other| other.wants_diagonal() && other.trial == descent.trial))
                } else {
                    continue;
                };
            queries[at].hessian = Some(form);
            sharers.into_iter().chain([at]).for_each(|sharer| makers[sharer] = Some(at));
        }
        (queries, makers)
    }
}
