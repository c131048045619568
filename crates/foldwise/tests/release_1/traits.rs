//! The traits of each type, and the variants of each enum.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;

use foldwise::{
    Applied, Chosen, ClassCount, Classes, Code, Coefficient, Column, Design, DesignKind, DesignSummary,
    Error, FeatureUse, Field, Fitted, Fold, FoldChoice, FoldShift, Headline, Metric, Outcome, Parameter,
    Parameters, Permutation, Predictions, Prepared, Run, Score, Shift, ShiftExtreme, ShiftLine, ShiftSummary,
    Spec, Stability, Study, Summary, Table, Task, Tuning, Warning,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

/// Compiles only if every type has these traits, and can cross threads.
macro_rules! have {
    ([$($bounds:tt)*] $($kind:ty),+) => {{
        fn check<T: Send + Sync + Unpin + 'static + $($bounds)*>() {}
        $(check::<$kind>();)+
    }};
}

#[test]
fn each_type_keeps_its_traits() {
    have!([Clone] Study);
    have!([Debug] Prepared, Fitted, Applied<Fitted>, Fold<Fitted>);
    have!([Clone + Debug] Table, Outcome, Spec, Run, Shift, Parameters, Predictions);
    have!([Clone + Debug] Applied<Table>, Applied<Predictions>, Fold<Predictions>);
    have!([Clone + Debug + Default] Design);
    have!([Clone + Debug + Display + std::error::Error] Error);
    have!([Clone + Debug + PartialEq] Column, Parameter<'static>, ShiftLine<'static>);
    have!([Clone + Debug + Eq] Field);
    have!([Clone + Debug + Serialize] Summary, ClassCount, DesignSummary, Permutation);
    have!([Clone + Debug + Serialize] Tuning, Chosen, FoldChoice, Stability, FeatureUse, Coefficient);
    have!([Clone + Debug + Serialize] ShiftSummary, FoldShift, ShiftExtreme);
    have!([Clone + Debug + Eq + Serialize] Warning);
    have!([Clone + Debug + PartialEq + Serialize + DeserializeOwned] Classes);
    have!([Copy + Debug + PartialEq + Serialize] Score);
    have!([Copy + Debug + Eq + Serialize] Headline, Task);
    have!([Copy + Debug + Eq + Serialize + DeserializeOwned] DesignKind);
    have!([Copy + Debug + Ord + Hash + Serialize] Code);
    have!([Copy + Debug + Ord + Hash + Serialize + FromStr<Err = Error>] Metric);
}

#[test]
fn plain_values_can_cross_a_caught_panic() {
    have!([UnwindSafe + RefUnwindSafe] Error, Column, Field, Classes, Outcome, Design, Warning, Code);
    have!([UnwindSafe + RefUnwindSafe] Summary, Parameters, Parameter<'static>, ShiftLine<'static>);
    have!([UnwindSafe + RefUnwindSafe] Predictions);
}

#[test]
fn metrics_keep_their_names_and_their_order() {
    let metrics = [
        (Metric::Auc, "auc"),
        (Metric::BalancedAccuracy, "balanced_accuracy"),
        (Metric::Accuracy, "accuracy"),
        (Metric::AveragePrecision, "average_precision"),
        (Metric::F1, "f1"),
        (Metric::Mcc, "mcc"),
        (Metric::Sensitivity, "sensitivity"),
        (Metric::Specificity, "specificity"),
        (Metric::Precision, "precision"),
        (Metric::LogLoss, "log_loss"),
        (Metric::Brier, "brier"),
        (Metric::Rmse, "rmse"),
        (Metric::Mae, "mae"),
        (Metric::R2, "r2"),
        (Metric::Spearman, "spearman"),
    ];
    let name_of: fn(Metric) -> &'static str = Metric::name;
    for (metric, name) in metrics {
        assert_eq!((name_of(metric), json!(metric)), (name, json!(name)));
        assert_eq!(name.parse::<Metric>().unwrap(), metric);
        assert_eq!(name.to_uppercase().parse::<Metric>().unwrap(), metric);
    }
    assert!(metrics.is_sorted());
    assert!("no such score".parse::<Metric>().is_err());
}

#[test]
fn codes_keep_their_names_and_their_order() {
    let codes = [
        (Code::TargetTwin, "target-twin"),
        (Code::DuplicateRows, "duplicate-rows"),
        (Code::UngroupedSubjects, "ungrouped-subjects"),
        (Code::BatchConfounded, "batch-confounded"),
        (Code::IdFeature, "id-feature"),
        (Code::AlreadyScaled, "already-scaled"),
        (Code::UnscaledInput, "unscaled-input"),
        (Code::NotConverged, "not-converged"),
        (Code::HeldOutShift, "held-out-shift"),
        (Code::SmallClass, "small-class"),
        (Code::PooledAuc, "pooled-auc"),
        (Code::UnmatchedRows, "unmatched-rows"),
        (Code::MissingTarget, "missing-target"),
        (Code::OutlierCrush, "outlier-crush"),
        (Code::UnseenCategory, "unseen-category"),
        (Code::FreeDropped, "free-dropped"),
        (Code::NoInverse, "no-inverse"),
        (Code::UndefinedScore, "undefined-score"),
        (Code::ConstantInTraining, "constant-in-training"),
        (Code::ZeroSpread, "zero-spread"),
    ];
    let name_of: fn(Code) -> &'static str = Code::name;
    for (code, name) in codes {
        assert_eq!((name_of(code), json!(code)), (name, json!(name)));
    }
    assert!(codes.is_sorted());
}

#[test]
fn the_other_enums_keep_their_names_in_json() {
    let kinds = [
        DesignKind::Stratified,
        DesignKind::Time,
        DesignKind::LeaveOneOut,
        DesignKind::FoldColumn,
        DesignKind::Holdout,
        DesignKind::Given,
    ];
    let names = json!(["stratified", "time", "leave-one-out", "fold-column", "holdout", "given"]);
    assert_eq!(json!(kinds), names);
    assert_eq!(serde_json::from_value::<Vec<DesignKind>>(names).unwrap(), kinds);
    assert_eq!(json!([Task::Classification, Task::Regression]), json!(["classification", "regression"]));
    assert_eq!(json!([Headline::Mean, Headline::Pooled]), json!(["mean", "pooled"]));
}
