//! Logistic and multinomial ridge by Newton's method with the whole Hessian, which takes the fewest passes.

use super::Outcomes;
use super::sums::{Point, Sum};
use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::linalg::{Cholesky, null_curvature};
use crate::kernel::vector::{add_scaled, dot};
use crate::model::classes::{RUNAWAY, TRUSTED, present_in, scored_among};
use crate::model::coefficients::Score;
use crate::model::newton::{SEPARATED, TOLERANCE};
use crate::model::overflow;
use crate::model::ridge::Fit;
use crate::summary::Moments;

/// For one penalty, counting steps that were tried and shortened.
const MOST_PASSES: usize = 200;

/// A point with its [`Sum::Curvature`], which holds whatever the penalty.
struct Measured {
    point: Point,
    sums: Matrix,
}

/// The fit at each of these descending penalties, each starting from the last.
pub(super) async fn path(
    (features, outcomes): (&Moments, &Outcomes),
    balance: bool,
    penalties: &[f64],
    add_up: impl AsyncFn(Sum) -> Result<Matrix>,
) -> Result<Vec<Fit>> {
    let measure = async |point: Point| {
        Result::<_>::Ok(Measured { sums: add_up(Sum::Curvature(point.clone())).await?, point })
    };
    let (mut here, mut fits): (Measured, _) =
        (measure(origin(features, outcomes, balance)).await?, Vec::new());
    // At the origin every row counts, so a direction that is flat there is flat everywhere.
    let width = features.width() + 1;
    let flat =
        || null_curvature(&Matrix::from_fn(width, width, |i, j| here.sums[(i, j)])).ok_or_else(overflow);
    let flat = penalties.contains(&0.0).then(flat).transpose()?;
    for &penalty in penalties {
        let (mut length, mut newton) = (1.0, here.step(penalty, flat.as_ref())?);
        let mut fit = None;
        for _ in 0..MOST_PASSES {
            let (objective, (step, decrement)) = (here.objective(penalty), &newton);
            let mut moved = here.point.clone();
            add_scaled(moved.weights.cells_mut(), length, step);
            if *decrement <= TOLERANCE * objective {
                fit = Some((scores(&moved), objective > 0.0 && is_still(step, features)));
            }
            if fit.is_some() || (penalty == 0.0 && objective < SEPARATED) {
                break;
            }
            let next = measure(moved).await?;
            if *decrement <= TRUSTED * objective
                || next.objective(penalty) <= objective - 1e-4 * length * decrement
            {
                (length, newton, here) = (1.0, next.step(penalty, flat.as_ref())?, next);
            } else {
                length /= 2.0;
            }
        }
        fits.push(fit.unwrap_or_else(|| (scores(&here.point), false)));
    }
    Ok(fits)
}

fn origin(features: &Moments, Outcomes { rows, kind, counts, .. }: &Outcomes, balance: bool) -> Point {
    let (present, scored) = (present_in(counts).len(), scored_among(kind, counts));
    let share = |&count: &usize| 1.0 / if balance { present * count.max(1) } else { *rows } as f64;
    let shares = counts.iter().map(share).collect();
    Point {
        center: features.means(),
        weights: Matrix::zeros(scored.len(), features.width() + 1),
        scored,
        shares,
    }
}

fn scores(Point { center, weights, scored, .. }: &Point) -> Vec<Score> {
    let score = |(row, &class): (usize, &usize)| {
        Score::through(Some(class), center, weights[(row, center.len())], &weights.row(row)[..center.len()])
    };
    scored.iter().enumerate().map(score).collect()
}

/// Whether a step can move no row's log odds by much.
fn is_still(step: &[f64], features: &Moments) -> bool {
    let ranges: Vec<f64> =
        features.max.iter().zip(&features.min).map(|(max, min)| max - min).chain([1.0]).collect();
    let most = |step: &[f64]| step.iter().zip(&ranges).map(|(step, range)| step.abs() * range).sum::<f64>();
    step.chunks(ranges.len()).all(|step| most(step) < RUNAWAY)
}

impl Measured {
    /// The weights, with 0 for each intercept.
    fn slopes(&self) -> Vec<f64> {
        let (mut slopes, width) = (self.point.weights.cells().to_vec(), self.point.weights.columns());
        slopes.chunks_mut(width).for_each(|slopes| slopes[width - 1] = 0.0);
        slopes
    }

    fn objective(&self, penalty: f64) -> f64 {
        let slopes = self.slopes();
        self.sums[(slopes.len(), slopes.len())] + penalty * dot(&slopes, &slopes) / 2.0
    }

    /// Newton's step, and the squared Newton decrement: twice the fall in the objective that the step predicts.
    fn step(&self, penalty: f64, flat: Option<&Matrix>) -> Result<(Vec<f64>, f64)> {
        let (slopes, width, scores) = (self.slopes(), self.point.weights.columns(), self.point.scored.len());
        let size = slopes.len();
        let descent: Vec<f64> = (0..size).map(|i| -self.sums[(size, i)] - penalty * slopes[i]).collect();
        let hessian = Matrix::from_fn(size, size, |i, j| {
            let (own, ridge) = (i % width, if i == j && i % width + 1 < width { penalty } else { 0.0 });
            // Adding one vector to every class's weights changes no probability. Curving that direction
            // makes the step unique, and keeps the weights summing to zero.
            let level = if scores > 1 && own == j % width { self.sums[(own, own)] } else { 0.0 };
            let flat = flat.filter(|_| i / width == j / width).map_or(0.0, |flat| flat[(own, j % width)]);
            self.sums[(i, j)] + ridge + level + flat
        });
        let mut step = descent.clone();
        Cholesky::new(&hessian).ok_or_else(overflow)?.solve(&mut step);
        let decrement = dot(&descent, &step);
        if decrement.is_finite() { Ok((step, decrement)) } else { Err(overflow()) }
    }
}
