//! Choosing the threshold on the very predictions that it is then scored on.

use super::about::THRESHOLD_ON_HELD_OUT;
use super::gap::{Honest, Shortcut};
use super::pooled_by;
use crate::kernel::Matrix;
use crate::pipeline::{DecisionRules, Predictions, ThresholdRule};
use crate::score::Metric;
use crate::split::Splits;
use crate::table::Threshold;
use crate::validate::{Job, OutOfFold};
use crate::{Error, Fold, Result, Run};

const NAME: &str = THRESHOLD_ON_HELD_OUT.name;
const WHAT: &str = "the threshold is chosen on the held-out predictions";

/// It applies to two classes, if the threshold is learned or the main score depends on it.
pub(super) fn shortcut(job: &Job<'_>, splits: &Splits, run: &Run) -> Result<Option<Shortcut>> {
    let (main, learned) = (job.setup.metric, job.study.spec.decision.threshold);
    if run.outcome.kind().positive().is_none() || !(main.is_thresholded() || learned.is_some()) {
        return Ok(None);
    }
    let rule = learned.unwrap_or(match main {
        Metric::F1 => ThresholdRule::F1,
        Metric::Accuracy => ThresholdRule::Cost { false_negative: 1.0, false_positive: 1.0 },
        _ => ThresholdRule::Youden,
    });
    let metric = match rule {
        _ if main.is_thresholded() => main,
        ThresholdRule::F1 => Metric::F1,
        _ => Metric::BalancedAccuracy,
    };
    let repeats = pooled_by(job, metric, splits, run.folds.iter().map(|fold| &fold.output))?;
    let honest = Honest { repeats: &repeats, score: run.summary.scores[&metric], metric };
    let leaky: Result<Vec<_>> =
        run.folds.chunks(splits.folds_per_repeat()).map(|folds| split_at_best(job, folds, rule)).collect();
    let mut shortcut = match leaky {
        Ok(leaky) => honest.against(
            NAME.to_owned(),
            WHAT.to_owned(),
            pooled_by(job, metric, splits, leaky.iter().flatten())?,
        ),
        Err(error) => honest.unavailable(NAME.to_owned(), WHAT.to_owned(), &error),
    };
    if metric != main {
        shortcut.metric = Some(metric);
        shortcut.honest = crate::score::mean_of_defined(repeats.iter().copied());
    }
    Ok(Some(shortcut))
}

/// One repeat's predictions, split where the rule does best on all of them together.
fn split_at_best(
    job: &Job<'_>,
    folds: &[Fold<Predictions>],
    rule: ThresholdRule,
) -> Result<Vec<Predictions>> {
    let truth = job.target()?.take(&folds.iter().flat_map(Fold::held_out).copied().collect::<Vec<_>>());
    if truth.class_counts().contains(&0) {
        return Err(Error::new("the held-out rows have a single class"));
    }
    let (gives, tolerance) = (folds[0].output.gives, job.study.rules.tolerance());
    let cells = folds.iter().flat_map(|fold| fold.output.values.cells()).copied().collect();
    let values = Matrix::new(truth.values().len(), 2, cells);
    let kind = truth.kind().with_threshold(Threshold::EVEN);
    let decision = OutOfFold { truth, values, gives }
        .learn(DecisionRules { calibration: None, threshold: Some(rule) }, tolerance)?;
    let kind = decision.kind(&kind, gives)?;
    folds.iter().map(|fold| decision.apply(fold.output.values.clone(), &kind, gives, tolerance)).collect()
}
