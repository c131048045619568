//! The rows that the solver is given.
//!
//! Squared errors see the rows only through their cross-products, so on a tall table a few rows can stand for all.

use crate::Result;
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::kernel::linalg::PivotedCholesky;
use crate::kernel::vector::mean;
use crate::model::loss::{CoxLoss, Loss, SquaredError};
use crate::model::response::{Outcomes, Response};
use crate::summary::Products;
use crate::survival::TieRule;
use crate::table::{Outcome, TargetKind};
use crate::training::Training;

/// The share of its variance that each column must have apart from the others, for cross-products to serve.
const LEAST_UNEXPLAINED: f64 = 1e-3;

pub(in crate::model) struct Rows {
    pub features: Centred,
    pub loss: Box<dyn Loss>,
    /// Without weights, centring a numeric outcome does as well.
    pub has_intercept: bool,
}

impl Rows {
    pub fn new(training: &Training, balance: bool, ties: TieRule) -> Result<Self> {
        let (features, outcome) = (Centred::new(training), training.outcome()?);
        match outcome.kind() {
            TargetKind::Numbers if outcome.weights().is_some() => {
                let (level, rows) = (mean(outcome.values()), outcome.values().len() as f64);
                let y = outcome.values().iter().map(|y| y - level).collect();
                let weights = outcome.relative_weights().into_iter().map(|weight| weight / rows).collect();
                Ok(Self { features, loss: Box::new(SquaredError { y, weights }), has_intercept: true })
            }
            TargetKind::Numbers => Self::for_numbers(training, features, outcome.values()),
            TargetKind::Classes(_) => {
                let loss = Response::new(&Outcomes::new(outcome), balance).loss(outcome);
                Ok(Self { features, loss, has_intercept: true })
            }
            TargetKind::Survival(_) => Ok(Self::for_survival(features, outcome, ties)),
        }
    }

    /// Adding a constant to every score leaves Cox's loss as it is, so there is no intercept.
    pub fn for_survival(features: Centred, outcome: &Outcome, ties: TieRule) -> Self {
        Self { features, loss: Box::new(CoxLoss::new(outcome, ties)), has_intercept: false }
    }

    fn for_numbers(training: &Training, features: Centred, y: &[f64]) -> Result<Self> {
        let (rows, width) = (features.table.rows(), features.table.width());
        let with = |features: Centred, y: Vec<f64>| {
            let weights = vec![1.0 / rows as f64; y.len()];
            Self { features, loss: Box::new(SquaredError { y, weights }), has_intercept: false }
        };
        let centred_y = || {
            let level = mean(y);
            y.iter().map(|y| y - level).collect::<Vec<_>>()
        };
        if rows < 2 * (width + 1) || features.table.sparse().is_some() {
            return Ok(with(features, centred_y()));
        }
        let _memory = features.reserve_condensed()?;
        let few = match training.shared_products().and_then(|products| with_products(&products)) {
            Some(few) => few,
            None => features.condensed(&centred_y())?,
        };
        let cells = Matrix::from_fn(few.rows(), width, |row, column| few[(row, column)]);
        let table = features.table.take(&Vec::from_iter(0..few.rows()));
        let table = table.with_cells(table.fields().cloned().collect(), cells);
        Ok(with(Centred { table, ..features }, (0..few.rows()).map(|row| few[(row, width)]).collect()))
    }
}

/// A few rows that have these cross-products. `None` if a column is so nearly a combination of others that they
/// have lost digits which the rows themselves keep.
fn with_products(Products { sums, .. }: &Products) -> Option<Matrix> {
    let size = sums.rows();
    // With every column of length one, what counts as rounding error does not depend on units.
    let lengths: Vec<f64> = (0..size).map(|j| sums[(j, j)].sqrt()).collect();
    let scaled = Matrix::from_fn(size, size, |i, j| sums[(i, j)] / lengths[i] / lengths[j]);
    let factor = PivotedCholesky::new(scaled.view()).filter(|factor| factor.rank == size)?;
    let all = factor.rows(0..size);
    let mut few = Matrix::zeros(factor.rank, size);
    for (position, &column) in factor.order.iter().enumerate() {
        (0..factor.rank).for_each(|row| few[(row, column)] = all[(position, row)] * lengths[column]);
    }
    (all[(size - 1, size - 1)].powi(2) > LEAST_UNEXPLAINED).then_some(few)
}
