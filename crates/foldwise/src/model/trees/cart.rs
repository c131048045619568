//! Growing one tree depth first, trying every cut of the columns that it looks at.

use std::ops::Range;

use super::Limits;
use super::cut::{COUNT, Cut, SUMS, SplitLimits, WEIGHT, partition};
use super::ensemble::Growth;
use super::levels::Levels;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::random::Random;

/// With more levels than this for each of a node's rows, sorting the rows beats visiting the levels.
const SORT_ABOVE: usize = 4;

/// A training row in a node.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub row: u32,
    /// Its class, or 0.
    pub output: u32,
    pub weight: f64,
    /// What it adds to its output's sum.
    pub value: f64,
}

/// What a tree's cuts are judged by, and what its leaves hold.
pub(super) trait Criterion {
    /// The number of sums in a tally.
    fn outputs(&self) -> usize;

    /// The weight that each side of a cut must exceed.
    fn least_weight(&self) -> f64 {
        0.0
    }

    /// The root's members, which are the rows that have weight.
    fn members(&self, weights: &[f64]) -> Vec<Member>;

    /// Sets the weights and values of a node's members, and says whether a cut could gain anything.
    fn enter(&mut self, members: &mut [Member]) -> bool;

    /// The values of the node that was entered last, which has this tally and is to be a leaf.
    fn leaf(&mut self, total: &[f64]) -> Vec<f64>;
}

/// Draws the columns that each node looks at.
pub(super) struct Draw {
    pub random: Random,
    pub columns: usize,
}

pub(super) struct Cart<'a> {
    columns: &'a [Levels],
    /// The tally of the node in hand.
    total: Vec<f64>,
    /// The columns; those that have been drawn for the node come first.
    candidates: Vec<usize>,
    tallies: Vec<f64>,
    keys: Vec<u64>,
}

impl<'a> Cart<'a> {
    /// Grows a tree on the rows that have weight. With no `draw`, every node looks at every column.
    pub fn grow(
        columns: &'a [Levels],
        limits: Limits,
        criterion: &mut dyn Criterion,
        weights: &[f64],
        mut draw: Option<Draw>,
    ) -> Growth {
        let mut cart = Self {
            columns,
            total: vec![0.0; SUMS + criterion.outputs()],
            candidates: (0..columns.len()).collect(),
            tallies: Vec::new(),
            keys: Vec::new(),
        };
        let mut members = criterion.members(weights);
        let split_limits = SplitLimits {
            least_rows: limits.min_leaf as f64,
            least_weight: criterion.least_weight(),
            penalty: 0.0,
        };
        let (mut growth, mut spare) = (Growth::new(), Vec::new());
        let mut pending: Vec<(usize, Range<usize>, usize)> = vec![(Growth::ROOT, 0..members.len(), 0)];
        while let Some((node, span, depth)) = pending.pop() {
            checkpoint();
            let members = &mut members[span.clone()];
            let may_split = criterion.enter(members) && limits.allow_split(members.len(), depth);
            cart.total.fill(0.0);
            members.iter().for_each(|member| member.add_to(&mut cart.total));
            let Some(cut) = may_split.then(|| cart.best_cut(members, split_limits, draw.as_mut())).flatten()
            else {
                growth.leaf(node, &criterion.leaf(&cart.total));
                continue;
            };
            let column = &columns[cut.column];
            let goes_left = |member: &Member| {
                cut.sends_left(column.of_row[member.row as usize] as usize, column.missing())
            };
            let middle = span.start + partition(members, &mut spare, goes_left);
            let [left, right] =
                growth.split(node, &cut, column.tops[cut.level], cut.score - split_limits.score(&cart.total));
            pending.extend([(right, middle..span.end, depth + 1), (left, span.start..middle, depth + 1)]);
        }
        growth
    }

    /// Looks at the columns drawn, and then at more until one can be cut.
    fn best_cut(
        &mut self,
        members: &[Member],
        split_limits: SplitLimits,
        mut draw: Option<&mut Draw>,
    ) -> Option<Cut> {
        let (mut best, mut left) = (None, self.total.clone());
        for position in 0..self.candidates.len() {
            if let Some(Draw { random, columns }) = &mut draw {
                if position >= *columns && best.is_some() {
                    break;
                }
                self.candidates.swap(position, position + random.below(self.columns.len() - position));
            }
            // Tallies of a known length stay in registers.
            match left.len() {
                3 => self.improve(&mut best, self.candidates[position], members, split_limits, &mut [0.0; 3]),
                4 => self.improve(&mut best, self.candidates[position], members, split_limits, &mut [0.0; 4]),
                _ => self.improve(&mut best, self.candidates[position], members, split_limits, &mut left),
            }
        }
        best
    }

    #[inline(always)]
    fn improve(
        &mut self,
        best: &mut Option<Cut>,
        number: usize,
        members: &[Member],
        split_limits: SplitLimits,
        left: &mut [f64],
    ) {
        let (column, size) = (&self.columns[number], left.len());
        let level = |member: &Member| column.of_row[member.row as usize] as usize;
        self.tallies.clear();
        if column.missing() <= SORT_ABOVE * members.len() {
            self.tallies.resize((column.missing() + 1) * size, 0.0);
            let (tallies, usual) = (&mut self.tallies[..], column.usual.unwrap_or(usize::MAX));
            let mut others = 0;
            for member in members {
                if level(member) != usual {
                    member.add_to(&mut tallies[level(member) * size..][..size]);
                    others += 1;
                }
            }
            if others == 0 {
                return;
            } else if let Some(usual) = column.usual {
                // Sums into one tally wait on each other, so the usual level takes what the others leave.
                for part in 0..size {
                    tallies[usual * size + part] =
                        self.total[part] - tallies[part..].iter().step_by(size).sum::<f64>();
                }
            }
            let (present, missing) = self.tallies.split_at(column.missing() * size);
            return split_limits.improve(
                best,
                number,
                present.chunks_exact(size).enumerate(),
                [missing, &self.total],
                left,
            );
        }
        self.keys.clear();
        self.keys.extend(
            members.iter().zip(0..).map(|(member, position)| (level(member) as u64) << 32 | position),
        );
        self.keys.sort_unstable();
        // Each level's tally goes beside its last key, and that of the missing values after them all.
        self.tallies.resize((members.len() + 1) * size, 0.0);
        let (mut slot, mut last_level) = (members.len(), column.missing());
        for (position, &key) in self.keys.iter().enumerate().rev() {
            let level = (key >> 32) as usize;
            (slot, last_level) = (if level == last_level { slot } else { position }, level);
            members[key as u32 as usize].add_to(&mut self.tallies[slot * size..][..size]);
        }
        let (present, missing) = self.tallies.split_at(members.len() * size);
        let levels = self.keys.iter().map(|key| (key >> 32) as usize).zip(present.chunks_exact(size));
        split_limits.improve(best, number, levels, [missing, &self.total], left);
    }
}

impl Member {
    #[inline(always)]
    fn add_to(&self, tally: &mut [f64]) {
        tally[COUNT] += 1.0;
        tally[WEIGHT] += self.weight;
        tally[SUMS + self.output as usize] += self.value;
    }
}
