//! Counts per million.

use super::counts::{express_library_size, library_size, per_million};
use super::rewrite::{Rewrite, row_local};
use super::{About, Inverse, Refusal, Step};
use crate::Result;
use crate::catalog::Entry;
use crate::formula::{Draft, Term};

pub(super) const CPM: Entry<dyn Step> = Entry {
    name: "cpm",
    summary: "Counts per million of each row's total",
    phrase: "conversion to counts per million",
    explanation: About {
        formula: "x / (the sum of its row) × 10⁶. No count may be negative, and no row all zero.",
        learns: "Nothing.",
        shape: "Each row keeps its shape. Columns lose the part of their spread that came from sequencing depth.",
        outliers: "One huge count lowers every other value in its row; `tmm` and `sizefactors` resist that.",
        choose: "First, for raw sequencing counts, as in `cpm, expressed, log2(offset=1), zscore`.",
    },
    settings: &[],
    build: |_| row_local(Cpm, Inverse::None),
};

#[derive(Clone)]
struct Cpm;

impl Rewrite for Cpm {
    const READS_ROW: bool = true;

    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        library_size(cells).map(|size| per_million(cells, size))
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let size = express_library_size(draft, cells);
        Some(cells.iter().map(|&count| (count / size * 1e6).ranked_as(count)).collect())
    }
}
