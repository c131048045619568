//! Quantile normalisation, against a frozen reference.

use std::ops::Range;

use super::rewrite::{self, Rewrite};
use super::{About, Plan, Refusal, Step, Traits, blockwise};
use crate::catalog::Entry;
use crate::formula::{Draft, Order, Term};
use crate::kernel::Matrix;
use crate::kernel::parallel::reduce;
use crate::kernel::vector::{add_scaled, all_finite, mean};
use crate::learned::{Learned, Scope};
use crate::rounding::Tolerance;
use crate::summary::{ascending, even_quantiles, sort};
use crate::table::{Columns, Values};
use crate::training::Training;
use crate::{Error, Result};

pub(super) const QUANTILENORM: Entry<dyn Step> = Entry {
    name: "quantilenorm",
    summary: "Give every row the distribution of the average training row",
    phrase: "quantile normalisation",
    explanation: About {
        formula: "The kth lowest value of a row becomes the kth value of the reference. Equal values share the \
            mean of theirs. A row with gaps is matched to the reference quantile for quantile.",
        learns: "The `reference`: the mean of the sorted training rows.",
        shape: "Every row's is replaced by the reference's.",
        outliers: "A row's highest value becomes the reference's highest, however far out it lay.",
        choose: "For microarray and proteomic intensities, when samples should share one distribution.",
    },
    settings: &[],
    build: |settings| blockwise::step(QuantileNorm(settings.rules.tolerance())),
};

struct QuantileNorm(Tolerance);

impl Step for QuantileNorm {
    fn traits(&self) -> Traits {
        Traits::NORMALISING
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let (table, width) = (training.table(), training.table().width());
        // Each row is added as a share of the whole, so that the sum cannot overflow.
        let share = 1.0 / table.rows() as f64;
        let leaf = |rows: Range<usize>| {
            let (mut sum, mut count) = (Matrix::zeros(1, width), 0.0);
            for mut cells in rows.map(|row| table.row(row)) {
                if !sort(&mut cells).is_empty() {
                    add_scaled(sum.cells_mut(), share, &even_quantiles(&cells, width - 1));
                    count += 1.0;
                }
            }
            (sum, count)
        };
        let (sum, count) =
            reduce(0..table.rows(), table.tile_rows().max(8), &leaf, &|a, b| (a.0.plus(b.0), a.1 + b.1));
        let reference: Vec<f64> = sum.cells().iter().map(|sum| sum * (table.rows() as f64 / count)).collect();
        Ok(Learned::default().with("reference", None, Scope::List, reference))
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let reference = learned.find("reference", None, Scope::List)?;
        if reference.len() != columns.len() || !all_finite(reference) {
            return Err(
                Error::new("there is no value to make a reference from").cure("check the columns in on=")
            );
        }
        Ok(rewrite::all(Reference { values: reference.clone(), tolerance: self.0 }, columns))
    }
}

struct Reference {
    values: Values,
    tolerance: Tolerance,
}

impl Rewrite for Reference {
    const READS_ROW: bool = true;

    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        let order = ascending(cells, self.tolerance);
        let Some(last) = order.len().checked_sub(1) else { return Ok(()) };
        let (targets, mut below) = (even_quantiles(&self.values, last), 0);
        for tied in order.chunk_by(|a, b| a.0 == b.0) {
            let value = mean(&targets[below..below + tied.len()]);
            tied.iter().for_each(|&(_, at)| cells[at] = value);
            below += tied.len();
        }
        Ok(())
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let reference = draft.row(self.values.iter().map(|&value| draft.constant(value)));
        let (parts, last) = (draft.count(cells) - 1.0, self.values.len() as f64 - 1.0);
        let is_lone = parts.at_most(0.0);
        let target = |part: usize| {
            reference.at_rank(is_lone.choose(last / 2.0, draft.constant(part as f64 * last) / parts))
        };
        // Those past the number of cells present repeat the highest, and are never read.
        let targets = draft.row((0..cells.len()).map(target));
        let size = self.values.iter().fold(0.0, |most, value| value.abs().max(most));
        let each = |([below, through], &cell): ([Term<'a>; 2], &Term<'a>)| {
            let others =
                targets.order(Order::SumToRank, through - 1.0) - targets.order(Order::SumToRank, below);
            let mean = (targets.order(Order::AtRank, below) + others) / (through - below);
            mean.missing_with(cell).with_leeway(size)
        };
        Some(draft.ranks(cells, self.tolerance).into_iter().zip(cells).map(each).collect())
    }
}
