//! Products of the centred training features, read tile by tile without a copy of the table.

use std::ops::Range;

use crate::kernel::Matrix;
use crate::kernel::linalg::{add_square, condensed, condensed_together};
use crate::kernel::parallel::{pieces, reduce};
use crate::memory::Reservation;
use crate::table::{Map, Op, Table};
use crate::training::Training;
use crate::{Error, Result};

/// The depth of a tile that goes into a matrix product.
const DEPTH: usize = 256;

/// The error for arithmetic that left the range of a float.
pub(crate) fn overflow() -> Error {
    Error::new("the values are so large that the arithmetic overflows")
        .cure("put a scaler or a log before it, and look for wild values")
}

/// The training features X, less their means.
pub(crate) struct Centred {
    pub table: Table,
    pub center: Vec<f64>,
    /// Each column's sample standard deviation.
    pub sds: Vec<f64>,
}

impl Centred {
    pub fn new(training: &Training) -> Self {
        let moments = training.near_moments();
        let center = moments.means();
        let table = training.table().mapped(Map::new(Op::Subtract, center.clone()));
        Self { table, center, sds: moments.sds(1.0) }
    }

    /// Features that are left as they are, for a model through the origin.
    pub fn at_origin(training: &Training) -> Self {
        let table = training.table().clone();
        Self { center: vec![0.0; table.width()], table, ..Self::new(training) }
    }

    /// Any rows less a centre that is known. Their spread is left unknown.
    pub fn about(table: &Table, center: &[f64]) -> Self {
        Self {
            table: table.mapped(Map::new(Op::Subtract, center.to_vec())),
            center: center.to_vec(),
            sds: vec![f64::NAN; center.len()],
        }
    }

    /// The sum of the columns' sample variances.
    pub fn variance(&self) -> f64 {
        self.sds.iter().map(|sd| sd * sd).sum()
    }

    pub fn is_wide(&self) -> bool {
        self.table.width() > self.table.rows()
    }

    /// The lower triangle of X Xᵀ.
    pub fn gram(&self) -> Result<Matrix> {
        let (rows, direct) = (self.table.rows(), self.table.direct());
        self.sum_tiles(rows, self.table.width(), |sum, columns, tile| {
            match &direct {
                Some(direct) => direct.read(columns, tile),
                None => self.table.read(0..rows, columns, tile),
            }
            add_square(sum, tile.view());
        })
    }

    /// The lower triangle of [X y]ᵀ [X y].
    pub fn cross_products(&self, y: &[f64]) -> Result<Matrix> {
        self.sum_tiles(self.table.width() + 1, self.table.rows(), |sum, rows, tile| {
            self.read_beside(rows, y, tile);
            add_square(sum, tile.transposed());
        })
    }

    fn sum_tiles(
        &self,
        size: usize,
        depth: usize,
        add: impl Fn(&mut Matrix, Range<usize>, &mut Matrix) + Sync,
    ) -> Result<Matrix> {
        self.table.afford(size, size)?;
        let leaf = |span: Range<usize>| {
            let (mut sum, mut tile) = (Matrix::zeros(size, size), Matrix::zeros(0, 0));
            pieces(span, DEPTH).for_each(|piece| add(&mut sum, piece, &mut tile));
            sum
        };
        let sum = reduce(0..depth, (32 * DEPTH).max(4 * size), &leaf, &Matrix::plus);
        if crate::kernel::vector::all_finite(sum.cells()) { Ok(sum) } else { Err(overflow()) }
    }

    /// Sets aside the memory for [`Self::condensed`], and for factoring its result.
    pub fn reserve_condensed(&self) -> Result<Reservation> {
        let (width, rows) = (self.table.width() + 1, self.table.rows().min(4 * (self.table.width() + 1)));
        Ok(self.table.reserve(rows, width)?.with_scratch(3.0 * (rows * width) as f64))
    }

    /// A matrix with the same least-squares problem as [X y], and no more rows than columns.
    pub fn condensed(&self, y: &[f64]) -> Result<Matrix> {
        let width = self.table.width() + 1;
        self.table.afford(self.table.rows().min(4 * width), width)?;
        let leaf = |rows: Range<usize>| {
            let mut tile = Matrix::zeros(0, 0);
            self.read_beside(rows, y, &mut tile);
            condensed(tile)
        };
        Ok(reduce(0..self.table.rows(), (8 * DEPTH).max(4 * width), &leaf, &condensed_together))
    }

    /// Reads some rows of [X extra] into `tile`.
    pub fn read_beside(&self, rows: Range<usize>, extra: &[f64], tile: &mut Matrix) {
        let (width, mut row_cells) = (self.table.width(), Matrix::zeros(0, 0));
        tile.reshape(rows.len(), width + 1);
        for span in pieces(rows.clone(), 16) {
            self.table.read(span.clone(), 0..width, &mut row_cells);
            for (offset, row) in span.enumerate() {
                let out = tile.row_mut(row - rows.start);
                out[..width].copy_from_slice(row_cells.row(offset));
                out[width] = extra[row];
            }
        }
    }
}
