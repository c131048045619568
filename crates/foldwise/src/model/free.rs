//! The columns that `free=` leaves unpenalised.

use super::coefficients::Score;
use super::overflow;
use crate::Result;
use crate::catalog::{Kind, Setting, Settings};
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::kernel::vector::{add_scaled, dot};
use crate::table::Columns;
use crate::words::matching;

pub(super) const FREE: Setting = Setting::optional(
    "free",
    Kind::Columns,
    "columns to leave unpenalised, such as [age, sex]; a text column's name covers its levels",
);

/// A direction with under this share of the largest singular value is rounding error.
const RANK_TOLERANCE: f64 = 1e-10;

pub(super) fn patterns(settings: &Settings) -> Vec<String> {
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
}

impl Free {
    pub fn new(patterns: &[String], features: &Centred) -> Result<Self> {
        let columns = named(patterns, features.table.columns());
        let center = columns.iter().map(|&column| features.center[column]).collect();
        let mut cells = features.table.select(&columns).to_matrix()?;
        let (rows, width) = (cells.rows(), cells.columns());
        let lengths: Vec<f64> = (0..width).map(|column| cells.view().col(column).norm_l2()).collect();
        if lengths.iter().all(|&length| length == 0.0) {
            let (directions, slopes) = (Matrix::zeros(0, rows), Matrix::zeros(0, width));
            return Ok(Self { columns, directions, slopes, center });
        }
        let per_length = |value: f64, j: usize| if lengths[j] == 0.0 { 0.0 } else { value / lengths[j] };
        cells = Matrix::from_fn(rows, width, |row, j| per_length(cells[(row, j)], j));
        let svd = cells.view().thin_svd().map_err(|_| overflow())?;
        let singular = svd.S().column_vector();
        let rank = singular.iter().take_while(|&&value| value > singular[0] * RANK_TOLERANCE).count();
        let directions = Matrix::from_fn(rank, rows, |k, row| svd.U()[(row, k)]);
        let slopes = Matrix::from_fn(rank, width, |k, j| per_length(svd.V()[(j, k)] / singular[k], j));
        Ok(Self { columns, directions, slopes, center })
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

/// The columns that the patterns name, themselves or as `name=level`. A pattern may name none,
/// since an earlier step can drop a column in one fold.
fn named(patterns: &[String], columns: &Columns) -> Vec<usize> {
    if patterns.is_empty() {
        return Vec::new();
    }
    let mut names: Vec<(usize, &str)> = Vec::new();
    for (column, name) in columns.names().enumerate() {
        names.push((column, name));
        names.extend(name.match_indices('=').map(|(end, _)| (column, &name[..end])));
    }
    let matches = patterns.iter().flat_map(|pattern| matching(pattern, names.iter().map(|&(_, name)| name)));
    let mut chosen: Vec<usize> = matches.map(|position| names[position].0).collect();
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}
