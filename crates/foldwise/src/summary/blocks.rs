//! Every fold's summary from one pass over the rows.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Summary, merged};
use crate::table::Table;

/// Past this many folds they share blocks, so that under leave-one-out the summaries take less
/// memory than the table. The rule never looks at a fold's size, which its held-out rows decide.
const MOST_BLOCKS: usize = 24;
const FOLDS_IN_SHARED_BLOCK: usize = 12;

/// Summaries of a table's rows, in blocks by the fold that holds them out.
///
/// A fold's summary is the merge of the blocks before its own, the blocks after it, and any other
/// folds in its block. None of these touches a row that the fold holds out.
pub(crate) struct Blocks<'a, S> {
    table: &'a Table,
    held_out: &'a [Vec<usize>],
    folds_in_block: usize,
    /// For each block, the summary of all rows outside it.
    outside: Vec<Arc<S>>,
}

impl<'a, S: Summary> Blocks<'a, S> {
    /// `held_out` lists each fold's rows, and no row twice. Rows that it omits always train.
    pub fn new(table: &'a Table, held_out: &'a [Vec<usize>]) -> Self {
        let folds_in_block = if held_out.len() > MOST_BLOCKS { FOLDS_IN_SHARED_BLOCK } else { 1 };
        let mut is_held_out = vec![false; table.rows()];
        held_out.iter().flatten().for_each(|&row| is_held_out[row] = true);
        let always: Vec<usize> = (0..table.rows()).filter(|&row| !is_held_out[row]).collect();
        let always = S::of(&table.take(&always));
        if held_out.len() <= 1 {
            return Self { table, held_out, folds_in_block, outside: vec![Arc::new(always)] };
        }
        let summarise = |folds: &[Vec<usize>]| S::of(&table.take(&folds.concat()));
        let mut blocks: Vec<S> = held_out.par_chunks(folds_in_block).map(summarise).collect();

        // First each holds the blocks before it, and then those after it are merged in.
        let mut outside = vec![always];
        for (position, block) in blocks[..blocks.len() - 1].iter().enumerate() {
            outside.push(merged(outside[position].clone(), block));
        }
        let mut after = blocks.pop();
        for summary in outside.iter_mut().rev().skip(1) {
            after.iter().for_each(|after| summary.merge(after));
            after = blocks.pop().zip(after).map(|(block, after)| merged(block, &after));
        }
        Self { table, held_out, folds_in_block, outside: outside.into_iter().map(Arc::new).collect() }
    }

    /// The summary of one fold's training rows.
    pub fn training(&self, fold: usize) -> Arc<S> {
        let block = fold / self.folds_in_block;
        let sharers =
            self.held_out.iter().enumerate().skip(block * self.folds_in_block).take(self.folds_in_block);
        let rows: Vec<usize> =
            sharers.filter(|(other, _)| *other != fold).flat_map(|(_, rows)| rows).copied().collect();
        if rows.is_empty() {
            return self.outside[block].clone();
        }
        Arc::new(merged(S::of(&self.table.take(&rows)), &self.outside[block]))
    }
}
