//! The coordinates in which a ridge problem is solved.
//!
//! A wide table takes the Gram form, which has no more coordinates than rows. A ridge solution lies in the span
//! of the training rows, and the penalty ignores rotations. So with X Xᵀ = L Lᵀ, fitting w on L and taking
//! β = Xᵀ α, where Lᵀ α = w, gives the same answer.

use crate::Result;
use crate::centred::{Centred, overflow};
use crate::kernel::Matrix;
use crate::kernel::linalg::PivotedCholesky;
use crate::model::coefficients::Score;
use crate::model::free::Free;
use crate::model::smooth::{Design, Features, Shape};
use crate::table::Outcome;
use crate::table::Selector;
use crate::training::Training;

/// A code costs about as much in each pass as this many cells of the Gram form.
const CELLS_FOR_A_CODE: usize = 8;

pub(super) struct Basis {
    pub penalised: Centred,
    pub free: Free,
    /// `None` in the Gram form.
    features: Option<Features>,
    /// The table's columns, penalised ones first.
    order: Vec<usize>,
}

/// A basis with the training rows in it.
pub(super) enum Coordinates<'a> {
    Features(&'a Features),
    Gram(PivotedCholesky),
}

impl Basis {
    pub fn new(training: &Training, free: &[Selector], keeps_codes: bool) -> Result<Self> {
        let all = Centred::new(training);
        let free = Free::new(free, &all, training.outcome()?)?;
        let is_penalised = |column: &usize| free.columns.binary_search(column).is_err();
        let mut order: Vec<usize> = (0..all.table.width()).filter(is_penalised).collect();
        let (table, penalised) = match free.columns.is_empty() {
            true => (training.table().clone(), all),
            false => (training.table().select(&order), Centred::new(&training.select(&order))),
        };
        order.extend(&free.columns);
        let features = Features::new(&table, &penalised.center, keeps_codes);
        let Shape { rows, levels, dense, .. } = features.shape(0);
        let is_wide = penalised.is_wide() && dense + CELLS_FOR_A_CODE * levels.len() > rows;
        Ok(Self { penalised, free, features: (!is_wide).then_some(features), order })
    }

    /// In the Gram form, that is at the greatest rank that the rows could have.
    pub fn shape(&self) -> Shape {
        let (rows, free) = (self.penalised.table.rows(), self.free.directions.rows());
        let gram = || Shape { rows, levels: Vec::new(), free, dense: rows, is_triangular: true };
        self.features.as_ref().map_or_else(gram, |features| features.shape(free))
    }

    pub fn coordinates(&self) -> Result<Coordinates<'_>> {
        Ok(match &self.features {
            Some(features) => Coordinates::Features(features),
            None => {
                Coordinates::Gram(PivotedCholesky::new(self.penalised.gram()?.view()).ok_or_else(overflow)?)
            }
        })
    }

    /// The design, and the outcomes in the order of its rows.
    pub fn design<'a>(&self, coordinates: &Coordinates<'a>, outcome: &Outcome) -> (Design<'a>, Outcome) {
        match coordinates {
            Coordinates::Features(features) => (features.design(&self.free.directions), outcome.clone()),
            Coordinates::Gram(factor) => {
                (Design::of_factor(factor, &self.free.directions), outcome.take(&factor.order))
            }
        }
    }

    /// Turns each row of weights on the design into a score on the features.
    pub fn scores(&self, coordinates: &Coordinates<'_>, shape: &Shape, weights: &Matrix) -> Vec<Score> {
        let score = |row: usize, center: &[f64], slopes: &[f64]| {
            let score = Score::through(None, center, weights[(row, shape.intercept())], slopes);
            if self.free.columns.is_empty() {
                return score;
            }
            self.free
                .extend(score, &weights.row(row)[shape.free_columns()])
                .placed(&self.order, self.order.len())
        };
        let rows = 0..weights.rows();
        match coordinates {
            Coordinates::Features(features) => {
                rows.map(|row| score(row, &features.center, &features.slopes(weights.row(row)))).collect()
            }
            Coordinates::Gram(factor) => {
                let start = shape.dense_columns().start;
                let dense = Matrix::from_fn(weights.rows(), shape.dense, |row, k| weights[(row, start + k)]);
                let slopes = self.penalised.table.combine_rows(&factor.solve(dense));
                rows.map(|row| score(row, &self.penalised.center, slopes.row(row))).collect()
            }
        }
    }
}
