//! Clamping to fixed values.

use std::sync::Arc;

use super::{About, Plan, Step, Traits};
use crate::catalog::{Entry, Kind, Setting};
use crate::learned::Learned;
use crate::table::{Columns, Map, Op};
use crate::{Error, Result};

pub(super) const CLIP: Entry<dyn Step> = Entry {
    name: "clip",
    summary: "Clamp each column to fixed values",
    phrase: "clipping to fixed limits",
    explanation: About {
        formula: "x, but no less than `low` and no more than `high`. Give either or both.",
        learns: "Nothing.",
        shape: "Unchanged, but for the ends, which are cut off.",
        outliers: "They move to the limit.",
        choose: "For an instrument's known floor and ceiling, or as `zscore, clip(low=-3, high=3)`.",
    },
    settings: &[
        Setting::optional("low", Kind::ANY_NUMBER, "the least value to give"),
        Setting::optional("high", Kind::ANY_NUMBER, "the greatest value to give"),
    ],
    build: |settings| {
        let low = settings.optional_number("low").unwrap_or(f64::NEG_INFINITY);
        let high = settings.optional_number("high").unwrap_or(f64::INFINITY);
        if low >= high || (low.is_infinite() && high.is_infinite()) {
            return Err(Error::new("`clip` needs `low`, `high`, or both with `low` the lower")
                .cure("write it as in clip(low=0, high=100)"));
        }
        Ok(Arc::new(Clip { low, high }))
    },
};

struct Clip {
    low: f64,
    high: f64,
}

impl Step for Clip {
    fn traits(&self) -> Traits {
        Traits::ROW_LOCAL
    }

    fn plan(&self, _: &Learned, columns: &Columns) -> Result<Plan> {
        let limits = [(Op::AtLeast, self.low), (Op::AtMost, self.high)];
        Ok(Plan::mapping(limits.map(|(op, limit)| Map::new(op, vec![limit; columns.len()]))))
    }
}
