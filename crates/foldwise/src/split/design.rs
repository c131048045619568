//! How the user asked for the rows to be divided.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Annotation, Given, Groups};
use crate::message::{Key, Message};
use crate::table::Labels;
use crate::words::{counted, thousands};
use crate::{Error, Result};

/// The number of inner folds, unless another is given.
pub const DEFAULT_INNER_FOLDS: usize = 5;
const MOST_REPEATS: usize = 10_000;
/// Below this many rows one shuffle is noisy, so the default is to repeat it.
const FEW_ROWS: usize = 2_000;

/// How rows are divided into training and held-out rows. The default is five stratified folds.
#[derive(Debug, Clone)]
pub struct Design {
    pub(super) kind: Kind,
    pub(super) repeats: Option<usize>,
    pub(super) groups: Option<Arc<Vec<String>>>,
    pub(super) times: Option<Arc<Vec<f64>>>,
    annotations: Arc<Vec<Annotation>>,
    pub(crate) gap: usize,
    pub(crate) seed: u64,
    pub(crate) inner: Inner,
    pub(crate) reference_rows: Option<usize>,
}

/// How each training set is divided again, for tuning.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Inner {
    /// Into this many folds of its own.
    Drawn(usize),
    /// As the other outer folds divide it.
    Outer,
}

#[derive(Debug, Clone)]
pub(super) enum Kind {
    Stratified(usize),
    LeaveOneOut,
    Labelled(Arc<Labels>),
    Holdout(Arc<Vec<bool>>),
    Given(Arc<Vec<Given>>),
}

/// How a design divides the rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DesignKind {
    /// Shuffled, stratified folds.
    Stratified,
    /// Folds that each train on their past.
    Time,
    /// Each row or group once.
    LeaveOneOut,
    /// The rows of each label once.
    FoldColumn,
    /// One split.
    Holdout,
    /// Splits that another tool drew.
    Given,
}

impl Default for Design {
    fn default() -> Self {
        Self::folds(Self::USUAL_FOLDS)
    }
}

impl Design {
    pub(crate) const USUAL_FOLDS: usize = 5;

    fn new(kind: Kind) -> Self {
        Self {
            kind,
            repeats: None,
            groups: None,
            times: None,
            annotations: Arc::default(),
            gap: 0,
            seed: 0,
            inner: Inner::Drawn(DEFAULT_INNER_FOLDS),
            reference_rows: None,
        }
    }

    /// Shuffled folds, stratified by class or by quantile of a numeric target.
    pub fn folds(count: usize) -> Self {
        Self::new(Kind::Stratified(count))
    }

    /// Holds out each row once, or each group.
    pub fn leave_one_out() -> Self {
        Self::new(Kind::LeaveOneOut)
    }

    /// Holds out the rows of each label once.
    pub fn by_labels(labels: Vec<String>) -> Self {
        Self::by_coded(Labels::new(labels.iter().map(String::as_str)))
    }

    /// The same, for labels that are not spelled out row by row.
    pub(crate) fn by_coded(labels: Labels) -> Self {
        Self::new(Kind::Labelled(Arc::new(labels)))
    }

    /// One split, which holds out the rows marked true.
    pub fn holdout(held_out: Vec<bool>) -> Self {
        Self::new(Kind::Holdout(Arc::new(held_out)))
    }

    /// Splits that were drawn elsewhere. Consecutive splits belong to one repeat, and a new repeat starts
    /// when a row is held out for the second time.
    pub fn given(splits: Vec<Given>) -> Self {
        Self::new(Kind::Given(Arc::new(splits)))
    }

    /// How often to shuffle: by default 5 times below 2,000 rows, else once. Other designs run once.
    #[must_use]
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats: Some(repeats), ..self }
    }

    /// The seed of every random choice; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Keeps rows with one label on the same side of every split, inner folds included.
    #[must_use]
    pub fn groups(self, labels: Vec<String>) -> Self {
        Self { groups: Some(Arc::new(labels)), ..self }
    }

    /// Trains on the past and holds out the next span of time, in inner folds too. It serves a number
    /// of folds or a holdout. Rows with one time stay together, and the `gap` latest distinct times
    /// before each held-out span are not trained on.
    #[must_use]
    pub fn times(self, times: Vec<f64>, gap: usize) -> Self {
        Self { times: Some(Arc::new(times)), gap, ..self }
    }

    /// The number of inner folds that tune a model; 5 by default.
    #[must_use]
    pub fn inner_folds(self, inner_folds: usize) -> Self {
        Self { inner: Inner::Drawn(inner_folds), ..self }
    }

    /// Tunes on the other outer folds, so that tuning holds out whole sites if the design does. The final fit
    /// tunes on all the folds of the first repeat.
    #[must_use]
    pub fn outer_folds_as_inner(self) -> Self {
        Self { inner: Inner::Outer, ..self }
    }

    /// Rehearses [`crate::Fitted::adapt`]. Of each batch that a fold does not train on, so many held-out rows serve as
    /// the reference, and are not scored. They are drawn by the seed, as whole groups, or in time they are the earliest.
    #[must_use]
    pub fn reference_rows(self, count: usize) -> Self {
        Self { reference_rows: Some(count), ..self }
    }

    /// Names a technical batch, such as a plate or a date, and has the checks test whether it predicts
    /// the target. It changes no fold.
    #[must_use]
    pub fn batch(self, name: &str, labels: &[String]) -> Self {
        let column = Annotation::new(name, Groups::new(labels.iter()), |row| labels[row].clone());
        self.with(Annotation { is_batch: true, ..column })
    }

    /// Shows the checks a column that is no feature, in case it names repeated subjects.
    #[must_use]
    pub fn annotation(self, name: &str, labels: &[String]) -> Self {
        let sets = Groups::of_known(labels.iter().map(|label| Some(label).filter(|label| !label.is_empty())));
        self.with(Annotation::new(name, sets, |row| labels[row].clone()))
    }

    fn with(mut self, annotation: Annotation) -> Self {
        Arc::make_mut(&mut self.annotations).push(annotation);
        self
    }

    pub(crate) fn annotations(&self) -> &[Annotation] {
        &self.annotations
    }

    pub(crate) fn without_groups(self) -> Self {
        Self { groups: None, ..self }
    }

    pub(crate) fn without_times(self) -> Self {
        Self { times: None, gap: 0, ..self }
    }

    pub(crate) fn kind(&self) -> DesignKind {
        match self.kind {
            Kind::Stratified(_) if self.is_timed() => DesignKind::Time,
            Kind::Stratified(_) => DesignKind::Stratified,
            Kind::LeaveOneOut => DesignKind::LeaveOneOut,
            Kind::Labelled(_) => DesignKind::FoldColumn,
            Kind::Holdout(_) => DesignKind::Holdout,
            Kind::Given(_) => DesignKind::Given,
        }
    }

    /// How often so many `rows` are shuffled.
    pub(crate) fn shuffles(&self, rows: usize) -> usize {
        if self.is_shuffled() { self.repeats.unwrap_or(if rows < FEW_ROWS { 5 } else { 1 }) } else { 1 }
    }

    pub(crate) fn group_labels(&self) -> Option<Vec<String>> {
        self.groups.as_deref().cloned()
    }

    pub(crate) fn is_grouped(&self) -> bool {
        self.groups.is_some()
    }

    pub(crate) fn is_shuffled(&self) -> bool {
        matches!(self.kind, Kind::Stratified(_)) && !self.is_timed()
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.times.is_some()
    }

    pub(crate) fn is_leave_one_out(&self) -> bool {
        matches!(self.kind, Kind::LeaveOneOut)
    }

    /// Checks the settings, and that every list has an entry for each of `rows` rows.
    pub(crate) fn check(&self, rows: usize) -> Result<()> {
        let refuse = |problem: String, cure: Message| Err(Error::new(problem).cure(cure));
        if let Kind::Stratified(folds @ 0..2) = self.kind {
            return refuse(
                format!("{} cannot be cross-validated", counted(folds, "fold")),
                message!("give {} or more", Key::Folds.set(2)),
            );
        }
        if let Inner::Drawn(..2) = self.inner {
            return refuse(
                "tuning needs at least 2 inner folds".into(),
                message!("give {} or more", Key::InnerFolds.set(2)),
            );
        }
        if self.repeats.is_some_and(|repeats| !(1..=MOST_REPEATS).contains(&repeats)) {
            return refuse(
                format!("repeats must be from 1 to {}", thousands(MOST_REPEATS)),
                message!("change {}", Key::Repeats),
            );
        }
        if self.is_timed() && matches!(self.kind, Kind::LeaveOneOut | Kind::Labelled(_) | Kind::Given(_)) {
            return refuse(
                "such folds would train on the future".into(),
                message!("with {}, give a number of {}, or a {}", Key::Time, Key::Folds, Key::Holdout),
            );
        }
        let fold_labels = match &self.kind {
            Kind::Labelled(labels) => Some(labels.codes.len()),
            Kind::Holdout(marks) => Some(marks.len()),
            Kind::Given(splits) if splits.is_empty() => {
                return refuse("no split is given".into(), "give one or more".into());
            }
            Kind::Given(splits) => {
                let check = |(split, number): (&Given, usize)| {
                    split.check(rows).map_err(|error| error.at(format!("split {number}")))
                };
                splits.iter().zip(1..).try_for_each(check).map(|()| None)?
            }
            Kind::Stratified(_) | Kind::LeaveOneOut => None,
        };
        match fold_labels
            .into_iter()
            .chain(self.groups.as_ref().map(|groups| groups.len()))
            .chain(self.times.as_ref().map(|times| times.len()))
            .chain(self.annotations.iter().map(|annotation| annotation.sets.of_row().len()))
            .find(|&n| n != rows)
        {
            Some(given) => refuse(
                format!("the design has {} for {rows} rows", counted(given, "label")),
                "give one a row".into(),
            ),
            None => Ok(()),
        }
    }

    /// The design for some of the rows.
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        fn pick<T: Clone>(all: &[T], rows: &[usize]) -> Arc<Vec<T>> {
            Arc::new(rows.iter().map(|&row| all[row].clone()).collect())
        }
        let kind = match &self.kind {
            Kind::Labelled(labels) => Kind::Labelled(Arc::new(labels.take(rows))),
            Kind::Holdout(marks) => Kind::Holdout(pick(marks, rows)),
            Kind::Given(splits) => {
                Kind::Given(Arc::new(splits.iter().map(|split| split.take(rows)).collect()))
            }
            other => other.clone(),
        };
        let (groups, times) = (self.groups.as_ref(), self.times.as_ref());
        Self {
            kind,
            groups: groups.map(|groups| pick(groups, rows)),
            times: times.map(|times| pick(times, rows)),
            annotations: Arc::new(self.annotations.iter().map(|column| column.take(rows)).collect()),
            ..*self
        }
    }
}
