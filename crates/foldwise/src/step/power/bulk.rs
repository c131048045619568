//! The central values of a column, from which Raymaekers and Rousseeuw (2021) fit its power.
//!
//! A first power brings the bulk near the normal quantiles. Two rounds of maximum likelihood then use only the values
//! that look normal under the last power. The constants and the rounds are those of robpy, except that the second
//! round takes back no value that is far out.

use statrs::distribution::{ContinuousCDF, Normal};

use super::curve::Family;
use super::likelihood::Sample;
use crate::kernel::minimise::brent;
use crate::kernel::vector::{mean, spread};
use crate::summary::{at_rank, quantiles_of};

const FIRST_POWERS: [f64; 2] = [-4.0, 6.0];
/// The root of the 99th percentile of χ² on one degree of freedom.
const CUTOFF: f64 = 2.575_829_303_548_900_4;
/// A robust score past this is an outlier beyond doubt.
const FAR: f64 = 4.0;
const MAD_TO_SD: f64 = 1.482_602_218_505_602;
/// Where Huber's ψ levels off, and the variance that it leaves a normal sample.
const HUBER: [f64; 2] = [1.5, 0.778_465_5];
/// A value this far from its normal quantile counts no more than any that is further.
const BISQUARE: f64 = 0.5;
/// Fewer values than this have no bulk to tell from their outliers.
const LEAST_VALUES: usize = 5;

/// The textbook curve.
fn power(family: Family, lambda: f64, value: f64) -> f64 {
    let box_cox = |power: f64, log: f64| if power == 0.0 { log } else { libm::expm1(power * log) / power };
    match family {
        Family::BoxCox => box_cox(lambda, libm::log(value)),
        Family::YeoJohnson if value < 0.0 => -box_cox(2.0 - lambda, libm::log1p(-value)),
        Family::YeoJohnson => box_cox(lambda, libm::log1p(value)),
    }
}

/// Its inverse. An output that the curve never reaches stands for one just short of its limit.
fn root(family: Family, lambda: f64, output: f64) -> f64 {
    let log = |power: f64, output: f64| match power {
        0.0 => output,
        _ => libm::log1p((power * output).max(1e-5 * power.abs() - 1.0)) / power,
    };
    match family {
        Family::BoxCox => libm::exp(log(lambda, output)),
        Family::YeoJohnson if output < 0.0 => -libm::expm1(log(2.0 - lambda, -output)),
        Family::YeoJohnson => libm::expm1(log(lambda, output)),
    }
}

/// The curve of sorted values, continued as a straight line in the tail that it would compress. So no power can hide
/// an outlier by drawing it in.
fn rectified(family: Family, lambda: f64, sorted: &[f64]) -> Vec<f64> {
    let count = sorted.len();
    let quarter = sorted.len().div_ceil(4);
    let quartile = if lambda < 1.0 { sorted[count - quarter] } else { sorted[quarter - 1] };
    let knot =
        root(family, lambda, 1.5 * power(family, lambda, quartile)).max(sorted[0]).min(sorted[count - 1]);
    let slope = libm::pow(family.shift() + knot.abs(), if knot < 0.0 { 1.0 - lambda } else { lambda - 1.0 });
    let level = power(family, lambda, knot);
    let curve = |&value: &f64| match if lambda < 1.0 { value > knot } else { value < knot } {
        true => level + (value - knot) * slope,
        false => power(family, lambda, value),
    };
    sorted.iter().map(curve).collect()
}

/// The median of sorted values, and their MAD as an estimate of the standard deviation.
fn median_and_mad(sorted: &[f64]) -> [f64; 2] {
    let median = at_rank(sorted, (sorted.len() - 1) as f64 / 2.0);
    [
        median,
        MAD_TO_SD * quantiles_of(&mut sorted.iter().map(|value| (value - median).abs()).collect(), &[0.5])[0],
    ]
}

/// Sorted values less Huber's one-step location, over his one-step scale.
fn robust_scores(mut sorted: Vec<f64>) -> Vec<f64> {
    let [median, mad] = median_and_mad(&sorted);
    let [limit, variance] = HUBER;
    let mut weights = 0.0;
    let mut psi_sum = 0.0;
    let mut squares = 0.0;
    for residual in sorted.iter().map(|value| (value - median) / mad) {
        let clipped = residual.clamp(-limit, limit);
        weights += (limit / residual.abs()).min(1.0);
        psi_sum += clipped;
        squares += clipped * clipped;
    }
    let center = median + mad * psi_sum / weights;
    let scale = mad * (squares / sorted.len() as f64 / variance).sqrt();
    sorted.iter_mut().for_each(|value| *value = (*value - center) / scale);
    sorted
}

fn first_power(family: Family, sorted: &[f64]) -> f64 {
    let count = sorted.len() as f64;
    let quantile =
        |rank: usize| Normal::standard().inverse_cdf((rank as f64 + 2.0 / 3.0) / (count + 1.0 / 3.0));
    let quantiles: Vec<f64> = (0..sorted.len()).map(quantile).collect();
    let loss = |lambda: f64| {
        let scores = robust_scores(rectified(family, lambda, sorted));
        let bisquare = |(score, quantile): (&f64, &f64)| {
            1.0 - (1.0 - ((score - quantile) / BISQUARE).powi(2).min(1.0)).powi(3)
        };
        scores.iter().zip(&quantiles).map(bisquare).sum()
    };
    brent(loss, FIRST_POWERS, 1e-5)
}

fn likeliest_power(family: Family, sorted: &[f64]) -> f64 {
    Sample::new(family, &mut sorted.to_vec(), [sorted[0], sorted[sorted.len() - 1]], mean(sorted))
        .best_power()
}

/// The values whose scores are within the cutoff, if they vary.
fn central(sorted: &[f64], scores: &[f64]) -> Option<Vec<f64>> {
    let kept: Vec<f64> = sorted
        .iter()
        .zip(scores)
        .filter(|(_, score)| score.abs() <= CUTOFF)
        .map(|(&value, _)| value)
        .collect();
    (kept.first()? < kept.last()?).then_some(kept)
}

/// A column's bulk, after (x − center) / scale.
pub(super) struct Bulk {
    pub center: f64,
    pub scale: f64,
    /// Ascending.
    pub values: Vec<f64>,
}

impl Bulk {
    /// Of sorted values, unless they are too few, or half of them are equal. Yeo-Johnson depends on the units, so if it
    /// may `standardise`, it is given the values in MADs from their median.
    pub fn of(family: Family, sorted: &[f64], standardise: bool) -> Option<Self> {
        let [median, mad] = (sorted.len() >= LEAST_VALUES).then(|| median_and_mad(sorted))?;
        if !(mad > 4.0 * f64::EPSILON * median.abs() && mad.is_finite()) {
            return None;
        }
        let is_boxcox = family == Family::BoxCox;
        let [center, scale] = if standardise && !is_boxcox { [median, mad] } else { [0.0, 1.0] };
        let values: Vec<f64> = sorted.iter().map(|value| (value - center) / scale).collect();
        // The likelihood of Box-Cox ignores the unit, but the straight tail does not.
        let relative: Vec<f64> =
            values.iter().map(|value| if is_boxcox { value / median } else { *value }).collect();
        let scores = robust_scores(rectified(family, first_power(family, &relative), &relative));

        let lambda = likeliest_power(family, &central(&relative, &scores)?);
        let mut outputs: Vec<f64> = relative.iter().map(|&value| power(family, lambda, value)).collect();
        let middle = mean(&outputs);
        let sd = spread(&outputs, middle);
        // One huge value inflates that sd, which would let all the lesser outliers back in.
        let robust = robust_scores(outputs.clone());
        for (output, robust) in outputs.iter_mut().zip(robust) {
            *output = if robust.abs() > FAR { f64::INFINITY } else { (*output - middle) / sd };
        }
        Some(Self {
            center,
            scale,
            values: central(&values, &outputs).or_else(|| central(&values, &scores))?,
        })
    }
}

/// Whether a few outliers among these sorted values bend the usual power so far that it skews all the others.
pub(crate) fn outliers_decide_the_power(sorted: &[f64]) -> bool {
    const MOST_VALUES: usize = 500;
    let count = sorted.len().min(MOST_VALUES);
    let sorted: Vec<f64> =
        (0..count).map(|at| sorted[at * (sorted.len() - 1) / (count - 1).max(1)]).collect();
    let family = if sorted.first() > Some(&0.0) { Family::BoxCox } else { Family::YeoJohnson };
    let Some(Bulk { center, scale, values }) = Bulk::of(family, &sorted, true) else { return false };
    let [usual, robust] = [&sorted, &values].map(|values| likeliest_power(family, values));
    let unit = if family == Family::BoxCox { values[values.len() / 2] } else { 1.0 };
    let after = |lambda: f64, center: f64, scale: f64| {
        robust_scores(
            sorted.iter().map(|value| power(family, lambda, (value - center) / scale / unit)).collect(),
        )
    };
    let scores = after(robust, center, scale);
    let skewness = |outputs: &[f64]| {
        let near: Vec<f64> = outputs
            .iter()
            .zip(&scores)
            .filter(|(_, score)| score.abs() <= FAR)
            .map(|(&output, _)| output)
            .collect();
        let middle = mean(&near);
        let sd = spread(&near, middle);
        (near.iter().map(|output| ((output - middle) / sd).powi(3)).sum::<f64>() / near.len() as f64).abs()
    };
    let outliers = scores.iter().filter(|score| score.abs() > FAR).count();
    (1..=count / 10).contains(&outliers) && skewness(&after(usual, 0.0, 1.0)) > skewness(&scores) + 0.3
}
