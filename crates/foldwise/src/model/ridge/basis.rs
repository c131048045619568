//! The Gram form: a wide problem restated with no more features than rows.
//!
//! A ridge solution lies in the span of the training rows, and the penalty ignores rotations. So
//! with X Xᵀ = U Λ Uᵀ, fitting w on U √Λ and taking β = Xᵀ U Λ^(−1/2) w gives the same answer.

use crate::Result;
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::kernel::linalg::{eigen, product};
use crate::model::overflow;

/// The coordinates in which a ridge problem is solved.
pub(super) struct Basis<'a> {
    features: &'a Centred,
    /// Λ and U, if the table is wide. Otherwise the coordinates are the features themselves.
    pub spectrum: Option<(Vec<f64>, Matrix)>,
}

impl<'a> Basis<'a> {
    pub fn new(features: &'a Centred) -> Result<Self> {
        let spectrum =
            features.is_wide().then(|| eigen(&features.gram()?).ok_or_else(overflow)).transpose()?;
        Ok(Self { features, spectrum })
    }

    pub fn rank(&self) -> usize {
        self.spectrum.as_ref().map_or(self.features.table.width(), |(values, _)| values.len())
    }

    /// The training rows in these coordinates, with a last column of ones.
    pub fn design(&self) -> Result<Matrix> {
        let (rows, rank) = (self.features.table.rows(), self.rank());
        self.features.table.afford(rows, rank + 1)?;
        let Some((values, vectors)) = &self.spectrum else {
            let mut design = Matrix::zeros(0, 0);
            self.features.read_beside(0..rows, &vec![1.0; rows], &mut design);
            return Ok(design);
        };
        Ok(Matrix::from_fn(
            rows,
            rank + 1,
            |row, k| if k < rank { vectors[(row, k)] * values[k].sqrt() } else { 1.0 },
        ))
    }

    /// Turns each row of weights on these coordinates into slopes on the features.
    pub fn to_features(&self, weights: Matrix) -> Matrix {
        let Some((values, vectors)) = &self.spectrum else { return weights };
        let scaled =
            Matrix::from_fn(weights.rows(), values.len(), |row, k| weights[(row, k)] / values[k].sqrt());
        self.features.combine_rows(&product(scaled.view(), vectors.transposed()))
    }
}
