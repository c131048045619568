//! The maximum-likelihood power of one column, by Newton's method.
//!
//! With g the curve of [`super::curve`], the power minimises ½ ln Var(g) − λ · mean(u − c). That is
//! convex in λ, so the sign of its slope always says on which side the answer lies. Logarithms are
//! taken once; each Newton step then costs one exponential a value.

use super::curve::Family;
use crate::kernel::elementary::exprel_with_slopes;
use crate::kernel::simd::vectorised;
use crate::kernel::vector::sum_pairs;

const MOST_STEPS: usize = 300;
/// Newton's method squares the error, so a step of this relative size leaves about 1e-12.
const LAST_STEP: f64 = 1e-6;
const LANES: usize = 8;

/// One column's training values as logarithms, mirrored so that the pivot is not negative.
///
/// They are measured in a `unit` that brings them within ±1. Powers are measured in its reciprocal.
pub(super) struct Sample<'a> {
    /// u − c, for the values on the pivot's side of zero.
    near: &'a mut [f64],
    /// u, for those beyond zero.
    far: &'a mut [f64],
    /// The least value and the greatest, in the form of whichever list holds them.
    ends: [f64; 2],
    unit: f64,
    /// −1 if the values are mirrored.
    side: f64,
    pivot: f64,
    /// c.
    pivot_log: f64,
    /// The mean of u − c, which is 0 but for the rounding of the pivot.
    drift: f64,
}

/// The curve on one side of zero at one power: level + factor · u · exprel(power · u), where the
/// level and the factor depend on the power too.
#[derive(Clone, Copy)]
struct Arm {
    power: f64,
    /// With its first two derivatives in the power.
    level: [f64; 3],
    factor: f64,
    /// The factor is proportional to exp(−power · decay).
    decay: f64,
}

impl Arm {
    /// The curve at `u`, and its first two derivatives in the power.
    #[inline(always)]
    fn at<const FAR: bool>(&self, u: f64) -> [f64; 3] {
        let [value, slope, curvature] = exprel_with_slopes(self.power * u);
        let scaled = self.factor * u;
        let [value, slope, curvature] = [scaled * value, scaled * u * slope, scaled * u * u * curvature];
        if !FAR {
            return [value, slope, curvature];
        }
        let decayed = slope - self.decay * value;
        [
            self.level[0] + value,
            self.level[1] + decayed,
            self.level[2] + curvature - self.decay * (slope + decayed),
        ]
    }

    /// Adds up g, g′, g″, g², g g′ and (g g′)′.
    #[inline(always)]
    fn add<const FAR: bool>(&self, values: &[f64], sums: &mut [[f64; LANES]; 6]) {
        #[inline(always)]
        fn add_to(sums: &mut [[f64; LANES]; 6], lane: usize, [g, slope, curvature]: [f64; 3]) {
            sums[0][lane] += g;
            sums[1][lane] += slope;
            sums[2][lane] += curvature;
            sums[3][lane] = g.mul_add(g, sums[3][lane]);
            sums[4][lane] = g.mul_add(slope, sums[4][lane]);
            sums[5][lane] = g.mul_add(curvature, slope.mul_add(slope, sums[5][lane]));
        }
        let (runs, rest) = values.as_chunks::<LANES>();
        for run in runs {
            for (lane, &u) in run.iter().enumerate() {
                add_to(sums, lane, self.at::<FAR>(u));
            }
        }
        for (lane, &u) in rest.iter().enumerate() {
            add_to(sums, lane, self.at::<FAR>(u));
        }
    }
}

impl<'a> Sample<'a> {
    /// Overwrites `values`, which vary, and have this range and mean.
    pub fn new(family: Family, values: &'a mut Vec<f64>, [min, max]: [f64; 2], mean: f64) -> Self {
        values.retain(|value| !value.is_nan());
        // Logarithms are first taken relative to a value among them, which keeps a tight column's digits.
        let start = if min < 0.0 && max > 0.0 { 0.0 } else { mean.abs() };
        let start_log = family.log(start);
        let count = values.len() as f64;
        let center = &mut 0.0;
        let mut ends = [min, max];
        vectorised(
            #[inline(always)]
            || {
                for cells in [&mut values[..], &mut ends] {
                    for cell in cells {
                        let is_negative = (*cell < 0.0) | (max <= 0.0);
                        let distance = family.distance(cell.abs(), start, start_log);
                        *cell = if is_negative { -distance } else { distance };
                    }
                }
                *center = sum_pairs(values, values, |u, _| u) / count;
            },
        );
        let side = if max <= 0.0 || (start == 0.0 && *center < 0.0) { -1.0 } else { 1.0 };
        let pivot = family.moved(start, side * *center).max(if side > 0.0 { min } else { -max });
        let offset = family.distance(pivot, start, start_log);

        let is_far = |u: f64| start == 0.0 && side * u < 0.0;
        let placed = |u: f64| if is_far(u) { side * u } else { side * u - offset };
        let ends = if side > 0.0 { ends } else { [ends[1], ends[0]] };
        let beyond = if is_far(ends[0]) { offset } else { 0.0 };
        let unit = ends.iter().fold(beyond, |most, &end| placed(end).abs().max(most));
        let mut near = values.len();
        if start == 0.0 {
            near = 0;
            for at in 0..values.len() {
                values.swap(near, at);
                near += usize::from(!is_far(values[near]));
            }
        }
        let inverse = 1.0 / unit;
        values.iter_mut().for_each(|u| *u = placed(*u) * inverse);
        let (near, far) = values.split_at_mut(near);
        let pivot_log = family.log(pivot) * inverse;
        let drift = (side * *center - offset) * inverse;
        Self { near, far, ends: ends.map(|end| placed(end) * inverse), unit, side, pivot, pivot_log, drift }
    }

    /// The two arms at a power, divided by the largest value that they take, which is returned too.
    #[inline(always)]
    fn arms(&self, power: f64) -> (Arm, Arm, f64) {
        let near = Arm { power, level: [0.0; 3], factor: 1.0, decay: 0.0 };
        let mut far = near;
        let mut least = near.at::<false>(self.ends[0])[0];
        if !self.far.is_empty() {
            let level = near.at::<false>(-self.pivot_log);
            let factor = (-power * self.pivot_log).exp();
            far = Arm { power: power - 2.0 * self.unit, level, factor, decay: self.pivot_log };
            least = far.at::<true>(self.ends[0])[0];
        }
        let size = least.abs() + near.at::<false>(self.ends[1])[0].abs();
        let shrunk =
            |arm: Arm| Arm { level: arm.level.map(|level| level / size), factor: arm.factor / size, ..arm };
        (shrunk(near), shrunk(far), size)
    }

    /// The objective's first two derivatives; NaN if the curve overflows.
    fn slopes(&self, power: f64) -> (f64, f64) {
        let sums = vectorised(
            #[inline(always)]
            || {
                let (near, far, _) = self.arms(power);
                let mut sums = [[0.0; LANES]; 6];
                near.add::<false>(self.near, &mut sums);
                far.add::<true>(self.far, &mut sums);
                sums
            },
        );
        let share = 1.0 / (self.near.len() + self.far.len()) as f64;
        slopes_from(sums.map(|lanes| lanes.iter().sum::<f64>() * share), self.drift)
    }

    /// Starts from the logarithm, or with values on both sides of zero, from the identity. Neither can overflow.
    pub fn best_power(&self) -> f64 {
        let start = if self.far.is_empty() { 0.0 } else { self.unit };
        let power = search(start, |power| Some(self.slopes(power))).unwrap_or(start);
        if self.side > 0.0 { power / self.unit } else { 2.0 - power / self.unit }
    }

    /// The power, the pivot, and the mean and the standard deviation of the curve. It spends the sample.
    pub fn standardised(&mut self, lambda: f64, ddof: f64) -> [f64; 4] {
        let power = self.unit * if self.side > 0.0 { lambda } else { 2.0 - lambda };
        let count = (self.near.len() + self.far.len()) as f64;
        vectorised(
            #[inline(always)]
            || {
                let (near, far, size) = self.arms(power);
                for u in self.near.iter_mut() {
                    *u = near.at::<false>(*u)[0];
                }
                for u in self.far.iter_mut() {
                    *u = far.at::<true>(*u)[0];
                }
                let near = &*self.near;
                let far = &*self.far;
                let mean = (sum_pairs(near, near, |g, _| g) + sum_pairs(far, far, |g, _| g)) / count;
                let square = |g: f64, _| (g - mean) * (g - mean);
                let sd =
                    ((sum_pairs(near, near, square) + sum_pairs(far, far, square)) / (count - ddof)).sqrt();
                [lambda, self.side * self.pivot, self.side * mean * size * self.unit, sd * size * self.unit]
            },
        )
    }
}

/// The objective's first two derivatives, from the means of g, g′, g″, g², g g′ and (g g′)′, and that of u − c.
pub(super) fn slopes_from([g, slope, curvature, square, cross, rest]: [f64; 6], drift: f64) -> (f64, f64) {
    let variance = square - g * g;
    let first = (cross - g * slope) / variance;
    (first - drift, (rest - slope * slope - g * curvature) / variance - 2.0 * first * first)
}

/// The power at which the first of `slopes` is 0, unless they cannot be had at a power on the way. A power that
/// overflows lies beyond the answer.
pub(super) fn search(start: f64, slopes: impl Fn(f64) -> Option<(f64, f64)>) -> Option<f64> {
    let mut power = start;
    let mut low = f64::NEG_INFINITY;
    let mut high = f64::INFINITY;
    for _ in 0..MOST_STEPS {
        let (slope, curvature) = slopes(power)?;
        let is_above = if slope.is_finite() { slope > 0.0 } else { power > start };
        *(if is_above { &mut high } else { &mut low }) = power;
        let reach = 4.0 + (power - start).abs();
        let step = -slope / curvature.max(f64::MIN_POSITIVE);
        if step.abs() <= LAST_STEP * reach / 4.0 {
            return Some(power + step);
        }
        let next = power + step.clamp(-reach, reach);
        power = if low < next && next < high { next } else { low.midpoint(high) };
        if high - low <= f64::EPSILON * reach {
            break;
        }
    }
    Some(power)
}
