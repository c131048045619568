//! A table's products with many vectors at once. Indicators that are stored as codes cost a step a row.

use rayon::prelude::*;

use super::{Sparse, Table};
use crate::kernel::Matrix;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::linalg::{add_product, set_product};
use crate::kernel::parallel::pieces;

/// The side of a tile that goes into a matrix product.
const SIDE: usize = 256;

impl Table {
    /// For each of some intercepts and slopes, its value at each row.
    pub(crate) fn linear_functions(&self, intercepts: &[f64], slopes: &[&[f64]]) -> Vec<Vec<f64>> {
        let Some(Sparse { sets, others }) = self.sparse() else {
            return self
                .dense_functions(intercepts, &Matrix::new(slopes.len(), self.width(), slopes.concat()));
        };
        let dense = Matrix::from_fn(slopes.len(), others.len(), |k, at| slopes[k][others[at]]);
        let mut functions = self.select(&others).dense_functions(intercepts, &dense);
        for (values, slopes) in functions.iter_mut().zip(slopes) {
            for set in &sets {
                let levels = || set.columns.iter().map(|&column| slopes[column]).zip(&set.values);
                let base: f64 = levels().map(|(slope, [absent, _])| slope * absent).sum();
                let steps: Vec<f64> =
                    levels().map(|(slope, [absent, present])| slope * (present - absent)).collect();
                values.iter_mut().for_each(|value| *value += base);
                set.add_to(values, 0..self.rows(), &steps);
            }
        }
        functions
    }

    fn dense_functions(&self, intercepts: &[f64], slopes: &Matrix) -> Vec<Vec<f64>> {
        let mut functions: Vec<Vec<f64>> =
            intercepts.iter().map(|_| Vec::with_capacity(self.rows())).collect();
        let [mut tile, mut values] = <[Matrix; 2]>::default();
        for rows in pieces(0..self.rows(), SIDE) {
            values.reshape(intercepts.len(), rows.len());
            intercepts.iter().enumerate().for_each(|(k, &intercept)| values.row_mut(k).fill(intercept));
            for columns in pieces(0..self.width(), SIDE) {
                self.read(rows.clone(), columns.clone(), &mut tile);
                add_product(
                    values.view_mut(),
                    slopes.view().subcols(columns.start, columns.len()),
                    tile.transposed(),
                );
            }
            functions
                .iter_mut()
                .enumerate()
                .for_each(|(k, function)| function.extend_from_slice(values.row(k)));
        }
        functions
    }

    /// `weights` times the table: for each row of weights, that combination of its rows.
    pub(crate) fn combine_rows(&self, weights: &Matrix) -> Matrix {
        let Some(Sparse { sets, others }) = self.sparse() else { return self.combine_dense_rows(weights) };
        let dense = self.select(&others).combine_dense_rows(weights);
        let mut combined = Matrix::zeros(weights.rows(), self.width());
        for k in 0..weights.rows() {
            let out = combined.row_mut(k);
            others.iter().zip(dense.row(k)).for_each(|(&column, &sum)| out[column] = sum);
            let total: f64 = weights.row(k).iter().sum();
            for set in &sets {
                let mut sums = vec![0.0; set.columns.len()];
                set.add_sums(&mut sums, 0..self.rows(), weights.row(k));
                for ((&column, [absent, present]), sum) in set.columns.iter().zip(&set.values).zip(sums) {
                    out[column] = absent * total + (present - absent) * sum;
                }
            }
        }
        combined
    }

    fn combine_dense_rows(&self, weights: &Matrix) -> Matrix {
        let direct = self.direct();
        if let Some(direct) = direct.as_ref().filter(|_| weights.rows() == 1) {
            return Matrix::new(1, self.width(), direct.combined(weights.cells()));
        }
        let mut combined = Matrix::zeros(weights.rows(), self.width());
        let mut strips = Vec::new();
        let mut rest = combined.view_mut();
        for columns in pieces(0..self.width(), SIDE) {
            let (strip, after) = rest.split_at_col_mut(columns.len());
            strips.push((columns, strip));
            rest = after;
        }
        strips.into_par_iter().for_each_init(Matrix::default, |tile, (columns, strip)| {
            checkpoint();
            match &direct {
                Some(direct) => direct.read(columns, tile),
                None => self.read(0..self.rows(), columns, tile),
            }
            set_product(strip, weights.view(), tile.view());
        });
        combined
    }
}
