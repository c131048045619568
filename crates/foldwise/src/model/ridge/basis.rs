//! The Gram form: a wide problem restated with no more features than rows.
//!
//! A ridge solution lies in the span of the training rows, and the penalty ignores rotations. So
//! with X Xᵀ = L Lᵀ, fitting w on L and taking β = Xᵀ α, where Lᵀ α = w, gives the same answer.

use crate::Result;
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::kernel::linalg::{Root, eigen, product};
use crate::model::coefficients::Score;
use crate::model::free::Free;
use crate::model::overflow;
use crate::table::TargetKind;
use crate::training::Training;

/// The coordinates in which a ridge problem is solved: the penalised ones, then the free
/// directions, then the intercept.
pub(super) struct Basis {
    pub penalised: Centred,
    pub coordinates: Coordinates,
    pub free: Free,
    /// The table's columns, penalised ones first.
    order: Vec<usize>,
}

pub(super) enum Coordinates {
    /// The features themselves, if the table is not wide.
    Features,
    /// Λ and U, with L = U √Λ. In these, least squares has a closed form for every penalty.
    Spectrum(Vec<f64>, Matrix),
    /// A triangular L, which is found in a fraction of the time.
    Root(Root),
}

impl Basis {
    pub fn new(training: &Training, free: &[String]) -> Result<Self> {
        let features = Centred::new(training);
        let free = Free::new(free, &features, training.outcome()?)?;
        let mut order: Vec<usize> = (0..features.table.width())
            .filter(|column| free.columns.binary_search(column).is_err())
            .collect();
        let penalised =
            if free.columns.is_empty() { features } else { Centred::new(&training.select(&order)) };
        order.extend(&free.columns);
        let coordinates = match training.outcome()?.kind() {
            _ if !penalised.is_wide() => Coordinates::Features,
            TargetKind::Classes(_) => Coordinates::Root(Root::new(&penalised.gram()?)),
            TargetKind::Numbers => eigen(&penalised.gram()?)
                .map(|(values, vectors)| Coordinates::Spectrum(values, vectors))
                .ok_or_else(overflow)?,
        };
        Ok(Self { penalised, coordinates, free, order })
    }

    /// The number of penalised coordinates.
    pub fn rank(&self) -> usize {
        match &self.coordinates {
            Coordinates::Features => self.penalised.table.width(),
            Coordinates::Spectrum(values, _) => values.len(),
            Coordinates::Root(root) => root.factor.columns(),
        }
    }

    /// The training rows in these coordinates, with `last` in the place of the intercept's column.
    pub fn design(&self, last: &[f64]) -> Result<Matrix> {
        let (table, directions) = (&self.penalised.table, &self.free.directions);
        let (rank, width) = (self.rank(), self.rank() + directions.rows() + 1);
        table.afford(table.rows(), width)?;
        let (mut design, mut cells) = (Matrix::zeros(table.rows(), width), Matrix::zeros(0, 0));
        for row in 0..table.rows() {
            let out = design.row_mut(row);
            match &self.coordinates {
                Coordinates::Features => {
                    table.read(row..row + 1, 0..rank, &mut cells);
                    out[..rank].copy_from_slice(cells.cells());
                }
                Coordinates::Spectrum(values, vectors) => {
                    (0..rank).for_each(|k| out[k] = vectors[(row, k)] * values[k].sqrt())
                }
                Coordinates::Root(root) => out[..rank].copy_from_slice(root.factor.row(row)),
            }
            (0..directions.rows()).for_each(|k| out[rank + k] = directions[(k, row)]);
            out[width - 1] = last[row];
        }
        Ok(design)
    }

    /// Turns each row of weights on these coordinates into a score on the features.
    pub fn scores(&self, weights: &Matrix) -> Vec<Score> {
        let (rank, last) = (self.rank(), weights.columns() - 1);
        let slopes = match &self.coordinates {
            Coordinates::Root(root) => {
                let cells =
                    (0..weights.rows()).flat_map(|row| root.solve(&weights.row(row)[..rank])).collect();
                self.penalised.combine_rows(&Matrix::new(weights.rows(), root.factor.rows(), cells))
            }
            Coordinates::Features => Matrix::from_fn(weights.rows(), rank, |row, k| weights[(row, k)]),
            Coordinates::Spectrum(values, vectors) => {
                let scaled =
                    Matrix::from_fn(weights.rows(), rank, |row, k| weights[(row, k)] / values[k].sqrt());
                self.penalised.combine_rows(&product(scaled.view(), vectors.transposed()))
            }
        };
        let score = |row: usize| {
            let score = Score::through(None, &self.penalised.center, weights[(row, last)], slopes.row(row));
            self.free.extend(score, &weights.row(row)[rank..last]).placed(&self.order, self.order.len())
        };
        (0..weights.rows()).map(score).collect()
    }
}
