//! Scores that the user's own function gives. They travel with the outcomes that they judge predictions by.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::Outcome;

/// A function of some rows' outcomes and predictions. Higher is better.
pub trait CustomScore: Send + Sync {
    /// What the user knows it by.
    fn name(&self) -> &str;

    /// NaN where it is undefined.
    fn score(&self, truth: &Outcome, predicted: Predicted) -> f64;
}

/// What was predicted for some rows.
#[derive(Debug)]
pub struct Predicted {
    /// Row after row: a number, a risk, or a value for each class.
    pub values: Vec<f64>,
    /// The position of each row's predicted class, if there are classes.
    pub classes: Vec<usize>,
    /// Whether the values are probabilities.
    pub are_probabilities: bool,
}

#[derive(Clone, Default)]
pub(crate) struct CustomScores {
    pub main: Option<Arc<dyn CustomScore>>,
    pub tuning: Option<Arc<dyn CustomScore>>,
}

// Nothing in the engine changes them.
impl UnwindSafe for CustomScores {}
impl RefUnwindSafe for CustomScores {}

impl fmt::Debug for CustomScores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.main.iter().chain(&self.tuning).map(|score| score.name())).finish()
    }
}

impl Outcome {
    pub(crate) fn custom_scores(&self) -> &CustomScores {
        &self.custom
    }

    pub(crate) fn with_custom_scores(self, custom: CustomScores) -> Self {
        Self { custom, ..self }
    }
}
