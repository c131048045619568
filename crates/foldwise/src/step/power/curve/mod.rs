//! The power curves, measured from a pivot.
//!
//! Write u for ln x (Box-Cox) or for ±ln(1 + |x|) (Yeo-Johnson), and c for the pivot's u. On the
//! pivot's side of zero the curve is d · exprel(λ d), with d = u − c. Beyond zero it goes on from
//! where that ends, at the power λ − 2. A negative pivot is the mirror image, with 2 − λ for λ.

mod express;

use crate::formula::{Draft, Term};
use crate::kernel::elementary::{exprel, ln_ratio};
use crate::kernel::simd::vectorised;
use crate::step::Refusal;
use crate::step::rewrite::Rewrite;
use crate::words::exact;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    BoxCox,
    YeoJohnson,
}

impl Family {
    /// What is added to a magnitude before its logarithm is taken.
    #[inline(always)]
    pub fn shift(self) -> f64 {
        f64::from(self == Self::YeoJohnson)
    }

    /// The pivot of the textbook formula.
    pub fn origin(self) -> f64 {
        1.0 - self.shift()
    }

    pub fn check(self, cells: &[f64]) -> Result<(), Refusal> {
        let refused = (self == Self::BoxCox).then(|| cells.iter().position(|&cell| cell <= 0.0)).flatten();
        refused.map_or(Ok(()), |at| {
            let error = Error::new(format!("the value {} is not positive", exact(cells[at])));
            Err((at, error.cure("yeojohnson would take it; on= can also leave the column out")))
        })
    }

    /// How far `size` lies above `from` in u, given the u of `from`. Neither is negative.
    #[inline(always)]
    pub fn distance(self, size: f64, from: f64, from_log: f64) -> f64 {
        ln_ratio(self.shift() + size, self.shift() + from, from_log, size - from)
    }

    /// The u of a magnitude.
    #[inline(always)]
    pub fn log(self, size: f64) -> f64 {
        self.distance(size, self.origin(), 0.0)
    }

    /// The magnitude that lies `distance` above `from` in u.
    #[inline(always)]
    pub fn moved(self, from: f64, distance: f64) -> f64 {
        match distance.abs() < 0.5 {
            true => from + (self.shift() + from) * distance.exp_m1(),
            false => (self.log(from) + distance).exp() - self.shift(),
        }
    }

    /// Two values' outputs, for a column's power, pivot, mean and sd.
    pub fn transform(self, parameters: [f64; 4], [first, second]: [f64; 2]) -> [f64; 2] {
        vectorised(
            #[inline(always)]
            || {
                let curve = Curve::new(self, parameters);
                [curve.at(self, first), curve.at(self, second)]
            },
        )
    }
}

/// Where power · u is below this, a curve has all but levelled off.
const LEVEL: f64 = -8.0;

/// The Box-Cox transform of eᵘ, as u · exprel(power · u). Where that levels off its rounding would outweigh its rise,
/// and a tree would split on the noise, so there it takes a form that never falls.
#[inline(always)]
fn box_cox(power: f64, u: f64) -> f64 {
    if power * u < LEVEL { libm::expm1(power * u) / power } else { u * exprel(power * u) }
}

/// One column's curve, with its pivot mirrored to the positive side.
#[derive(Clone, Copy)]
struct Curve {
    /// −1 if it is mirrored.
    side: f64,
    power: f64,
    pivot: f64,
    pivot_log: f64,
    mean: f64,
    sd: f64,
    /// The mirrored values between which it is on the pivot's side, and has not levelled off.
    usual: [f64; 2],
}

impl Curve {
    #[inline(always)]
    fn new(family: Family, [lambda, pivot, mean, sd]: [f64; 4]) -> Self {
        let (side, power) = if pivot < 0.0 { (-1.0, 2.0 - lambda) } else { (1.0, lambda) };
        let pivot_log = family.distance(pivot.abs(), family.origin(), 0.0);
        let end = libm::exp(pivot_log + LEVEL / power) - family.shift();
        let usual = match power {
            0.0 => [0.0, f64::INFINITY],
            ..0.0 => [0.0, end],
            _ => [end.max(0.0), f64::INFINITY],
        };
        Self { side, power, pivot: pivot.abs(), pivot_log, mean, sd, usual }
    }

    /// Its value and its slope in u at zero.
    fn at_zero(&self) -> (f64, f64) {
        (box_cox(self.power, -self.pivot_log), (-self.power * self.pivot_log).exp())
    }

    #[inline(always)]
    fn is_unusual(&self, value: f64) -> bool {
        value * self.side < self.usual[0] || value * self.side > self.usual[1]
    }

    #[inline(always)]
    fn on_pivot_side(&self, family: Family, value: f64) -> f64 {
        let distance = family.distance(value.abs(), self.pivot, self.pivot_log);
        (self.side * distance * exprel(self.power * distance) - self.mean) / self.sd
    }

    #[inline(always)]
    fn at(&self, family: Family, value: f64) -> f64 {
        if value * self.side < 0.0 {
            let (level, slope) = self.at_zero();
            let u = -family.distance(value.abs(), 0.0, 0.0);
            return (self.side * (level + slope * box_cox(self.power - 2.0, u)) - self.mean) / self.sd;
        }
        if self.is_unusual(value) {
            let distance = family.distance(value.abs(), self.pivot, self.pivot_log);
            return (self.side * box_cox(self.power, distance) - self.mean) / self.sd;
        }
        self.on_pivot_side(family, value)
    }

    fn undo(&self, family: Family, output: f64) -> f64 {
        // The inverse of u · exprel(power · u), which levels off on one side.
        let solve = |power: f64, height: f64| match power * height {
            ..=-1.0 => f64::INFINITY.copysign(height),
            0.0 => height,
            product => product.ln_1p() / power,
        };
        let height = self.side * (output * self.sd + self.mean);
        let (level, slope) = self.at_zero();
        if family == Family::YeoJohnson && height < level {
            return -self.side * (-solve(self.power - 2.0, (height - level) / slope)).exp_m1();
        }
        let distance = solve(self.power, height);
        self.side * if distance.is_finite() { family.moved(self.pivot, distance) } else { distance }
    }
}

/// Every column's curve.
pub(super) struct Curves {
    family: Family,
    curves: Vec<Curve>,
}

impl Curves {
    pub fn new(family: Family, parameters: &[[f64; 4]]) -> Result<Self> {
        let is_sound = |&[lambda, pivot, mean, sd]: &[f64; 4]| {
            lambda.abs() < 1e300 && family.check(&[pivot]).is_ok() && (pivot + mean).is_finite() && sd > 0.0
        };
        if !parameters.iter().all(is_sound) {
            return Err(Error::new("a column has no usable power")
                .cure("bring its values between 1e-200 and 1e308 in size"));
        }
        let mut curves = Vec::with_capacity(parameters.len());
        vectorised(
            #[inline(always)]
            || {
                for &parameters in parameters {
                    curves.push(Curve::new(family, parameters));
                }
            },
        );
        Ok(Self { family, curves })
    }
}

impl Rewrite for Curves {
    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        const RUN: usize = 64;
        self.family.check(cells)?;
        vectorised(
            #[inline(always)]
            || {
                for (cells, curves) in cells.chunks_mut(RUN).zip(self.curves.chunks(RUN)) {
                    // The usual case has no branch, and so vectorises. The rest is then put right.
                    let mut outputs = [0.0; RUN];
                    for ((output, &cell), curve) in outputs.iter_mut().zip(&*cells).zip(curves) {
                        *output = curve.on_pivot_side(self.family, cell);
                    }
                    for ((cell, output), curve) in cells.iter_mut().zip(outputs).zip(curves) {
                        *cell = if curve.is_unusual(*cell) { curve.at(self.family, *cell) } else { output };
                    }
                }
            },
        );
        Ok(())
    }

    fn undo(&self, at: usize, value: f64) -> f64 {
        self.curves[at].undo(self.family, value)
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        if self.family == Family::BoxCox {
            cells.iter().for_each(|cell| draft.refuse(cell.at_most(0.0)));
        }
        Some(self.curves.iter().zip(cells).map(|(curve, &cell)| curve.express(self.family, cell)).collect())
    }

    fn express_inverse<'a>(&self, at: usize, value: Term<'a>) -> Option<Term<'a>> {
        Some(self.curves[at].express_inverse(self.family, value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_that_has_levelled_off_never_falls() {
        for (lambda, pivot) in [(-60.7, 0.02), (-16.3, 0.05), (40.0, 30.0), (25.0, -3.0)] {
            let curves = Curves::new(Family::YeoJohnson, &[[lambda, pivot, 0.001, 0.003]; 1601]).unwrap();
            let mut cells: Vec<f64> = (-800..=800).map(f64::from).collect();
            curves.rewrite(&mut cells).unwrap();
            assert!(cells.is_sorted(), "{lambda}");
        }
    }
}
