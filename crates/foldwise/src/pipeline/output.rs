//! Writing the output of a step that derives new columns.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use crate::kernel::Matrix;
use crate::step::{Derive, Made};
use crate::summary::ByLevel;
use crate::table::{Columns, Decoder, Field, Role, Table};
use crate::{Error, Result};

/// Codes are slower to read than cells, so they are used only where they take this many times less room.
const LEAST_SAVING: usize = 4;

/// Where an output column comes from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// A position in the input.
    Kept(usize),
    /// A position among the derived columns.
    Derived(usize),
}

pub(super) struct Output<'a> {
    pub derive: &'a dyn Derive,
    pub sources: &'a [Source],
    /// The step's own columns, as they were in training.
    pub fitted_on: &'a Columns,
}

impl Output<'_> {
    /// From the step's `own` columns, and all its input after its maps.
    pub fn write(&self, own: &Table, mapped: &Table) -> Result<Table> {
        let kept = self.kept();
        // The choice follows from what was learned, and so from the training rows alone.
        let saves_much = self.sources.len() >= LEAST_SAVING * (kept.len() + own.width());
        match saves_much.then(|| self.derive.indicators(own.columns())).flatten() {
            Some(indicators) => self.write_codes(&indicators, own, mapped),
            None => self.write_cells(own, mapped),
        }
    }

    /// From the table that another library has `made` of the step's own columns, and all its `input`.
    pub fn join(&self, made: &Table, input: &Table) -> Result<Table> {
        let _memory = input.reserve(input.rows(), self.sources.len())?;
        let field = |&source: &Source| match source {
            Source::Kept(column) => input.columns()[column].clone(),
            Source::Derived(new) => made.columns()[new].clone(),
        };
        let (kept, derived) = (input.lookup(), made.lookup());
        let cells = Matrix::from_fn(input.rows(), self.sources.len(), |row, at| match self.sources[at] {
            Source::Kept(column) => kept(row, column),
            Source::Derived(new) => derived(row, new),
        });
        Ok(input.with_cells(self.sources.iter().map(field).collect(), cells))
    }

    /// The input columns that stay.
    fn kept(&self) -> Vec<usize> {
        let column = |source: &Source| if let Source::Kept(column) = source { Some(*column) } else { None };
        self.sources.iter().filter_map(column).collect()
    }

    /// A row holds the columns that stay, and then for each text column the position of its indicator.
    fn write_codes(
        &self,
        indicators: &[ByLevel<Option<usize>>],
        own: &Table,
        mapped: &Table,
    ) -> Result<Table> {
        let kept = self.kept();
        let width = kept.len() + own.width();
        let _memory = mapped.reserve(mapped.rows(), 2 * width)?;
        let numbers = mapped.select(&kept).to_matrix()?;
        let texts = own.to_matrix()?;
        let cell = |row: usize, at: usize| match at.checked_sub(kept.len()) {
            None => numbers[(row, at)],
            Some(text) => indicators[text].of(texts[(row, text)]).map_or(f64::MAX, |new| new as f64),
        };
        let decoder = |&source: &Source| match source {
            Source::Kept(column) => Decoder::Cell(kept.partition_point(|&other| other < column)),
            Source::Derived(new) => {
                let cell = kept.len() + self.derive.columns()[new].0;
                Decoder::Indicator { cell, code: new as f64, values: [0.0, 1.0] }
            }
        };
        let cells = Matrix::from_fn(mapped.rows(), width, cell);
        Ok(mapped.with_codes(
            self.fields(mapped.columns()),
            cells,
            self.sources.iter().map(decoder).collect(),
        ))
    }

    fn write_cells(&self, own: &Table, mapped: &Table) -> Result<Table> {
        let (derive, outputs) = (self.derive, self.sources);
        let _memory = mapped.reserve(mapped.rows(), outputs.len())?;
        let writer = derive.writer(own.columns());
        let (width, height) = (outputs.len(), mapped.tile_rows());
        let mut cells = Matrix::zeros(mapped.rows(), width);
        let write_tile = |(tile, out): (usize, &mut [f64])| {
            let rows = tile * height..mapped.rows().min((tile + 1) * height);
            let mut inputs = Matrix::zeros(0, 0);
            let mut kept = Matrix::zeros(0, 0);
            own.read(rows.clone(), 0..own.width(), &mut inputs);
            let is_all_new = width == derive.columns().len();
            mapped.read(rows.clone(), 0..if is_all_new { 0 } else { mapped.width() }, &mut kept);
            let mut derived = vec![0.0; derive.columns().len()];
            for (offset, out) in out.chunks_mut(width).enumerate() {
                let locate =
                    |(column, error): (usize, Error)| error.at(own.locate(rows.start + offset, column));
                if is_all_new {
                    writer(inputs.row(offset), out).map_err(locate)?;
                    continue;
                }
                writer(inputs.row(offset), &mut derived).map_err(locate)?;
                for (out, &source) in out.iter_mut().zip(outputs) {
                    *out = match source {
                        Source::Kept(column) => kept[(offset, column)],
                        Source::Derived(new) => derived[new],
                    };
                }
            }
            Ok(())
        };
        let tiles = cells.cells_mut().par_chunks_mut((height * width).max(1)).enumerate();
        tiles.map(write_tile).find_first(Result::is_err).unwrap_or(Ok(()))?;
        Ok(mapped.with_cells(self.fields(mapped.columns()), cells))
    }

    /// The output's fields. A new column whose name is taken gets a number, as in `a=b#2`.
    fn fields(&self, input: &Columns) -> Vec<Field> {
        let kept = self.kept().into_iter();
        let is_renamed =
            |(own, name): &(usize, Arc<str>)| !Arc::ptr_eq(name, &self.fitted_on[*own].shared_name());
        let may_clash = self.derive.columns().iter().any(is_renamed);
        let mut taken: HashSet<Arc<str>> =
            kept.filter(|_| may_clash).map(|column| input[column].shared_name()).collect();
        let block = self.fitted_on.common_block();
        let field = |&source: &Source| match source {
            Source::Kept(column) => input[column].clone(),
            Source::Derived(new) => {
                let (own, wanted) = &self.derive.columns()[new];
                let mut number = 1;
                let mut name = wanted.clone();
                while may_clash && !taken.insert(name.clone()) {
                    number += 1;
                    name = format!("{wanted}#{number}").into();
                }
                match (self.derive.made(new), block) {
                    (Made::Values, _) => self.fitted_on[*own].derived(name),
                    (Made::Indicator, _) => self.fitted_on[*own].derived(name).with_role(Role::Indicator),
                    (Made::Component, Some(block)) => Field::numeric(name).in_block(block),
                    (Made::Component, None) => Field::numeric(name),
                }
            }
        };
        self.sources.iter().map(field).collect()
    }
}
