//! Grids that are held in memory.

use std::borrow::Cow;

use foldwise::Column;
use rayon::prelude::*;

use super::{Grid, StoredType, StoredTypes};
use crate::read::cell::{Markers, Spelling, tidy};

const TASK_CELLS: usize = 16_384;

/// Columns of one length.
pub(in crate::read) struct Columns {
    names: Vec<String>,
    columns: Vec<Column>,
    spelling: Spelling,
    is_typed: bool,
    types: StoredTypes,
    /// How many of the first columns are a pandas index.
    index: usize,
    /// The rows of the file before these.
    before: usize,
}

impl Columns {
    /// From a format that stores each column's type, so that its text stays text.
    pub fn typed(columns: Vec<(String, Column)>, spelling: Spelling) -> Self {
        let (names, columns) =
            columns.into_iter().map(|(name, column)| (tidy(&name).into_owned(), column)).unzip();
        Self { names, columns, spelling, is_typed: true, types: StoredTypes::new(), index: 0, before: 0 }
    }

    pub fn with_index(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub fn with_types(self, types: StoredTypes) -> Self {
        Self {
            types: types.into_iter().map(|(name, kind)| (tidy(&name).into_owned(), kind)).collect(),
            ..self
        }
    }

    pub fn after_rows(self, before: usize) -> Self {
        Self { before, ..self }
    }

    /// From cells of text, which may turn out to be numbers.
    pub fn untyped(columns: Vec<(String, Vec<String>)>, spelling: Spelling) -> Self {
        let columns = columns.into_iter().map(|(name, texts)| (name, Column::Text(texts))).collect();
        Self { is_typed: false, ..Self::typed(columns, spelling) }
    }
}

impl Grid for Columns {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn rows(&self) -> usize {
        match self.columns.first() {
            Some(Column::Numbers(values)) => values.len(),
            Some(Column::Text(texts)) => texts.len(),
            _ => 0,
        }
    }

    fn written(&self, rows: &[usize], columns: &[usize], markers: Markers) -> Vec<Cow<'_, str>> {
        let text = |row: usize, column: usize| match &self.columns[column] {
            Column::Numbers(values) => self.spelling.text_of(markers, values[row]),
            Column::Text(texts) => self.spelling.text(markers, texts[row].as_str().into()),
            _ => "".into(),
        };
        rows.iter().flat_map(|&row| columns.iter().map(move |&column| text(row, column))).collect()
    }

    fn fill(&self, rows: &[usize], columns: &[usize], out: &mut [f64]) {
        fill_with(rows, columns, out, &self.spelling, |row, column| match &self.columns[column] {
            Column::Numbers(values) => values[row],
            Column::Text(texts) => self.spelling.cell(&texts[row]).pack(),
            _ => f64::NAN,
        });
    }

    fn is_text(&self, column: usize) -> bool {
        self.is_typed
            && matches!(&self.columns[column], Column::Text(texts) if !self.spelling.explains_text(texts))
    }

    fn is_numbers(&self, column: usize) -> bool {
        matches!(self.columns[column], Column::Numbers(_))
    }

    fn is_index(&self, column: usize) -> bool {
        column < self.index
    }

    fn stored_type(&self, column: usize) -> Option<&StoredType> {
        self.types.get(&self.names[column])
    }

    fn line(&self, row: usize) -> String {
        format!("row {}", self.before + row + 1)
    }
}

/// A matrix of numbers.
pub(in crate::read) struct DenseGrid {
    pub names: Vec<String>,
    pub rows: usize,
    /// Row after row.
    pub values: Vec<f64>,
    pub spelling: Spelling,
}

impl DenseGrid {
    fn value(&self, row: usize, column: usize) -> f64 {
        self.values[row * self.names.len() + column]
    }
}

impl Grid for DenseGrid {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn written(&self, rows: &[usize], columns: &[usize], markers: Markers) -> Vec<Cow<'_, str>> {
        let text = |row: usize, column: usize| self.spelling.text_of(markers, self.value(row, column));
        rows.iter().flat_map(|&row| columns.iter().map(move |&column| text(row, column))).collect()
    }

    fn fill(&self, rows: &[usize], columns: &[usize], out: &mut [f64]) {
        fill_with(rows, columns, out, &self.spelling, |row, column| self.value(row, column));
    }
}

pub(in crate::read) fn fill_with(
    rows: &[usize],
    columns: &[usize],
    out: &mut [f64],
    spelling: &Spelling,
    cell: impl Fn(usize, usize) -> f64 + Sync,
) {
    let width = columns.len().max(1);
    let height = TASK_CELLS.div_ceil(width);
    out.par_chunks_mut(height * width).zip(rows.par_chunks(height)).for_each(|(out, rows)| {
        for (out, &row) in out.chunks_mut(width).zip(rows) {
            out.iter_mut().zip(columns).for_each(|(out, &column)| *out = cell(row, column));
        }
        spelling.blank(out);
    });
}
