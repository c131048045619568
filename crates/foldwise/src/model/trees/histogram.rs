//! Growing one tree on binned columns, always splitting the leaf that gains the most.
//!
//! Only the smaller child's rows are tallied; the larger child's histogram is its parent's less that.

use std::ops::Range;

use rayon::prelude::*;

use super::Limits;
use super::cut::{Cut, SUMS, SplitLimits, TIE, WEIGHT, partition};
use super::ensemble::Growth;
use super::levels::Levels;
use crate::kernel::simd::vectorised;
use crate::kernel::vector::add_scaled;
use crate::rounding::Tolerance;
use crate::table::Table;

/// Columns that are tallied together: their sums do not wait on each other, and all fit in cache.
const STRIP: usize = 8;
/// Under this many cells, a node is not worth sharing among threads.
const PARALLEL_CELLS: usize = 1 << 16;

/// A count, a curvature and a negative gradient, padded so that one instruction adds them all.
pub(super) type Tally = [f64; 4];

struct Strip {
    /// The last strip can have fewer than the others.
    columns: usize,
    /// Each row's bin in each column.
    bins: Vec<[u8; STRIP]>,
    /// Where each column's bins start in the strip's histogram, and then where they end.
    starts: [usize; STRIP + 1],
}

/// The training rows in bins.
pub(super) struct Binned {
    strips: Vec<Strip>,
    /// For each column, the largest training value in each bin. The bin after those is for missing values.
    tops: Vec<Vec<f64>>,
}

/// Each strip's histogram, where it is small enough beside the rows to be worth keeping.
type Histograms = Vec<Option<Vec<Tally>>>;

struct Leaf {
    node: usize,
    span: Range<usize>,
    depth: usize,
    total: Tally,
    /// The best cut and its gain, if it gains anything.
    cut: Option<(Cut, f64)>,
    histograms: Histograms,
}

pub(super) struct Grower<'a> {
    pub binned: &'a Binned,
    pub limits: Limits,
    pub split_limits: SplitLimits,
    pub leaves: usize,
}

impl Binned {
    /// `bins` is at most 255.
    pub fn new(table: &Table, bins: usize, tolerance: Tolerance) -> Self {
        let (by_column, tops): (Vec<Vec<u8>>, Vec<Vec<f64>>) = table
            .map_columns(|_, values| {
                let Levels { of_row, tops, .. } = Levels::new(values, bins, tolerance);
                (of_row.iter().map(|&level| level as u8).collect(), tops)
            })
            .into_iter()
            .unzip();
        let strip = |(columns, tops): (&[Vec<u8>], &[Vec<f64>])| {
            let mut starts = [0; STRIP + 1];
            (0..STRIP).for_each(|j| starts[j + 1] = starts[j] + tops.get(j).map_or(0, Vec::len) + 1);
            let row = |row: usize| std::array::from_fn(|j| columns.get(j).map_or(0, |column| column[row]));
            Strip { columns: columns.len(), bins: (0..table.rows()).map(row).collect(), starts }
        };
        Self { strips: by_column.par_chunks(STRIP).zip(tops.par_chunks(STRIP)).map(strip).collect(), tops }
    }
}

impl Strip {
    fn histogram(&self, rows: &[u32], tallies: &[Tally]) -> Vec<Tally> {
        let mut histogram = vec![Tally::default(); self.starts[STRIP]];
        vectorised(
            #[inline(always)]
            || match self.columns {
                1 | 2 => self.tally::<2>(rows, tallies, &mut histogram),
                3 | 4 => self.tally::<4>(rows, tallies, &mut histogram),
                _ => self.tally::<STRIP>(rows, tallies, &mut histogram),
            },
        );
        histogram
    }

    /// Adds the rows to the histograms of the first `N` columns.
    #[inline(always)]
    fn tally<const N: usize>(&self, rows: &[u32], tallies: &[Tally], histogram: &mut [Tally]) {
        const RUN: usize = 256;
        let starts = self.starts;
        let mut bins = [[0; STRIP]; RUN];
        for (rows, tallies) in rows.chunks(RUN).zip(tallies.chunks(RUN)) {
            // In a loop of their own, the fetches of scattered rows overlap.
            bins.iter_mut().zip(rows).for_each(|(bins, &row)| *bins = self.bins[row as usize]);
            for (bins, &tally) in bins.iter().zip(tallies) {
                for column in 0..N {
                    let bin = &mut histogram[starts[column] + usize::from(bins[column])];
                    *bin = plus(*bin, tally);
                }
            }
        }
    }
}

fn gather(tallies: &[Tally], rows: &[u32]) -> Vec<Tally> {
    rows.iter().map(|&row| tallies[row as usize]).collect()
}

#[inline(always)]
fn plus(a: Tally, b: Tally) -> Tally {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]]
}

impl Grower<'_> {
    /// Grows a tree on each row's tally. `settle` is given each leaf's rows and Newton step, and
    /// returns its value.
    pub fn grow(&self, tallies: &[Tally], mut settle: impl FnMut(&[u32], f64) -> f64) -> Growth {
        let (mut rows, mut spare): (Vec<u32>, _) = ((0..tallies.len() as u32).collect(), Vec::new());
        let mut growth = Growth::new();
        let total = tallies.iter().copied().fold(Tally::default(), plus);
        let mut leaves = vec![Leaf::new(Growth::ROOT, 0..rows.len(), 0, total)];
        self.examine(&mut leaves[0], tallies, None, &rows, tallies);
        while leaves.len() < self.leaves {
            let cuts = leaves.iter().enumerate().filter_map(|(position, leaf)| Some((position, leaf.cut?)));
            let Some((position, (cut, gain))) =
                cuts.reduce(|best, next| if next.1.1 > best.1.1 { next } else { best })
            else {
                break;
            };
            let Leaf { node, span, depth, total, histograms, .. } = leaves.swap_remove(position);
            let (bins, tops) = (&self.binned.strips[cut.column / STRIP].bins, &self.binned.tops[cut.column]);
            let goes_left =
                |&row: &u32| cut.sends_left(bins[row as usize][cut.column % STRIP].into(), tops.len());
            let middle = span.start + partition(&mut rows[span.clone()], &mut spare, goes_left);
            let [left, right] = growth.split(node, &cut, tops[cut.level], gain);
            let mut sides = [(left, span.start..middle), (right, middle..span.end)];
            sides.sort_by_key(|(_, span)| span.len());
            let mut children = sides.map(|(node, span)| Leaf::new(node, span, depth + 1, total));
            let [smaller, larger] = &mut children;
            let own = gather(tallies, &rows[smaller.span.clone()]);
            smaller.total = own.iter().copied().fold(Tally::default(), plus);
            add_scaled(&mut larger.total, -1.0, &smaller.total);
            if leaves.len() + 2 < self.leaves {
                larger.histograms = histograms;
                self.examine(smaller, &own, Some(larger), &rows, tallies);
            }
            leaves.extend(children);
        }
        for Leaf { node, span, total, .. } in leaves {
            let step =
                total[SUMS] / (total[WEIGHT] + self.split_limits.penalty).max(self.split_limits.least_weight);
            growth.leaf(node, &[settle(&rows[span], step)]);
        }
        growth
    }

    /// Finds the best cut of a leaf, whose rows' tallies are `ours`, and of its larger `sibling`, which
    /// holds their parent's histograms.
    fn examine(
        &self,
        leaf: &mut Leaf,
        ours: &[Tally],
        mut sibling: Option<&mut Leaf>,
        rows: &[u32],
        tallies: &[Tally],
    ) {
        let largest = sibling.as_deref().unwrap_or(leaf);
        if !self.limits.allow_split(largest.span.len(), largest.depth) {
            return sibling.into_iter().for_each(|sibling| sibling.histograms.clear());
        }
        let strips = &self.binned.strips;
        let parents = sibling
            .as_mut()
            .map_or(vec![None; strips.len()], |sibling| std::mem::take(&mut sibling.histograms));
        let theirs = sibling
            .as_deref()
            .filter(|_| parents.iter().any(Option::is_none))
            .map(|leaf| gather(tallies, &rows[leaf.span.clone()]))
            .unwrap_or_default();

        let in_strip = |(number, parent): (usize, Option<Vec<Tally>>)| {
            let own = strips[number].histogram(&rows[leaf.span.clone()], ours);
            let other = sibling.as_deref().map(|sibling| {
                let Some(mut rest) = parent else {
                    return self.search(
                        sibling,
                        number,
                        strips[number].histogram(&rows[sibling.span.clone()], &theirs),
                    );
                };
                add_scaled(rest.as_flattened_mut(), -1.0, own.as_flattened());
                self.search(sibling, number, rest)
            });
            (self.search(leaf, number, own), other.unwrap_or_default())
        };
        let strips_a_task = PARALLEL_CELLS / (STRIP * (ours.len() + 512)) + 1;
        let found: Vec<_> =
            parents.into_par_iter().enumerate().with_min_len(strips_a_task).map(in_strip).collect();
        let (own, other) = found.into_iter().unzip();
        leaf.adopt(own, self.split_limits);
        sibling.into_iter().zip([other]).for_each(|(sibling, other)| sibling.adopt(other, self.split_limits));
    }

    /// A leaf's best cut in one strip, and the histogram if it is to be kept.
    fn search(&self, leaf: &Leaf, number: usize, histogram: Vec<Tally>) -> (Option<Cut>, Option<Vec<Tally>>) {
        if !self.limits.allow_split(leaf.span.len(), leaf.depth) {
            return (None, None);
        }
        let starts = self.binned.strips[number].starts.windows(2);
        let columns = (number * STRIP..self.binned.tops.len()).zip(starts);
        let columns: Vec<_> = columns.map(|(column, ends)| (column, &histogram[ends[0]..ends[1]])).collect();
        let best = self.split_limits.best_of_binned(&columns, &leaf.total);
        (best, (leaf.span.len() * STRIP > 2 * histogram.len()).then_some(histogram))
    }
}

impl Leaf {
    fn new(node: usize, span: Range<usize>, depth: usize, total: Tally) -> Self {
        Self { node, span, depth, total, cut: None, histograms: Vec::new() }
    }

    fn adopt(&mut self, by_strip: Vec<(Option<Cut>, Option<Vec<Tally>>)>, split_limits: SplitLimits) {
        let cuts = by_strip.iter().filter_map(|(cut, _)| *cut);
        let best = cuts.reduce(|best, next| if next.score > best.score * (1.0 + TIE) { next } else { best });
        let own = split_limits.score(&self.total);
        self.cut = best.filter(|cut| cut.score > own * (1.0 + TIE)).map(|cut| (cut, cut.score - own));
        self.histograms = by_strip.into_iter().map(|(_, histogram)| histogram).collect();
    }
}
