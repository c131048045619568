//! Pareto scaling.

use super::constant::CONSTANT;
use super::scaler::{self, Affine, Scaler};
use super::{About, Step};
use crate::Result;
use crate::catalog::Entry;
use crate::learned::Learned;
use crate::training::Summaries;

pub(super) const PARETO: Entry<dyn Step> = Entry {
    name: "pareto",
    summary: "Centre on the training mean and divide by the root of the standard deviation",
    phrase: "Pareto scaling",
    explanation: About {
        formula: "(x − mean) / √sd, with the sample standard deviation.",
        learns: "`mean`, `sd`, and its root, `scale`.",
        shape: "Unchanged.",
        outliers: "One extreme training value inflates the divisor, though less than under `zscore`.",
        choose: "For metabolites and spectra in one unit. Abundant features keep more weight than under `zscore`, \
            and faint ones, which are mostly noise, get less.",
    },
    settings: &[CONSTANT],
    build: |settings| scaler::step(Pareto, settings),
};

struct Pareto;

impl Scaler<2> for Pareto {
    const READS: [&'static str; 2] = ["mean", "scale"];

    fn learn(&self, summaries: &Summaries) -> Result<Learned> {
        let moments = summaries.moments()?;
        let sds = moments.sds(1.0);
        let roots: Vec<f64> = sds.iter().map(|sd| sd.sqrt()).collect();
        Ok(Learned::default().each("mean", moments.means()).each("sd", sds).each("scale", roots))
    }

    fn affine(&self, [mean, scale]: [f64; 2]) -> Affine {
        Affine { center: mean, scale: Some(scale) }
    }
}
