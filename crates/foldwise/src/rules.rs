//! The rules that a saved format selects.
//!
//! A model must predict as it did when it was saved, and a run must go on verifying. So when a correction
//! changes a result, the old rule is kept behind [`Rules::has`], and nowhere else.

use crate::rounding::Tolerance;

/// The format in which models and runs are saved.
pub const FORMAT: u64 = 2;

/// The rules of one format. The default is today's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rules {
    format: u64,
}

/// A change to a rule that can change a result. Each comment gives the old rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Correction {
    /// The first of two sheet columns that matched was used, fewer spellings of an id were matched, and a
    /// person in a PLINK file was known by `IID` alone.
    Joins,
    /// `NA` in a target of text was a class, and some formats' own markers of a missing cell were values.
    MissingMarkers,
    /// Only a last row of totals was left out. Means, and the counters of HTSeq and STAR, were data.
    SummaryRows,
    /// A GEO characteristic could take its value from the other channel, or be lost to a cell of free text.
    GeoCharacteristics,
    /// Merged cells were empty but for the first, and a header was always one row, so units were data.
    Spreadsheets,
    /// A level or an id kept the spelling of its route, such as `3.0`. A marker missed its float32 twin, and
    /// a duration was days in a workbook and text in CSV.
    Values,
    /// A pandas index of numbers was a feature, and UUIDs and unannotated strings were left out.
    TypedColumns,
    /// Where the first column of a matrix was a sample, features were numbered though a column named them.
    FeatureNames,
    /// An ARFF file was read as plain text.
    Arff,
    /// `22-Apr-25` was read day first even under `ymd`, and so was `22-04-25` if no order was given. Two-digit years
    /// could lie on both sides of 1969.
    Dates,
    /// The headline was the mean over folds even if some lacked a class.
    PooledHeadline,
    /// In tuning, each candidate was judged on those inner folds where its own score was defined.
    UndefinedInTuning,
    /// Permutations ignored time.
    PermutationsInTime,
    /// If any group's outcomes differed, all outcomes were permuted within groups alone, and a test ran even if
    /// no outcome could move.
    PermutationsByGroup,
    /// `mlp` set rows aside without regard to their groups or times.
    EarlyStopping,
    /// `residualize` ignored a `by` column of numbers that an earlier step had removed.
    RemovedCovariates,
    /// Values that differed only by rounding were not tied.
    Ties,
    /// `svm` allowed a small problem as much work as one of 700 rows before it gave up.
    SolverEffort,
    /// `ridge` and `lasso` had other solvers, which were less accurate along collinear columns, and stopped
    /// elsewhere if there was no optimum. `verify` allows for both.
    Solvers,
    /// There were no calibration scores, `npv` or `net_benefit`.
    DecisionScores,
    /// Steps such as `cpm` took a sample sheet's columns and the indicators of `onehot` or `impute` for measurements.
    RowSteps,
}

impl Correction {
    /// The first format that has it.
    fn since(self) -> u64 {
        match self {
            Self::Joins
            | Self::MissingMarkers
            | Self::SummaryRows
            | Self::GeoCharacteristics
            | Self::Spreadsheets
            | Self::Values
            | Self::TypedColumns
            | Self::FeatureNames
            | Self::Arff
            | Self::Dates
            | Self::PooledHeadline
            | Self::UndefinedInTuning
            | Self::PermutationsInTime
            | Self::PermutationsByGroup
            | Self::EarlyStopping
            | Self::RemovedCovariates
            | Self::Ties
            | Self::SolverEffort
            | Self::Solvers
            | Self::DecisionScores
            | Self::RowSteps => 2,
        }
    }
}

impl Rules {
    /// The rules of a saved format, if this version knows it.
    pub fn of_format(format: u64) -> Option<Self> {
        (1..=FORMAT).contains(&format).then_some(Self { format })
    }

    /// The format that selects them.
    pub fn format(self) -> u64 {
        self.format
    }

    /// Whether this correction applies.
    pub fn has(self, correction: Correction) -> bool {
        self.format >= correction.since()
    }

    /// The margin within which results are tied.
    pub(crate) fn tolerance(self) -> Tolerance {
        if self.has(Correction::Ties) { Tolerance::ROUNDING } else { Tolerance::EXACT }
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self { format: FORMAT }
    }
}
