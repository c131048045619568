//! The warnings that the fold loop raises or gathers.

use super::*;

#[test]
fn a_class_with_fewer_rows_than_folds_is_small() {
    let run =
        |y: &str, model, design| study(&counting(12), classes(y), "none", model).design(design).cv().unwrap();
    assert_eq!(warning(&run("aaaaaaaaabbb", "centroid", Design::folds(3)), Code::SmallClass), None);
    // The inner folds are short of it too, which makes no second warning.
    let few = run("aaaaaaaaabbb", "knn(k=1|2)", Design::folds(4));
    assert!(warning(&few, Code::SmallClass).unwrap().starts_with(
        "Some folds lack `b` among their training or held-out rows; the smallest class has 3 rows."
    ));
    assert!(warning(&few, Code::UndefinedScore).is_some());
    let absent = run("aaaaabbbbbcc", "centroid", Design::by_labels(labels("pqpqpqpqpqpp")));
    assert!(warning(&absent, Code::SmallClass).unwrap().starts_with("Some folds lack `c` "));
}

#[test]
fn small_classes_hide_no_other_warning_of_the_folds() {
    let run =
        study(&[1.0; 8], classes("aaaaaabb"), "zscore", "baseline").design(Design::folds(3)).cv().unwrap();
    assert!(warning(&run, Code::SmallClass).is_some() && warning(&run, Code::ConstantInTraining).is_some());
}

#[test]
fn the_last_two_folds_of_the_first_repeat_are_checked_for_all() {
    // The second column's spread is a million times the first's.
    let columns = [("a", 1.0), ("b", 1e6)].map(|(name, unit)| {
        (name, Column::Numbers((0..15).map(|row| f64::from(row * 7 % 15) * unit).collect()))
    });
    let study = Study::new(Table::from_columns(columns).unwrap(), Spec::parse("none", "knn").unwrap());
    let study = study.outcome(numbers(&counting(15))).design(Design::folds(6).repeats(2));
    let is_flagged =
        |fold: &crate::Fold<_>| fold.findings.iter().any(|finding| finding.code() == Code::UnscaledInput);
    let folds = study.cv().unwrap().folds;
    assert!((0..12).filter(|&at| is_flagged(&folds[at])).eq([4, 5]));
    assert!(study.fit().unwrap().warnings.iter().any(|warning| warning.code == Code::UnscaledInput));

    let unchecked = study.checks(false);
    let run = unchecked.cv().unwrap();
    assert!(!run.folds.iter().any(is_flagged) && run.summary.shift.is_none());
    assert_eq!(unchecked.fit().unwrap().warnings, []);
}

#[test]
fn a_held_out_outlier_is_reported_as_shift_in_its_own_fold() {
    let mut x: Vec<f64> = (0..60).map(|row| f64::from(row * 7 % 60)).collect();
    x[0] = 1e6;
    let run = study(&x, numbers(&counting(60)), "zscore", "baseline")
        .design(Design::by_labels(labels(&"pqr".repeat(20))))
        .cv()
        .unwrap();
    assert!(warning(&run, Code::HeldOutShift).unwrap().contains("in 1 of 3 folds"));
    assert!(run.summary.shift.unwrap().folds.iter().map(|fold| fold.flagged).eq([true, false, false]));
}

#[test]
fn the_checks_of_the_study_join_those_of_its_folds() {
    let twin = study(&counting(30), numbers(&counting(30)), "zscore", "linear");
    assert!(warning(&twin.cv().unwrap(), Code::TargetTwin).is_some());
    assert_eq!(warning(&twin.checks(false).cv().unwrap(), Code::TargetTwin), None);
}

#[test]
fn a_test_in_which_no_outcome_can_move_is_refused() {
    let pure = study(&counting(8), classes("aabbaabb"), "none", "baseline")
        .design(Design::by_labels(labels("ppqqrrss")));
    assert!(pure.cv().is_ok());
    assert_refused(pure.permutations(19), "no permutation can change an outcome");
}

#[test]
fn a_small_class_does_not_hide_the_folds_that_were_not_tuned() {
    // Two folds hold out one of the two `b`, and the one that is left cannot be in two inner folds.
    let study = study(&counting(12), classes("aaaaaaaaaabb"), "none", "knn(k=1|3)");
    let run = study.design(Design::folds(3).repeats(1)).cv().unwrap();
    let message = warning(&run, Code::SmallClass).unwrap();
    assert!(message.contains("In 2 of 3 folds there were too few rows to tune"), "{message}");
}
