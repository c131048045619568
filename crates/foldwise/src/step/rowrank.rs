//! Ranks across a row.

use super::rewrite::{Rewrite, row_local};
use super::{About, Inverse, Refusal, Step};
use crate::Result;
use crate::catalog::Entry;
use crate::formula::{Draft, Term};
use crate::rounding::Tolerance;
use crate::summary::ranks_within;

pub(super) const ROWRANK: Entry<dyn Step> = Entry {
    name: "rowrank",
    summary: "Replace each value by its rank within its row",
    phrase: "ranking within each sample",
    explanation: About {
        formula: "The rank of x in its row, from 1 for the lowest. Equal values share the mean of their ranks.",
        learns: "Nothing.",
        shape: "Replaced: every row becomes uniform.",
        outliers: "They lose all their distance.",
        choose: "To carry a model between platforms or laboratories whose scales differ.",
    },
    settings: &[],
    build: |settings| row_local(RowRank(settings.rules.tolerance()), Inverse::None),
};

#[derive(Clone)]
struct RowRank(Tolerance);

impl Rewrite for RowRank {
    const READS_ROW: bool = true;

    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        cells.copy_from_slice(&ranks_within(cells, self.0));
        Ok(())
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let ranks = draft.ranks(cells, self.0).into_iter().zip(cells);
        Some(
            ranks
                .map(|([below, through], &cell)| ((below + through + 1.0) / 2.0).missing_with(cell))
                .collect(),
        )
    }
}
