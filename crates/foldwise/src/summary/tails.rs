//! The two most extreme values at each end of a column: its range with any one row left out.

use serde::{Deserialize, Serialize};

use super::{Summary, chained};
use crate::kernel::simd::{greater, lesser, vectorised};
use crate::table::Tile;

/// The top of each column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tail {
    pub first: Vec<f64>,
    /// Equal to `first` on a tie; −∞ if there is no second value.
    pub second: Vec<f64>,
    /// The row that holds `first`, as a float so that it vectorises with the rest.
    pub row: Vec<f64>,
}

/// Both ends of each column. `low` is the top of the negated values.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tails {
    pub low: Tail,
    pub high: Tail,
}

impl Tail {
    fn of_tile(tile: &Tile<'_>, rows: &[usize], sign: f64) -> Self {
        let width = tile.width;
        let [mut first, mut second, mut holder] = std::array::from_fn(|_| vec![f64::NEG_INFINITY; width]);
        vectorised(
            #[inline(always)]
            || {
                let (first, second, holder) =
                    (&mut first[..width], &mut second[..width], &mut holder[..width]);
                for (position, &row) in rows.iter().enumerate() {
                    let cells = &tile.rows[position][..width];
                    tile.fetch_ahead(position..position + 1);
                    for j in 0..width {
                        let value = greater(cells[j] * sign, f64::NEG_INFINITY);
                        holder[j] = if value > first[j] { row as f64 } else { holder[j] };
                        second[j] = greater(lesser(value, first[j]), second[j]);
                        first[j] = greater(value, first[j]);
                    }
                }
            },
        );
        Self { first, second, row: holder }
    }

    fn merge(&mut self, other: &Self) {
        for j in 0..self.first.len() {
            let (ours, theirs) = (self.first[j], other.first[j]);
            self.row[j] = if theirs > ours { other.row[j] } else { self.row[j] };
            self.second[j] = greater(lesser(ours, theirs), greater(self.second[j], other.second[j]));
            self.first[j] = greater(theirs, ours);
        }
    }

    fn joined<'a>(strips: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            first: chained(strips.clone(), |strip| &strip.first),
            second: chained(strips.clone(), |strip| &strip.second),
            row: chained(strips, |strip| &strip.row),
        }
    }
}

impl Summary for Tails {
    fn of_tile(tile: &Tile<'_>, rows: &[usize]) -> Self {
        Self { low: Tail::of_tile(tile, rows, -1.0), high: Tail::of_tile(tile, rows, 1.0) }
    }

    fn merge(&mut self, other: &Self) {
        self.low.merge(&other.low);
        self.high.merge(&other.high);
    }

    fn joined<'a>(strips: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            low: Tail::joined(strips.clone().map(|strip| &strip.low)),
            high: Tail::joined(strips.map(|strip| &strip.high)),
        }
    }
}
