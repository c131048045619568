//! Step functions of time, and the Kaplan-Meier estimates.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RiskSets;
use crate::kernel::vector::all_finite;

/// A function that takes each value from its time until the next.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StepFunction {
    pub times: Vec<f64>,
    pub values: Vec<f64>,
}

impl FromIterator<(f64, f64)> for StepFunction {
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(steps: I) -> Self {
        let (times, values) = steps.into_iter().unzip();
        Self { times, values }
    }
}

impl StepFunction {
    /// The value at a time, unless that comes before the first step.
    pub fn at(&self, time: f64) -> Option<f64> {
        self.values[..self.times.partition_point(|&step| step <= time)].last().copied()
    }

    /// The value of a curve that falls from 1.
    pub fn survival_at(&self, time: f64) -> f64 {
        self.at(time).unwrap_or(1.0)
    }

    /// The same, just before the time.
    pub fn survival_before(&self, time: f64) -> f64 {
        self.survival_at(time.next_down())
    }

    /// Whether one that was read from a file could have been saved.
    pub fn is_sound(&self) -> bool {
        self.times.len() == self.values.len()
            && !self.times.is_empty()
            && self.times.is_sorted()
            && all_finite(&self.times)
            && all_finite(&self.values)
    }

    /// The same, for a survival curve.
    pub fn is_sound_curve(&self) -> bool {
        self.is_sound() && self.values.iter().all(|share| (0.0..=1.0).contains(share))
    }
}

impl RiskSets {
    /// The Kaplan-Meier curve. Its last step is at the end of follow-up.
    pub fn kaplan_meier(&self) -> StepFunction {
        let mut share = 1.0;
        let mut steps = Vec::with_capacity(self.sets.len() + 1);
        for set in &self.sets {
            share *= 1.0 - set.event_weight / set.at_risk;
            steps.push((set.time, share));
        }
        steps.extend(self.times.last().map(|&last| (last, share)));
        steps.into_iter().collect()
    }

    /// The chance of not yet being censored, by the reverse Kaplan-Meier estimate. A row that has its event at some
    /// time is not at risk of censoring then.
    pub fn censoring(&self) -> StepFunction {
        let mut later = vec![0.0; self.weights.len() + 1];
        (0..self.weights.len()).rev().for_each(|at| later[at] = later[at + 1] + self.weights[at]);
        let first_event = self.sets.first().map_or(self.times.len(), |set| set.events.start);
        let mut share = 1.0;
        let mut steps = Vec::new();
        for censored in
            std::iter::once(0..first_event).chain(self.sets.iter().map(|set| set.censored.clone()))
        {
            let mut start = censored.start;
            for alike in self.times[censored].chunk_by(|a, b| a == b) {
                share *= later[start + alike.len()] / later[start];
                steps.push((alike[0], share));
                start += alike.len();
            }
        }
        steps.into_iter().collect()
    }
}
