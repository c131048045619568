//! The kernel matrix of the training rows. A row is worked out when it is first wanted, since most
//! of those that are not support vectors never are.

use std::sync::OnceLock;

use super::radial::{Vectors, fall_off};
use crate::Result;
use crate::centred::{Centred, overflow};
use crate::kernel::parallel::map_pieces;
use crate::kernel::vector::{all_finite, dot};

/// With more columns than this, one matrix product for all the rows is faster than a few by themselves.
pub(super) const FEW_COLUMNS: usize = 64;

/// Works out one row of a matrix.
type Rows<'a> = Box<dyn Fn(usize) -> Vec<f64> + Sync + 'a>;

pub(super) struct Kernel<'a> {
    pub diagonal: Vec<f64>,
    rows: Vec<OnceLock<Vec<f64>>>,
    work_out: Rows<'a>,
}

impl<'a> Kernel<'a> {
    fn lazy(diagonal: Vec<f64>, work_out: impl Fn(usize) -> Vec<f64> + Sync + 'a) -> Self {
        Self { rows: vec![OnceLock::new(); diagonal.len()], diagonal, work_out: Box::new(work_out) }
    }

    /// Linear if there is no `gamma`. Centring the rows changes no solution, and saves digits.
    pub fn new(features: &Centred, gamma: Option<f64>) -> Result<Self> {
        let rows = features.table.rows();
        let (squares, distances): (Vec<f64>, Rows<'a>);
        if features.table.width() <= FEW_COLUMNS {
            let cells = features.table.to_matrix()?;
            let vectors = Vectors::new(&cells);
            squares = (0..rows).map(|row| dot(cells.row(row), cells.row(row))).collect();
            distances = Box::new(move |row| vectors.squared_distances(cells.row(row)));
        } else {
            let gram = features.gram()?;
            squares = (0..rows).map(|row| gram[(row, row)]).collect();
            let squares = squares.clone();
            let between =
                move |a: usize, b: usize| squares[a] + squares[b] - 2.0 * gram[(a.max(b), a.min(b))];
            distances = Box::new(move |row| (0..rows).map(|other| between(row, other).max(0.0)).collect());
        }
        if !all_finite(&[4.0 * squares.iter().sum::<f64>()]) {
            return Err(overflow());
        }
        let diagonal = if gamma.is_some() { vec![1.0; rows] } else { squares.clone() };
        Ok(Self::lazy(diagonal, move |row| {
            let mut cells = distances(row);
            match gamma {
                Some(gamma) => fall_off(&mut cells, gamma),
                None => cells
                    .iter_mut()
                    .zip(&squares)
                    .for_each(|(cell, other)| *cell = (squares[row] + other - *cell) / 2.0),
            }
            cells
        }))
    }

    pub fn row(&self, row: usize) -> &[f64] {
        self.rows[row].get_or_init(|| (self.work_out)(row))
    }

    /// The kernel among some of its rows.
    pub fn among<'b>(&'b self, rows: &'b [usize]) -> Kernel<'b> {
        let pick = |whole: &[f64]| rows.iter().map(|&row| whole[row]).collect();
        Kernel::lazy(pick(&self.diagonal), move |row| pick(self.row(rows[row])))
    }

    /// The rows' mean squared distance from their centre, as the kernel measures it; 1 if they have none.
    pub fn variance(&self) -> f64 {
        let (rows, ones) = (self.rows.len(), vec![1.0; self.rows.len()]);
        let excess = |row: usize| self.diagonal[row] - dot(self.row(row), &ones) / rows as f64;
        let variance =
            map_pieces(rows, 64, |span| span.map(excess).sum::<f64>()).iter().sum::<f64>() / rows as f64;
        if variance > 0.0 { variance } else { 1.0 }
    }
}
