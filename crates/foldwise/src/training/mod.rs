//! The only thing that a step or model can learn from.

mod cohort;
mod replay;
mod summaries;

use std::sync::{Arc, OnceLock};

pub(crate) use self::cohort::{Cohort, PerFold, reserve_summaries};
pub(crate) use self::replay::{Replay, Reply, Request};
pub(crate) use self::summaries::Summaries;
use crate::Result;
use crate::kernel::random::{Branch, Seed};
use crate::kernel::vector::all_finite;
use crate::split::Rows;
use crate::summary::{LazyBlocks, LogSums, Moments, Order, Products, Summary, class_moments, quantiles_of};
use crate::table::{Gaps, Map, Op, Outcome, Table};

/// Training rows, with their outcomes, groups and times, and nothing else.
///
/// Summaries may come from work shared with other folds. That work is private to this module, and
/// whether it is used depends on the training cells alone.
#[derive(Clone)]
pub(crate) struct Training {
    table: Table,
    rows: Rows,
    /// Of the stored cells, before any map. Gone once a step has written new cells.
    stored: Option<Stored>,
    /// Of the table as it reads, if [`Self::summarised`] has worked them out.
    moments: Option<Arc<Moments>>,

    /// Whether the table as it reads is plainly finite, once that has been asked.
    is_finite: OnceLock<bool>,
    seed: Seed,
    /// The features of rows from new batches that are never scored. No step or model is shown them as training rows.
    reference: Option<Table>,
    is_inner_fold: bool,
}

#[derive(Clone)]
struct Stored {
    moments: Arc<Moments>,
    order: Option<Arc<Order>>,
    lazy: Option<FoldBlocks>,
}

/// One fold's share in the summaries that a split makes on demand.
#[derive(Clone)]
struct FoldBlocks {
    blocks: Arc<LazyBlocks>,
    fold: usize,
    /// The training outcome, as the blocks have it.
    outcome: Option<Outcome>,
}

impl Training {
    /// Every row of a table, each a group of its own, with no work shared.
    pub fn plain(table: Table, outcome: Option<Outcome>) -> Self {
        let rows = Rows::independent(table.rows(), outcome);
        Self::new(table, rows, None)
    }

    fn new(table: Table, rows: Rows, stored: Option<Stored>) -> Self {
        Self {
            table,
            rows,
            stored,
            moments: None,
            is_finite: OnceLock::new(),
            seed: Seed::default(),
            reference: None,
            is_inner_fold: false,
        }
    }

    pub fn with_reference(self, reference: Option<Table>) -> Self {
        Self { reference, ..self }
    }

    /// The training rows alone, and any reference rows.
    pub fn split_reference(mut self) -> (Self, Option<Table>) {
        let reference = self.reference.take();
        (self, reference)
    }

    /// Their outcomes, groups and times. Whatever divides them again must go by these.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// Whether the fit only tries a candidate, and is then thrown away.
    pub fn is_inner_fold(&self) -> bool {
        self.is_inner_fold
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn outcome(&self) -> Result<&Outcome> {
        self.rows.require_outcome()
    }

    /// The same rows, with outcomes that follow from their own.
    pub fn with_outcome(&self, outcome: Outcome) -> Self {
        Self { rows: self.rows.with_outcome(outcome), ..self.clone() }
    }

    /// The root of every random choice in this fit.
    pub fn seed(&self) -> Seed {
        self.seed
    }

    pub fn seeded(&self, seed: Seed) -> Self {
        Self { seed, ..self.clone() }
    }

    /// The same rows, for a part of the fit that has random streams of its own.
    pub fn branch(&self, branch: Branch) -> Self {
        self.seeded(self.seed.branch(branch))
    }

    /// The same, with its moments worked out for a step that will ask more than once.
    pub fn summarised(&self) -> Self {
        Self { moments: Some(self.moments()), ..self.clone() }
    }

    pub fn moments(&self) -> Arc<Moments> {
        if let Some(moments) = &self.moments {
            return moments.clone();
        }
        match (self.stored.as_ref().filter(|_| !self.table.is_mapped()), self.table.columns().picks()) {
            (Some(stored), None) => stored.moments.clone(),
            (Some(stored), Some(picks)) => Arc::new(stored.moments.select(picks)),
            (None, _) => Arc::new(Moments::of(&self.table)),
        }
    }

    /// The moments to within rounding, which after a scaler need no pass over the table.
    pub fn near_moments(&self) -> Arc<Moments> {
        let stored = self.stored.as_ref().filter(|_| self.table.is_mapped());
        stored.and_then(|stored| stored.moments.as_read(&self.table)).map_or_else(|| self.moments(), Arc::new)
    }

    /// For each share, every column's quantile.
    pub fn quantiles<const N: usize>(&self, shares: [f64; N]) -> [Vec<f64>; N] {
        let order = self.stored.as_ref().and_then(|stored| stored.order.as_ref());
        if let Some(order) = order.filter(|_| !self.table.is_mapped()) {
            let mut by_share = order.quantiles(&self.table, &shares);
            return std::array::from_fn(|share| std::mem::take(&mut by_share[share]));
        }
        let by_column = self.table.map_columns(|_, values| quantiles_of(values, &shares));
        std::array::from_fn(|share| by_column.iter().map(|quantiles| quantiles[share]).collect())
    }

    /// The moments of each class's rows.
    pub fn class_moments(&self) -> Result<Vec<Moments>> {
        let outcome = self.outcome()?;
        let numbers = (Moments::NUMBERS * outcome.kind().outputs()) as f64 * self.table.width() as f64;
        let _memory =
            self.table.reserve_for("the classes' means", numbers, "merge classes")?.with_scratch(numbers);
        // After a scaler, they follow from those of the stored cells, which need no copy and no division.
        let from_stored = || {
            let shared =
                self.blocks_with_outcome().and_then(|(blocks, fold)| blocks.class_moments(fold, &self.table));
            let stored = shared.unwrap_or_else(|| class_moments(&self.table.unmapped(), outcome));
            stored.iter().map(|class| class.as_read(&self.table)).collect()
        };
        let is_scaled = self.table.is_mapped() && self.table.stretches().is_some();
        let has_stored = self.stored.is_some() && self.table.columns().picks().is_none();
        Ok((is_scaled && has_stored)
            .then(from_stored)
            .flatten()
            .unwrap_or_else(|| class_moments(&self.table, outcome)))
    }

    /// The cross-products of the features as they read and a numeric outcome, if they can be had
    /// from work shared with other folds for less than it costs to read the table.
    pub fn shared_products(&self) -> Option<Products> {
        let is_unweighted = self.rows.outcome.as_ref()?.weights().is_none();
        let (blocks, fold) = self.blocks_with_outcome().filter(|_| is_unweighted)?;
        blocks.products(fold, &self.table)
    }

    /// The split's blocks and this fold's number, unless a step has changed the outcome that they have.
    fn blocks_with_outcome(&self) -> Option<(&LazyBlocks, usize)> {
        let FoldBlocks { blocks, fold, outcome } = self.stored.as_ref()?.lazy.as_ref()?;
        std::ptr::eq(outcome.as_ref()?.values(), self.rows.outcome.as_ref()?.values())
            .then_some((blocks, *fold))
    }

    /// For each column, the sums for its logarithms in each of some blocks of the rows, if other folds share them.
    pub fn shared_log_sums(&self, adds_one: bool) -> Option<Vec<Vec<&LogSums>>> {
        let FoldBlocks { blocks, fold, .. } = self.stored.as_ref()?.lazy.as_ref()?;
        let blocks = blocks.log_sums(*fold, &self.table, adds_one)?;
        let of_column =
            |column: usize| blocks.iter().map(|block| &block[self.table.columns().stored(column)]).collect();
        Some((0..self.table.width()).map(of_column).collect())
    }

    /// Where the first missing cell and the first infinite cell are.
    pub fn gaps(&self) -> Gaps {
        if self.is_plainly_finite() { Gaps::default() } else { self.table.gaps() }
    }

    /// Whether the stored summary alone shows every cell to be finite. Maps are monotone, so the
    /// ends of a column stand for all of it.
    fn is_plainly_finite(&self) -> bool {
        let is_it = |Stored { moments, .. }: &Stored| {
            let columns = self.table.columns();
            let rows = self.table.rows() as f64;
            let is_complete = match columns.picks() {
                Some(picks) => picks.iter().all(|&column| moments.count[column] == rows),
                None => moments.count.iter().fold(true, |all, &count| all & (count == rows)),
            };
            is_complete
                && [&moments.min, &moments.max].iter().all(|ends| all_finite(&self.table.as_read(ends)))
        };
        *self.is_finite.get_or_init(|| self.stored.as_ref().is_some_and(is_it))
    }

    /// The same rows as another table has them, with all that was known of this one forgotten.
    fn viewed(&self, table: Table) -> Self {
        Self { table, moments: None, is_finite: OnceLock::new(), ..self.clone() }
    }

    /// The same rows, with some of the columns.
    pub fn select(&self, columns: &[usize]) -> Self {
        self.viewed(self.table.select(columns))
    }

    /// The same rows, mapped. With nothing to fill, a fill is left out, which keeps the summaries valid.
    pub fn mapped(&self, maps: &[Map]) -> Self {
        let needed = maps.iter().filter(|map| map.op() != Op::Fill || !self.is_plainly_finite());
        self.viewed(self.table.mapped(needed.cloned()))
    }

    /// Other rows, each of which has the outcome, weight, group and time of its source among these.
    pub fn resampled(&self, table: Table, sources: &[usize]) -> Self {
        Self { rows: self.rows.resampled(sources), ..self.rewritten(table) }
    }

    /// The same rows, with the cells that a step wrote for them.
    pub fn rewritten(&self, table: Table) -> Self {
        Self { stored: None, ..self.viewed(table) }
    }
}

#[cfg(test)]
mod tests;
