//! One column of the working set.

use std::ops::Range;

use crate::kernel::vector::{dot, sum_pairs};
use crate::table::{Sparse, Table};

pub(super) struct Column {
    /// Its position in the table; `None` for the intercept or a free direction.
    pub source: Option<usize>,
    pub length: f64,
    cells: Cells,
}

enum Cells {
    Dense(Vec<f64>),
    /// It is `base` everywhere, and `height` more in some `rows`, which ascend.
    Indicator {
        base: f64,
        height: f64,
        rows: Vec<usize>,
    },
}

/// A value for each row, with their sum, which is all that an indicator needs of most of them.
#[derive(Clone, Copy)]
pub(super) struct ByRow<'a> {
    pub values: &'a [f64],
    pub total: f64,
}

impl Column {
    pub fn new(source: Option<usize>, values: Vec<f64>) -> Self {
        Self { source, length: dot(&values, &values).sqrt(), cells: Cells::Dense(values) }
    }

    /// Copies of some columns of a table, which ascend.
    pub fn copies(table: &Table, sparse: Option<&Sparse>, columns: &[usize]) -> Vec<Self> {
        let mut copies = Vec::new();
        for set in sparse.iter().flat_map(|sparse| &sparse.sets) {
            let mut rows = vec![Vec::new(); set.columns.len()];
            for (row, &level) in set.of_row.iter().enumerate() {
                rows.get_mut(level as usize).into_iter().for_each(|rows| rows.push(row));
            }
            for ((&column, &[base, present]), rows) in set.columns.iter().zip(&set.values).zip(rows) {
                let length = (base * base * (table.rows() - rows.len()) as f64
                    + present * present * rows.len() as f64)
                    .sqrt();
                let cells = Cells::Indicator { base, height: present - base, rows };
                copies.extend(columns.binary_search(&column).is_ok().then_some(Self {
                    source: Some(column),
                    length,
                    cells,
                }));
            }
        }
        let is_dense =
            |column: &usize| sparse.is_none_or(|sparse| sparse.others.binary_search(column).is_ok());
        let dense: Vec<usize> = columns.iter().copied().filter(is_dense).collect();
        copies.extend(
            table.select(&dense).map_columns(|j, values| Self::new(Some(dense[j]), std::mem::take(values))),
        );
        copies.sort_by_key(|copy| copy.source);
        copies
    }

    /// Frees its values, and returns its position, which earlier solutions still need.
    pub fn release(&mut self) -> Option<usize> {
        self.cells = Cells::Dense(Vec::new());
        self.source
    }

    pub fn is_penalised(&self) -> bool {
        self.source.is_some()
    }

    /// The number of values that it stores.
    pub fn size(&self) -> usize {
        match &self.cells {
            Cells::Dense(values) => values.len(),
            Cells::Indicator { rows, .. } => rows.len(),
        }
    }

    #[inline(always)]
    pub fn dot(&self, other: ByRow<'_>) -> f64 {
        match &self.cells {
            Cells::Dense(values) => sum_pairs(values, other.values, |a, b| a * b),
            Cells::Indicator { base, height, rows } => {
                base * other.total + height * rows.iter().map(|&row| other.values[row]).sum::<f64>()
            }
        }
    }

    /// The sum of its squares, each times its row's weight.
    #[inline(always)]
    pub fn weighted_square(&self, weights: ByRow<'_>) -> f64 {
        match &self.cells {
            Cells::Dense(values) => sum_pairs(values, weights.values, |value, weight| value * value * weight),
            Cells::Indicator { base, height, rows } => {
                let own: f64 = rows.iter().map(|&row| weights.values[row]).sum();
                base * base * (weights.total - own).max(0.0) + (base + height).powi(2) * own
            }
        }
    }

    /// Adds a multiple of it to `sums`, but for a constant, which it returns for the caller to add.
    #[inline(always)]
    #[must_use]
    pub fn add_to(&self, sums: &mut [f64], factor: f64) -> f64 {
        match &self.cells {
            Cells::Dense(values) => {
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
                0.0
            }
            Cells::Indicator { base, height, rows } => {
                rows.iter().for_each(|&row| sums[row] += factor * height);
                factor * base
            }
        }
    }

    /// Writes its values in a `span` of rows.
    pub fn read(&self, span: Range<usize>, out: &mut [f64]) {
        match &self.cells {
            Cells::Dense(values) => out.copy_from_slice(&values[span]),
            Cells::Indicator { base, height, rows } => {
                out.fill(*base);
                let within = rows[rows.partition_point(|&row| row < span.start)..]
                    .iter()
                    .take_while(|&&row| row < span.end);
                within.for_each(|row| out[row - span.start] += height);
            }
        }
    }
}
