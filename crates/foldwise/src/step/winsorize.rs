//! Clamping to training quantiles.

use std::sync::Arc;

use super::{About, Plan, Step, Streaming, Traits};
use crate::catalog::{Entry, Kind, Setting};
use crate::learned::Learned;
use crate::table::{Columns, Map, Op};
use crate::training::Summaries;
use crate::{Error, Result};

pub(super) const WINSORIZE: Entry<dyn Step> = Entry {
    name: "winsorize",
    summary: "Clamp each column to two of its training quantiles",
    phrase: "winsorising at the {lower} and {upper} quantiles",
    explanation: About {
        formula: "x, but no less than `low` and no more than `high`.",
        learns: "`low` and `high`: the training quantiles at `lower` and `upper`.",
        shape: "Unchanged, but for the ends, which are cut off.",
        outliers: "They move to the limit, in training and in new rows alike.",
        choose: "Before `zscore` or `minmax`, when extreme values are more likely errors than signal.",
    },
    settings: &[
        Setting::new("lower", "0.01", Kind::Number(0.0, 1.0), "the lower quantile, as a share"),
        Setting::new("upper", "0.99", Kind::Number(0.0, 1.0), "the upper quantile, as a share"),
    ],
    build: |settings| {
        let shares = [settings.number("lower"), settings.number("upper")];
        if shares[0] >= shares[1] {
            return Err(Error::new("`lower` must be below `upper`").cure("try lower=0.05, upper=0.95"));
        }
        Ok(Arc::new(Winsorize { shares }))
    },
};

struct Winsorize {
    shares: [f64; 2],
}

impl Streaming for Winsorize {
    fn learn_from(&self, summaries: &Summaries) -> Result<Learned> {
        let [low, high] = summaries.quantiles(self.shares)?;
        Ok(Learned::default().each("low", low).each("high", high))
    }
}

impl Step for Winsorize {
    fn traits(&self) -> Traits {
        Traits { sorts: true, ..Traits::LEARNED }
    }

    fn streaming(&self) -> Option<&dyn Streaming> {
        Some(self)
    }

    fn plan(&self, learned: &Learned, _: &Columns) -> Result<Plan> {
        let (low, high) = (learned.per_column("low")?, learned.per_column("high")?);
        Ok(Plan::mapping([Map::new(Op::AtLeast, low.clone()), Map::new(Op::AtMost, high.clone())]))
    }
}
