//! Where the descent at a new penalty starts: on the continuation of the path so far.

use super::hessian::sum_to_zero;
use crate::kernel::Matrix;
use crate::kernel::linalg::least_squares;
use crate::kernel::vector::{add_scaled, all_finite, squared_distance};

/// The solutions that are used. More would follow a smooth path better, and a bending one worse.
pub(super) const ORDER: usize = 4;

/// From the last few `solutions` and their penalties, by minimal rational interpolation. `penalised` is 1 for
/// each of a score's weights that the penalty falls on, and 0 for the others.
///
/// The loss's gradient at a solution is minus its penalty times its weights. If the loss were quadratic, the
/// gradient at any blend of solutions would follow, and the blend with the least is taken.
pub(super) fn extrapolated(solutions: &[(&Matrix, f64)], penalty: f64, penalised: &[f64]) -> Option<Matrix> {
    let (&(last, last_penalty), earlier) = solutions.split_last()?;
    let gradient = |weights: &Matrix, own: f64| -> Vec<f64> {
        weights
            .cells()
            .iter()
            .zip(penalised.iter().cycle())
            .map(|(weight, part)| (penalty - own) * weight * part)
            .collect()
    };
    let at_last = gradient(last, last_penalty);
    let mut changes = Matrix::zeros(earlier.len(), at_last.len());
    for (row, &(weights, own)) in earlier.iter().enumerate() {
        changes.row_mut(row).copy_from_slice(&at_last);
        add_scaled(changes.row_mut(row), -1.0, &gradient(weights, own));
    }
    all_finite(changes.cells()).then_some(())?;
    let mut start = last.clone();
    for (share, (weights, _)) in
        least_squares(changes.transposed(), &at_last, earlier.len(), 1e-9)?.into_iter().zip(earlier)
    {
        add_scaled(start.cells_mut(), share, weights.cells());
        add_scaled(start.cells_mut(), -share, last.cells());
    }
    // Large shares would magnify the rounding in this, from one penalty to the next.
    sum_to_zero(start.cells_mut(), penalised.len());
    // A rational function has poles, which the path has not.
    let last_step = squared_distance(last.cells(), earlier.last()?.0.cells());
    (squared_distance(start.cells(), last.cells()) <= 25.0 * last_step).then_some(start)
}
