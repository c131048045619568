//! What the simulations share.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::RngCore;

/// A standard normal draw, by the Box-Muller transform.
pub fn normal(random: &mut ChaCha8Rng) -> f64 {
    let mut uniform = || (f64::from(random.next_u32()) + 0.5) / 2_f64.powi(32);
    (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos()
}
