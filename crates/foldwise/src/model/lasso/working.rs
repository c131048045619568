//! The working set: copies of the few columns that a solution may use.

use super::column::{ByRow, Column};
use crate::kernel::Matrix;
use crate::kernel::simd::vectorised;
use crate::kernel::vector::sum_pairs;
use crate::model::loss::{Curvature, Loss};

/// One coefficient: that of a working column in one score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Term {
    pub slot: usize,
    pub score: usize,
}

/// The two parts of the penalty: `absolute` · ‖β‖₁ + `squared` · ‖β‖² / 2.
#[derive(Clone, Copy)]
pub(super) struct Penalty {
    pub absolute: f64,
    pub squared: f64,
}

/// The loss to second order, about some scores.
pub(super) struct QuadraticApproximation {
    pub value: f64,
    /// The negative gradient, with a row for each score. For squared errors these are the weighted residuals.
    pub residuals: Matrix,
    pub curvature: Curvature,
}

pub(super) struct Working {
    pub loss: Box<dyn Loss>,
    /// The unpenalised ones come first.
    pub columns: Vec<Column>,
    /// The squared penalty that those have even so, where they separate the classes.
    pub free_penalty: f64,
}

/// Each row of a matrix that has one for each score.
#[inline(always)]
pub(super) fn by_row(by_score: &Matrix) -> Vec<ByRow<'_>> {
    let mut all = Vec::with_capacity(by_score.rows());
    for values in (0..by_score.rows()).map(|score| by_score.row(score)) {
        all.push(ByRow { values, total: sum_pairs(values, values, |value, _| value) });
    }
    all
}

impl Working {
    /// The numbers of scores and of rows.
    pub fn shape(&self) -> (usize, usize) {
        (self.loss.scores(), self.loss.weights().len())
    }

    pub fn about(&self, mut scores: Matrix) -> QuadraticApproximation {
        let mut curvature = Curvature::default();
        let value = self.loss.evaluate(0..scores.columns(), scores.cells_mut(), Some(&mut curvature));
        scores.cells_mut().iter_mut().for_each(|slope| *slope = -*slope);
        QuadraticApproximation { value, residuals: scores, curvature }
    }

    /// The scores that these weights on these terms give.
    pub fn combine(&self, terms: &[Term], weights: &[f64]) -> Matrix {
        let (scores, rows) = self.shape();
        let mut sums = Matrix::zeros(scores, rows);
        let mut constants = vec![0.0; scores];
        vectorised(
            #[inline(always)]
            || {
                for (term, &weight) in terms.iter().zip(weights) {
                    if weight != 0.0 {
                        constants[term.score] +=
                            self.columns[term.slot].add_to(sums.row_mut(term.score), weight);
                    }
                }
            },
        );
        for (score, constant) in constants.into_iter().enumerate().filter(|&(_, constant)| constant != 0.0) {
            sums.row_mut(score).iter_mut().for_each(|sum| *sum += constant);
        }
        sums
    }

    /// The transpose of [`Self::combine`]: each term's column times its score's row of `by_score`.
    pub fn project(&self, terms: &[Term], by_score: &Matrix) -> Vec<f64> {
        let mut sums = vec![0.0; terms.len()];
        vectorised(
            #[inline(always)]
            || {
                let by_score = by_row(by_score);
                for (sum, term) in sums.iter_mut().zip(terms) {
                    *sum = self.columns[term.slot].dot(by_score[term.score]);
                }
            },
        );
        sums
    }

    /// The penalty on one term.
    pub fn penalty(&self, term: Term, penalty: Penalty) -> Penalty {
        if self.columns[term.slot].is_penalised() {
            penalty
        } else {
            Penalty { absolute: 0.0, squared: self.free_penalty }
        }
    }
}
