//! The warnings about scores that the data could not give, or could give only pooled.

use std::collections::BTreeMap;

use super::estimate::Values;
use super::{Evaluation, Headline, Metric, Score};
use crate::message::Key;
use crate::table::TargetKind;
use crate::warning::{Code, Warning};
use crate::words::listed;

impl Evaluation<'_> {
    pub(super) fn warnings(
        &self,
        scores: &BTreeMap<Metric, Score>,
        by_fold: &[Values],
        main: Metric,
    ) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let is_survival = self.outcome.events().is_some();
        if scores
            .get(if is_survival { &Metric::CIndex } else { &Metric::Auc })
            .is_some_and(|auc| auc.headline == Headline::Pooled && auc.pooled.is_some())
        {
            let folds = self.repeats[0].len();
            let is_rare = self.outcome.class_counts().iter().any(|count| (1..folds.min(5)).contains(count));
            let cure = match is_rare {
                true => "A class has too few rows for every fold: use fewer folds, or merge it with another."
                    .into(),
                false => message!(
                    "If the design allows, prefer stratified folds with repeats, such as {}.",
                    Key::Folds.set(5)
                ),
            };
            let message = message!(
                "The {} is pooled over folds too small or one-sided to score, which biases it downward. {}",
                if is_survival { "concordance" } else { "AUC" },
                cure
            );
            warnings.push(Warning::new(Code::PooledAuc, message));
        }
        warnings.extend(self.never_held_out());
        // A model that separates the classes has no calibration slope, and one that misses none may have no NPV.
        let is_watched =
            |metric: Metric| metric == main || !(metric == Metric::Npv || metric.is_calibration());
        // A pooled headline does not rest on the folds' own values. A fold with no positive prediction has no
        // precision, which is common and no fault of the data.
        let is_missing_in = |at: usize, fold: &Values| {
            let metric = self.metrics[at];
            let needs_folds = scores[&metric].headline == Headline::Mean;
            needs_folds && fold[at].is_none() && (metric != Metric::Precision || metric == main)
        };
        let is_lacking = |&at: &usize| {
            let score = &scores[&self.metrics[at]];
            score.value().is_none()
                || score.low.is_none()
                || by_fold.iter().any(|fold| is_missing_in(at, fold))
        };
        let watched = (0..self.metrics.len()).filter(|&at| is_watched(self.metrics[at]));
        let lacking: Vec<usize> = watched.filter(is_lacking).collect();
        if !lacking.is_empty() {
            let folds =
                by_fold.iter().filter(|fold| lacking.iter().any(|&at| is_missing_in(at, fold))).count();
            let place = if by_fold.len() > 1 && folds > 0 {
                format!(" in {folds} of {} folds", by_fold.len())
            } else {
                String::new()
            };
            let lacking: Vec<Metric> = lacking.into_iter().map(|at| self.metrics[at]).collect();
            // What all the folds together cannot give, no larger fold can.
            let is_of_folds = (self.outcome.classes().is_none() || self.some_fold_lacks_a_class())
                && lacking.iter().any(|metric| scores[metric].pooled.is_some());
            let cure = if by_fold.len() > 1 && is_of_folds { " Larger folds help." } else { "" };
            let why = match self.outcome.kind() {
                TargetKind::Classes(_) => "a class was absent or never predicted, or there were too few rows",
                TargetKind::Numbers => "values did not vary or overflowed, or there were too few rows",
                TargetKind::Survival(_) if lacking.contains(&Metric::CIndex) => {
                    "there was no comparable pair, which is an event and a row that outlasted it"
                }
                TargetKind::Survival(_) => {
                    "there was no event before the horizon, or no follow-up as far as it"
                }
            };
            let names = listed(lacking.iter().map(|metric| metric.name()), 3);
            let message = format!("No value or interval for {names}{place}: {why}.{cure}");
            warnings.push(Warning::new(Code::UndefinedScore, message));
        }
        warnings
    }

    /// Of many classes, those that no score covers. With two, the scores are undefined instead.
    fn never_held_out(&self) -> Option<Warning> {
        let names = self.outcome.classes()?.names();
        let held_out = self.held_out_classes(self.repeats.iter().flatten());
        let absent = (0..names.len()).filter(|class| !held_out.contains(class));
        (2..names.len()).contains(&held_out.len()).then(|| {
            let message = format!(
                "No row of {} is among those scored, so scores that average over classes cover only {} of the \
                 {} classes. Score rows of every class to judge the whole model.",
                listed(absent.map(|class| &names[class]), 3),
                held_out.len(),
                names.len()
            );
            Warning::new(Code::UndefinedScore, message)
        })
    }
}
