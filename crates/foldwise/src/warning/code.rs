//! The kinds of warning.

use serde::{Serialize, Serializer};

/// The stable name of a kind of warning. Codes sort with the most serious first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Code {
    /// One feature all but equals the target, or a few add up to it.
    TargetTwin,
    /// The target and another column look like an event flag and its follow-up time.
    SurvivalPair,
    /// Rows of one class look interpolated between others.
    AlreadyResampled,
    /// A feature looks like its level's mean target.
    AlreadyEncoded,
    /// Rows with the same features lie on both sides of a split.
    DuplicateRows,
    /// A model is scored on the reference rows that it was adapted to.
    ScoredReference,
    /// Rows seem to share subjects, and no groups are given.
    UngroupedSubjects,
    /// An estimator from another library divides its training rows with no regard for groups, time or
    /// oversampling.
    UngroupedSearch,
    /// A feature that the model needs has a repeated name.
    AmbiguousFeature,
    /// A feature that the pipeline needs is missing far more often in new rows than in training.
    MissingInNew,
    /// A batch predicts the target by itself.
    BatchConfounded,
    /// A feature looks like a row number or an id.
    IdFeature,
    /// The table was scaled over the whole cohort before it arrived.
    AlreadyScaled,
    /// The positive class was guessed, and is named like the reference.
    DoubtfulPositive,
    /// The event column has a third value, which was counted as censoring.
    CompetingEvents,
    /// A fold's held-out rows are censored otherwise than its training rows, which give their weights.
    CensoringDiffers,
    /// A fold's training rows were not followed as far as a horizon.
    ShortFollowUp,
    /// No tree of a survival model could be split.
    NoSplit,
    /// The model ranks well, but all but never predicts one of two classes.
    OneSidedPredictions,
    /// A sigmoid calibration has a negative slope, so it turns the model round.
    ReversedCalibration,
    /// Predictions that were made elsewhere rank the rows worse than chance does.
    ReversedPredictions,
    /// A model or step that needs scaling is given very different spreads.
    UnscaledInput,
    /// A solver stopped short.
    NotConverged,
    /// A step that corrects for batches met one that it has no parameters for.
    UnseenBatch,
    /// Gaps in a new batch were filled from other batches before it was corrected.
    FilledBeforeCorrection,
    /// `combat` left a feature as it was, in every batch.
    UncorrectedFeature,
    /// `targetencode` had no other rows to encode the training rows from.
    NotEncoded,
    /// `spline` left a feature as a straight line.
    NoSpline,
    /// Batches have so few held-out rows that shuffling within them understates importance.
    UnderstatedImportance,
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
    /// An exported query needs much memory.
    HeavyQuery,
}

impl Code {
    pub(crate) const ALL: [Self; 42] = [
        Self::TargetTwin,
        Self::SurvivalPair,
        Self::AlreadyResampled,
        Self::AlreadyEncoded,
        Self::DuplicateRows,
        Self::ScoredReference,
        Self::UngroupedSubjects,
        Self::UngroupedSearch,
        Self::AmbiguousFeature,
        Self::MissingInNew,
        Self::BatchConfounded,
        Self::IdFeature,
        Self::AlreadyScaled,
        Self::DoubtfulPositive,
        Self::CompetingEvents,
        Self::CensoringDiffers,
        Self::ShortFollowUp,
        Self::NoSplit,
        Self::OneSidedPredictions,
        Self::ReversedCalibration,
        Self::ReversedPredictions,
        Self::UnscaledInput,
        Self::NotConverged,
        Self::UnseenBatch,
        Self::FilledBeforeCorrection,
        Self::UncorrectedFeature,
        Self::NotEncoded,
        Self::NoSpline,
        Self::UnderstatedImportance,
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
        Self::HeavyQuery,
    ];

    /// The code as it is printed, such as `held-out-shift`.
    pub fn name(self) -> &'static str {
        self.about().name
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
