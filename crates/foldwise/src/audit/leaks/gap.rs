//! A shortcut's score less the honest one, and whether that is more than noise.

use serde::Serialize;

use super::ByRepeat;
use crate::Error;
use crate::kernel::vector::variance;
use crate::score::{Metric, Score, mean_of_defined};

/// A gap under this share of the score is rounding error.
const ROUNDING: f64 = 1e-9;

/// What one shortcut would have reported.
#[derive(Debug, Clone, Serialize)]
pub struct Shortcut {
    /// Such as `cohort:select` or `ungrouped`.
    pub name: String,
    /// What is done wrong.
    pub what: String,
    /// The score that it is measured by, if the main score would not show it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    /// That score with no shortcut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub honest: Option<f64>,
    /// Its score.
    pub score: Option<f64>,
    /// That less the honest score.
    pub gap: Option<f64>,
    /// The gap in each repeat.
    pub gaps: Vec<f64>,
    /// Their standard deviation; `None` of a single repeat.
    pub spread: Option<f64>,
    /// The largest gap that is put down to chance.
    pub noise: f64,
    /// What the gap shows.
    pub effect: Effect,
    /// Why it could not be carried out, if so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Whether it takes all the others at once.
    #[serde(skip)]
    pub is_combined: bool,
}

/// What a shortcut does to the score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// It makes the pipeline look better than it is.
    Flatters,
    /// It makes it look worse.
    Understates,
    /// Another draw of the folds could move the score as much.
    WithinNoise,
    /// The score is the same in every repeat.
    Unchanged,
    /// One of the scores is undefined.
    Unknown,
    /// The pipeline fails with the shortcut, though it runs without.
    Unavailable,
}

pub(super) struct Honest<'a> {
    pub repeats: &'a ByRepeat,
    pub score: Score,
    pub metric: Metric,
}

impl Honest<'_> {
    pub fn against(&self, name: String, what: String, scores: ByRepeat) -> Shortcut {
        let [honest, score] = [self.repeats, &scores].map(|scores| mean_of_defined(scores.iter().copied()));
        // A shortcut that shuffles has repeats even where the honest design has one.
        let pairs = scores.iter().zip(self.repeats.iter().cycle());
        let gaps: Vec<f64> = pairs.filter_map(|(ours, honest)| Some((*ours)? - (*honest)?)).collect();
        let sd = |values: &[f64]| (values.len() > 1).then(|| variance(values).sqrt());
        let standard_error = self.score.high.zip(self.score.low).map(|(high, low)| (high - low) / 4.0);
        let of_honest = sd(&self.repeats.iter().flatten().copied().collect::<Vec<_>>()).or(standard_error);
        let (spread, gap) = (sd(&gaps), score.zip(honest).map(|(score, honest)| score - honest));
        let noise = of_honest.unwrap_or(0.0).max(spread.unwrap_or(0.0));
        let effect = match gap.zip(honest) {
            None => Effect::Unknown,
            Some((_, honest)) if gaps.iter().all(|gap| gap.abs() <= ROUNDING * honest.abs()) => {
                Effect::Unchanged
            }
            Some((gap, _)) if gap.abs() <= noise => Effect::WithinNoise,
            Some((gap, _)) if self.metric.as_loss(gap) < 0.0 => Effect::Flatters,
            Some(_) => Effect::Understates,
        };
        Shortcut {
            name,
            what,
            metric: None,
            honest: None,
            score,
            gap,
            gaps,
            spread,
            noise,
            effect,
            error: None,
            is_combined: false,
        }
    }

    pub fn unavailable(&self, name: String, what: String, error: &Error) -> Shortcut {
        Shortcut {
            effect: Effect::Unavailable,
            error: Some(error.message()),
            ..self.against(name, what, Vec::new())
        }
    }
}
