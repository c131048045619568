//! Min-max scaling.

use super::constant::CONSTANT;
use super::scaler::{self, Affine, Scaler};
use super::{About, Step};
use crate::catalog::{Entry, Kind, Setting};
use crate::learned::Learned;
use crate::table::Op;
use crate::training::Summaries;
use crate::{Error, Result};

pub(super) const MINMAX: Entry<dyn Step> = Entry {
    name: "minmax",
    summary: "Map the training range onto 0 to 1",
    phrase: "scaling of the range to between {low} and {high}",
    explanation: About {
        formula: "(x − min) / (max − min), stretched to run from `low` to `high`. Held-out values may fall \
            outside that range, and are clipped only with `clip=true`.",
        learns: "`min` and `max`.",
        shape: "Unchanged.",
        outliers: "One extreme training value crushes all the others into a corner of the axis.",
        choose: "For features with natural bounds.",
    },
    settings: &[
        Setting::new("low", "0", Kind::ANY_NUMBER, "where the training minimum goes"),
        Setting::new("high", "1", Kind::ANY_NUMBER, "where the training maximum goes"),
        Setting::new("clip", "false", Kind::Flag, "whether to clamp the output to that range"),
        CONSTANT,
    ],
    build: |settings| {
        let (low, high) = (settings.number("low"), settings.number("high"));
        if low >= high || (high - low).is_infinite() {
            return Err(
                Error::new("`low` must be below `high`, by a finite amount").cure("try low=-1, high=1")
            );
        }
        scaler::step(MinMax { low, high, clip: settings.flag("clip") }, settings)
    },
};

struct MinMax {
    low: f64,
    high: f64,
    clip: bool,
}

impl Scaler<2> for MinMax {
    const READS: [&'static str; 2] = ["min", "max"];

    fn learn(&self, summaries: &Summaries) -> Result<Learned> {
        let moments = summaries.moments()?;
        Ok(Learned::default()
            .each("min", moments.present(&moments.min))
            .each("max", moments.present(&moments.max)))
    }

    fn affine(&self, [min, max]: [f64; 2]) -> Affine {
        Affine { center: min, scale: Some(max - min) }
    }

    fn afterwards(&self) -> Vec<(Op, f64)> {
        let mut maps = vec![(Op::Multiply, self.high - self.low), (Op::Subtract, 0.0 - self.low)];
        if self.clip {
            maps.extend([(Op::AtLeast, self.low), (Op::AtMost, self.high)]);
        }
        maps
    }
}
