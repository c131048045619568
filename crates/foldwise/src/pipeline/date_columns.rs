//! Which columns a pipeline may take as dates. A reader must know, since it turns their text into numbers.

use crate::names::matching;
use crate::table::{Columns, Field, Selector};

/// The `on=` of each step that takes dates.
#[derive(Debug, Clone, Default)]
pub struct DateColumns {
    /// One for each step. It is empty if the step takes every column.
    pub(super) lists: Vec<Vec<Selector>>,
    /// The names or globs of covariates, which such a step takes only by their exact name.
    pub(super) reserved: Vec<String>,
}

impl DateColumns {
    /// Whether no step takes dates.
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    /// Whether a step names this very column, which then must hold dates.
    pub fn names(&self, name: &str) -> bool {
        self.lists
            .iter()
            .flatten()
            .any(|selector| !selector.is_set && !selector.excludes && selector.name == name)
    }

    /// For each field, whether a step would take it if it held dates.
    pub fn takes(&self, fields: Vec<Field>) -> Vec<bool> {
        let columns = Columns::new(fields);
        let mut is_taken = vec![false; columns.len()];
        for list in &self.lists {
            let (excluded, named): (Vec<_>, Vec<_>) =
                list.iter().map(|selector| selector.among(&columns)).partition(|selector| selector.excludes);
            let mut is_listed = vec![named.is_empty(); columns.len()];
            for column in named.iter().flat_map(|selector| selector.matching(&columns)) {
                is_listed[column] = true;
            }
            for column in excluded.iter().flat_map(|selector| selector.covering(&columns)) {
                is_listed[column] = false;
            }
            is_taken.iter_mut().zip(is_listed).for_each(|(is_taken, is_listed)| *is_taken |= is_listed);
        }
        for column in self.reserved.iter().flat_map(|pattern| matching(pattern, columns.names())) {
            is_taken[column] &= self.names(columns[column].name());
        }
        is_taken
    }
}
