//! The descent at one penalty. It names a point, is told the derivatives there, and names the next.

use super::costs::Costs;
use super::derivatives::Derivatives;
use super::hessian::{Hessian, Preconditioner};
use super::lbfgs::History;
use super::shape::Form;
use crate::kernel::Matrix;
use crate::kernel::vector::{add_scaled, all_finite, dot};
use crate::model::classes::{RUNAWAY, TRUSTED};

const MOST_PASSES: usize = 10_000;
/// A penalty λ keeps the weights within ‖gradient‖ / λ of the optimum. The descent ends when that is this share
/// of their length.
const ACCURACY: f64 = 1e-11;
/// It also ends when the next step would leave a squared Newton decrement of this share of the first objective.
/// That is about what rounding the weights leaves.
const ROUNDING: f64 = 1e-30;
/// Under this share of the objective, a decrement that has stopped falling is rounding error too.
const NEGLIGIBLE: f64 = 1e-14;
/// A loss this small, with nothing to hold the weights back, has no minimum: the classes are separated.
const SEPARATED: f64 = 1e-10;

pub(super) struct Descent {
    /// Where the derivatives are wanted next. Once the descent has ended, this is the solution.
    pub trial: Matrix,
    /// Whether it reached the optimum, once it has ended.
    pub converged: Option<bool>,
    /// Whether the penalty is so weak that there may be no optimum to be found.
    pub is_weak: bool,
    penalty: f64,
    /// The penalty on each of a score's weights.
    penalties: Vec<f64>,
    here: Option<Point>,
    /// The trial point is this share of this step from here.
    line: (f64, Vec<f64>),
    history: History,
    preconditioner: Option<Preconditioner>,
    progress: Progress,
}

struct Point {
    weights: Vec<f64>,
    objective: f64,
    gradient: Vec<f64>,
}

#[derive(Default)]
struct Progress {
    passes: usize,
    /// Each step's squared Newton decrement, as estimated: twice the fall in the objective that it predicts.
    decrements: Vec<f64>,
    /// The step with the least of them.
    best: usize,
    /// The first step that had the present preconditioner.
    renewed: usize,
    /// The decrement at which the descent is expected to end.
    goal: f64,
}

/// What all the descents of a path have in common.
pub(super) struct Context<'a> {
    pub costs: &'a Costs,
    pub rows: usize,
    pub is_quadratic: bool,
    pub first_objective: f64,
    /// Each coordinate's mean square.
    pub squares: Vec<f64>,
    /// With a penalty of 0, it curves the directions in which the loss is flat.
    pub flat: Option<Matrix>,
}

/// About the mean square of the change in a row's scores, summed over them, for these `changes` in the weights.
pub(super) fn mean_square(changes: impl Iterator<Item = f64>, squares: &[f64]) -> f64 {
    changes.zip(squares.iter().cycle()).map(|(change, square)| change * change * square).sum()
}

impl Descent {
    pub fn new(start: Matrix, penalty: f64, is_weak: bool, penalties: Vec<f64>) -> Self {
        Self {
            trial: start,
            converged: None,
            is_weak,
            penalty,
            penalties,
            here: None,
            line: (0.0, Vec::new()),
            history: History::default(),
            preconditioner: None,
            progress: Progress::default(),
        }
    }

    /// That of its preconditioner, if it has one.
    pub fn form(&self) -> Option<Form> {
        self.preconditioner.as_ref().map(|preconditioner| preconditioner.form)
    }

    /// Takes the derivatives at the trial point, and a Hessian from there or nearby if one was made. `None` on
    /// overflow.
    pub fn advance(
        &mut self,
        answer: &Derivatives,
        hessian: Option<&Hessian>,
        context: &Context<'_>,
    ) -> Option<()> {
        let point = self.penalised(answer);
        let is_finite = point.objective.is_finite() && all_finite(&point.gradient);
        self.progress.passes += 1;
        match self.here.take() {
            None => is_finite.then_some(())?,
            Some(here) if is_finite && self.is_enough(&here, point.objective) => {
                let less =
                    |new: &[f64], old: &[f64]| new.iter().zip(old).map(|(new, old)| new - old).collect();
                self.history.push(less(&point.weights, &here.weights), less(&point.gradient, &here.gradient));
            }
            Some(here) => {
                self.backtrack(here, point.objective);
                return Some(());
            }
        }
        if let Some(hessian) = hessian {
            // The old factor goes first, so that two are never held.
            self.preconditioner = None;
            let flat = context.flat.as_ref().filter(|_| self.penalty == 0.0);
            self.preconditioner = Some(hessian.factor(&self.penalties, flat)?);
            if hessian.form != Form::Diagonal {
                self.history = History::default();
                self.progress.renewed = self.progress.decrements.len();
            }
        }
        let step = self.history.step(&point.gradient, self.preconditioner.as_ref()?);
        let decrement = -dot(&point.gradient, &step);
        decrement.is_finite().then_some(())?;
        self.progress.record(decrement.abs());

        let is_newton = context.costs.is_complete
            && answer.hessian.as_ref().is_some_and(|own| own.form != Form::Diagonal);
        let verdict = self.verdict(&point, &step, answer.value, is_newton, context);
        self.line = (1.0, step);
        self.aim(point);
        verdict.inspect(|&converged| self.end(converged));
        Some(())
    }

    fn penalised(&self, answer: &Derivatives) -> Point {
        let weights = self.trial.cells().to_vec();
        let mut gradient = weights.clone();
        for score in gradient.chunks_mut(self.penalties.len()) {
            score.iter_mut().zip(&self.penalties).for_each(|(weight, penalty)| *weight *= penalty);
        }
        let objective = answer.value + dot(&weights, &gradient) / 2.0;
        add_scaled(&mut gradient, 1.0, &answer.gradient);
        Point { weights, objective, gradient }
    }

    /// Armijo's rule.
    fn is_enough(&self, here: &Point, objective: f64) -> bool {
        let fall = self.line.0 * self.progress.last();
        let is_lost_in_rounding =
            fall <= TRUSTED * here.objective && objective <= here.objective * (1.0 + TRUSTED);
        is_lost_in_rounding || objective <= here.objective - 1e-4 * fall
    }

    /// Shortens the step, to the minimum of the parabola through what is known.
    fn backtrack(&mut self, here: Point, objective: f64) {
        let fall = self.line.0 * self.progress.last();
        let share = fall / (2.0 * (objective - here.objective + fall));
        self.line.0 *= if share > 0.1 { share.min(0.5) } else { 0.1 };
        if self.line.0 < 1e-15 {
            let converged = self.progress.last() <= NEGLIGIBLE * here.objective;
            self.line.0 = 0.0;
            self.aim(here);
            return self.end(converged);
        }
        self.aim(here);
    }

    fn aim(&mut self, from: Point) {
        self.trial.cells_mut().copy_from_slice(&from.weights);
        add_scaled(self.trial.cells_mut(), self.line.0, &self.line.1);
        self.here = Some(from);
    }

    fn end(&mut self, converged: bool) {
        let solution = std::mem::take(&mut self.trial);
        *self = Self {
            converged: Some(converged),
            ..Self::new(solution, self.penalty, self.is_weak, Vec::new())
        };
    }

    /// If this `step` is to be the last, whether it reaches the optimum.
    fn verdict(
        &mut self,
        point: &Point,
        step: &[f64],
        loss: f64,
        is_newton: bool,
        context: &Context<'_>,
    ) -> Option<bool> {
        if !context.is_quadratic && loss < SEPARATED && point.objective < 1.001 * loss {
            return Some(false);
        }
        let decrement = self.progress.last();
        let is_negligible = decrement <= NEGLIGIBLE * point.objective;
        // At an optimum, a step that gains nothing moves nothing. Towards one at infinity, it still moves some row.
        let is_still = || {
            context.is_quadratic
                || mean_square(step.iter().copied(), &context.squares) * (context.rows as f64)
                    < RUNAWAY * RUNAWAY
        };
        if self.is_weak && is_newton && is_negligible {
            return Some(is_still());
        }
        let sought = ACCURACY.powi(2) * 2.0 * (point.objective - loss) * self.penalty;
        let excess = dot(&point.gradient, &point.gradient) / sought;
        let floor = ROUNDING * context.first_objective;
        self.progress.goal = (decrement / excess).min(ACCURACY.powi(2) * point.objective).max(floor);
        // Newton's method squares the ratio of successive decrements. A hundredfold margin covers chance.
        let next = 100.0 * decrement * self.progress.ratio().powi(if is_newton { 2 } else { 1 });
        // The poorer the preconditioner, the longer a descent can go without a new best and yet be under way.
        let idle_steps = match self.form() {
            Some(Form::Diagonal) => 200,
            _ if context.costs.is_complete && self.is_preconditioned_near(point.objective) => 2,
            _ => 30,
        };
        let has_stalled =
            self.progress.decrements.len() > self.progress.best.max(self.progress.renewed) + idle_steps;
        if decrement <= self.progress.goal || (is_negligible && (has_stalled || next <= floor)) {
            return Some(is_still());
        }
        (self.progress.passes >= MOST_PASSES).then(|| is_negligible && is_still())
    }

    /// Whether the Hessian was made so near the optimum that another would be the same.
    fn is_preconditioned_near(&self, objective: f64) -> bool {
        self.form() != Some(Form::Diagonal)
            && self.progress.decrements[self.progress.renewed] <= TRUSTED * objective
    }

    /// Whether a Hessian in the best form, at this `price`, is likely to repay it. Without one, each `iteration`
    /// costs as much as it does now.
    pub fn would_gain(&self, price: f64, iteration: f64, costs: &Costs, is_quadratic: bool) -> bool {
        let Some(here) = &self.here else { return false };
        let steps = (self.progress.decrements.len() - self.progress.renewed) as f64;
        // The first steps are slow whatever the preconditioner, so some of the price is spent on steps first.
        let (now, least_spent) = match self.form() {
            Some(Form::Diagonal) => (iteration, price / 3.0),
            _ => (iteration + costs.solving, price / if costs.is_complete { 3.0 } else { 1.0 }),
        };
        if steps < 3.0 || steps * now < least_spent || self.is_preconditioned_near(here.objective) {
            return false;
        }
        let steps_after = match (is_quadratic, costs.is_complete) {
            (true, _) => 2.0,
            (false, true) => 5.0,
            (false, false) => 25.0,
        };
        self.progress.steps_left() * now > price + steps_after * (iteration + costs.solving)
    }

    /// Whether a new diagonal is due. Diagonals are cheap, and change only while the weights are moving.
    pub fn wants_diagonal(&self, is_quadratic: bool) -> bool {
        let Some(here) = &self.here else { return true };
        let steps = self.progress.decrements.len();
        let is_moving = !is_quadratic && self.progress.last() > 1e-5 * here.objective;
        self.form() == Some(Form::Diagonal) && steps >= 2 && steps.is_power_of_two() && is_moving
    }
}

impl Progress {
    fn record(&mut self, decrement: f64) {
        self.decrements.push(decrement);
        if decrement < self.decrements[self.best] {
            self.best = self.decrements.len() - 1;
        }
    }

    fn last(&self) -> f64 {
        self.decrements.last().copied().unwrap_or(f64::NAN)
    }

    /// Of the last decrement to the one before.
    fn ratio(&self) -> f64 {
        if let [.., before, last] = self.decrements[..] { last / before } else { 1.0 }
    }

    /// How many more steps the goal would take, at the rate of the later half of those with this preconditioner.
    fn steps_left(&self) -> f64 {
        let recent = &self.decrements[self.renewed..];
        let span = (recent.len() / 2).max(2).min(recent.len() - 1);
        let rate = (recent[recent.len() - 1 - span] / self.last()).ln() / span as f64;
        (self.last() / self.goal).ln() / rate.max(1e-2)
    }
}
