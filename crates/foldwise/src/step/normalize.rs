//! Scaling each row to length one.

use super::rewrite::{Rewrite, row_local};
use super::{About, Inverse, Refusal, Step};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Draft, Term};
use crate::kernel::vector::unit_of;

pub(super) const NORMALIZE: Entry<dyn Step> = Entry {
    name: "normalize",
    summary: "Scale each row to length one",
    phrase: "scaling of each sample to unit {norm} norm",
    explanation: About {
        formula: "x / the norm of its row: the root of the summed squares, the sum of the magnitudes, or the \
            largest magnitude. A row of zeros stays as it is.",
        learns: "Nothing.",
        shape: "Each row keeps its shape and loses its size.",
        outliers: "One huge value shrinks the rest of its row.",
        choose: "For spectra and word counts, where the direction of a row matters and its size does not.",
    },
    settings: &[Setting::new(
        "norm",
        "l2",
        Kind::Word(&["l2", "l1", "max"]),
        "how a row's length is measured",
    )],
    build: |settings| row_local(Normalize { norm: settings.word("norm") }, Inverse::None),
};

#[derive(Clone)]
struct Normalize {
    norm: &'static str,
}

impl Rewrite for Normalize {
    const READS_ROW: bool = true;
    const READS_INDICATORS: bool = true;

    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        let unit = unit_of(cells);
        let sizes = cells.iter().filter(|cell| !cell.is_nan()).map(|cell| cell.abs() / unit);
        let norm = match self.norm {
            "l2" => sizes.map(|size| size * size).sum::<f64>().sqrt(),
            "l1" => sizes.sum(),
            _ => sizes.fold(0.0, f64::max),
        };
        if norm > 0.0 {
            cells.iter_mut().for_each(|cell| *cell = *cell / unit / norm);
        }
        Ok(())
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let cells = draft.tamed(cells);
        let sizes = cells.iter().map(|cell| cell.abs().fill(0.0));
        let norm = match self.norm {
            "l2" => draft.sum_in_order(sizes.map(Term::square)).sqrt(),
            "l1" => draft.sum_in_order(sizes),
            _ => draft.greatest(sizes),
        };
        let norm = norm.above(0.0).choose(norm, 1.0);
        Some(cells.into_iter().map(|cell| cell / norm).collect())
    }
}
