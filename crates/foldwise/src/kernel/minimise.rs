//! The minimum of a function of one number, without derivatives.

const GOLDEN: f64 = 0.381_966_011_250_105_1;
const MOST_STEPS: usize = 500;

/// A local minimum within `bounds`, to about `tolerance`, by Brent's mix of parabolas and golden sections.
pub fn brent(function: impl Fn(f64) -> f64, [mut low, mut high]: [f64; 2], tolerance: f64) -> f64 {
    let start = low + GOLDEN * (high - low);
    // The three best points so far with their values, the best first.
    let mut best = [(start, function(start)); 3];
    let mut step = 0.0_f64;
    let mut earlier_step = 0.0_f64;
    for _ in 0..MOST_STEPS {
        let [(x, at_x), (w, at_w), (v, at_v)] = best;
        let middle = low.midpoint(high);
        let least = f64::EPSILON.sqrt() * x.abs() + tolerance / 3.0;
        if (x - middle).abs() <= 2.0 * least - (high - low) / 2.0 {
            break;
        }
        let r = (x - w) * (at_x - at_v);
        let q = (x - v) * (at_x - at_w);
        let to_vertex = ((x - w) * r - (x - v) * q) / (2.0 * (q - r));
        let vertex = x + to_vertex;
        let is_converging = earlier_step.abs() > least && to_vertex.abs() < earlier_step.abs() / 2.0;
        if is_converging && low < vertex && vertex < high {
            let is_at_end = (vertex - low).min(high - vertex) < 2.0 * least;
            earlier_step = step;
            step = if is_at_end { least.copysign(middle - x) } else { to_vertex };
        } else {
            earlier_step = if x >= middle { low - x } else { high - x };
            step = GOLDEN * earlier_step;
        }
        let next = x + step.abs().max(least).copysign(step);
        let tried = (next, function(next));
        if tried.1 <= at_x {
            *(if next >= x { &mut low } else { &mut high }) = x;
            best = [tried, best[0], best[1]];
            continue;
        }
        *(if next < x { &mut low } else { &mut high }) = next;
        if tried.1 <= at_w || w == x {
            best = [best[0], tried, best[1]];
        } else if tried.1 <= at_v || v == x || v == w {
            best[2] = tried;
        }
    }
    best[0].0
}

#[cfg(test)]
mod tests {
    use super::brent;

    #[test]
    fn it_finds_a_smooth_minimum_a_corner_and_an_end() {
        assert!((brent(|x| x.exp() - 2.0 * x, [-4.0, 6.0], 1e-8) - 2_f64.ln()).abs() < 1e-7);
        assert!((brent(|x| (x - 0.3).abs(), [-4.0, 6.0], 1e-8) - 0.3).abs() < 1e-7);
        assert!((brent(|x| x, [-4.0, 6.0], 1e-8) + 4.0).abs() < 1e-6);
    }
}
