//! The likelihood of a column on one side of zero, as a series in the moments of its logarithms.
//!
//! With g = (exp(λu) − 1) / λ, the means of g and g² are power series in λ whose coefficients are the moments
//! of u. Those take one pass, and merge between blocks of rows. A step of the search then reads no value.

use super::curve::Family;
use super::likelihood::{search, slopes_from};
use crate::kernel::simd::vectorised;
use crate::summary::{LogSums, POWERS};

/// While |λu| stays under this, the terms that the series leave out are under rounding.
const RADIUS: f64 = 2.0;

/// 1 / k!, from k = 0.
const RECIPROCAL_FACTORIALS: [f64; POWERS + 1] = {
    let mut all = [1.0; POWERS + 1];
    let mut k = 1;
    while k <= POWERS {
        all[k] = all[k - 1] / k as f64;
        k += 1;
    }
    all
};

/// As in [`super::likelihood::Sample`], u is measured from the pivot, in a `unit` that brings it within ±1.
pub(super) struct Series {
    count: f64,
    /// The coefficients of the mean of g, and of the mean of g², from the constant on.
    mean: [f64; POWERS],
    square: [f64; POWERS],
    unit: f64,
    /// −1 if the values are mirrored.
    side: f64,
    pivot: f64,
}

impl Series {
    /// From the sums of a column's `parts`. Its values vary, have this range and mean, and are on one side of zero.
    pub fn new(family: Family, parts: &[&LogSums], [min, max]: [f64; 2], mean: f64) -> Self {
        vectorised(
            #[inline(always)]
            || {
                let side = if max <= 0.0 { -1.0 } else { 1.0 };
                let start = mean.abs();
                let start_log = family.log(mean.abs());
                let mut centers = Vec::with_capacity(parts.len());
                for &part in parts.iter().filter(|part| part.count > 0.0) {
                    centers.push((part, family.distance(part.start, start, start_log) + part.center));
                }
                let count: f64 = centers.iter().map(|(part, _)| part.count).sum();
                let center: f64 = centers.iter().map(|(part, center)| part.count / count * center).sum();
                let pivot = family.moved(start, center).max(if side > 0.0 { min } else { -max });
                let origin = family.distance(pivot, start, start_log);
                let unit = centers
                    .iter()
                    .fold(0.0, |most: f64, (part, center)| most.max(part.reach + (center - origin).abs()));

                // The mean of uᵏ / k!, from k = 0.
                let mut moments = [0.0; POWERS + 1];
                for (part, center) in centers {
                    let mut own = [part.count / count; POWERS + 1];
                    let ratio = part.reach / unit;
                    let mut factor = 1.0 / count;
                    for k in 1..=POWERS {
                        factor *= ratio;
                        own[k] = part.sums[k - 1] * factor * RECIPROCAL_FACTORIALS[k];
                    }
                    // The binomial theorem moves them from the part's centre to the pivot.
                    let offset = (center - origin) / unit;
                    let mut term = 1.0_f64;
                    for power in 0..=POWERS {
                        moments[power..].iter_mut().zip(&own).for_each(|(moment, own)| *moment += term * own);
                        term *= offset / (power + 1) as f64;
                        if term.abs() < 1e-25 {
                            break;
                        }
                    }
                }
                let square =
                    |k: usize| moments.get(k + 2).map_or(0.0, |moment| ((4_u64 << k) - 2) as f64 * moment);
                Self {
                    count,
                    mean: std::array::from_fn(|k| moments[k + 1]),
                    square: std::array::from_fn(square),
                    unit,
                    side,
                    pivot,
                }
            },
        )
    }

    /// The means of g, g′, g″, g², g g′ and (g g′)′, by Horner's rule. `None` past the radius.
    fn means(&self, power: f64) -> Option<[f64; 6]> {
        let [mut value, mut slope, mut half_curvature] = [[0.0; 2]; 3];
        for (&mean, &square) in self.mean.iter().zip(&self.square).rev() {
            for (which, coefficient) in [mean, square].into_iter().enumerate() {
                half_curvature[which] = half_curvature[which] * power + slope[which];
                slope[which] = slope[which] * power + value[which];
                value[which] = value[which] * power + coefficient;
            }
        }
        (power.abs() <= RADIUS).then_some([
            value[0],
            slope[0],
            2.0 * half_curvature[0],
            value[1],
            slope[1] / 2.0,
            half_curvature[1],
        ])
    }

    /// `None` if the search leaves the radius.
    pub fn best_power(&self) -> Option<f64> {
        let power = search(0.0, |power| Some(slopes_from(self.means(power)?, self.mean[0])))?;
        Some(if self.side > 0.0 { power / self.unit } else { 2.0 - power / self.unit })
    }

    /// The power, the pivot, and the mean and the standard deviation of the curve. `None` past the radius.
    pub fn standardised(&self, lambda: f64, ddof: f64) -> Option<[f64; 4]> {
        let [mean, _, _, square, ..] =
            self.means(self.unit * if self.side > 0.0 { lambda } else { 2.0 - lambda })?;
        let sd = ((square - mean * mean) * self.count / (self.count - ddof)).sqrt();
        Some([lambda, self.side * self.pivot, self.side * mean * self.unit, sd * self.unit])
            .filter(|_| sd > 0.0)
    }
}
