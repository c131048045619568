//! Choosing a candidate and a place on its path, by inner folds that refit every step.

use std::sync::LazyLock;

use super::progress::Progress;
use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::random::{Branch, Seed};
use crate::kernel::vector::{mean, spread};
use crate::pipeline::{Choice, InnerResult, Prefix, TrainingSet};
use crate::rules::{Correction, Rules};
use crate::score::{Metric, Scorer, Ties, mean_of_defined};
use crate::split::Split;
use crate::table::{Outcome, TargetKind};
use crate::warning::Finding;

/// Under the rules before [`Correction::Ties`], losses were tied within this share of the best.
const FORMER_TIE: f64 = 1e-12;

/// One inner fold's loss for each candidate, at each place on its path.
pub(super) type Losses = Vec<Vec<Option<f64>>>;

pub(super) struct Tuner<'a> {
    pub prefix: &'a Prefix,
    pub metric: Metric,
    /// The number of inner folds that were asked for.
    pub wanted: usize,
    pub progress: &'a Progress,
    pub rules: Rules,
}

/// A candidate at one place on its path, and its mean loss.
#[derive(Clone, Copy)]
struct Trial {
    candidate: usize,
    place: usize,
    loss: f64,
}

impl Tuner<'_> {
    /// Tries every candidate on each of the `inner` folds, and picks the best.
    pub async fn choose<S: TrainingSet>(&self, training: &S, inner: &Split, seed: Seed) -> Result<Choice> {
        let _summaries = training.reserve_division(inner)?;
        let rows_of = training.divide(inner);
        let try_fold = async |fold: usize| {
            let _workspace = training.reserve_fit()?;
            let (inner_training, held_out) = rows_of(fold);
            let inner_training = inner_training.with_seed(seed.branch(Branch::InnerFold(fold)));
            // Taken late, because in chunks every inner fold of every fold is under way at once.
            let truth = LazyLock::new(|| Some(training.to_rows().outcome?.take(&inner.held_out[fold])));
            let if_undefined = LazyLock::new(|| self.loss_if_undefined(truth.as_ref()?));
            let loss = |predicted: Matrix| self.loss(truth.as_ref()?, predicted, || *if_undefined);
            let losses = self.prefix.search(&inner_training, &held_out, &loss).await;
            self.progress.tick(1);
            losses.map_err(|error| error.at(format!("inner fold {}", fold + 1)))
        };
        let losses = S::try_map(inner.len(), try_fold).await?;
        Ok(self.best(&losses, self.unit(training.to_rows().require_outcome()?)))
    }

    fn score(&self, truth: &Outcome, predicted: &Matrix) -> Option<f64> {
        let ties = Ties { tolerance: self.rules.tolerance(), gives: self.prefix.spec.gives() };
        Scorer::new(truth, predicted, self.prefix.threshold, ties, &[self.metric]).scores(None)[0]
    }

    fn loss(
        &self,
        truth: &Outcome,
        mut predicted: Matrix,
        if_undefined: impl Fn() -> Option<f64>,
    ) -> Option<f64> {
        if self.metric.is_thresholded() {
            self.prefix.threshold.level_ties(truth.kind(), &mut predicted, self.rules.tolerance());
        }
        self.score(truth, &predicted).map(|score| self.metric.as_loss(score)).or_else(if_undefined)
    }

    /// A score that even perfect predictions could not give is the fault of the fold, which is then left out
    /// for every candidate. Otherwise it is the candidate's, and counts as the worst.
    fn loss_if_undefined(&self, truth: &Outcome) -> Option<f64> {
        let perfect =
            Matrix::from_fn(truth.values().len(), truth.kind().outputs(), |row, output| match truth.kind() {
                TargetKind::Numbers => truth.values()[row],
                TargetKind::Classes(_) => f64::from(truth.class(row) == output),
            });
        let counts = self.rules.has(Correction::UndefinedInTuning) && self.score(truth, &perfect).is_some();
        counts.then(|| self.metric.worst_loss())
    }

    /// The size of a poor loss. A loss near 0 has rounding errors on that scale, not on its own.
    fn unit(&self, outcome: &Outcome) -> f64 {
        match self.metric {
            Metric::Rmse | Metric::Mae => spread(outcome.values(), mean(outcome.values())),
            _ => 1.0,
        }
    }

    /// Picks the least mean loss over the inner folds. Ties go to the larger penalty, and then to the
    /// candidate that was written first. Rounding is judged against the loss, or its `unit` if that is larger.
    pub fn best(&self, losses: &[Losses], unit: f64) -> Choice {
        let spec = &self.prefix.spec;
        let places = |candidate: usize| spec.model_of(candidate).map_or(1, |model| model.method.places());
        let mut best: Option<Trial> = None;
        for candidate in 0..spec.candidates() {
            for place in 0..places(candidate) {
                let Some(loss) = mean_of_defined(losses.iter().map(|fold| fold[candidate][place])) else {
                    continue;
                };
                let trial = Trial { candidate, place, loss };
                if best.is_none_or(|best| self.beats(trial, best, unit)) {
                    best = Some(trial);
                }
            }
        }

        let shortage = match best {
            None => Some(Finding::NotTuned),
            Some(_) if losses.len() < self.wanted => {
                Some(Finding::FewInnerFolds { allowed: losses.len(), wanted: self.wanted })
            }
            Some(_) => None,
        };
        let (candidate, place) = best.map_or((0, places(0) / 2), |best| (best.candidate, best.place));
        let inner = InnerResult {
            metric: self.metric.name(),
            score: best.map(|best| self.metric.as_loss(best.loss)),
            place: (places(candidate) > 1).then_some(place + 1),
            shortage,
        };
        Choice { inner: Some(inner), ..spec.choice(candidate, place) }
    }

    fn beats(&self, later: Trial, best: Trial, unit: f64) -> bool {
        let margin = match self.rules.has(Correction::Ties) {
            true => self.rules.tolerance().of(best.loss.abs().max(unit)),
            false => FORMER_TIE * best.loss.abs(),
        };
        if (later.loss - best.loss).abs() > margin {
            return later.loss < best.loss;
        }
        let [Some(ours), Some(theirs)] =
            [later, best].map(|trial| self.prefix.spec.model_of(trial.candidate))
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
