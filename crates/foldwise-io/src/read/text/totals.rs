//! A spreadsheet's row of totals, which would otherwise be taken for a huge sample.

use crate::read::grid::{Grid, Part, all};
use crate::read::note::{Note, NoteKind};

const LABELS: [&str; 5] = ["total", "totals", "grand total", "sum", "subtotal"];
/// Totals are often shown rounded.
const TOLERANCE: f64 = 0.005;
const FIRST_COLUMNS: usize = 20;

/// The columns in which the last row is labelled as a total.
fn labelled(grid: &dyn Grid) -> impl Iterator<Item = usize> {
    let is_label = |text: &str| LABELS.contains(&text.trim_end_matches(':').to_lowercase().as_str());
    (0..grid.width().min(FIRST_COLUMNS))
        .filter(move |&column| grid.rows() > 0 && is_label(&grid.cell(grid.rows() - 1, column)))
}

/// Whether the last row has such a label, and it is not just a level that the rows above have too.
pub(in crate::read) fn ends_in_totals(grid: &dyn Grid) -> bool {
    labelled(grid)
        .any(|column| grid.column(column).split_last().is_some_and(|(last, above)| !above.contains(last)))
}

/// The grid without its last row, if that is labelled as a total and some cell of it is one.
pub(in crate::read) fn without_totals(grid: Box<dyn Grid>, notes: &mut Vec<Note>) -> Box<dyn Grid> {
    let (last, columns) = (grid.rows().saturating_sub(1), all(grid.width()));
    let first = &columns[..columns.len().min(FIRST_COLUMNS)];
    let is_sum = |&column: &usize| {
        let cells = grid.numbers(column);
        let sum: f64 = cells[..last].iter().filter(|cell| cell.is_finite()).sum();
        (cells[last] - sum).abs() < TOLERANCE * sum.abs()
    };
    if last < 2 || labelled(&*grid).next().is_none() || !first.iter().any(is_sum) {
        return grid;
    }
    notes.push(Note::new(
        NoteKind::LeftOut,
        format!("left out {}, which holds the totals of the rows above it", grid.line(last)),
    ));
    Box::new(Part::new(grid, all(last), columns))
}
