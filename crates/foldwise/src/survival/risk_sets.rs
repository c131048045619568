//! Rows in order of time, cut at each time at which there was an event.

use std::ops::Range;

use crate::table::Outcome;

/// Every list is in order of time. At one time, events come before censorings.
#[derive(Debug)]
pub(crate) struct RiskSets {
    /// The row at each position.
    pub order: Vec<usize>,
    pub times: Vec<f64>,
    pub weights: Vec<f64>,
    pub sets: Vec<RiskSet>,
}

/// One time at which there was an event. Its own positions and all later ones are at risk.
#[derive(Debug)]
pub(crate) struct RiskSet {
    pub time: f64,
    /// The positions of its events, and of the rows that were censored from then until the next event.
    pub events: Range<usize>,
    pub censored: Range<usize>,
    /// The summed weights of its events, and of all that are at risk.
    pub event_weight: f64,
    pub at_risk: f64,
}

impl RiskSet {
    /// The positions that are at risk now, and not at the next event.
    pub fn leaving(&self) -> Range<usize> {
        self.events.start..self.censored.end
    }
}

impl RiskSets {
    /// With the outcome's own weights.
    pub fn of(outcome: &Outcome) -> Self {
        Self::weighted(outcome, &outcome.relative_weights())
    }

    pub fn unweighted(outcome: &Outcome) -> Self {
        Self::weighted(outcome, &vec![1.0; outcome.values().len()])
    }

    /// With a positive weight for each row.
    pub fn weighted(outcome: &Outcome, weights: &[f64]) -> Self {
        // Times are not negative, so their bits sort as they do, and leave room for the event flag.
        let key =
            |(row, time): (usize, &f64)| (time.to_bits() << 1 | u64::from(!outcome.has_event(row)), row);
        let mut keyed: Vec<(u64, usize)> = outcome.values().iter().enumerate().map(key).collect();
        keyed.sort_unstable();
        let order: Vec<usize> = keyed.iter().map(|&(_, row)| row).collect();
        let [times, weights] =
            [outcome.values(), weights].map(|values| Vec::from_iter(order.iter().map(|&row| values[row])));

        let mut sets = Vec::new();
        let (mut end, mut next_event, mut at_risk) = (order.len(), order.len(), 0.0);
        for alike in keyed.chunk_by(|a, b| a.0 == b.0).rev() {
            let start = end - alike.len();
            let weight: f64 = weights[start..end].iter().sum();
            at_risk += weight;
            if outcome.has_event(order[start]) {
                let (events, censored) = (start..end, end..next_event);
                sets.push(RiskSet { time: times[start], events, censored, event_weight: weight, at_risk });
                next_event = start;
            }
            end = start;
        }
        sets.reverse();
        Self { order, times, weights, sets }
    }

    /// A value for each row, put in order of time.
    pub fn sorted(&self, by_row: &[f64]) -> Vec<f64> {
        self.order.iter().map(|&row| by_row[row]).collect()
    }

    /// For each row, its event less its Nelson-Aalen cumulative hazard. They sum to 0.
    pub fn martingale_residuals(&self) -> Vec<f64> {
        let (mut residuals, mut hazard) = (vec![0.0; self.order.len()], 0.0);
        for set in &self.sets {
            hazard += set.event_weight / set.at_risk;
            set.leaving()
                .for_each(|at| residuals[self.order[at]] = f64::from(set.events.contains(&at)) - hazard);
        }
        residuals
    }
}
