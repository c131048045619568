//! The mean loss as a function of the scores, which lie in a matrix with a row for each score.

use crate::kernel::Matrix;
use crate::kernel::simd::vectorised;
use crate::kernel::vector::dot;
use crate::model::classes::log_loss;

pub(super) enum Loss {
    /// Half the squared error, times `share`.
    Squares { y: Vec<f64>, share: f64 },
    /// The log loss, with each row's part in the mean.
    Log { truth: Vec<Option<usize>>, shares: Vec<f64>, scores: usize },
}

/// The loss to second order, about some scores.
pub(super) struct Local {
    pub value: f64,
    /// The negative gradient.
    pub pull: Matrix,
    /// Each score's own second derivative.
    pub curvature: Matrix,
    /// With many scores: the mixed derivative of two in one row is minus the product of these.
    pub coupling: Option<Matrix>,
}

impl Loss {
    /// The numbers of scores and of rows.
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::Squares { y, .. } => (1, y.len()),
            Self::Log { truth, scores, .. } => (*scores, truth.len()),
        }
    }

    pub fn about(&self, at: &Matrix) -> Local {
        let (scores, rows) = self.shape();
        match self {
            Self::Squares { y, share } => {
                let pull = Matrix::from_fn(1, rows, |_, row| (y[row] - at.cells()[row]) * share);
                let value = dot(pull.cells(), pull.cells()) / share / 2.0;
                Local { value, pull, curvature: Matrix::new(1, rows, vec![*share; rows]), coupling: None }
            }
            Self::Log { truth, shares, .. } => {
                let blank = || Matrix::zeros(scores, rows);
                let mut local = Local {
                    value: 0.0,
                    pull: blank(),
                    curvature: blank(),
                    coupling: (scores > 1).then(blank),
                };
                let (mut chance, mut rest) = (vec![0.0; scores], vec![0.0; scores]);
                for (row, (&truth, &share)) in truth.iter().zip(shares).enumerate() {
                    (0..scores).for_each(|k| chance[k] = at[(k, row)]);
                    local.value += share * log_loss(&mut chance, &mut rest, truth);
                    for k in 0..scores {
                        local.pull[(k, row)] = share * if truth == Some(k) { rest[k] } else { -chance[k] };
                        local.curvature[(k, row)] = share * chance[k] * rest[k];
                        if let Some(coupling) = &mut local.coupling {
                            coupling[(k, row)] = share.sqrt() * chance[k];
                        }
                    }
                }
                local
            }
        }
    }
}

impl Local {
    /// Multiplies changes in the scores by the Hessian.
    pub fn curve(&self, changes: &mut Matrix) {
        vectorised(
            #[inline(always)]
            || {
                let Some(coupling) = &self.coupling else {
                    let pairs = changes.cells_mut().iter_mut().zip(self.curvature.cells());
                    return pairs.for_each(|(change, curvature)| *change *= curvature);
                };
                let mut totals = vec![0.0; changes.columns()];
                for k in 0..changes.rows() {
                    let terms = changes.row(k).iter().zip(coupling.row(k));
                    totals.iter_mut().zip(terms).for_each(|(total, (change, link))| *total += change * link);
                }
                for k in 0..changes.rows() {
                    let terms = self.curvature.row(k).iter().zip(coupling.row(k)).zip(&totals);
                    for (change, ((curvature, link), total)) in changes.row_mut(k).iter_mut().zip(terms) {
                        *change = *change * curvature - link * (total - *change * link);
                    }
                }
            },
        );
    }
}
