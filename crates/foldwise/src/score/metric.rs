//! The names of the scores, and what is known of each without data.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::message::Key;
use crate::model::Gives;
use crate::table::TargetKind;
use crate::words::{listed, quoted, suggest};
use crate::{Error, Result};

/// A way to score predictions. With more than two classes, a two-class score is the plain mean
/// over each class against the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// The chance that a positive row is ranked above a negative one.
    Auc,
    /// The mean over classes of the share predicted rightly.
    BalancedAccuracy,
    /// The share of rows predicted rightly.
    Accuracy,
    /// The area under the precision-recall steps.
    AveragePrecision,
    /// The harmonic mean of precision and sensitivity.
    F1,
    /// Matthews's correlation coefficient.
    Mcc,
    /// The share of positive rows found.
    Sensitivity,
    /// The share of negative rows found.
    Specificity,
    /// The share of positive predictions that are right.
    Precision,
    /// The mean of −ln(the true class's probability).
    LogLoss,
    /// The mean squared error of the probability.
    Brier,
    /// The root of the mean squared error.
    Rmse,
    /// The mean absolute error.
    Mae,
    /// One less the squared error as a share of the scored rows' own variance.
    R2,
    /// The correlation of the ranks.
    Spearman,
}

use Metric::*;

/// The last two need probabilities.
const FOR_CLASSES: &[Metric] = &[
    Auc,
    BalancedAccuracy,
    Accuracy,
    AveragePrecision,
    F1,
    Mcc,
    Sensitivity,
    Specificity,
    Precision,
    LogLoss,
    Brier,
];
const FOR_NUMBERS: &[Metric] = &[Rmse, Mae, R2, Spearman];

impl Metric {
    /// The name in options and output, such as `balanced_accuracy`.
    pub fn name(self) -> &'static str {
        match self {
            Auc => "auc",
            BalancedAccuracy => "balanced_accuracy",
            Accuracy => "accuracy",
            AveragePrecision => "average_precision",
            F1 => "f1",
            Mcc => "mcc",
            Sensitivity => "sensitivity",
            Specificity => "specificity",
            Precision => "precision",
            LogLoss => "log_loss",
            Brier => "brier",
            Rmse => "rmse",
            Mae => "mae",
            R2 => "r2",
            Spearman => "spearman",
        }
    }

    /// The scores that suit a target and a model.
    pub(crate) fn all(kind: &TargetKind, gives: Gives) -> &'static [Self] {
        match kind {
            TargetKind::Numbers => FOR_NUMBERS,
            TargetKind::Classes(_) if gives == Gives::Decisions => &FOR_CLASSES[..FOR_CLASSES.len() - 2],
            TargetKind::Classes(_) => FOR_CLASSES,
        }
    }

    /// The main score of a target, unless the user names another.
    pub(crate) fn usual(kind: &TargetKind) -> Self {
        match kind {
            TargetKind::Numbers => Rmse,
            TargetKind::Classes(classes) if classes.len() == 2 => Auc,
            TargetKind::Classes(_) => BalancedAccuracy,
        }
    }

    /// The score that tuning goes by, unless the user names another. It is a loss where the models give
    /// one, because AUC saturates, and tuning by it picks a nearly constant model.
    pub(crate) fn for_tuning(kind: &TargetKind, gives: Gives, main: Self) -> Self {
        match (kind, gives) {
            (TargetKind::Numbers, _) => Rmse,
            (TargetKind::Classes(_), Gives::Probabilities) => LogLoss,
            (TargetKind::Classes(_), Gives::Shares) => Brier,
            (TargetKind::Classes(_), Gives::Decisions) => main,
        }
    }

    /// Refuses a score, given in `option`, that does not suit the target or the model.
    pub(crate) fn checked(self, option: Key, kind: &TargetKind, gives: Gives) -> Result<Self> {
        let all = Self::all(kind, gives);
        let subject = match kind {
            _ if all.contains(&self) => return Ok(self),
            TargetKind::Classes(_) if FOR_CLASSES.contains(&self) => "a model that gives no probabilities",
            TargetKind::Classes(_) => "classes",
            TargetKind::Numbers => "numbers",
        };
        Err(Error::new(format!("{} is not a score for {subject}", quoted(self.name()))).cure(message!(
            "give {} one of {}",
            option,
            listed(all.iter().map(|metric| metric.name()), 20)
        )))
    }

    /// The value with the sign that makes lower better.
    pub(crate) fn as_loss(self, value: f64) -> f64 {
        if matches!(self, LogLoss | Brier | Rmse | Mae) { value } else { -value }
    }

    /// Whether it looks only at the predicted classes.
    pub(crate) fn is_thresholded(self) -> bool {
        matches!(self, BalancedAccuracy | Accuracy | F1 | Mcc | Sensitivity | Specificity | Precision)
    }

    /// Whether its mean over folds is biased when some of them lack a class. Means over rows are not, nor
    /// are the scores of two classes that do not depend on their shares.
    pub(crate) fn needs_every_class(self, classes: usize) -> bool {
        match self {
            BalancedAccuracy | AveragePrecision | F1 | Mcc | Precision => true,
            Auc | Sensitivity | Specificity => classes > 2,
            Accuracy | LogLoss | Brier | Rmse | Mae | R2 | Spearman => false,
        }
    }

    /// The greatest loss that it can give.
    pub(crate) fn worst_loss(self) -> f64 {
        let (least, greatest) = self.range();
        self.as_loss(least).max(self.as_loss(greatest))
    }

    /// The least and the greatest value that it can take.
    pub(crate) fn range(self) -> (f64, f64) {
        match self {
            Mcc | Spearman => (-1.0, 1.0),
            LogLoss | Rmse | Mae => (0.0, f64::INFINITY),
            R2 => (f64::NEG_INFINITY, 1.0),
            _ => (0.0, 1.0),
        }
    }
}

impl std::str::FromStr for Metric {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = FOR_CLASSES.iter().chain(FOR_NUMBERS);
        all.clone().copied().find(|metric| metric.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::new(format!("there is no score {}", quoted(name)))
                .cure(suggest(name, all.map(|m| m.name())))
        })
    }
}

impl Serialize for Metric {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Metric {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
