//! Following the solution down a path of penalties, reading the table as seldom as possible.
//!
//! Several penalties are solved on a working set of the likeliest columns. One matrix product then
//! gives every other column's correlation with the residuals at all of them, and a solution stands only if none
//! exceeds its penalty. So screening changes the cost and never the answer.

use super::column::Column;
use super::solver::{Solver, TIE};
use super::working::{Penalty, Term};
use crate::Result;
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::kernel::vector::all_finite;
use crate::memory::Reservation;
use crate::model::free::Free;
use crate::model::loss::Loss;
use crate::model::overflow;
use crate::table::Sparse;

/// The columns that join the working set at each check.
const SCREENED: usize = 600;
/// The penalties between checks.
const BATCH: usize = 25;
/// No penalty is under this share of the one before, so that each solution starts near the next.
const STRIDE: f64 = 0.7;
/// Below this share of the top, the solution has all but stopped moving.
const LOWEST_STOP: f64 = 1e-6;
/// The top of the path is infinite with no absolute penalty, so `l1` counts as at least this.
const LEAST_L1: f64 = 1e-3;

pub(super) struct Solution {
    pub weights: Vec<(Term, f64)>,
    pub converged: bool,
}

pub(super) struct Path<'a> {
    features: &'a Centred,
    sparse: Option<Sparse>,
    l1: f64,
    pub solver: Solver,
    /// The columns that are neither free nor in the working set.
    outside: Vec<usize>,
    /// The smallest penalty that zeroes every penalised coefficient.
    pub top: f64,
    /// For the working set, and for a batch's correlations.
    memory: Reservation,
}

impl<'a> Path<'a> {
    /// Starts at the top. The first working columns are the free directions, and any intercept.
    pub fn new(
        features: &'a Centred,
        free: &Free,
        loss: Box<dyn Loss>,
        has_intercept: bool,
        l1: f64,
    ) -> Result<Self> {
        let mut unpenalised: Vec<_> =
            (0..free.directions.rows()).map(|k| free.directions.row(k).to_vec()).collect();
        if has_intercept {
            unpenalised.push(vec![1.0; features.table.rows()]);
        }
        let mut solver = Solver::new(loss, unpenalised, free.restraint);
        solver.solve(Penalty { absolute: 0.0, squared: 0.0 }, 0.0).ok_or_else(overflow)?;
        let outside =
            (0..features.table.width()).filter(|column| free.columns.binary_search(column).is_err());
        let mut path = Self {
            features,
            sparse: features.table.sparse(),
            l1,
            solver,
            outside: outside.collect(),
            top: 0.0,
            memory: Reservation::default(),
        };
        let correlations =
            path.correlations_outside(std::slice::from_ref(&path.solver.local.residuals))?.remove(0);
        path.top = correlations.iter().copied().fold(0.0, f64::max) / l1.max(LEAST_L1);
        path.widen(&correlations, f64::INFINITY)?;
        Ok(path)
    }

    /// The solution at each of these descending penalties.
    pub fn follow(&mut self, penalties: &[f64]) -> Result<Vec<Solution>> {
        let stops = self.stops(penalties);
        let mut solutions: Vec<Solution> = Vec::new();
        while solutions.len() < stops.len() {
            let batch = solutions.len()..stops.len().min(solutions.len() + BATCH);
            let mut residuals = Vec::new();
            for stop in batch.clone() {
                let (penalty, before) =
                    (stops[stop].0, stop.checked_sub(1).map_or(self.top, |last| stops[last].0));
                // The sequential strong rule of Tibshirani and others.
                let likely = (2.0 * penalty - before) * self.l1;
                let penalty = Penalty { absolute: penalty * self.l1, squared: penalty * (1.0 - self.l1) };
                let converged = self.solver.solve(penalty, likely).ok_or_else(overflow)?;
                solutions.push(Solution { weights: self.solver.solution(), converged });
                residuals.extend((!self.outside.is_empty()).then(|| self.solver.local.residuals.clone()));
            }
            let limits: Vec<f64> =
                stops[batch.clone()].iter().map(|(penalty, _)| penalty * self.l1).collect();
            if let Some(wrong) = self.check(&residuals, &limits)? {
                self.solver.restore(&solutions[batch.start + wrong].weights);
                solutions.truncate(batch.start + wrong);
            }
        }
        Ok(solutions
            .into_iter()
            .zip(stops)
            .filter_map(|(solution, (_, wanted))| wanted.then_some(solution))
            .collect())
    }

    /// The penalties to solve at, and whether each was asked for or is only on the way.
    fn stops(&self, penalties: &[f64]) -> Vec<(f64, bool)> {
        let (mut stops, mut last) = (Vec::new(), self.top);
        for &penalty in penalties {
            while self.l1 > 0.0 && last * STRIDE > penalty.max(self.top * LOWEST_STOP).max(f64::MIN_POSITIVE)
            {
                last *= STRIDE;
                stops.push((last, false));
            }
            stops.push((penalty, true));
            last = last.min(penalty);
        }
        stops
    }

    /// The first of these solutions at which the correlation of a column outside passes its limit. Such
    /// columns join the working set, and so do those that came nearest.
    fn check(&mut self, residuals: &[Matrix], limits: &[f64]) -> Result<Option<usize>> {
        if self.outside.is_empty() {
            return Ok(None);
        }
        let (mut nearness, mut wrong) = (vec![0.0_f64; self.outside.len()], None);
        for (position, (correlations, limit)) in
            self.correlations_outside(residuals)?.iter().zip(limits).enumerate()
        {
            let limit = limit.max(f64::MIN_POSITIVE) * (1.0 + TIE);
            nearness
                .iter_mut()
                .zip(correlations)
                .for_each(|(nearness, correlation)| *nearness = nearness.max(correlation / limit));
            wrong = wrong
                .or(correlations.iter().any(|correlation| correlation / limit >= 1.0).then_some(position));
        }
        self.widen(&nearness, 1.0)?;
        Ok(wrong)
    }

    /// For each residual, the largest correlation of each column outside.
    fn correlations_outside(&self, residuals: &[Matrix]) -> Result<Vec<Vec<f64>>> {
        let (scores, rows) = self.solver.working.shape();
        let cells = residuals.iter().flat_map(Matrix::cells).copied().collect();
        let correlations =
            self.features.table.combine_rows(&Matrix::new(residuals.len() * scores, rows, cells));
        let largest = |residual: usize| {
            let mut most = vec![0.0_f64; self.outside.len()];
            for correlations in (0..scores).map(|score| correlations.row(residual * scores + score)) {
                most.iter_mut()
                    .zip(&self.outside)
                    .for_each(|(most, &j)| *most = most.max(correlations[j].abs()));
            }
            most
        };
        all_finite(correlations.cells())
            .then(|| (0..residuals.len()).map(largest).collect())
            .ok_or_else(overflow)
    }

    /// Takes in the columns outside with the highest `merits`, and all whose merit is `certain`.
    fn widen(&mut self, merits: &[f64], certain: f64) -> Result<()> {
        let least = if merits.len() <= SCREENED {
            0.0
        } else {
            // Twins are equal only to rounding, and must come in together.
            merits.to_vec().select_nth_unstable_by(SCREENED, |a, b| b.total_cmp(a)).1.min(certain)
                * (1.0 - TIE)
        };
        let (mut joining, mut merits) = (Vec::new(), merits.iter());
        joining.extend(self.outside.extract_if(.., |_| merits.next().is_some_and(|&merit| merit >= least)));
        let table = &self.features.table;
        let is_dense = |column: &&usize| {
            self.sparse.as_ref().is_none_or(|sparse| sparse.others.binary_search(column).is_ok())
        };
        let stored: usize = self.solver.working.columns.iter().map(Column::size).sum();
        let working = stored.div_ceil(table.rows().max(1)) + joining.iter().filter(is_dense).count();
        let correlations = 2 * BATCH * self.solver.working.shape().0 * (table.rows() + table.width());
        // What is held is given back first, or it would count against the larger set.
        self.memory = Reservation::default();
        self.memory = table
            .reserve(table.rows(), working)?
            .with_scratch((table.rows() * working + correlations) as f64);
        let copies = Column::copies(table, self.sparse.as_ref(), &joining);
        if !copies.iter().all(|column| column.length.is_finite()) {
            return Err(overflow());
        }
        self.solver.add(copies);
        Ok(())
    }
}
