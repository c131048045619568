//! Shuffling outcomes in a way that keeps the structure of the design.
//!
//! A weight moves with its outcome. Sampling weights often follow the class, and without them a shuffle would
//! have other class shares than the real outcomes.

use std::collections::BTreeMap;

use super::Groups;
use crate::kernel::random::Random;
use crate::kernel::vector::mean;
use crate::rules::{Correction, Rules};
use crate::table::{Outcome, TargetKind};

/// In time, outcomes move within blocks of at least this many neighbours. Shuffling a block breaks three
/// quarters of a true relation, and a trend is nearly straight across it.
const BLOCK: usize = 4;
/// A slope is taken from this many blocks on each side. From fewer, its noise would make every shuffle harder to
/// predict than the real outcomes.
const REACH: usize = 3;

/// The sets of rows among which outcomes may move.
pub(super) struct Pools {
    pools: Vec<Vec<usize>>,
    /// For each row, the row that stands for it in a pool: the first of its group if that moves whole.
    stand_ins: Vec<usize>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Within {
    Stratum(usize),
    Group(usize),
}

impl Pools {
    /// An outcome that is constant within its group moves between such groups, and any other within its group.
    /// None leaves its stratum, which is a fold that the user gave.
    pub fn new(outcome: &Outcome, groups: &Groups, strata: &[usize], rules: Rules) -> Self {
        let mut varies = groups.varying(outcome);
        if !rules.has(Correction::PermutationsByGroup) && varies.contains(&true) {
            varies.fill(true);
        }
        let first_rows = groups.first_rows();
        let mut pools = BTreeMap::<Within, Vec<usize>>::new();
        let mut stand_ins = Vec::new();
        for (row, &group) in groups.of_row().iter().enumerate() {
            if varies[group] {
                pools.entry(Within::Group(group)).or_default().push(row);
            } else if row == first_rows[group] {
                pools.entry(Within::Stratum(strata[row])).or_default().push(row);
            }
            stand_ins.push(if varies[group] { row } else { first_rows[group] });
        }
        Self { pools: pools.into_values().collect(), stand_ins }
    }

    /// Whether any shuffle would give a row another outcome.
    pub fn can_change(&self, outcome: &Outcome) -> bool {
        self.pools.iter().any(|pool| pool.iter().any(|&row| !outcome.is_same(row, pool[0])))
    }

    pub fn permuted(self, outcome: &Outcome, random: &mut Random) -> Outcome {
        let mut donors = vec![0; self.stand_ins.len()];
        for pool in self.pools {
            pool.iter()
                .zip(random.permutation(pool.len()))
                .for_each(|(&row, donor)| donors[row] = pool[donor]);
        }
        outcome.take(&self.stand_ins.iter().map(|&row| donors[row]).collect::<Vec<_>>())
    }
}

/// A shuffle for a check, which no saved run has to repeat.
pub(crate) fn permuted(outcome: &Outcome, groups: &Groups, strata: &[usize], random: &mut Random) -> Outcome {
    Pools::new(outcome, groups, strata, Rules::default()).permuted(outcome, random)
}

/// Shuffles only among neighbours in time, so that trends and seasons stay in the outcomes. A number also
/// follows the local trend as it moves, or even neighbours would tell a steep trend from its shuffles.
pub(super) fn permuted_in_time(
    outcome: &Outcome,
    Pools { pools, stand_ins }: Pools,
    times: &[f64],
    random: &mut Random,
) -> Outcome {
    let values = outcome.values();
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    let greatest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut moved = values.to_vec();
    let mut donors = Vec::from_iter(0..values.len());
    for mut pool in pools {
        pool.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        let blocks = blocks(&pool, times);
        for (number, block) in blocks.iter().enumerate() {
            let slope = match outcome.kind() {
                TargetKind::Numbers => local_slope(&blocks, number, times, values),
                TargetKind::Classes(_) | TargetKind::Survival(_) => 0.0,
            };
            for (&row, donor) in block.iter().zip(random.permutation(block.len())) {
                let donor = block[donor];
                donors[row] = donor;
                let trend = Some(slope * (times[row] - times[donor])).filter(|trend| trend.is_finite());
                // Within the outcomes' range, so that a step on the target still takes them.
                moved[row] = (values[donor] + trend.unwrap_or(0.0)).clamp(least, greatest);
            }
        }
    }
    let donors: Vec<usize> = stand_ins.iter().map(|&row| donors[row]).collect();
    outcome.take(&donors).with_values(stand_ins.iter().map(|&row| moved[row]).collect())
}

/// Cuts rows that are in order of time into blocks. Rows with one time stay together.
fn blocks<'a>(mut rows: &'a [usize], times: &[f64]) -> Vec<&'a [usize]> {
    let mut blocks = Vec::new();
    while !rows.is_empty() {
        let last = times[rows[BLOCK.min(rows.len()) - 1]];
        let (block, rest) = rows.split_at(rows.partition_point(|&row| times[row] <= last));
        blocks.push(block);
        rows = rest;
    }
    blocks
}

/// The slope between the means of the blocks on each side. No shuffle within blocks changes it.
fn local_slope(blocks: &[&[usize]], number: usize, times: &[f64], values: &[f64]) -> f64 {
    let before = blocks[number.saturating_sub(REACH)..number.max(1)].concat();
    let after = blocks[(number + 1).min(blocks.len() - 1)..blocks.len().min(number + 1 + REACH)].concat();
    let rise = |all: &[f64]| {
        let mean_of = |rows: &[usize]| mean(&rows.iter().map(|&row| all[row]).collect::<Vec<_>>());
        mean_of(&after) - mean_of(&before)
    };
    if blocks.len() > 1 { rise(values) / rise(times) } else { 0.0 }
}
