//! Dropping columns that are mostly missing.

use super::keep::{self, Keep, Measure};
use super::{About, Step, Takes};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting};
use crate::training::Summaries;

pub(super) const DROPMISSING: Entry<dyn Step> = Entry {
    name: "dropmissing",
    summary: "Drop columns that are missing in too many training rows",
    phrase: "removal of features that were missing in a share of samples above {max}",
    explanation: About {
        formula: "Keeps each column, of numbers or of text, whose share of missing training cells is `max` or less.",
        learns: "Each column's `share`, and whether it is `kept` or `dropped`.",
        shape: "Unchanged.",
        outliers: "They play no part.",
        choose: "Before `impute`, for proteomics and clinical records, where some columns are mostly gaps.",
    },
    settings: &[Setting::new("max", "0.5", Kind::Number(0.0, 1.0), "the greatest share that may be missing")],
    build: |settings| keep::step(Missing, Keep::AtMost(settings.number("max")), settings),
};

struct Missing;

impl Measure for Missing {
    const NAME: &'static str = "share";
    const TAKES: Takes = Takes::Any;

    type Input = Summaries;

    fn measure(&self, summaries: &Summaries) -> Result<Vec<f64>> {
        let rows = summaries.row_count() as f64;
        Ok(summaries.moments()?.count.iter().map(|present| (rows - present) / rows).collect())
    }
}
