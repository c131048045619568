//! ComBat's empirical Bayes: each feature's batch effect is drawn towards those of the other features.

use crate::kernel::vector::{mean, variance};

const MOST_ITERATIONS: usize = 200;

/// One feature in one batch, in units of its pooled standard deviation.
#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub rows: f64,
    /// The batch's mean less the overall one.
    pub gamma: f64,
    /// The batch's variance.
    pub delta: f64,
}

/// The moments of one batch's effects over its features. They fix a normal prior for γ and an inverse gamma one for δ.
#[derive(Clone, Copy)]
struct Prior {
    gamma_mean: f64,
    gamma_variance: f64,
    delta_mean: f64,
    delta_variance: f64,
}

/// Each feature's posterior γ and δ in one batch. They are NaN for a feature that has no estimate.
pub(super) fn shrink(effects: &[Option<Effect>]) -> Vec<(f64, f64)> {
    let varying = effects.iter().flatten().filter(|effect| effect.delta > 0.0);
    let (gammas, deltas): (Vec<f64>, Vec<f64>) = varying.map(|effect| (effect.gamma, effect.delta)).unzip();
    let prior = (gammas.len() > 1).then(|| Prior {
        gamma_mean: mean(&gammas),
        gamma_variance: variance(&gammas),
        delta_mean: mean(&deltas),
        delta_variance: variance(&deltas),
    });
    let posterior = |effect: &Option<Effect>| match (*effect, prior) {
        (Some(effect), Some(prior)) => solve(effect, prior),
        (Some(Effect { gamma, delta, .. }), None) if delta > 0.0 => (gamma, delta),
        _ => (f64::NAN, f64::NAN),
    };
    effects.iter().map(posterior).collect()
}

/// The fixed point of the two conditional means. sva stops at a change of 1e-4, and this goes on to rounding.
fn solve(Effect { rows, gamma, delta }: Effect, prior: Prior) -> (f64, f64) {
    let Prior { gamma_mean, gamma_variance, delta_mean, delta_variance } = prior;
    let mut shrunk_gamma = gamma;
    let mut shrunk_delta = delta_mean;
    for _ in 0..MOST_ITERATIONS {
        shrunk_gamma = (gamma_variance * rows * gamma + shrunk_delta * gamma_mean)
            / (gamma_variance * rows + shrunk_delta);
        let squares = (rows - 1.0) * delta + rows * (gamma - shrunk_gamma).powi(2);
        // Multiplied through by the variance of the δs, which may be 0.
        let next = ((squares / 2.0 + delta_mean) * delta_variance + delta_mean.powi(3))
            / ((rows / 2.0 + 1.0) * delta_variance + delta_mean * delta_mean);
        if (std::mem::replace(&mut shrunk_delta, next) - next).abs() <= 1e-14 * next {
            break;
        }
    }
    (shrunk_gamma, shrunk_delta)
}
