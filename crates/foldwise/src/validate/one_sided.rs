//! `one-sided-predictions`: a model that ranks two classes well, and yet all but never predicts one of them.

use super::Summary;
use crate::message::{Key, Message};
use crate::score::Metric;
use crate::warning::{Code, Warning};
use crate::words::{percent, quoted};

/// A model ranks well from this AUC, if its interval also lies above chance.
const GOOD_AUC: f64 = 0.65;
/// The share of a class that must be found.
const LEAST_FOUND: f64 = 0.1;
/// With fewer rows in a class, its share found says little.
const LEAST_ROWS: usize = 5;

impl Summary {
    /// Adds the warning that the scores themselves call for, if any.
    pub(super) fn check_predictions(&mut self) {
        self.warnings.extend(one_sided(self));
        self.warnings.sort_by_key(|warning| warning.code);
    }
}

fn one_sided(summary: &Summary) -> Option<Warning> {
    let Summary { scores, classes, .. } = summary;
    let positive = classes.iter().position(|class| Some(&class.name) == summary.positive.as_ref())?;
    let auc = scores.get(&Metric::Auc).filter(|auc| auc.low.is_none_or(|low| low > 0.5))?;
    let auc = auc.value().filter(|&value| value >= GOOD_AUC)?;
    let is_missed = |(class, metric): (usize, Metric)| {
        let found = scores.get(&metric)?.pooled?;
        (found < LEAST_FOUND && classes[class].rows >= LEAST_ROWS).then_some((class, found))
    };
    let recalls = [(positive, Metric::Sensitivity), (1 - positive, Metric::Specificity)];
    let (missed, found) = recalls.into_iter().find_map(is_missed)?;
    let message = message!(
        "The model ranks the rows with an AUC of {}, yet it finds {} of the class {}. {}",
        format!("{auc:.2}"),
        percent(found),
        quoted(&classes[missed].name),
        advice(summary)
    );
    Some(Warning::new(Code::OneSidedPredictions, message))
}

fn advice(summary: &Summary) -> Message {
    let youden = Key::Threshold.set("youden");
    match (&summary.design, summary.threshold_rule) {
        (None, _) => message!("It needs another {}, chosen on other rows than these.", Key::Threshold),
        (Some(_), None) => {
            message!("Have each fold learn its threshold, with {}, or give the model balance=true.", youden)
        }
        (Some(_), Some(_)) => {
            message!("If that is not what the rule was meant to give, try another, such as {}.", youden)
        }
    }
}
