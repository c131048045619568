//! Survival outcomes: a follow-up time for each row, and whether it ended in the event.

use std::sync::Arc;

use super::{Horizons, Outcome, TargetKind, rounded_time};
use crate::words::{counted, exact};
use crate::{Error, Result};

impl Outcome {
    /// A time to an event. Where `events` is false, the row was censored: it was last seen at that time, without
    /// the event. A time of NaN is missing, and such rows are left out with a warning.
    ///
    /// Times are rounded to ten significant digits, so that rounding error decides no tie.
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
        let times = times.into_iter().map(rounded_time).collect();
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

    /// Whether a row is known to have outlived this time. Events come before censorings, so one that was censored
    /// at that very time has.
    pub(crate) fn survives(&self, row: usize, time: f64) -> bool {
        self.values[row] > time || (self.values[row] == time && !self.has_event(row))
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
