//! The fits along one path of penalties, in the features' own terms.

use super::path::{Path, Solution};
use super::rows::Rows;
use super::unpack::Unpacker;
use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::vector::dot;
use crate::learned::Learned;
use crate::model::coefficients::{Fit, predict_all};
use crate::model::free::Free;
use crate::table::{Outcome, Table, TargetKind};
use crate::warning::{Finding, Solver};

/// Fits at several penalties, on just the columns that any of them uses.
pub(in crate::model) struct Fits {
    pub columns: Vec<usize>,
    pub each: Vec<Fit>,
}

impl Fits {
    /// Fits at the descending penalties that `choose` gives for the top of the path.
    pub fn along(
        Rows { features, loss, has_intercept }: Rows,
        free: &Free,
        outcome: &Outcome,
        l1: f64,
        choose: impl FnOnce(f64) -> Vec<f64>,
    ) -> Result<Self> {
        let mut path = Path::new(&features, outcome.values().len(), free, loss, has_intercept, l1)?;
        let penalties = choose(path.top);
        let solutions = path.follow(&penalties)?;

        let unpacker = Unpacker::new(&path.solver.working, &solutions, &features, free, outcome);
        let is_survival = outcome.events().is_some();
        let fit = |(solution, penalty): (&Solution, f64)| {
            let solver = if is_survival { Solver::Cox } else { Solver::Lasso };
            let finding = match Free::finding(free.free_penalty, solution.converged, solver) {
                Some(Finding::Separated) if is_survival => Some(Finding::MonotoneLikelihood),
                finding => finding,
            };
            Fit {
                scores: unpacker.scores(solution),
                notes: Learned::default().one("penalty", penalty).noting(finding),
            }
        };
        let each = solutions.iter().zip(penalties).map(fit).collect();
        let mut fits = Self { columns: [&unpacker.columns[..], &free.columns].concat(), each };
        if is_survival && outcome.weights().is_some() {
            fits.centre(&features.table, outcome.relative_weights());
        }
        Ok(fits)
    }

    /// Makes the scores average 0 by these weights, given the features less their plain means.
    fn centre(&mut self, centred: &Table, weights: Vec<f64>) {
        let rows = weights.len();
        let sums = centred.select(&self.columns).combine_rows(&Matrix::new(1, rows, weights));
        for score in self.each.iter_mut().flat_map(|fit| &mut fit.scores) {
            score.intercept -= dot(&score.slopes, sums.cells()) / rows as f64;
        }
    }

    pub fn predict(&self, kind: &TargetKind, held_out: &Table) -> Result<Vec<Matrix>> {
        predict_all(&self.each, kind, &held_out.select(&self.columns))
    }

    /// The same fits, with a slope for each of the table's `width` columns.
    pub fn placed(self, width: usize) -> Vec<Fit> {
        let placed = |Fit { scores, notes }| Fit {
            scores: scores.into_iter().map(|score| score.placed(&self.columns, width)).collect(),
            notes,
        };
        self.each.into_iter().map(placed).collect()
    }
}
