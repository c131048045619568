//! Splits that another tool drew, such as a scikit-learn splitter.

use super::{Groups, Split};
use crate::kernel::vector::are_positions;
use crate::table::Table;
use crate::words::{counted, quoted};
use crate::{Error, Result};

/// One split that was drawn elsewhere, as row numbers from 0. Every row that it does not list trains.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Given {
    /// The rows that it holds out, ascending.
    pub held_out: Vec<usize>,
    /// The rows that it neither holds out nor trains on, ascending.
    pub unused: Vec<usize>,
}

impl Given {
    /// The split that holds out these rows, in any order, and trains on the rest.
    pub fn holding_out(rows: impl IntoIterator<Item = usize>) -> Self {
        Self { held_out: ascending(rows), unused: Vec::new() }
    }

    /// Keeps these rows out of its training rows too.
    #[must_use]
    pub fn without(self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self { unused: ascending(rows), ..self }
    }

    fn training(&self, rows: usize) -> Vec<usize> {
        let mut others = [&self.held_out[..], &self.unused].concat();
        others.sort_unstable();
        super::training_rows(&others, rows)
    }

    pub(super) fn check(&self, rows: usize) -> Result<()> {
        if are_positions(&self.held_out, rows)
            && are_positions(&self.unused, rows)
            && !self.unused.iter().any(|row| self.held_out.binary_search(row).is_ok())
        {
            return Ok(());
        }
        Err(Error::new(format!("it lists a row twice, or one past the table's {}", counted(rows, "row")))
            .cure("give each row one side"))
    }

    /// The split among some of the rows, which ascend.
    pub(super) fn take(&self, rows: &[usize]) -> Self {
        let copies = |row: &usize| {
            rows.partition_point(|other| other < row)..rows.partition_point(|other| other <= row)
        };
        let among = |list: &[usize]| list.iter().flat_map(copies).collect();
        Self { held_out: among(&self.held_out), unused: among(&self.unused) }
    }
}

fn ascending(rows: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut rows: Vec<usize> = rows.into_iter().collect();
    rows.sort_unstable();
    rows
}

/// Consecutive splits belong to one repeat, and a new one starts when a row is held out again. If the
/// repeats would then differ in size, as under random subsampling, each split is a repeat of its own.
pub(super) fn repeats(given: &[Given], table: &Table, groups: &Groups) -> Result<Vec<Split>> {
    let (rows, mut starts) = (table.rows(), vec![0]);
    let mut last_held_in = vec![None; rows];
    for (number, split) in given.iter().enumerate() {
        check_sides(split, table, groups).map_err(|error| error.at(format!("split {}", number + 1)))?;
        if split.held_out.iter().any(|&row| last_held_in[row] >= starts.last().copied()) {
            starts.push(number);
        }
        split.held_out.iter().for_each(|&row| last_held_in[row] = Some(number));
    }
    let folds = starts.get(1).copied().unwrap_or(given.len());
    let is_even =
        starts.iter().copied().eq((0..given.len()).step_by(folds)) && given.len().is_multiple_of(folds);
    let repeat = |splits: &[Given]| Split {
        held_out: splits.iter().map(|split| split.held_out.clone()).collect(),
        training: splits
            .iter()
            .any(|split| !split.unused.is_empty())
            .then(|| splits.iter().map(|split| split.training(rows)).collect()),
        names: None,
        reference: None,
    };
    Ok(given.chunks(if is_even { folds } else { 1 }).map(repeat).collect())
}

fn check_sides(split: &Given, table: &Table, groups: &Groups) -> Result<()> {
    if split.held_out.is_empty() || split.held_out.len() + split.unused.len() == table.rows() {
        return Err(Error::new("it holds out no row, or trains on none")
            .cure("give each side some rows with a target"));
    } else if groups.are_singletons() {
        return Ok(());
    }
    let mut is_held_out = vec![false; groups.count()];
    split.held_out.iter().for_each(|&row| is_held_out[groups.of_row()[row]] = true);
    match split.training(table.rows()).into_iter().find(|&row| is_held_out[groups.of_row()[row]]) {
        Some(row) => {
            Err(Error::new(format!("the group of row {} lies on both sides", quoted(&table.id(row))))
                .cure("use a splitter that keeps groups whole, or give a number of folds"))
        }
        None => Ok(()),
    }
}
