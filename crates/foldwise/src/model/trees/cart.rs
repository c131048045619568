//! Growing one tree depth first, trying every cut of the columns that it looks at.

use std::ops::Range;

use super::Limits;
use super::cut::{COUNT, Cut, Rules, SUMS, WEIGHT, partition};
use super::ensemble::Growth;
use super::levels::Levels;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::random::Random;
use crate::table::{Outcome, TargetKind};

/// With more levels than this for each of a node's rows, sorting the rows beats visiting the levels.
const SORT_ABOVE: usize = 4;

/// A training row in a node.
#[derive(Clone, Copy)]
struct Member {
    row: u32,
    /// Its class, or 0.
    output: u32,
    weight: f64,
    /// What it adds to its output's sum.
    value: f64,
}

/// Draws the columns that each node looks at.
pub(super) struct Draw {
    pub random: Random,
    pub columns: usize,
}

pub(super) struct Cart<'a> {
    columns: &'a [Levels],
    outcome: &'a Outcome,
    limits: Limits,
    /// The reciprocal of a numeric outcome's size, so that its squares stay in range.
    shrink: f64,
    /// The tally of the node in hand.
    total: Vec<f64>,
    /// The columns; those that have been drawn for the node come first.
    deck: Vec<usize>,
    tallies: Vec<f64>,
    keys: Vec<u64>,
}

impl<'a> Cart<'a> {
    pub fn new(columns: &'a [Levels], outcome: &'a Outcome, limits: Limits) -> Self {
        let size = outcome.values().iter().fold(1e-300, |most: f64, y| most.max(y.abs()));
        Self {
            columns,
            outcome,
            limits,
            shrink: match outcome.kind() {
                TargetKind::Numbers => 1.0 / size,
                TargetKind::Classes(_) => 1.0,
            },
            total: vec![0.0; SUMS + outcome.kind().outputs()],
            deck: (0..columns.len()).collect(),
            tallies: Vec::new(),
            keys: Vec::new(),
        }
    }

    /// Grows a tree on the rows that have weight. With no `draw`, every node looks at every column.
    pub fn grow(mut self, weights: &[f64], mut draw: Option<Draw>) -> Growth {
        let output = |row: usize| match self.outcome.kind() {
            TargetKind::Numbers => 0,
            TargetKind::Classes(_) => self.outcome.class(row) as u32,
        };
        let member = |row: usize| Member {
            row: row as u32,
            output: output(row),
            weight: weights[row],
            value: weights[row],
        };
        let mut members: Vec<Member> =
            (0..weights.len()).filter(|&row| weights[row] > 0.0).map(member).collect();
        let rules = Rules { least_rows: self.limits.min_leaf as f64, least_weight: 0.0, penalty: 0.0 };
        let (mut growth, mut spare) = (Growth::new(), Vec::new());
        let mut pending: Vec<(usize, Range<usize>, usize)> = vec![(Growth::ROOT, 0..members.len(), 0)];
        while let Some((node, span, depth)) = pending.pop() {
            checkpoint();
            let members = &mut members[span.clone()];
            let (mean, is_pure) = self.tally(members);
            let may_split = !is_pure && self.limits.allow_split(members.len(), depth);
            let Some(cut) = may_split.then(|| self.best_cut(members, rules, draw.as_mut())).flatten() else {
                let shares = || self.total[SUMS..].iter().map(|sum| sum / self.total[WEIGHT]).collect();
                growth.leaf(node, &mean.map_or_else(shares, |mean| vec![mean]));
                continue;
            };
            let column = &self.columns[cut.column];
            let goes_left = |member: &Member| {
                cut.sends_left(column.of_row[member.row as usize] as usize, column.missing())
            };
            let middle = span.start + partition(members, &mut spare, goes_left);
            let [left, right] =
                growth.split(node, &cut, column.tops[cut.level], cut.merit - rules.merit(&self.total));
            pending.extend([(right, middle..span.end, depth + 1), (left, span.start..middle, depth + 1)]);
        }
        growth
    }

    /// Tallies a node. Returns its mean if the outcome is numeric, and whether its outcomes are all one.
    /// Numbers are measured from that mean, so that gains deep in the tree are not lost to rounding.
    fn tally(&mut self, members: &mut [Member]) -> (Option<f64>, bool) {
        let y = |member: &Member| self.outcome.values()[member.row as usize];
        let first = y(&members[0]);
        let is_pure = members.iter().all(|member| y(member) == first);
        let mean = match self.outcome.kind() {
            TargetKind::Classes(_) => None,
            TargetKind::Numbers => {
                let rise = |member: &Member| y(member) * self.shrink - first * self.shrink;
                let weight: f64 = members.iter().map(|member| member.weight).sum();
                let lift = members.iter().map(|member| member.weight * rise(member)).sum::<f64>() / weight;
                members.iter_mut().for_each(|member| member.value = member.weight * (rise(member) - lift));
                Some(first + lift / self.shrink)
            }
        };
        self.total.fill(0.0);
        members.iter().for_each(|member| member.add_to(&mut self.total));
        (mean, is_pure)
    }

    /// Looks at the columns drawn, and then at more until one can be cut.
    fn best_cut(&mut self, members: &[Member], rules: Rules, mut draw: Option<&mut Draw>) -> Option<Cut> {
        let (mut best, mut left) = (None, self.total.clone());
        for position in 0..self.deck.len() {
            if let Some(Draw { random, columns }) = &mut draw {
                if position >= *columns && best.is_some() {
                    break;
                }
                self.deck.swap(position, position + random.below(self.columns.len() - position));
            }
            // Tallies of a known length stay in registers.
            match left.len() {
                3 => self.improve(&mut best, self.deck[position], members, rules, &mut [0.0; 3]),
                4 => self.improve(&mut best, self.deck[position], members, rules, &mut [0.0; 4]),
                _ => self.improve(&mut best, self.deck[position], members, rules, &mut left),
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
        rules: Rules,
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
            return rules.improve(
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
        rules.improve(best, number, levels, [missing, &self.total], left);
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
