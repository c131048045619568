//! The columns that `free=` leaves unpenalised.

use super::coefficients::Score;
use super::loss::CoxLoss;
use super::response::{Outcomes, Response};
use super::smooth::{Design, Problem, Source};
use super::{lasso, overflow};
use crate::Result;
use crate::catalog::{Kind, Setting, Settings};
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::kernel::vector::{add_scaled, dot};

use crate::survival::TieRule;
use crate::table::{Outcome, Selector, TargetKind};
use crate::warning::{Finding, Solver};

pub(super) const FREE: Setting = Setting::optional(
    "free",
    Kind::Columns,
    "columns to leave unpenalised, such as [age, sex] or [@sheet]; a text column's name covers its levels",
);

/// A direction with under this share of the largest singular value is rounding error.
const RANK_TOLERANCE: f64 = 1e-10;

/// Holds log odds that would run away at about 12, and shrinks the others by a few parts in a million.
const FREE_PENALTY: f64 = 1e-6;

pub(super) fn patterns(settings: &Settings) -> Vec<Selector> {
    settings.columns("free").unwrap_or_default().to_vec()
}

/// Free columns, restated as orthonormal directions.
///
/// With no penalty to choose among them, collinear columns (the levels of one text column) have
/// many equal solutions. Solvers fit the directions, which have one, and the slopes that follow
/// are the shortest in standard units.
pub(super) struct Free {
    /// Positions in the table, ascending.
    pub columns: Vec<usize>,
    /// A row for each direction, with a value for each training row.
    pub directions: Matrix,
    /// For each direction, the slopes on `columns` that give it.
    slopes: Matrix,
    center: Vec<f64>,
    /// A slight squared penalty on the directions, if they separate some rows' classes, as a site with
    /// only controls does. There is then no optimum without it, whatever the penalty on other columns.
    pub free_penalty: f64,
}

impl Free {
    pub fn new(patterns: &[Selector], features: &Centred, outcome: &Outcome) -> Result<Self> {
        Self::of_columns(features.table.columns().covered_by(patterns), features, outcome)
    }

    pub fn of_columns(columns: Vec<usize>, features: &Centred, outcome: &Outcome) -> Result<Self> {
        let center = columns.iter().map(|&column| features.center[column]).collect();
        let mut cells = features.table.select(&columns).to_matrix()?;
        let (rows, width) = (cells.rows(), cells.columns());
        let lengths: Vec<f64> = (0..width).map(|column| cells.view().col(column).norm_l2()).collect();
        if lengths.iter().all(|&length| length == 0.0) {
            let (directions, slopes) = (Matrix::zeros(0, rows), Matrix::zeros(0, width));
            return Ok(Self { columns, directions, slopes, center, free_penalty: 0.0 });
        }
        let per_length = |value: f64, j: usize| if lengths[j] == 0.0 { 0.0 } else { value / lengths[j] };
        cells = Matrix::from_fn(rows, width, |row, j| per_length(cells[(row, j)], j));
        let svd = cells.view().thin_svd().map_err(|_| overflow())?;
        let singular = svd.S().column_vector();
        let rank = singular.iter().take_while(|&&value| value > singular[0] * RANK_TOLERANCE).count();
        let directions = Matrix::from_fn(rank, rows, |k, row| svd.U()[(row, k)]);
        let slopes = Matrix::from_fn(rank, width, |k, j| per_length(svd.V()[(j, k)] / singular[k], j));
        let free_penalty = if separates(&directions, outcome) { FREE_PENALTY / rows as f64 } else { 0.0 };
        Ok(Self { columns, directions, slopes, center, free_penalty })
    }

    /// What to report of a fit: that its free columns needed a penalty, or else that its solver stopped short.
    pub fn finding(free_penalty: f64, converged: bool, solver: Solver) -> Option<Finding> {
        if free_penalty > 0.0 {
            Some(Finding::Separated)
        } else {
            Finding::unless_converged(converged, solver)
        }
    }

    /// Appends to a score the slopes on the free columns that these weights on the directions mean.
    pub fn extend(&self, score: Score, weights: &[f64]) -> Score {
        if self.columns.is_empty() {
            return score;
        }
        let mut slopes = vec![0.0; self.columns.len()];
        weights
            .iter()
            .enumerate()
            .for_each(|(k, &weight)| add_scaled(&mut slopes, weight, self.slopes.row(k)));
        Score {
            intercept: score.intercept - dot(&slopes, &self.center),
            slopes: [&score.slopes[..], &slopes].concat().into(),
            ..score
        }
    }
}

/// Whether a logistic or Cox model of these directions alone has no optimum.
fn separates(directions: &Matrix, outcome: &Outcome) -> bool {
    match outcome.kind() {
        TargetKind::Numbers => return false,
        TargetKind::Classes(_) => {}
        TargetKind::Survival(_) => {
            return !lasso::has_optimum(Box::new(CoxLoss::new(outcome, TieRule::Efron)), directions);
        }
    }
    let design = Design::of_directions(directions);
    let response = &Response::new(&Outcomes::new(outcome), false);
    let shape = design.shape.clone();
    let problem = Problem {
        shape,
        source: Source::Memory,
        response,
        penalties: &[0.0],
        variance: 1.0,
        free_penalty: 0.0,
    };
    !problem.solve_in_memory(&design, outcome).is_ok_and(|solutions| solutions[0].converged)
}
