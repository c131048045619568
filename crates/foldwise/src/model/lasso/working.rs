//! The working set: copies of the few columns that a solution may use.

use super::loss::Loss;
use crate::kernel::Matrix;
use crate::kernel::simd::vectorised;
use crate::kernel::vector::{dot, sum_pairs};

pub(super) struct Column {
    /// Its position in the table; `None` for the intercept or a free direction.
    pub source: Option<usize>,
    pub values: Vec<f64>,
    pub length: f64,
}

impl Column {
    pub fn new(source: Option<usize>, values: Vec<f64>) -> Self {
        Self { source, length: dot(&values, &values).sqrt(), values }
    }

    pub fn is_penalised(&self) -> bool {
        self.source.is_some()
    }
}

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

pub(super) struct Working {
    pub loss: Loss,
    /// The unpenalised ones come first.
    pub columns: Vec<Column>,
    /// The squared penalty that those have even so, where they separate the classes.
    pub restraint: f64,
}

impl Working {
    /// The scores that these weights on these terms give.
    pub fn combine(&self, terms: &[Term], weights: &[f64]) -> Matrix {
        let (scores, rows) = self.loss.shape();
        let mut sums = Matrix::zeros(scores, rows);
        vectorised(
            #[inline(always)]
            || {
                for (term, &weight) in terms.iter().zip(weights) {
                    if weight != 0.0 {
                        for (sum, value) in
                            sums.row_mut(term.score).iter_mut().zip(&self.columns[term.slot].values)
                        {
                            *sum += weight * value;
                        }
                    }
                }
            },
        );
        sums
    }

    /// The transpose of [`Self::combine`]: each term's column times its score's row of `by_score`.
    pub fn project(&self, terms: &[Term], by_score: &Matrix) -> Vec<f64> {
        let mut sums = vec![0.0; terms.len()];
        vectorised(
            #[inline(always)]
            || {
                for (sum, term) in sums.iter_mut().zip(terms) {
                    *sum = sum_pairs(&self.columns[term.slot].values, by_score.row(term.score), |a, b| a * b);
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
            Penalty { absolute: 0.0, squared: self.restraint }
        }
    }
}
