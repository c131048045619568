//! The figures that describe one column of numbers.

use serde::Serialize;

use crate::kernel::vector::{mean, sum_pairs, unit_of};
use crate::summary::at_rank;

/// Past this, a column counts as skewed.
pub(super) const SKEWED: f64 = 1.0;
const BINS: usize = 20;
/// Tukey's fences lie this many interquartile ranges beyond the quartiles.
const FENCE: f64 = 1.5;

/// A column's values in brief. A figure that they cannot give is NaN, which JSON has as null.
#[derive(Debug, Clone, Serialize)]
#[allow(missing_docs)]
pub struct Shape {
    pub mean: f64,
    pub median: f64,
    /// The sample standard deviation.
    pub sd: f64,
    pub iqr: f64,
    /// The moment coefficient, m₃ / m₂^1.5.
    pub skewness: f64,
    pub min: f64,
    pub max: f64,
    /// The number of values beyond Tukey's fences.
    pub outliers: usize,
    /// The share of the range that the lowest or the highest 90% of the values span, whichever is less.
    pub bulk: f64,
    pub distinct: usize,
    /// The count in each of 20 equal parts of the range.
    pub histogram: Vec<usize>,
    #[serde(skip)]
    pub(super) zeros: usize,
    #[serde(skip)]
    pub(super) is_whole: bool,
    /// Whether a few outliers would decide its power. Only a skewed feature is asked.
    #[serde(skip)]
    pub(super) outliers_decide: bool,
}

impl Default for Shape {
    fn default() -> Self {
        let [mean, median, sd, iqr, skewness, min, max, bulk] = [f64::NAN; 8];
        let (outliers, distinct, histogram) = (0, 0, Vec::new());
        Self {
            mean,
            median,
            sd,
            iqr,
            skewness,
            min,
            max,
            outliers,
            bulk,
            distinct,
            histogram,
            zeros: 0,
            is_whole: false,
            outliers_decide: false,
        }
    }
}

impl Shape {
    /// Of values that ascend, with any missing ones last.
    pub(super) fn of_sorted(values: &[f64]) -> Self {
        let values = &values[..values.partition_point(|value| !value.is_nan())];
        let (Some(&min), Some(&max)) = (values.first(), values.last()) else { return Self::default() };
        let (count, unit, mean) = (values.len() as f64, unit_of(&[min, max]), mean(values));
        let [first, median, third] = [0.25, 0.5, 0.75].map(|share| at_rank(values, share * (count - 1.0)));
        // In a unit near the largest value, no cube overflows or vanishes.
        let moment =
            |power: i32| sum_pairs(values, values, |x, _| (x / unit - mean / unit).powi(power)) / count;
        let (second, varies) = (moment(2), min < max);
        let below = |edge: f64| values.partition_point(|&value| value < edge);
        let up_to = |edge: f64| values.partition_point(|&value| value <= edge);
        // A value on a fence stays inside it, whichever way a scaler has rounded it.
        let fence = FENCE * (third - first) * (1.0 + 1e-9);
        let span = |low: f64, high: f64| high / unit - low / unit;
        let most = (0.9 * count).ceil() as usize;
        let edge = |bin: usize| match bin {
            BINS => values.len(),
            _ => below((min / unit + span(min, max) * bin as f64 / BINS as f64) * unit),
        };
        Self {
            mean,
            median,
            sd: (second * count / (count - 1.0)).sqrt() * unit,
            iqr: third - first,
            skewness: if varies { moment(3) / second.powf(1.5) } else { f64::NAN },
            min,
            max,
            outliers: below(first - fence) + values.len() - up_to(third + fence),
            bulk: span(min, values[most - 1]).min(span(values[values.len() - most], max)) / span(min, max),
            distinct: values.chunk_by(|a, b| a == b).count(),
            histogram: (0..BINS).map(|bin| edge(bin + 1).saturating_sub(edge(bin))).collect(),
            zeros: up_to(0.0).saturating_sub(below(0.0)),
            is_whole: values.iter().all(|value| value.fract() == 0.0),
            outliers_decide: false,
        }
    }
}
