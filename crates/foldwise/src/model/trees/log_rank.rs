//! The criterion for survival times: the log-rank statistic, in Peto's form Σ (O − E)² / E over the two sides.
//!
//! A row's expected events are its weight times the node's Nelson-Aalen hazard at its time. Both O and E are then
//! sums over rows, so a column's cuts cost one pass, as they do for squared error.

use super::cart::{Criterion, Member};
use crate::survival::RiskSets;

/// Each side of a cut must expect more events than this. With fewer, one early event would decide the statistic.
const LEAST_EXPECTED: f64 = 2.5;

/// A step in a cumulative hazard: the position of its time among the training rows' event times, and its size.
pub(super) type Jump = (u32, f64);

/// What the trees of one forest share.
pub(super) struct Timeline {
    pub risk_sets: RiskSets,
    /// For each row, the number of event times up to its own, and whether it had the event.
    of_row: Vec<(u32, bool)>,
}

impl Timeline {
    pub fn new(risk_sets: RiskSets) -> Self {
        let mut of_row = vec![(0, false); risk_sets.order.len()];
        for (set, passed) in risk_sets.sets.iter().zip(1..) {
            set.leaving().for_each(|at| of_row[risk_sets.order[at]] = (passed, set.events.contains(&at)));
        }
        Self { risk_sets, of_row }
    }
}

pub(super) struct LogRank<'a> {
    timeline: &'a Timeline,
    /// Each row's weight in this tree's sample.
    weights: &'a [f64],
    /// The Nelson-Aalen hazard of the node in hand, the latest jump first.
    hazard: Vec<Jump>,
    /// That of each leaf so far, in order of time.
    pub leaves: Vec<Vec<Jump>>,
}

impl<'a> LogRank<'a> {
    pub fn new(timeline: &'a Timeline, weights: &'a [f64]) -> Self {
        Self { timeline, weights, hazard: Vec::new(), leaves: Vec::new() }
    }
}

impl Criterion for LogRank<'_> {
    fn outputs(&self) -> usize {
        1
    }

    fn least_weight(&self) -> f64 {
        LEAST_EXPECTED
    }

    /// In order of time, which every split keeps.
    fn members(&self, weights: &[f64]) -> Vec<Member> {
        let sampled = self.timeline.risk_sets.order.iter().filter(|&&row| weights[row] > 0.0);
        sampled.map(|&row| Member { row: row as u32, output: 0, weight: 0.0, value: 0.0 }).collect()
    }

    fn enter(&mut self, members: &mut [Member]) -> bool {
        let time = |member: &Member| self.timeline.of_row[member.row as usize].0;
        let weight = |member: &Member| self.weights[member.row as usize];
        let observed =
            |member: &Member| weight(member) * f64::from(self.timeline.of_row[member.row as usize].1);
        self.hazard.clear();
        let (mut at_risk, mut all_events) = (0.0, 0.0);
        for alike in members.chunk_by(|a, b| time(a) == time(b)).rev() {
            at_risk += alike.iter().map(weight).sum::<f64>();
            let events: f64 = alike.iter().map(observed).sum();
            all_events += events;
            self.hazard.extend((events > 0.0).then(|| (time(&alike[0]) - 1, events / at_risk)));
        }
        let (mut jumps, mut cumulative) = (self.hazard.iter().rev().peekable(), 0.0);
        for member in members {
            cumulative += jumps.next_if(|jump| jump.0 < time(member)).map_or(0.0, |jump| jump.1);
            member.weight = weight(member) * cumulative;
            member.value = observed(member) - member.weight;
        }
        // A hazard that is a single jump of 1 has every row's event at one time.
        all_events > 2.0 * LEAST_EXPECTED && !matches!(self.hazard[..], [(_, 1.0)])
    }

    /// The leaf's cumulative hazard, averaged over the training rows' event times.
    fn leaf(&mut self, _: &[f64]) -> Vec<f64> {
        let times = self.timeline.risk_sets.sets.len() as f64;
        self.leaves.push(self.hazard.iter().rev().copied().collect());
        vec![self.hazard.iter().fold(0.0, |sum, &(at, size)| sum + size * (times - f64::from(at)) / times)]
    }
}
