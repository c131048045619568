//! Grids made from other grids.

use std::borrow::Cow;

use foldwise::internal::words::quoted;
use rayon::prelude::*;

use super::{Grid, Lent, StoredType};
use crate::read::cell::Markers;

/// Numbers are transposed this many at a time, so that no second table is needed.
const BATCH_CELLS: usize = 1 << 20;

fn pick(from: &[usize], positions: &[usize]) -> Vec<usize> {
    positions.iter().map(|&position| from[position]).collect()
}

/// Each of `positions` once, and where each of them is among those.
fn once_each(positions: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let mut distinct = positions.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let slots = positions.iter().map(|position| distinct.partition_point(|other| other < position)).collect();
    (distinct, slots)
}

/// Some rows and columns, in any order.
pub(in crate::read) struct Part {
    whole: Box<dyn Grid>,
    rows: Vec<usize>,
    columns: Vec<usize>,
    names: Vec<String>,
    /// What messages put before a place.
    label: String,
}

impl Part {
    pub fn new(whole: Box<dyn Grid>, rows: Vec<usize>, columns: Vec<usize>) -> Self {
        let names = columns.iter().map(|&column| whole.names()[column].clone()).collect();
        Self { whole, rows, columns, names, label: String::new() }
    }

    pub fn renamed(self, names: Vec<String>) -> Self {
        Self { names, ..self }
    }

    /// Makes messages say that the cells lie in another file than the data's.
    pub fn in_file(self, name: &str) -> Self {
        Self { label: format!("in {name}, "), ..self }
    }
}

impl Grid for Part {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn written(&self, rows: &[usize], columns: &[usize], markers: Markers) -> Vec<Cow<'_, str>> {
        self.whole.written(&pick(&self.rows, rows), &pick(&self.columns, columns), markers)
    }

    fn fill(&self, rows: &[usize], columns: &[usize], out: &mut [f64]) {
        self.whole.fill(&pick(&self.rows, rows), &pick(&self.columns, columns), out);
    }

    fn is_text(&self, column: usize) -> bool {
        self.whole.is_text(self.columns[column])
    }

    fn is_numbers(&self, column: usize) -> bool {
        self.whole.is_numbers(self.columns[column])
    }

    fn is_index(&self, column: usize) -> bool {
        self.whole.is_index(self.columns[column])
    }

    fn stored_type(&self, column: usize) -> Option<&StoredType> {
        self.whole.stored_type(self.columns[column])
    }

    fn line(&self, row: usize) -> String {
        format!("{}{}", self.label, self.whole.line(self.rows[row]))
    }

    fn place(&self, row: usize, column: usize) -> String {
        format!("{}{}", self.label, self.whole.place(self.rows[row], self.columns[column]))
    }
}

/// A grid whose rows are another's columns. A row may be asked for twice, though a stored column may not.
pub(in crate::read) struct Transposed {
    pub stored: Box<dyn Grid>,
    /// One for each stored row.
    pub names: Vec<String>,
}

impl Grid for Transposed {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn rows(&self) -> usize {
        self.stored.width()
    }

    fn written(&self, rows: &[usize], columns: &[usize], markers: Markers) -> Vec<Cow<'_, str>> {
        let (rows, slots) = once_each(rows);
        let stored = self.stored.written(columns, &rows, markers);
        slots.iter().flat_map(|&slot| stored.iter().skip(slot).step_by(rows.len()).cloned()).collect()
    }

    fn fill(&self, rows: &[usize], columns: &[usize], out: &mut [f64]) {
        let (rows, slots) = once_each(rows);
        let step = (BATCH_CELLS / rows.len().max(1)).max(8);
        let mut stored = Vec::new();
        for (batch, start) in columns.chunks(step).zip((0..).step_by(step)) {
            stored.resize(batch.len() * rows.len(), 0.0);
            self.stored.fill(batch, &rows, &mut stored);
            out.par_chunks_mut(columns.len()).zip(&slots).for_each(|(out, &slot)| {
                let cells = stored[slot..].iter().step_by(rows.len());
                out[start..].iter_mut().zip(cells).for_each(|(out, &cell)| *out = cell);
            });
        }
    }

    fn line(&self, row: usize) -> String {
        format!("column {}", quoted(&self.stored.names()[row]))
    }

    fn place(&self, row: usize, column: usize) -> String {
        format!("{} (feature {})", self.stored.place(column, row), quoted(&self.names[column]))
    }
}

/// The columns of one grid, then those of another with as many rows.
pub(in crate::read) struct Beside {
    sides: [Box<dyn Grid>; 2],
    names: Vec<String>,
}

impl Beside {
    pub fn new(left: Box<dyn Grid>, right: Box<dyn Grid>) -> Self {
        Self { names: [left.names(), right.names()].concat(), sides: [left, right] }
    }

    /// The side that holds a column, and its position there.
    fn locate(&self, column: usize) -> (usize, usize) {
        column.checked_sub(self.sides[0].width()).map_or((0, column), |column| (1, column))
    }

    /// Each side's share of these columns.
    fn share(&self, columns: &[usize]) -> [Vec<usize>; 2] {
        let mut shares = [Vec::new(), Vec::new()];
        columns
            .iter()
            .map(|&column| self.locate(column))
            .for_each(|(side, column)| shares[side].push(column));
        shares
    }

    /// Deals the two sides' cells back into the order of `columns`.
    fn merge<T>(&self, columns: &[usize], cells: [Vec<T>; 2]) -> impl Iterator<Item = T> {
        let mut cells = cells.map(Vec::into_iter);
        columns.iter().cycle().map_while(move |&column| cells[self.locate(column).0].next())
    }
}

impl Grid for Beside {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn rows(&self) -> usize {
        self.sides[0].rows()
    }

    fn written(&self, rows: &[usize], columns: &[usize], markers: Markers) -> Vec<Cow<'_, str>> {
        let shares = self.share(columns);
        self.merge(columns, [0, 1].map(|side| self.sides[side].written(rows, &shares[side], markers)))
            .collect()
    }

    fn fill(&self, rows: &[usize], columns: &[usize], out: &mut [f64]) {
        let shares = self.share(columns);
        if let Some(side) = (0..2).find(|&side| shares[side].len() == columns.len()) {
            return self.sides[side].fill(rows, &shares[side], out);
        }
        // A transposed side passes over its whole file for each batch, so there are only a few.
        let step = rows.len().div_ceil(4).max(1);
        for (rows, out) in rows.chunks(step).zip(out.chunks_mut(step * columns.len())) {
            let cells = [0, 1].map(|side| {
                let mut cells = vec![0.0; rows.len() * shares[side].len()];
                self.sides[side].fill(rows, &shares[side], &mut cells);
                cells
            });
            out.iter_mut().zip(self.merge(columns, cells)).for_each(|(out, cell)| *out = cell);
        }
    }

    fn is_text(&self, column: usize) -> bool {
        let (side, column) = self.locate(column);
        self.sides[side].is_text(column)
    }

    fn is_numbers(&self, column: usize) -> bool {
        let (side, column) = self.locate(column);
        self.sides[side].is_numbers(column)
    }

    fn is_index(&self, column: usize) -> bool {
        column < self.sides[0].width() && self.sides[0].is_index(column)
    }

    fn stored_type(&self, column: usize) -> Option<&StoredType> {
        let (side, column) = self.locate(column);
        self.sides[side].stored_type(column)
    }

    fn lend(&self, columns: &[usize]) -> Option<Lent> {
        self.sides[0].lend(columns)
    }

    fn line(&self, row: usize) -> String {
        self.sides[0].line(row)
    }

    fn place(&self, row: usize, column: usize) -> String {
        let (side, column) = self.locate(column);
        self.sides[side].place(row, column)
    }
}
