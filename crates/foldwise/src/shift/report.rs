//! The shift of one set of rows, feature by feature and row by row.

use super::beyond::Excess;
use crate::table::Table;
use crate::warning::Finding;

/// How some held-out or new rows compare with the training rows.
#[derive(Debug, Clone)]
pub struct Shift {
    pub(super) rows: Table,
    /// Each feature's mean less its training mean, in training standard deviations; NaN if it has none.
    pub(super) means: Vec<f64>,
    pub(super) by_row: Vec<Excess>,
    pub(super) by_column: Vec<Excess>,
    /// How many of one row's values chance puts beyond the range.
    pub(super) expected_in_row: f64,
    /// The same for one feature's values, if none are missing or tied.
    pub(super) expected_in_column: f64,
    /// The standard deviation that sampling alone gives to each of `means`.
    pub(super) chance: f64,
    pub(crate) finding: Option<Finding>,
}

/// One feature or one row of a [`Shift`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ShiftLine<'a> {
    /// `feature` or `row`.
    pub of: &'static str,
    /// The feature; for a row, the one in which it lies furthest out.
    pub feature: &'a str,
    /// The row; for a feature, the one that lies furthest out, if any does.
    pub id: Option<String>,
    /// The number of its values that lie beyond the training range.
    pub beyond: usize,
    /// The number that chance would give.
    pub expected: f64,
    /// How far the furthest lies above the range, or if negative below it, in training standard deviations.
    pub furthest: Option<f64>,
    /// A feature's mean less its training mean, in training standard deviations.
    pub mean_shift: Option<f64>,
    /// The standard deviation that sampling alone gives to `mean_shift`.
    pub chance: Option<f64>,
}

impl Shift {
    /// Each feature that varied in training, and then each row with a value beyond the training range.
    pub fn lines(&self) -> impl Iterator<Item = ShiftLine<'_>> {
        let mut excesses = self.by_column.iter().peekable();
        let feature = move |(column, &mean): (usize, &f64)| {
            let excess = excesses.next_if(|excess| excess.column == column);
            (!mean.is_nan()).then(|| ShiftLine {
                mean_shift: Some(mean),
                chance: Some(self.chance),
                ..self.line("feature", column, excess, self.expected_in_column)
            })
        };
        let row = |excess: &Excess| self.line("row", excess.column, Some(excess), self.expected_in_row);
        self.means.iter().enumerate().filter_map(feature).chain(self.by_row.iter().map(row))
    }

    fn line(&self, of: &'static str, column: usize, excess: Option<&Excess>, expected: f64) -> ShiftLine<'_> {
        ShiftLine {
            of,
            feature: self.rows.columns()[column].name(),
            id: excess.map(|excess| self.rows.id(excess.row)),
            beyond: excess.map_or(0, |excess| excess.count),
            expected,
            furthest: excess.map(|excess| excess.sds),
            mean_shift: None,
            chance: None,
        }
    }

    pub(super) fn beyond(&self) -> usize {
        self.by_row.iter().map(|excess| excess.count).sum()
    }

    pub(super) fn expected(&self) -> f64 {
        self.expected_in_row * self.rows.rows() as f64
    }
}
