//! Scaling by the largest magnitude.

use super::Step;
use super::scaler::{self, Affine, CONSTANT, Scaler};
use crate::catalog::Entry;
use crate::learned::Learned;
use crate::training::Training;

pub(super) const MAXABS: Entry<dyn Step> = Entry {
    name: "maxabs",
    summary: "Divide by the largest training magnitude",
    explanation: "Gives x / max|x|, and learns `maxabs`. It changes neither a column's shape nor its zeros \
        and signs.\n\n\
        Choose it for sparse counts and indicators. One extreme training value shrinks all the others.",
    settings: &[CONSTANT],
    build: |settings| scaler::step(MaxAbs, settings),
};

struct MaxAbs;

impl Scaler<1> for MaxAbs {
    const READS: [&'static str; 1] = ["maxabs"];

    fn learn(&self, training: &Training) -> Learned {
        let moments = training.moments();
        let largest: Vec<f64> =
            moments.min.iter().zip(&moments.max).map(|(min, max)| min.abs().max(max.abs())).collect();
        Learned::default().each("maxabs", moments.present(&largest))
    }

    fn affine(&self, [maxabs]: [f64; 1]) -> Affine {
        Affine { center: 0.0, scale: Some(maxabs) }
    }
}
