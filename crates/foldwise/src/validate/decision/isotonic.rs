//! Isotonic regression, by pooling adjacent violators.

use crate::learned::{Learned, Scope};
use crate::rounding::Tolerance;
use crate::score::Level;

/// Adjacent levels that get one probability.
struct Block {
    ends: [f64; 2],
    positives: f64,
    total: f64,
}

impl Block {
    fn share(&self) -> f64 {
        (self.positives / self.total).min(1.0)
    }
}

/// A knot at each end of each block.
pub(super) fn fit(levels: &[Level], tolerance: Tolerance) -> Learned {
    let mut blocks: Vec<Block> = Vec::new();
    for &Level { value, positives, negatives } in levels {
        let mut block = Block { ends: [value; 2], positives, total: positives + negatives };
        while let Some(last) =
            blocks.pop_if(|last| last.share() >= block.share() - tolerance.of(block.share()))
        {
            block.ends[0] = last.ends[0];
            block.positives += last.positives;
            block.total += last.total;
        }
        blocks.push(block);
    }
    let mut knots: Vec<(f64, f64)> =
        blocks.iter().flat_map(|block| block.ends.map(|end| (end, block.share()))).collect();
    knots.dedup();
    let (scores, probabilities): (Vec<f64>, Vec<f64>) = knots.into_iter().unzip();
    Learned::default().with("score", None, Scope::List, scores).with(
        "probability",
        None,
        Scope::List,
        probabilities,
    )
}
