//! Scores that the user's own function gives. They travel with the outcomes that they judge predictions by.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

/// A function of some rows' outcomes and predictions. Higher is better.
pub trait CustomScore: Send + Sync {
    /// What the user knows it by.
    fn name(&self) -> &str;

    /// NaN where it is undefined.
    fn score(&self, rows: ScoredRows) -> f64;
}

/// Some rows' outcomes, and what was predicted for them.
#[derive(Debug)]
pub struct ScoredRows {
    /// Each row's number or time, or the position of its class.
    pub outcomes: Vec<f64>,
    /// For survival, whether each had the event.
    pub events: Option<Vec<bool>>,
    /// Any weights, which average 1.
    pub weights: Option<Vec<f64>>,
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
