//! Ridge for a numeric target, which has a closed form.

use super::basis::{Basis, Coordinates};
use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::linalg::{Cholesky, add_square};
use crate::kernel::vector::{mean, reach};
use crate::model::coefficients::Score;
use crate::model::overflow;
use crate::summary::Products;

/// The fit at each penalty. The table is read once for all of them.
pub(super) fn path(basis: &Basis, y: &[f64], penalties: &[f64]) -> Result<Vec<Score>> {
    let level = mean(y);
    // The problem is linear in y, so it is solved in units in which y's squares cannot overflow.
    let unit = reach(y, level);
    let y: Vec<f64> = y.iter().map(|y| (y - level) / unit).collect();
    let ridges: Vec<f64> = penalties.iter().map(|penalty| penalty * y.len() as f64).collect();

    let slopes = match &basis.coordinates {
        _ if !basis.free.columns.is_empty() => {
            let design = basis.design(&y)?;
            let mut products = Matrix::zeros(design.columns(), design.columns());
            add_square(&mut products, design.transposed());
            solve(&products, basis.rank(), &ridges)?
        }
        Coordinates::Spectrum(values, vectors) => {
            let along =
                |k: usize| (0..y.len()).map(|row| vectors[(row, k)] * y[row]).sum::<f64>() * values[k].sqrt();
            let along: Vec<f64> = (0..values.len()).map(along).collect();
            Matrix::from_fn(ridges.len(), values.len(), |place, k| along[k] / (values[k] + ridges[place]))
        }
        _ => solve(&basis.penalised.cross_products(&y)?, basis.rank(), &ridges)?,
    };
    let weight = |place: usize, k: usize| slopes.row(place).get(k).map_or(level, |slope| slope * unit);
    Ok(basis.scores(&Matrix::from_fn(ridges.len(), slopes.columns() + 1, weight)))
}

/// The fit at each penalty, without reading the table at all.
pub(super) fn path_from(products: &Products, penalties: &[f64]) -> Result<Vec<Score>> {
    let (means, width) = (products.means(), products.sums.rows() - 1);
    let ridges: Vec<f64> = penalties.iter().map(|penalty| penalty * products.rows).collect();
    let slopes = solve(&products.sums, width, &ridges)?;
    let score = |place: usize| Score::through(None, &means[..width], means[width], slopes.row(place));
    Ok((0..ridges.len()).map(score).collect())
}

/// Solves (XᵀX + ridge) β = Xᵀy for each ridge, which falls on the first `penalised` columns.
/// Cholesky, unlike an eigendecomposition, stays accurate when the columns' scales differ widely.
pub(in crate::model) fn solve(products: &Matrix, penalised: usize, ridges: &[f64]) -> Result<Matrix> {
    let width = products.rows() - 1;
    let mut slopes = Matrix::from_fn(ridges.len(), width, |_, column| products[(width, column)]);
    for (place, &ridge) in ridges.iter().enumerate() {
        let mut system = Matrix::from_fn(width, width, |i, j| products[(i, j)]);
        (0..penalised).for_each(|i| system[(i, i)] += ridge);
        Cholesky::new(&system).ok_or_else(overflow)?.solve(slopes.row_mut(place));
    }
    Ok(slopes)
}
