//! The engine's summaries of an array's columns, for `foldwise.preprocessing`.

use foldwise::{Field, Result, Table, internal};
use numpy::{PyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::frame::{Block, lend};
use crate::work::work;

fn summarise(
    array: &Bound<'_, PyArray2<f64>>,
    summary: impl FnOnce(&Table) -> Block + Send,
) -> PyResult<Block> {
    let (cells, rows, width) = (lend(array)?, array.shape()[0], array.shape()[1]);
    let fields = || (1..=width).map(|number| Field::numeric(format!("x{number}"))).collect();
    work(array.py(), 0, |_| Result::Ok(summary(&Table::from_rows(fields(), rows, cells)?)))
}

/// Five rows: each column's count, least value, greatest, mean and population standard deviation.
#[pyfunction]
pub fn moments(array: &Bound<'_, PyArray2<f64>>) -> PyResult<Block> {
    summarise(array, |table| Block(internal::moments(table).concat(), [5, table.width()]))
}

/// A row for each column, with its quantile at each of `parts` out of `whole`.
#[pyfunction]
pub fn quantiles(array: &Bound<'_, PyArray2<f64>>, parts: Vec<f64>, whole: f64) -> PyResult<Block> {
    summarise(array, |table| {
        Block(internal::quantiles(table, &parts, whole).concat(), [table.width(), parts.len()])
    })
}
