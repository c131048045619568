//! Searches, thresholds, folds in time, permutations and comparisons.

use serde_json::json;

use crate::harness::{Desk, assert_close, numbers, texts};

const COHORT: &str = "cv simulated_cohort.csv --target status --group subject --drop batch";
const CANCER: &str = "cv breast_cancer.csv --target diagnosis --repeats 2";

/// Two classes far apart in `signal`, beside a column of much larger noise.
fn separable() -> String {
    let row =
        |row: usize| format!("{},{},{}\n", row % 2, row % 2 * 10 + row % 3, row * row * 7_919 % 1_009 * 100);
    format!("y,signal,noise\n{}", (0..40).map(row).collect::<String>())
}

#[test]
fn each_folds_choice_is_on_the_screen_in_the_summary_and_in_the_parameters() {
    let desk = Desk::new();
    desk.write("t.csv", separable());
    let screen = desk.run("cv t.csv --target y --steps 'none|zscore, select(k=2)' --model 'baseline|knn(k=3)' --repeats 1 --out run").stdout;
    assert!(
        screen.contains("zscore ×5") && screen.contains("knn(k=3) ×5") && screen.contains("tuned by brier"),
        "{screen}"
    );
    let tuning =
        &serde_json::from_str::<serde_json::Value>(&desk.read("run/summary.json")).unwrap()["tuning"];
    assert_eq!(tuning["candidates"], 4);
    assert_eq!(
        tuning["folds"][4],
        json!({"repeat": 1, "fold": "5", "steps": "zscore, select(k=2)", "model": "knn(k=3)", "inner_score": 0.0})
    );
    assert_eq!(
        texts(&desk.run("params run --fold 1 --step tuning").rows(), "parameter"),
        ["chosen:zscore", "chosen:knn(k=3)"]
    );

    let fitted =
        desk.run("fit t.csv --target y --steps 'select(k=2|1)' --model knn --out m.json --json").json();
    assert!(fitted["steps"] == "select(k=1)" && desk.parameter("m.json --step select", "k") == 1.0);
    assert_eq!(
        texts(&desk.write("new.csv", "signal\n11\n").run("predict m.json new.csv").rows(), "prediction"),
        ["1"]
    );
}

#[test]
fn ties_go_to_the_larger_penalty_and_then_to_the_candidate_written_first() {
    let desk = Desk::new();
    desk.write("t.csv", separable());
    let line = "fit t.csv --target y --steps 'minmax|zscore, select(k=1)' --model 'ridge(penalty=0.01|0.5|0.1)' --tune-metric auc";
    let fitted = desk.run(&format!("{line} --out m.json --json")).json();
    assert_eq!([&fitted["steps"], &fitted["model"]], ["minmax, select(k=1)", "ridge(penalty=0.5)"]);
}

#[test]
fn the_summary_counts_the_folds_that_selected_each_feature_and_spans_its_coefficients() {
    let desk = Desk::new();
    let summary = desk
        .run(&format!("{COHORT} --steps 'log1p, zscore, select(k=10)' --repeats 2 --out run --json"))
        .json();
    let features = summary["stability"]["features"].as_array().unwrap();
    assert_eq!(features.iter().map(|feature| feature["folds"].as_u64().unwrap()).sum::<u64>(), 100);
    for feature in [&features[0], &features[features.len() - 1]] {
        let values = desk
            .run(&format!("params run --step ridge --column {}", feature["name"].as_str().unwrap()))
            .numbers("value");
        let (ours, mean) = (&feature["coefficients"][0], values.iter().sum::<f64>() / values.len() as f64);
        assert_eq!(feature["folds"], values.len());
        assert_close(
            &["mean", "max"].map(|key| ours[key].as_f64().unwrap()),
            &[mean, values.into_iter().fold(f64::MIN, f64::max)],
        );
    }
}

#[test]
fn searches_that_cannot_run_are_refused() {
    let desk = Desk::new();
    let values = (1..=101).map(|k| k.to_string()).collect::<Vec<_>>().join("|");
    desk.refuses(
        &format!("cv absent.csv --target y --steps select(k={values}) --model knn(k={values})"),
        &["10,000 candidates"],
    );
    desk.refuses(
        &format!("cv absent.csv --target y --steps {}", "log|none,".repeat(70)),
        &["10,000 candidates"],
    );
    desk.refuses(&format!("{CANCER} --steps 'zscore|robst'"), &["`robust`", "|        ^^^^^"]);
    desk.refuses(&format!("{CANCER} --model 'knn(k=3|0)'"), &["`k` takes", "|         ^\n"]);
    desk.refuses(&format!("{CANCER} --model 'knn|none'"), &["`baseline`"]);
    desk.refuses(&format!("{CANCER} --steps 'none|log'"), &["inner fold 1", "step log", "not positive"]);
    desk.refuses(&format!("{CANCER} --tune-metric rmse"), &["--tune-metric", "`log_loss`"]);
    desk.refuses("fit spend.csv --steps 'log|sqrt' --out m.json", &["needs a model"]);
}

#[test]
fn the_threshold_moves_predictions_and_is_saved() {
    let desk = Desk::new();
    desk.run(&format!("{CANCER} --model logistic(penalty=1) --threshold 0.3 --out run"));
    desk.run("fit --config run/study.toml --out m.json");
    let new = |options: &str| desk.run(&format!("predict m.json breast_cancer.csv {options}")).rows();
    for (rows, threshold) in
        [(desk.rows("run/predictions.csv"), 0.3), (new(""), 0.3), (new("--threshold 0.6"), 0.6)]
    {
        let called = numbers(&rows, "p_malignant")
            .into_iter()
            .map(|p| if p > threshold { "malignant" } else { "benign" });
        assert_eq!(texts(&rows, "prediction"), called.collect::<Vec<_>>());
    }
    desk.refuses(&format!("{CANCER} --threshold 30"), &["between 0 and 1"]);
    desk.refuses("cv breast_cancer.csv --target 'mean area' --threshold 0.3", &["two classes"]);
}

#[test]
fn folds_in_time_keep_a_date_together_and_leave_the_gap() {
    let desk = Desk::new();
    let row = |row: usize| format!("{}/03/2021,{},{},{}\n", 13 + row / 2, row / 2, row * row, row % 2);
    desk.write("t.csv", format!("day,x,y,who\n{}", (0..12).rev().map(row).collect::<String>()));
    let study = "cv t.csv --target y --features x --steps minmax(constant=zero) --model baseline --time day";
    desk.run(&format!("{study} --folds 2 --gap 1 --out run"));
    assert_eq!(texts(&desk.rows("run/folds.csv"), "id"), ["5", "6", "7", "8", "1", "2", "3", "4"]);
    assert_eq!(["1", "2"].map(|fold| desk.parameter(&format!("run --fold {fold}"), "max")), [0.0, 2.0]);
    desk.run("cv --config run/study.toml --out again");
    assert_eq!(desk.read("again/predictions.csv"), desk.read("run/predictions.csv"));
    desk.refuses(&format!("{study} --folds 6"), &["6 distinct times", "fewer --folds"]);
    desk.refuses(&format!("{study} --folds loo"), &["future"]);
    desk.refuses(&format!("{study} --group who"), &["fold 1", "another group"]);
    desk.refuses("cv t.csv --target y --gap 2", &["--time"]);
}

#[test]
fn the_permutation_test_counts_the_shuffles_that_do_as_well() {
    let desk = Desk::new();
    desk.write("t.csv", separable());
    let test = |options: &str| {
        desk.run(&format!("cv t.csv --target y --repeats 1 --permutations 19 --json {options}")).json()
    };
    assert_eq!(test("")["permutation"]["p"], 0.05);
    assert_eq!(test("--metric log_loss")["permutation"]["p"], 0.05);
    assert_eq!(test("--model baseline")["permutation"]["p"], 1.0);
    let noise = test("--features noise --threads 1");
    let (real, shuffled) = (
        noise["scores"]["auc"]["mean"].as_f64().unwrap(),
        noise["permutation"]["scores"].as_array().unwrap(),
    );
    assert_eq!(
        noise["permutation"]["p"],
        (1 + shuffled.iter().filter(|score| score.as_f64().unwrap() > real - 1e-9).count()) as f64 / 20.0
    );
    assert_eq!(noise, test("--features noise --threads 2"));
}

#[test]
fn compare_tells_a_real_difference_from_none() {
    let desk = Desk::new();
    for design in ["--folds 5", "--folds loo", "--holdout batch=B1"] {
        let study = format!(
            "cv simulated_cohort.csv --target status --group subject --features gene00* {design} --force"
        );
        desk.run(&format!("{study} --model baseline --out none"));
        desk.run(&format!("{study} --model ridge(penalty=1) --out ridge"));
        let same = &desk.run("compare ridge ridge --json").json()["comparisons"][0];
        assert_eq!(
            [&same["difference"], &same["p"], &same["verdict"]],
            [&json!(0.0), &json!(1.0), &json!("unclear")],
            "{design}"
        );
        let [ours, theirs] = ["ridge", "none"].map(|run| {
            let score =
                &serde_json::from_str::<serde_json::Value>(&desk.read(&format!("{run}/summary.json")))
                    .unwrap()["scores"]["brier"];
            score[score["headline"].as_str().unwrap()].as_f64().unwrap()
        });
        let real = &desk.run("compare none ridge --metric brier --json").json()["comparisons"][0];
        assert_close(&[real["difference"].as_f64().unwrap()], &[ours - theirs]);
        assert_eq!(real["verdict"], "better", "{design}");
    }
    assert!(desk.run("compare ridge none").stdout.contains("ridge beats none"));
}

#[test]
fn compare_refuses_runs_whose_rows_or_folds_differ() {
    let desk = Desk::new();
    desk.run(&format!("{CANCER} --model baseline --out first"));
    let cancer = desk.read("breast_cancer.csv");
    desk.write("fewer.csv", &cancer[..cancer.trim_end().rfind('\n').unwrap()]);
    for (change, problem) in [
        ("--seed 1", "holds out other rows"),
        ("--folds 4", "8 folds"),
        ("fewer.csv", "1,136 predictions"),
        ("--positive benign", "positive"),
    ] {
        desk.run(&format!("cv {change} --config first/study.toml --out second --force"));
        desk.refuses("compare first second", &["second against first", problem, "on one table and design"]);
    }
    desk.write("second/predictions.csv", "repeat,fold\n")
        .refuses("compare first second", &["predictions.csv", "damaged"]);
}

#[test]
fn a_column_that_a_flag_relieves_of_its_role_stays_out_of_the_features() {
    let desk = Desk::new();
    desk.run(&format!("{COHORT} --model baseline --out run"));
    assert_eq!(desk.run("cv --config run/study.toml --group batch --folds 2 --json").json()["features"], 300);
    assert_eq!(desk.run("cv --config run/study.toml --target gene001 --json").json()["features"], 299);
}
