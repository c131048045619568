//! The power curves as formulas for export.

use super::{Curve, Family};
use crate::formula::Term;
use crate::kernel::simd::vectorised;

/// A power this near 0 changes no bit of a logarithm, and a product with it could underflow.
const NO_POWER: f64 = 1e-100;

/// Each side of zero is given a harmless operand where the other applies.
impl Curve {
    pub(super) fn express<'a>(self, family: Family, cell: Term<'a>) -> Term<'a> {
        let box_cox =
            |power: f64, u: Term<'a>| if power.abs() < NO_POWER { u } else { (u * power).exp_m1() / power };
        let on_pivot_side = |size: Term<'a>| {
            let gap = size - self.pivot;
            let from = family.shift() + self.pivot;
            let is_near = gap.abs().below(from / 2.0);
            let near = (is_near.choose(gap, 0.0) / from).ln_1p();
            box_cox(self.power, is_near.choose(near, (size + family.shift()).ln() - self.pivot_log))
        };
        let mirrored = cell * self.side;
        let height = match family {
            Family::BoxCox => on_pivot_side(mirrored),
            Family::YeoJohnson => {
                let (level, slope) = self.at_zero();
                let is_beyond = mirrored.below(0.0);
                let u = -is_beyond.choose(-mirrored, 0.0).ln_1p();
                let own = on_pivot_side(is_beyond.choose(self.pivot, mirrored));
                is_beyond.choose(box_cox(self.power - 2.0, u) * slope + level, own)
            }
        };
        ((height * self.side - self.mean) / self.sd).rising_with(cell, move |value| {
            if family == Family::BoxCox && value <= 0.0 {
                return f64::NEG_INFINITY;
            }
            vectorised(
                #[inline(always)]
                || self.at(family, value),
            )
        })
    }

    pub(super) fn express_inverse<'a>(&self, family: Family, output: Term<'a>) -> Term<'a> {
        let solve = |power: f64, height: Term<'a>| {
            if power.abs() < NO_POWER {
                return height;
            }
            let product = height * power;
            product.at_most(-1.0).choose(f64::INFINITY.copysign(-power), product.ln_1p() / power)
        };
        let height = (output * self.sd + self.mean) * self.side;
        let (level, slope) = self.at_zero();
        let distance = solve(self.power, height);
        let is_near = distance.abs().below(0.5);
        let near = is_near.choose(distance, 0.0).exp_m1() * (family.shift() + self.pivot) + self.pivot;
        let moved = is_near.choose(near, (distance + self.pivot_log).exp() - family.shift());
        let own = distance.is_infinite().choose(distance, moved);
        if family == Family::BoxCox {
            return own;
        }
        let is_beyond = height.below(level);
        let u = solve(self.power - 2.0, is_beyond.choose(height - level, 0.0) / slope);
        is_beyond.choose(-(-u).exp_m1(), own) * self.side
    }
}
