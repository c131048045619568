//! Linear models fitted from sums over chunks of rows.

mod logistic;
mod sums;

use std::ops::Range;

pub(crate) use self::sums::Sum;
use super::coefficients::{Coefficients, Score};
use super::{Objective, Predictor, linear, overflow, ridge};
use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::vector::{all_finite, mean, reach};
use crate::learned::Learned;
use crate::summary::Moments;
use crate::table::{Outcome, TargetKind};

/// All that a fit needs to know of its training outcomes beforehand.
#[derive(Debug, Clone)]
pub(crate) struct Outcomes {
    pub rows: usize,
    pub kind: TargetKind,
    counts: Vec<usize>,
    pub mean: f64,
    /// The greatest distance from the mean. In this unit no square overflows.
    pub unit: f64,
}

impl Outcomes {
    pub fn new(outcome: &Outcome) -> Self {
        let (values, mean) = (outcome.values(), mean(outcome.values()));
        let unit = reach(values, mean);
        Self { rows: values.len(), kind: outcome.kind().clone(), counts: outcome.class_counts(), mean, unit }
    }
}

impl Objective {
    /// The side of the square matrix that it sums, for `width` features.
    pub fn side(self, width: usize, outcomes: &Outcomes) -> usize {
        (width + 1) * if outcomes.counts.len() > 2 { outcomes.counts.len() } else { 1 } + 1
    }

    /// Fits at these places on the path. `add_up` gives a sum over the training rows.
    pub async fn fit(
        self,
        (features, outcomes): (&Moments, &Outcomes),
        places: Range<usize>,
        add_up: impl AsyncFn(Sum) -> Result<Matrix>,
    ) -> Result<Vec<Box<dyn Predictor>>> {
        let add_up = async |sum: Sum| {
            Some(add_up(sum).await?).filter(|total| all_finite(total.cells())).ok_or_else(overflow)
        };
        let least_squares = async |intercept: bool| {
            let (center, level) = if intercept {
                (features.means(), outcomes.mean)
            } else {
                (vec![0.0; features.width()], 0.0)
            };
            let condensed = add_up(Sum::Condensed { center: center.clone(), level }).await?;
            let slopes = linear::slopes(&condensed, outcomes.rows, intercept)?;
            Ok::<_, crate::Error>(vec![Score::through(None, &center, level, &slopes)])
        };
        let (penalty, balance) = match self {
            Self::Ridge { penalty, balance } => (penalty, balance),
            Self::LeastSquares { intercept } => {
                return Ok(vec![Coefficients::fitted(
                    least_squares(intercept).await?,
                    &TargetKind::Numbers,
                    Learned::default(),
                )?]);
            }
        };
        let variance: f64 = features.sds(1.0).iter().map(|sd| sd * sd).sum();
        if !(10.0 * variance).is_finite() {
            return Err(overflow());
        }
        let penalties = ridge::penalties(penalty, variance, places);
        let fits = match outcomes.kind {
            TargetKind::Classes(_) => {
                logistic::path((features, outcomes), balance, &penalties, add_up).await?
            }
            TargetKind::Numbers if penalty == Some(0.0) => vec![(least_squares(true).await?, true)],
            TargetKind::Numbers => {
                let (center, &Outcomes { mean: level, unit, rows, .. }) = (features.means(), outcomes);
                let products = add_up(Sum::CrossProducts { center: center.clone(), level, unit }).await?;
                let ridges: Vec<f64> = penalties.iter().map(|penalty| penalty * rows as f64).collect();
                let slopes = ridge::squares::solve(&products, center.len(), &ridges)?;
                let fit = |place: usize| {
                    let slopes: Vec<f64> = slopes.row(place).iter().map(|slope| slope * unit).collect();
                    (vec![Score::through(None, &center, level, &slopes)], true)
                };
                (0..ridges.len()).map(fit).collect()
            }
        };
        ridge::predictors(fits, &penalties, 0.0, &outcomes.kind)
    }
}
