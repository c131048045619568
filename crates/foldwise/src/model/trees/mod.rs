//! Decision trees: one, a forest of them, and a boosted sum of them.

mod boost;
mod cart;
mod cut;
mod ensemble;
mod forest;
mod histogram;
mod impurity;
mod levels;
mod log_rank;
mod survival;

pub(super) use boost::BOOST;
pub(super) use forest::{FOREST, TREE};

use crate::catalog::{Kind, Setting, Settings, Simpler};
use crate::rounding::Tolerance;

const DEPTH: Setting = Setting::optional(
    "depth",
    Kind::Count(1, u32::MAX),
    "the most splits from root to leaf; no limit unless given",
)
.simpler(Simpler::Smaller);

const fn min_leaf(default: &'static str) -> Setting {
    Setting::new("min_leaf", default, Kind::Count(1, u32::MAX), "the fewest training rows in a leaf")
        .simpler(Simpler::Larger)
}

/// Where a tree stops growing.
#[derive(Clone, Copy)]
struct Limits {
    depth: usize,
    min_leaf: usize,
    /// No cut falls between values that are this close.
    tolerance: Tolerance,
}

impl Limits {
    fn new(settings: &Settings) -> Self {
        Self {
            depth: settings.optional_number("depth").map_or(usize::MAX, |depth| depth as usize),
            min_leaf: settings.number("min_leaf") as usize,
            tolerance: settings.rules.tolerance(),
        }
    }

    fn allow_split(self, rows: usize, depth: usize) -> bool {
        depth < self.depth && rows / 2 >= self.min_leaf
    }

    /// The most numbers that a tree on `rows` rows can hold, with `outputs` values in each of at most `leaves` leaves.
    fn most_numbers(self, rows: usize, leaves: usize, outputs: usize) -> f64 {
        const IN_NODE: f64 = 3.0;
        let leaves = ((rows / self.min_leaf).clamp(1, leaves) as f64).min((self.depth as f64).exp2());
        leaves * (2.0 * IN_NODE + 2.0 + outputs as f64)
    }
}
