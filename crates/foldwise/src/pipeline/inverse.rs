//! Undoing the steps.

use super::Fitted;
use super::align::align;
use super::stage::{Source, Stage};
use crate::kernel::Matrix;
use crate::step::Inverse;
use crate::table::{Column, Table};
use crate::words::quoted;
use crate::{Error, Result};

impl Fitted {
    /// The features that would give this output of [`Self::transform`].
    ///
    /// A constant feature that a step dropped is left out. A filled or clipped value stays as it is.
    pub fn inverse(&self, table: &Table) -> Result<Table> {
        if let Some(stage) =
            self.chain.iter().find(|stage| stage.step.method.traits().inverse == Inverse::None)
        {
            let error = Error::new("it discards information, so it has no inverse");
            return Err(Stage::blame(&stage.label)(error.cure("fit only the steps that are to be undone")));
        }
        let table = align(table, &self.outputs, &vec![true; self.outputs.len()])?;
        let mut columns: Vec<Option<Column>> =
            (0..table.width()).map(|column| Some(table.column(column))).collect();
        for stage in self.chain.iter().rev() {
            columns = undo(stage, columns);
            for (own, field) in stage.columns.iter().enumerate() {
                if let Some(Column::Numbers(values)) = &columns[stage.position(own)]
                    && let Some(row) = values.iter().position(|value| value.is_infinite())
                {
                    let error = Error::new("no input gives this value")
                        .cure("check that the table is this pipeline's output");
                    let place = format!("row {}, column {}", quoted(&table.id(row)), quoted(field.name()));
                    return Err(Stage::blame(&stage.label)(error.at(place)));
                }
            }
        }
        let restored = self
            .chain
            .input
            .iter()
            .zip(columns)
            .filter_map(|(field, column)| Some(column?.encode(field.name())));
        let (fields, cells): (Vec<_>, Vec<_>) = restored.unzip();
        Ok(table.with_cells(fields, Matrix::from_fn(table.rows(), cells.len(), |row, j| cells[j][row])))
    }
}

/// A stage's input columns from its output columns. `None` is a column that cannot be recovered.
pub(super) fn undo(stage: &Stage, outputs: Vec<Option<Column>>) -> Vec<Option<Column>> {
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
