//! Seeded random streams that give the same draws on every machine and in every release.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

/// What a stream is for. The numbers are part of the key, so they never change.
#[derive(Debug, Clone, Copy)]
pub enum Purpose {
    Folds = 1,
    InnerFolds = 2,
    Bootstrap = 3,
}

/// One stream. Sampling is done here, from raw words, because `rand` may change its methods.
pub struct Random(ChaCha8Rng);

impl Random {
    /// The stream for one purpose at one place, such as a repeat and a fold.
    pub fn new(seed: u64, purpose: Purpose, place: [usize; 2]) -> Self {
        let words = [seed, purpose as u64, place[0] as u64, place[1] as u64];
        let mut key = [0; 32];
        key.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// A draw from `0..bound`. Its bias, at most `bound` in 2⁶⁴, cannot be detected.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// `0..count` in random order, by Fisher and Yates's shuffle.
    pub fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        for last in (1..count).rev() {
            order.swap(last, self.below(last + 1));
        }
        order
    }

    /// A standard normal draw, by the Box-Muller transform.
    #[cfg(test)]
    pub fn normal(&mut self) -> f64 {
        let mut uniform = || (self.below(1 << 52) as f64 + 0.5) / (1u64 << 52) as f64;
        (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos()
    }
}
