//! Running the descents of a path side by side.

use super::costs::{Costs, Source};
use super::derivatives::{Derivatives, Query};
use super::descent::{Context, Descent};
use super::design::Design;
use super::lbfgs::MEMORY;
use super::plan::Planner;
use super::shape::Shape;
use super::start::{ORDER, extrapolated};
use crate::Result;
use crate::centred::overflow;
use crate::kernel::Matrix;
use crate::kernel::parallel::run_now;
use crate::model::response::Response;
use crate::table::Outcome;

/// A penalty under this share of a column's variance holds its weight back no more than rounding does.
const WEAK: f64 = 1e-10;

/// The mean loss plus penalty × ‖weights‖² / 2, at each of some penalties.
pub(in crate::model) struct Problem<'a> {
    pub shape: Shape,
    pub source: Source,
    pub response: &'a Response,
    /// They descend. If one is 0, the design must have no codes.
    pub penalties: &'a [f64],
    /// The variance of a typical column.
    pub variance: f64,
    /// The penalty on the free directions.
    pub free_penalty: f64,
}

pub(in crate::model) struct Solution {
    /// A row for each score.
    pub weights: Matrix,
    pub converged: bool,
}

impl Problem<'_> {
    fn costs(&self) -> Costs {
        Costs::new(&self.shape, self.response.intercepts().len(), self.source, self.has_weak_penalty())
    }

    fn is_weak(&self, penalty: f64) -> bool {
        penalty <= WEAK * self.variance
    }

    fn has_weak_penalty(&self) -> bool {
        self.penalties.iter().any(|&penalty| self.is_weak(penalty))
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
        design
            + vectors as f64 * weights
            + costs.size
                * (copies * costs.most_hessians.min(at_once) as f64 + costs.most_hessians.min(1) as f64)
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
        let mut planner = Planner::new(&costs, self.response.is_quadratic(), self.has_weak_penalty());
        let mut descents: Vec<Descent> = Vec::new();
        let mut context: Option<Context<'_>> = None;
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
            let (mut queries, renewals) =
                planner.plan(&running, context.as_ref().map(|context| &context.squares[..]));
            if self.penalties.contains(&0.0) && context.is_none() {
                queries[0].hessian = Some(costs.form);
            }
            let points = queries.iter().map(|query| query.weights.clone()).collect();
            let answers = pass(queries).await?;
            let context = match &context {
                Some(context) => context,
                None => context.insert(self.context(&costs, &answers[0])?),
            };
            for ((descent, answer), renewal) in running.iter_mut().zip(&answers).zip(renewals) {
                descent.advance(answer, planner.hessian(renewal, &answers), context).ok_or_else(overflow)?;
            }
            planner.keep(answers, points);
        }
        let solution = |descent: Descent| Solution {
            converged: descent.converged == Some(true),
            weights: descent.trial,
        };
        Ok(descents.into_iter().map(solution).collect())
    }

    /// From the derivatives at the start. Every row counts there, so a direction that is flat is flat everywhere.
    fn context<'a>(&self, costs: &'a Costs, first: &Derivatives) -> Result<Context<'a>> {
        let Self { shape, response, penalties, .. } = self;
        let hessian = first.hessian.as_ref().ok_or_else(overflow)?;
        let flat =
            penalties.contains(&0.0).then(|| hessian.flat_directions(shape.width()).ok_or_else(overflow));
        Ok(Context {
            costs,
            rows: shape.rows,
            is_quadratic: response.is_quadratic(),
            first_objective: first.value,
            squares: (0..shape.width())
                .map(|at| hessian.diagonal(at) / hessian.diagonal(shape.intercept()))
                .collect(),
            flat: flat.transpose()?,
        })
    }

    /// It starts where the one before has got to, or if the last few have ended, further along the path.
    fn next_descent(&self, earlier: &[Descent]) -> Descent {
        let (shape, intercepts) = (&self.shape, self.response.intercepts());
        let penalty = self.penalties[earlier.len()];
        let each_weight = |penalty: f64, free_penalty: f64| {
            let mut all = vec![penalty; shape.width()];
            all[shape.intercept()] = 0.0;
            all[shape.free_columns()].fill(free_penalty);
            all
        };
        let solved =
            earlier.iter().rev().take(ORDER).take_while(|descent| descent.converged == Some(true)).count();
        let solutions = earlier.iter().map(|descent| &descent.trial).zip(self.penalties.iter().copied());
        let solutions: Vec<_> = solutions.skip(earlier.len() - solved).collect();
        let origin = |score: usize, at: usize| if at == shape.intercept() { intercepts[score] } else { 0.0 };
        let start = extrapolated(&solutions, penalty, &each_weight(1.0, 0.0))
            .or_else(|| Some(earlier.last()?.trial.clone()))
            .unwrap_or_else(|| Matrix::from_fn(intercepts.len(), shape.width(), origin));
        Descent::new(start, penalty, self.is_weak(penalty), each_weight(penalty, self.free_penalty))
    }
}
