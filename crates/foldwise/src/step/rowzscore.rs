//! The z-score across a row.

use super::rewrite::{Rewrite, row_local};
use super::{About, Inverse, Refusal, Step};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Draft, Term};
use crate::kernel::vector::standardise;

pub(super) const ROWZSCORE: Entry<dyn Step> = Entry {
    name: "rowzscore",
    summary: "Give each row mean 0 and standard deviation 1",
    phrase: "standardisation within each sample",
    explanation: About {
        formula: "(x − the mean of its row) / the standard deviation of its row. A constant row gives zeros.",
        learns: "Nothing.",
        shape: "Each row keeps its shape, and loses its level and its spread.",
        outliers: "One extreme value squeezes the rest of its row.",
        choose: "For log intensities or spectra whose samples differ in brightness and contrast.",
    },
    settings: &[Setting::new(
        "ddof",
        "1",
        Kind::Count(0, 1),
        "1 for the sample standard deviation; 0 matches SciPy",
    )],
    build: |settings| row_local(RowZScore { ddof: settings.number("ddof") }, Inverse::None),
};

#[derive(Clone)]
struct RowZScore {
    ddof: f64,
}

impl Rewrite for RowZScore {
    const READS_ROW: bool = true;

    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        standardise(cells, self.ddof);
        Ok(())
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        // Move for move as `standardise`, so that the bits are the same.
        let (count, cells) = (draft.count(cells), draft.tamed(cells));
        let first = draft.first(&cells);
        let gaps: Vec<_> = cells.iter().map(|&cell| cell - first).collect();
        let unit = draft.most(&cells).power_of_two();
        let is_constant = draft.most(&gaps).power_of_two().at_most(unit * (4.0 * f64::EPSILON));
        let mean = draft.total_in_lanes(gaps.iter().copied()) / count;
        let centred: Vec<_> = gaps.into_iter().map(|gap| gap - mean).collect();
        let sd = (draft.total_in_lanes(centred.iter().map(|gap| gap.square())) / (count - self.ddof)).sqrt();
        let (kept, sd) = (is_constant.choose(0.0, 1.0), is_constant.choose(1.0, sd));
        Some(centred.into_iter().map(|gap| gap * kept / sd).collect())
    }
}
