//! A column that describes the samples. Only the checks look at it.

use super::groups::Groups;

/// A column, as the sets of rows that share each of its values.
#[derive(Debug, Clone)]
pub(crate) struct Annotation {
    pub name: String,
    pub sets: Groups,
    /// Each set's value. It is empty for a row that has none.
    pub values: Vec<String>,
    pub is_batch: bool,
}

impl Annotation {
    /// A column that is no batch. `value_of` gives a row's value.
    pub fn new(name: &str, sets: Groups, value_of: impl Fn(usize) -> String) -> Self {
        let values = sets.first_rows().into_iter().map(value_of).collect();
        Self { name: name.to_owned(), sets, values, is_batch: false }
    }

    pub fn value(&self, row: usize) -> &str {
        &self.values[self.sets.of_row()[row]]
    }

    /// A row may come more than once, as it does in a resampled table.
    pub fn take(&self, rows: &[usize]) -> Self {
        let sets = Groups::new(rows.iter().map(|&row| self.sets.of_row()[row]));
        let taken = Self::new(&self.name, sets, |row| self.value(rows[row]).to_owned());
        Self { is_batch: self.is_batch, ..taken }
    }
}
