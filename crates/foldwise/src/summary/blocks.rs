//! Every fold's summary from one pass over the rows.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Summary, TILE_COLUMNS, merged};
use crate::kernel::parallel::map_pieces;
use crate::table::Table;

/// Past this many folds they share blocks, so that under leave-one-out the summaries take less
/// memory than the table. The rule never looks at a fold's size, which its held-out rows decide.
const MOST_BLOCKS: usize = 24;
const FOLDS_IN_SHARED_BLOCK: usize = 6;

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

fn folds_in_block(folds: usize) -> usize {
    if folds > MOST_BLOCKS { FOLDS_IN_SHARED_BLOCK } else { 1 }
}

/// The number of summaries that are kept for so many folds.
pub(crate) fn block_count(folds: usize) -> usize {
    folds.div_ceil(folds_in_block(folds))
}

impl<'a, S: Summary> Blocks<'a, S> {
    /// `held_out` lists each fold's rows, and no row twice. Rows that it omits always train.
    pub fn new(table: &'a Table, held_out: &'a [Vec<usize>]) -> Self {
        let folds_in_block = folds_in_block(held_out.len());
        let always = table.take_list(rows_outside(held_out, table.rows()));
        if held_out.len() <= 1 {
            return Self { table, held_out, folds_in_block, outside: vec![Arc::new(S::of(&always))] };
        }
        let blocks: Vec<Table> =
            held_out.par_chunks(folds_in_block).map(|folds| table.take_list(folds.concat())).collect();
        // A strip's summaries are all merged while they are still in the cache.
        let strips = map_pieces(table.width(), TILE_COLUMNS, |columns| {
            let blocks = blocks.par_iter().map(|block| S::of_strip(block, columns.clone())).collect();
            outside_each(S::of_strip(&always, columns), blocks)
        });
        let join = |block: usize| Arc::new(S::joined(strips.iter().map(|strip| &strip[block])));
        Self {
            table,
            held_out,
            folds_in_block,
            outside: (0..blocks.len()).into_par_iter().map(join).collect(),
        }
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

/// Those of `rows` rows that no fold holds out.
fn rows_outside(held_out: &[Vec<usize>], rows: usize) -> Vec<usize> {
    if held_out.iter().map(Vec::len).sum::<usize>() == rows {
        return Vec::new();
    }
    let mut is_held_out = vec![false; rows];
    held_out.iter().flatten().for_each(|&row| is_held_out[row] = true);
    (0..rows).filter(|&row| !is_held_out[row]).collect()
}

/// For each block, the merge of `always` with the blocks before it, and then with those after it.
fn outside_each<S: Summary>(always: S, mut blocks: Vec<S>) -> Vec<S> {
    let mut outside = vec![always];
    for (position, block) in blocks[..blocks.len() - 1].iter().enumerate() {
        outside.push(merged(outside[position].clone(), block));
    }
    let mut after = blocks.pop();
    for summary in outside.iter_mut().rev().skip(1) {
        if let Some(after) = &after {
            summary.merge(after);
        }
        after = blocks.pop().zip(after).map(|(block, after)| merged(block, &after));
    }
    outside
}
