//! Ridge for a numeric target on a tall table, which has a closed form in the cross-products.

use crate::Result;
use crate::centred::{Centred, overflow};
use crate::kernel::Matrix;
use crate::kernel::linalg::Cholesky;
use crate::kernel::vector::{mean, reach};
use crate::model::coefficients::Score;
use crate::summary::Products;

/// The fit at each penalty. The table is read once for all of them.
pub(super) fn path(features: &Centred, y: &[f64], penalties: &[f64]) -> Result<Vec<Score>> {
    let level = mean(y);
    let unit = reach(y, level);
    let products = features.cross_products(&y.iter().map(|y| (y - level) / unit).collect::<Vec<_>>())?;
    solve(&products, y.len() as f64, (&features.center, level, unit), penalties)
}

/// The same, without reading the table at all.
pub(super) fn path_from(products: &Products, penalties: &[f64]) -> Result<Vec<Score>> {
    let (means, width) = (products.means(), products.sums.rows() - 1);
    solve(&products.sums, products.rows, (&means[..width], means[width], 1.0), penalties)
}

/// From the `products` of so many `rows` of [X − center, (y − level) / unit]. The problem is linear in y, so
/// it can be solved in a unit in which y's squares do not overflow.
///
/// Cholesky, unlike an eigendecomposition, stays accurate when the columns' scales differ widely.
pub(in crate::model) fn solve(
    products: &Matrix,
    rows: f64,
    (center, level, unit): (&[f64], f64, f64),
    penalties: &[f64],
) -> Result<Vec<Score>> {
    let width = center.len();
    let mut system = products.view().submatrix(0, 0, width, width).to_owned();
    let score = |penalty: &f64| {
        (0..width).for_each(|i| system[(i, i)] = products[(i, i)] + penalty * rows);
        let mut slopes = products.row(width)[..width].to_vec();
        Cholesky::new(system.as_ref()).ok_or_else(overflow)?.solve(&mut slopes);
        slopes.iter_mut().for_each(|slope| *slope *= unit);
        Ok(Score::through(None, center, level, &slopes))
    };
    penalties.iter().map(score).collect()
}
