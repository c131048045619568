//! Parameters and predictions, as arrays from which Python builds its DataFrames.

use std::collections::HashMap;

use foldwise::{Fold, Parameters, Predictions};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::frame::Block;

/// A table of parameters: some names, and for each line, its fit's position, the positions of its
/// step, column and parameter among those names, and its value.
pub type Listed = (Vec<String>, Block);

/// Builds such a table. Its few distinct names repeat over millions of lines.
#[derive(Default)]
pub struct Lister {
    names: Vec<String>,
    positions: HashMap<String, usize>,
    cells: Vec<f64>,
}

impl Lister {
    pub fn add(&mut self, fit: usize, step: &str, column: Option<&str>, parameter: &str, value: f64) {
        let column = column.map_or(-1.0, |column| self.position(column));
        let line = [fit as f64, self.position(step), column, self.position(parameter), value];
        self.cells.extend(line);
    }

    fn position(&mut self, name: &str) -> f64 {
        if let Some(&position) = self.positions.get(name) {
            return position as f64;
        }
        self.positions.insert(name.to_owned(), self.names.len());
        self.names.push(name.to_owned());
        (self.names.len() - 1) as f64
    }

    pub fn finish(self) -> Listed {
        let shape = [self.cells.len() / 5, 5];
        (self.names, Block(self.cells, shape))
    }
}

pub fn listed<'a>(fits: impl IntoIterator<Item = &'a Parameters>) -> Listed {
    let mut lister = Lister::default();
    for (position, fit) in fits.into_iter().enumerate() {
        fit.iter().for_each(|line| lister.add(position, line.step, line.column, &line.name, line.value));
    }
    lister.finish()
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
