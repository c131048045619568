//! What one fit saw, and how the findings of all folds become warnings.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Code, Warning};
use crate::message::{Key, Message};
use crate::words::{counted, listed};

/// The names of the features, levels or rows that a finding is about.
type Names = Vec<Arc<str>>;

/// What one fit saw. Findings with the same code make one warning, however many folds had them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Finding {
    ConstantInTraining(Names),
    ZeroSpread(Names),
    OutlierCrush(Names),
    /// Columns in `free=` that a step left out.
    FreeDropped(Names),
    /// New rows that the model was trained on.
    DuplicateRows(Names),
    UnseenLevels(Names, Unseen),
    /// Batches that a step has no parameters for.
    UnseenBatch(Names),
    /// Features that `combat` left as they were.
    Uncorrected(Names),
    /// Columns whose levels each lie within one group or span of time, so that none can be cross-fitted.
    NestedLevels(Names),
    /// An inner fold's training rows could not be cross-fitted.
    UndividedInnerFold,
    /// Columns of more than two values that `spline` found no knots for.
    NoSpline(Names),
    /// With a description of the largest difference.
    HeldOutShift(String, Cause),
    /// With a description of the worst.
    MissingInNew(Names, String),
    /// With a description of the scales.
    UnscaledInput(String),
    NotConverged(Solver),
    /// The columns in `free=` separate some rows' classes, so the loss has no minimum.
    Separated,
    /// The same for a Cox model's unpenalised columns.
    MonotoneLikelihood,
    /// Every tree of a survival model is a single leaf.
    NoSplit,
    /// Some predictions had no inverse under the steps on the target.
    NoInverse,
    ReversedCalibration,
    /// No inner fold could be scored.
    NotTuned,
    FewInnerFolds {
        allowed: usize,
        wanted: usize,
    },
}

/// The likely cause of a shift.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Cause {
    /// A value is far out, and most of its feature's are in range.
    Outlier,
    /// Many of a feature's values are out of range, and its spread has changed.
    Scale,
    Population,
    Time,
    /// Either of the middle two, in a pipeline that goes on to correct for batches.
    Batch,
}

impl Cause {
    fn advice(self) -> &'static str {
        match self {
            Self::Outlier => {
                "Check it for a wrong unit or a typing error; if the feature is skewed, take logs."
            }
            Self::Scale => {
                "They may use another unit, or come from another platform or batch, which zscore(by=) and combat correct."
            }
            Self::Population => {
                "They may come from another population or period, or a batch, which zscore(by=) and combat correct."
            }
            Self::Batch => {
                "That is before the batch correction, so it is to be expected if their batch differs."
            }
            Self::Time => {
                "The folds follow time, so this may be a season or a trend, which the score includes."
            }
        }
    }
}

/// What a step does with a level that was not in its training rows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Unseen {
    Zeros,
    TrainingAverage,
    Missing,
}

/// An iterative method that can stop before it converges.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Solver {
    KMeans,
    Ridge,
    Lasso,
    Cox,
    SupportVector,
    Network,
}

impl Solver {
    fn name(self) -> &'static str {
        match self {
            Self::KMeans => "k-means",
            Self::Ridge => "The ridge solver",
            Self::Lasso => "The lasso solver",
            Self::Cox => "The Cox solver",
            Self::SupportVector => "The support vector solver",
            Self::Network => "The network",
        }
    }

    /// What helps it to converge, besides a scaler.
    fn remedy(self) -> Option<&'static str> {
        match self {
            Self::KMeans => None,
            Self::Ridge | Self::Lasso | Self::Cox => Some("raise the penalty"),
            Self::SupportVector => Some("lower c"),
            Self::Network => Some("allow more epochs"),
        }
    }
}

impl Finding {
    /// A finding of this `kind`, if there is anything for it to name.
    pub fn about(
        kind: impl FnOnce(Names) -> Self,
        names: impl IntoIterator<Item = Arc<str>>,
    ) -> Option<Self> {
        let names: Names = names.into_iter().collect();
        (!names.is_empty()).then(|| kind(names))
    }

    pub fn unless_converged(converged: bool, solver: Solver) -> Option<Self> {
        (!converged).then_some(Self::NotConverged(solver))
    }

    /// The same, as found in a fold whose held-out rows come after its training rows.
    pub fn in_time(&self) -> Self {
        self.put_down_to(Cause::Time)
    }

    /// The same, as found in rows that are then corrected for their batch.
    pub fn before_batch_correction(&self) -> Self {
        self.put_down_to(Cause::Batch)
    }

    fn put_down_to(&self, cause: Cause) -> Self {
        match self {
            Self::HeldOutShift(difference, Cause::Scale | Cause::Population) => {
                Self::HeldOutShift(difference.clone(), cause)
            }
            other => other.clone(),
        }
    }

    pub fn code(&self) -> Code {
        match self {
            Self::ConstantInTraining(_) => Code::ConstantInTraining,
            Self::ZeroSpread(_) => Code::ZeroSpread,
            Self::OutlierCrush(_) => Code::OutlierCrush,
            Self::FreeDropped(_) => Code::FreeDropped,
            Self::DuplicateRows(_) => Code::DuplicateRows,
            Self::UnseenLevels(..) => Code::UnseenCategory,
            Self::UnseenBatch(_) => Code::UnseenBatch,
            Self::Uncorrected(_) => Code::UncorrectedFeature,
            Self::NestedLevels(_) | Self::UndividedInnerFold => Code::NotEncoded,
            Self::NoSpline(_) => Code::NoSpline,
            Self::HeldOutShift(..) => Code::HeldOutShift,
            Self::MissingInNew(..) => Code::MissingInNew,
            Self::UnscaledInput(_) => Code::UnscaledInput,
            Self::NotConverged(_) | Self::Separated | Self::MonotoneLikelihood => Code::NotConverged,
            Self::NoSplit => Code::NoSplit,
            Self::NoInverse => Code::NoInverse,
            Self::ReversedCalibration => Code::ReversedCalibration,
            Self::NotTuned | Self::FewInnerFolds { .. } => Code::SmallClass,
        }
    }

    fn names(&self) -> &[Arc<str>] {
        match self {
            Self::ConstantInTraining(names)
            | Self::ZeroSpread(names)
            | Self::OutlierCrush(names)
            | Self::FreeDropped(names)
            | Self::DuplicateRows(names)
            | Self::UnseenBatch(names)
            | Self::Uncorrected(names)
            | Self::NestedLevels(names)
            | Self::NoSpline(names)
            | Self::MissingInNew(names, _)
            | Self::UnseenLevels(names, _) => names,
            _ => &[],
        }
    }

    fn remedy(&self) -> Option<&'static str> {
        if let Self::NotConverged(solver) = self { solver.remedy() } else { None }
    }
}

/// Gathers the findings of each fold, or of a single fit, into one warning for each code.
pub(crate) fn gather<'a>(folds: impl ExactSizeIterator<Item = &'a [Finding]>) -> Vec<Warning> {
    let total = folds.len();
    let folds: Vec<&[Finding]> = folds.collect();
    // That a fold was not tuned at all must not be hidden behind another's shortage of inner folds.
    let has_untuned = folds.iter().any(|findings| findings.contains(&Finding::NotTuned));
    let is_outdone = |finding: &Finding| has_untuned && matches!(finding, Finding::FewInnerFolds { .. });
    let mut by_code: BTreeMap<Code, (HashSet<usize>, Vec<&Finding>)> = BTreeMap::new();
    for (fold, findings) in folds.into_iter().enumerate() {
        for finding in findings.iter().filter(|finding| !is_outdone(finding)) {
            let (folds, alike) = by_code.entry(finding.code()).or_default();
            folds.insert(fold);
            alike.push(finding);
        }
    }
    let mut warnings = Vec::new();
    for (code, (folds, findings)) in by_code {
        let in_folds =
            if total > 1 { format!(" in {} of {total} folds", folds.len()) } else { String::new() };
        warnings.push(Warning::new(code, message(&findings, &in_folds)));
    }
    warnings
}

/// The message for some findings with the same code.
fn message(findings: &[&Finding], in_folds: &str) -> Message {
    const SMALL_CLASS_CURE: &str = "Use fewer folds, merge rare classes or add rows.";
    let names = distinct(findings.iter().flat_map(|finding| finding.names()).map(|name| &**name));
    let some = |noun| format!("{} ({})", counted(names.len(), noun), listed(&names, 3));
    // The first finding is the example, except that separation explains any solver's failure too.
    let is_separation =
        |finding: &&Finding| matches!(finding, Finding::Separated | Finding::MonotoneLikelihood);
    let example = findings.iter().copied().find(is_separation).unwrap_or(findings[0]);
    let text = match example {
        Finding::ConstantInTraining(_) => format!(
            "Dropped {}{in_folds}: constant or all missing in training. A scaler's constant=zero keeps them.",
            some("feature")
        ),
        Finding::ZeroSpread(_) => format!(
            "{} had zero spread{in_folds}, so robust used the mean absolute deviation. Consider log1p or maxabs.",
            some("feature")
        ),
        Finding::OutlierCrush(_) => format!(
            "In {}, 90% of the values fill under 5% of the range, so a scaler squeezes them together. \
             Put log, yeojohnson or quantile first, or use robust.",
            some("feature")
        ),
        Finding::FreeDropped(_) => format!(
            "{} in free= never reached the model{in_folds}. Give the step that selects an on= without them.",
            some("column")
        ),
        Finding::DuplicateRows(_) => format!(
            "The model was trained on the very features of {}. Leave such rows out of a test set.",
            some("new row")
        ),
        Finding::UnseenLevels(_, unseen) => {
            let result = match unseen {
                Unseen::Zeros => "became zeros",
                Unseen::Missing => "became missing",
                Unseen::TrainingAverage => "got the training average",
            };
            format!(
                "{} never occurred in training{in_folds}, and {result}. Check the spelling, or merge rare levels.",
                some("level")
            )
        }
        Finding::UnseenBatch(_) => {
            return message!(
                "{} had under two rows to learn from{}, and got the overall parameters. `adapt` learns a new batch \
                 from reference rows, and {} rehearses that.",
                some("batch"),
                in_folds,
                Key::ReferenceRows
            );
        }
        Finding::Uncorrected(_) => format!(
            "combat left {} uncorrected in every batch{in_folds}: no spread within some batch. Put impute after \
             combat, or filter with expressed first.",
            some("feature")
        ),
        Finding::NestedLevels(_) => format!(
            "In {}, each level lies within one group or span of time{in_folds}, so targetencode gave every \
             training row the overall mean. Use onehot, or leave the column out.",
            some("feature")
        ),
        Finding::UndividedInnerFold => format!(
            "An inner fold trained on too few groups or times for targetencode{in_folds}, so it judged the \
             candidates without those columns. Use onehot(max_levels=30), or settings that need no tuning."
        ),
        Finding::NoSpline(_) => format!(
            "spline found too few distinct values for three knots in {}{in_folds}, and added no curve. Give the \
             knots with at=, or leave such columns out of on=.",
            some("feature")
        ),
        Finding::HeldOutShift(difference, cause) => {
            format!("Rows differ from the training rows{in_folds}: {difference}. {}", cause.advice())
        }
        Finding::MissingInNew(_, worst) => format!(
            "The pipeline needs {} with far more gaps than in training: {worst}. Those rows' results rest on \
             the other features. Supply the values, or fit again without such features.",
            some("feature")
        ),
        Finding::UnscaledInput(scales) => {
            format!("{scales}, so the units decide. Put zscore or robust before it.")
        }
        Finding::NotConverged(solver) => {
            let mut remedies = distinct(findings.iter().filter_map(|finding| finding.remedy()));
            remedies.insert(0, "Add a scaler");
            format!("{} stopped short of its optimum{in_folds}. {}.", solver.name(), remedies.join(", or "))
        }
        Finding::Separated => format!(
            "The free= columns separate some rows' classes{in_folds}, as a level with one class does, so they \
             were given a slight penalty. Merge that level, or take its column out of free=."
        ),
        Finding::MonotoneLikelihood => format!(
            "The unpenalised columns have no best coefficients{in_folds}, as when a level has no events, so they \
             were given a slight penalty. Merge that level, or penalise its column."
        ),
        Finding::NoSplit => format!(
            "No tree could be split{in_folds}, so every row gets the same risk. Each side of a split must expect over \
             2.5 events. Add rows with the event, lower min_leaf, or use cox."
        ),
        Finding::NoInverse => {
            return message!(
                "Some predictions had no inverse under {}{}, and became the nearest training outcome. \
                 Consider log.",
                Key::TargetSteps,
                in_folds
            );
        }
        Finding::ReversedCalibration => {
            return message!(
                "The inner folds' predictions ran against the outcome{}, so the calibration turns the model \
                 round. The features may say little: check the AUC without {}.",
                in_folds,
                Key::Calibrate
            );
        }
        Finding::NotTuned => format!(
            "There were too few rows to tune, so the first candidate and the middle of its path were \
             used{in_folds}. {SMALL_CLASS_CURE}"
        ),
        Finding::FewInnerFolds { allowed, wanted } => format!(
            "The rows allowed only {}{in_folds}, not {wanted}. {SMALL_CLASS_CURE}",
            counted(*allowed, "inner fold")
        ),
    };
    text.into()
}

/// The items without repeats, in order of first appearance.
fn distinct<T: Copy + Eq + Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|item| seen.insert(*item)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only_message(folds: &[&[Finding]]) -> String {
        let [warning] = &gather(folds.iter().copied())[..] else { panic!("not one warning") };
        warning.message.clone()
    }

    #[test]
    fn separation_in_any_fold_explains_the_others() {
        let message = only_message(&[&[Finding::NotConverged(Solver::Lasso)], &[], &[Finding::Separated]]);
        assert!(message.starts_with("The free= columns separate some rows' classes in 2 of 3 folds"));
    }

    #[test]
    fn each_solver_adds_its_remedy_once() {
        let solvers = [Solver::KMeans, Solver::Lasso, Solver::Ridge, Solver::SupportVector];
        let findings = solvers.map(Finding::NotConverged);
        assert_eq!(only_message(&[&findings[..1]]), "k-means stopped short of its optimum. Add a scaler.");
        assert!(only_message(&[&findings]).ends_with("Add a scaler, or raise the penalty, or lower c."));
    }

    #[test]
    fn a_fold_that_was_not_tuned_counts_before_those_with_few_inner_folds() {
        let few = [Finding::FewInnerFolds { allowed: 3, wanted: 5 }];
        assert!(only_message(&[&few]).starts_with("The rows allowed only 3 inner folds, not 5. "));
        assert!(only_message(&[&few, &[Finding::NotTuned], &few]).contains("were used in 1 of 3 folds"));
    }

    #[test]
    fn there_is_no_finding_about_nothing() {
        assert_eq!(Finding::about(Finding::ZeroSpread, []), None);
        assert_eq!(Finding::unless_converged(true, Solver::Network), None);
    }
}
