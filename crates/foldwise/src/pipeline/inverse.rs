//! Undoing the steps.

use super::Fitted;
use super::align::align;
use super::stage::Stage;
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
            columns = stage.undo(columns);
            for (own, field) in stage.columns.iter().enumerate() {
                if let Some(Column::Numbers(values)) = &columns[stage.position(own)]
                    && let Some(row) = values.iter().position(|value| value.is_infinite())
                {
                    let error = Error::new("no input gives this value")
                        .cure("check that the table is this pipeline's output");
                    let cell = format!("row {}, column {}", quoted(&table.id(row)), quoted(field.name()));
                    return Err(Stage::blame(&stage.label)(error.at(cell)));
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
