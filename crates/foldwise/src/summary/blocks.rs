//! Every fold's summary from one pass over the rows.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Summary, merged};
use crate::table::Table;

/// Small folds share a block of at least this many rows, so that under leave-one-out the summaries
/// take less memory than the table.
const LEAST_ROWS: usize = 16;

/// Summaries of a table's rows, in blocks by the fold that holds them out.
///
/// A fold's summary is the merge of the blocks before its own, the blocks after it, and the other
/// folds in its block. None of these touches a row that the fold holds out.
pub(crate) struct Blocks<'a, S> {
    table: &'a Table,
    held_out: &'a [Vec<usize>],
    /// The folds in each block.
    spans: Vec<Range<usize>>,
    /// For each block, the summary of all rows outside it.
    outside: Vec<Arc<S>>,
}

impl<'a, S: Summary> Blocks<'a, S> {
    /// `held_out` lists each fold's rows, and no row twice. Rows that it omits always train.
    pub fn new(table: &'a Table, held_out: &'a [Vec<usize>]) -> Self {
        let spans = spans(held_out);
        let mut is_held_out = vec![false; table.rows()];
        held_out.iter().flatten().for_each(|&row| is_held_out[row] = true);
        let always: Vec<usize> = (0..table.rows()).filter(|&row| !is_held_out[row]).collect();

        let mut before = S::of(&table.take(&always));
        if spans.len() <= 1 {
            return Self { table, held_out, spans, outside: vec![Arc::new(before)] };
        }
        let mut blocks: Vec<S> =
            spans.par_iter().map(|span| S::of(&table.take(&held_out[span.clone()].concat()))).collect();
        let mut outside = Vec::with_capacity(blocks.len());
        for block in &blocks {
            outside.push(before.clone());
            before.merge(block);
        }
        let mut after: Option<S> = None;
        for summary in outside.iter_mut().rev() {
            after.iter().for_each(|after| summary.merge(after));
            after = blocks.pop().into_iter().chain(after).reduce(merged);
        }
        Self { table, held_out, spans, outside: outside.into_iter().map(Arc::new).collect() }
    }

    /// The summary of one fold's training rows.
    pub fn training(&self, fold: usize) -> Arc<S> {
        let block = self.spans.partition_point(|span| span.end <= fold);
        let others = self.spans[block].clone().filter(|&other| other != fold);
        let rows: Vec<usize> = others.flat_map(|other| &self.held_out[other]).copied().collect();
        if rows.is_empty() {
            return self.outside[block].clone();
        }
        let mut summary = S::of(&self.table.take(&rows));
        summary.merge(&self.outside[block]);
        Arc::new(summary)
    }
}

fn spans(held_out: &[Vec<usize>]) -> Vec<Range<usize>> {
    // A few folds can afford a block each, however small.
    let least = if held_out.len() <= 10 { 1 } else { LEAST_ROWS };
    let (mut spans, mut start, mut rows) = (Vec::new(), 0, 0);
    for (fold, held) in held_out.iter().enumerate() {
        rows += held.len();
        if rows >= least || fold + 1 == held_out.len() {
            spans.push(start..fold + 1);
            (start, rows) = (fold + 1, 0);
        }
    }
    spans
}
