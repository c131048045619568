//! Seeded random streams that give the same draws on every machine and in every release.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

/// What a stream is for. The numbers are part of the key, so they never change.
#[derive(Debug, Clone, Copy)]
pub enum Purpose {
    Folds = 1,
    InnerFolds = 2,
    Bootstrap = 3,
    Fit = 4,
    Permutation = 5,
    Checks = 6,
    Probe = 7,
    Importance = 8,
    Reference = 9,
}

/// The root of a tree of streams, so that no part of a fit shifts the draws of another.
#[derive(Debug, Clone, Copy, Default)]
pub struct Seed([u8; 32]);

/// A part of a fit that has streams of its own.
#[derive(Debug, Clone, Copy)]
pub enum Branch {
    InnerFold(usize),
    Step(usize),
    /// One of a model's many like parts, such as a forest's trees.
    Part(usize),
    /// Cross-fitting or resampling the training rows.
    Reworking,
    /// All that follows it.
    Reworked,
}

impl Seed {
    /// The seed for one purpose. `key` tells its uses apart, as a repeat and a fold do.
    pub fn new(seed: u64, purpose: Purpose, key: [usize; 2]) -> Self {
        let words = [seed, purpose as u64, key[0] as u64, key[1] as u64];
        let mut bytes = [0; 32];
        bytes.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
        Self(bytes)
    }

    pub fn branch(self, branch: Branch) -> Self {
        let (kind, number) = match branch {
            Branch::InnerFold(number) => (1, number),
            Branch::Step(number) => (2, number),
            Branch::Part(number) => (3, number),
            Branch::Reworking => (4, 0),
            Branch::Reworked => (4, 1),
        };
        let (mut source, mut key) = (ChaCha8Rng::from_seed(self.0), [0; 32]);
        source.set_stream(kind << 56 | number as u64);
        source.fill_bytes(&mut key);
        Self(key)
    }

    pub fn stream(self) -> Random {
        Random(ChaCha8Rng::from_seed(self.0))
    }
}

/// One stream. Sampling is done here, from raw words, because `rand` may change its methods.
pub struct Random(ChaCha8Rng);

impl Random {
    /// The stream for one purpose. `key` tells its uses apart, as a repeat and a fold do.
    pub fn new(seed: u64, purpose: Purpose, key: [usize; 2]) -> Self {
        Seed::new(seed, purpose, key).stream()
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

    /// A draw from between 0 and 1, and never either.
    pub fn uniform(&mut self) -> f64 {
        (self.below(1 << 52) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// A standard normal draw, by the Box-Muller transform.
    #[cfg(test)]
    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }
}
