//! Where training rows come from: a cohort, divided into folds that share their summaries.

use std::sync::Arc;

use super::{FoldBlocks, Stored, Training};
use crate::Result;
use crate::memory::Reservation;
use crate::split::{Rows, Split};
use crate::summary::{Blocks, LazyBlocks, Moments, Order, Summary, block_count};
use crate::table::{Outcome, Table};

/// Rows that are to be divided into folds, once or many times.
pub(crate) struct Cohort {
    table: Table,
    rows: Rows,
    order: Option<Arc<Order>>,
    _memory: Reservation,
}

impl Cohort {
    /// With `sort`, each column is sorted once, for the quantiles of every fold and inner fold.
    pub fn new(table: &Table, rows: Rows, sort: bool) -> Result<Self> {
        let table = table.settled()?;
        // The order only saves time, so it must leave room for the fits.
        let numbers = (table.rows() * table.width() / 2) as f64;
        let sorts = sort && u32::try_from(table.rows()).is_ok() && table.budget().has_room(4.0 * numbers);
        let _memory = table.budget().hold(if sorts { numbers } else { 0.0 });
        Ok(Self { order: sorts.then(|| Arc::new(Order::new(&table))), table, rows, _memory })
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// The same features with other outcomes. The columns need not be sorted again.
    pub fn relabelled(&self, outcome: Outcome) -> Self {
        let rows = self.rows.with_outcome(outcome);
        Self { table: self.table.clone(), rows, order: self.order.clone(), _memory: Reservation::default() }
    }

    /// All the rows as training rows, for the final fit.
    pub fn whole(&self) -> Training {
        let stored =
            Stored { moments: Arc::new(Moments::of(&self.table)), order: self.order.clone(), lazy: None };
        Training::new(self.table.clone(), self.rows.clone(), Some(stored))
    }

    /// The same with no work shared, to check the usual fit against.
    pub fn plain(&self) -> Training {
        Training::new(self.table.clone(), self.rows.clone(), None)
    }

    pub fn folds<'a>(&'a self, split: &'a Split) -> Folds<'a> {
        Folds::new(&self.table, &self.rows, self.order.as_ref(), split)
    }
}

impl Training {
    /// Divides these rows into inner folds. No step may have changed them yet.
    pub fn folds<'a>(&'a self, split: &'a Split) -> Folds<'a> {
        assert!(!self.table.is_mapped() && self.table.columns().picks().is_none());
        let order = self.stored.as_ref().and_then(|stored| stored.order.as_ref());
        Folds { are_inner: true, ..Folds::new(&self.table, &self.rows, order, split) }
    }
}

/// Sets aside the memory for the summaries that the folds of `split` share.
pub(crate) fn reserve_summaries(table: &Table, split: &Split) -> Result<Reservation> {
    let numbers = (Moments::NUMBERS * block_count(split.len())) as f64 * table.width() as f64;
    // They are built in strips, and then joined.
    Ok(table
        .reserve_for("the folds' summaries", numbers, "use fewer features or folds")?
        .with_scratch(numbers))
}

/// A summary of each fold's training rows.
pub(crate) struct PerFold<'a, S> {
    table: &'a Table,
    split: &'a Split,
    /// Unless folds train on less than all that they do not hold out, as they do in time.
    blocks: Option<Blocks<'a, S>>,
}

impl<'a, S: Summary> PerFold<'a, S> {
    pub fn new(table: &'a Table, split: &'a Split) -> Self {
        Self { table, split, blocks: split.trains_on_the_rest().then(|| Blocks::new(table, &split.held_out)) }
    }

    pub fn training(&self, fold: usize) -> Arc<S> {
        match &self.blocks {
            Some(blocks) => blocks.training(fold),
            None => Arc::new(S::of(&self.table.take(&self.split.training(fold, self.table.rows())))),
        }
    }
}

/// The folds of one split, with the work that they share.
pub(crate) struct Folds<'a> {
    table: &'a Table,
    rows: &'a Rows,
    order: Option<&'a Arc<Order>>,
    split: &'a Split,
    moments: PerFold<'a, Moments>,
    lazy: Option<Arc<LazyBlocks>>,
    are_inner: bool,
}

impl<'a> Folds<'a> {
    fn new(table: &'a Table, rows: &'a Rows, order: Option<&'a Arc<Order>>, split: &'a Split) -> Self {
        let lazy = split
            .trains_on_the_rest()
            .then(|| LazyBlocks::new(table, rows.outcome.as_ref(), &split.held_out));
        Self {
            table,
            rows,
            order,
            split,
            moments: PerFold::new(table, split),
            lazy: lazy.flatten().map(Arc::new),
            are_inner: false,
        }
    }

    pub fn training(&self, fold: usize) -> Training {
        let positions = self.split.training(fold, self.table.rows());
        let rows = self.rows.take(&positions);
        let stored = Stored {
            moments: self.moments.training(fold),
            order: self.order.cloned(),
            lazy: self.lazy.clone().map(|blocks| FoldBlocks { blocks, fold, outcome: rows.outcome.clone() }),
        };
        let reference = Some(self.split.reference(fold)).filter(|rows| !rows.is_empty());
        let training = Training::new(self.table.take_list(positions), rows, Some(stored));
        Training { is_inner_fold: self.are_inner, ..training }
            .with_reference(reference.map(|rows| self.table.take(rows)))
    }

    /// The held-out rows' features. Their outcomes are for the scorer alone.
    pub fn held_out(&self, fold: usize) -> Table {
        self.table.take(&self.split.held_out[fold])
    }
}
