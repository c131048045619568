//! Counts of the cells that are not finite numbers.

use rayon::prelude::*;

use super::Cell;

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::read) struct Tally {
    pub missing: usize,
    pub words: usize,
    /// The first row that keeps this from being a column of finite numbers.
    pub first_fault: Option<usize>,
}

impl Tally {
    /// Of one column's packed cells.
    pub fn of(cells: &[f64]) -> Self {
        let mut tally = Self::default();
        cells.iter().enumerate().for_each(|(row, &cell)| tally.add(row, cell));
        tally
    }

    /// Of each column, in packed cells that lie row after row.
    pub fn of_columns(cells: &[f64], width: usize) -> Vec<Self> {
        let mut tallies = vec![Self::default(); width];
        // `&` and not `&&`, so that the test of a whole row vectorises.
        let is_odd = |row: &[f64]| !row.iter().fold(true, |all, cell| all & cell.is_finite());
        let rows = cells.par_chunks(width.max(1)).enumerate();
        for (row, cells) in rows.filter(|(_, cells)| is_odd(cells)).collect::<Vec<_>>() {
            let odd = tallies.iter_mut().zip(cells).filter(|(_, cell)| !cell.is_finite());
            odd.for_each(|(tally, &cell)| tally.add(row, cell));
        }
        tallies
    }

    fn add(&mut self, row: usize, cell: f64) {
        match Cell::unpack(cell) {
            Cell::Number(value) if value.is_finite() => {}
            Cell::Missing => self.missing += 1,
            fault => {
                self.words += usize::from(fault == Cell::Word);
                self.first_fault.get_or_insert(row);
            }
        }
    }

    pub fn numbers(&self, rows: usize) -> usize {
        rows - self.missing - self.words
    }

    /// Whether under 90% of the cells that are present are numbers. In a column with more, a word
    /// is taken for a slip: reading it as text would silently ruin the feature.
    pub fn is_text(&self, rows: usize) -> bool {
        self.numbers(rows) < 9 * self.words
    }
}
