//! What is kept of one fold.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::candidates::Trials;
use crate::kernel::random::Purpose;
use crate::pipeline::Parameters;
use crate::score::Metric;
use crate::shift::Shift;
use crate::split::{FitId, FoldRows, Rows, Split};
use crate::warning::Finding;

/// One fold of one repeat.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fold<T> {
    /// From 1.
    pub repeat: usize,
    /// The fold's number from 1, or its label if the folds were given.
    pub name: String,
    /// All that the fold learned.
    pub parameters: Parameters,
    /// Its predictions for the held-out rows, or in a preparation, its fitted steps.
    pub output: T,
    /// Each score on its held-out rows, where that is defined. A preparation has none.
    pub scores: BTreeMap<Metric, Option<f64>>,
    /// How those rows compare with its training rows, unless the checks were off.
    pub shift: Option<Shift>,
    pub(super) rows: FoldRows,
    /// As positions among the training rows.
    pub(super) inner: Split,
    pub(super) undrawn: Option<Arc<Undrawn>>,
    pub(super) findings: Vec<Finding>,
    pub(crate) trials: Trials,
}

/// Inner folds that no fit needed. They are drawn when they are asked for, since on a tall table that takes longer
/// than fitting most steps.
#[derive(Debug)]
pub(super) struct Undrawn {
    /// All the rows, with an outcome.
    pub rows: Rows,
    pub wanted: usize,
    pub seed: u64,
}

impl<T> Fold<T> {
    pub(super) fn new(
        rows: FoldRows,
        parameters: Parameters,
        output: T,
        inner: Split,
        findings: Vec<Finding>,
    ) -> Self {
        Self {
            repeat: rows.repeat_number(),
            name: rows.name(),
            parameters,
            output,
            scores: BTreeMap::new(),
            shift: None,
            rows,
            inner,
            undrawn: None,
            findings,
            trials: Trials::default(),
        }
    }

    pub(super) fn set_shift(&mut self, shift: Shift) {
        self.findings.extend(shift.finding.clone());
        self.shift = Some(shift);
    }

    /// The held-out rows, ascending.
    pub fn held_out(&self) -> &[usize] {
        self.rows.held_out()
    }

    /// The training rows, ascending.
    pub fn training(&self) -> Vec<usize> {
        self.rows.training()
    }

    /// The reference rows of new batches, ascending. The fold adapted to them, and did not score them.
    pub fn reference(&self) -> &[usize] {
        self.rows.reference()
    }

    /// Whether a row is among the training rows.
    pub fn trains_on(&self, row: usize) -> bool {
        self.rows.trains_on(row)
    }

    /// The rows that each inner fold held out. A cross-validation has none unless something was tuned, calibrated or
    /// thresholded.
    pub fn inner_folds(&self) -> Vec<Vec<usize>> {
        let drawn = self.undrawn.as_deref().map(|Undrawn { rows, wanted, seed }| {
            let mut random = FitId::Fold(self.rows.id).seed(*seed, Purpose::InnerFolds).stream();
            rows.take(&self.training()).inner_folds(*wanted, &mut random).expect("the rows have an outcome")
        });
        let inner = drawn.as_ref().unwrap_or(&self.inner);
        if inner.len() == 0 { Vec::new() } else { inner.among(&self.training()) }
    }

    /// The same fold with another output.
    pub(super) fn map<U>(self, change: impl FnOnce(T) -> U) -> Fold<U> {
        let Self { repeat, name, parameters, output, scores, shift, rows, inner, undrawn, findings, trials } =
            self;
        Fold {
            repeat,
            name,
            parameters,
            output: change(output),
            scores,
            shift,
            rows,
            inner,
            undrawn,
            findings,
            trials,
        }
    }
}
