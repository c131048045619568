//! The names of the scores, and what is known of each without data.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::message::Key;
use crate::model::Gives;
use crate::pipeline::Spec;
use crate::rules::{Correction, Rules};
use crate::table::TargetKind;
use crate::words::{listed, quoted, suggest};
use crate::{Error, Result};

/// A way to score predictions. With more than two classes, a two-class score is the plain mean
/// over each class against the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// Harrell's concordance: the chance that of two comparable rows, the one with the earlier event has the
    /// higher risk.
    CIndex,
    /// Uno's concordance up to the horizon, which weights the pairs so that censoring does not bias it.
    UnoC,
    /// The chance that a positive row is ranked above a negative one. For survival, a row is positive if it has
    /// had the event by the horizon.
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
    /// The mean squared error of the probability, which for survival is that at the horizon.
    Brier,
    /// The mean of the Brier score over the times from 0 to the horizon.
    IntegratedBrier,
    /// The cross-validated partial likelihood's deviance for each row. It serves only to tune a Cox model.
    Deviance,
    /// The root of the mean squared error.
    Rmse,
    /// The mean absolute error.
    Mae,
    /// One less the squared error as a share of the scored rows' own variance.
    R2,
    /// The correlation of the ranks.
    Spearman,
    /// The share of negative predictions that are right.
    Npv,
    /// True positives less false positives times the odds at the threshold, as a share of all rows.
    NetBenefit,
    /// The slope of a logistic fit of the outcome on the predicted log odds, or of a Cox fit on the risk. It is
    /// 1 at best.
    CalibrationSlope,
    /// The intercept of that fit with the slope held at 1. It is 0 at best.
    CalibrationIntercept,
    /// The positive rows over the sum of their class's probabilities in all rows, or the Kaplan-Meier risk at the
    /// horizon over the mean predicted risk. It is 1 at best.
    ObservedExpected,
    /// The main score, if that is a function that was given in Python. Higher is better.
    #[doc(hidden)]
    Custom,
    /// The same for the score that tuning goes by.
    #[doc(hidden)]
    CustomTuning,
}

use Metric::*;

/// The calibration scores come last, since a bootstrap leaves them out.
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
    Npv,
    NetBenefit,
    CalibrationSlope,
    CalibrationIntercept,
    ObservedExpected,
];
const FOR_NUMBERS: &[Metric] = &[Rmse, Mae, R2, Spearman];
const FOR_SURVIVAL: &[Metric] =
    &[CIndex, UnoC, Auc, Brier, IntegratedBrier, CalibrationSlope, ObservedExpected];

impl Metric {
    /// The name in options and output, such as `balanced_accuracy`.
    pub fn name(self) -> &'static str {
        match self {
            CIndex => "c_index",
            UnoC => "uno_c",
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
            IntegratedBrier => "integrated_brier",
            Deviance => "deviance",
            Rmse => "rmse",
            Mae => "mae",
            R2 => "r2",
            Spearman => "spearman",
            Npv => "npv",
            NetBenefit => "net_benefit",
            CalibrationSlope => "calibration_slope",
            CalibrationIntercept => "calibration_intercept",
            ObservedExpected => "observed_expected",
            Custom => "custom",
            CustomTuning => "custom_tuning",
        }
    }

    /// The scores that suit a target and a model.
    pub(crate) fn all(kind: &TargetKind, gives: Gives, rules: Rules) -> Vec<Self> {
        let classes = match kind {
            TargetKind::Numbers => return FOR_NUMBERS.to_vec(),
            TargetKind::Classes(classes) => classes,
            TargetKind::Survival(horizons) => {
                let suits = |metric: &Self| {
                    (horizons.first().is_some() || !metric.needs_horizon())
                        && (gives.has_curves() || !metric.needs_curves())
                };
                return FOR_SURVIVAL.iter().copied().filter(suits).collect();
            }
        };
        let suits = |metric: &Self| {
            (gives != Gives::Decisions || !metric.needs_probabilities())
                && (classes.len() == 2 || !metric.needs_two_classes())
                && (rules.has(Correction::DecisionScores) || !(*metric == Npv || metric.needs_two_classes()))
        };
        FOR_CLASSES.iter().copied().filter(suits).collect()
    }

    pub(crate) fn is_custom(self) -> bool {
        matches!(self, Custom | CustomTuning)
    }

    pub(crate) fn needs_probabilities(self) -> bool {
        matches!(self, LogLoss | Brier) || self.needs_two_classes()
    }

    /// For survival, whether it is taken at or up to a horizon.
    pub(crate) fn needs_horizon(self) -> bool {
        matches!(self, UnoC | Auc) || self.needs_curves()
    }

    /// For survival, whether risks alone cannot give it.
    pub(crate) fn needs_curves(self) -> bool {
        matches!(self, Brier | IntegratedBrier | ObservedExpected)
    }

    fn needs_two_classes(self) -> bool {
        self == NetBenefit || self.is_calibration()
    }

    /// Whether it is best at a middle value, and needs more rows than a fold has.
    pub(crate) fn is_calibration(self) -> bool {
        matches!(self, CalibrationSlope | CalibrationIntercept | ObservedExpected)
    }

    /// The main score of a target, unless the user names another.
    pub(crate) fn usual(kind: &TargetKind) -> Self {
        match kind {
            TargetKind::Numbers => Rmse,
            TargetKind::Classes(classes) if classes.len() == 2 => Auc,
            TargetKind::Classes(_) => BalancedAccuracy,
            TargetKind::Survival(_) => CIndex,
        }
    }

    /// The score that tuning goes by, unless the user names another. It is a loss where the models give
    /// one, because AUC saturates, and tuning by it picks a nearly constant model.
    pub(crate) fn for_tuning(kind: &TargetKind, spec: &Spec, main: Self) -> Self {
        match (kind, spec.models_give()) {
            (TargetKind::Numbers, _) => Rmse,
            (TargetKind::Classes(_), Gives::Probabilities) => LogLoss,
            (TargetKind::Classes(_), Gives::Shares) => Brier,
            (TargetKind::Classes(_), Gives::Decisions) => main,
            (TargetKind::Survival(_), _) if spec.has_proportional_hazards() => Deviance,
            (TargetKind::Survival(_), _) => CIndex,
        }
    }

    /// Refuses a score, given in `option`, that does not suit the target or the model.
    pub(crate) fn checked(self, option: Key, kind: &TargetKind, gives: Gives) -> Result<Self> {
        self.checked_among(Self::all(kind, gives, Rules::default()), option, kind)
    }

    /// The same for a study of this pipeline, whose tuning may go by a score that is never reported.
    pub(crate) fn checked_for(self, option: Key, kind: &TargetKind, spec: &Spec) -> Result<Self> {
        let mut all = Self::all(kind, spec.gives(), Rules::default());
        if option == Key::TuneMetric && kind.horizons().is_some() && spec.has_proportional_hazards() {
            all.push(Deviance);
        }
        self.checked_among(all, option, kind)
    }

    fn checked_among(self, mut all: Vec<Self>, option: Key, kind: &TargetKind) -> Result<Self> {
        if self.is_calibration() && all.contains(&self) {
            return Err(Error::new(format!(
                "{} is best in the middle, so it cannot rank models",
                quoted(self.name())
            ))
            .cure(message!(
                "it is always reported; give {} instead",
                option.set(if kind.horizons().is_some() { "c_index" } else { "log_loss" })
            )));
        }
        all.retain(|metric| !metric.is_calibration());
        let subject = match kind {
            _ if self.is_custom() => {
                "this, since it is a function that serves only `cv`, `leaks` and `fit` in Python"
            }
            _ if all.contains(&self) => return Ok(self),
            TargetKind::Classes(classes) if self.needs_two_classes() && classes.len() > 2 => {
                "more than two classes"
            }
            TargetKind::Classes(_) if FOR_CLASSES.contains(&self) => "a model that gives no probabilities",
            TargetKind::Classes(_) => "classes",
            TargetKind::Numbers => "numbers",
            TargetKind::Survival(horizons) if horizons.first().is_none() && FOR_SURVIVAL.contains(&self) => {
                return Err(Error::new(format!("{} needs a horizon", quoted(self.name())))
                    .cure(message!("give {}, in the unit of the follow-up times", Key::Horizon)));
            }
            TargetKind::Survival(_) if self == Deviance => "anything but tuning a Cox model",
            TargetKind::Survival(_) if FOR_SURVIVAL.contains(&self) => "risks with no survival curves",
            TargetKind::Survival(_) => "survival times",
        };
        Err(Error::new(format!("{} is not a score for {subject}", quoted(self.name()))).cure(message!(
            "give {} one of {}",
            option,
            listed(all.iter().map(|metric| metric.name()), 20)
        )))
    }

    /// The value with the sign that makes lower better.
    pub(crate) fn as_loss(self, value: f64) -> f64 {
        if matches!(self, LogLoss | Brier | IntegratedBrier | Deviance | Rmse | Mae) { value } else { -value }
    }

    /// Whether it depends on where the classes are split.
    pub(crate) fn is_thresholded(self) -> bool {
        matches!(
            self,
            BalancedAccuracy | Accuracy | F1 | Mcc | Sensitivity | Specificity | Precision | Npv | NetBenefit
        )
    }

    /// Whether its mean over folds is biased when some of them lack a class. Means over rows are not, nor
    /// are the scores of two classes that do not depend on their shares.
    pub(crate) fn needs_every_class(self, classes: usize) -> bool {
        match self {
            BalancedAccuracy | AveragePrecision | F1 | Mcc | Precision | Npv => true,
            Auc | Sensitivity | Specificity => classes > 2,
            Accuracy | LogLoss | Brier | NetBenefit | Rmse | Mae | R2 | Spearman => false,
            CIndex | UnoC | IntegratedBrier | Deviance => false,
            CalibrationSlope | CalibrationIntercept | ObservedExpected | Custom | CustomTuning => true,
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
            LogLoss | Deviance | Rmse | Mae | ObservedExpected => (0.0, f64::INFINITY),
            CalibrationSlope | CalibrationIntercept | Custom | CustomTuning => {
                (f64::NEG_INFINITY, f64::INFINITY)
            }
            R2 | NetBenefit => (f64::NEG_INFINITY, 1.0),
            _ => (0.0, 1.0),
        }
    }
}

impl std::str::FromStr for Metric {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = FOR_CLASSES.iter().chain(FOR_NUMBERS).chain(&[CIndex, UnoC, IntegratedBrier, Deviance]);
        let mut known = all.clone().copied().chain([Custom, CustomTuning]);
        known.find(|metric| metric.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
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
