//! Filling a gap from the nearest training rows that have the value.

use std::sync::Arc;

use super::indicators::{Indicators, unmark};
use crate::kernel::simd::vectorised;
use crate::kernel::vector::{sum_pairs, unit_of};
use crate::learned::{Learned, Scope};
use crate::rounding::Tolerance;
use crate::step::{Derive, Made, Writer};
use crate::summary::ascending;
use crate::table::{Column, Columns, Table, Values};
use crate::words::{counted, thousands};
use crate::{Error, Result};

const CELLS: &str = "cells";
/// Every training row may be compared with every other. This many comparisons of cells take some minutes.
const MOST_WORK: f64 = 1e12;
/// Putting one distance in order costs about as much as comparing this many cells.
const SORTING_COST: f64 = 200.0;

/// Adds the training rows to what was learned.
pub(super) fn with_rows(learned: Learned, table: &Table) -> Result<Learned> {
    if (table.rows() as f64).powi(2) * (table.width() as f64 + SORTING_COST) > MOST_WORK {
        let size = format!("{} by {}", counted(table.rows(), "row"), thousands(table.width()));
        return Err(Error::new(format!(
            "{size} are past the limit for strategy=knn, which compares every pair of rows"
        ))
        .cure("use strategy=median, or fewer rows"));
    }
    let _memory = table.reserve(table.rows(), table.width())?;
    Ok(learned.with(CELLS, None, Scope::Bulk, table.to_matrix()?.into_cells()))
}

pub(super) struct Neighbours {
    columns: Vec<(usize, Arc<str>)>,
    is_indicator: Vec<bool>,
    /// The training rows, one after another.
    cells: Values,
    /// For a row that has no column in common with any row that has the value.
    means: Values,
    k: usize,
    /// The reciprocal of a unit in which no square overflows.
    per_unit: f64,
    tolerance: Tolerance,
}

impl Neighbours {
    pub fn new(
        learned: &Learned,
        columns: &Columns,
        marked: Indicators,
        k: usize,
        tolerance: Tolerance,
    ) -> Result<Self> {
        let cells = learned.find(CELLS, None, Scope::Bulk)?.clone();
        let means = learned.per_column("fill")?.clone();
        if !cells.len().is_multiple_of(columns.len()) {
            return Err(Error::new("the training rows do not fit the columns"));
        }
        let filled =
            (0..columns.len()).filter(|&at| !means[at].is_nan()).map(|at| (at, columns[at].shared_name()));
        let mut all: Vec<_> =
            filled.map(|new| (new, false)).chain(marked.0.into_iter().map(|new| (new, true))).collect();
        all.sort_by_key(|((source, _), _)| *source);
        let (columns, is_indicator) = all.into_iter().unzip();
        Ok(Self { columns, is_indicator, per_unit: 1.0 / unit_of(&cells), cells, means, k, tolerance })
    }

    /// The training rows that have a column in common with `row`, by their mean squared difference from it.
    fn nearest_first(&self, row: &[f64]) -> Vec<&[f64]> {
        let others: Vec<&[f64]> = self.cells.chunks_exact(row.len()).collect();
        let mut distances = vec![0.0; others.len()];
        vectorised(
            #[inline(always)]
            || {
                for (distance, other) in distances.iter_mut().zip(&others) {
                    let squares = sum_pairs(row, other, |a, b| {
                        let gap = a * self.per_unit - b * self.per_unit;
                        if gap.is_nan() { 0.0 } else { gap * gap }
                    });
                    *distance =
                        squares / sum_pairs(row, other, |a, b| if (a - b).is_nan() { 0.0 } else { 1.0 });
                }
            },
        );
        let mut order = ascending(&distances, self.tolerance);
        order.chunk_by_mut(|a, b| a.0 == b.0).for_each(|tied| tied.sort_unstable_by_key(|&(_, at)| at));
        order.into_iter().map(|(_, at)| others[at]).collect()
    }

    fn fill(&self, nearest: &[&[f64]], column: usize) -> f64 {
        let donors = nearest.iter().map(|other| other[column]).filter(|value| !value.is_nan()).take(self.k);
        let (sum, count) =
            donors.fold((0.0, 0.0), |(sum, count), value| (sum + value * self.per_unit, count + 1.0));
        if count == 0.0 { self.means[column] } else { sum / count / self.per_unit }
    }
}

impl Derive for Neighbours {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn made(&self, new: usize) -> Made {
        if self.is_indicator[new] { Made::Indicator } else { Made::Values }
    }

    fn requires(&self, column: usize) -> bool {
        !self.means[column].is_nan()
    }

    fn writer(&self, _: &Columns) -> Writer<'_> {
        Box::new(|row, out| {
            let has_gap = self.columns.iter().any(|(source, _)| row[*source].is_nan());
            let nearest = if has_gap { self.nearest_first(row) } else { Vec::new() };
            for ((out, &(source, _)), &is_indicator) in
                out.iter_mut().zip(&self.columns).zip(&self.is_indicator)
            {
                *out = match row[source] {
                    cell if is_indicator => f64::from(cell.is_nan()),
                    cell if cell.is_nan() => self.fill(&nearest, source),
                    cell => cell,
                };
            }
            Ok(())
        })
    }

    fn restore(&self, _: usize, derived: &[Option<Vec<f64>>], _: Option<Column>) -> Option<Column> {
        Some(unmark(Column::Numbers(derived[0].clone()?), &derived[1..]))
    }
}
