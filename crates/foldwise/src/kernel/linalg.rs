//! Linear algebra, by faer. Each call runs on one thread: callers divide the work, in a fixed way.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::solvers::Llt;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};

use super::Matrix;
use super::vector::{add_scaled, dot, largest};

/// The matrix product.
pub fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Matrix {
    let mut result = Matrix::zeros(left.nrows(), right.ncols());
    faer::linalg::matmul::matmul(result.view_mut(), Accum::Replace, left, right, 1.0, Par::Seq);
    result
}

/// Adds `factor · factorᵀ` to the lower triangle of `sum`.
pub fn add_square(sum: &mut Matrix, factor: MatRef<'_, f64>) {
    let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(
        sum.view_mut(),
        lower,
        Accum::Add,
        factor,
        whole,
        factor.transpose(),
        whole,
        1.0,
        Par::Seq,
    );
}

/// The Cholesky factor of a positive semidefinite matrix.
pub struct Cholesky(Llt<f64>);

impl Cholesky {
    /// Factors the matrix whose lower triangle is given. Where rounding has made it indefinite, its
    /// diagonal is raised by the least share that mends that. `None` if it is not finite.
    pub fn new(lower: &Matrix) -> Option<Self> {
        let attempt = |share: f64| {
            let mut raised = lower.view().to_owned();
            for i in 0..lower.rows() {
                raised[(i, i)] = if lower[(i, i)] == 0.0 { 1.0 } else { lower[(i, i)] * (1.0 + share) };
            }
            raised.llt(Side::Lower).ok()
        };
        [0.0, 1e-14, 1e-12, 1e-9, 1e-6].into_iter().find_map(attempt).map(Self)
    }

    /// Replaces `vector` by the solution of the system with that right-hand side.
    pub fn solve(&self, vector: &mut [f64]) {
        let length = vector.len();
        let mut column = MatMut::from_column_major_slice_mut(vector, length, 1);
        solve_lower_triangular_in_place(self.0.L(), column.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(self.0.L().transpose(), column, Par::Seq);
    }
}

/// The eigenvalues above rounding error, and their eigenvectors as columns, of the positive
/// semidefinite matrix whose lower triangle is given.
pub fn eigen(lower: &Matrix) -> Option<(Vec<f64>, Matrix)> {
    if lower.rows() == 0 {
        return Some((Vec::new(), lower.clone()));
    }
    let decomposed = lower.view().self_adjoint_eigen(Side::Lower).ok()?;
    let (values, size) = (decomposed.S().column_vector(), lower.rows());
    let floor = values.iter().fold(0.0, |most: f64, &value| most.max(value)) * size as f64 * f64::EPSILON;
    let kept: Vec<usize> = (0..size).filter(|&i| values[i] > floor).collect();
    let vectors = Matrix::from_fn(size, kept.len(), |row, column| decomposed.U()[(row, kept[column])]);
    Some((kept.iter().map(|&i| values[i]).collect(), vectors))
}

/// A factor L of a positive semidefinite matrix, L Lᵀ, with as many columns as its rank.
pub struct Root {
    pub factor: Matrix,
    /// In this order, these of its rows are a lower triangle.
    pivots: Vec<usize>,
}

impl Root {
    /// By Cholesky's method, taking the largest pivot until those left are rounding error.
    pub fn new(lower: &Matrix) -> Self {
        let size = lower.rows();
        let (mut left, mut factor): (Vec<f64>, _) =
            ((0..size).map(|i| lower[(i, i)]).collect(), Matrix::zeros(size, size));
        let (floor, mut pivots) = (left.iter().sum::<f64>() * 4.0 * f64::EPSILON, Vec::new());
        while let Some(pivot) = Some(largest(&left)).filter(|&pivot| left.get(pivot) > Some(&floor)) {
            let (k, length) = (pivots.len(), std::mem::replace(&mut left[pivot], f64::NEG_INFINITY).sqrt());
            factor[(pivot, k)] = length;
            for (i, left) in left.iter_mut().enumerate().filter(|(_, left)| left.is_finite()) {
                let known = dot(&factor.row(i)[..k], &factor.row(pivot)[..k]);
                factor[(i, k)] = (lower[(i.max(pivot), i.min(pivot))] - known) / length;
                *left -= factor[(i, k)].powi(2);
            }
            pivots.push(pivot);
        }
        Self { factor: Matrix::from_fn(size, pivots.len(), |i, k| factor[(i, k)]), pivots }
    }

    /// Some α with Lᵀ α = `weights`.
    pub fn solve(&self, weights: &[f64]) -> Vec<f64> {
        let (mut solution, mut rest) = (vec![0.0; self.factor.rows()], weights.to_vec());
        for (k, &pivot) in self.pivots.iter().enumerate().rev() {
            solution[pivot] = rest[k] / self.factor[(pivot, k)];
            add_scaled(&mut rest[..k], -solution[pivot], self.factor.row(pivot));
        }
        solution
    }
}

/// A matrix that curves just the directions in which these cross-products are flat, as they are where
/// columns repeat one another. Added to them, it makes the solution of their system the shortest one.
pub fn null_curvature(lower: &Matrix) -> Option<Matrix> {
    let size = lower.rows();
    let lengths: Vec<f64> =
        (0..size).map(|i| if lower[(i, i)] > 0.0 { lower[(i, i)].sqrt() } else { 1.0 }).collect();
    // With every column of length one, what counts as flat does not depend on units.
    let scaled = Mat::from_fn(size, size, |i, j| lower[(i, j)] / lengths[i] / lengths[j]);
    let (decomposed, mut curvature) =
        (scaled.self_adjoint_eigen(Side::Lower).ok()?, Matrix::zeros(size, size));
    let values = decomposed.S().column_vector();
    for k in (0..size).filter(|&k| values[k] < 100.0 * size as f64 * f64::EPSILON) {
        let direction = Mat::from_fn(size, 1, |i, _| decomposed.U()[(i, k)] / lengths[i]);
        add_square(&mut curvature, (&direction * direction.squared_norm_l2().recip()).as_ref());
    }
    Some(curvature)
}

/// The rows of both, as [`condensed`] gives them.
pub fn condensed_together(top: Matrix, bottom: Matrix) -> Matrix {
    condensed(Matrix::new(top.rows() + bottom.rows(), top.columns(), [top.cells(), bottom.cells()].concat()))
}

/// No more rows than columns, with the same cross-products: the triangle R of a QR factorisation.
pub fn condensed(matrix: Matrix) -> Matrix {
    if matrix.rows() <= matrix.columns() {
        return matrix;
    }
    let factored = matrix.view().qr();
    let r = factored.thin_R();
    Matrix::from_fn(r.nrows(), r.ncols(), |row, column| if column < row { 0.0 } else { r[(row, column)] })
}

/// The shortest solution of a least-squares problem whose rank is at most `most_rank`.
///
/// The rank is judged with every column scaled to length one, so that it does not depend on units.
/// Singular values under `tolerance` times the largest count as zero.
pub fn least_squares(
    matrix: MatRef<'_, f64>,
    target: &[f64],
    most_rank: usize,
    tolerance: f64,
) -> Option<Vec<f64>> {
    let (rows, columns) = matrix.shape();
    let lengths: Vec<f64> = (0..columns).map(|column| matrix.col(column).norm_l2()).collect();
    let live: Vec<usize> = (0..columns).filter(|&column| lengths[column] != 0.0).collect();
    let mut solution = vec![0.0; columns];
    if live.is_empty() || most_rank == 0 {
        return Some(solution);
    }
    let svd =
        Mat::from_fn(rows, live.len(), |i, j| matrix[(i, live[j])] / lengths[live[j]]).thin_svd().ok()?;
    let singular = svd.S().column_vector();
    let rank = singular.iter().take(most_rank).take_while(|&&value| value > singular[0] * tolerance).count();
    let along = |k: usize| (0..rows).map(|i| svd.U()[(i, k)] * target[i]).sum::<f64>() / singular[k];
    let mut coordinates = Mat::from_fn(rank, 1, |k, _| along(k));

    if rank == live.len() {
        let scaled = product(svd.V(), coordinates.as_ref());
        live.iter().zip(scaled.cells()).for_each(|(&j, value)| solution[j] = value / lengths[j]);
    } else {
        // The solutions are those with constraintsᵀ · solution = coordinates. The shortest, in the
        // columns' own units, lies in the span of the constraints.
        let constraints = Mat::from_fn(live.len(), rank, |j, k| svd.V()[(j, k)] * lengths[live[j]]).qr();
        solve_lower_triangular_in_place(constraints.thin_R().transpose(), coordinates.as_mut(), Par::Seq);
        let shortest = product(constraints.compute_thin_Q().as_ref(), coordinates.as_ref());
        live.iter().zip(shortest.cells()).for_each(|(&j, &value)| solution[j] = value);
    }
    Some(solution)
}
