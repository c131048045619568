//! Least squares of many features on one design.

use crate::kernel::Matrix;
use crate::kernel::linalg::{eigen, product};
use crate::kernel::vector::{add_scaled, dot, mean, unit_of};

/// A direction with less than this share of the largest one's squares is collinearity, such as that
/// among a batch's levels.
const COLLINEAR: f64 = 1e-11;
/// A residual with less than this share of a feature's squares is only rounding.
const EXPLAINED: f64 = 1e-22;

/// The design on some rows, as an orthonormal basis.
pub(in crate::step) struct Regression {
    /// A row for each direction.
    basis: Matrix,
    /// For each direction, the coefficients of the terms that give it.
    to_coefficients: Matrix,
    /// Each term's mean over these rows.
    means: Vec<f64>,
}

impl Regression {
    pub fn new(design: &Matrix, rows: &[usize]) -> Self {
        let mut terms = Matrix::from_fn(design.columns(), rows.len(), |term, at| design[(rows[at], term)]);
        let mut means = Vec::new();
        let mut factors = Vec::new();
        // Each term is brought to length one, so that what counts as collinear does not depend on units.
        for term in 0..terms.rows() {
            let values = terms.row_mut(term);
            let center = mean(values);
            let unit = unit_of(values);
            values.iter_mut().for_each(|value| *value = (*value - center) / unit);
            let factor =
                Some(1.0 / dot(values, values).sqrt()).filter(|factor| factor.is_finite()).unwrap_or(0.0);
            values.iter_mut().for_each(|value| *value *= factor);
            means.push(center);
            factors.push(factor / unit);
        }
        let (values, vectors) =
            eigen(&product(terms.view(), terms.transposed())).unwrap_or((Vec::new(), Matrix::zeros(0, 0)));
        let kept: Vec<usize> =
            (0..values.len()).filter(|&k| values[k] > COLLINEAR * values[values.len() - 1]).collect();
        let mix = Matrix::from_fn(kept.len(), terms.rows(), |k, term| {
            vectors[(term, kept[k])] / values[kept[k]].sqrt()
        });
        let to_coefficients =
            Matrix::from_fn(kept.len(), terms.rows(), |k, term| mix[(k, term)] * factors[term]);
        Self { basis: product(mix.view(), terms.view()), to_coefficients, means }
    }

    pub fn rank(&self) -> usize {
        self.basis.rows()
    }

    /// The intercept and then each term's coefficient; `None` if they leave no residual. It spends `values`.
    pub fn fit(&self, values: &mut [f64]) -> Option<Vec<f64>> {
        let center = mean(values);
        let unit = unit_of(values);
        values.iter_mut().for_each(|value| *value = *value / unit - center / unit);
        let total = dot(values, values);
        let mut fit = vec![0.0; 1 + self.means.len()];
        // The second round takes out what rounding left of each direction in the first.
        for k in (0..2).flat_map(|_| 0..self.basis.rows()) {
            let along = dot(self.basis.row(k), values);
            add_scaled(values, -along, self.basis.row(k));
            add_scaled(&mut fit[1..], along * unit, self.to_coefficients.row(k));
        }
        fit[0] = center - dot(&fit[1..], &self.means);
        (dot(values, values) > EXPLAINED * total).then_some(fit)
    }
}
