//! The held-out predictions of one fold, and of several folds together.

use std::iter::repeat_n;

use super::survival::{CensoringWeights, RowTerms};
use crate::kernel::Matrix;
use crate::pipeline::Predictions;
use crate::table::{Outcome, Threshold};

/// One fold's held-out rows, and what was predicted for them.
pub(crate) struct Held<'a> {
    pub rows: &'a [usize],
    /// The number of rows that the fold trained on.
    pub training: usize,
    pub predicted: &'a Predictions,
    /// What a model with no features predicts for every one of them.
    pub baseline: &'a [f64],
    /// For survival, what is scored in place of those two.
    pub terms: Option<HeldTerms>,
}

/// The survival terms of one fold's rows.
pub(crate) struct HeldTerms {
    pub model: Vec<RowTerms>,
    /// Empty if no baseline is scored.
    pub baseline: Vec<RowTerms>,
}

impl Held<'_> {
    /// With the terms that these rows of a survival `outcome` have.
    pub fn with_terms(self, outcome: &Outcome, censoring: Option<CensoringWeights>) -> Self {
        let terms = censoring.map(|censoring| {
            let truth = outcome.take(self.rows);
            let rows = if self.baseline.is_empty() { 0 } else { self.rows.len() };
            let constant = Matrix::new(rows, self.baseline.len(), self.baseline.repeat(rows));
            HeldTerms {
                model: censoring.terms(&truth, &self.predicted.values),
                baseline: censoring.terms(&truth, &constant),
            }
        });
        Self { terms, ..self }
    }

    fn values(&self, source: Source<'_>) -> Vec<f64> {
        match source {
            Source::Model => self.predicted.values.cells().to_vec(),
            Source::Baseline => self.baseline.repeat(self.rows.len()),
            Source::Shares(shares) => shares.repeat(self.rows.len()),
        }
    }

    fn row_terms(&self, source: Source<'_>) -> Option<&[RowTerms]> {
        let HeldTerms { model, baseline } = self.terms.as_ref()?;
        Some(if matches!(source, Source::Model) { model } else { baseline })
    }
}

/// Whose predictions are scored.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Model,
    /// Each fold's own.
    Baseline,
    /// A baseline that gives these shares of the classes in every fold.
    Shares(&'a [f64]),
}

/// Some folds' predictions together.
pub(super) struct Pool {
    pub rows: Vec<usize>,
    pub truth: Outcome,
    /// Survival has `terms` instead.
    pub predicted: Matrix,
    pub terms: Option<Vec<RowTerms>>,
    /// Each row's, as its fold has it.
    pub thresholds: Vec<Threshold>,
}

impl Pool {
    pub fn new(outcome: &Outcome, folds: &[Held<'_>], source: Source<'_>) -> Self {
        let rows: Vec<usize> = folds.iter().flat_map(|held| held.rows).copied().collect();
        let terms: Option<Vec<_>> = folds.iter().map(|held| held.row_terms(source)).collect();
        let predicted = match terms {
            Some(_) => Matrix::default(),
            None => {
                let cells: Vec<f64> = folds.iter().flat_map(|held| held.values(source)).collect();
                Matrix::new(rows.len(), cells.len() / rows.len(), cells)
            }
        };
        let thresholds = folds.iter().flat_map(|held| repeat_n(held.predicted.threshold(), held.rows.len()));
        Self {
            truth: outcome.take(&rows),
            predicted,
            terms: terms.map(|folds| RowTerms::pooled(folds.into_iter())),
            thresholds: thresholds.collect(),
            rows,
        }
    }
}
