//! A table's products with many vectors at once. Indicators that are stored as codes cost a step a row.

use super::{Sparse, Table};
use crate::kernel::Matrix;
use crate::kernel::linalg::{add_product, product};
use crate::kernel::parallel::{map_pieces, pieces};

/// The side of a tile that goes into a matrix product.
const SIDE: usize = 256;

impl Table {
    /// For each of the `vectors`, which have a value for each column, its product with each row.
    pub(crate) fn products(&self, vectors: &[&[f64]]) -> Vec<Vec<f64>> {
        let Some(Sparse { sets, others }) = self.sparse() else { return self.dense_products(vectors) };
        let dense: Vec<Vec<f64>> =
            vectors.iter().map(|vector| others.iter().map(|&column| vector[column]).collect()).collect();
        let mut products =
            self.select(&others).dense_products(&dense.iter().map(Vec::as_slice).collect::<Vec<_>>());
        for (sums, vector) in products.iter_mut().zip(vectors) {
            for set in &sets {
                let levels = || set.columns.iter().map(|&column| vector[column]).zip(&set.values);
                let base: f64 = levels().map(|(factor, [absent, _])| factor * absent).sum();
                let steps: Vec<f64> =
                    levels().map(|(factor, [absent, present])| factor * (present - absent)).collect();
                sums.iter_mut().for_each(|sum| *sum += base);
                set.add_to(sums, 0..self.rows(), &steps);
            }
        }
        products
    }

    fn dense_products(&self, vectors: &[&[f64]]) -> Vec<Vec<f64>> {
        let factors = Matrix::new(vectors.len(), self.width(), vectors.concat());
        let parts = map_pieces(self.rows(), SIDE, |rows| {
            let mut sums = Matrix::zeros(vectors.len(), rows.len());
            let mut tile = Matrix::default();
            for columns in pieces(0..self.width(), SIDE) {
                self.read(rows.clone(), columns.clone(), &mut tile);
                add_product(
                    sums.view_mut(),
                    factors.view().subcols(columns.start, columns.len()),
                    tile.transposed(),
                );
            }
            sums
        });
        (0..vectors.len())
            .map(|k| parts.iter().map(|part| part.row(k)).collect::<Vec<_>>().concat())
            .collect()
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
        if let Some(direct) = (weights.rows() == 1).then(|| self.direct()).flatten() {
            return Matrix::new(1, self.width(), direct.combined(weights.cells()));
        }
        let direct = self.direct();
        let strips = map_pieces(self.width(), SIDE, |columns| {
            let mut tile = Matrix::default();
            match &direct {
                Some(direct) => direct.read(columns, &mut tile),
                None => self.read(0..self.rows(), columns, &mut tile),
            }
            product(weights.view(), tile.view())
        });
        let mut cells = Vec::with_capacity(weights.rows() * self.width());
        (0..weights.rows())
            .for_each(|row| strips.iter().for_each(|strip| cells.extend_from_slice(strip.row(row))));
        Matrix::new(weights.rows(), self.width(), cells)
    }
}
