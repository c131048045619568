//! The times at which survival is predicted.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::message::Key;
use crate::words::{counted, exact, rounded};
use crate::{Error, Result};

const MOST_HORIZONS: usize = 100;
/// The Brier score is integrated over this many equal steps from 0 to the first horizon.
const GRID_STEPS: usize = 50;

/// A time to ten significant digits. Follow-up is often a difference of two ages or dates, whose last bits must not
/// decide a tie. Each time is rounded by itself, so that a held-out one cannot move a training one.
pub(crate) fn rounded_time(time: f64) -> f64 {
    let rounded = format!("{time:.9e}").parse().ok().filter(|rounded: &f64| rounded.is_finite());
    // Adding 0 turns -0 into 0, so that the two sort as one time.
    rounded.unwrap_or(time) + 0.0
}

/// The times at which survival is predicted. The first serves the scores that need one.
///
/// A row of predictions holds its risk, its survival at each of [`Self::times`], and last the share of the training
/// rows that have a lower risk. Users see the risk and the horizons, and the rest is for scoring.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Horizons(Arc<Vec<f64>>);

impl Horizons {
    /// A horizon that is given twice counts once.
    pub fn new(times: &[f64]) -> Result<Self> {
        if times.len() > MOST_HORIZONS {
            return Err(Error::new(format!(
                "{} are past the limit of {MOST_HORIZONS}",
                counted(times.len(), "horizon")
            ))
            .cure("give fewer"));
        } else if let Some(&time) = times.iter().find(|time| !(time.is_finite() && **time > 0.0)) {
            return Err(Error::new(format!("the horizon {} is not a time above 0", exact(time)))
                .cure(message!("give {} in the unit of the follow-up times", Key::Horizon)));
        }
        let firsts = (0..times.len()).filter(|&at| !times[..at].contains(&times[at]));
        Ok(Self(Arc::new(firsts.map(|at| times[at]).collect())))
    }

    /// As they were given, which is how output names them. The other methods round them as follow-up times are.
    pub fn given(&self) -> &[f64] {
        &self.0
    }

    pub fn first(&self) -> Option<f64> {
        self.0.first().copied().map(rounded_time)
    }

    /// Evenly spaced times from 0 to the first horizon, if there is one.
    pub fn grid(&self) -> impl Iterator<Item = f64> + use<> {
        let steps = |last: f64| (0..=GRID_STEPS).map(move |step| last * (step as f64 / GRID_STEPS as f64));
        self.0.first().copied().into_iter().flat_map(steps).map(rounded_time)
    }

    /// The horizons, and then the grid.
    pub fn times(&self) -> Vec<f64> {
        self.0.iter().copied().map(rounded_time).chain(self.grid()).collect()
    }

    /// The number of values in a row of predictions.
    pub fn outputs(&self) -> usize {
        if self.0.is_empty() { 2 } else { 2 + self.0.len() + (GRID_STEPS + 1) }
    }

    /// The latest, if there is one.
    pub fn latest(&self) -> Option<f64> {
        self.0.iter().copied().reduce(f64::max).map(rounded_time)
    }

    /// Refuses a horizon after the `last` time at which any of some `rows` was seen.
    pub fn check_within(&self, last: f64, rows: &str) -> Result<()> {
        let Some(&late) = self.0.iter().find(|&&horizon| rounded_time(horizon) > last) else { return Ok(()) };
        let problem = format!(
            "the horizon {} is past all follow-up, which in {rows} ends at {}",
            exact(late),
            rounded(last)
        );
        Err(Error::new(problem).cure(message!("give an earlier {}, in the unit of the times", Key::Horizon)))
    }
}
