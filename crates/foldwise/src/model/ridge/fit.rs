//! Fitting ridge in memory, by the method that suits the training rows' shape.

use super::basis::Basis;
use super::{squares, survival};
use crate::Result;
use crate::centred::overflow;
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::memory::Reservation;
use crate::model::coefficients::{Fit, Score};
use crate::model::free::Free;
use crate::model::linear;
use crate::model::response::{Outcomes, Response};
use crate::model::smooth::{Problem, Solution, Source};
use crate::summary::quantiles_of;
use crate::survival::TieRule;
use crate::table::Selector;
use crate::table::{Outcome, Table, TargetKind};
use crate::training::Training;
use crate::warning::{Finding, Solver};

/// What is asked of a fit, but for its penalties.
pub(super) struct Options {
    pub free: Vec<Selector>,
    pub balance: bool,
    pub ties: Option<TieRule>,
}

impl Options {
    /// Fits at the descending penalties that `choose` gives for the features' summed variance.
    pub fn fit(&self, training: &Training, choose: impl Fn(f64) -> Vec<f64>) -> Result<Vec<Fit>> {
        let choose =
            |variance: f64| (10.0 * variance).is_finite().then(|| choose(variance)).ok_or_else(overflow);
        let outcome = training.outcome()?;
        if outcome.events().is_some() {
            return survival::fit(training, &self.free, self.ties.unwrap_or_default(), choose);
        }
        let nominal = choose(1.0)?;
        // With no penalty, the closed form would lose twice the digits, and could have many solutions.
        let is_numeric = *outcome.kind() == TargetKind::Numbers;
        let penalised = nominal.iter().take_while(|&&penalty| penalty > 0.0 || !is_numeric).count();
        let mut fits = Vec::new();
        if penalised > 0 {
            fits = self.fit_penalised(training, !nominal[..penalised].contains(&0.0), |variance| {
                Ok(choose(variance)?[..penalised].to_vec())
            })?;
        }
        while fits.len() < nominal.len() {
            fits.push(fit(vec![linear::solve(training, true)?], 0.0, None));
        }
        Ok(fits)
    }

    fn fit_penalised(
        &self,
        training: &Training,
        keeps_codes: bool,
        choose: impl Fn(f64) -> Result<Vec<f64>>,
    ) -> Result<Vec<Fit>> {
        let (table, outcome) = (training.table(), training.outcome()?);
        let width = table.width() as f64;
        let reserve_closed_form = || reserve(table, 2.0 * width * width, 2.0 * width * width);
        if let Some(products) = self.free.is_empty().then(|| training.shared_products()).flatten() {
            let _memory = reserve_closed_form()?;
            let squares: f64 = (0..table.width()).map(|j| products.sums[(j, j)]).sum();
            let penalties = choose(squares / (products.rows - 1.0))?;
            return Ok(exact(squares::path_from(&products, &penalties)?, &penalties));
        }
        let basis = Basis::new(training, &self.free, keeps_codes)?;
        let penalties = choose(basis.penalised.variance())?;
        let shape = basis.shape();
        let is_plain = basis.free.columns.is_empty() && shape.levels.is_empty() && !shape.is_triangular;
        if is_plain && *outcome.kind() == TargetKind::Numbers && outcome.weights().is_none() {
            let _memory = reserve_closed_form()?;
            return Ok(exact(squares::path(&basis.penalised, outcome.values(), &penalties)?, &penalties));
        }
        self.descend(&basis, outcome, &penalties)
    }

    fn descend(&self, basis: &Basis, outcome: &Outcome, penalties: &[f64]) -> Result<Vec<Fit>> {
        let response = &Response::new(&Outcomes::new(outcome), self.balance);
        let free_penalty = basis.free.free_penalty;
        let variance = typical_variance(basis.penalised.sds.clone());
        let mut problem = Problem {
            shape: basis.shape(),
            source: Source::Memory,
            response,
            penalties,
            variance,
            free_penalty,
        };
        let table = &basis.penalised.table;
        let gram = if problem.shape.is_triangular { (table.rows() as f64).powi(2) } else { 0.0 };
        let scores = penalties.len() * response.intercepts().len();
        let slopes = scores as f64 * table.width() as f64;
        let _memory = reserve(table, problem.numbers() + gram + slopes, gram + 2.0 * slopes)?;

        let coordinates = basis.coordinates()?;
        let (design, outcome) = basis.design(&coordinates, outcome);
        problem.shape = design.shape.clone();
        let solutions = problem.solve_in_memory(&design, &outcome)?;
        drop(design);

        let cells = solutions.iter().flat_map(|solution| solution.weights.cells()).copied().collect();
        let weights = Matrix::new(scores, problem.shape.width(), cells);
        Ok(fits(&problem, &solutions, basis.scores(&coordinates, &problem.shape, &weights)))
    }
}

/// The median variance of the columns with these `sds`, or 0 if there are none.
pub(in crate::model) fn typical_variance(mut sds: Vec<f64>) -> f64 {
    quantiles_of(&mut sds, &[0.5])[0].powi(2).max(0.0)
}

/// From a problem's solutions, and all their `scores` in turn.
pub(in crate::model) fn fits(problem: &Problem<'_>, solutions: &[Solution], scores: Vec<Score>) -> Vec<Fit> {
    let mut scores = scores.into_iter();
    let at_penalty = |(solution, &penalty): (&Solution, &f64)| {
        let own = (0..solution.weights.rows()).zip(&mut scores);
        let own = own.map(|(position, score)| problem.response.restore(position, score));
        fit(own.collect(), penalty, Free::finding(problem.free_penalty, solution.converged, Solver::Ridge))
    };
    solutions.iter().zip(problem.penalties).map(at_penalty).collect()
}

/// From the one score of a closed form at each penalty.
pub(in crate::model) fn exact(scores: Vec<Score>, penalties: &[f64]) -> Vec<Fit> {
    scores.into_iter().zip(penalties).map(|(score, &penalty)| fit(vec![score], penalty, None)).collect()
}

fn fit(scores: Vec<Score>, penalty: f64, finding: Option<Finding>) -> Fit {
    Fit { scores, notes: Learned::default().one("penalty", penalty).noting(finding) }
}

fn reserve(table: &Table, numbers: f64, scratch: f64) -> Result<Reservation> {
    Ok(table.reserve_for("the solver", numbers, "use fewer features or classes")?.with_scratch(scratch))
}
