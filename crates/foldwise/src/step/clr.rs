//! The centred log-ratio.

use super::log::Log;
use super::rewrite::{Rewrite, row_local};
use super::{About, Inverse, Refusal, Step};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Draft, Term};
use crate::kernel::vector::mean;

pub(super) const CLR: Entry<dyn Step> = Entry {
    name: "clr",
    summary: "Centred log-ratio within each row",
    phrase: "a centred log-ratio transformation",
    explanation: About {
        formula: "ln(x + offset), less the mean of those logarithms over its row. x + offset must be above zero.",
        learns: "Nothing.",
        shape: "Changed, as by a log. Each row sums to zero.",
        outliers: "High ones come much nearer. A value near zero becomes one, unless there is an offset.",
        choose: "For compositions, such as microbiome counts and cell shares, where only ratios mean anything.",
    },
    settings: &[Setting::new("offset", "0", Kind::ANY_NUMBER, "added before the logarithm is taken")],
    build: |settings| row_local(Clr(Log::natural("clr", settings.number("offset"))), Inverse::None),
};

#[derive(Clone)]
struct Clr(Log);

impl Rewrite for Clr {
    const READS_ROW: bool = true;

    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        self.0.rewrite(cells)?;
        // An overflow is left as it is, for the engine to report.
        let center = mean(&cells.iter().copied().filter(|cell| cell.is_finite()).collect::<Vec<_>>());
        cells.iter_mut().filter(|cell| cell.is_finite()).for_each(|cell| *cell -= center);
        Ok(())
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let logs = self.0.express(draft, cells)?;
        let center = draft.total(logs.iter().copied()) / draft.count(&logs);
        Some(logs.into_iter().map(|log| (log - center).ranked_as(log)).collect())
    }
}
