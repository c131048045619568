//! One pass: some questions, each about some rows, put to every chunk.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::bitset::BitSet;
use super::statistic::{Statistic, Total};
use crate::error::PackedError;
use crate::kernel::interrupt::checkpoint;
use crate::pipeline::{Chain, SavedStep, TargetSteps, apply};
use crate::table::{Columns, Outcome, Table, TargetKind};
use crate::wire::{decode, encode};
use crate::{Error, Result};

/// A summary of some rows after some steps.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Question {
    pub steps: Vec<SavedStep>,
    pub target_steps: Vec<SavedStep>,
    /// Unless it is about them all.
    pub columns: Option<Vec<usize>>,
    pub about: Option<Vec<f64>>,
    pub statistic: Statistic,
}

/// What every chunk is told.
#[derive(Serialize, Deserialize)]
pub(super) struct Questions {
    /// How many leading steps they have in common.
    pub shared: usize,
    pub kind: Option<TargetKind>,
    pub all: Vec<Question>,
}

/// What one chunk is told of its own rows, among those that take part.
#[derive(Serialize, Deserialize)]
struct Slice {
    /// The number of rows before the chunk, and up to its end.
    span: Range<usize>,
    origins: Vec<usize>,
    outcomes: Option<Vec<f64>>,
    /// The rows of each question.
    rows_asked: Vec<BitSet>,
}

/// The questions of one pass.
pub struct Pass {
    pub(super) questions: Questions,
    pub(super) rows_asked: Vec<Arc<BitSet>>,
    /// The rows that take part, with no column.
    pub(super) rows: Table,
    pub(super) outcome: Option<Outcome>,
}

/// The answer to each question over some chunks. There is none until one has some of its rows.
#[derive(Serialize, Deserialize)]
pub struct Totals(pub(super) Vec<Option<Result<Total, PackedError>>>);

impl Pass {
    /// Answers it here, from each chunk in turn.
    pub fn over(&self, chunks: impl Iterator<Item = Result<Table>>) -> Result<Totals> {
        let mut totals = self.questions.nothing();
        let mut start = 0;
        let mut rebuilt = None;
        for chunk in chunks {
            let chunk = chunk?;
            let chains = match &rebuilt {
                Some(chains) => chains,
                None => rebuilt.insert(self.questions.chains(chunk.columns())?),
            };
            let slice = self.slice(start..start + chunk.rows());
            self.questions.add(&mut totals, chains, &slice, &chunk.named_as(&self.rows))?;
            start = slice.span.end;
        }
        Ok(totals)
    }

    /// What [`summarise`] is to be given for every chunk.
    pub fn questions(&self) -> Result<Vec<u8>> {
        encode(&self.questions)
    }

    /// What it is to be given for the chunk with these rows of the whole table.
    pub fn for_rows(&self, rows: Range<usize>) -> Result<Vec<u8>> {
        encode(&self.slice(rows))
    }

    fn slice(&self, span: Range<usize>) -> Slice {
        let origins = self.rows.origins();
        let [first, end] = [span.start, span.end].map(|row| origins.partition_point(|&origin| origin < row));
        Slice {
            span,
            origins: origins[first..end].to_vec(),
            outcomes: self.outcome.as_ref().map(|outcome| outcome.values()[first..end].to_vec()),
            rows_asked: self.rows_asked.iter().map(|rows| rows.within(first..end)).collect(),
        }
    }
}

/// The answers over one chunk, from what [`Pass::questions`] and [`Pass::for_rows`] gave.
pub fn summarise(questions: &[u8], for_rows: &[u8], chunk: &Table) -> Result<Vec<u8>> {
    let (questions, slice): (Questions, Slice) = (decode(questions)?, decode(for_rows)?);
    if chunk.rows() != slice.span.len() {
        return Err(changed());
    }
    let mut totals = questions.nothing();
    questions.add(&mut totals, &questions.chains(chunk.columns())?, &slice, chunk)?;
    encode(&totals)
}

/// The answers over consecutive chunks, from those over each.
pub fn merge(questions: &[u8], parts: &[&[u8]]) -> Result<Vec<u8>> {
    let questions: Questions = decode(questions)?;
    let mut totals = questions.nothing();
    for part in parts {
        for (total, more) in totals.0.iter_mut().zip(Totals::read(part)?.0) {
            more.into_iter().for_each(|more| add_answer(total, more));
        }
    }
    encode(&totals)
}

pub(super) fn changed() -> Error {
    Error::new("the table changed between two passes over it").cure("save it, and give the saved table")
}

impl Totals {
    /// From what [`summarise`] or [`merge`] gave.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        decode(bytes)
    }
}

/// One question's steps, ready to apply.
struct Chains {
    features: Chain,
    target: Chain,
}

impl Questions {
    fn nothing(&self) -> Totals {
        Totals(vec![None; self.all.len()])
    }

    /// Rebuilds each question's steps.
    fn chains(&self, features: &Columns) -> Result<Vec<Chains>> {
        let rebuild = |question: &Question| {
            Ok(Chains {
                features: Chain::new(features.clone(), "").restored(question.steps.clone())?,
                target: TargetSteps::empty_chain().restored(question.target_steps.clone())?,
            })
        };
        self.all.iter().map(rebuild).collect()
    }

    fn add(&self, totals: &mut Totals, chains: &[Chains], slice: &Slice, chunk: &Table) -> Result<()> {
        let positions: Vec<usize> = slice.origins.iter().map(|origin| origin - slice.span.start).collect();
        let rows = chunk.take(&positions).numbered(slice.origins.clone());
        let shared =
            apply(chains.first().map_or(&[], |first| &first.features[..self.shared]), &rows, None)?.0;
        let outcome =
            self.kind.clone().zip(slice.outcomes.clone()).map(|(kind, values)| Outcome::of(kind, values));
        let each = totals.0.par_iter_mut().zip(&self.all).zip(chains).zip(&slice.rows_asked);
        each.for_each(|(((total, question), chains), asked)| {
            checkpoint();
            let rows = asked.rows();
            if rows.is_empty() || matches!(total, Some(Err(_))) {
                return;
            }
            let answer = || {
                let (table, findings) = apply(&chains.features[self.shared..], &shared.take(&rows), None)?;
                let outcome = outcome
                    .as_ref()
                    .map(|outcome| TargetSteps::apply(&chains.target, &table, outcome.take(&rows)));
                let table =
                    question.columns.as_ref().map_or_else(|| table.clone(), |some| table.select(some));
                question.statistic.of(
                    &table,
                    question.about.as_deref(),
                    outcome.transpose()?.as_ref(),
                    findings,
                )
            };
            add_answer(total, answer().map_err(PackedError::from));
        });
        Ok(())
    }
}

fn add_answer(total: &mut Option<Result<Total, PackedError>>, more: Result<Total, PackedError>) {
    *total = Some(match (total.take(), more) {
        (Some(Ok(earlier)), Ok(more)) => Ok(earlier.merged(more)),
        (Some(Err(error)), _) | (_, Err(error)) => Err(error),
        (None, Ok(first)) => Ok(first),
    });
}
