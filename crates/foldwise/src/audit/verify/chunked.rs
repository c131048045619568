//! Fitting a fold again as a run in chunks did, from a table that is now in memory.

use std::sync::Arc;

use crate::chunks::{Chunks, Pass, Totals};
use crate::kernel::parallel::pieces;
use crate::split::FoldRows;
use crate::table::{Field, Table};
use crate::validate::{Fit, Job};
use crate::{Result, Study};

struct Sliced {
    table: Table,
    chunk_rows: usize,
}

impl Chunks for Sliced {
    fn fields(&self) -> Vec<Field> {
        self.table.fields().cloned().collect()
    }

    fn answer(&self, pass: &Pass) -> Result<Totals> {
        pass.over(pieces(0..self.table.rows(), self.chunk_rows).map(|rows| {
            let chunk = self.table.take(&Vec::from_iter(rows));
            Table::from_rows(self.fields(), chunk.rows(), chunk.to_matrix()?.into_cells())
        }))
    }
}

pub(super) fn fit(study: &Study, fold: &FoldRows, chunk_rows: usize) -> Result<Fit> {
    let chunks = Arc::new(Sliced { table: study.table.clone(), chunk_rows });
    let study =
        Study { table: study.table.select(&[]), progress: None, ..study.clone() }.in_chunks(chunks.clone());
    Job::new(&study)?.fit_fold_in_chunks(&*chunks, fold)
}
