//! One pass over the rows, which gives a loss's derivatives at several points.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::design::Design;
use super::hessian::Hessian;
use super::shape::Form;
use crate::kernel::Matrix;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::linalg::{add_product, set_product};
use crate::kernel::parallel::reduce;
use crate::kernel::vector::add_scaled;
use crate::model::loss::{Curvature, Loss};

/// Under this many cells, rows are not worth sharing among threads.
const PARALLEL_CELLS: usize = 1 << 20;

/// A point at which derivatives are wanted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Query {
    /// A row for each score.
    pub(super) weights: Matrix,
    pub(super) hessian: Option<Form>,
}

/// The loss and its derivatives at one point, with no penalty.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Derivatives {
    pub(super) value: f64,
    pub(super) gradient: Vec<f64>,
    pub(super) hessian: Option<Hessian>,
}

impl Derivatives {
    /// Takes in those of other rows.
    pub fn add(&mut self, other: Self) {
        self.value += other.value;
        add_scaled(&mut self.gradient, 1.0, &other.gradient);
        if let (Some(ours), Some(theirs)) = (&mut self.hessian, other.hessian) {
            ours.add(&theirs);
        }
    }
}

impl Design<'_> {
    pub(in crate::model) fn derivatives(&self, loss: &dyn Loss, queries: &[Query]) -> Vec<Derivatives> {
        let cells = queries.iter().flat_map(|query| query.weights.cells()).copied().collect();
        let mut weights = Matrix::new(queries.len() * loss.scores(), self.shape.width(), cells);
        self.times_heights(&mut weights);
        // Each part has sums of its own, which must stay small beside its work.
        let rows =
            (PARALLEL_CELLS / self.tiles.last().map_or(1, Matrix::columns)).max(4 * self.shape.width());
        let grain = rows / self.tiles.first().map_or(1, Matrix::rows);
        let leaf = |tiles: Range<usize>| self.derivatives_over(tiles, loss, queries, &weights);
        reduce(0..self.tiles.len(), grain, &leaf, &|mut first: Vec<Derivatives>, second| {
            first.iter_mut().zip(second).for_each(|(ours, theirs)| ours.add(theirs));
            first
        })
    }

    fn derivatives_over(
        &self,
        tiles: Range<usize>,
        loss: &dyn Loss,
        queries: &[Query],
        weights: &Matrix,
    ) -> Vec<Derivatives> {
        let start = |query: &Query| Derivatives {
            value: 0.0,
            gradient: Vec::new(),
            hessian: query.hessian.map(|form| Hessian::zeros(form, &self.shape, loss.scores())),
        };
        let mut answers: Vec<Derivatives> = queries.iter().map(start).collect();
        let mut gradients = Matrix::zeros(weights.rows(), weights.columns());
        let [mut by_row, mut by_score, mut scratch] = <[Matrix; 3]>::default();
        let mut curvature = Curvature::default();
        for number in tiles {
            checkpoint();
            let tile = &self.tiles[number];
            let first = number * self.tiles[0].rows();
            let rows = first..first + tile.rows();
            // The product is faster row by row, and the loss score by score.
            by_row.reshape(tile.rows(), weights.rows());
            let dense = weights.view().subcols(self.heights.len(), tile.columns());
            set_product(by_row.view_mut(), tile.view(), dense.transpose());
            by_row.transpose_into(&mut by_score);
            for (set, levels) in self.placed_sets() {
                for k in 0..weights.rows() {
                    set.add_to(by_score.row_mut(k), rows.clone(), &weights.row(k)[levels.clone()]);
                }
            }
            for (answer, scores) in
                answers.iter_mut().zip(by_score.cells_mut().chunks_mut(loss.scores() * rows.len()))
            {
                answer.value +=
                    loss.evaluate(rows.clone(), scores, answer.hessian.is_some().then_some(&mut curvature));
                if let Some(hessian) = &mut answer.hessian {
                    hessian.add_rows(self, tile, rows.clone(), &curvature, &mut scratch);
                }
            }
            add_product(
                gradients.view_mut().subcols_mut(self.heights.len(), tile.columns()),
                by_score.view(),
                tile.view(),
            );
            for (set, levels) in self.placed_sets() {
                for k in 0..weights.rows() {
                    set.add_sums(&mut gradients.row_mut(k)[levels.clone()], rows.clone(), by_score.row(k));
                }
            }
        }
        self.times_heights(&mut gradients);
        for (answer, gradient) in
            answers.iter_mut().zip(gradients.cells().chunks(loss.scores() * weights.columns()))
        {
            answer.gradient = gradient.to_vec();
        }
        answers
    }

    fn times_heights(&self, by_score: &mut Matrix) {
        for k in 0..by_score.rows() {
            by_score.row_mut(k).iter_mut().zip(&self.heights).for_each(|(cell, height)| *cell *= height);
        }
    }
}
