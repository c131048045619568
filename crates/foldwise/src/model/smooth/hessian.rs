//! A loss's Hessian, in part or whole, and the preconditioner that it gives.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::design::Design;
use super::shape::{Form, Shape};
use crate::kernel::Matrix;
use crate::kernel::linalg::{Cholesky, add_product, add_square_to, null_curvature};
use crate::kernel::simd::vectorised;
use crate::kernel::vector::{add_scaled, all_finite, dot, mean};
use crate::model::loss::Curvature;

/// A row with under this share of the mean curvature changes a preconditioner too little to matter.
const NEGLIGIBLE: f64 = 0.02;
/// Elimination can cancel a diagonal entry, which is first raised by this share so that it stays positive.
const DAMPING: f64 = 1e-12;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Hessian {
    pub form: Form,
    /// For each block, the diagonal of its leading coordinates, which are not coupled to one another. They are
    /// all of them in the diagonal form, and otherwise the largest set of indicators.
    diagonal: Matrix,
    /// For each block, the upper triangle's columns for the other coordinates.
    upper: Vec<Matrix>,
    /// The number of indicators, in all the sets.
    indicators: usize,
}

impl Hessian {
    pub fn zeros(form: Form, shape: &Shape, scores: usize) -> Self {
        let (blocks, width, coupled) = match form {
            Form::Diagonal => (scores, shape.width(), 0),
            Form::Blocks => (scores, shape.width(), shape.coupled()),
            Form::Whole => (1, scores * shape.width(), scores * shape.width()),
        };
        let upper = (0..blocks).map(|_| Matrix::zeros(width, coupled)).collect();
        Self { form, diagonal: Matrix::zeros(blocks, width - coupled), upper, indicators: shape.intercept() }
    }

    /// Takes in that of other rows.
    pub fn add(&mut self, other: &Self) {
        add_scaled(self.diagonal.cells_mut(), 1.0, other.diagonal.cells());
        for (ours, theirs) in self.upper.iter_mut().zip(&other.upper) {
            add_scaled(ours.cells_mut(), 1.0, theirs.cells());
        }
    }

    /// The first score's second derivative in one coordinate.
    pub fn diagonal(&self, at: usize) -> f64 {
        match at.checked_sub(self.diagonal.columns()) {
            None => self.diagonal[(0, at)],
            Some(column) => self.upper[0][(at, column)],
        }
    }

    /// Takes in the `rows` of one `tile` of a design.
    pub fn add_rows(
        &mut self,
        design: &Design<'_>,
        tile: &Matrix,
        rows: Range<usize>,
        curvature: &Curvature,
        scratch: &mut Matrix,
    ) {
        match (self.form, &curvature.coupling) {
            (Form::Diagonal, _) => self.add_diagonal(design, tile, rows, &curvature.own, scratch),
            (Form::Whole, Some(coupling)) => self.add_whole(tile, &curvature.own, coupling, scratch),
            (Form::Whole | Form::Blocks, _) => {
                let leading = self.diagonal.columns();
                for (score, upper) in self.upper.iter_mut().enumerate() {
                    let own = curvature.own.row(score);
                    add_indicators(self.diagonal.row_mut(score), upper, design, tile, rows.clone(), own);
                    let (at, side) = (design.heights.len(), tile.columns());
                    // Blocks of many classes only precondition, and most rows can be all but certain not to be of a class.
                    let least = if curvature.coupling.is_some() && leading == 0 {
                        NEGLIGIBLE * mean(own)
                    } else {
                        0.0
                    };
                    weigh_rows(tile, own, least, scratch);
                    let square = upper.view_mut().submatrix_mut(at, at - leading, side, side);
                    add_square_to(square.transpose_mut(), scratch.transposed());
                }
            }
        }
    }

    fn add_diagonal(
        &mut self,
        design: &Design<'_>,
        tile: &Matrix,
        rows: Range<usize>,
        own: &Matrix,
        squares: &mut Matrix,
    ) {
        squares.reshape(tile.rows(), tile.columns());
        squares.cells_mut().iter_mut().zip(tile.cells()).for_each(|(square, cell)| *square = cell * cell);
        add_product(
            self.diagonal.view_mut().subcols_mut(design.heights.len(), tile.columns()),
            own.view(),
            squares.view(),
        );
        for (set, levels) in design.placed_sets() {
            for (offset, &level) in
                set.of_row[rows.clone()].iter().enumerate().filter(|&(_, &level)| level != u32::MAX)
            {
                let at = levels.start + level as usize;
                (0..own.rows())
                    .for_each(|k| self.diagonal[(k, at)] += own[(k, offset)] * design.heights[at].powi(2));
            }
        }
    }

    /// The blocks between scores are one square. Each score's own is not a part of that, and is added apart.
    fn add_whole(&mut self, tile: &Matrix, own: &Matrix, coupling: &Matrix, scratch: &mut Matrix) {
        let (size, side) = (self.upper[0].rows(), tile.columns());
        let width = size / own.rows();
        *scratch = Matrix::zeros(tile.rows(), size);
        for row in 0..tile.rows() {
            for (score, out) in scratch.row_mut(row).chunks_mut(width).enumerate() {
                out.iter_mut()
                    .zip(tile.row(row))
                    .for_each(|(out, cell)| *out = coupling[(score, row)] * cell);
            }
        }
        let mut part = Matrix::zeros(size, size);
        add_square_to(part.view_mut().transpose_mut(), scratch.transposed());
        for i in 0..size {
            let after = (i / width + 1) * width;
            add_scaled(&mut self.upper[0].row_mut(i)[after..], -1.0, &part.row(i)[after..]);
        }
        for score in 0..own.rows() {
            weigh_rows(tile, own.row(score), 0.0, scratch);
            let block = self.upper[0].view_mut().submatrix_mut(score * width, score * width, side, side);
            add_square_to(block.transpose_mut(), scratch.transposed());
        }
    }

    /// A matrix that curves the directions in which a score of `width` weights is flat. With no penalty, a step
    /// along one would be rounding error divided by rounding error. The design must have no codes.
    pub fn flat_directions(&self, width: usize) -> Option<Matrix> {
        null_curvature(&Matrix::from_fn(width, width, |i, j| self.upper[0][(j, i)]))
    }

    /// `penalties` has one for each of a score's weights. `None` on overflow.
    pub fn factor(&self, penalties: &[f64], flat: Option<&Matrix>) -> Option<Preconditioner> {
        let width = penalties.len();
        let block = |(number, upper): (usize, &Matrix)| {
            let leading = self.diagonal.columns();
            let side = upper.columns();
            let mut square = Matrix::new(side, side, upper.cells()[leading * side..].to_vec());
            (0..side).for_each(|i| square[(i, i)] += penalties[(leading + i) % width]);
            if self.form == Form::Whole {
                // Adding one vector to every class's weights changes no probability. Curving that direction
                // makes the step unique.
                for (i, j) in (0..side).flat_map(|i| (i..side).step_by(width).map(move |j| (i, j))) {
                    square[(i, j)] += upper[(i % width, i % width)];
                }
            }
            if let Some(flat) = flat {
                for (i, j) in (0..side).flat_map(|i| (i..(i / width + 1) * width).map(move |j| (i, j))) {
                    square[(i, j)] += flat[(j % width, i % width)];
                }
            }
            let pivots = self.diagonal.row(number).iter().zip(penalties).map(|(own, penalty)| own + penalty);
            Factor::new(pivots.collect(), upper, square, self.indicators.saturating_sub(leading))
        };
        Some(Preconditioner {
            form: self.form,
            width,
            blocks: self.upper.iter().enumerate().map(block).collect::<Option<_>>()?,
        })
    }
}

/// Overwrites `weighed` with the rows of `tile`, each times the root of its weight, unless that is under `least`.
fn weigh_rows(tile: &Matrix, weights: &[f64], least: f64, weighed: &mut Matrix) {
    let rows: Vec<usize> =
        (0..tile.rows()).filter(|&row| weights[row] >= least || weights[row].is_nan()).collect();
    weighed.reshape(rows.len(), tile.columns());
    vectorised(
        #[inline(always)]
        || {
            for (position, row) in rows.into_iter().enumerate() {
                let root = weights[row].sqrt();
                weighed
                    .row_mut(position)
                    .iter_mut()
                    .zip(tile.row(row))
                    .for_each(|(out, cell)| *out = root * cell);
            }
        },
    );
}

/// Adds the products of each row's indicators with one another, and with its other coordinates.
fn add_indicators(
    diagonal: &mut [f64],
    upper: &mut Matrix,
    design: &Design<'_>,
    tile: &Matrix,
    rows: Range<usize>,
    curvature: &[f64],
) {
    let leading = diagonal.len();
    let sets: Vec<_> = design.placed_sets().collect();
    let mut present = Vec::new();
    for (offset, row) in rows.enumerate().filter(|_| leading > 0) {
        present.clear();
        for (set, levels) in &sets {
            present.extend((set.of_row[row] != u32::MAX).then(|| levels.start + set.of_row[row] as usize));
        }
        for (position, &i) in present.iter().enumerate() {
            let factor = curvature[offset] * design.heights[i];
            let out = upper.row_mut(i);
            for &j in &present[position..] {
                *(if j < leading { &mut diagonal[j] } else { &mut out[j - leading] }) +=
                    factor * design.heights[j];
            }
            let dense = &mut out[design.heights.len() - leading..];
            dense.iter_mut().zip(tile.row(offset)).for_each(|(out, cell)| *out += factor * cell);
        }
    }
}

/// The inverse of a penalised Hessian, or of part of one.
pub(super) struct Preconditioner {
    pub form: Form,
    /// The number of weights in a score.
    width: usize,
    blocks: Vec<Factor>,
}

/// One block's factorisation. Its leading coordinates are eliminated first, which costs next to nothing.
struct Factor {
    /// The reciprocals of their diagonal.
    inverses: Vec<f64>,
    /// Their products with other indicators, which are few: the two positions, and the value.
    sparse: Vec<(u32, u32, f64)>,
    /// A row for each of the remaining coordinates, with its product with each of them.
    dense: Matrix,
    /// Of the Schur complement.
    cholesky: Cholesky,
}

impl Factor {
    /// `square` is the upper triangle for the coordinates after the leading ones, whose rows begin `upper`.
    /// It starts with so many other `indicators`.
    fn new(mut pivots: Vec<f64>, upper: &Matrix, mut square: Matrix, indicators: usize) -> Option<Self> {
        all_finite(&pivots).then_some(())?;
        pivots.iter_mut().for_each(|pivot| *pivot = if pivot.is_normal() { pivot.recip() } else { 1.0 });
        let side = square.rows();
        if !pivots.is_empty() {
            (0..side).for_each(|j| square[(j, j)] *= 1.0 + DAMPING);
        }
        let mut sparse = Vec::new();
        for (i, inverse) in pivots.iter().enumerate().filter(|_| indicators > 0) {
            let row = upper.row(i);
            let first = sparse.len();
            sparse.extend((0..indicators).filter(|&j| row[j] != 0.0).map(|j| (i as u32, j as u32, row[j])));
            for (position, &(_, j, link)) in sparse.iter().enumerate().skip(first) {
                let out = square.row_mut(j as usize);
                sparse[position..]
                    .iter()
                    .for_each(|&(_, k, other)| out[k as usize] -= link * inverse * other);
                out[indicators..]
                    .iter_mut()
                    .zip(&row[indicators..])
                    .for_each(|(out, other)| *out -= link * inverse * other);
            }
        }
        let dense = Matrix::from_fn(side - indicators, pivots.len(), |j, i| upper[(i, indicators + j)]);
        let scaled = Matrix::from_fn(dense.rows(), pivots.len(), |j, i| -dense[(j, i)] * pivots[i]);
        let corner = square.view_mut().submatrix_mut(indicators, indicators, dense.rows(), dense.rows());
        add_product(corner, dense.view(), scaled.transposed());
        Some(Self { inverses: pivots, sparse, dense, cholesky: Cholesky::new(square.transposed())? })
    }

    fn solve(&self, vector: &mut [f64]) {
        let (leading, rest) = vector.split_at_mut(self.inverses.len());
        let divided = |values: &[f64]| {
            values.iter().zip(&self.inverses).map(|(value, inverse)| value * inverse).collect::<Vec<_>>()
        };
        if !leading.is_empty() && !rest.is_empty() {
            let first = rest.len() - self.dense.rows();
            let eliminated = divided(leading);
            self.sparse.iter().for_each(|&(i, j, link)| rest[j as usize] -= link * eliminated[i as usize]);
            (0..self.dense.rows()).for_each(|j| rest[first + j] -= dot(self.dense.row(j), &eliminated));
            self.cholesky.solve(rest);
            self.sparse.iter().for_each(|&(i, j, link)| leading[i as usize] -= link * rest[j as usize]);
            (0..self.dense.rows()).for_each(|j| add_scaled(leading, -rest[first + j], self.dense.row(j)));
        } else if leading.is_empty() {
            self.cholesky.solve(rest);
        }
        leading.iter_mut().zip(&self.inverses).for_each(|(value, inverse)| *value *= inverse);
    }
}

impl Preconditioner {
    /// Multiplies a gradient, with every score's part end to end, by the inverse.
    pub fn apply(&self, vector: &mut [f64]) {
        let parts = vector.chunks_mut(vector.len() / self.blocks.len());
        self.blocks.iter().zip(parts).for_each(|(block, part)| block.solve(part));
        sum_to_zero(vector, self.width);
    }
}

/// Adding one vector of `width` weights to every class's changes no probability. The optimum has none of it,
/// and keeping it out makes the intercepts unique too.
pub(super) fn sum_to_zero(weights: &mut [f64], width: usize) {
    let scores = weights.len() / width;
    if scores > 1 {
        let mut mean = vec![0.0; width];
        weights.chunks(width).for_each(|score| add_scaled(&mut mean, 1.0 / scores as f64, score));
        weights.chunks_mut(width).for_each(|score| add_scaled(score, -1.0, &mean));
    }
}
