//! Choosing a candidate and a place on its path, by inner folds that refit every step.

use super::progress::Progress;
use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::parallel::try_map;
use crate::kernel::random::Branch;
use crate::pipeline::{Choice, Prefix, Verdict};
use crate::score::{Metric, Scorer, mean_of_defined};
use crate::split::Split;
use crate::table::Outcome;
use crate::training::{Cohort, Training};
use crate::warning::Finding;

/// Losses that differ by less than this share are tied: rounding must not pick the smaller penalty.
const TIE: f64 = 1e-12;

/// One inner fold's loss for each candidate, at each place on its path.
pub(super) type Losses = Vec<Vec<Option<f64>>>;

pub(super) struct Tuner<'a> {
    pub prefix: &'a Prefix,
    pub metric: Metric,
    /// The number of inner folds that were asked for.
    pub wanted: usize,
    pub progress: &'a Progress,
}

/// A candidate at one place on its path, and its mean loss.
#[derive(Clone, Copy)]
struct Entrant {
    candidate: usize,
    place: usize,
    loss: f64,
}

impl Tuner<'_> {
    /// Tries every candidate on each of the `inner` folds, and picks the best.
    pub fn choose(&self, training: &Training, inner: &Split) -> Result<Choice> {
        let (outcome, cohort) = (training.outcome()?, Cohort::within(training));
        let folds = cohort.folds(inner);
        let losses = try_map(inner.len(), |fold| {
            let (truth, seed) =
                (outcome.take(&inner.held_out[fold]), training.seed().branch(Branch::InnerFold(fold)));
            let judge = |predicted: Matrix| self.loss(&truth, &predicted);
            let losses =
                self.prefix.search(&folds.training(fold).seeded(seed), &folds.held_out(fold), &judge);
            self.progress.tick(1);
            losses.map_err(|error| error.at(format!("inner fold {}", fold + 1)))
        })?;
        Ok(self.best(&losses))
    }

    pub fn loss(&self, truth: &Outcome, predicted: &Matrix) -> Option<f64> {
        Scorer::new(truth, predicted, self.prefix.threshold, &[self.metric]).scores(None)[0]
            .map(|score| self.metric.as_loss(score))
    }

    /// Picks the least mean loss over the inner folds. Ties go to the larger penalty, and then to the
    /// candidate that was written first.
    pub fn best(&self, losses: &[Losses]) -> Choice {
        let spec = &self.prefix.spec;
        let places = |candidate: usize| spec.model_of(candidate).map_or(1, |model| model.method.places());
        let entrants = (0..spec.candidates())
            .flat_map(|candidate| (0..places(candidate)).map(move |place| (candidate, place)));
        let entrants = entrants.filter_map(|(candidate, place)| {
            Some(Entrant {
                candidate,
                place,
                loss: mean_of_defined(losses.iter().map(|fold| fold[candidate][place]))?,
            })
        });
        let best = entrants.reduce(|best, next| if self.beats(next, best) { next } else { best });

        let shortage = match best {
            None => Some(Finding::NotTuned),
            Some(_) if losses.len() < self.wanted => {
                Some(Finding::FewInnerFolds { allowed: losses.len(), wanted: self.wanted })
            }
            Some(_) => None,
        };
        let (candidate, place) = best.map_or((0, places(0) / 2), |best| (best.candidate, best.place));
        let verdict = Verdict {
            metric: self.metric.name(),
            score: best.map(|best| self.metric.as_loss(best.loss)),
            place: (places(candidate) > 1).then_some(place + 1),
            shortage,
        };
        Choice { verdict: Some(verdict), ..spec.choice(candidate, place) }
    }

    fn beats(&self, later: Entrant, best: Entrant) -> bool {
        if (later.loss - best.loss).abs() > TIE * best.loss.abs() {
            return later.loss < best.loss;
        }
        let [Some(ours), Some(theirs)] =
            [later, best].map(|entrant| self.prefix.spec.model_of(entrant.candidate))
        else {
            return false;
        };
        // Penalties compare only within one model. A larger `c` is a smaller penalty.
        let penalties = [ours, theirs].map(|model| {
            model.settings.optional_number("penalty").or(model.settings.optional_number("c").map(f64::recip))
        });
        ours.name == theirs.name
            && match penalties {
                [Some(ours), Some(theirs)] => ours > theirs,
                [None, None] => later.place < best.place,
                _ => false,
            }
    }
}
