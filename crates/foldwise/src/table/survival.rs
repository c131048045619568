//! Survival outcomes: a follow-up time for each row, and whether it ended in the event.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Outcome, TargetKind};
use crate::message::Key;
use crate::words::{counted, exact, rounded};
use crate::{Error, Result};

const MOST_HORIZONS: usize = 100;
/// The Brier score is integrated over this many equal steps from 0 to the first horizon.
const GRID_STEPS: usize = 50;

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

    pub fn given(&self) -> &[f64] {
        &self.0
    }

    pub fn first(&self) -> Option<f64> {
        self.0.first().copied()
    }

    /// Evenly spaced times from 0 to the first horizon, if there is one.
    pub fn grid(&self) -> impl Iterator<Item = f64> + use<> {
        let steps = |last: f64| (0..=GRID_STEPS).map(move |step| last * (step as f64 / GRID_STEPS as f64));
        self.first().into_iter().flat_map(steps)
    }

    /// The horizons, and then the grid.
    pub fn times(&self) -> Vec<f64> {
        self.0.iter().copied().chain(self.grid()).collect()
    }

    /// The number of values in a row of predictions.
    pub fn outputs(&self) -> usize {
        2 + self.0.len() + self.grid().count()
    }

    /// Refuses a horizon after the `last` time at which any of some `rows` was seen.
    pub fn check_within(&self, last: f64, rows: &str) -> Result<()> {
        let Some(&late) = self.0.iter().find(|&&horizon| horizon > last) else { return Ok(()) };
        let problem = format!(
            "the horizon {} is past all follow-up, which in {rows} ends at {}",
            exact(late),
            rounded(last)
        );
        Err(Error::new(problem).cure(message!("give an earlier {}, in the unit of the times", Key::Horizon)))
    }
}

impl Outcome {
    /// A time to an event. Where `events` is false, the row was censored: it was last seen at that time, without
    /// the event. A time of NaN is missing, and such rows are left out with a warning.
    pub fn from_survival(times: Vec<f64>, events: Vec<bool>) -> Result<Self> {
        if times.len() != events.len() {
            let problem = format!(
                "there are {} for {}",
                counted(events.len(), "event flag"),
                counted(times.len(), "time")
            );
            return Err(Error::new(problem).cure("give one of each a row"));
        } else if let Some((row, error)) = faulty_time(&times) {
            return Err(error.at(format!("row {}", row + 1)));
        }
        // Adding 0 turns -0 into 0, so that the two sort as one time.
        let times = times.into_iter().map(|time| time + 0.0).collect();
        Ok(Self::of(TargetKind::Survival(Horizons::default()), times).with_events(events))
    }

    /// Has a study of this survival outcome predict the chance of surviving past each of these times. The first
    /// also serves the scores that need a horizon.
    pub fn with_horizons(self, horizons: &[f64]) -> Result<Self> {
        Ok(Self { kind: self.kind.with_horizons(horizons)?, ..self })
    }

    /// The horizons that it has been given.
    pub fn horizons(&self) -> &[f64] {
        self.kind.horizons().map_or(&[], Horizons::given)
    }

    /// For a survival outcome, whether each row's time ended in the event.
    pub fn events(&self) -> Option<&[bool]> {
        self.events.as_deref().map(Vec::as_slice)
    }

    /// The same times, with these events.
    pub(crate) fn with_events(&self, events: Vec<bool>) -> Self {
        Self { events: Some(Arc::new(events)), ..self.clone() }
    }

    pub(crate) fn has_event(&self, row: usize) -> bool {
        self.events.as_ref().is_some_and(|events| events[row])
    }

    /// The number of rows that had the event.
    pub(crate) fn event_count(&self) -> usize {
        (0..self.values.len()).filter(|&row| self.has_event(row)).count()
    }

    /// The longest follow-up.
    pub(crate) fn last_time(&self) -> f64 {
        self.values.iter().copied().fold(0.0, f64::max)
    }
}

/// The first row whose value cannot be a follow-up time, and what is wrong with it.
pub fn faulty_time(times: &[f64]) -> Option<(usize, Error)> {
    let row = times.iter().position(|&time| time < 0.0 || time.is_infinite())?;
    let problem = match times[row] {
        time if time.is_infinite() => "the time is infinite".to_owned(),
        time => format!("the time {} is negative", exact(time)),
    };
    Some((row, Error::new(problem).cure("give the time from the start of follow-up, or make it missing")))
}
