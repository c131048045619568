//! The moments of a column's logarithms, from which the likelihood of a power transform follows as a series.

use crate::kernel::elementary::ln_ratio;
use crate::kernel::parallel::pieces;
use crate::kernel::simd::vectorised;
use crate::kernel::vector::sum_pairs;
use crate::table::Table;

/// The moments that are kept.
pub(crate) const POWERS: usize = 32;
const LANES: usize = 8;

/// Of u = ln(shift + |x|), over the values x that are present.
#[derive(Debug, Clone)]
pub(crate) struct LogSums {
    pub count: f64,
    /// A magnitude among them. Logarithms are taken relative to its own, which keeps a tight column's digits.
    pub start: f64,
    /// How far their mean lies above that.
    pub center: f64,
    /// The greatest distance from the mean.
    pub reach: f64,
    /// The sums of the powers of (u − mean) / reach, from the first on.
    pub sums: [f64; POWERS],
}

impl LogSums {
    /// It overwrites `values`.
    pub fn new(values: &mut Vec<f64>, shift: f64) -> Self {
        vectorised(
            #[inline(always)]
            || {
                if values.iter().fold(false, |any, value| any | value.is_nan()) {
                    values.retain(|value| !value.is_nan());
                }
                let count = values.len() as f64;
                let share = 1.0 / values.len() as f64;
                let start = sum_pairs(values, values, |value, _| value.abs() * share);
                let start_log = ln_ratio(shift + start, 1.0, 0.0, start - (1.0 - shift));
                for value in values.iter_mut() {
                    *value = ln_ratio(shift + value.abs(), shift + start, start_log, value.abs() - start);
                }
                let center = sum_pairs(values, values, |u, _| u) * share;
                // As integers, magnitudes keep their order, and the loop vectorises.
                let most =
                    values.iter().fold(0, |most: i64, u| most.max((u - center).abs().to_bits() as i64));
                let reach = f64::from_bits(most as u64);
                let inverse = if reach.is_normal() { 1.0 / reach } else { 0.0 };
                values.iter_mut().for_each(|u| *u = (*u - center) * inverse);
                values.resize(values.len().next_multiple_of(LANES), 0.0);
                Self { count, start, center, reach, sums: power_sums(values.as_chunks().0) }
            },
        )
    }

    /// Of each column. It runs on one thread.
    pub(super) fn of_columns(table: &Table, shift: f64) -> Vec<Self> {
        let strip = |span: std::ops::Range<usize>| {
            table.copy_columns(span).into_iter().map(move |mut values| Self::new(&mut values, shift))
        };
        pieces(0..table.width(), 16).flat_map(strip).collect()
    }
}

/// The values lie within ±1.
#[inline(always)]
fn power_sums(runs: &[[f64; LANES]]) -> [f64; POWERS] {
    /// Powers whose sums stay in registers together.
    const GROUP: usize = 4;
    /// Runs that stay in the first-level cache while each group goes over them.
    const RUNS: usize = 64;
    let mut totals = [[0.0; LANES]; POWERS];
    let mut reached = [[0.0; LANES]; RUNS];
    for runs in runs.chunks(RUNS) {
        reached[..runs.len()].fill([1.0; LANES]);
        for totals in totals.as_chunks_mut::<GROUP>().0 {
            let mut sums = [[0.0; LANES]; GROUP];
            for (run, reached) in runs.iter().zip(&mut reached) {
                // A subnormal power would be slow, and counts for nothing.
                let mut power: [f64; LANES] =
                    std::array::from_fn(|lane| if reached[lane] < 1e-30 { 0.0 } else { reached[lane] });
                for sums in &mut sums {
                    for lane in 0..LANES {
                        power[lane] *= run[lane];
                        sums[lane] += power[lane];
                    }
                }
                *reached = power;
            }
            for (totals, sums) in totals.iter_mut().zip(sums) {
                *totals = std::array::from_fn(|lane| totals[lane] + sums[lane]);
            }
        }
    }
    totals.map(|lanes| lanes.iter().sum())
}
