//! Logistic regression on one predictor, which the calibration scores and Platt's scaling both need.

use crate::kernel::elementary::{exp, ln_1p};
use crate::kernel::simd::vectorised;
use crate::kernel::vector::{dot, reach};

const MOST_STEPS: usize = 100;
/// A Newton step this short leaves an error near its square.
const SHORT: f64 = 1e-9;

/// Rows with a predictor, a target from 0 to 1, and a weight.
pub(crate) struct Logistic<'a> {
    pub x: &'a [f64],
    pub y: &'a [f64],
    pub weights: &'a [f64],
}

/// The loss at some log odds, and each row's weighted residual and curvature.
struct Local {
    loss: f64,
    residuals: Vec<f64>,
    curvatures: Vec<f64>,
}

pub(crate) fn expit(score: f64) -> f64 {
    1.0 / (1.0 + (-score).exp())
}

impl Logistic<'_> {
    /// The intercept and the slope. `None` if the predictor varies only by rounding, or there is no optimum.
    pub fn line(&self) -> Option<[f64; 2]> {
        let total: f64 = self.weights.iter().sum();
        let center = dot(self.weights, self.x) / total;
        let unit = reach(self.x, center);
        self.x.iter().any(|x| (x - center).abs() > 1e-9 * center.abs().max(1.0)).then_some(())?;
        let z: Vec<f64> = self.x.iter().map(|x| (x - center) / unit).collect();
        let squares: Vec<f64> = z.iter().map(|z| z * z).collect();
        let newton = |local: &Local| {
            let [flat, mixed, steep] =
                [local.curvatures.iter().sum(), dot(&local.curvatures, &z), dot(&local.curvatures, &squares)];
            let [level, tilt] = [local.residuals.iter().sum(), dot(&local.residuals, &z)];
            let determinant = flat * steep - mixed * mixed;
            [(steep * level - mixed * tilt) / determinant, (flat * tilt - mixed * level) / determinant]
        };
        let [level, tilt] = self.minimise(&z, [self.mean_log_odds(), 0.0], newton)?;
        Some([level - tilt * center / unit, tilt / unit])
    }

    /// The intercept, with the slope held at 1.
    pub fn intercept(&self) -> Option<f64> {
        let newton = |local: &Local| {
            let step = local.residuals.iter().sum::<f64>() / local.curvatures.iter().sum::<f64>();
            // Where every probability is near 0 or 1 there is next to no curvature.
            [step.clamp(-10.0, 10.0), 0.0]
        };
        Some(self.minimise(self.x, [0.0, 1.0], newton)?[0])
    }

    /// The intercept, with no slope.
    pub fn mean_log_odds(&self) -> f64 {
        let positives = dot(self.weights, self.y);
        (positives / (self.weights.iter().sum::<f64>() - positives)).ln()
    }

    fn minimise(
        &self,
        x: &[f64],
        mut line: [f64; 2],
        newton: impl Fn(&Local) -> [f64; 2],
    ) -> Option<[f64; 2]> {
        let mut local = self.about(x, line);
        for _ in 0..MOST_STEPS {
            let step = Some(newton(&local)).filter(|step| step.iter().all(|part| part.is_finite()))?;
            let moved = |share: f64| [0, 1].map(|at| line[at] + share * step[at]);
            if (0..2).all(|at| step[at].abs() <= SHORT * (1.0 + line[at].abs())) {
                return Some(moved(1.0));
            }
            let mut trials =
                (0..50).map(|halvings| moved(0.5_f64.powi(halvings))).map(|line| (line, self.about(x, line)));
            (line, local) = trials.find(|(_, trial)| trial.loss <= local.loss * (1.0 + 1e-12))?;
        }
        None
    }

    fn about(&self, x: &[f64], [intercept, slope]: [f64; 2]) -> Local {
        let rows = x.len();
        let (y, weights) = (&self.y[..rows], &self.weights[..rows]);
        vectorised(
            #[inline(always)]
            || {
                let [mut odds, mut losses, mut residuals] = [(); 3].map(|()| vec![0.0; rows]);
                for row in 0..rows {
                    odds[row] = exp(-(intercept + slope * x[row]).abs());
                }
                for row in 0..rows {
                    let score = intercept + slope * x[row];
                    let likely = 1.0 / (1.0 + odds[row]);
                    let (wrong, sign) = if score > 0.0 { (1.0 - y[row], -1.0) } else { (y[row], 1.0) };
                    losses[row] = ln_1p(odds[row]) + wrong * score.abs();
                    residuals[row] = sign * weights[row] * (wrong - odds[row] * likely);
                    odds[row] *= weights[row] * likely * likely;
                }
                Local { loss: dot(&losses, weights), residuals, curvatures: odds }
            },
        )
    }
}
