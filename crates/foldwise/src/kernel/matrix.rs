//! A dense matrix stored row by row.

use std::ops::{Index, IndexMut};

use faer::{MatMut, MatRef};
use serde::{Deserialize, Serialize};

/// A dense matrix stored row by row. Either dimension may be zero.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    cells: Vec<f64>,
}

impl Matrix {
    pub fn new(rows: usize, columns: usize, cells: Vec<f64>) -> Self {
        assert_eq!(cells.len(), rows * columns, "the cells must fill the matrix");
        Self { rows, columns, cells }
    }

    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::new(rows, columns, vec![0.0; rows * columns])
    }

    pub fn from_fn(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        let mut cells = Vec::with_capacity(rows * columns);
        (0..rows).for_each(|row| cells.extend((0..columns).map(|column| cell(row, column))));
        Self::new(rows, columns, cells)
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.columns..][..self.columns]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.cells[row * self.columns..][..self.columns]
    }

    pub fn cells(&self) -> &[f64] {
        &self.cells
    }

    pub fn cells_mut(&mut self) -> &mut [f64] {
        &mut self.cells
    }

    pub fn into_cells(self) -> Vec<f64> {
        self.cells
    }

    /// Changes the shape, keeping the allocation. The cells are left for the caller to overwrite.
    pub fn reshape(&mut self, rows: usize, columns: usize) {
        (self.rows, self.columns) = (rows, columns);
        self.cells.resize(rows * columns, 0.0);
    }

    /// Overwrites `other` with the transpose.
    pub fn transpose_into(&self, other: &mut Self) {
        other.reshape(self.columns, self.rows);
        for (column, out) in other.cells.chunks_exact_mut(self.rows.max(1)).enumerate() {
            out.iter_mut()
                .zip(self.cells.chunks_exact(self.columns))
                .for_each(|(out, row)| *out = row[column]);
        }
    }

    /// The sum with a matrix of the same shape.
    pub fn plus(mut self, other: Self) -> Self {
        super::vector::add_scaled(&mut self.cells, 1.0, &other.cells);
        self
    }

    pub fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.cells, self.rows, self.columns)
    }

    pub fn transposed(&self) -> MatRef<'_, f64> {
        self.view().transpose()
    }

    pub fn view_mut(&mut self) -> MatMut<'_, f64> {
        MatMut::from_row_major_slice_mut(&mut self.cells, self.rows, self.columns)
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.row(row)[column]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.row_mut(row)[column]
    }
}
