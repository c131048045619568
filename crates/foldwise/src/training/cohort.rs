//! Where training rows come from: a cohort, divided into folds that share their summaries.

use std::sync::Arc;

use super::{FoldProducts, Stored, Training, no_target};
use crate::Result;
use crate::split::Split;
use crate::summary::{Blocks, Moments, Order, ProductBlocks, Summary};
use crate::table::{Outcome, Table};

/// Rows that are to be divided into folds, once or many times.
pub(crate) struct Cohort {
    table: Table,
    outcome: Option<Outcome>,
    order: Option<Arc<Order>>,
}

impl Cohort {
    /// With `sort`, each column is sorted once, for the quantiles of every fold and inner fold.
    pub fn new(table: &Table, outcome: Option<Outcome>, sort: bool) -> Result<Self> {
        let table = table.settled()?;
        let order = (sort && u32::try_from(table.rows()).is_ok()).then(|| Arc::new(Order::new(&table)));
        Ok(Self { table, outcome, order })
    }

    /// A fold's training rows, to be divided into inner folds. No step may have changed them yet.
    pub fn within(training: &Training) -> Self {
        debug_assert!(!training.table.is_mapped() && training.table.columns().picks().is_none());
        let order = training.stored.as_ref().and_then(|stored| stored.order.clone());
        Self { table: training.table.clone(), outcome: training.outcome.clone(), order }
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn outcome(&self) -> Result<&Outcome> {
        self.outcome.as_ref().ok_or_else(no_target)
    }

    /// The same rows with shuffled outcomes, which shares the sorting.
    pub fn relabelled(&self, outcome: Outcome) -> Self {
        Self { table: self.table.clone(), outcome: Some(outcome), order: self.order.clone() }
    }

    /// All the rows as training rows, for the final fit.
    pub fn whole(&self) -> Training {
        self.training(self.table.clone(), self.outcome.clone(), Arc::new(Moments::of(&self.table)))
    }

    pub fn folds<'a>(&'a self, split: &'a Split) -> Folds<'a> {
        let outcome = self.outcome.as_ref().filter(|_| split.trains_on_the_rest());
        let products = ProductBlocks::new(&self.table, outcome, &split.held_out).map(Arc::new);
        Folds { cohort: self, split, moments: PerFold::new(&self.table, split), products }
    }

    fn training(&self, table: Table, outcome: Option<Outcome>, moments: Arc<Moments>) -> Training {
        let stored = Stored { moments, order: self.order.clone(), products: None };
        Training { stored: Some(stored), ..Training::plain(table, outcome) }
    }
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
    cohort: &'a Cohort,
    split: &'a Split,
    moments: PerFold<'a, Moments>,
    products: Option<Arc<ProductBlocks>>,
}

impl Folds<'_> {
    pub fn training(&self, fold: usize) -> Training {
        let Cohort { table, outcome, .. } = self.cohort;
        let rows = self.split.training(fold, table.rows());
        let outcome = outcome.as_ref().map(|outcome| outcome.take(&rows));
        let products = self.products.clone().zip(outcome.clone());
        let mut training = self.cohort.training(table.take_list(rows), outcome, self.moments.training(fold));
        if let (Some(stored), Some((blocks, outcome))) = (&mut training.stored, products) {
            stored.products = Some(FoldProducts { blocks, fold, outcome });
        }
        training
    }

    /// The held-out rows' features. Their outcomes are for the scorer alone.
    pub fn held_out(&self, fold: usize) -> Table {
        self.cohort.table.take(&self.split.held_out[fold])
    }
}
