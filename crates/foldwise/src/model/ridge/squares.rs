//! Ridge for a numeric target, which has a closed form.

use super::basis::Basis;
use crate::Result;
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::kernel::linalg::Cholesky;
use crate::kernel::vector::mean;
use crate::model::coefficients::Score;
use crate::model::overflow;

/// The fit at each penalty. The table is read once for all of them.
pub(super) fn path(features: &Centred, y: &[f64], penalties: &[f64]) -> Result<Vec<Score>> {
    let level = mean(y);
    // The problem is linear in y, so it is solved in units in which y's squares cannot overflow.
    let unit = y.iter().fold(f64::MIN_POSITIVE, |most, y| (y - level).abs().max(most));
    let y: Vec<f64> = y.iter().map(|y| (y - level) / unit).collect();
    let ridges: Vec<f64> = penalties.iter().map(|penalty| penalty * y.len() as f64).collect();

    let basis = Basis::new(features)?;
    let mut weights = match &basis.spectrum {
        Some((values, vectors)) => {
            let along =
                |k: usize| (0..y.len()).map(|row| vectors[(row, k)] * y[row]).sum::<f64>() * values[k].sqrt();
            let along: Vec<f64> = (0..values.len()).map(along).collect();
            Matrix::from_fn(ridges.len(), values.len(), |place, k| along[k] / (values[k] + ridges[place]))
        }
        None => from_cross_products(&features.cross_products(&y)?, &ridges)?,
    };
    weights.cells_mut().iter_mut().for_each(|weight| *weight *= unit);
    let slopes = basis.to_features(weights);
    Ok((0..ridges.len())
        .map(|place| Score::through(None, &features.center, level, slopes.row(place)))
        .collect())
}

/// Solves (XᵀX + ridge) β = Xᵀy for each ridge. Cholesky, unlike an eigendecomposition, stays
/// accurate when the columns' scales differ widely.
fn from_cross_products(products: &Matrix, ridges: &[f64]) -> Result<Matrix> {
    let width = products.rows() - 1;
    let mut slopes = Matrix::from_fn(ridges.len(), width, |_, column| products[(width, column)]);
    for (place, &ridge) in ridges.iter().enumerate() {
        let system =
            Matrix::from_fn(width, width, |i, j| products[(i, j)] + if i == j { ridge } else { 0.0 });
        Cholesky::new(&system).ok_or_else(overflow)?.solve(slopes.row_mut(place));
    }
    Ok(slopes)
}
