//! The kinds of warning, each with its explanation.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The stable name of a kind of warning. Codes sort with the most serious first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Code {
    /// One feature all but equals the target.
    TargetTwin,
    /// Rows with the same features lie on both sides of a split.
    DuplicateRows,
    /// Rows seem to share subjects, and no groups are given.
    UngroupedSubjects,
    /// A batch predicts the target by itself.
    BatchConfounded,
    /// A feature looks like a row number or an id.
    IdFeature,
    /// The table was scaled over the whole cohort before it arrived.
    AlreadyScaled,
    /// A model or step that needs scaling is given very different spreads.
    UnscaledInput,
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
    /// Outliers squeeze most of a scaled column's values together.
    OutlierCrush,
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
    pub(crate) const ALL: [Self; 20] = [
        Self::TargetTwin,
        Self::DuplicateRows,
        Self::UngroupedSubjects,
        Self::BatchConfounded,
        Self::IdFeature,
        Self::AlreadyScaled,
        Self::UnscaledInput,
        Self::NotConverged,
        Self::HeldOutShift,
        Self::SmallClass,
        Self::PooledAuc,
        Self::UnmatchedRows,
        Self::MissingTarget,
        Self::OutlierCrush,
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
            Self::TargetTwin => (
                "target-twin",
                "One feature all but equals the target",
                "The feature ranks the rows as a numeric target does, or gives away nearly every row's class. \
                 It is usually the target under another name, or something recorded after the outcome was \
                 known, such as the treatment that followed a diagnosis.\n\nAsk whether it will be known \
                 when a prediction is needed. If not, leave it out with --drop.",
            ),
            Self::DuplicateRows => (
                "duplicate-rows",
                "Rows with the same features lie on both sides of a split",
                "A held-out or new row has exactly the features of a training row, so it tests the model's \
                 memory. A few columns of codes repeat their rows by coincidence, and that raises no \
                 warning.\n\nRemove the repeats, or give them one --group.",
            ),
            Self::UngroupedSubjects => (
                "ungrouped-subjects",
                "Rows seem to share subjects, and no groups are given",
                "A column is named like a subject and repeats; or a column, or a part of the ids, divides \
                 the rows into many small sets that are alike in their features or their target. With one \
                 subject on both sides of a split, a model scores well by recognising the subject.\n\nGive \
                 the --group or --group-pattern that the warning names. `foldwise leaks` then shows how much \
                 it mattered.",
            ),
            Self::BatchConfounded => (
                "batch-confounded",
                "A batch predicts the target by itself",
                "A --batch column explains more of the target than shuffled labels do. Any feature that \
                 differs between batches will then predict the target here, and fail on new samples.\n\nHold \
                 out whole batches with --fold-column. `residualize(by=…)` removes the batch from the \
                 features, and with it the part of the signal that cannot be told from the batch.",
            ),
            Self::IdFeature => (
                "id-feature",
                "A feature looks like a row number or an id",
                "Nearly every row has a value of its own, and the values are text, or are whole numbers that \
                 count the rows, ascend with them, or are named like an id. Samples are often numbered in \
                 order of their outcome, which a model will learn.\n\nGive the column to --id or --drop.",
            ),
            Self::AlreadyScaled => (
                "already-scaled",
                "The table was scaled over the whole cohort before it arrived",
                "Its columns are standardised or min-max scaled, or its rows are quantile-normalised. The \
                 held-out rows have then shaped the training rows, and new samples cannot be treated the \
                 same way. Scaling alone seldom moves a score much, but genes are often chosen at the same \
                 stage, which does.\n\nStart from the raw values, such as `--layer raw` of an .h5ad file, and \
                 put the step in --steps.",
            ),
            Self::UnscaledInput => (
                "unscaled-input",
                "A model or step that needs scaling is given very different spreads",
                "Neighbours, centroids, support vector machines, penalised models, networks, `pca` and \
                 `kmeans` weigh each feature by its spread. Here one standard deviation is over 100 times \
                 another, so the units decide which features count. Columns of two values are left out of \
                 the comparison.\n\nPut `zscore` or `robust` first.",
            ),
            Self::OutlierCrush => (
                "outlier-crush",
                "Outliers squeeze most of a scaled column's values together",
                "The lowest or the highest 90% of a column's training values differ, yet span under 5% of \
                 its range. After `zscore`, `minmax` or `maxabs` they are nearly one value, and the model \
                 sees only the outliers. Indicators and tree models are exempt, and so is a wide table in \
                 which under 1% of the columns do this.\n\nPut `log`, `yeojohnson` or `quantile` first, or \
                 use `robust`. `foldwise inspect` shows what each would do.",
            ),
            Self::NotConverged => (
                "not-converged",
                "A solver stopped short",
                "The model's solver reached its limit of iterations, so its coefficients are approximate. \
                 The usual causes are features on wildly different scales, and classes that separate \
                 perfectly under a penalty near zero. If `free=` columns separate any rows there is no optimum, so \
                 they are given a slight penalty, which holds those rows' log odds near 12.\n\nAdd a scaler, or raise the penalty. For \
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
                 and its interval use the folds where the score is defined; it is null if there is none. A \
                 precision that only some folds lack raises no warning, unless it is the main score.\n\n\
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

impl Code {
    pub(super) fn by_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::ALL.into_iter().find(|code| code.name() == name).ok_or_else(|| serde::de::Error::custom(name))
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
