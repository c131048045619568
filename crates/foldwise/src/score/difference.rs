//! The paired difference between two pipelines' scores on the same folds.

use serde::Serialize;

use super::interval::percentiles;
use super::{Evaluation, Headline, Metric};

/// One pipeline's score less another's. A value that these data cannot give is `None`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// This pipeline's score.
    pub score: Option<f64>,
    /// The other's.
    #[serde(rename = "reference_score")]
    pub reference: Option<f64>,
    /// The first less the second.
    pub difference: Option<f64>,
    /// The lower end of its 95% interval.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
    /// The two-sided chance of a difference this large between equally good pipelines.
    pub p: Option<f64>,
    /// Whether the interval comes from a paired bootstrap, rather than from the folds' differences.
    #[serde(skip)]
    pub is_bootstrap: bool,
}

/// What a difference shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The whole interval favours this pipeline.
    Better,
    /// It favours the other.
    Worse,
    /// It holds zero, or there is none.
    Unclear,
}

impl Difference {
    /// Reads the interval, which is one of this metric.
    pub fn verdict(&self, metric: Metric) -> Verdict {
        match self.low.zip(self.high).map(|(low, high)| [low, high].map(|end| metric.as_loss(end))) {
            Some(losses) if losses.iter().all(|&loss| loss < 0.0) => Verdict::Better,
            Some(losses) if losses.iter().all(|&loss| loss > 0.0) => Verdict::Worse,
            _ => Verdict::Unclear,
        }
    }
}

impl Evaluation<'_> {
    /// The difference in the first metric, by the method that gives each score its own interval.
    pub fn less(&self, other: &Self) -> Difference {
        let paired = |ours: &[Option<f64>], theirs: &[Option<f64>]| -> Vec<f64> {
            ours.iter().zip(theirs).filter_map(|(&ours, &theirs)| Some(ours? - theirs?)).collect()
        };
        let (ours, theirs) = (self.fold_scores(), other.fold_scores());
        let lacks_class = self.some_fold_lacks_a_class();
        let is_pooled = [&ours, &theirs]
            .iter()
            .any(|by_fold| self.headline(self.metrics[0], by_fold, lacks_class) == Headline::Pooled);
        let [score, reference] = [self, other]
            .map(|side| side.estimate(if is_pooled { Headline::Pooled } else { Headline::Mean }));
        let is_bootstrap = is_pooled || self.repeats[0].len() == 1;
        let (difference, interval, p) = if is_bootstrap {
            let resampled = paired(&self.resampled_scores(), &other.resampled_scores());
            let tail =
                |sign: f64| (1 + resampled.iter().filter(|&&value| value * sign >= 0.0).count()) as f64;
            let p = (2.0 * tail(1.0).min(tail(-1.0)) / (1 + resampled.len()) as f64).min(1.0);
            let interval = percentiles(resampled);
            (score.zip(reference).map(|(ours, theirs)| ours - theirs), interval, interval.map(|_| p))
        } else {
            let t = self.corrected_t(&paired(&ours, &theirs));
            (t.as_ref().map(|t| t.mean), t.as_ref().map(|t| t.interval()), t.map(|t| t.p()))
        };
        let (low, high) = interval.filter(|(low, high)| (high - low).is_finite()).unzip();
        Difference { score, reference, difference, low, high, p, is_bootstrap }
    }
}
