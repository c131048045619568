//! What is to be predicted: a number or a class for each row.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Labels;
use crate::kernel::vector::largest;
use crate::message::Key;
use crate::words::{counted, listed, quoted, suggest};
use crate::{Error, Result};

const EVEN: f64 = 0.5;

/// The classes of a target, in sorted order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Classes {
    names: Vec<String>,
    /// Present when there are exactly two classes.
    positive: Option<usize>,
    /// Two classes are split at this probability of the positive one.
    threshold: f64,
}

impl Classes {
    /// The names, in sorted order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The position of the positive class, when there are two.
    pub fn positive(&self) -> Option<usize> {
        self.positive
    }

    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    /// The number of values in a prediction: one for each class, or the one number.
    pub(crate) fn outputs(classes: Option<&Self>) -> usize {
        classes.map_or(1, Self::len)
    }

    /// The probability of the positive class at which two classes are split.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    pub(crate) fn is_split_evenly(&self) -> bool {
        self.threshold == EVEN
    }

    /// The same two classes, split at another probability.
    pub(crate) fn split_at(classes: Option<&Self>, threshold: f64) -> Result<Self> {
        match classes.filter(|classes| classes.len() == 2) {
            Some(classes) if threshold > 0.0 && threshold < 1.0 => Ok(Self { threshold, ..classes.clone() }),
            Some(_) => Err(Error::new("a threshold is a probability")
                .cure(message!("give {} between 0 and 1", Key::Threshold))),
            None => Err(Error::new("a threshold needs a target of two classes")
                .cure(message!("leave out {}", Key::Threshold))),
        }
    }

    /// The class that these probabilities or decision values predict. A tie goes to the first.
    pub(crate) fn decide(&self, values: &[f64]) -> usize {
        match self.positive.filter(|_| !self.is_split_evenly()) {
            Some(positive) if values[positive] > self.threshold => positive,
            Some(positive) if values[positive] < self.threshold => 1 - positive,
            Some(_) => 0,
            None => largest(values),
        }
    }

    /// Whether classes read from a file are ones that could have been saved.
    pub(crate) fn is_sound(&self) -> bool {
        let distinct = Labels::new(self.names.iter().map(String::as_str)).names.len() == self.len();
        distinct
            && (self.is_split_evenly() || Self::split_at(Some(self), self.threshold).is_ok())
            && self.positive.map_or(self.len() > 2, |positive| self.len() == 2 && positive < 2)
    }
}

/// The target's value in each row.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// A number, or a position among the classes; NaN if missing.
    values: Arc<Vec<f64>>,
    classes: Option<Arc<Classes>>,
}

impl Outcome {
    /// A numeric target. NaN is missing, and such rows are left out with a warning.
    pub fn from_numbers(values: Vec<f64>) -> Result<Self> {
        match values.iter().position(|value| value.is_infinite()) {
            Some(row) => Err(Error::new(format!("the target is infinite in row {}", row + 1))
                .cure("correct it, or make it missing")),
            None => Ok(Self { values: Arc::new(values), classes: None }),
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
                "choose a {} with at least two classes, or add rows of another class",
                Key::Target
            )));
        }
        let values = Arc::new(labels.cells());
        let classes = Classes {
            positive: (labels.names.len() == 2).then_some(1),
            names: labels.names,
            threshold: EVEN,
        };
        Ok(Self { values, classes: Some(Arc::new(classes)) })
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
        Ok(Self { values: Arc::new(values), classes: Some(Arc::new(classes.clone())) })
    }

    /// Makes the class of this name the positive one of two.
    pub fn with_positive(self, name: &str) -> Result<Self> {
        let Some(classes) = self.classes.as_ref().filter(|classes| classes.len() == 2) else {
            let has = self.classes().map_or("numbers".to_owned(), |classes| counted(classes.len(), "class"));
            return Err(Error::new(format!("a positive class needs two classes, but the target has {has}"))
                .cure(message!("leave out {}", Key::Positive)));
        };
        let Some(positive) = classes.names.iter().position(|class| class == name) else {
            return Err(Error::new(format!("the target has no class {}", quoted(name)))
                .cure(suggest(name, classes.names.iter().map(String::as_str))));
        };
        let classes = Classes { positive: Some(positive), ..Classes::clone(classes) };
        Ok(Self { classes: Some(Arc::new(classes)), ..self })
    }

    /// Splits two classes at this probability of the positive one, instead of at 0.5.
    pub fn with_threshold(self, threshold: f64) -> Result<Self> {
        Ok(Self { classes: Some(Arc::new(Classes::split_at(self.classes(), threshold)?)), ..self })
    }

    /// The classes, unless the target is numeric.
    pub fn classes(&self) -> Option<&Classes> {
        self.classes.as_deref()
    }

    /// Each row's number, or the position of its class; NaN where it is missing.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// From values that are known to be sound.
    pub(crate) fn of(classes: Option<Classes>, values: Vec<f64>) -> Self {
        Self { values: Arc::new(values), classes: classes.map(Arc::new) }
    }

    /// Other values of the same target.
    pub(crate) fn with_values(&self, values: Vec<f64>) -> Self {
        Self { values: Arc::new(values), classes: self.classes.clone() }
    }

    pub(crate) fn shared_classes(&self) -> Option<Arc<Classes>> {
        self.classes.clone()
    }

    pub(crate) fn class(&self, row: usize) -> usize {
        self.values[row] as usize
    }

    /// How many rows each class has. Empty for a numeric target.
    pub(crate) fn class_counts(&self) -> Vec<usize> {
        let Some(classes) = self.classes() else { return Vec::new() };
        let mut counts = vec![0; classes.len()];
        (0..self.values.len()).for_each(|row| counts[self.class(row)] += 1);
        counts
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        self.with_values(rows.iter().map(|&row| self.values[row]).collect())
    }
}
