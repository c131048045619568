//! Short columns, each sorted whole. A set's order statistics follow from the ranks of the rows that it leaves out.

use rayon::prelude::*;

use crate::kernel::Matrix;
use crate::kernel::network::{LISTS, sort_columns};
use crate::kernel::simd::vectorised;
use crate::summary::sorted::{between_ranks, sort_key};
use crate::table::Table;

/// A count or a position for each column of a strip.
type Lanes = [i16; LISTS];

pub(super) struct Ranks {
    strips: Vec<Strip>,
}

/// Columns that are sorted and searched side by side.
struct Strip {
    /// The row at each rank. Missing values come last.
    rows: Vec<Lanes>,
    /// The rank of each row.
    ranks: Vec<Lanes>,
    /// The number of rows that have a value.
    present: Lanes,
}

impl Ranks {
    /// The number of rows must fit an `i16` twice over.
    pub fn new(table: &Table) -> Self {
        let strip = |tile: &mut Matrix, number: usize| {
            table.read(0..table.rows(), number * LISTS..table.width().min((number + 1) * LISTS), tile);
            Strip::new(tile)
        };
        Self {
            strips: (0..table.width().div_ceil(LISTS))
                .into_par_iter()
                .map_init(Matrix::default, strip)
                .collect(),
        }
    }

    /// For each of some `columns` in turn, its quantiles among the `included` rows.
    pub fn quantiles(&self, table: &Table, included: &[bool], columns: &[usize], shares: &[f64]) -> Vec<f64> {
        let left_out: Vec<usize> = (0..included.len()).filter(|&row| !included[row]).collect();
        let mut quantiles = vec![f64::NAN; columns.len() * shares.len()];
        let parts = columns.par_chunks(16 * LISTS).zip(quantiles.par_chunks_mut(16 * LISTS * shares.len()));
        parts.for_each(|(columns, quantiles)| {
            // The cells lie far apart. Finding them all first lets their fetches overlap.
            let mut cells = vec![(0, 0); 2 * quantiles.len()];
            let mut done = 0;
            for columns in columns.chunk_by(|a, b| a / LISTS == b / LISTS) {
                let strip = &self.strips[columns[0] / LISTS];
                let excluded: Vec<Lanes> = left_out.iter().map(|&row| strip.ranks[row]).collect();
                let counts = vectorised(
                    #[inline(always)]
                    || included_below(&excluded, strip.present),
                );
                for (number, share) in shares.iter().enumerate() {
                    let positions = counts.map(|count| share * f64::from(count - 1));
                    let ranks = strip.select(&excluded, positions.map(|position| position.max(0.0) as i16));
                    for (at, &column) in
                        columns.iter().enumerate().filter(|&(_, column)| counts[column % LISTS] > 0)
                    {
                        let lane = column % LISTS;
                        let at = (done + at) * shares.len() + number;
                        let fraction = positions[lane] - f64::from(positions[lane] as i16);
                        let mut rows =
                            strip.rows[ranks[lane] as usize..].iter().map(|rows| rows[lane] as usize);
                        let below = rows.next().unwrap_or(0);
                        let above =
                            rows.find(|&row| included[row]).filter(|_| fraction > 0.0).unwrap_or(below);
                        (cells[2 * at], cells[2 * at + 1], quantiles[at]) =
                            ((below, column), (above, column), fraction);
                    }
                }
                done += columns.len();
            }
            for (out, pair) in quantiles
                .iter_mut()
                .zip(table.gather(&cells).chunks_exact(2))
                .filter(|(out, _)| !out.is_nan())
            {
                *out = between_ranks(*out, |rank| pair[rank]);
            }
        });
        quantiles
    }
}

/// How many of the ranks under each limit are not `excluded`.
#[inline(always)]
fn included_below(excluded: &[Lanes], limits: Lanes) -> Lanes {
    let mut counts = limits;
    for ranks in excluded {
        for lane in 0..LISTS {
            // The compiler would reorder a plain sum, and vectorise it across rows and not lanes.
            counts[lane] = counts[lane].saturating_add(-i16::from(ranks[lane] < limits[lane]));
        }
    }
    counts
}

impl Strip {
    /// Rows are sorted by single integers: the high bits of the value's key, and then the row. They stay under
    /// 2⁶², and so sort the same when their bits are read as floats.
    fn new(tile: &Matrix) -> Self {
        let height = tile.rows();
        let mask = tile.rows().next_power_of_two() as u64 - 1;
        let mut keys = vec![[0.0; LISTS]; height];
        let mut present = [0; LISTS];
        vectorised(
            #[inline(always)]
            || {
                for (row, keys) in keys.iter_mut().enumerate() {
                    for ((key, present), &value) in keys.iter_mut().zip(&mut present).zip(tile.row(row)) {
                        *key =
                            f64::from_bits(((sort_key(value) >> 2) + (1 << 61)) as u64 & !mask | row as u64);
                        *present += i16::from(!value.is_nan());
                    }
                }
            },
        );
        sort_columns(&mut keys);
        let mut rows = vec![[0; LISTS]; height];
        let mut has_alike = [false; LISTS];
        let is_alike = |a: f64, b: f64| (a.to_bits() ^ b.to_bits()) & !mask == 0;
        vectorised(
            #[inline(always)]
            || {
                for (rows, keys) in rows.iter_mut().zip(&keys) {
                    *rows = std::array::from_fn(|lane| (keys[lane].to_bits() & mask) as i16);
                }
                for pair in keys.windows(2) {
                    has_alike =
                        std::array::from_fn(|lane| has_alike[lane] | is_alike(pair[0][lane], pair[1][lane]));
                }
            },
        );
        // The high bits could not tell these apart.
        for lane in (0..tile.columns()).filter(|&lane| has_alike[lane]) {
            let mut column: Vec<(f64, i16)> =
                keys.iter().zip(&rows).map(|(keys, rows)| (keys[lane], rows[lane])).collect();
            for alike in column.chunk_by_mut(|a, b| is_alike(a.0, b.0)) {
                alike.sort_unstable_by_key(|&(_, row)| sort_key(tile[(row as usize, lane)]));
            }
            rows.iter_mut().zip(column).for_each(|(rows, (_, row))| rows[lane] = row);
        }
        let mut ranks = vec![[0; LISTS]; height];
        for (rows, rank) in rows.iter().zip(0..) {
            (0..LISTS).for_each(|lane| ranks[rows[lane] as usize][lane] = rank);
        }
        Self { rows, ranks, present }
    }

    /// The rank among all rows of the one that has the `wanted` rank among those not `excluded`, by bisection.
    fn select(&self, excluded: &[Lanes], wanted: Lanes) -> Lanes {
        vectorised(
            #[inline(always)]
            || {
                let mut found = [0; LISTS];
                for bit in (0..self.rows.len().next_power_of_two().ilog2()).rev() {
                    let trial = std::array::from_fn(|lane| found[lane] | 1 << bit);
                    let counts = included_below(excluded, trial);
                    found = std::array::from_fn(|lane| {
                        if counts[lane] <= wanted[lane] { trial[lane] } else { found[lane] }
                    });
                }
                found
            },
        )
    }
}
