//! Cutting a column into intervals.

use std::sync::Arc;

use super::constant::{CONSTANT, Constant, varying};
use super::{About, Derive, Plan, Step, Traits, Writer};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting, Simpler};
use crate::formula::{Draft, Term, flat};
use crate::learned::{Learned, Lists, Scope};
use crate::rounding::Tolerance;
use crate::summary::{even_quantiles, sort};
use crate::table::Columns;
use crate::training::{Summaries, Training};

pub(super) const BIN: Entry<dyn Step> = Entry {
    name: "bin",
    summary: "Replace each value by the interval that it falls in",
    phrase: "division into {bins} bins",
    explanation: About {
        formula: "The number of edges at or below x, so bins are closed on the left and numbered from 0, and \
            the outer ones are open. `encode=onehot` gives a column `COLUMN=BIN` for each. Edges that \
            equal each other or an end of the training range merge. If none is left, the second lowest \
            training value is the edge.",
        learns: "Each inner `edge`: training quantiles, even steps over the training range, or the midpoints \
            between k-means centres.",
        shape: "Replaced by a few steps.",
        outliers: "They fall in an outer bin. Under `uniform` or `kmeans`, one can crowd all the rest into a \
            single bin.",
        choose: "With `encode=onehot`, to let a linear model follow a curve. It discards detail.",
    },
    settings: &[
        Setting::new("bins", "5", Kind::Count(2, 10_000), "the number of bins").simpler(Simpler::Smaller),
        Setting::new(
            "strategy",
            "quantile",
            Kind::Word(&["quantile", "uniform", "kmeans"]),
            "where the edges go",
        ),
        Setting::new(
            "encode",
            "ordinal",
            Kind::Word(&["ordinal", "onehot"]),
            "the bin's number, or a column for each",
        ),
        CONSTANT,
    ],
    build: |settings| {
        let cut: Cut = match settings.word("strategy") {
            "quantile" => |sorted: &[f64], bins, _| even_quantiles(sorted, bins),
            "uniform" => |sorted: &[f64], bins, _| even_steps(sorted, bins),
            _ => {
                |sorted: &[f64], bins, tolerance: Tolerance| between_centres(sorted, bins, tolerance.tight())
            }
        };
        let (bins, onehot) = (settings.number("bins") as usize, settings.word("encode") == "onehot");
        Ok(Arc::new(Bin {
            bins,
            cut,
            onehot,
            constant: Constant::new(settings),
            tolerance: settings.rules.tolerance(),
        }))
    },
};

const MOST_ROUNDS: usize = 300;

/// Ascending edges, from sorted values and the number of bins.
type Cut = fn(&[f64], usize, Tolerance) -> Vec<f64>;

struct Bin {
    bins: usize,
    cut: Cut,
    tolerance: Tolerance,
    onehot: bool,
    constant: Constant,
}

fn even_steps(sorted: &[f64], bins: usize) -> Vec<f64> {
    // Halves, so that the range cannot overflow.
    let (low, high) = (sorted[0] / 2.0, sorted[sorted.len() - 1] / 2.0);
    (1..bins).map(|edge| 2.0 * (low + (high - low) / bins as f64 * edge as f64)).collect()
}

/// Lloyd's method, from even steps. A centre with no values moves to the value furthest from its own.
fn between_centres(sorted: &[f64], bins: usize, tolerance: Tolerance) -> Vec<f64> {
    let (low, high) = (sorted[0] / 2.0, sorted[sorted.len() - 1] / 2.0);
    let shares: Vec<f64> = sorted.iter().map(|value| (value / 2.0 - low) / (high - low)).collect();
    let running = shares.iter().scan(0.0, |sum, share| Some(std::mem::replace(sum, *sum + share) + share));
    let sums: Vec<f64> = [0.0].into_iter().chain(running).collect();
    let midpoints =
        |centres: &[f64]| centres.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect::<Vec<_>>();

    let mut centres: Vec<f64> = (0..bins).map(|bin| (bin as f64 + 0.5) / bins as f64).collect();
    for _ in 0..MOST_ROUNDS {
        let below = |edge: f64| shares.partition_point(|&share| share < edge - tolerance.of(1.0));
        let cuts = midpoints(&centres).into_iter().map(below);
        let cuts: Vec<usize> = [0].into_iter().chain(cuts).chain([shares.len()]).collect();
        let (mut next, mut strays) = (Vec::new(), Vec::new());
        for (from, to) in cuts.windows(2).map(|pair| (pair[0], pair[1])).filter(|(from, to)| from < to) {
            let centre = (sums[to] - sums[from]) / (to - from) as f64;
            next.push(centre);
            let ends = [shares[from], shares[to - 1]].into_iter().filter(|_| shares[from] < shares[to - 1]);
            strays.extend(ends.map(|end| ((end - centre).abs(), end)));
        }
        while next.len() < bins && !strays.is_empty() {
            let distances: Vec<f64> = strays.iter().map(|(distance, _)| *distance).collect();
            next.push(strays.remove(tolerance.first_largest(&distances, 1.0)).1);
        }
        next.sort_by(f64::total_cmp);
        if std::mem::replace(&mut centres, next) == centres {
            break;
        }
    }
    midpoints(&centres).into_iter().map(|share| 2.0 * (low + (high - low) * share)).collect()
}

impl Bin {
    /// The edges, and their margins.
    fn edges(&self, values: &mut Vec<f64>) -> (Vec<f64>, Vec<f64>) {
        sort(values);
        self.tolerance.level(values, |value| value);
        let sorted = &values[..];
        let (min, max) = (sorted[0], sorted[sorted.len() - 1]);
        let mut edges = (self.cut)(sorted, self.bins, self.tolerance);
        edges.retain(|&edge| min < edge && edge < max);
        edges.dedup();
        if edges.is_empty() {
            edges.push(sorted[sorted.partition_point(|&value| value <= min)]);
        }
        let margins = edges.iter().map(|&edge| self.margin(edge, sorted)).collect();
        (edges, margins)
    }

    /// How far below an edge a value still counts as on it. It goes by the training values on each side, which
    /// no outlier further off can move.
    fn margin(&self, edge: f64, sorted: &[f64]) -> f64 {
        let above = sorted.partition_point(|&value| value < edge);
        let (gap, range) = (sorted[above] - sorted[above - 1], sorted[sorted.len() - 1] - sorted[0]);
        self.tolerance.around(gap.max(edge.abs()), range)
    }
}

impl Step for Bin {
    fn traits(&self) -> Traits {
        Traits::LEARNED
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let training = &training.summarised();
        let (table, moments) = (training.table(), training.moments());
        let _memory = table.reserve(self.bins, table.width())?;
        let of_column = |j: usize, values: &mut Vec<f64>| {
            if moments.is_constant(j) { Default::default() } else { self.edges(values) }
        };
        let (edges, margins): (Vec<Vec<f64>>, Vec<Vec<f64>>) =
            table.map_columns(of_column).into_iter().unzip();
        // The margins are laid out as the edges are, but are not listed.
        let length = edges.iter().map(Vec::len).max().unwrap_or(0);
        let padded = |margins: Vec<f64>| margins.into_iter().chain(std::iter::repeat(0.0)).take(length);
        let margins: Vec<f64> = margins.into_iter().flat_map(padded).collect();
        let learned = Learned::default().lists("edge", &edges).with("margin", None, Scope::Bulk, margins);
        self.constant.settle(learned, &Summaries::of(training.clone()))
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let sources = varying(learned, columns.len());
        let (edges, mut names) = (lowered(learned).ascending("edge", &sources, 1)?, Vec::new());
        for (at, &source) in sources.iter().enumerate() {
            let field = &columns[source];
            match self.onehot {
                true => names.extend(
                    (0..=edges.get(at).len()).map(|bin| (source, format!("{}={bin}", field.name()).into())),
                ),
                false => names.push((source, field.shared_name())),
            }
        }
        let bins = Bins { sources, edges, names, onehot: self.onehot };
        Ok(Plan { maps: self.constant.maps(learned), ..Plan::deriving(bins) })
    }
}

/// What was learned, with each edge less its margin. Format 1 has no margins.
fn lowered(learned: &Learned) -> Learned {
    let mut lowered = learned.clone();
    if let Ok(margins) = learned.find("margin", None, Scope::Bulk)
        && let Some(edges) = lowered.parameters.iter_mut().find(|record| record.name == "edge")
    {
        Arc::make_mut(&mut edges.values)
            .iter_mut()
            .zip(margins.iter())
            .for_each(|(edge, margin)| *edge -= margin);
    }
    lowered
}

struct Bins {
    sources: Vec<usize>,
    edges: Lists,
    names: Vec<(usize, Arc<str>)>,
    onehot: bool,
}

impl Derive for Bins {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.names
    }

    fn writer(&self, _: &Columns) -> Writer<'_> {
        Box::new(|row, out| {
            let mut out = out.iter_mut();
            for (at, &source) in self.sources.iter().enumerate() {
                let (edges, cell) = (self.edges.get(at), row[source]);
                let bin = edges.partition_point(|&edge| edge <= cell);
                for (number, out) in
                    out.by_ref().take(if self.onehot { edges.len() + 1 } else { 1 }).enumerate()
                {
                    let value = if self.onehot { f64::from(number == bin) } else { bin as f64 };
                    *out = if cell.is_nan() { cell } else { value };
                }
            }
            Ok(())
        })
    }

    fn express<'a>(&self, _: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let mut columns = Vec::new();
        for (at, &source) in self.sources.iter().enumerate() {
            let cuts: Vec<_> = self.edges.get(at).iter().map(|&edge| (edge, true)).collect();
            let numbers = || (0..=cuts.len()).map(|number| number as f64);
            cells[source].require_comparable();
            let bin = cells[source].pieces(&cuts, numbers().map(flat).collect());
            match self.onehot {
                true => {
                    columns.extend(numbers().map(|number| bin.equals(number).indicator().missing_with(bin)))
                }
                false => columns.push(bin),
            }
        }
        Some(columns)
    }
}
