//! `true` and `false`, which are 1 and 0. Typed formats store them so, and a model must read a column
//! alike in any format.

use super::cell::{Tally, truth};
use super::grid::{Grid, all};

/// A column whose words may be such.
pub(super) struct Candidate {
    /// Its position among the cells, and in the grid.
    pub slot: usize,
    pub column: usize,
    /// If so each word is read for itself, and otherwise all of them or none.
    pub holds_numbers: bool,
}

/// Writes the numbers into `cells`, which are packed and lie row after row, and corrects their `tallies`.
/// Returns the slots that it changed.
pub(super) fn read(
    grid: &dyn Grid,
    mut candidates: Vec<Candidate>,
    cells: &mut [f64],
    tallies: &mut [Tally],
    markers: &[f64],
) -> Vec<usize> {
    let width = tallies.len();
    let mut changed = Vec::new();
    let columns = |some: &[Candidate]| some.iter().map(|candidate| candidate.column).collect::<Vec<_>>();
    // A column's first word rules nearly every one out, and those of one row are fetched together.
    let first_word = |candidate: &Candidate| tallies[candidate.slot].first_fault;
    candidates.retain(|candidate| first_word(candidate).is_some());
    candidates.sort_by_key(first_word);
    let rows = candidates.chunk_by(|a, b| first_word(a) == first_word(b));
    let words: Vec<_> =
        rows.flat_map(|some| grid.texts(first_word(&some[0]).as_slice(), &columns(some))).collect();
    let mut words = words.iter();
    candidates.retain(|_| words.next().is_some_and(|word| truth(word.trim()).is_some()));
    if candidates.is_empty() {
        return changed;
    }

    let texts = grid.texts(&all(grid.rows()), &columns(&candidates));
    for (position, &Candidate { slot, holds_numbers, .. }) in candidates.iter().enumerate() {
        let number = |row: usize| match truth(texts[row * candidates.len() + position].trim()) {
            Some(number) if markers.contains(&number) => f64::NAN,
            number => number.unwrap_or(cells[row * width + slot]),
        };
        let numbers: Vec<f64> = (0..grid.rows()).map(number).collect();
        // A held-out number must not turn the column to text. A stray `true` among numbers stays a slip.
        let tally = Tally::of(&numbers);
        if holds_numbers || (tally.words == 0 && tallies[slot].is_text(grid.rows())) {
            tallies[slot] = tally;
            cells.iter_mut().skip(slot).step_by(width).zip(numbers).for_each(|(cell, number)| *cell = number);
            changed.push(slot);
        }
    }
    changed.sort_unstable();
    changed
}
