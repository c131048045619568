//! What a linear model adds up over rows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::kernel::linalg::{add_square, condensed_together, product};
use crate::kernel::parallel::{pieces, reduce};
use crate::kernel::vector::add_scaled;
use crate::model::classes::log_loss;
use crate::table::{Outcome, Table};

const TILE_ROWS: usize = 256;

/// With X the features less `center`, and y the outcomes less `level`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Sum {
    /// The lower triangle of [X y/unit]ᵀ [X y/unit].
    CrossProducts { center: Vec<f64>, level: f64, unit: f64 },
    /// A few rows with the same least-squares problem as [X y].
    Condensed { center: Vec<f64>, level: f64 },
    /// The lower triangle of the log loss's Hessian, and below it a row with the gradient, then the loss.
    Curvature(Point),
}

/// Where a log loss is measured.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Point {
    pub(super) center: Vec<f64>,
    /// A row for each of the `scored` classes; the last column is the intercept.
    pub(super) weights: Matrix,
    pub(super) scored: Vec<usize>,
    /// For each class, one of its rows' part in the mean loss.
    pub(super) shares: Vec<f64>,
}

impl Sum {
    pub fn of(&self, table: &Table, outcome: &Outcome) -> Result<Matrix> {
        let y =
            |level: f64, unit: f64| outcome.values().iter().map(|y| (y - level) / unit).collect::<Vec<_>>();
        match self {
            Self::CrossProducts { center, level, unit } => {
                Centred::about(table, center).cross_products(&y(*level, *unit))
            }
            Self::Condensed { center, level } => Centred::about(table, center).condensed(&y(*level, 1.0)),
            Self::Curvature(point) => Ok(point.curvature(&Centred::about(table, &point.center), outcome)),
        }
    }

    /// The sum over the rows of both.
    pub fn merged(&self, first: Matrix, second: Matrix) -> Matrix {
        if let Self::Condensed { .. } = self { condensed_together(first, second) } else { first.plus(second) }
    }
}

impl Point {
    fn curvature(&self, features: &Centred, outcome: &Outcome) -> Matrix {
        let (rows, size) = (features.table.rows(), self.weights.cells().len());
        let ones = vec![1.0; rows];
        let leaf = |span: Range<usize>| {
            let (mut sum, mut tile) = (Matrix::zeros(size + 1, size + 1), Matrix::zeros(0, 0));
            for rows in pieces(span, TILE_ROWS) {
                features.read_beside(rows.clone(), &ones, &mut tile);
                self.add(&mut sum, &tile, &rows.map(|row| outcome.class(row)).collect::<Vec<_>>());
            }
            sum
        };
        reduce(0..rows, (16 * TILE_ROWS).max(4 * size), &leaf, &Matrix::plus)
    }

    fn add(&self, sum: &mut Matrix, tile: &Matrix, classes: &[usize]) {
        let (width, size) = (tile.columns(), self.weights.cells().len());
        let mut chance = product(tile.view(), self.weights.transposed());
        let mut rest = Matrix::zeros(chance.rows(), chance.columns());
        for (row, &class) in classes.iter().enumerate() {
            let (truth, share) = (self.scored.binary_search(&class).ok(), self.shares[class]);
            sum[(size, size)] += share * log_loss(chance.row_mut(row), rest.row_mut(row), truth);
            for (score, gradient) in sum.row_mut(size)[..size].chunks_mut(width).enumerate() {
                let error = if truth == Some(score) { -rest[(row, score)] } else { chance[(row, score)] };
                add_scaled(gradient, share * error, tile.row(row));
            }
        }
        for (a, b) in (0..self.scored.len()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            let (mut weighted, mut block) = (Matrix::zeros(tile.rows(), width), Matrix::zeros(width, width));
            for (row, &class) in classes.iter().enumerate() {
                let other = if a == b { rest[(row, a)] } else { chance[(row, b)] };
                add_scaled(
                    weighted.row_mut(row),
                    (chance[(row, a)] * other * self.shares[class]).sqrt(),
                    tile.row(row),
                );
            }
            add_square(&mut block, weighted.transposed());
            for i in 0..width {
                let out = &mut sum.row_mut(a * width + i)[b * width..][..width];
                if a == b {
                    add_scaled(out, 1.0, block.row(i));
                } else {
                    out.iter_mut().enumerate().for_each(|(j, out)| *out -= block[(i.max(j), i.min(j))]);
                }
            }
        }
    }
}
