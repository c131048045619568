//! A spreadsheet's last rows of totals, means and the like, which would otherwise be taken for samples.

use foldwise::internal::{Correction, Rules};

use crate::read::file::File;
use crate::read::grid::{Grid, Part, all};
use crate::read::note::{Note, NoteKind};

/// Such figures are often shown rounded.
const TOLERANCE: f64 = 0.005;
const FIRST_COLUMNS: usize = 20;
const MOST_ROWS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Statistic {
    Sum,
    Mean,
    Median,
    /// A spread, an extreme or a count. These are believed only beside one of the others.
    Other,
}

impl Statistic {
    fn labelled(text: &str, rules: Rules) -> Option<Self> {
        let statistic = match text.trim_end_matches([':', '.']).to_lowercase().as_str() {
            "total" | "totals" | "grand total" | "sum" | "subtotal" => Self::Sum,
            "mean" | "average" | "avg" => Self::Mean,
            "median" => Self::Median,
            "sd" | "std" | "stdev" | "std dev" | "standard deviation" | "se" | "sem" | "cv" | "variance"
            | "min" | "minimum" | "max" | "maximum" | "count" | "n" => Self::Other,
            _ => return None,
        };
        (statistic == Self::Sum || rules.has(Correction::SummaryRows)).then_some(statistic)
    }

    /// Whether `figure` is this statistic of the finite ones among `cells`.
    fn is(self, figure: f64, cells: &[f64]) -> bool {
        let mut values: Vec<f64> = cells.iter().copied().filter(|cell| cell.is_finite()).collect();
        let count = values.len();
        let exact = match self {
            Self::Sum => values.iter().sum(),
            Self::Mean => values.iter().sum::<f64>() / count as f64,
            Self::Median if count > 0 => {
                values.sort_unstable_by(f64::total_cmp);
                values[(count - 1) / 2].midpoint(values[count / 2])
            }
            _ => return false,
        };
        (figure - exact).abs() < TOLERANCE * exact.abs()
    }
}

/// A row near the end that is labelled as a statistic, and the column of its label.
struct Labelled {
    row: usize,
    column: usize,
    statistic: Statistic,
}

/// The unbroken run of such rows at the end, last first.
fn labelled(grid: &dyn Grid, rules: Rules) -> Vec<Labelled> {
    let columns = all(grid.width().min(FIRST_COLUMNS));
    let label = |row: usize| {
        let texts = grid.texts(&[row], &columns);
        let found = columns.iter().filter_map(|&column| {
            Some(Labelled { row, column, statistic: Statistic::labelled(texts[column].trim(), rules)? })
        });
        found.min_by_key(|found| found.statistic == Statistic::Other)
    };
    let most = if rules.has(Correction::SummaryRows) { MOST_ROWS } else { 1 };
    (0..grid.rows()).rev().take(most).map_while(label).collect()
}

/// Whether a label is in no other row, as a level such as `N` or `average` would be.
fn is_unique(grid: &dyn Grid, found: &Labelled) -> bool {
    let texts = grid.column(found.column);
    texts.iter().filter(|text| **text == texts[found.row]).count() == 1
}

/// For a file that is read in parts, whose figures cannot be checked: a last row that seems to be a summary.
pub(in crate::read) fn likely_summary(grid: &dyn Grid, rules: Rules) -> Option<usize> {
    let rows = labelled(grid, rules);
    Some(rows.iter().find(|found| found.statistic != Statistic::Other && is_unique(grid, found))?.row)
}

/// The grid without its last rows, if they are labelled as statistics and one of them is the sum, the mean or
/// the median of a column above.
pub(in crate::read) fn without_summary(grid: Box<dyn Grid>, file: &mut File<'_>) -> Box<dyn Grid> {
    let mut rows = labelled(&*grid, file.rules);
    if rows.iter().all(|found| found.statistic == Statistic::Other) {
        return grid;
    }
    let is_summary = |found: &Labelled| found.statistic == Statistic::Sum || is_unique(&*grid, found);
    rows.truncate(rows.iter().take_while(|found| is_summary(found)).count());
    let columns: Vec<Vec<f64>> =
        (0..grid.width().min(FIRST_COLUMNS)).map(|column| grid.numbers(column)).collect();
    // The first of the labelled rows may be samples, such as one called Max.
    let is_confirmed = |count: &usize| {
        let kept = grid.rows() - count;
        let is_right = |found: &Labelled| {
            columns.iter().any(|cells| found.statistic.is(cells[found.row], &cells[..kept]))
        };
        kept >= 2 && rows[..*count].iter().any(is_right)
    };
    let Some(count) = (1..=rows.len()).rev().find(is_confirmed) else { return grid };
    let kept = grid.rows() - count;
    let remark = match &rows[..count] {
        [Labelled { statistic: Statistic::Sum, .. }] => {
            format!("left out {}, which holds the totals of the rows above it", grid.line(kept))
        }
        _ => format!("left out {} and any below it, which summarise the rows above", grid.line(kept)),
    };
    file.notes.push(Note::new(NoteKind::LeftOut, remark));
    file.left_out.summary += count;
    let columns = all(grid.width());
    Box::new(Part::new(grid, all(kept), columns))
}
