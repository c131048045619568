//! The training rows, laid out for repeated passes.

use std::ops::Range;

use super::shape::Shape;
use crate::kernel::Matrix;
use crate::kernel::linalg::PivotedCholesky;
use crate::kernel::parallel::map_pieces;
use crate::table::{Indicators, Map, Op, Sparse, Table};

/// A tile of about this many cells stays in the cache between its two products.
const TILE_CELLS: usize = 65_536;

/// The design matrix.
pub(in crate::model) struct Design<'a> {
    pub shape: Shape,
    /// An indicator counts as 0 in the rows that lack its level, and the intercept makes up for that.
    pub(super) sets: &'a [Indicators],
    /// What each counts as in the rows that have its level.
    pub(super) heights: Vec<f64>,
    /// The other coordinates, for consecutive rows. Columns in which a tile has only zeros are left off its end.
    pub(super) tiles: Vec<Matrix>,
}

impl<'a> Design<'a> {
    /// `free` has a row for each free direction. `dense` gives the dense columns of some rows.
    fn new(
        shape: Shape,
        sets: &'a [Indicators],
        free: &Matrix,
        dense: impl Fn(Range<usize>) -> Matrix + Sync,
    ) -> Self {
        let tile = |rows: Range<usize>| {
            let dense = dense(rows.clone());
            let mut cells = Vec::with_capacity(rows.len() * (1 + free.rows() + dense.columns()));
            for (offset, row) in rows.clone().enumerate() {
                cells.push(1.0);
                cells.extend((0..free.rows()).map(|k| free[(k, row)]));
                cells.extend_from_slice(dense.row(offset));
            }
            Matrix::new(rows.len(), 1 + free.rows() + dense.columns(), cells)
        };
        let tile_rows =
            if shape.is_triangular { 64 } else { (TILE_CELLS / (1 + shape.dense)).clamp(64, 256) };
        let heights = sets.iter().flat_map(|set| &set.values).map(|[absent, present]| present - absent);
        Self { tiles: map_pieces(shape.rows, tile_rows, tile), shape, sets, heights: heights.collect() }
    }

    /// Each set of indicators, with the positions of its coordinates.
    pub(super) fn placed_sets(&self) -> impl Iterator<Item = (&Indicators, Range<usize>)> {
        self.sets.iter().scan(0, |end, set| {
            *end += set.columns.len();
            Some((set, *end - set.columns.len()..*end))
        })
    }

    /// Just an intercept and these directions, each of which is a row.
    pub fn of_directions(free: &Matrix) -> Self {
        let shape = Shape {
            rows: free.columns(),
            levels: Vec::new(),
            free: free.rows(),
            dense: 0,
            is_triangular: false,
        };
        Self::new(shape, &[], free, |rows| Matrix::zeros(rows.len(), 0))
    }

    /// With a factor's columns as the dense ones. Its rows are in the factor's order.
    pub fn of_factor(factor: &PivotedCholesky, free: &Matrix) -> Self {
        let rows = factor.order.len();
        let shape =
            Shape { rows, levels: Vec::new(), free: free.rows(), dense: factor.rank, is_triangular: true };
        let free = Matrix::from_fn(free.rows(), rows, |k, row| free[(k, factor.order[row])]);
        Self::new(shape, &[], &free, |rows| factor.rows(rows))
    }
}

/// A table's own columns as coordinates.
pub(in crate::model) struct Features {
    sparse: Sparse,
    /// The other columns, centred.
    dense: Table,
    /// For each column, the value at which its coordinate is 0.
    pub center: Vec<f64>,
}

impl Features {
    /// Indicators that the table holds as codes stay so, if it `keeps_codes`.
    pub fn new(table: &Table, means: &[f64], keeps_codes: bool) -> Self {
        let mut center = means.to_vec();
        let centred = table.mapped(Map::new(Op::Subtract, center.clone()));
        let Some(sparse) = keeps_codes.then(|| table.sparse()).flatten() else {
            let sparse = Sparse { sets: Vec::new(), others: (0..table.width()).collect() };
            return Self { sparse, dense: centred, center };
        };
        for set in &sparse.sets {
            set.columns.iter().zip(&set.values).for_each(|(&column, [absent, _])| center[column] = *absent);
        }
        Self { dense: centred.select(&sparse.others), sparse, center }
    }

    /// With so many `free` directions besides.
    pub fn shape(&self, free: usize) -> Shape {
        let levels = self.sparse.sets.iter().map(|set| set.columns.len()).collect();
        Shape { rows: self.dense.rows(), levels, free, dense: self.dense.width(), is_triangular: false }
    }

    pub fn design(&self, free: &Matrix) -> Design<'_> {
        Design::new(self.shape(free.rows()), &self.sparse.sets, free, |rows| {
            let mut tile = Matrix::default();
            self.dense.read(rows, 0..self.dense.width(), &mut tile);
            tile
        })
    }

    /// The slope on each column, from one score's weights.
    pub fn slopes(&self, weights: &[f64]) -> Vec<f64> {
        let Sparse { sets, others } = &self.sparse;
        let coded = sets.iter().flat_map(|set| &set.columns).zip(weights);
        let dense = others.iter().zip(&weights[weights.len() - others.len()..]);
        let mut slopes = vec![0.0; self.center.len()];
        coded.chain(dense).for_each(|(&column, &weight)| slopes[column] = weight);
        slopes
    }
}
