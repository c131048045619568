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

/// Each feature's posterior γ and δ in one batch, under a normal and an inverse gamma prior that are fitted by moments.
/// They are NaN for a feature that has no estimate.
pub(super) fn shrink(effects: &[Option<Effect>]) -> [Vec<f64>; 2] {
    let varying = effects.iter().flatten().filter(|effect| effect.delta > 0.0);
    let (gammas, deltas): (Vec<f64>, Vec<f64>) = varying.map(|effect| (effect.gamma, effect.delta)).unzip();
    let priors =
        (gammas.len() > 1).then(|| [&gammas, &deltas].map(|values| [mean(values), variance(values)]));
    let posterior = |effect: &Option<Effect>| match (*effect, priors) {
        (Some(effect), Some(priors)) => solve(effect, priors),
        (Some(Effect { gamma, delta, .. }), None) if delta > 0.0 => (gamma, delta),
        _ => (f64::NAN, f64::NAN),
    };
    let (gammas, deltas) = effects.iter().map(posterior).unzip();
    [gammas, deltas]
}

/// The fixed point of the two conditional means. sva stops at a change of 1e-4, and this goes on to rounding.
fn solve(
    Effect { rows, gamma, delta }: Effect,
    [[center, spread], [level, scatter]]: [[f64; 2]; 2],
) -> (f64, f64) {
    let (mut shrunk_gamma, mut shrunk_delta) = (gamma, level);
    for _ in 0..MOST_ITERATIONS {
        shrunk_gamma = (spread * rows * gamma + shrunk_delta * center) / (spread * rows + shrunk_delta);
        let squares = (rows - 1.0) * delta + rows * (gamma - shrunk_gamma).powi(2);
        // Multiplied through by the variance of the δs, which may be 0.
        let next = ((squares / 2.0 + level) * scatter + level.powi(3))
            / ((rows / 2.0 + 1.0) * scatter + level * level);
        if (std::mem::replace(&mut shrunk_delta, next) - next).abs() <= 1e-14 * next {
            break;
        }
    }
    (shrunk_gamma, shrunk_delta)
}
