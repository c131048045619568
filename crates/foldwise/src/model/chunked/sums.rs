//! What a linear model adds up over rows.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::kernel::linalg::condensed_together;
use crate::model::response::Response;
use crate::model::smooth::{Derivatives, Features, Query};
use crate::table::{Outcome, Table};

/// With X the features less `center`, and y the outcomes less `level`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Sum {
    /// The lower triangle of [X y/unit]ᵀ [X y/unit].
    CrossProducts { center: Vec<f64>, level: f64, unit: f64 },
    /// A few rows with the same least-squares problem as [X y].
    Condensed { center: Vec<f64>, level: f64 },
    /// The loss and its derivatives, at some points.
    Derivatives { center: Vec<f64>, keeps_codes: bool, response: Response, queries: Vec<Query> },
}

/// A [`Sum`] over some rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Summed {
    CrossProducts(Matrix),
    Condensed(Matrix),
    Derivatives(Vec<Derivatives>),
}

impl Sum {
    pub fn of(&self, table: &Table, outcome: &Outcome) -> Result<Summed> {
        let y =
            |level: f64, unit: f64| outcome.values().iter().map(|y| (y - level) / unit).collect::<Vec<_>>();
        Ok(match self {
            Self::CrossProducts { center, level, unit } => {
                Summed::CrossProducts(Centred::about(table, center).cross_products(&y(*level, *unit))?)
            }
            Self::Condensed { center, level } => {
                Summed::Condensed(Centred::about(table, center).condensed(&y(*level, 1.0))?)
            }
            Self::Derivatives { center, keeps_codes, response, queries } => {
                let features = Features::new(table, center, *keeps_codes);
                Summed::Derivatives(
                    features.design(&Matrix::default()).derivatives(&*response.loss(outcome), queries),
                )
            }
        })
    }
}

impl Summed {
    /// Takes in the same sum over other rows.
    pub fn merge(&mut self, other: Self) {
        match (self, other) {
            (Self::CrossProducts(ours), Self::CrossProducts(theirs)) => {
                *ours = std::mem::take(ours).plus(theirs)
            }
            (Self::Condensed(ours), Self::Condensed(theirs)) => {
                *ours = condensed_together(std::mem::take(ours), theirs)
            }
            (Self::Derivatives(ours), Self::Derivatives(theirs)) => {
                ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.add(theirs));
            }
            _ => {}
        }
    }
}
