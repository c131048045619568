//! Coded warnings. A warning reports; it never changes the pipeline.

mod code;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use self::code::About;
pub use self::code::Code;
use crate::message::{Key, Message, Worded};
use crate::words::{counted, listed};

const SEPARATED: &str = "The free= columns separate some rows' classes";

/// Something that a user should know before trusting a result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// The kind of warning.
    pub code: Code,
    /// What was seen, and what to do.
    pub message: String,
    /// The same, with its options as values.
    #[serde(skip)]
    source: Message,
}

impl Warning {
    /// A warning of this kind.
    pub fn new(code: Code, message: impl Into<Message>) -> Self {
        let source = message.into();
        Self { code, message: source.to_string(), source }
    }
}

impl Worded for Warning {
    fn reword(&mut self, change: &dyn Fn(&mut Message)) {
        change(&mut self.source);
        self.message = self.source.to_string();
    }
}

/// What one fit saw. Findings with one code make one warning, however many folds and columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finding {
    #[serde(deserialize_with = "Code::by_name")]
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

    /// That `free=` columns left a solver no optimum to reach.
    pub fn separated() -> Self {
        Self::about(Code::NotConverged, [SEPARATED.into()])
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

fn message(code: Code, subjects: &[&str], place: &str, detail: &str) -> Message {
    let some = |noun| format!("{} ({})", counted(subjects.len(), noun), listed(subjects, 3));
    let text = match code {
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
        Code::NotConverged if subjects.contains(&SEPARATED) => format!(
            "{SEPARATED}{place}, as a level with one class does, so they were given a slight penalty. \
             Merge that level, or take its column out of free=."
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
        Code::NoInverse => {
            return message!(
                "{} had no inverse under {}{}, and became the nearest training outcome. \
                 Consider log.",
                detail,
                Key::TargetSteps,
                place
            );
        }
        Code::SmallClass => format!("{detail}{place}. Use fewer folds, merge rare classes or add rows."),
        Code::OutlierCrush => format!(
            "In {}, 90% of the values fill under 5% of the range, so a scaler squeezes them together. \
             Put log, yeojohnson or quantile first, or use robust.",
            some("feature")
        ),
        Code::UnscaledInput => format!("{detail}, so the units decide. Put zscore or robust before it."),
        Code::DuplicateRows => format!(
            "The model was trained on the very features of {}. Leave such rows out of a test set.",
            some("new row")
        ),
        _ => detail.to_owned(),
    };
    text.into()
}
