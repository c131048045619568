//! Coded warnings. A warning reports; it never changes the pipeline.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::words::{counted, listed};

/// The stable name of a kind of warning. Codes sort with the most serious first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Code {
    /// A solver stopped short.
    NotConverged,
    /// Held-out or new rows differ from the training rows by more than chance.
    HeldOutShift,
    /// There are too few rows for the design.
    SmallClass,
    /// Pooling predictions across folds biases the AUC.
    PooledAuc,
    /// Samples or sheet rows found no partner in a join.
    UnmatchedRows,
    /// Rows with an empty target were left out.
    MissingTarget,
    /// A level was absent from training.
    UnseenCategory,
    /// A step dropped a column that the model was to leave unpenalised.
    FreeDropped,
    /// A prediction had no inverse under the steps on the target.
    NoInverse,
    /// A fold cannot give a score.
    UndefinedScore,
    /// A feature was dropped because it did not vary in training.
    ConstantInTraining,
    /// `robust` used its fallback scale.
    ZeroSpread,
}

impl Code {
    pub(crate) const ALL: [Self; 12] = [
        Self::NotConverged,
        Self::HeldOutShift,
        Self::SmallClass,
        Self::PooledAuc,
        Self::UnmatchedRows,
        Self::MissingTarget,
        Self::UnseenCategory,
        Self::FreeDropped,
        Self::NoInverse,
        Self::UndefinedScore,
        Self::ConstantInTraining,
        Self::ZeroSpread,
    ];

    /// The code as it is printed, such as `held-out-shift`.
    pub fn name(self) -> &'static str {
        self.about().0
    }

    /// The name, a one-line summary and the explanation.
    pub(crate) fn about(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::NotConverged => (
                "not-converged",
                "A solver stopped short",
                "The model's solver reached its limit of iterations, so its coefficients are approximate. \
                 The usual causes are features on wildly different scales, and classes that separate \
                 perfectly under a penalty near zero or by `free=` columns.\n\nAdd a scaler, or raise the penalty. For \
                 `svm`, lower `c`; for `mlp`, allow more `epochs`.",
            ),
            Self::HeldOutShift => (
                "held-out-shift",
                "Held-out or new rows differ from the training rows by more than chance",
                "The rows lie beyond the training range much further, or much more often, than training \
                 rows do when each is left out in turn; or a feature's mean has moved by more than sampling \
                 explains. The model is extrapolating there. Shift is measured after any leading logs and \
                 before any step that learns, so a clipped value still counts. Nothing is refitted.\n\n\
                 Look for a wrong unit, a typing error or a batch effect. For skewed features, start the \
                 steps with a log.",
            ),
            Self::SmallClass => (
                "small-class",
                "There are too few rows for the design",
                "A class has fewer rows (or groups) than there are folds, a training set lacks a class, or \
                 there was too little data for the inner folds that were asked for. Inner folds shrink to \
                 what the data allow; when none is possible, the middle of the penalty path is used.\n\n\
                 Use fewer folds, merge rare classes, or give the penalty yourself.",
            ),
            Self::PooledAuc => (
                "pooled-auc",
                "Pooling predictions across folds biases the AUC",
                "The folds are too small to give an AUC each, so predictions from different models are \
                 ranked together. Holding out a positive row leaves fewer positives to train on, which \
                 lowers that row's prediction. The pooled AUC is therefore biased downward: a model with \
                 no signal scores below 0.5.\n\nPrefer stratified folds with repeats.",
            ),
            Self::UnmatchedRows => (
                "unmatched-rows",
                "Samples or sheet rows found no partner in a join",
                "With --samples, a sample takes part only if the sheet has a row with its id. The other \
                 samples, and the sheet's other rows, are left out. A sheet often describes more samples \
                 than were measured, which is harmless.\n\nIf a sample should have matched, spell its id \
                 alike in both files. If the wrong column was taken for the ids, give --id.",
            ),
            Self::MissingTarget => (
                "missing-target",
                "Rows with an empty target were left out",
                "A row with no outcome can neither train a model nor score one, so it takes no part.\n\n\
                 Fill in the outcomes, or predict those rows with `foldwise fit` and `foldwise predict`.",
            ),
            Self::UnseenCategory => (
                "unseen-category",
                "A level was absent from training",
                "A held-out or new row has a level that no training row had. `onehot` gives it zeros in all \
                 of that feature's columns, and `residualize` the training average. A few rare levels do this in any honest validation.\n\n\
                 Check the spelling of the levels, or merge the rare ones.",
            ),
            Self::FreeDropped => (
                "free-dropped",
                "A step dropped a column that the model was to leave unpenalised",
                "`free=` is a setting of the model, so `select` and the other steps that choose columns know \
                 nothing of it. The fold's model was fitted without that column.\n\n\
                 Limit the step to the other columns, as in `select(k=50, on=[\"gene*\"])`.",
            ),
            Self::NoInverse => (
                "no-inverse",
                "A prediction had no inverse under the steps on the target",
                "The model predicts the transformed target, and may give a value that no outcome maps to: \
                 one below zero under `sqrt`, or past the level at which a power curve flattens. Such a \
                 prediction becomes the least or the greatest training outcome, whichever is nearer.\n\n\
                 If it happens often, use `log` or `asinh`, which have an inverse everywhere.",
            ),
            Self::UndefinedScore => (
                "undefined-score",
                "A fold cannot give a score",
                "An AUC needs both classes among the held-out rows, a precision needs a positive \
                 prediction, and r2 and spearman need values that vary. A score can also overflow. The mean \
                 and its interval use the folds where the score is defined; it is null if there is none.\n\n\
                 Use fewer, larger folds, or read the pooled score.",
            ),
            Self::ConstantInTraining => (
                "constant-in-training",
                "A feature was dropped because it did not vary in training",
                "The feature's training values span at most 4 units in the last place, or are all missing, \
                 so there is no scale to learn. It is dropped for that fold, whatever the held-out rows \
                 hold.\n\nThis is usually harmless. To keep such features, give the scaler \
                 `constant=zero` or `constant=unit`; to stop, `constant=error`.",
            ),
            Self::ZeroSpread => (
                "zero-spread",
                "`robust` used its fallback scale",
                "The feature varies, but most of its training values are equal, so its interquartile range \
                 or MAD is zero. `robust` divides by the mean absolute deviation from the median instead.\n\n\
                 For sparse counts and indicators, `log1p` or `maxabs` may suit better.",
            ),
        }
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// Something that a user should know before trusting a result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// The kind of warning.
    pub code: Code,
    /// What was seen, and what to do.
    pub message: String,
}

impl Warning {
    /// A warning of this kind.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// What one fit saw. Findings with one code make one warning, however many folds and columns.
#[derive(Debug, Clone)]
pub(crate) struct Finding {
    pub code: Code,
    /// The features or levels concerned.
    pub subjects: Vec<Arc<str>>,
    /// An example, where the code's wording has a place for one.
    pub detail: String,
}

impl Finding {
    pub fn about(code: Code, subjects: impl IntoIterator<Item = Arc<str>>) -> Self {
        Self { code, subjects: subjects.into_iter().collect(), detail: String::new() }
    }

    pub fn saying(code: Code, detail: impl Into<String>) -> Self {
        Self { code, subjects: Vec::new(), detail: detail.into() }
    }

    /// That a solver stopped short, and what helps besides a scaler; or else a finding about nothing.
    pub fn unless_converged(converged: bool, solver: &str, remedy: &str) -> Self {
        if converged {
            return Self::saying(Code::NotConverged, "");
        }
        Self { code: Code::NotConverged, subjects: vec![remedy.into()], detail: solver.to_owned() }
    }
}

/// Gathers the findings of each fold (or of a single fit) into one warning a code.
pub(crate) fn gather<'a>(folds: impl ExactSizeIterator<Item = &'a [Finding]>) -> Vec<Warning> {
    let total = folds.len();
    let mut by_code: BTreeMap<Code, (HashSet<usize>, Vec<&Finding>)> = BTreeMap::new();
    for (fold, findings) in folds.enumerate() {
        for finding in findings {
            let (folds, all) = by_code.entry(finding.code).or_default();
            folds.insert(fold);
            all.push(finding);
        }
    }
    let word = |(code, (folds, findings)): (Code, (HashSet<usize>, Vec<&Finding>))| {
        let mut seen = HashSet::new();
        let subjects = findings.iter().flat_map(|finding| &finding.subjects).map(|subject| &**subject);
        let subjects: Vec<&str> = subjects.filter(|subject| seen.insert(*subject)).collect();
        let place = if total > 1 { format!(" in {} of {total} folds", folds.len()) } else { String::new() };
        Warning::new(code, message(code, &subjects, &place, &findings[0].detail))
    };
    by_code.into_iter().map(word).collect()
}

fn message(code: Code, subjects: &[&str], place: &str, detail: &str) -> String {
    let some = |noun| format!("{} ({})", counted(subjects.len(), noun), listed(subjects, 3));
    match code {
        Code::ConstantInTraining => format!(
            "Dropped {}{place}: constant or all missing in training. A scaler's constant=zero keeps them.",
            some("feature")
        ),
        Code::ZeroSpread => format!(
            "{} had zero spread{place}, so robust used the mean absolute deviation. Consider log1p or maxabs.",
            some("feature")
        ),
        Code::UnseenCategory => format!(
            "{} never occurred in training{place}, and {detail}. Check the spelling, or merge rare levels.",
            some("level")
        ),
        Code::HeldOutShift => format!(
            "Rows differ from the training rows{place}: {detail}. Check for wrong units, outliers or a batch."
        ),
        Code::NotConverged => {
            format!(
                "{detail} stopped short of its optimum{place}. Add a scaler, or {}.",
                subjects.join(", or ")
            )
        }
        Code::FreeDropped => format!(
            "{} in free= never reached the model{place}. Give the step that selects an on= without them.",
            some("column")
        ),
        Code::NoInverse => format!(
            "{detail} had no inverse under --target-steps{place}, and became the nearest training outcome. Consider log."
        ),
        Code::SmallClass => format!("{detail}{place}. Use fewer folds, merge rare classes or add rows."),
        Code::PooledAuc | Code::UnmatchedRows | Code::MissingTarget | Code::UndefinedScore => {
            detail.to_owned()
        }
    }
}
