//! The columns with roles, gathered from every batch, so that they are read as those of a whole file are.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::read::cell::Markers;
use crate::read::grid::{Grid, all};

/// A grid with every column's name, and the cells of only some.
pub(super) struct Kept {
    names: Vec<String>,
    rows: usize,
    columns: BTreeMap<usize, Cells>,
}

#[derive(Default)]
struct Cells {
    text: String,
    /// Where each cell's text ends.
    ends: Vec<usize>,
    packed: Vec<f64>,
    is_text: bool,
    is_numbers: bool,
    is_index: bool,
}

impl Kept {
    pub fn new(first: &dyn Grid, columns: impl Iterator<Item = usize>) -> Self {
        let empty = |at| {
            (
                at,
                Cells {
                    is_text: first.is_text(at),
                    is_numbers: first.is_numbers(at),
                    is_index: first.is_index(at),
                    ..Cells::default()
                },
            )
        };
        Self { names: first.names().to_vec(), rows: 0, columns: columns.map(empty).collect() }
    }

    pub fn add(&mut self, batch: &dyn Grid, id: Option<usize>) {
        for (&column, cells) in &mut self.columns {
            let markers = if id == Some(column) { Markers::Kept } else { Markers::Blanked };
            for text in batch.written(&all(batch.rows()), &[column], markers) {
                cells.text.push_str(&text);
                cells.ends.push(cells.text.len());
            }
            cells.packed.extend(batch.numbers(column));
        }
        self.rows += batch.rows();
    }
}

impl Grid for Kept {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn written(&self, rows: &[usize], columns: &[usize], _: Markers) -> Vec<Cow<'_, str>> {
        let text = |row: usize, column: &usize| {
            let Cells { text, ends, .. } = &self.columns[column];
            text[row.checked_sub(1).map_or(0, |before| ends[before])..ends[row]].into()
        };
        rows.iter().flat_map(|&row| columns.iter().map(move |column| text(row, column))).collect()
    }

    fn fill(&self, rows: &[usize], columns: &[usize], out: &mut [f64]) {
        let cells =
            rows.iter().flat_map(|&row| columns.iter().map(move |column| self.columns[column].packed[row]));
        out.iter_mut().zip(cells).for_each(|(out, cell)| *out = cell);
    }

    fn is_text(&self, column: usize) -> bool {
        self.columns.get(&column).is_some_and(|cells| cells.is_text)
    }

    fn is_index(&self, column: usize) -> bool {
        self.columns.get(&column).is_some_and(|cells| cells.is_index)
    }

    fn is_numbers(&self, column: usize) -> bool {
        self.columns.get(&column).is_some_and(|cells| cells.is_numbers)
    }
}
