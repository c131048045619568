//! Layers of rectified linear units: the pass forward, and the gradient by the pass back.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use crate::kernel::Matrix;
use crate::kernel::linalg::product;
use crate::kernel::random::Random;
use crate::kernel::simd::vectorised;
use crate::kernel::vector::add_scaled;

/// Each layer has a row of weights for each of its inputs, and then a row of biases.
#[derive(Clone)]
pub(super) struct Network {
    pub layers: Vec<Matrix>,
}

fn weights(layer: &Matrix) -> MatRef<'_, f64> {
    layer.view().subrows(0, layer.rows() - 1)
}

impl Network {
    /// `sizes` counts the inputs, each hidden layer's units and the outputs.
    pub fn zeros(sizes: &[usize]) -> Self {
        Self { layers: sizes.windows(2).map(|pair| Matrix::zeros(pair[0] + 1, pair[1])).collect() }
    }

    /// Glorot and Bengio's uniform start.
    pub fn random(sizes: &[usize], random: &mut Random) -> Self {
        let mut network = Self::zeros(sizes);
        for layer in &mut network.layers {
            let bound = (6.0 / (layer.rows() - 1 + layer.columns()) as f64).sqrt();
            layer.cells_mut().fill_with(|| bound * (2.0 * random.uniform() - 1.0));
        }
        network
    }

    /// What each layer gives for these rows. The last is not rectified.
    pub fn forward(&self, rows: &Matrix) -> Vec<Matrix> {
        let mut outputs: Vec<Matrix> = Vec::new();
        for (number, layer) in self.layers.iter().enumerate() {
            let mut sums = product(outputs.last().unwrap_or(rows).view(), weights(layer));
            let floor = if number + 1 < self.layers.len() { 0.0 } else { f64::NEG_INFINITY };
            vectorised(
                #[inline(always)]
                || {
                    for row in sums.cells_mut().chunks_exact_mut(layer.columns()) {
                        for (sum, bias) in row.iter_mut().zip(layer.row(layer.rows() - 1)) {
                            // Written so that an overflow is passed on rather than hidden.
                            *sum = if *sum + bias < floor { floor } else { *sum + bias };
                        }
                    }
                },
            );
            outputs.push(sums);
        }
        outputs
    }

    /// The last layer's output.
    pub fn scores(&self, rows: &Matrix) -> Matrix {
        self.forward(rows).swap_remove(self.layers.len() - 1)
    }

    /// Writes the loss's gradient, given the `hidden` layers' outputs and its gradient in the scores.
    pub fn backward(&self, rows: &Matrix, hidden: &[Matrix], mut errors: Matrix, gradient: &mut Self) {
        for (number, (layer, slopes)) in self.layers.iter().zip(&mut gradient.layers).enumerate().rev() {
            let input = number.checked_sub(1).map_or(rows, |below| &hidden[below]);
            let (of_weights, of_biases) = slopes.cells_mut().split_at_mut(input.columns() * layer.columns());
            let of_weights = MatMut::from_row_major_slice_mut(of_weights, input.columns(), layer.columns());
            matmul(of_weights, Accum::Replace, input.transposed(), errors.view(), 1.0, Par::Seq);
            of_biases.fill(0.0);
            (0..errors.rows()).for_each(|row| add_scaled(of_biases, 1.0, errors.row(row)));
            if number > 0 {
                errors = product(errors.view(), weights(layer).transpose());
                let pairs = errors.cells_mut().iter_mut().zip(input.cells());
                vectorised(
                    #[inline(always)]
                    || pairs.for_each(|(error, &unit)| *error = if unit > 0.0 { *error } else { 0.0 }),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::random::Purpose;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let (sizes, mut random) = ([3, 5, 4, 2], Random::new(1, Purpose::Fit, [0, 0]));
        let network = Network::random(&sizes, &mut random);
        let rows = Matrix::new(6, 3, (0..18).map(|_| random.normal()).collect());
        let loss = |network: &Network| network.scores(&rows).cells().iter().map(|s| s * s / 2.0).sum::<f64>();
        let mut gradient = Network::zeros(&sizes);
        network.backward(&rows, &network.forward(&rows), network.scores(&rows), &mut gradient);
        for (number, slopes) in gradient.layers.iter().enumerate() {
            for (cell, slope) in slopes.cells().iter().enumerate() {
                let [above, below] = [1e-6, -1e-6].map(|nudge| {
                    let mut nudged = network.clone();
                    nudged.layers[number].cells_mut()[cell] += nudge;
                    loss(&nudged)
                });
                assert!((slope - (above - below) / 2e-6).abs() < 1e-7, "layer {number}, cell {cell}");
            }
        }
    }
}
