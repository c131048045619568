//! Keeping the most variable columns.

use super::keep::{self, Keep, Measure};
use super::{About, Step};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting, Simpler};
use crate::training::Summaries;

pub(super) const TOPVAR: Entry<dyn Step> = Entry {
    name: "topvar",
    summary: "Keep the columns that vary most in training",
    phrase: "selection of the {k} features of highest variance",
    explanation: About {
        formula: "Keeps the `k` columns of highest training variance, or all if there are fewer. Ties go to the \
            earlier column.",
        learns: "Each column's `sd`, and whether it is `kept` or `dropped`.",
        shape: "Unchanged.",
        outliers: "One extreme value can carry a column into the top, so take logs first.",
        choose: "To thin a wide table without the target. Put it before any scaler, which evens out the variances.",
    },
    settings: &[Setting::required("k", "50", Kind::Count(1, u32::MAX), "the number of columns to keep")
        .simpler(Simpler::Smaller)],
    build: |settings| keep::step(Spread, Keep::Top(settings.number("k") as usize), settings),
};

struct Spread;

impl Measure for Spread {
    const NAME: &'static str = "sd";

    type Input = Summaries;

    fn measure(&self, summaries: &Summaries) -> Result<Vec<f64>> {
        Ok(summaries.moments()?.sds(1.0))
    }
}
