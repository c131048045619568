//! The limits on a table, checked before its memory is taken.

use foldwise::internal::Key;
use foldwise::internal::words::{bytes, counted, thousands};
use foldwise::{Error, ErrorKind, Result, message};

pub(super) const MOST_COLUMNS: usize = 5_000_000;
pub(super) const LONGEST_CELL: usize = 1 << 20;
const COLUMN_BYTES: f64 = 200.0;

/// The memory that reading may still take.
///
/// Sizes that a file declares are multiplied as floats, which cannot overflow.
pub(super) struct Budget {
    limit: usize,
    taken: f64,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        // No allocation can be larger, so a size that fits is also safe in `usize` arithmetic.
        Self { limit: limit.min(isize::MAX as usize), taken: 0.0 }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Checks that there is room for something that is needed only for a while.
    pub fn allow(&self, size: f64, what: impl FnOnce() -> String) -> Result<()> {
        if self.taken + size <= self.limit as f64 {
            return Ok(());
        }
        let needed = bytes(self.taken + size);
        let limit = bytes(self.limit as f64);
        Err(Error::new(format!("reading {} needs {needed}, past the memory limit of {limit}", what()))
            .cure(message!("raise {}, or use a smaller table", Key::MaxMemory))
            .with_kind(ErrorKind::OutOfMemory))
    }

    /// Sets memory aside for something that is kept.
    pub fn take(&mut self, size: f64, what: impl FnOnce() -> String) -> Result<()> {
        self.allow(size, what)?;
        self.taken += size;
        Ok(())
    }

    /// Checks that there is room for a table of this shape, and returns its size.
    pub fn allow_table(&self, rows: usize, columns: usize) -> Result<f64> {
        // An empty axis counts as one, so that it cannot excuse any length of the other.
        let size = rows.max(1) as f64 * columns.max(1) as f64 * size_of::<f64>() as f64;
        self.allow(size, || format!("{} by {}", counted(rows, "row"), counted(columns, "column")))?;
        if columns > MOST_COLUMNS {
            let found = thousands(columns);
            let most = thousands(MOST_COLUMNS);
            return Err(Error::new(format!("it has {found} columns, past the limit of {most}"))
                .cure("keep fewer columns"));
        }
        Ok(size)
    }

    /// Sets aside a number for each cell of a table.
    pub fn take_table(&mut self, rows: usize, columns: usize) -> Result<()> {
        self.taken += self.allow_table(rows, columns)?;
        Ok(())
    }

    /// Sets aside what so many columns take besides their cells: names, kinds and tallies.
    pub fn take_columns(&mut self, columns: usize) -> Result<()> {
        self.take(columns as f64 * COLUMN_BYTES, || counted(columns, "column"))
    }

    /// Sets aside one cell of text.
    pub fn take_text(&mut self, text: &str) -> Result<()> {
        if text.len() > LONGEST_CELL {
            let size = bytes(text.len() as f64);
            return Err(Error::new(format!("a cell holds {size}, past the limit of 1 MiB"))
                .cure("shorten it, or remove its column"));
        }
        self.take((size_of::<String>() + text.len()) as f64, || "its text".to_owned())
    }
}

/// An empty vector with room for `length` items. The limit may be more than the machine has.
pub(super) fn room<T>(length: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(length).map_err(|_| not_spared(length as f64 * size_of::<T>() as f64))?;
    Ok(items)
}

pub(super) fn not_spared(size: f64) -> Error {
    Error::new(format!("the system could not spare {} for it", bytes(size)))
        .cure("free some memory, or use a smaller table")
}

pub(super) fn zeros(length: usize) -> Result<Vec<f64>> {
    let mut values = room(length)?;
    values.resize(length, 0.0);
    Ok(values)
}
