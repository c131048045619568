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
        if scores
            .get(&Metric::Auc)
            .is_some_and(|auc| auc.headline == Headline::Pooled && auc.pooled.is_some())
        {
            let message = message!(
                "The AUC is pooled over folds too small or one-sided to score, which biases it downward. \
                If the design allows, prefer stratified folds with repeats, such as {}.",
                Key::Folds.set(5)
            );
            warnings.push(Warning::new(Code::PooledAuc, message));
        }
        // A fold with no positive prediction has no precision, which is common and no fault of the data.
        let is_lacking = |&(at, metric): &(usize, &Metric)| {
            let matters = *metric != Metric::Precision || main == Metric::Precision;
            (matters && by_fold.iter().any(|values| values[at].is_none()))
                || scores[metric].mean.is_none()
                || scores[metric].low.is_none()
                || scores[metric].pooled.is_none()
        };
        let lacking: Vec<_> =
            self.metrics.iter().enumerate().filter(is_lacking).map(|(_, metric)| metric.name()).collect();
        if !lacking.is_empty() {
            let folds = by_fold.iter().filter(|values| values.contains(&None)).count();
            let place = if by_fold.len() > 1 && folds > 0 {
                format!(" in {folds} of {} folds", by_fold.len())
            } else {
                String::new()
            };
            let cure = if by_fold.len() > 1 { " Larger folds help." } else { "" };
            let why = match self.outcome.kind() {
                TargetKind::Classes(_) => "a class was absent or never predicted, or there were too few rows",
                TargetKind::Numbers => "values did not vary or overflowed, or there were too few rows",
            };
            let message = format!("No value or interval for {}{place}: {why}.{cure}", listed(lacking, 3));
            warnings.push(Warning::new(Code::UndefinedScore, message));
        }
        warnings
    }
}
