//! Each fold's inner score for every candidate.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::pipeline::{Choice, Spec};

/// One fold's mean inner score and its standard error, for every candidate at every place.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Trials {
    /// NaN is undefined.
    pub scores: Vec<[f64; 2]>,
    winner: usize,
}

/// One candidate at one place on its path, in one fold.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Candidate {
    spec: Arc<Spec>,
    /// The place, from 1 for the simplest, if the model has a path.
    pub place: Option<usize>,
    /// The mean score over the inner folds.
    pub score: Option<f64>,
    /// Its standard error.
    pub standard_error: Option<f64>,
    /// Whether the fold chose it.
    pub is_chosen: bool,
}

impl Candidate {
    /// The pipeline, with no alternative left in it.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }
}

impl Trials {
    pub fn of(choice: &Choice) -> Self {
        choice
            .inner
            .as_ref()
            .map_or_else(Self::default, |inner| Self { scores: inner.trials.clone(), winner: inner.winner })
    }

    /// The candidates of the `spec` that they are of, in the order in which they were written.
    pub fn candidates(&self, spec: &Spec) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for number in (0..spec.candidates()).filter(|_| !self.scores.is_empty()) {
            let narrowed = Arc::new(spec.narrowed(&spec.choice(number, 0)));
            for place in 1..=spec.places(number) {
                let [score, standard_error] =
                    self.scores[candidates.len()].map(|value| value.is_finite().then_some(value));
                let (place, is_chosen) =
                    ((spec.places(number) > 1).then_some(place), candidates.len() == self.winner);
                candidates.push(Candidate {
                    spec: narrowed.clone(),
                    place,
                    score,
                    standard_error,
                    is_chosen,
                });
            }
        }
        candidates
    }
}
