//! Long columns, each cut into buckets by value. Only the few buckets that hold a wanted rank are ever sorted.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::kernel::Matrix;
use crate::kernel::parallel::{map_pieces, pieces};
use crate::kernel::simd::{greater, lesser, vectorised};
use crate::summary::sorted::{between_ranks, sort_key};
use crate::table::Table;

/// Columns are read this many at a time, since they share cache lines.
const STRIP: usize = 16;
const MOST_BUCKETS: usize = 2_048;
/// The mean number of rows in a bucket, unless that would make too many.
const FILL: usize = 32;
/// The rows whose values decide where the buckets lie.
const SAMPLE: usize = 128;

pub(super) struct Buckets {
    columns: Vec<Column>,
}

struct Column {
    /// Each row's bucket. Missing values have the one after the last.
    of_row: Vec<u16>,
    counts: Vec<u32>,
    /// Each bucket's rows in ascending order of value, once they have been wanted.
    sorted: Vec<OnceLock<Vec<u32>>>,
}

/// An increasing function from values to buckets. It affects the time taken, and no result.
struct Scale {
    /// Whether it goes by a value's bits, which for positive values is much like the logarithm.
    is_by_bits: bool,
    origin: f64,
    slope: f64,
    last: f64,
}

impl Scale {
    /// It spreads the middle of a `sample` over the buckets. The tails share those at the ends.
    fn new(mut sample: Vec<f64>, buckets: usize) -> Self {
        sample.retain(|value| !value.is_nan());
        sample.sort_unstable_by(f64::total_cmp);
        let margin = sample.len() / 64;
        let [low, high] =
            [sample.get(margin), sample.iter().nth_back(margin)].map(|end| end.copied().unwrap_or(0.0));
        let mut scale = Self { is_by_bits: low > 0.0, origin: 0.0, slope: 1.0, last: buckets as f64 - 1.0 };
        scale.origin = scale.position(low);
        scale.slope = Some(scale.last / (scale.position(high) - scale.origin))
            .filter(|slope| slope.is_normal())
            .unwrap_or(1.0);
        scale
    }

    #[inline(always)]
    fn position(&self, value: f64) -> f64 {
        if self.is_by_bits { f64::from((greater(value, 0.0).to_bits() >> 32) as i32) } else { value }
    }

    #[inline(always)]
    fn bucket(&self, value: f64) -> u16 {
        // Adding this leaves the nearest whole number in the low bits.
        const ROUNDER: f64 = (1_u64 << 52) as f64;
        let bucket = lesser(greater((self.position(value) - self.origin) * self.slope, 0.0), self.last);
        (ROUNDER + if value.is_nan() { self.last + 1.0 } else { bucket }).to_bits() as u16
    }
}

impl Buckets {
    pub fn new(table: &Table) -> Self {
        let buckets = (table.rows() / FILL).clamp(1, MOST_BUCKETS);
        let sampled = table.take(&table.some_rows(SAMPLE));
        let strips = map_pieces(table.width(), STRIP, |columns| {
            let [mut tile, mut by_column] = <[Matrix; 2]>::default();
            sampled.read(0..sampled.rows(), columns.clone(), &mut tile);
            tile.transpose_into(&mut by_column);
            let scales: Vec<Scale> =
                (0..columns.len()).map(|j| Scale::new(by_column.row(j).to_vec(), buckets)).collect();
            let mut all: Vec<Vec<u16>> = scales.iter().map(|_| vec![0; table.rows()]).collect();
            for rows in pieces(0..table.rows(), 128) {
                table.read(rows.clone(), columns.clone(), &mut tile);
                tile.transpose_into(&mut by_column);
                vectorised(
                    #[inline(always)]
                    || {
                        for (j, (of_row, scale)) in all.iter_mut().zip(&scales).enumerate() {
                            for (bucket, &value) in of_row[rows.clone()].iter_mut().zip(by_column.row(j)) {
                                *bucket = scale.bucket(value);
                            }
                        }
                    },
                );
            }
            all
        });
        let column = |of_row: Vec<u16>| {
            let mut counts = vec![0; buckets + 1];
            of_row.iter().for_each(|&bucket| counts[usize::from(bucket)] += 1);
            Column { of_row, counts, sorted: vec![OnceLock::new(); buckets] }
        };
        Self { columns: strips.into_par_iter().flatten().map(column).collect() }
    }

    /// For each of some `columns` in turn, its quantiles among the `included` rows.
    pub fn quantiles(&self, table: &Table, included: &[bool], columns: &[usize], shares: &[f64]) -> Vec<f64> {
        let left_out: Vec<u32> = (0..included.len() as u32).filter(|&row| !included[row as usize]).collect();
        let of_column = |&number: &usize| {
            let column = &self.columns[number];
            let mut counts = column.counts.clone();
            left_out.iter().for_each(|&row| counts[usize::from(column.of_row[row as usize])] -= 1);
            counts.pop();
            let present: u32 = counts.iter().sum();
            let at_rank = move |mut rank: usize| {
                let mut bucket = 0;
                while rank >= counts[bucket] as usize {
                    rank -= counts[bucket] as usize;
                    bucket += 1;
                }
                let rows = column.sorted[bucket].get_or_init(|| column.sort(bucket, table, number));
                table.cell(nth_included(rows, included, rank), number)
            };
            let quantile = move |share: &f64| match present {
                0 => f64::NAN,
                _ => between_ranks(share * f64::from(present - 1), &at_rank),
            };
            shares.iter().map(quantile)
        };
        columns.par_iter().flat_map_iter(of_column).collect()
    }
}

impl Column {
    /// No parallel work may start in here: a thread that took it up could come to wait for itself.
    fn sort(&self, bucket: usize, table: &Table, column: usize) -> Vec<u32> {
        const RUN: usize = 64;
        let mut cells = Vec::with_capacity(self.counts[bucket] as usize);
        vectorised(
            #[inline(always)]
            || {
                for (number, run) in self.of_row.chunks(RUN).enumerate() {
                    if run.iter().fold(false, |any, &other| any | (other == bucket as u16)) {
                        let own = run.iter().enumerate().filter(|&(_, &other)| other == bucket as u16);
                        cells.extend(own.map(|(offset, _)| (number * RUN + offset, column)));
                    }
                }
            },
        );
        let keys = table.gather(&cells).into_iter().map(sort_key);
        let mut keyed: Vec<(i64, u32)> = keys.zip(cells.iter().map(|&(row, _)| row as u32)).collect();
        keyed.sort_unstable_by_key(|&(key, _)| key);
        keyed.iter().map(|&(_, row)| row).collect()
    }
}

/// The row that has so many included ones before it, and is included itself.
fn nth_included(rows: &[u32], included: &[bool], rank: usize) -> usize {
    let mut passed = 0;
    let mut counted = 0;
    // A stride of the rows still wanted cannot overshoot, and has no branch inside it.
    while counted <= rank {
        let stride = rank + 1 - counted;
        counted +=
            rows[passed..][..stride].iter().map(|&row| usize::from(included[row as usize])).sum::<usize>();
        passed += stride;
    }
    rows[passed - 1] as usize
}
