//! Dropping genes that are seldom expressed.

use super::keep::{self, Keep, Measure};
use super::{About, Step};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting};
use crate::training::Training;

pub(super) const EXPRESSED: Entry<dyn Step> = Entry {
    name: "expressed",
    summary: "Keep columns that reach a level in enough training rows",
    phrase: "removal of features that reached {min} in a share of samples below {fraction}",
    explanation: About {
        formula: "Keeps each column in which at least `fraction` of the training values are `min` or more. Unless \
            `on=` names them, it passes by a sample sheet's columns and indicators.",
        learns: "Each column's `share` of such values, and whether it is `kept` or `dropped`.",
        shape: "Unchanged.",
        outliers: "One high value counts as one row, so it cannot keep a silent gene.",
        choose: "After `cpm` or `tmm` and before a log, to remove genes whose counts are mostly noise.",
    },
    settings: &[
        Setting::new("min", "1", Kind::ANY_NUMBER, "the level that counts as expressed"),
        Setting::new("fraction", "0.2", Kind::Number(0.0, 1.0), "the share of rows that must reach it"),
    ],
    build: |settings| {
        keep::step(
            Expressed { min: settings.number("min") },
            Keep::AtLeast(settings.number("fraction")),
            settings,
        )
    },
};

struct Expressed {
    min: f64,
}

impl Measure for Expressed {
    const NAME: &'static str = "share";
    const MEASUREMENTS_ONLY: bool = true;

    type Input = Training;

    fn measure(&self, training: &Training) -> Result<Vec<f64>> {
        let present = &training.moments().count;
        let reaching = |values: &[f64]| values.iter().filter(|&&value| value >= self.min).count() as f64;
        Ok(training.table().map_columns(|j, values| reaching(values) / present[j].max(1.0)))
    }
}
