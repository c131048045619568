//! Each design, and the warnings that a shortage of rows raises.

use std::collections::{BTreeMap, BTreeSet};

use crate::harness::{Desk, texts};

const COHORT: &str =
    "cv simulated_cohort.csv --target status --steps 'log1p, zscore' --features 'gene*' --json";

#[test]
fn a_subject_never_straddles_a_split_and_ignoring_subjects_flatters_the_score() {
    let desk = Desk::new();
    let grouped = desk.run(&format!("{COHORT} --group subject --out run")).json();
    for (file, keys, place) in
        [("folds.csv", &["repeat"][..], "fold"), ("inner-folds.csv", &["repeat", "fold"], "inner")]
    {
        let mut places: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
        for row in desk.rows(&format!("run/{file}")) {
            let split: Vec<String> = keys.iter().map(|key| row[*key].clone()).collect();
            places.entry((split, row["id"][..3].to_owned())).or_default().insert(row[place].clone());
        }
        assert!(places.len() >= 5 * 48 && places.values().all(|places| places.len() == 1), "{file}");
    }
    assert_eq!(desk.run(&format!(r"{COHORT} --group-pattern '(P\d+)_'")).json(), grouped);
    let auc = |summary: &serde_json::Value| summary["scores"]["auc"]["mean"].as_f64().unwrap();
    assert!(auc(&desk.run(COHORT).json()) > auc(&grouped) + 0.1);
}

#[test]
fn inner_folds_hold_only_their_folds_training_rows() {
    let desk = Desk::new();
    desk.run(&format!("{COHORT} --fold-column batch --inner-folds 3 --out run"));
    let (outer, inner) = (desk.rows("run/folds.csv"), desk.rows("run/inner-folds.csv"));
    assert_eq!(texts(&outer, "fold").into_iter().collect::<BTreeSet<_>>(), ["B1", "B2", "B3", "B4"].into());
    for fold in ["B1", "B4"] {
        let training: BTreeSet<_> =
            outer.iter().filter(|row| row["fold"] != fold).map(|row| &row["id"]).collect();
        assert_eq!(
            inner.iter().filter(|row| row["fold"] == fold).map(|row| &row["id"]).collect::<BTreeSet<_>>(),
            training
        );
    }
}

#[test]
fn leave_one_out_runs_once_and_reports_a_pooled_auc_with_a_warning() {
    let desk = Desk::new();
    let output = desk.run(&format!("{COHORT} --model knn --folds loo --repeats 3"));
    let summary = output.json();
    assert_eq!([&summary["design"]["folds"], &summary["design"]["repeats"]], [96, 1]);
    let auc = &summary["scores"]["auc"];
    assert!(auc["mean"].is_null() && auc["headline"] == "pooled");
    assert!([&auc["low"], &auc["pooled"], &auc["high"]].map(|value| value.as_f64().unwrap()).is_sorted());
    assert!(output.warns("pooled-auc") && !output.warns("undefined-score"));
    assert_eq!(
        desk.run(&format!("{COHORT} --model knn --folds loo --group subject")).json()["design"]["folds"],
        48
    );
}

#[test]
fn a_rare_class_and_an_empty_target_are_reported() {
    let desk = Desk::new();
    let label = |row: usize| ["", "rare", "rare", "lone"].get(row).copied().unwrap_or(["a", "b"][row % 2]);
    desk.write(
        "t.csv",
        format!("x,y\n{}", (0..30).map(|row| format!("{},{}\n", row % 7, label(row))).collect::<String>()),
    );
    let output = desk.run("cv t.csv --target y --json --out run");
    assert!(output.warns("small-class") && output.warns("missing-target"));
    assert_eq!(output.json()["rows"], 29);
    let predictions = desk.rows("run/predictions.csv");
    assert!(predictions.iter().filter(|row| row["truth"] == "lone").all(|row| row["p_lone"] == "0"));
    assert!(!texts(&predictions, "id").contains(&"1") && texts(&predictions, "id").contains(&"30"));
    assert_eq!(desk.attempt("cv t.csv --target y --strict").status, 1);
}

#[test]
fn with_too_few_rows_to_tune_the_middle_of_the_path_is_used() {
    let desk = Desk::new();
    assert!(desk.run("cv neighbours.csv --target class --holdout set=test --out run").warns("small-class"));
    assert_eq!(desk.parameter("run", "place"), 9.0);
}

#[test]
fn a_perfect_score_still_has_an_interval() {
    let desk = Desk::new();
    desk.write(
        "t.csv",
        format!(
            "x,y\n{}",
            (0..20).map(|row| format!("{},{}\n", row + row / 10 * 30, row / 10)).collect::<String>()
        ),
    );
    let accuracy = &desk.run("cv t.csv --target y --json").json()["scores"]["accuracy"];
    assert_eq!([&accuracy["mean"], &accuracy["high"], &accuracy["baseline"]], [1.0, 1.0, 0.5]);
    // Wilson's lower end for 20 of 20.
    crate::harness::assert_close(&[accuracy["low"].as_f64().unwrap()], &[20.0 / (20.0 + 3.841_458_821)]);
}

#[test]
fn a_file_of_splits_decides_who_trains_and_who_is_held_out() {
    let desk = Desk::new();
    desk.write("t.csv", "x,y\n1,2\n2,3\n4,7\n8,9\n16,21\n32,40\n");
    let line = "cv t.csv --target y --steps zscore --model linear --splits s.csv --out run";
    desk.write("s.csv", "split;row;side\r\n1;6;held-out\r\n1;5;held-out\r\n1;4;unused\r\n").run(line);
    assert_eq!(texts(&desk.rows("run/predictions.csv"), "id"), ["5", "6"]);
    assert!((desk.parameter("run", "mean") - 7.0 / 3.0).abs() < 1e-15);
    desk.run("verify run");

    for (entries, problem) in [
        ("1,0,held-out", "entry 1 is"),
        ("1,2,test", "entry 1 is"),
        ("1,7,held-out", "split 1"),
        ("1,2,held-out\n1,2,unused", "split 1"),
    ] {
        desk.write("s.csv", format!("split,row,side\n{entries}\n"));
        desk.refuses(&format!("{line}2"), &[problem]);
    }
}

#[test]
fn the_baseline_under_leave_one_out_is_that_of_one_constant_prediction() {
    let desk = Desk::new();
    desk.write("t.csv", format!("x,y\n{}", "1,a\n2,b\n".repeat(6)));
    let scores = &desk.run("cv t.csv --target y --folds loo --model centroid --json").json()["scores"];
    assert_eq!([&scores["accuracy"]["baseline"], &scores["balanced_accuracy"]["baseline"]], [0.5, 0.5]);
}
