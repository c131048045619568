//! Random under-sampling of the larger classes.

use std::sync::Arc;

use super::balance::{self, Class, RATIO};
use super::{About, Plan, Resample, Resampled, Step, Traits};
use crate::Result;
use crate::catalog::Entry;
use crate::learned::Learned;
use crate::table::Columns;
use crate::training::Training;

pub(super) const UNDERSAMPLE: Entry<dyn Step> = Entry {
    name: "undersample",
    summary: "Leave out training rows of the larger classes; a learned threshold usually serves better",
    phrase: "random under-sampling of the larger classes among the training samples",
    explanation: About {
        formula: "Each class keeps at most the smallest class's size over `ratio`, drawn at random. That happens again in \
            every inner fold. Held-out and new rows pass through unchanged.",
        learns: "Each class's size before and after, as `rows:CLASS` and `resampled:CLASS`.",
        shape: "Unchanged.",
        outliers: "Unchanged.",
        choose: "To save time on a very large table. It throws information away, and makes the predicted probabilities of \
            the rare class too high. A learned threshold usually finds the rare class better, and a calibration mends the \
            probabilities.",
    },
    settings: &[RATIO],
    build: |settings| Ok(Arc::new(Undersample { ratio: settings.number("ratio") })),
};

struct Undersample {
    ratio: f64,
}

impl Undersample {
    fn classes<'a>(&self, training: &'a Training) -> Result<Vec<Class<'a>>> {
        balance::classes(training, |size, [smallest, _]| {
            size.min((smallest as f64 / self.ratio).round() as usize)
        })
    }
}

impl Step for Undersample {
    fn traits(&self) -> Traits {
        Traits::LEARNED
    }

    fn resampling(&self) -> Option<&dyn Resample> {
        Some(self)
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        Ok(balance::record(&self.classes(training)?))
    }

    fn plan(&self, _: &Learned, _: &Columns) -> Result<Plan> {
        Ok(Plan::default())
    }
}

impl Resample for Undersample {
    fn adds_rows(&self) -> bool {
        false
    }

    fn resample(&self, training: &Training) -> Result<Resampled> {
        let mut random = training.seed().stream();
        let mut sources = Vec::new();
        for Class { rows, wanted, .. } in self.classes(training)? {
            sources.extend(random.permutation(rows.len())[..wanted].iter().map(|&at| rows[at]));
        }
        sources.sort_unstable();
        Ok(Resampled { sources, cells: None })
    }
}
