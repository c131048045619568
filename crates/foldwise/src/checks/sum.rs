//! A few features that add up to a numeric target, found by forward selection.

use statrs::function::beta::checked_beta_reg;

use crate::kernel::vector::{add_scaled, dot, standardise, unit_of, variance};
use crate::table::Table;

/// A sum is a sum on any sample of the rows.
const MOST_ROWS: usize = 400;
const LEAST_ROWS: usize = 20;
/// The features that are chosen, among which there may be some that the sum turns out not to need.
const MOST_STEPS: usize = 6;
/// The search goes on while a feature explains this share of what is left, and noise would seldom do so.
const LEAST_GAIN: f64 = 0.1;
const LEVEL: f64 = 0.1;
/// The share of the target's variance that may be left by any weights, and by equal ones. A total is often
/// rounded, but only a formula gives other weights with no error.
const EXACT: f64 = 1e-8;
const ROUNDED: f64 = 1e-3;
/// How far equal weights may differ, and the weight in standard deviations below which a feature is no term.
const EQUAL: f64 = 1.05;
const NO_TERM: f64 = 0.01;

/// The positions, ascending, of two or more features whose sum, difference or exact formula is the target.
pub(super) fn terms(table: &Table, target: &[f64]) -> Option<Vec<usize>> {
    let mut rows = table.some_rows(MOST_ROWS);
    let least_rows = LEAST_ROWS.max(rows.len() / 2);
    let mut chosen = Vec::new();
    while rows.len() >= least_rows {
        let sample = table.take(&rows);
        let fit = Fit::new(&sample, &chosen, rows.iter().map(|&row| target[row]).collect())?;
        if fit.left() <= ROUNDED
            && let Some(terms) = fit.terms(&chosen)
        {
            return Some(terms).filter(|terms| terms.len() > 1);
        }
        if chosen.len() == MOST_STEPS {
            break;
        }
        let next = fit.best_addition(&sample)?;
        chosen.push(next);
        rows.retain(|&row| !table.cell(row, next).is_nan());
    }
    None
}

/// Least squares on standardised columns, by Gram-Schmidt.
struct Fit {
    /// Orthonormal vectors that span the chosen columns.
    basis: Vec<Vec<f64>>,
    /// Each column's coordinates along the vectors up to its own.
    coordinates: Vec<Vec<f64>>,
    sds: Vec<f64>,
    /// The target's coordinates, and the rest of it.
    explained: Vec<f64>,
    residual: Vec<f64>,
}

impl Fit {
    /// `None` if the columns are not independent on these rows.
    fn new(table: &Table, columns: &[usize], mut target: Vec<f64>) -> Option<Self> {
        let mut basis = Vec::new();
        let mut coordinates = Vec::new();
        let mut sds = Vec::new();
        for &column in columns {
            let mut values: Vec<f64> = (0..table.rows()).map(|row| table.cell(row, column)).collect();
            let unit = unit_of(&values);
            sds.push(variance(&values.iter().map(|value| value / unit).collect::<Vec<_>>()).sqrt() * unit);
            let mut along = project_out(&basis, &mut values);
            let length = Some(dot(&values, &values).sqrt()).filter(|&length| length > 1e-6)?;
            along.push(length);
            coordinates.push(along);
            basis.push(values.iter().map(|value| value / length).collect());
        }
        let explained = project_out(&basis, &mut target);
        Some(Self { basis, coordinates, sds, explained, residual: target })
    }

    /// The share of the target's variance that is left.
    fn left(&self) -> f64 {
        dot(&self.residual, &self.residual) / self.residual.len() as f64
    }

    /// The feature with the highest partial correlation, if that is high enough to go on with.
    fn best_addition(&self, table: &Table) -> Option<usize> {
        let squares = dot(&self.residual, &self.residual);
        let gains = table.map_columns(|column, values| {
            standardise(values, 0.0);
            values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
            let own =
                dot(values, values) - self.basis.iter().map(|unit| dot(unit, values).powi(2)).sum::<f64>();
            let is_new = own > 1e-6 && !table.columns()[column].is_text();
            if is_new { dot(values, &self.residual).powi(2) / (own * squares) } else { 0.0 }
        });
        let best = (0..gains.len()).rev().max_by(|&a, &b| gains[a].total_cmp(&gains[b]))?;
        let freedom = (table.rows() - self.basis.len() - 2) as f64;
        let p = checked_beta_reg(freedom / 2.0, 0.5, (1.0 - gains[best]).clamp(0.0, 1.0)).ok()?;
        (gains[best] >= LEAST_GAIN && p * (table.width() as f64) < LEVEL).then_some(best)
    }

    /// Those of the `chosen` columns that have a weight, if the weights are a sum's or a formula's.
    fn terms(&self, chosen: &[usize]) -> Option<Vec<usize>> {
        let mut weights = self.explained.clone();
        for (at, along) in self.coordinates.iter().enumerate().rev() {
            weights[at] /= along[at];
            let weight = weights[at];
            add_scaled(&mut weights[..at], -weight, &along[..at]);
        }
        let is_exact = self.left() <= EXACT;
        let least = if is_exact { EXACT.sqrt() } else { NO_TERM };
        let kept = || (0..chosen.len()).filter(|&at| weights[at].abs() > least);
        let in_units = || kept().map(|at| weights[at].abs() / self.sds[at]);
        let are_equal = in_units().fold(0.0, f64::max) <= EQUAL * in_units().fold(f64::INFINITY, f64::min);
        let mut terms: Vec<usize> = kept().map(|at| chosen[at]).collect();
        terms.sort_unstable();
        // One column that leaves a little may be the far larger of two terms.
        (is_exact || (are_equal && terms.len() > 1)).then_some(terms)
    }
}

/// Standardises `values`, and takes out their part along each vector. Returns those parts.
fn project_out(basis: &[Vec<f64>], values: &mut [f64]) -> Vec<f64> {
    standardise(values, 0.0);
    let take_out = |unit: &Vec<f64>| {
        let along = dot(unit, values);
        add_scaled(values, -along, unit);
        along
    };
    basis.iter().map(take_out).collect()
}
