//! The memory limit that a table shares with all that is made from it.

use std::sync::Arc;

use super::Table;
use crate::Result;
use crate::kernel::Matrix;
use crate::memory::{Budget, Need, Reservation};
use crate::message::{Key, Message};
use crate::words::counted;

/// A column's name and kind take about as much as this many numbers.
const NUMBERS_IN_FIELD: usize = 10;

/// Cells that count against the limit for as long as any view reads them.
pub(super) struct HeldCells {
    cells: Vec<f64>,
    _memory: Reservation,
}

impl AsRef<[f64]> for HeldCells {
    fn as_ref(&self) -> &[f64] {
        &self.cells
    }
}

impl Table {
    /// Keeps all the work on this table within `bytes`, by doing fewer fits at once. Work that cannot be done
    /// within them is refused. The table's own cells do not count.
    #[must_use]
    pub fn with_memory_limit(self, bytes: usize) -> Self {
        Self { budget: Budget::new(bytes, 0), ..self }
    }

    /// The same, for a table that was read from a file, and so counts itself.
    pub(crate) fn within_memory_limit(self, bytes: usize) -> Self {
        let numbers = (self.rows() + NUMBERS_IN_FIELD) * self.width();
        Self { budget: Budget::new(bytes, numbers * size_of::<f64>()), ..self }
    }

    pub(crate) fn budget(&self) -> &Arc<Budget> {
        &self.budget
    }

    /// Refuses a matrix that would pass the memory limit by itself, before any memory is taken.
    pub(crate) fn afford(&self, rows: usize, columns: usize) -> Result<()> {
        self.budget
            .afford(&Need { numbers: rows as f64 * columns as f64, explain: &|| explain(rows, columns) })
    }

    /// Sets the memory for a matrix aside.
    pub(crate) fn reserve(&self, rows: usize, columns: usize) -> Result<Reservation> {
        self.budget
            .reserve(&Need { numbers: rows as f64 * columns as f64, explain: &|| explain(rows, columns) })
    }

    /// Sets so many `numbers` aside for `what`. The `cure` says how to need fewer.
    pub(crate) fn reserve_for(&self, what: &str, numbers: f64, cure: &str) -> Result<Reservation> {
        self.budget.reserve(&Need { numbers, explain: &|| (what.to_owned(), cure.into()) })
    }

    pub(super) fn hold(&self, cells: Matrix, fields: usize) -> HeldCells {
        let numbers = cells.cells().len() + NUMBERS_IN_FIELD * fields;
        HeldCells { _memory: self.budget.hold(numbers as f64), cells: cells.into_cells() }
    }
}

fn explain(rows: usize, columns: usize) -> (String, Message) {
    (
        format!("{} by {}", counted(rows, "row"), counted(columns, "column")),
        message!("leave out text columns with many levels ({}), use fewer features", Key::Drop),
    )
}
