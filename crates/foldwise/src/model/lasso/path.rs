//! Following the solution down a path of penalties, reading the table as seldom as possible.
//!
//! Several penalties are solved on a working set of the likeliest columns. One matrix product then shows which
//! other columns could have entered at any of them, and a solution stands only if none should have. So screening
//! changes the cost and never the answer.

use super::column::Column;
use super::screen::{Trial, screening_ratios};
use super::solver::{Solver, TIE};
use super::working::{Penalty, Term};
use crate::Result;
use crate::centred::Centred;
use crate::memory::Reservation;
use crate::model::free::Free;
use crate::model::loss::Loss;
use crate::model::overflow;
use crate::table::Sparse;

/// The columns that the working set holds after each check, besides those in use.
const SCREENED: usize = 400;
/// The penalties between checks.
const BATCH: usize = 34;
/// No penalty is under this share of the one before, so that each solution starts near the next.
const LEAST_RATIO: f64 = 0.7;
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
    /// Each centred column's Euclidean length.
    lengths: Vec<f64>,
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
    /// Starts at the top, for features that stand for so many training `rows`.
    /// The first working columns are the free directions, and any intercept.
    pub fn new(
        features: &'a Centred,
        rows: usize,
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
        let mut solver = Solver::new(loss, unpenalised, free.free_penalty);
        solver.solve(Penalty { absolute: 0.0, squared: 0.0 }, 0.0).ok_or_else(overflow)?;
        let outside =
            (0..features.table.width()).filter(|column| free.columns.binary_search(column).is_err());
        let mut path = Self {
            features,
            sparse: features.table.sparse(),
            lengths: features.sds.iter().map(|sd| sd * (rows as f64 - 1.0).sqrt()).collect(),
            l1,
            solver,
            outside: outside.collect(),
            top: 0.0,
            memory: Reservation::default(),
        };
        let correlations =
            screening_ratios(&features.table, &path.lengths, &[(&path.solver.approximation.residuals, 1.0)])?;
        path.top =
            path.outside.iter().map(|&column| correlations[column]).fold(0.0, f64::max) / l1.max(LEAST_L1);
        path.widen(&correlations, least_screened(&correlations))?;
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
                residuals
                    .extend((!self.outside.is_empty()).then(|| self.solver.approximation.residuals.clone()));
            }
            if self.outside.is_empty() {
                continue;
            }
            let limit = |(penalty, _): &(f64, bool)| (penalty * self.l1).max(f64::MIN_POSITIVE) * (1.0 + TIE);
            let trials: Vec<Trial<'_>> =
                residuals.iter().zip(stops[batch.clone()].iter().map(limit)).collect();
            let ratios = screening_ratios(&self.features.table, &self.lengths, &trials)?;
            let is_last = batch.end == stops.len();
            let least = least_screened(&ratios).min(1.0 - TIE);
            let mut suspects = self.widen(&ratios, if is_last { 1.0 - TIE } else { least })?;
            suspects.retain(|term| {
                self.solver.working.columns[term.slot].source.is_some_and(|column| ratios[column] >= 1.0)
            });
            let is_wrong = |&(residuals, limit): &Trial<'_>| {
                self.solver
                    .working
                    .project(&suspects, residuals)
                    .iter()
                    .any(|correlation| correlation.abs() >= limit)
            };
            if let Some(wrong) = trials.iter().position(is_wrong) {
                self.widen(&ratios, least)?;
                self.solver.restore(&solutions[batch.start + wrong].weights);
                solutions.truncate(batch.start + wrong);
            } else {
                // Only after progress, so that the path cannot go round in a circle.
                self.outside.extend(self.solver.release(|column| ratios[column] < least));
                self.outside.sort_unstable();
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
            while self.l1 > 0.0
                && last * LEAST_RATIO > penalty.max(self.top * LOWEST_STOP).max(f64::MIN_POSITIVE)
            {
                last *= LEAST_RATIO;
                stops.push((last, false));
            }
            stops.push((penalty, true));
            last = last.min(penalty);
        }
        stops
    }

    /// Takes in the columns outside whose screening ratio is at least `least`, and returns their terms.
    fn widen(&mut self, ratios: &[f64], least: f64) -> Result<Vec<Term>> {
        let joining: Vec<usize> = self.outside.extract_if(.., |column| ratios[*column] >= least).collect();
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
        Ok(self.solver.add(copies))
    }
}

/// The least screening ratio that earns a place in the working set.
fn least_screened(ratios: &[f64]) -> f64 {
    if ratios.len() <= SCREENED {
        return 0.0;
    }
    // Twins are equal only to rounding, and must come in together.
    *ratios.to_vec().select_nth_unstable_by(SCREENED, |a, b| b.total_cmp(a)).1 * (1.0 - TIE)
}
