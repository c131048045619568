//! Each value's place among the training values.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use statrs::function::erf::erfc_inv;

use super::constant::{CONSTANT, Constant, varying};
use super::rewrite::{self, Rewrite};
use super::{About, Inverse, Plan, Refusal, Step, Traits};
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Draft, Term, flat};
use crate::learned::{Learned, Lists};
use crate::rounding::Tolerance;
use crate::summary::{at_rank, even_quantiles, sort};
use crate::table::Columns;
use crate::training::{Summaries, Training};
use crate::{Error, Result};

pub(super) const QUANTILE: Entry<dyn Step> = Entry {
    name: "quantile",
    summary: "Replace each value by its rank among the training values",
    phrase: "a quantile transformation to a {output} distribution",
    explanation: About {
        formula: "Of n training values, each gets u = mid-rank / (n − 1), with ranks from 0. Between two of \
            them, u is linear from the lower one's last rank to the upper one's first. Outside them all \
            it is 0 or 1. `output=normal` gives Φ⁻¹((u (n − 1) + 0.5) / n). scikit-learn differs: it \
            subsamples long columns, and sends the ends of a normal output to ±5.2 whatever n is.",
        learns: "`count`, and each `knot`: the sorted training values, or that many exact quantiles if there \
            are more rows than `knots`.",
        shape: "Replaced, by a uniform or a normal one. Only the order survives.",
        outliers: "They lose all their distance, and so does any new value beyond the training range.",
        choose: "For shapes that no power mends, with a few hundred rows or more.",
    },
    settings: &[
        Setting::new("output", "uniform", Kind::Word(&["uniform", "normal"]), "the shape to give"),
        Setting::new("knots", "1000", Kind::Count(2, u32::MAX), "the most values to keep of each column"),
        CONSTANT,
    ],
    build: |settings| {
        let (normal, knots) = (settings.word("output") == "normal", settings.number("knots") as usize);
        Ok(Arc::new(Quantile {
            normal,
            knots,
            constant: Constant::new(settings),
            tolerance: settings.rules.tolerance(),
        }))
    },
};

/// Lets the ends come back through the rounding of later steps.
const END_SLACK: f64 = 1e-9;

struct Quantile {
    normal: bool,
    knots: usize,
    constant: Constant,
    tolerance: Tolerance,
}

impl Step for Quantile {
    fn traits(&self) -> Traits {
        Traits { inverse: Inverse::Increasing, ..Traits::LEARNED }
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let training = &training.summarised();
        let (table, moments) = (training.table(), training.moments());
        let _memory = table.reserve(2 * self.knots.min(table.rows()), table.width())?;
        let knots = table.map_columns(|j, values| match moments.is_constant(j) {
            true => Vec::new(),
            false => {
                sort(values);
                self.tolerance.level(values, |value| value);
                even_quantiles(values, self.knots.min(moments.count[j] as usize) - 1)
            }
        });
        self.constant.settle(
            Learned::default().each("count", moments.count.clone()).lists("knot", &knots),
            &Summaries::of(training.clone()),
        )
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let (chosen, counts) = (varying(learned, columns.len()), learned.per_column("count")?);
        let counts: Vec<f64> = chosen.iter().map(|&column| counts[column]).collect();
        if !counts.iter().all(|count| (2.0..1e15).contains(count)) {
            return Err(Error::new("a column has no count"));
        }
        let ranks = Ranks {
            knots: learned.ascending("knot", &chosen, 2)?,
            counts,
            normal: self.normal,
            tolerance: self.tolerance,
        };
        Ok(Plan {
            maps: self.constant.maps(learned),
            ..Plan::deriving(rewrite::some(ranks, columns, &chosen))
        })
    }
}

struct Ranks {
    knots: Lists,
    counts: Vec<f64>,
    normal: bool,
    tolerance: Tolerance,
}

/// The rank jumps at a repeated knot, so a value this near to the one at `at` counts as equal to it.
fn margin(knots: &[f64], at: usize, tolerance: Tolerance) -> f64 {
    let is_repeated = knots.get(at + 1) == Some(&knots[at]) || (at > 0 && knots[at - 1] == knots[at]);
    let (least, greatest) = (knots[0], knots[knots.len() - 1]);
    match knots[at] {
        _ if !is_repeated => 0.0,
        0.0 => tolerance.around_zero(least, greatest) / 2.0,
        knot => tolerance.around(knot, greatest - least) / 2.0,
    }
}

/// The rank of `value` among ascending `knots`, from 0.
fn rank(knots: &[f64], value: f64, tolerance: Tolerance) -> f64 {
    let mut below = knots.partition_point(|&knot| knot < value);
    if below > 0 && value <= knots[below - 1] + margin(knots, below - 1, tolerance) {
        below = knots.partition_point(|&knot| knot < knots[below - 1]);
    }
    match knots.get(below) {
        Some(&tied) if tied - margin(knots, below, tolerance) <= value => {
            below as f64 + (knots[below..].partition_point(|&knot| knot == tied) - 1) as f64 / 2.0
        }
        Some(_) if below == 0 => 0.0,
        Some(&above) => {
            // Halves, so that no difference overflows.
            let under = knots[below - 1] / 2.0;
            (below - 1) as f64 + ((value / 2.0 - under) / (above / 2.0 - under)).min(1.0)
        }
        None => (below - 1) as f64,
    }
}

/// [`rank`] as a formula, unless the gap between two knots overflows.
fn express_rank<'a>(knots: &[f64], cell: Term<'a>, tolerance: Tolerance) -> Option<Term<'a>> {
    let (mut cuts, mut lines, mut below) =
        (vec![(knots[0] - margin(knots, 0, tolerance), true)], vec![flat(0.0)], 0);
    for tied in knots.chunk_by(|a, b| a == b) {
        let (knot, last) = (tied[0], (below + tied.len() - 1) as f64);
        // A line to a very near knot is too steep for a value that another runtime has rounded.
        let is_crowded = knots.get(below + tied.len()).is_some_and(|next| next - knot < 1e-6 * knot.abs());
        if tied.len() > 1 || is_crowded {
            cell.require_comparable();
            cuts.push((knot + margin(knots, below, tolerance), false));
            lines.push(flat(last.midpoint(below as f64)));
        }
        below += tied.len();
        let Some(&next) = knots.get(below) else { break };
        cuts.push((next - margin(knots, below, tolerance), true));
        lines.push([last, knot, Some(next - knot).filter(|gap| gap.is_finite())?]);
    }
    lines.push(flat((below - 1) as f64));
    Some(cell.pieces(&cuts, lines))
}

impl Rewrite for Ranks {
    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        for (at, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| !cell.is_nan()) {
            let (knots, count) = (self.knots.get(at), self.counts[at]);
            let share = rank(knots, *cell, self.tolerance) / (knots.len() - 1) as f64;
            *cell = if self.normal {
                0.0 - SQRT_2 * erfc_inv(2.0 * (share * (count - 1.0) + 0.5) / count)
            } else {
                share
            };
        }
        Ok(())
    }

    fn undo(&self, at: usize, value: f64) -> f64 {
        let (knots, count) = (self.knots.get(at), self.counts[at]);
        let share = if self.normal {
            (libm::erfc(-value / SQRT_2) / 2.0 * count - 0.5) / (count - 1.0)
        } else {
            value
        };
        if !(-END_SLACK..=1.0 + END_SLACK).contains(&share) {
            return f64::INFINITY.copysign(share);
        }
        at_rank(knots, share.clamp(0.0, 1.0) * (knots.len() - 1) as f64)
    }

    /// Neither ONNX nor SQL has the normal distribution in double precision.
    fn express<'a>(&self, _: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let each = |(at, &cell): (usize, &Term<'a>)| {
            let (knots, tolerance) = (self.knots.get(at).to_vec(), self.tolerance);
            let last = (knots.len() - 1) as f64;
            let share = express_rank(&knots, cell, tolerance).filter(|_| !self.normal)? / last;
            Some(share.rising_with(cell, move |value| {
                if value.is_nan() { value } else { rank(&knots, value, tolerance) / last }
            }))
        };
        cells.iter().enumerate().map(each).collect()
    }

    fn express_inverse<'a>(&self, at: usize, value: Term<'a>) -> Option<Term<'a>> {
        let knots = Some(self.knots.get(at)).filter(|_| !self.normal)?;
        let (last, slack) = ((knots.len() - 1) as f64, END_SLACK * (knots.len() - 1) as f64);
        let (mut cuts, mut lines) =
            (vec![(-slack, true), (0.0, false)], vec![flat(f64::NEG_INFINITY), flat(knots[0])]);
        for (rank, pair) in knots.windows(2).enumerate() {
            cuts.push((rank as f64 + 1.0, false));
            lines.push([pair[0], rank as f64, 1.0 / Some(pair[1] - pair[0]).filter(|gap| gap.is_finite())?]);
        }
        cuts.push((last + slack, false));
        lines.extend([flat(knots[knots.len() - 1]), flat(f64::INFINITY)]);
        Some((value * last).pieces(&cuts, lines))
    }
}
