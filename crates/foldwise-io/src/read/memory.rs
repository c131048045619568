//! A table that is in memory already. It gets its roles, and its text its tidying, as a file's would.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use foldwise::{Column, Error, Result};

use super::cell::{Markers, Spelling, tidy};
use super::data::Opened;
use super::filter::{self, Filter};
use super::grid::{Columns, Grid, Lent, fill_with};
use super::limits::Budget;
use super::samples::Samples;
use super::{Axis, Data, Expected, Form, JoinedForms, Options, Parsed, Source};

/// Samples in rows. Cloning copies no cell.
#[derive(Clone)]
pub struct Memory {
    /// What reports call it, in place of a file's name.
    pub source: &'static str,
    /// Each column's name.
    pub names: Arc<Vec<String>>,
    /// The number of rows.
    pub rows: usize,
    /// Row after row. If every column is a feature of numbers, the table uses these without a copy.
    pub cells: Lent,
    /// The levels of each column of text, whose cells are positions among them.
    pub levels: Arc<HashMap<usize, Vec<String>>>,
    /// The rows' ids, unless they are to be numbered.
    pub ids: Option<Arc<Vec<String>>>,
    /// Further columns, which act as a sample sheet.
    pub fields: Arc<Vec<(String, Column)>>,
}

impl Memory {
    /// Reads it as [`super::read`] does a file. With `copy`, the result can be saved in a run folder.
    pub fn read(&self, options: &Options, expected: Option<Expected<'_>>, copy: bool) -> Result<Data> {
        let mut notes = Vec::new();
        let samples = Filter::new(options).apply(self.samples(options)?, &mut notes)?;
        filter::report(samples.grid.rows(), samples.left_out.filtered, options, &mut notes)?;
        let opened = Opened {
            samples,
            source: Source { name: self.source.to_owned(), bytes: 0, blake3: String::new() },
            path: None,
            sheet: None,
            others: Vec::new(),
            parsed: Parsed { format: "memory".to_owned(), samples_in: Axis::Rows, form: Form::default() },
            forms: JoinedForms::default(),
            needs_copy: copy,
            notes,
            warnings: Vec::new(),
        };
        Data::new(opened, options, expected, &mut Budget::new(options.max_memory))
    }

    /// The positions of the rows that meet the conditions, and so are those that [`Self::read`] gives.
    pub fn kept_rows(&self, options: &Options) -> Result<Vec<usize>> {
        let kept = Filter::new(options).mask(&self.samples(options)?, None, &mut Vec::new())?;
        Ok((0..self.rows).filter(|&row| kept.data[row]).collect())
    }

    fn samples(&self, options: &Options) -> Result<Samples> {
        if self.rows == 0 || self.names.is_empty() {
            return Err(Error::new("the table has no rows or no columns").cure("give at least one of each"));
        }
        let spelling = Spelling::new(None, &options.na, options.rules);
        let tidied = |texts: &[String]| texts.iter().map(|text| tidy(text).into_owned()).collect::<Vec<_>>();
        let are_tidy = self.names.iter().all(|name| tidy(name) == name.as_str());
        let names = if are_tidy { self.names.clone() } else { Arc::new(tidied(&self.names)) };
        let grid = Borrowed { names, memory: self.clone(), spelling: spelling.clone() };
        let samples =
            Samples { ids: self.ids.as_ref().map(|ids| tidied(ids)), ..Samples::in_rows(Box::new(grid)) };
        Ok(samples.with_fields(Box::new(Columns::typed(self.fields.to_vec(), spelling))))
    }
}

struct Borrowed {
    names: Arc<Vec<String>>,
    memory: Memory,
    spelling: Spelling,
}

impl Grid for Borrowed {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn rows(&self) -> usize {
        self.memory.rows
    }

    fn written(&self, rows: &[usize], columns: &[usize], markers: Markers) -> Vec<Cow<'_, str>> {
        let cells = self.memory.cells.as_ref();
        let levels = columns.iter().map(|column| self.memory.levels.get(column));
        let columns: Vec<_> = columns.iter().zip(levels).collect();
        let text = |row: usize, &(column, levels): &(&usize, Option<&'_ Vec<String>>)| match (
            cells[row * self.names.len() + column],
            levels,
        ) {
            (cell, Some(_)) if !cell.is_nan() => self.spelling.text(
                markers,
                self.memory.levels[column].get(cell as usize).map_or("", String::as_str).into(),
            ),
            (cell, _) => self.spelling.text_of(markers, cell),
        };
        rows.iter().flat_map(|&row| columns.iter().map(move |column| text(row, column))).collect()
    }

    fn fill(&self, rows: &[usize], columns: &[usize], out: &mut [f64]) {
        let cells = self.memory.cells.as_ref();
        let mut as_numbers = vec![None; self.names.len()];
        for (&column, levels) in self.memory.levels.iter() {
            as_numbers[column] =
                Some(levels.iter().map(|level| self.spelling.cell(level).pack()).collect::<Vec<_>>());
        }
        fill_with(rows, columns, out, &self.spelling, |row, column| {
            match (cells[row * self.names.len() + column], &as_numbers[column]) {
                (cell, _) if cell.is_nan() => f64::NAN,
                (cell, Some(levels)) => levels.get(cell as usize).copied().unwrap_or(f64::NAN),
                (cell, None) => cell,
            }
        });
    }

    fn is_text(&self, column: usize) -> bool {
        let are_numbers = |levels| self.spelling.explains_text(levels) || self.spelling.are_durations(levels);
        self.memory.levels.get(&column).is_some_and(|levels| !are_numbers(levels))
    }

    fn is_numbers(&self, column: usize) -> bool {
        !self.memory.levels.contains_key(&column)
    }

    fn lend(&self, columns: &[usize]) -> Option<Lent> {
        let is_whole = columns.iter().copied().eq(0..self.names.len()) && self.memory.levels.is_empty();
        (is_whole && !self.spelling.blanks_numbers()).then(|| self.memory.cells.clone())
    }
}
