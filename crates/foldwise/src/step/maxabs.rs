//! Scaling by the largest magnitude.

use super::constant::CONSTANT;
use super::scaler::{self, Affine, Scaler};
use super::{About, Step};
use crate::Result;
use crate::catalog::Entry;
use crate::learned::Learned;
use crate::training::Summaries;

pub(super) const MAXABS: Entry<dyn Step> = Entry {
    name: "maxabs",
    summary: "Divide by the largest training magnitude",
    phrase: "division by the largest magnitude",
    explanation: About {
        formula: "x / max|x|.",
        learns: "`maxabs`.",
        shape: "Unchanged, and so are zeros and signs.",
        outliers: "One extreme training value shrinks all the others.",
        choose: "For sparse counts and indicators.",
    },
    settings: &[CONSTANT],
    build: |settings| scaler::step(MaxAbs, settings),
};

struct MaxAbs;

impl Scaler<1> for MaxAbs {
    const READS: [&'static str; 1] = ["maxabs"];

    fn learn(&self, summaries: &Summaries) -> Result<Learned> {
        let moments = summaries.moments()?;
        let largest: Vec<f64> =
            moments.min.iter().zip(&moments.max).map(|(min, max)| min.abs().max(max.abs())).collect();
        Ok(Learned::default().each("maxabs", moments.present(&largest)))
    }

    fn affine(&self, [maxabs]: [f64; 1]) -> Affine {
        Affine { center: 0.0, scale: Some(maxabs) }
    }
}
