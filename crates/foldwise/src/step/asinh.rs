//! The inverse hyperbolic sine.

use super::rewrite::{Rewrite, of_one_cell, row_local};
use super::{About, Inverse, Refusal, Step};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Draft, Term};

pub(super) const ASINH: Entry<dyn Step> = Entry {
    name: "asinh",
    summary: "A log-like curve that takes zero and negative values",
    phrase: "an inverse hyperbolic sine",
    explanation: About {
        formula: "asinh(x / cofactor): nearly linear within a cofactor of zero, and logarithmic beyond.",
        learns: "Nothing.",
        shape: "Changed: both tails are pulled in.",
        outliers: "They come much nearer, and affect no other value.",
        choose: "For cytometry (a cofactor of 5 for mass, 150 for flow), and for signed amounts with long tails.",
    },
    settings: &[Setting::new("cofactor", "1", Kind::POSITIVE, "the size at which the curve starts to bend")],
    build: |settings| row_local(Asinh { cofactor: settings.number("cofactor") }, Inverse::Increasing),
};

#[derive(Clone)]
struct Asinh {
    cofactor: f64,
}

impl Rewrite for Asinh {
    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        // The standard library's overflows near the top of the range.
        cells.iter_mut().for_each(|cell| *cell = libm::asinh(*cell / self.cofactor));
        Ok(())
    }

    fn undo(&self, _: usize, value: f64) -> f64 {
        value.sinh() * self.cofactor
    }

    fn express<'a>(&self, _: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let each = |&cell: &Term<'a>| {
            (cell / self.cofactor).asinh().ranked_as(cell).rising_with(cell, of_one_cell(self.clone()))
        };
        Some(cells.iter().map(each).collect())
    }

    fn express_inverse<'a>(&self, _: usize, value: Term<'a>) -> Option<Term<'a>> {
        Some(value.sinh() * self.cofactor)
    }
}
