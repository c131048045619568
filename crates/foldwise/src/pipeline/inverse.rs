//! Undoing the steps.

use super::Fitted;
use super::fitted::align;
use super::stage::{Source, Stage};
use crate::kernel::Matrix;
use crate::table::{Column, Table};
use crate::{Error, Result};

impl Fitted {
    /// The features that would give this output of [`Self::transform`].
    ///
    /// A feature that a step dropped is left out. A filled or clipped value stays as it is.
    pub fn inverse(&self, table: &Table) -> Result<Table> {
        let table = align(table, &self.outputs, &vec![true; self.outputs.len()])?;
        let mut columns: Vec<Option<Column>> =
            (0..table.width()).map(|column| Some(table.column(column))).collect();
        for stage in self.stages.iter().rev() {
            columns = undo(stage, columns);
        }
        let restored = self
            .features
            .iter()
            .zip(columns)
            .filter_map(|(field, column)| Some(column?.encode(field.name())));
        let (fields, cells): (Vec<_>, Vec<_>) = restored.unzip();
        let restored =
            table.with_cells(fields, Matrix::from_fn(table.rows(), cells.len(), |row, j| cells[j][row]));
        match restored.gaps().infinite {
            None => Ok(restored),
            Some((row, column)) => Err(Error::new("the inverse overflows")
                .cure("check that the table is this pipeline's output")
                .at(restored.place(row, column))),
        }
    }
}

/// A stage's input columns from its output columns. `None` is a column that cannot be recovered.
fn undo(stage: &Stage, outputs: Vec<Option<Column>>) -> Vec<Option<Column>> {
    let mut inputs = vec![None; stage.input_width];
    let mut derived = vec![None; stage.derived().len()];
    for (output, column) in outputs.into_iter().enumerate() {
        match (stage.source(output), column) {
            (Source::Kept(input), Some(Column::Numbers(values))) => {
                let undo = |value| stage.maps.iter().rev().fold(value, |value, map| map.undo(input, value));
                inputs[input] = Some(Column::Numbers(values.into_iter().map(undo).collect()));
            }
            (Source::Kept(input), other) => inputs[input] = other,
            (Source::Derived(new), Some(Column::Numbers(values))) => derived[new] = Some(values),
            (Source::Derived(_), _) => {}
        }
    }
    let Some(derive) = &stage.derive else { return inputs };
    let mut rest = derived.as_slice();
    for family in stage.derived().chunk_by(|a, b| a.0 == b.0) {
        let (own, input) = (family[0].0, stage.position(family[0].0));
        inputs[input] = derive.restore(own, &rest[..family.len()], inputs[input].take());
        rest = &rest[family.len()..];
    }
    inputs
}
