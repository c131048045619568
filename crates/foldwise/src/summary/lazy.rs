//! Summaries that few pipelines need. That of a fold's held-out rows is worked out when another fold first asks.

use std::sync::OnceLock;

use super::logs::LogSums;
use super::products::Products;
use super::{Moments, Summary, rows_by_class};
use crate::kernel::parallel::map_pieces;
use crate::table::{Outcome, Table, TargetKind};

/// Each fold merges every other block, so the work grows with the square of the number of folds.
const MOST_FOLDS: usize = 100;
/// With fewer rows in a block than this, merging its sums of logarithms costs more than they save.
const LEAST_LOGGED: usize = 128;

/// With fewer rows of a class in a block than this, their moments would take nearly as much room as they do.
const LEAST_IN_CLASS: usize = 12;

pub(crate) struct LazyBlocks {
    table: Table,
    outcome: Option<Outcome>,
    blocks: Vec<Block>,
}

#[derive(Default)]
struct Block {
    rows: Vec<usize>,
    products: OnceLock<Option<Products>>,
    class_moments: OnceLock<Vec<Moments>>,
    /// Of the magnitudes, and of one more than them.
    logs: [OnceLock<Vec<LogSums>>; 2],
}

impl LazyBlocks {
    /// `None` unless the folds hold out each row once.
    pub fn new(table: &Table, outcome: Option<&Outcome>, held_out: &[Vec<usize>]) -> Option<Self> {
        let is_partition = held_out.iter().map(Vec::len).sum::<usize>() == table.rows();
        (is_partition && held_out.len() <= MOST_FOLDS).then(|| Self {
            table: table.clone(),
            outcome: outcome.cloned(),
            blocks: held_out.iter().map(|rows| Block { rows: rows.clone(), ..Block::default() }).collect(),
        })
    }

    /// The cross-products of a fold's training rows, as `view` reads them. `None` where sharing would not pay,
    /// or `view` is not an affine image of just those rows.
    pub fn products(&self, fold: usize, view: &Table) -> Option<Products> {
        let outcome = self.outcome.as_ref().filter(|outcome| *outcome.kind() == TargetKind::Numbers)?;
        let folds = self.blocks.len();
        let stored = self.table.width() + 1;
        let is_tall = stored * folds <= view.rows();
        let is_most_columns = (view.width() + 1).pow(2) * folds >= stored.pow(2);
        let stretches = view.stretches().filter(|_| is_tall && is_most_columns)?;
        let others = self.others(fold, view, |block| {
            let of_block = || Products::of(&self.table.take(&block.rows), outcome.take(&block.rows).values());
            block.products.get_or_init(of_block)
        })?;
        let mut others = others.into_iter().flatten();
        let first = others.next()?.clone();
        others.fold(first, Products::merged).as_read(view, stretches)
    }

    /// The moments of each class among a fold's training rows, in the stored cells. `None` where sharing would not pay.
    pub fn class_moments(&self, fold: usize, view: &Table) -> Option<Vec<Moments>> {
        let outcome = self.outcome.as_ref()?;
        (view.rows() >= LEAST_IN_CLASS * (self.blocks.len() - 1) * outcome.classes()?.len()).then_some(())?;
        let others = self.others(fold, view, |block| {
            let of_class =
                |rows: &Vec<usize>| Moments::on_one_thread(&self.table.take(&block.rows).take(rows));
            block
                .class_moments
                .get_or_init(|| rows_by_class(&outcome.take(&block.rows)).iter().map(of_class).collect())
        })?;
        let (first, rest) = others.split_first()?;
        let mut merged = first.to_vec();
        for block in rest {
            merged.iter_mut().zip(block.iter()).for_each(|(merged, class)| merged.merge(class));
        }
        Some(merged)
    }

    /// For each block of a fold's training rows, each stored column's sums for the logarithm of its magnitudes,
    /// which `adds_one` to them or not. `None` where sharing would not pay, or `view` changes the values.
    pub fn log_sums(&self, fold: usize, view: &Table, adds_one: bool) -> Option<Vec<&Vec<LogSums>>> {
        let folds = self.blocks.len();
        let pays = view.rows() >= LEAST_LOGGED * folds && view.width() * folds >= 2 * self.table.width();
        (pays && !view.is_mapped()).then_some(())?;
        self.others(fold, view, |block| {
            let of_block = || LogSums::of_columns(&self.table.take(&block.rows), f64::from(adds_one));
            block.logs[usize::from(adds_one)].get_or_init(of_block)
        })
    }

    /// The `summary` of every block but the fold's own, if `view` has just their rows. No parallel work may
    /// start in making one: a thread that took it up could come to wait for itself.
    fn others<'a, T: Sync>(
        &'a self,
        fold: usize,
        view: &Table,
        summary: impl Fn(&'a Block) -> &'a T + Sync,
    ) -> Option<Vec<&'a T>> {
        let folds = self.blocks.len();
        // Each fold starts after its own block, so that folds on other threads seldom wait for it.
        let others =
            || map_pieces(folds - 1, 1, |other| summary(&self.blocks[(fold + 1 + other.start) % folds]));
        (view.rows() + self.blocks[fold].rows.len() == self.table.rows()).then(others)
    }
}
