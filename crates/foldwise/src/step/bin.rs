//! Cutting a column into intervals.

use std::sync::Arc;

use super::constant::{CONSTANT, Constant, varying};
use super::{About, Derive, Plan, Step, Traits, Writer};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Draft, Term, flat};
use crate::learned::{Learned, Lists};
use crate::summary::{even_quantiles, sort};
use crate::table::Columns;
use crate::training::{Summaries, Training};

pub(super) const BIN: Entry<dyn Step> = Entry {
    name: "bin",
    summary: "Replace each value by the interval that it falls in",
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
        Setting::new("bins", "5", Kind::Count(2, 10_000), "the number of bins"),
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
        let cut = match settings.word("strategy") {
            "quantile" => even_quantiles,
            "uniform" => even_steps,
            _ => between_centres,
        };
        let (bins, onehot) = (settings.number("bins") as usize, settings.word("encode") == "onehot");
        Ok(Arc::new(Bin { bins, cut, onehot, constant: Constant::new(settings) }))
    },
};

const MOST_ROUNDS: usize = 300;

struct Bin {
    bins: usize,
    /// Ascending edges, from sorted values and the number of bins.
    cut: fn(&[f64], usize) -> Vec<f64>,
    onehot: bool,
    constant: Constant,
}

fn even_steps(sorted: &[f64], bins: usize) -> Vec<f64> {
    // Halves, so that the range cannot overflow.
    let (low, high) = (sorted[0] / 2.0, sorted[sorted.len() - 1] / 2.0);
    (1..bins).map(|edge| 2.0 * (low + (high - low) / bins as f64 * edge as f64)).collect()
}

/// Lloyd's method, from even steps. A centre with no values moves to the value furthest from its own.
fn between_centres(sorted: &[f64], bins: usize) -> Vec<f64> {
    let (low, high) = (sorted[0] / 2.0, sorted[sorted.len() - 1] / 2.0);
    let shares: Vec<f64> = sorted.iter().map(|value| (value / 2.0 - low) / (high - low)).collect();
    let running = shares.iter().scan(0.0, |sum, share| Some(std::mem::replace(sum, *sum + share) + share));
    let sums: Vec<f64> = [0.0].into_iter().chain(running).collect();
    let midpoints =
        |centres: &[f64]| centres.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect::<Vec<_>>();

    let mut centres: Vec<f64> = (0..bins).map(|bin| (bin as f64 + 0.5) / bins as f64).collect();
    for _ in 0..MOST_ROUNDS {
        let cuts = midpoints(&centres).into_iter().map(|edge| shares.partition_point(|&share| share < edge));
        let cuts: Vec<usize> = [0].into_iter().chain(cuts).chain([shares.len()]).collect();
        let (mut next, mut strays) = (Vec::new(), Vec::new());
        for (from, to) in cuts.windows(2).map(|pair| (pair[0], pair[1])).filter(|(from, to)| from < to) {
            let centre = (sums[to] - sums[from]) / (to - from) as f64;
            next.push(centre);
            let ends = [shares[from], shares[to - 1]].into_iter().filter(|_| shares[from] < shares[to - 1]);
            strays.extend(ends.map(|end| ((end - centre).abs(), end)));
        }
        strays.sort_by(|a, b| b.0.total_cmp(&a.0));
        next.extend(strays.iter().take(bins - next.len()).map(|(_, end)| end));
        next.sort_by(f64::total_cmp);
        if std::mem::replace(&mut centres, next) == centres {
            break;
        }
    }
    midpoints(&centres).into_iter().map(|share| 2.0 * (low + (high - low) * share)).collect()
}

impl Bin {
    fn edges(&self, sorted: &[f64]) -> Vec<f64> {
        let (min, max) = (sorted[0], sorted[sorted.len() - 1]);
        let mut edges = (self.cut)(sorted, self.bins);
        edges.retain(|&edge| min < edge && edge < max);
        edges.dedup();
        if edges.is_empty() {
            edges.push(sorted[sorted.partition_point(|&value| value <= min)]);
        }
        edges
    }
}

impl Step for Bin {
    fn traits(&self) -> Traits {
        Traits::LEARNED
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let training = &training.summarised();
        let (table, moments) = (training.table(), training.moments());
        table.afford(self.bins, table.width())?;
        let edges =
            table.map_columns(
                |j, values| if moments.is_constant(j) { Vec::new() } else { self.edges(sort(values)) },
            );
        self.constant.settle(Learned::default().lists("edge", &edges), &Summaries::of(training.clone()))
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let sources = varying(learned, columns.len());
        let (edges, mut names) = (learned.ascending("edge", &sources, 1)?, Vec::new());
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
