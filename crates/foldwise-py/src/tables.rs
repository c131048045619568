//! Parameters and predictions, as arrays from which Python builds its DataFrames.

use foldwise::{Fold, Parameters, Predictions};
use foldwise_study::internal::ParameterList;
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::frame::Block;

/// A table of parameters: some names, and for each line, its fit's position, the positions of its
/// step, column and parameter among those names, and its value.
pub type Listed = (Vec<String>, Block);

pub fn as_block(list: &ParameterList) -> Listed {
    let cells = list.lines().iter().flat_map(|line| {
        let column = line.column.map_or(-1.0, |column| column as f64);
        [line.fit as f64, line.step as f64, column, line.parameter as f64, line.value]
    });
    (list.names().to_vec(), Block(cells.collect(), [list.lines().len(), 5]))
}

pub fn listed<'a>(fits: impl IntoIterator<Item = &'a Parameters>) -> Listed {
    as_block(&ParameterList::of(fits))
}

/// Each row's values, and in a last column, the position of its predicted class or NaN.
pub fn predicted<'a>(all: impl Iterator<Item = &'a Predictions>) -> Block {
    let (mut cells, mut rows) = (Vec::new(), 0);
    for predictions in all {
        let names = predictions.classes().map_or(&[][..], |classes| classes.names());
        for row in 0..predictions.rows() {
            let class = names.iter().position(|name| Some(name.as_str()) == predictions.class(row));
            cells.extend(
                predictions.values(row).iter().copied().chain([class.map_or(f64::NAN, |class| class as f64)]),
            );
        }
        rows += predictions.rows();
    }
    let shape = [rows, cells.len() / rows.max(1)];
    Block(cells, shape)
}

/// A fold's repeat, its name and its held-out rows.
pub type FoldRows<'py> = (usize, String, Bound<'py, PyArray1<usize>>);

pub fn fold_rows<'py, T>(py: Python<'py>, folds: &[Fold<T>]) -> Vec<FoldRows<'py>> {
    folds
        .iter()
        .map(|fold| (fold.repeat, fold.name.clone(), PyArray1::from_slice(py, fold.held_out())))
        .collect()
}
