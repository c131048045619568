//! The z-score.

use super::batch::{BY, UNSEEN, by_batch};
use super::constant::CONSTANT;
use super::scaler::{Affine, Scaler};
use super::{About, Step};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting};
use crate::learned::Learned;
use crate::training::Summaries;

pub(super) const ZSCORE: Entry<dyn Step> = Entry {
    name: "zscore",
    summary: "Centre on the training mean and divide by the training standard deviation",
    phrase: "standardisation to z-scores",
    explanation: About {
        formula: "(x − mean) / sd.",
        learns: "`mean` and `sd`. With `by=`, also `mean:BATCH` and `sd:BATCH`. A feature that is constant in one batch \
            is divided there by its overall sd.",
        shape: "Unchanged: a skewed column stays skewed.",
        outliers: "One extreme training value inflates the divisor and squeezes the rest together; `robust` avoids that.",
        choose: "The usual choice before any model that needs scaling.",
    },
    settings: &[
        Setting::new(
            "ddof",
            "1",
            Kind::Count(0, 1),
            "1 for the sample standard deviation; 0 matches scikit-learn",
        ),
        Setting::new("center", "true", Kind::Flag, "whether to take off the mean"),
        Setting::new("scale", "true", Kind::Flag, "whether to divide by the standard deviation"),
        CONSTANT,
        BY,
        UNSEEN,
    ],
    build: |settings| {
        let (ddof, center, scale) =
            (settings.number("ddof"), settings.flag("center"), settings.flag("scale"));
        by_batch(ZScore { ddof, center, scale }, settings)
    },
};

struct ZScore {
    ddof: f64,
    center: bool,
    scale: bool,
}

impl Scaler<2> for ZScore {
    const READS: [&'static str; 2] = ["mean", "sd"];

    fn learn(&self, summaries: &Summaries) -> Result<Learned> {
        let moments = summaries.moments()?;
        Ok(Learned::default().each("mean", moments.means()).each("sd", moments.sds(self.ddof)))
    }

    fn affine(&self, [mean, sd]: [f64; 2]) -> Affine {
        Affine { center: if self.center { mean } else { 0.0 }, scale: self.scale.then_some(sd) }
    }

    fn centres(&self) -> bool {
        self.center
    }
}
