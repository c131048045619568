//! What a file holds, and a grid with a row for each sample.

use std::collections::HashSet;
use std::ops::Range;

use foldwise::internal::Key;
use foldwise::{Error, LeftOut, Result, message};

use super::grid::{Beside, Grid, Part, Transposed, all};
use super::options::Axis;

/// What a file holds.
pub(super) enum Content {
    /// Named columns. The samples may run either way.
    Table(Box<dyn Grid>),
    /// Cells with no ids along either axis.
    Unnamed(Box<dyn Grid>),
    /// Samples that the format itself lays out.
    Samples(Samples),
}

/// A grid with a row for each sample.
pub(super) struct Samples {
    pub grid: Box<dyn Grid>,
    /// The number of the data's own columns. Those after them act as a sample sheet.
    pub own: usize,
    /// Those of its own columns that came from each further file.
    pub blocks: Vec<(String, Range<usize>)>,
    /// The name of a file whose features are the only ones to use, and their names.
    pub offered: Option<Box<(String, HashSet<String>)>>,
    /// The ids, where the format or a join gives them.
    pub ids: Option<Vec<String>>,
    /// The way that the samples run in the file.
    pub axis: Axis,
    /// Whether a sheet was joined by id, which is then what `--id` names.
    pub is_keyed: bool,
    /// Each row's number in the file, from 1, unless the rows are simply the file's first.
    pub numbers: Option<Vec<usize>>,
    pub left_out: LeftOut,
}

impl Samples {
    pub fn in_rows(grid: Box<dyn Grid>) -> Self {
        Self {
            own: grid.width(),
            grid,
            blocks: Vec::new(),
            offered: None,
            ids: None,
            axis: Axis::Rows,
            is_keyed: false,
            numbers: None,
            left_out: LeftOut::default(),
        }
    }

    /// The samples in these columns of a table, with a feature of each of `names` in its rows.
    pub fn in_columns(table: Box<dyn Grid>, columns: Vec<usize>, names: Vec<String>) -> Result<Self> {
        if columns.is_empty() {
            return Err(Error::new("no column is left to be a sample").cure(message!(
                "check {} and {}",
                Key::SamplesIn,
                Key::Delimiter
            )));
        }
        let stored = Box::new(Part::new(table, all(names.len()), columns));
        let ids = stored.names().to_vec();
        Ok(Self {
            axis: Axis::Columns,
            ..Self::in_rows(Box::new(Transposed { stored, names })).with_ids(ids)
        })
    }

    pub fn with_ids(self, ids: Vec<String>) -> Self {
        Self { ids: Some(ids), ..self }
    }

    /// Only the rows that are marked.
    pub fn filtered(mut self, is_kept: &[bool]) -> Self {
        self.left_out.filtered += is_kept.iter().filter(|&&is_kept| !is_kept).count();
        self.only(is_kept)
    }

    /// The same, without counting the others.
    pub fn only(mut self, is_kept: &[bool]) -> Self {
        if !is_kept.contains(&false) {
            return self;
        }
        let rows: Vec<usize> = (0..is_kept.len()).filter(|&row| is_kept[row]).collect();

        self.ids = self.ids.map(|ids| rows.iter().map(|&row| ids[row].clone()).collect());
        let number = |&row: &usize| self.numbers.as_ref().map_or(row + 1, |numbers| numbers[row]);
        self.numbers = Some(rows.iter().map(number).collect());
        let columns = all(self.grid.width());
        self.grid = Box::new(Part::new(self.grid, rows, columns));
        self
    }

    pub fn with_fields(self, fields: Box<dyn Grid>) -> Self {
        if fields.width() == 0 {
            self
        } else {
            Self { grid: Box::new(Beside::new(self.grid, fields)), ..self }
        }
    }
}

/// A table with a row about each sample.
pub(super) struct Sheet {
    pub grid: Box<dyn Grid>,
    /// Its file's name.
    pub name: String,
    /// Whether it has no ids, so that its rows go with the samples in order.
    pub is_positional: bool,
    /// Whether it is the main table's ids, to which a block is being joined.
    pub is_main: bool,
}

impl Sheet {
    /// The axis of `data` that is as long as this sheet, allowing for columns of annotation.
    pub fn axis_by_count(&self, data: &dyn Grid) -> Axis {
        const MOST_ANNOTATIONS: usize = 10;
        let samples = self.grid.rows();
        let fits_columns = (samples..=samples + MOST_ANNOTATIONS).contains(&data.width());
        if data.rows() != samples && fits_columns { Axis::Columns } else { Axis::Rows }
    }
}
