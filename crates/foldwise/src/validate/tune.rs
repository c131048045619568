//! Choosing a candidate and a place on its path, by inner folds that refit every step.

use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::decision::OutOfFold;
use super::deviance::Deviance;
use super::progress::Progress;
use crate::kernel::Matrix;
use crate::kernel::random::{Branch, Seed};
use crate::kernel::vector::{dot, mean, spread};
use crate::memory::Reservation;
use crate::model::{Gives, tie_rule};
use crate::pipeline::{Choice, Complexity, Decision, InnerResult, Prefix, Scoring, TrainingSet};
use crate::rules::{Correction, Rules};
use crate::score::survival::CensoringWeights;
use crate::score::{Metric, Scorer, Ties, mean_of_defined};
use crate::split::Split;
use crate::survival::TieRule;
use crate::table::{Outcome, Table, TargetKind};
use crate::warning::Finding;
use crate::words::quoted;
use crate::{Error, Result};

/// How the inner folds' scores pick a candidate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TuneRule {
    /// The best mean score.
    #[default]
    Best,
    /// The simplest candidate whose mean score is within one standard error of the best.
    OneSe,
}

impl FromStr for TuneRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().as_str() {
            "best" => Ok(Self::Best),
            "one-se" | "one_se" | "1se" => Ok(Self::OneSe),
            _ => {
                Err(Error::new(format!("there is no tuning rule {}", quoted(text)))
                    .cure("give best or one-se"))
            }
        }
    }
}

/// Under the rules before [`Correction::Ties`], losses were tied within this share of the best.
const FORMER_TIE: f64 = 1e-12;

/// One inner fold's loss for each candidate, at each place on its path.
pub(crate) type Losses = Vec<Vec<Option<f64>>>;

pub(crate) struct Tuner<'a> {
    pub prefix: &'a Prefix,
    pub metric: Metric,
    pub rule: TuneRule,
    /// The table whose memory limit applies.
    pub table: &'a Table,
    /// The number of inner folds that were asked for.
    pub wanted: usize,
    pub(super) progress: &'a Progress,
    pub rules: Rules,
}

/// A candidate at one place on its path, its mean loss, and the standard error of that.
#[derive(Clone, Copy)]
struct Trial {
    candidate: usize,
    place: usize,
    loss: f64,
    error: f64,
}

/// What the inner folds of one training set gave.
pub(crate) struct Search {
    /// As positions among the training rows.
    pub inner: Split,
    outcome: Outcome,
    pub losses: Vec<Losses>,
    /// Laid out as the losses are. They are kept only for a calibration or a threshold to learn from.
    predicted: Vec<Vec<Vec<Option<Matrix>>>>,
    _memory: Reservation,
}

impl Search {
    /// One candidate's predictions in each inner fold.
    fn predicted(&self, candidate: usize, place: usize) -> impl Iterator<Item = &Matrix> {
        self.predicted.iter().filter_map(move |fold| fold[candidate][place].as_ref())
    }
}

impl Tuner<'_> {
    /// Tries every candidate on each of the `inner` folds.
    pub async fn search<S: TrainingSet>(&self, training: &S, inner: Split, seed: Seed) -> Result<Search> {
        let _summaries = training.reserve_division(&inner)?;
        let keeps = self.prefix.spec.decision.learns();
        let memory = if keeps { self.reserve_predictions(training)? } else { Reservation::default() };
        let rows_of = training.divide(&inner);
        let try_fold = async |fold: usize| {
            let _workspace = training.reserve_fit()?;
            let (inner_training, mut held_out) = rows_of(fold);
            let inner_training = inner_training.with_seed(seed.branch(Branch::InnerFold(fold)));
            // Taken late, because in chunks every inner fold of every fold is under way at once.
            let truth = LazyLock::new(|| Some(training.to_rows().outcome?.take(&inner.held_out[fold])));
            let if_undefined = LazyLock::new(|| self.loss_if_undefined(truth.as_ref()?));
            let censoring = LazyLock::new(|| {
                CensoringWeights::of_fold(&training.to_rows().outcome?, || {
                    inner.training(fold, training.row_count())
                })
            });
            let deviance = self.deviance(training, &inner, fold);
            held_out = deviance
                .as_ref()
                .and_then(|deviance| training.features_of(&deviance.rows))
                .unwrap_or(held_out);
            let loss = |predicted: Matrix| {
                if let Some(deviance) = &deviance {
                    return Some(deviance.of(predicted.cells()));
                }
                let truth = truth.as_ref()?;
                let Some(censoring) = &*censoring else {
                    return self.loss(truth, predicted, || *if_undefined);
                };
                let score =
                    Scorer::of_terms(truth, &censoring.terms(truth, &predicted), self.rules, self.metric);
                score.map(|score| self.metric.as_loss(score))
            };
            let judge = |predicted: Matrix| {
                let kept = keeps.then(|| predicted.clone());
                (loss(predicted), kept)
            };
            let scoring = Scoring { keep: &judge, risks_suffice: !self.metric.needs_curves() };
            let judged = self.prefix.search(&inner_training, &held_out, &scoring).await;
            self.progress.tick(1);
            let judged = judged.map_err(|error| error.at(format!("inner fold {}", fold + 1)))?;
            Ok(judged.into_iter().map(|path| path.into_iter().unzip()).unzip())
        };
        let (losses, predicted) = S::try_map(inner.len(), try_fold).await?.into_iter().unzip();
        drop(rows_of);
        let outcome = training.to_rows().require_outcome()?.clone();
        Ok(Search { inner, outcome, losses, predicted, _memory: memory })
    }

    /// If tuning goes by it. All candidates are judged by one rule for ties, which is the first's.
    fn deviance(&self, training: &impl TrainingSet, inner: &Split, fold: usize) -> Option<Deviance> {
        let outcome = (self.metric == Metric::Deviance).then(|| training.to_rows().outcome)??;
        let ties = self.prefix.spec.models().next().and_then(|model| tie_rule(&model.settings));
        Some(Deviance::new(&outcome, inner, fold, ties.unwrap_or(TieRule::Efron)))
    }

    fn reserve_predictions(&self, training: &impl TrainingSet) -> Result<Reservation> {
        let outputs = training.to_rows().require_outcome()?.kind().outputs();
        let numbers = self.prefix.spec.trials().count() as f64 * (training.row_count() * outputs) as f64;
        self.table.reserve_for("the candidates' inner predictions", numbers, "try fewer candidates")
    }

    /// The winner, and the calibration and threshold that its predictions give.
    pub fn choose(&self, search: &Search) -> Result<(Choice, Decision)> {
        let spec = &self.prefix.spec;
        let lacks_probabilities = self.metric.needs_probabilities() && spec.models_give() == Gives::Decisions;
        let follows_decision = spec.decision.learns()
            && (self.metric.is_thresholded() || self.metric.is_custom() || lacks_probabilities);
        let decided = follows_decision.then(|| self.decided_losses(search)).transpose()?;
        let weights =
            (self.metric == Metric::Deviance).then(|| Deviance::fold_weights(&search.outcome, &search.inner));
        let losses = decided.as_ref().unwrap_or(&search.losses);
        let mut choice = self.best(losses, weights.as_deref(), self.unit(&search.outcome));
        let mut decision = self.decision(search, choice.number, choice.place)?;
        if !spec.is_tuned()
            && let Some(InnerResult { shortage: Some(few @ Finding::FewInnerFolds { .. }), .. }) =
                choice.inner.take()
        {
            decision.parts_mut().for_each(|(_, learned)| learned.findings.push(few.clone()));
        }
        Ok((choice, decision))
    }

    /// The calibration and threshold for one candidate, from its predictions in the inner folds.
    pub fn decision(&self, search: &Search, candidate: usize, place: usize) -> Result<Decision> {
        let spec = &self.prefix.spec;
        if !spec.decision.learns() {
            return Ok(Decision::default());
        }
        let truth = search.outcome.take(&search.inner.held_out.concat());
        let cells = search.predicted(candidate, place).flat_map(Matrix::cells).copied().collect();
        let values = Matrix::new(truth.values().len(), truth.kind().outputs(), cells);
        OutOfFold { truth, values, gives: spec.model_gives(candidate) }
            .learn(spec.decision, self.rules.tolerance())
    }

    /// The losses after each candidate's own calibration and threshold, for a score that depends on those.
    fn decided_losses(&self, search: &Search) -> Result<Vec<Losses>> {
        let spec = &self.prefix.spec;
        let truths: Vec<Outcome> =
            search.inner.held_out.iter().map(|rows| search.outcome.take(rows)).collect();
        let mut losses = search.losses.clone();
        for (candidate, place) in spec.trials() {
            let (decision, gives) = (self.decision(search, candidate, place)?, spec.model_gives(candidate));
            let kind = decision.kind(&search.outcome.kind().with_threshold(self.prefix.threshold), gives)?;
            for ((truth, raw), losses) in
                truths.iter().zip(search.predicted(candidate, place)).zip(&mut losses)
            {
                let predicted = decision.apply(raw.clone(), &kind, gives, self.rules.tolerance())?;
                let score = Scorer::of_fold(truth, &predicted, self.rules, self.metric);
                losses[candidate][place] =
                    score.map(|score| self.metric.as_loss(score)).or_else(|| self.loss_if_undefined(truth));
            }
        }
        Ok(losses)
    }

    fn score(&self, truth: &Outcome, predicted: &Matrix) -> Option<f64> {
        let ties = Ties { tolerance: self.rules.tolerance(), gives: self.prefix.spec.models_give() };
        Scorer::new(truth, predicted, &|_| self.prefix.threshold, ties, &[self.metric]).scores(None)[0]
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
        let (rows, outputs) = (truth.values().len(), truth.kind().outputs());
        let perfect = match truth.kind() {
            TargetKind::Numbers => Matrix::new(rows, 1, truth.values().to_vec()),
            TargetKind::Classes(_) => {
                Matrix::from_fn(rows, outputs, |row, class| f64::from(truth.class(row) == class))
            }
            // No prediction can make a survival score undefined.
            TargetKind::Survival(_) => return None,
        };
        let counts = self.rules.has(Correction::UndefinedInTuning) && self.score(truth, &perfect).is_some();
        counts.then(|| self.metric.worst_loss())
    }

    /// The size of a poor loss. A loss near 0 has rounding errors on that scale, not on its own.
    fn unit(&self, outcome: &Outcome) -> f64 {
        match self.metric {
            Metric::Rmse | Metric::Mae => spread(outcome.values(), mean(outcome.values())),
            // Nothing is known of its scale.
            Metric::Custom | Metric::CustomTuning => 0.0,
            _ => 1.0,
        }
    }

    /// Picks the least mean loss over the inner folds. Ties go to the larger penalty, and then to the
    /// candidate that was written first. Rounding is judged against the loss, or its `unit` if that is larger.
    /// The folds count alike, unless a loss that all of them have comes with `weights`.
    pub(super) fn best(&self, losses: &[Losses], weights: Option<&[f64]>, unit: f64) -> Choice {
        let spec = &self.prefix.spec;
        let trial = |(candidate, place): (usize, usize)| {
            let own: Vec<f64> = losses.iter().filter_map(|fold| fold[candidate][place]).collect();
            let loss = match weights {
                Some(weights) => {
                    Some(dot(&own, weights) / weights.iter().sum::<f64>()).filter(|loss| loss.is_finite())
                }
                None => mean_of_defined(own.iter().copied().map(Some)),
            }?;
            let error =
                if own.len() > 1 { spread(&own, loss) / (own.len() as f64 - 1.0).sqrt() } else { f64::NAN };
            Some(Trial { candidate, place, loss, error })
        };
        let trials: Vec<Option<Trial>> = spec.trials().map(trial).collect();
        let defined = trials.iter().flatten().copied();
        let mut best =
            defined.clone().reduce(|best, later| if self.beats(later, best, unit) { later } else { best });
        if self.rule == TuneRule::OneSe {
            best = best.map(|best| self.simplest_near(best, defined, unit));
        }

        let shortage = match best {
            None => Some(Finding::NotTuned),
            Some(_) if losses.len() < self.wanted => {
                Some(Finding::FewInnerFolds { allowed: losses.len(), wanted: self.wanted })
            }
            Some(_) => None,
        };
        let (candidate, place) = best.map_or((0, spec.places(0) / 2), |best| (best.candidate, best.place));
        let inner = InnerResult {
            metric: self.metric.name(),
            score: best.map(|best| self.metric.as_loss(best.loss)),
            place: (spec.places(candidate) > 1).then_some(place + 1),
            shortage,
            trials: trials
                .iter()
                .map(|trial| {
                    trial.map_or([f64::NAN; 2], |trial| [self.metric.as_loss(trial.loss), trial.error])
                })
                .collect(),
            winner: spec.trials().take_while(|&trial| trial != (candidate, place)).count(),
        };
        Choice { inner: Some(inner), ..spec.choice(candidate, place) }
    }

    /// The simplest of the trials within one standard error of the `best`. Of equally simple ones, the better.
    fn simplest_near(&self, best: Trial, trials: impl Iterator<Item = Trial>, unit: f64) -> Trial {
        let spec = &self.prefix.spec;
        let limit = best.loss + best.error.max(0.0) + self.rules.tolerance().of(best.loss.abs().max(unit));
        let ranked = |trial: Trial| (spec.complexity(&spec.choice(trial.candidate, trial.place)), trial);
        let simpler = |so_far: (Complexity, Trial), later: (Complexity, Trial)| {
            let wins = later.0 < so_far.0 || (later.0 == so_far.0 && self.beats(later.1, so_far.1, unit));
            if wins { later } else { so_far }
        };
        trials
            .filter(|trial| trial.loss <= limit)
            .map(ranked)
            .reduce(simpler)
            .map_or(best, |(_, trial)| trial)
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
        // Penalties compare only within one model.
        let penalties = [ours, theirs].map(|model| model.method.penalty());
        ours.name == theirs.name
            && match penalties {
                [Some(ours), Some(theirs)] => ours > theirs,
                [None, None] => later.place < best.place,
                _ => false,
            }
    }
}
