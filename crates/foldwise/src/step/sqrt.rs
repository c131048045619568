//! The square root.

use super::rewrite::{Rewrite, of_one_cell, row_local};
use super::{About, Inverse, Refusal, Step};
use crate::catalog::Entry;
use crate::formula::{Draft, Term};
use crate::words::exact;
use crate::{Error, Result};

pub(super) const SQRT: Entry<dyn Step> = Entry {
    name: "sqrt",
    summary: "Square root",
    phrase: "a square root",
    explanation: About {
        formula: "√x, for x of 0 or more.",
        learns: "Nothing.",
        shape: "Changed: a right tail is pulled in, less than by a log.",
        outliers: "High ones come nearer, and affect no other value.",
        choose: "For small counts, whose variance it evens out, before a scaler.",
    },
    settings: &[],
    build: |_| row_local(Sqrt, Inverse::Increasing),
};

#[derive(Clone)]
struct Sqrt;

impl Rewrite for Sqrt {
    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        if let Some(at) = cells.iter().position(|&cell| cell < 0.0) {
            let error = Error::new(format!("the value {} is negative", exact(cells[at])));
            return Err((
                at,
                error.cure("asinh or yeojohnson would take it; on= can also leave the column out"),
            ));
        }
        cells.iter_mut().for_each(|cell| *cell = cell.sqrt());
        Ok(())
    }

    fn undo(&self, _: usize, value: f64) -> f64 {
        if value < 0.0 { f64::NEG_INFINITY } else { value * value }
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        cells.iter().for_each(|cell| draft.refuse(cell.below(0.0)));
        Some(
            cells
                .iter()
                .map(|&cell| cell.sqrt().ranked_as(cell).rising_with(cell, of_one_cell(Self)))
                .collect(),
        )
    }

    fn express_inverse<'a>(&self, _: usize, value: Term<'a>) -> Option<Term<'a>> {
        Some(value.below(0.0).choose(f64::NEG_INFINITY, value * value))
    }
}
