//! The ways to learn a calibration and a threshold, as users name them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::message::Key;
use crate::model::Gives;
use crate::table::TargetKind;
use crate::words::{counted, exact, quoted};
use crate::{Error, Result};

/// A way to make predicted probabilities match the observed rates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Calibration {
    /// Platt's logistic curve, or one temperature for more than two classes.
    Sigmoid,
    /// The best curve that never falls. It needs two classes, and about a thousand rows.
    Isotonic,
}

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Calibration {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().as_str() {
            "sigmoid" => Ok(Self::Sigmoid),
            "isotonic" => Ok(Self::Isotonic),
            _ => Err(Error::new(format!("there is no calibration {}", quoted(text)))
                .cure("give sigmoid or isotonic")),
        }
    }
}

/// A way to choose where two classes are split. It parses from, and displays as, text such as `cost=5:1`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum ThresholdRule {
    /// The greatest sum of sensitivity and specificity.
    Youden,
    /// The greatest F1.
    F1,
    /// The highest threshold that reaches this sensitivity.
    Sensitivity(f64),
    /// The lowest threshold that reaches this specificity.
    Specificity(f64),
    /// The least total cost.
    Cost {
        /// The cost of missing a positive row.
        false_negative: f64,
        /// The cost of calling a negative row positive.
        false_positive: f64,
    },
}

impl ThresholdRule {
    fn checked(self) -> Result<Self> {
        match self {
            Self::Sensitivity(share) | Self::Specificity(share) if !(share > 0.0 && share <= 1.0) => {
                Err(Error::new(format!("{} asks for no share", quoted(&self.to_string())))
                    .cure("give one above 0 and at most 1, such as 0.9"))
            }
            Self::Cost { false_negative: miss, false_positive: alarm }
                if !(miss > 0.0 && alarm > 0.0 && (miss + alarm).is_finite()) =>
            {
                Err(Error::new(format!("{} needs two positive costs", quoted(&self.to_string())))
                    .cure("write cost=5:1 if a false negative costs five false positives"))
            }
            _ => Ok(self),
        }
    }
}

impl fmt::Display for ThresholdRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Youden => f.write_str("youden"),
            Self::F1 => f.write_str("f1"),
            Self::Sensitivity(share) => write!(f, "sensitivity={}", exact(share)),
            Self::Specificity(share) => write!(f, "specificity={}", exact(share)),
            Self::Cost { false_negative: miss, false_positive: alarm } => {
                write!(f, "cost={}:{}", exact(miss), exact(alarm))
            }
        }
    }
}

impl FromStr for ThresholdRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.to_lowercase();
        let (name, value) = lower.split_once('=').unwrap_or((&lower, ""));
        let numbers: Option<Vec<f64>> =
            value.split_terminator(':').map(|number| number.trim().parse().ok()).collect();
        match (name.trim(), numbers.as_deref()) {
            ("youden", Some([])) => Ok(Self::Youden),
            ("f1", Some([])) => Ok(Self::F1),
            ("sensitivity", Some(&[share])) => Self::Sensitivity(share).checked(),
            ("specificity", Some(&[share])) => Self::Specificity(share).checked(),
            ("cost", Some(&[miss, alarm])) => {
                Self::Cost { false_negative: miss, false_positive: alarm }.checked()
            }
            _ => Err(Error::new(format!("there is no threshold rule {}", quoted(text)))
                .cure("give a probability, or youden, f1, sensitivity=0.9, specificity=0.9 or cost=5:1")),
        }
    }
}

impl Serialize for ThresholdRule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for ThresholdRule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// What a pipeline is to learn after its model.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct DecisionRules {
    pub calibration: Option<Calibration>,
    pub threshold: Option<ThresholdRule>,
}

impl DecisionRules {
    pub fn learns(self) -> bool {
        self.option().is_some()
    }

    /// The first of them, as a message names it.
    pub fn option(self) -> Option<crate::message::Mention> {
        let calibration = self.calibration.map(|method| Key::Calibrate.set(method.to_string()));
        calibration.or_else(|| Some(Key::Threshold.set(self.threshold?.to_string())))
    }

    /// What comes out, if the model gives this.
    pub fn gives(self, model: Gives) -> Gives {
        match self.calibration {
            None => model,
            Some(Calibration::Sigmoid) => Gives::Probabilities,
            Some(Calibration::Isotonic) => Gives::Shares,
        }
    }

    /// Refuses a target that they cannot serve.
    pub fn check(self, kind: &TargetKind) -> Result<()> {
        self.threshold.map(ThresholdRule::checked).transpose()?;
        let Some(first) = self.option() else { return Ok(()) };
        let classes = match kind {
            TargetKind::Classes(classes) => classes.len(),
            TargetKind::Survival(_) => {
                return Err(Error::new(message!(
                    "{} needs classes, but the target has survival times",
                    first
                ))
                .cure("leave it out"));
            }
            TargetKind::Numbers => {
                return Err(Error::new(message!("{} needs classes, but the target is numeric", first)).cure(
                    message!(
                        "leave it out, or give {} if the numbers are classes",
                        Key::Task.set("classification")
                    ),
                ));
            }
        };
        let (option, cure) = match (self.calibration, self.threshold) {
            _ if classes == 2 => return Ok(()),
            (_, Some(rule)) => (
                Key::Threshold.set(rule.to_string()),
                message!("leave it out, or keep two with {}", Key::Where),
            ),
            (Some(Calibration::Isotonic), None) => {
                (first, message!("give {}", Key::Calibrate.set("sigmoid")))
            }
            (Some(Calibration::Sigmoid) | None, None) => return Ok(()),
        };
        Err(Error::new(message!(
            "{} needs two classes, but the target has {}",
            option,
            counted(classes, "class")
        ))
        .cure(cure))
    }
}

#[cfg(test)]
mod tests {
    use super::ThresholdRule;

    #[test]
    fn rules_read_back_as_they_are_written() {
        for text in ["youden", "f1", "sensitivity=0.9", "specificity=1", "cost=5:0.5"] {
            assert_eq!(text.parse::<ThresholdRule>().unwrap().to_string(), text);
        }
        for text in
            ["youden=1", "sensitivity", "sensitivity=90", "specificity=nan", "cost=5", "cost=0:1", "high"]
        {
            assert!(text.parse::<ThresholdRule>().unwrap_err().help().is_some(), "{text}");
        }
    }
}
