//! Linear algebra, mostly by faer. Each call runs on one thread: callers divide the work, in a fixed way.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::{llt, llt_pivoting};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};

use super::Matrix;
use super::parallel::pieces;
use super::simd::vectorised;
use super::vector::sum_pairs;

/// The matrix product.
pub fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Matrix {
    let mut result = Matrix::zeros(left.nrows(), right.ncols());
    set_product(result.view_mut(), left, right);
    result
}

/// Overwrites `result` with the matrix product.
pub fn set_product(result: MatMut<'_, f64>, left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    faer::linalg::matmul::matmul(result, Accum::Replace, left, right, 1.0, Par::Seq);
}

/// Adds the matrix product to `sum`.
pub fn add_product(sum: MatMut<'_, f64>, left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    faer::linalg::matmul::matmul(sum, Accum::Add, left, right, 1.0, Par::Seq);
}

/// Adds `factor · factorᵀ` to the lower triangle of `sum`.
pub fn add_square(sum: &mut Matrix, factor: MatRef<'_, f64>) {
    add_square_to(sum.view_mut(), factor);
}

/// The same, for part of a matrix.
pub fn add_square_to(sum: MatMut<'_, f64>, factor: MatRef<'_, f64>) {
    let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(sum, lower, Accum::Add, factor, whole, factor.transpose(), whole, 1.0, Par::Seq);
}

/// A copy of the lower triangle, column by column. In blocks, it stays in the cache whichever way `lower` lies.
fn copy_of_lower(lower: MatRef<'_, f64>) -> Mat<f64> {
    const BLOCK: usize = 32;
    let size = lower.nrows();
    let mut copy = Mat::zeros(size, size);
    for columns in pieces(0..size, BLOCK) {
        for rows in pieces(columns.start..size, if lower.row_stride() == 1 { size } else { BLOCK }) {
            let block = lower.submatrix(rows.start, columns.start, rows.len(), columns.len());
            copy.submatrix_mut(rows.start, columns.start, rows.len(), columns.len()).copy_from(block);
        }
    }
    copy
}

/// The Cholesky factor of a positive semidefinite matrix.
pub struct Cholesky(Mat<f64>);

impl Cholesky {
    /// Factors the matrix whose lower triangle is given. Where rounding has made it indefinite, its
    /// diagonal is raised by the least share that mends that. `None` if it is not finite.
    pub fn new(lower: MatRef<'_, f64>) -> Option<Self> {
        let size = lower.nrows();
        let mut scratch =
            MemBuffer::new(llt::factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
        let attempt = |share: f64| {
            let mut factor = copy_of_lower(lower);
            for i in 0..size {
                factor[(i, i)] = if lower[(i, i)] == 0.0 { 1.0 } else { lower[(i, i)] * (1.0 + share) };
            }
            let stack = MemStack::new(&mut scratch);
            llt::factor::cholesky_in_place(
                factor.as_mut(),
                Default::default(),
                Par::Seq,
                stack,
                Default::default(),
            )
            .ok()?;
            Some(Self(factor))
        };
        [0.0, 1e-14, 1e-12, 1e-9, 1e-6].into_iter().find_map(attempt)
    }

    /// Replaces `vector` by the solution of the system with that right-hand side.
    pub fn solve(&self, vector: &mut [f64]) {
        // faer's blocked solver spends most of its time on dividing up so small a task.
        vectorised(
            #[inline(always)]
            || {
                for j in 0..vector.len() {
                    let (column, (own, later)) = (&self.0.col_as_slice(j)[j..], vector[j..].split_at_mut(1));
                    own[0] /= column[0];
                    later.iter_mut().zip(&column[1..]).for_each(|(value, factor)| *value -= own[0] * factor);
                }
                for j in (0..vector.len()).rev() {
                    let column = &self.0.col_as_slice(j)[j..];
                    vector[j] =
                        (vector[j] - sum_pairs(&column[1..], &vector[j + 1..], |a, b| a * b)) / column[0];
                }
            },
        );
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
pub struct PivotedCholesky {
    /// Row i of the factor belongs to row `order[i]` of the matrix, and is 0 after its column i.
    pub order: Vec<usize>,
    pub rank: usize,
    factor: Mat<f64>,
}

impl PivotedCholesky {
    /// Takes the largest pivot until those left are rounding error. `None` if the matrix is not finite.
    pub fn new(lower: MatRef<'_, f64>) -> Option<Self> {
        use llt_pivoting::factor::{cholesky_in_place, cholesky_in_place_scratch};
        let size = lower.nrows();
        let floor = lower.diagonal().column_vector().sum() * 4.0 * f64::EPSILON;
        let mut factor = copy_of_lower(lower);
        let mut order = Vec::from_iter(0..size);
        if floor == 0.0 {
            return Some(Self { order, rank: 0, factor });
        }
        let mut inverse = order.clone();
        let mut scratch =
            MemBuffer::new(cholesky_in_place_scratch::<usize, f64>(size, Par::Seq, Default::default()));
        let stack = MemStack::new(&mut scratch);
        let (found, _) =
            cholesky_in_place(factor.as_mut(), &mut order, &mut inverse, Par::Seq, stack, Default::default())
                .ok()?;
        let rank = (0..found.rank).take_while(|&k| factor[(k, k)].powi(2) > floor).count();
        Some(Self { order, rank, factor })
    }

    /// Some rows of the factor, up to the last column in which they are not all 0.
    pub fn rows(&self, rows: Range<usize>) -> Matrix {
        let mut part = Matrix::zeros(rows.len(), self.rank.min(rows.end));
        for column in 0..part.columns() {
            let first = rows.start.max(column);
            for (offset, &value) in
                (first - rows.start..).zip(&self.factor.col_as_slice(column)[first..rows.end])
            {
                part[(offset, column)] = value;
            }
        }
        part
    }

    /// For each row w of `weights`, some α with Lᵀ α = w, in the order of the matrix's own rows.
    pub fn solve(&self, mut weights: Matrix) -> Matrix {
        let triangle = self.factor.submatrix(0, 0, self.rank, self.rank);
        solve_upper_triangular_in_place(triangle.transpose(), weights.view_mut().transpose_mut(), Par::Seq);
        let mut solutions = Matrix::zeros(weights.rows(), self.order.len());
        for row in 0..weights.rows() {
            self.order.iter().zip(weights.row(row)).for_each(|(&at, &value)| solutions[(row, at)] = value);
        }
        solutions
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
