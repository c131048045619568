//! Linear models fitted from sums over chunks of rows.

mod sums;

use std::ops::Range;

pub(crate) use self::sums::{Sum, Summed};
use super::coefficients::{Coefficients, Score, predictors};
use super::response::{Outcomes, Response};
use super::ridge::fit::{exact, fits, typical_variance};
use super::smooth::{Features, Problem, Shape, Source};
use super::{Objective, Predictor, linear, overflow, ridge};
use crate::kernel::vector::all_finite;
use crate::learned::Learned;
use crate::summary::Moments;
use crate::table::{Table, TargetKind};
use crate::{Error, Result};

/// The copies of its sums that a fit holds at most: the total, a factor, and a few that are being added up.
const COPIES_OF_SUMS: f64 = 6.0;

/// Up to this many columns, their cross-products cost less than the passes that codes would take.
const FEW_COLUMNS: usize = 256;

/// A linear model that is ready to be fitted from sums.
pub(crate) struct Summing<'a> {
    outcomes: &'a Outcomes,
    center: Vec<f64>,
    /// There are none without a penalty to record.
    penalties: Vec<f64>,
    method: Method,
}

enum Method {
    LeastSquares { intercept: bool },
    CrossProducts,
    Descent(Box<Descent>),
}

struct Descent {
    features: Features,
    response: Response,
    variance: f64,
}

impl Objective {
    /// For these places on the path. `schema` has the features' columns, and `moments` describes them.
    pub fn summing<'a>(
        self,
        schema: &Table,
        moments: &Moments,
        outcomes: &'a Outcomes,
        places: Range<usize>,
    ) -> Result<Summing<'a>> {
        let center = moments.means();
        let (penalty, balance) = match self {
            Self::Ridge { penalty, balance } => (penalty, balance),
            Self::LeastSquares { intercept } => {
                return Ok(Summing {
                    outcomes,
                    center,
                    penalties: Vec::new(),
                    method: Method::LeastSquares { intercept },
                });
            }
        };
        let variance: f64 = moments.sds(1.0).iter().map(|sd| sd * sd).sum();
        if !(10.0 * variance).is_finite() {
            return Err(overflow());
        }
        let penalties = ridge::penalties(penalty, variance, places);
        let features = Features::new(schema, &center, !penalties.contains(&0.0));
        let method = match outcomes.kind {
            TargetKind::Numbers if penalty == Some(0.0) => Method::LeastSquares { intercept: true },
            TargetKind::Numbers if center.len() <= FEW_COLUMNS || features.shape(0).levels.is_empty() => {
                Method::CrossProducts
            }
            TargetKind::Numbers | TargetKind::Classes(_) | TargetKind::Survival(_) => {
                let variance = typical_variance(moments.sds(1.0));
                Method::Descent(Box::new(Descent {
                    features,
                    response: Response::new(outcomes, balance),
                    variance,
                }))
            }
        };
        Ok(Summing { outcomes, center, penalties, method })
    }
}

impl Summing<'_> {
    /// How many numbers the fit holds at most.
    pub fn numbers(&self) -> f64 {
        match &self.method {
            Method::LeastSquares { .. } | Method::CrossProducts => {
                COPIES_OF_SUMS * (self.center.len() as f64 + 2.0).powi(2)
            }
            Method::Descent(descent) => self.problem(descent).numbers(),
        }
    }

    fn problem<'a>(&'a self, Descent { features, response, variance }: &'a Descent) -> Problem<'a> {
        let shape = Shape { rows: self.outcomes.rows, ..features.shape(0) };
        Problem {
            shape,
            source: Source::Chunks,
            response,
            penalties: &self.penalties,
            variance: *variance,
            free_penalty: 0.0,
        }
    }

    /// `add_up` gives a sum over the training rows.
    pub async fn fit(&self, add_up: impl AsyncFn(Sum) -> Result<Summed>) -> Result<Vec<Box<dyn Predictor>>> {
        let &Outcomes { rows, mean: level, unit, ref kind, .. } = self.outcomes;
        let center = self.center.clone();
        let other_sum = || Error::new("a pass gave another sum than was asked for");
        let fits = match &self.method {
            &Method::LeastSquares { intercept } => {
                let (center, level) =
                    if intercept { (center, level) } else { (vec![0.0; center.len()], 0.0) };
                let Summed::Condensed(condensed) =
                    add_up(Sum::Condensed { center: center.clone(), level }).await?
                else {
                    return Err(other_sum());
                };
                let score =
                    Score::through(None, &center, level, &linear::slopes(&condensed, rows, intercept)?);
                if self.penalties.is_empty() {
                    return Ok(vec![Coefficients::fitted(vec![score], kind, Learned::default())?]);
                }
                exact(vec![score], &self.penalties)
            }
            Method::CrossProducts => {
                let Summed::CrossProducts(products) =
                    add_up(Sum::CrossProducts { center, level, unit }).await?
                else {
                    return Err(other_sum());
                };
                all_finite(products.cells()).then_some(()).ok_or_else(overflow)?;
                exact(
                    ridge::squares::solve(
                        &products,
                        rows as f64,
                        (&self.center, level, unit),
                        &self.penalties,
                    )?,
                    &self.penalties,
                )
            }
            Method::Descent(descent) => {
                let Descent { features, response, .. } = &**descent;
                let problem = self.problem(descent);
                let keeps_codes = !problem.shape.levels.is_empty();
                let pass = async |queries| {
                    let sum = Sum::Derivatives {
                        center: center.clone(),
                        keeps_codes,
                        response: response.clone(),
                        queries,
                    };
                    let Summed::Derivatives(answers) = add_up(sum).await? else { return Err(other_sum()) };
                    Ok(answers)
                };
                let solutions = problem.solve(pass).await?;
                let weights = solutions
                    .iter()
                    .flat_map(|solution| solution.weights.cells().chunks(problem.shape.width()));
                let score = |weights: &[f64]| {
                    Score::through(
                        None,
                        &features.center,
                        weights[problem.shape.intercept()],
                        &features.slopes(weights),
                    )
                };
                fits(&problem, &solutions, weights.map(score).collect())
            }
        };
        predictors(fits, kind)
    }
}
