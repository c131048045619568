//! What `verify` and `probe` can find.

use serde::{Serialize, Serializer};

use crate::message::Key;
use crate::warning::About;

/// The result of an audit. As JSON, it is what `--json` prints.
#[derive(Debug, Clone, Serialize)]
pub struct Audit {
    format: u32,
    /// Whether nothing was found.
    pub passed: bool,
    /// Each failed test.
    pub findings: Vec<Failure>,
    /// The tests that were made. One that failed early may have stopped others.
    pub tested: Vec<Check>,
    /// What the tests could not cover.
    pub notes: Vec<String>,
}

impl Audit {
    /// An audit that made these tests.
    pub fn new(tested: Vec<Check>, mut findings: Vec<Failure>, notes: Vec<String>) -> Self {
        findings.sort_by_key(|failure| failure.code);
        Self { format: 1, passed: findings.is_empty(), findings, tested, notes }
    }
}

/// One failed test.
#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    /// The test.
    pub code: Check,
    /// Where, and what differs.
    pub message: String,
    /// The repeat, from 1, if it is about one fold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat: Option<usize>,
    /// That fold's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fold: Option<String>,
    /// The columns of a script's output that moved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
}

impl Failure {
    /// A failure that belongs to no one fold.
    pub fn new(code: Check, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), repeat: None, fold: None, columns: Vec::new() }
    }

    /// A failure in one fold, which its message then names.
    pub fn in_fold(code: Check, repeat: usize, fold: &str, message: &str) -> Self {
        let failure = Self::new(code, format!("repeat {repeat}, fold {fold}: {message}"));
        Self { repeat: Some(repeat), fold: Some(fold.to_owned()), ..failure }
    }
}

/// A test, named by the code under which it fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Check {
    InputChanged,
    FoldsChanged,
    ParametersDiffer,
    PredictionsDiffer,
    ScoresDiffer,
    HeldOutInfluence,
    NotDeterministic,
    HeldOutFeatures,
    HeldOutLabels,
    HeldOutBatch,
}

use Check::*;

impl Check {
    /// The tests of `verify`, in the order in which they are made.
    pub const OF_VERIFY: [Self; 6] =
        [InputChanged, FoldsChanged, ParametersDiffer, PredictionsDiffer, ScoresDiffer, HeldOutInfluence];
    /// Those of `probe`.
    pub const OF_PROBE: [Self; 4] = [NotDeterministic, HeldOutFeatures, HeldOutLabels, HeldOutBatch];

    /// The code as it is printed, such as `scores-differ`.
    pub fn name(self) -> &'static str {
        self.about().name
    }

    /// What holds if the test passes.
    pub fn claim(self) -> &'static str {
        match self {
            InputChanged => "The input has the recorded hash",
            FoldsChanged => "The folds are those that the design and seed give",
            ParametersDiffer => "A fit on the training rows alone gives the recorded parameters",
            PredictionsDiffer => "The recorded parameters give the recorded predictions",
            ScoresDiffer => "The predictions give the recorded scores",
            HeldOutInfluence => "Replacing the held-out values and labels changes no bit of any fit",
            NotDeterministic => "The same input gives the same output",
            HeldOutFeatures => "Held-out features do not move the training rows' output",
            HeldOutLabels => "Held-out labels move no output",
            HeldOutBatch => "A held-out row's output does not depend on the other held-out rows",
        }
    }

    pub(crate) fn about(self) -> About {
        match self {
            InputChanged => About {
                name: "input-changed",
                summary: "The input is not the file that the run read",
                explanation: || {
                    message!(
                        "Its hash differs from that in provenance.json. `verify` says whether the values differ \
                 too, and in which folds' training rows.\n\nGive the original file to {}.",
                        Key::Data
                    )
                },
            },
            FoldsChanged => About {
                name: "folds-changed",
                summary: "The recorded folds are not those that the study gives",
                explanation: || {
                    "The design and seed in study.toml hold out other rows than folds.csv, inner-folds.csv or \
                 predictions.csv record, or train on other rows than provenance.json has hashed.".into()
                },
            },
            ParametersDiffer => About {
                name: "parameters-differ",
                summary: "A recorded parameter is not what the training rows give",
                explanation: || {
                    "The fold was fitted again by the plain path, from a table that holds only its training \
                 rows, and some value differs from parameters.parquet by more than 1e-9 of its size."
                        .into()
                },
            },
            PredictionsDiffer => About {
                name: "predictions-differ",
                summary: "A recorded prediction does not follow from the recorded parameters",
                explanation: || {
                    "The parameters in parameters.parquet were applied to the fold's held-out rows, and the \
                 result differs from predictions.csv by more than 1e-9 of its size."
                        .into()
                },
            },
            ScoresDiffer => About {
                name: "scores-differ",
                summary: "A recorded score does not follow from the predictions",
                explanation: || {
                    "A fold's score in scores.csv, or a score, interval, p value or description of the study in \
                 summary.json, differs when it is worked out again.".into()
                },
            },
            HeldOutInfluence => About {
                name: "held-out-influence",
                summary: "Held-out rows changed what a fold learned",
                explanation: || {
                    "The fold was fitted twice, once with its held-out values and labels replaced, and the two \
                 fits differ. That breaks the guarantee, and is a defect in foldwise: please report it.".into()
                },
            },
            NotDeterministic => About {
                name: "not-deterministic",
                summary: "A script gave two outputs for one input",
                explanation: || {
                    "`probe` looks for output that moves when it should not, so it can test nothing else until \
                 the script repeats itself.\n\nFix every seed, and leave times and dates out of the output.".into()
                },
            },
            HeldOutFeatures => About {
                name: "held-out-features",
                summary: "A script learns from the held-out rows' features",
                explanation: || {
                    "Changing those features moved the training rows' output. A scaler, an imputer, a PCA or a \
                 selection is being fitted on all rows.\n\nFit it on the rows whose split is `train`.".into()
                },
            },
            HeldOutLabels => About {
                name: "held-out-labels",
                summary: "A script learns from the held-out rows' labels",
                explanation: || {
                    "Changing those labels moved the output. Features are being selected, or a model fitted or \
                 tuned, on all rows. This is the leak that flatters a score most.\n\nUse only the labels of \
                 the rows whose split is `train`.".into()
                },
            },
            HeldOutBatch => About {
                name: "held-out-batch",
                summary: "A script's output for one held-out row depends on the others",
                explanation: || {
                    "The held-out rows are being scaled by their own statistics, or something is fitted on all \
                 rows. A single new sample could not be treated in the same way.\n\nApply to them what was \
                 learned from the training rows.".into()
                },
            },
        }
    }
}

impl Serialize for Check {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
