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
/// Under this share of the rows, a class's rarity is what keeps it from being predicted.
const RARE: f64 = 0.4;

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
        advice(summary, missed, positive)
    );
    Some(Warning::new(Code::OneSidedPredictions, message))
}

fn advice(summary: &Summary, missed: usize, positive: usize) -> Message {
    let share = |class: usize| summary.classes[class].rows as f64 / summary.rows as f64;
    // On an external test set, the training rows' shares are not known.
    let is_rarity = share(missed) < RARE && summary.threshold.is_none() && summary.design.is_some();
    let has_probabilities = summary.scores.contains_key(&Metric::LogLoss);
    let direction = if missed == positive { "lower" } else { "higher" };
    match (has_probabilities, is_rarity) {
        (true, true) => message!(
            "Give a {} {}, such as the positive class's share of the rows ({}), or use a model with \
             balance=true.",
            direction,
            Key::Threshold,
            format!("{:.*}", if share(missed) < 0.01 { 4 } else { 2 }, share(positive))
        ),
        (true, false) => {
            message!("Give a {} {}, chosen on other rows than these.", direction, Key::Threshold)
        }
        (false, true) => "Give the classes equal weight, as a model's balance=true does.".into(),
        (false, false) => message!("Choose a model with probabilities, and give it a {}.", Key::Threshold),
    }
}
