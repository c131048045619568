//! The exponential and the logarithm without branches, so that loops over them vectorise.
//!
//! Both come in the forms that keep their digits where the plain ones cancel. Call them inside
//! [`super::simd::vectorised`].

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, SQRT_2};
use std::hint::select_unpredictable as select;

use super::simd::{greater, lesser};

/// ln 2 less its nearest float.
const LN_2_REST: f64 = 2.319_046_813_846_299_6e-17;
const TWO_TO_52: f64 = (1_u64 << 52) as f64;

/// 1/3!, 1/4! and so on: enough of the series of eʳ for |r| ≤ ln 2 / 2.
const EXP_SERIES: [f64; 12] = {
    let mut series = [1.0 / 6.0; 12];
    let mut term = 1;
    while term < series.len() {
        series[term] = series[term - 1] / (term + 3) as f64;
        term += 1;
    }
    series
};

/// 2, 2/3, 2/5 and so on: enough of the series of ln((1 + s) / (1 − s)) for |s| ≤ 0.172.
const LN_SERIES: [f64; 11] = {
    let mut series = [0.0; 11];
    let mut term = 0;
    while term < series.len() {
        series[term] = 2.0 / (2 * term + 1) as f64;
        term += 1;
    }
    series
};

/// Horner's rule on the even and the odd terms apart, which halves the chain of dependent steps.
#[inline(always)]
fn polynomial<const N: usize>(series: &[f64; N], x: f64) -> f64 {
    let square = x * x;
    let mut halves = [0.0_f64; 2];
    for term in (0..N).rev() {
        halves[term % 2] =
            if term + 2 < N { halves[term % 2].mul_add(square, series[term]) } else { series[term] };
    }
    halves[1].mul_add(x, halves[0])
}

/// With z = k ln 2 + r, where k is whole and r is small.
struct Reduced {
    k: f64,
    exp: f64,
    /// The series of eʳ from its first, second and third power on, each divided by that power of r.
    tails: [f64; 3],
}

#[inline(always)]
fn reduced(z: f64) -> Reduced {
    // Adding this rounds to a whole number k, and leaves k in the low bits.
    const ROUNDER: f64 = 1.5 * TWO_TO_52;
    let bounded = lesser(greater(z, -708.0), 710.0);
    let rounded = bounded.mul_add(LOG2_E, ROUNDER);
    let k = rounded - ROUNDER;
    let r = k.mul_add(-LN_2_REST, k.mul_add(-LN_2, bounded));
    let third = polynomial(&EXP_SERIES, r);
    let second = third.mul_add(r, 0.5);
    let first = second.mul_add(r, 1.0);
    let exp = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52) * first.mul_add(r, 1.0);
    Reduced { k, exp, tails: [first, second, third] }
}

/// eᶻ. Under 1e-260 it gives 0, so that no product with it is subnormal, and slow.
#[inline(always)]
pub fn exp(z: f64) -> f64 {
    select(z < -600.0, 0.0, reduced(z).exp)
}

/// The logarithm of a positive number.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    ln_ratio(x, 1.0, 0.0, x - 1.0)
}

/// ln(1 + x), for x of 0 or more.
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    ln_ratio(1.0 + x, 1.0, 0.0, x)
}

/// (eᶻ − 1) / z, and its first two derivatives. At 0 they are 1, 1/2 and 1/3.
#[inline(always)]
pub fn exprel_with_slopes(z: f64) -> [f64; 3] {
    let Reduced { k, exp, tails: [first, second, third] } = reduced(z);
    let inverse = 1.0 / z;
    let value = (exp - 1.0) * inverse;
    let slope = (exp - value) * inverse;
    let curvature = slope.mul_add(-2.0, exp) * inverse;
    // Near 0 those differences cancel, and the series gives them directly.
    let is_small = k == 0.0;
    [
        select(is_small, first, value),
        select(is_small, first - second, slope),
        select(is_small, (third - second).mul_add(2.0, first), curvature),
    ]
}

/// (eᶻ − 1) / z.
#[inline(always)]
pub fn exprel(z: f64) -> f64 {
    exprel_with_slopes(z)[0]
}

/// ln(top / bottom) for positive numbers, given ln(bottom), and `gap`, which is top − bottom before
/// either was rounded. It keeps its digits however near or far apart the two are.
#[inline(always)]
pub fn ln_ratio(top: f64, bottom: f64, ln_bottom: f64, gap: f64) -> f64 {
    let is_subnormal = top < f64::MIN_POSITIVE;
    let normal = select(is_subnormal, top * TWO_TO_52, top);
    // top = 2ᵏ m, with m between √½ and √2.
    let bits = normal.to_bits().wrapping_add(1_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let k =
        f64::from_bits(TWO_TO_52.to_bits() | bits >> 52) - TWO_TO_52 - select(is_subnormal, 1075.0, 1023.0);
    let m = f64::from_bits((bits & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());

    // A missing value counts as near, which passes it through.
    let is_far = (top < bottom * FRAC_1_SQRT_2) | (top > bottom * SQRT_2);
    let over = select(is_far, m - 1.0, gap * 0.5);
    let under = select(is_far, m + 1.0, top * 0.5 + bottom * 0.5);
    let s = over / under;
    s.mul_add(polynomial(&LN_SERIES, s * s), select(is_far, k.mul_add(LN_2, -ln_bottom), 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From 1e-300 to about 700, with both signs.
    fn arguments() -> impl Iterator<Item = f64> {
        (0..20_000).map(|step| 700.0 * (-(f64::from(step) / 760.0).powi(2)).exp()).flat_map(|z| [z, -z])
    }

    #[test]
    fn exprel_agrees_with_the_standard_library() {
        for z in arguments() {
            assert!((exprel(z) / (z.exp_m1() / z) - 1.0).abs() < 2e-15, "{z}");
        }
        assert_eq!([0.0, -1e6, 1e6].map(exprel), [1.0, 1e-6, f64::INFINITY]);
    }

    #[test]
    fn exp_agrees_with_the_standard_library() {
        for z in arguments().filter(|&z| z >= -600.0) {
            assert!((exp(z) / z.exp() - 1.0).abs() < 5e-16, "{z}");
        }
        assert_eq!([0.0, -601.0, f64::NEG_INFINITY].map(exp), [1.0, 0.0, 0.0]);
    }

    #[test]
    fn the_slopes_of_exprel_are_its_central_differences() {
        for (z, order) in arguments().flat_map(|z| [(z, 0), (z, 1)]) {
            let [below, here, above] = [z - 1e-5, z, z + 1e-5].map(exprel_with_slopes);
            assert!(((above[order] - below[order]) / 2e-5 / here[order + 1] - 1.0).abs() < 1e-7, "{z}");
        }
    }

    #[test]
    fn ln_ratio_agrees_with_the_standard_library() {
        for x in arguments().map(f64::abs).chain([1e308]) {
            assert!((ln_1p(x) / x.ln_1p() - 1.0).abs() < 1e-15, "{x}");
        }
        for x in [5e-324_f64, 1e-310, 1e-200, 0.3, 1.7e308] {
            assert!(
                (ln_ratio(x, 7.0, 7_f64.ln(), x - 7.0) / (x.ln() - 7_f64.ln()) - 1.0).abs() < 1e-15,
                "{x}"
            );
        }
        assert!((ln_ratio(1e15 + 1.0, 1e15, 1e15_f64.ln(), 1.0) / 1e-15_f64.ln_1p() - 1.0).abs() < 1e-15);
        assert!(ln_ratio(f64::NAN, 1.0, 0.0, f64::NAN).is_nan());
    }
}
