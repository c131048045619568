//! What is to be predicted: a number, a class or a survival time for each row.

use std::sync::Arc;

use super::{Classes, CustomScores, Labels, TargetKind, Threshold};
use crate::message::Key;
use crate::words::{counted, listed, quoted, suggest};
use crate::{Error, Result};

/// The target's value in each row.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// A number, a time, or a position among the classes; NaN if missing.
    pub(super) values: Arc<Vec<f64>>,
    /// Positive wherever there is a value. Every loss and score needs both, so they are subset together.
    pub(super) weights: Option<Arc<Vec<f64>>>,
    /// Present for survival times.
    pub(super) events: Option<Arc<Vec<bool>>>,
    pub(super) kind: TargetKind,
    /// Whether a class is positive only because it sorts last.
    pub(super) is_positive_guessed: bool,
    pub(super) custom: CustomScores,
}

impl Outcome {
    /// A numeric target. NaN is missing, and such rows are left out with a warning.
    pub fn from_numbers(values: Vec<f64>) -> Result<Self> {
        match values.iter().position(|value| value.is_infinite()) {
            Some(row) => Err(Error::new(format!("the target is infinite in row {}", row + 1))
                .cure("correct it, or make it missing")),
            None => Ok(Self::of(TargetKind::Numbers, values)),
        }
    }

    /// A target of classes. An empty label is missing. Of two classes, the later is the positive one.
    pub fn from_labels<S: AsRef<str>>(labels: &[S]) -> Result<Self> {
        Self::from_coded(Labels::new(labels.iter().map(AsRef::as_ref)))
    }

    /// The same, for labels that are not spelled out row by row.
    pub(crate) fn from_coded(labels: Labels) -> Result<Self> {
        if labels.names.len() < 2 {
            let found = labels.names.first().map_or("is empty in every row".to_owned(), |only| {
                format!("has a single class, {}", quoted(only))
            });
            return Err(Error::new(format!("the target {found}")).cure(message!(
                "give {} a column with at least two classes, or add rows of another class",
                Key::Target
            )));
        }
        let values = labels.cells();
        let classes = Classes {
            positive: (labels.names.len() == 2).then_some(1),
            names: labels.names,
            threshold: Threshold::EVEN,
        };
        Ok(Self { is_positive_guessed: true, ..Self::of(TargetKind::Classes(Arc::new(classes)), values) })
    }

    /// Labels among classes that are already known, such as a fitted model's.
    pub fn among<S: AsRef<str>>(classes: &Classes, labels: &[S]) -> Result<Self> {
        let code = |label: &str| match classes.names.iter().position(|name| name == label) {
            Some(code) => Ok(code as f64),
            None if label.is_empty() => Ok(f64::NAN),
            None => {
                Err(Error::new(format!("the model was not trained on the class {}", quoted(label))).cure(
                    format!("relabel or remove those rows; its classes are {}", listed(&classes.names, 12)),
                ))
            }
        };
        let values = labels.iter().map(|label| code(label.as_ref())).collect::<Result<_>>()?;
        Ok(Self::of(TargetKind::Classes(Arc::new(classes.clone())), values))
    }

    /// Makes the class of this name the positive one of two.
    pub fn with_positive(self, name: &str) -> Result<Self> {
        let refuse = |has: String| {
            Error::new(format!("a positive class needs two classes, but the target has {has}"))
                .cure(message!("leave out {}", Key::Positive))
        };
        let classes = match &self.kind {
            TargetKind::Classes(classes) if classes.len() == 2 => classes,
            TargetKind::Classes(classes) => return Err(refuse(counted(classes.len(), "class"))),
            TargetKind::Numbers | TargetKind::Survival(_) => return Err(refuse(self.kind.noun().to_owned())),
        };
        let Some(positive) = classes.names.iter().position(|class| class == name) else {
            return Err(Error::new(format!("the target has no class {}", quoted(name)))
                .cure(suggest(name, classes.names.iter().map(String::as_str))));
        };
        let classes = Classes { positive: Some(positive), ..Classes::clone(classes) };
        Ok(Self { kind: TargetKind::Classes(Arc::new(classes)), is_positive_guessed: false, ..self })
    }

    /// Has a study of this outcome split two classes at this probability of the positive one, instead of at 0.5.
    pub fn with_threshold(self, threshold: f64) -> Result<Self> {
        let threshold = Threshold::new(threshold, &self.kind)?;
        Ok(Self { kind: self.kind.with_threshold(threshold), ..self })
    }

    /// The classes, if the target has any.
    pub fn classes(&self) -> Option<&Classes> {
        self.kind.classes()
    }

    /// Each row's number or time, or the position of its class; NaN where it is missing.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// From values that are known to be sound.
    pub(crate) fn of(kind: TargetKind, values: Vec<f64>) -> Self {
        let (values, custom) = (Arc::new(values), CustomScores::default());
        Self { values, weights: None, events: None, kind, is_positive_guessed: false, custom }
    }

    /// Other values of the same target, for the same rows.
    pub(crate) fn with_values(&self, values: Vec<f64>) -> Self {
        Self { values: Arc::new(values), ..self.clone() }
    }

    pub(crate) fn custom_scores(&self) -> &CustomScores {
        &self.custom
    }

    pub(crate) fn with_custom_scores(self, custom: CustomScores) -> Self {
        Self { custom, ..self }
    }

    pub(crate) fn is_positive_guessed(&self) -> bool {
        self.is_positive_guessed
    }

    pub(crate) fn kind(&self) -> &TargetKind {
        &self.kind
    }

    pub(crate) fn class(&self, row: usize) -> usize {
        self.values[row] as usize
    }

    /// Whether two rows have the same outcome.
    pub(crate) fn is_same(&self, one: usize, other: usize) -> bool {
        self.values[one] == self.values[other] && self.has_event(one) == self.has_event(other)
    }

    /// How many rows each class has. Empty for any other target.
    pub(crate) fn class_counts(&self) -> Vec<usize> {
        let mut counts = match &self.kind {
            TargetKind::Numbers | TargetKind::Survival(_) => return Vec::new(),
            TargetKind::Classes(classes) => vec![0; classes.len()],
        };
        (0..self.values.len()).for_each(|row| counts[self.class(row)] += 1);
        counts
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        let pick = |all: &Arc<Vec<f64>>| Arc::new(rows.iter().map(|&row| all[row]).collect());
        let events = self.events().map(|all| Arc::new(rows.iter().map(|&row| all[row]).collect()));
        Self { values: pick(&self.values), weights: self.weights.as_ref().map(pick), events, ..self.clone() }
    }
}
