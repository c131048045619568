//! Handing predictions to the user's own scoring function.

use std::borrow::Cow;
use std::iter::repeat_n;

use super::Metric;
use crate::kernel::Matrix;
use crate::model::Gives;
use crate::table::{CustomScore, Outcome, ScoredRows, Threshold};

impl Metric {
    /// The function behind a custom score, if these outcomes have it.
    pub(crate) fn function(self, outcome: &Outcome) -> Option<&dyn CustomScore> {
        match self {
            Self::Custom => outcome.custom_scores().main.as_deref(),
            Self::CustomTuning => outcome.custom_scores().tuning.as_deref(),
            _ => None,
        }
    }
}

pub(super) struct Scorer<'a> {
    truth: &'a Outcome,
    predicted: Cow<'a, Matrix>,
    metrics: &'a [Metric],
    decided: Vec<usize>,
    gives: Gives,
}

impl<'a> Scorer<'a> {
    /// `None` unless one of the metrics is a custom one.
    pub fn new(
        truth: &'a Outcome,
        predicted: Cow<'a, Matrix>,
        threshold: &dyn Fn(usize) -> Threshold,
        gives: Gives,
        metrics: &'a [Metric],
    ) -> Option<Self> {
        metrics.iter().find(|metric| metric.is_custom())?;
        let decide = |row| Some(threshold(row).decide(truth.classes()?, predicted.row(row)));
        let decided = (0..predicted.rows()).map_while(decide).collect();
        Some(Self { truth, predicted, metrics, decided, gives })
    }

    /// Fills in the custom scores. A resample repeats its rows, since a function may not take weights.
    pub fn fill(&self, counts: Option<&[f64]>, scores: &mut [f64]) {
        let copies = |row: usize| repeat_n(row, counts.map_or(1, |counts| counts[row] as usize));
        let rows: Vec<usize> = (0..self.predicted.rows()).flat_map(copies).collect();
        let width = self.truth.classes().map_or(1, |classes| classes.len());
        for (metric, score) in self.metrics.iter().zip(scores).filter(|_| !rows.is_empty()) {
            let Some(function) = metric.function(self.truth) else { continue };
            let truth = self.truth.take(&rows);
            *score = function.score(ScoredRows {
                outcomes: truth.values().to_vec(),
                events: truth.events().map(<[bool]>::to_vec),
                weights: truth.weights().map(|_| truth.relative_weights()),
                values: rows.iter().flat_map(|&row| &self.predicted.row(row)[..width]).copied().collect(),
                classes: rows.iter().filter_map(|&row| self.decided.get(row).copied()).collect(),
                are_probabilities: self.gives.has_probabilities(self.truth.kind()),
            });
        }
    }
}
