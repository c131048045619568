//! Scaling by the median and a spread that outliers do not move.

use super::batch::{BY, UNSEEN, by_batch};
use super::constant::CONSTANT;
use super::scaler::{Affine, Scaler};
use super::{About, Step};
use crate::catalog::{Entry, Kind, Setting};
use crate::learned::Learned;
use crate::training::Summaries;
use crate::warning::Finding;
use crate::{Error, Result};

pub(super) const ROBUST: Entry<dyn Step> = Entry {
    name: "robust",
    summary: "Centre on the training median and divide by the interquartile range",
    phrase: "robust scaling about the median",
    explanation: About {
        formula: "(x − median) / scale. The scale is the interquartile range, or 1.4826 times the median \
            absolute deviation. If that is zero though the column varies, it is the mean absolute deviation \
            from the median, and `zero-spread` says so.",
        learns: "`median`, `iqr` or `mad`, and `scale`. With `by=`, the same for each batch, as in `zscore`.",
        shape: "Unchanged.",
        outliers: "They stay far out, but do not squeeze the other values.",
        choose: "When there are outliers that should keep their distance.",
    },
    settings: &[
        Setting::new("lower", "0.25", Kind::Number(0.0, 1.0), "the lower quantile of the range, as a share"),
        Setting::new("upper", "0.75", Kind::Number(0.0, 1.0), "the upper quantile of the range, as a share"),
        Setting::new(
            "spread",
            "iqr",
            Kind::Word(&["iqr", "mad"]),
            "that range, or the median absolute deviation",
        ),
        CONSTANT,
        BY,
        UNSEEN,
    ],
    build: |settings| {
        let (lower, upper) = (settings.number("lower"), settings.number("upper"));
        if lower >= upper {
            return Err(Error::new("`lower` must be below `upper`").cure("try lower=0.1, upper=0.9"));
        }
        by_batch(Robust { lower, upper, spread: settings.word("spread") }, settings)
    },
};

/// Makes the MAD of a normal sample estimate its standard deviation.
const MAD_TO_SD: f64 = 1.4826;

struct Robust {
    lower: f64,
    upper: f64,
    spread: &'static str,
}

impl Scaler<2> for Robust {
    const READS: [&'static str; 2] = ["median", "scale"];

    fn learn(&self, summaries: &Summaries) -> Result<Learned> {
        let columns = summaries.columns();
        let moments = summaries.moments()?;
        let [lower, median, upper] = summaries.quantiles([self.lower, 0.5, self.upper])?;
        let (spread, factor): (Vec<f64>, f64) = match self.spread {
            "iqr" => (upper.iter().zip(&lower).map(|(upper, lower)| upper - lower).collect(), 1.0),
            _ => (
                summaries.median_half_deviations(&median)?.iter().map(|half| 2.0 * half).collect(),
                MAD_TO_SD,
            ),
        };
        let mut scale: Vec<f64> = spread.iter().map(|spread| spread * factor).collect();

        // As in the constant rule, a spread of a few units in the last place is only rounding.
        let is_zero = |j: usize| spread[j] <= 4.0 * f64::EPSILON * median[j].abs();
        let flat: Vec<usize> =
            (0..columns.len()).filter(|&j| is_zero(j) && !moments.is_constant(j)).collect();
        let centers: Vec<f64> = flat.iter().map(|&j| median[j]).collect();
        let halves = summaries.select(&flat).mean_half_deviations(&centers)?;
        flat.iter().zip(halves).for_each(|(&j, half)| scale[j] = 2.0 * half);

        let finding = Finding::about(Finding::ZeroSpread, flat.iter().map(|&j| columns[j].shared_name()));
        Ok(Learned::default()
            .each("median", median)
            .each(self.spread, spread)
            .each("scale", scale)
            .noting(finding))
    }

    fn affine(&self, [median, scale]: [f64; 2]) -> Affine {
        Affine { center: median, scale: Some(scale) }
    }

    fn sorts(&self) -> bool {
        true
    }
}
