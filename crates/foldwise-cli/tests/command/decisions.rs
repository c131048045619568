//! Learned thresholds and calibrations, weights, importance, and scores of predictions made elsewhere.

use crate::harness::{Desk, Row, assert_close, numbers, texts};

const CANCER: &str =
    "breast_cancer.csv --target diagnosis --features 'mean radius,mean texture,mean symmetry'";

/// Two classes that overlap in `x`, a column of noise, a site and a weight.
fn table(weight: impl Fn(usize) -> &'static str) -> String {
    let line = |row: usize| {
        let (class, site) = (row % 2, ["a", "b", "c"][row / 2 % 3]);
        format!("r{row},{class},{},{},{site},{}\n", class * 6 + row * row % 11, row * 7 % 13, weight(row))
    };
    format!("id,y,x,noise,site,w\n{}", (0..60).map(line).collect::<String>())
}

fn uneven(row: usize) -> &'static str {
    ["1", "2.5", "0.5", "4", "1"][row % 5]
}

#[test]
fn each_fold_calls_its_rows_by_the_threshold_that_it_lists() {
    let desk = Desk::new();
    desk.run(&format!("cv {CANCER} --repeats 1 --threshold sensitivity=0.97 --calibrate sigmoid --out run"));
    for fold in 1..=5 {
        let listed = |name| desk.parameter(&format!("run --fold {fold} --step threshold"), name);
        let threshold = listed("threshold");
        assert!(threshold < 0.3 && listed("inner_sensitivity") >= 0.97);
        let mut rows = desk.rows("run/predictions.csv");
        rows.retain(|row| row["fold"] == fold.to_string());
        let called = numbers(&rows, "p_malignant")
            .into_iter()
            .map(|p| if p > threshold { "malignant" } else { "benign" });
        assert_eq!(texts(&rows, "prediction"), called.collect::<Vec<_>>());
    }
    desk.run("verify run");

    desk.run("fit --config run/study.toml --out m.json");
    let (threshold, predicted) =
        (desk.parameter("m.json", "threshold"), desk.run("predict m.json breast_cancer.csv"));
    let called = predicted.numbers("p_malignant").into_iter().filter(|&p| p > threshold).count();
    assert_eq!(
        texts(&predicted.rows(), "prediction").into_iter().filter(|&class| class == "malignant").count(),
        called
    );
}

#[test]
fn verify_notices_a_changed_threshold_candidate_importance_or_weight() {
    let desk = Desk::new();
    desk.write("t.csv", table(uneven));
    desk.run("cv t.csv --target y --weights w --repeats 1 --model 'ridge(penalty=0.1|1)' --threshold youden --tune-rule one-se --importance 2 --out run");
    desk.run("verify run");
    for (file, after) in [
        ("summary.json", "\"thresholds\""),
        ("candidates.csv", "penalty=1)"),
        ("importance.csv", "\nx,"),
        ("weights.csv", "r2,"),
    ] {
        let (file, own) = (format!("run/{file}"), desk.read(&format!("run/{file}")));
        let start = own.find(after).unwrap();
        let at = start + own[start..].find("0.").unwrap() + 2;
        desk.write(&file, format!("{}07{}", &own[..at], &own[at..]));
        assert_eq!(desk.attempt("verify run").status, 1, "{file}");
        desk.write(&file, own);
    }
}

#[test]
fn one_se_takes_the_largest_penalty_within_a_standard_error_of_the_best() {
    let desk = Desk::new();
    desk.run(&format!("cv {CANCER} --repeats 1 --tune-rule one-se --out run"));
    let rows = desk.rows("run/candidates.csv");
    let mut moved = 0;
    for fold in rows.chunk_by(|a, b| a["fold"] == b["fold"]) {
        let (scores, errors) = (numbers(fold, "score"), numbers(fold, "se"));
        let best = (0..fold.len()).min_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap();
        let simplest = scores.iter().position(|&score| score <= scores[best] + errors[best]).unwrap();
        assert_eq!(fold.iter().position(|row| row["chosen"] == "1"), Some(simplest));
        moved += usize::from(simplest < best);
    }
    assert!(moved >= 3);
}

#[test]
fn importance_counts_a_text_column_once_and_finds_the_signal() {
    let desk = Desk::new();
    desk.write("t.csv", table(uneven));
    for model in ["ridge", "forest(trees=20)"] {
        desk.run(&format!("cv t.csv --target y --drop w --model '{model}' --importance 3 --out run --force"));
        let rows = desk.rows("run/importance.csv");
        assert!(rows.len() == 3 && rows[0]["feature"] == "x" && numbers(&rows, "low")[0] > 0.0, "{rows:?}");
    }
    desk.refuses("cv t.csv --target y --folds loo --importance 3", &["--importance"]);
    desk.refuses("cv t.csv --target y --importance 1001", &["1,000 shuffles"]);
}

#[test]
fn a_row_of_weight_zero_is_as_if_absent_and_only_ratios_matter() {
    let desk = Desk::new();
    let whole = table(|row| if row % 7 == 0 { "0" } else { uneven(row) });
    let kept = whole.lines().filter(|line| !line.ends_with(",0")).map(|line| line.to_owned() + "e9\n");
    desk.write("whole.csv", &whole).write("kept.csv", kept.collect::<String>().replacen("we9", "w", 1));
    let [whole, kept] =
        ["whole", "kept"].map(|name| desk.run(&format!("cv {name}.csv --target y --weights w --json")));
    let scores = |summary: serde_json::Value| {
        ["auc", "log_loss"].map(|name| summary["scores"][name]["low"].as_f64().unwrap())
    };
    assert_close(&scores(whole.json()), &scores(kept.json()));
    assert_eq!(whole.json()["left_out"]["zero_weight"], 9);
}

#[test]
fn unsound_weights_are_refused_with_their_place() {
    let desk = Desk::new();
    for (cell, problem) in [("-1", "negative"), ("", "missing")] {
        desk.write("t.csv", table(|row| if row == 7 { cell } else { "1" }));
        desk.refuses("cv t.csv --target y --weights w", &[problem, "line 9, column `w`"]);
    }
    desk.write("t.csv", table(|_| "0"))
        .refuses("fit t.csv --target y --weights w --out m.json", &["every weight is 0"]);
    desk.write("t.csv", table(uneven)).refuses("cv t.csv --target y --weights site", &["site"]);
    desk.refuses("cv t.csv --target y --weights w --model knn", &["knn", "weights"]);
    desk.refuses("cv t.csv --target y --weights w --chunk-rows 20", &["--weights", "chunks"]);
}

#[test]
fn rules_that_cannot_be_learned_are_refused() {
    let desk = Desk::new();
    desk.write("t.csv", table(uneven)).write("few.csv", "y,x\na,1\na,2\nb,3\nb,5\n");
    desk.refuses("cv t.csv --target site --threshold youden", &["--threshold youden", "two classes"]);
    desk.refuses("cv t.csv --target site --calibrate isotonic", &["--calibrate sigmoid"]);
    desk.refuses("cv t.csv --target x --calibrate sigmoid", &["needs classes"]);
    desk.refuses("cv t.csv --target y --threshold sensitivity=90", &["such as 0.9"]);
    desk.refuses("cv few.csv --target y --folds 2 --threshold youden", &["too few rows"]);
    desk.run("fit t.csv --target y --out m.json");
    desk.refuses("predict m.json t.csv --target y --threshold youden", &["fit"]);
    desk.refuses("predict m.json t.csv --target y --out x.html", &["--report"]);
    assert!(!desk.path("x.html").exists());
}

#[test]
fn a_threshold_chosen_on_held_out_rows_flatters() {
    let desk = Desk::new();
    let line = |row: usize| format!("{},{},{}\n", row % 2, row * row * 7_919 % 1_009, row * row * row % 101);
    desk.write("noise.csv", format!("y,a,b\n{}", (0..40).map(line).collect::<String>()));
    let leaks = desk.run("leaks noise.csv --target y --threshold youden --json").json();
    let shortcuts = leaks["shortcuts"].as_array().unwrap();
    let shortcut = shortcuts.iter().find(|shortcut| shortcut["name"] == "threshold-on-held-out").unwrap();
    assert!(
        shortcut["metric"] == "balanced_accuracy" && shortcut["gap"].as_f64().unwrap() > 0.0,
        "{shortcut}"
    );
}

#[test]
fn score_of_a_models_predictions_is_what_predict_gives() {
    let desk = Desk::new();
    desk.write("t.csv", table(uneven)).run("fit t.csv --target y --drop w --out m.json");
    let own = desk.run("predict m.json t.csv --target y --weights w --json").json();
    desk.run("predict m.json t.csv --out p.csv");
    let scored =
        desk.run("score p.csv --samples t.csv --target y --prediction p_1 --weights w --json").json();
    for (name, score) in own["scores"].as_object().unwrap() {
        let figures = |score: &serde_json::Value| {
            ["pooled", "low", "high"].map(|key| score[key].as_f64().unwrap_or(f64::NAN))
        };
        assert_close(&figures(&scored["scores"][name]), &figures(score));
    }
    desk.refuses("score t.csv --target y --prediction x", &["x", "probabilit"]);
}

#[test]
fn the_screen_says_when_a_threshold_is_no_probability() {
    let desk = Desk::new();
    desk.write("t.csv", table(uneven));
    for command in ["cv --repeats 1", "fit --force --out m.json"] {
        for (model, is_decision) in
            [("centroid", true), ("centroid --calibrate sigmoid", false), ("ridge", false)]
        {
            let screen =
                desk.run(&format!("{command} t.csv --target y --drop w --threshold youden --model {model}"));
            assert_eq!(
                (screen.stdout + &screen.stderr).contains("on the decision value"),
                is_decision,
                "{command} {model}"
            );
        }
    }
}

#[test]
fn a_dropped_level_is_the_reference_of_the_odds_ratios() {
    // The odds are 1:3 at a, and 3:1 at b.
    let desk = Desk::new();
    desk.write("t.csv", "y,site\n0,a\n0,a\n0,a\n1,a\n0,b\n1,b\n1,b\n1,b\n");
    desk.run("fit t.csv --target y --steps 'onehot(drop=first), zscore' --model 'logistic(penalty=0)' --out m.json");
    let equation = desk.run("params m.json --original-units");
    assert!(equation.stderr.contains("toward the class `1`"), "{}", equation.stderr);
    let rows: Vec<Row> = equation.rows();
    assert_eq!(texts(&rows, "column"), ["site", "", "site=b", "site=b"]);
    assert_eq!(rows[0]["parameter"], "reference:a");
    assert_close(&numbers(&rows, "value"), &[4.0, -(3_f64.ln()), 9_f64.ln(), 9.0]);
    desk.run(&format!("fit {CANCER} --steps yeojohnson --out bent.json"));
    desk.refuses("params bent.json --original-units", &["yeojohnson", "original units"]);
}

#[test]
fn score_questions_the_class_repeated_subjects_and_impossible_outcomes() {
    let desk = Desk::new();
    desk.write("t.csv", table(uneven)).run("cv t.csv --target y --drop w --repeats 3 --out run");
    let score = |options: &str| desk.run(&format!("score run/predictions.csv --target truth {options}"));
    assert!(score("--prediction p_1").warning("ungrouped-subjects").contains("--group id"));
    assert!(score("--prediction p_0 --group id").warning("doubtful-positive").contains("--positive 0"));
    assert!(!score("--prediction p_0 --group id --positive 0").stderr.contains("warning"));

    desk.write("p.csv", "y,p\n0,0.2\n0,0.6\n1,0.4\n1,0.9\n1,0\n");
    let rounded = desk.run("score p.csv --target y --prediction p --json").json();
    assert!(rounded["scores"]["calibration_slope"]["pooled"].is_null());
    assert!(rounded["warnings"].to_string().contains("a probability of 0 in 1 row"));
}

#[test]
fn the_baseline_stays_at_chance_under_thresholds_that_each_left_out_row_moves() {
    let desk = Desk::new();
    let line = |row: usize| format!("{},{}\n", row % 2, row * row * 7_919 % 1_009);
    desk.write("noise.csv", format!("y,a\n{}", (0..40).map(line).collect::<String>()));
    let summary = desk.run("cv noise.csv --target y --folds loo --threshold youden --json").json();
    assert_eq!(summary["scores"]["balanced_accuracy"]["baseline"], 0.5);
}

#[test]
fn a_prepared_folder_has_the_weights() {
    let desk = Desk::new();
    desk.write("t.csv", table(uneven)).run("prepare t.csv --target y --weights w --repeats 1 --out folds");
    assert_eq!(numbers(&desk.rows("folds/weights.csv"), "weight").iter().sum::<f64>(), 12.0 * 9.0);
}

#[test]
fn each_part_of_a_column_has_a_term_of_its_own_in_the_equation() {
    let desk = Desk::new();
    let line =
        |row: usize| format!("{},2020-{:02}-{:02},{}\n", row * 7 % 11, 1 + row % 12, 1 + row, 1 + row % 9);
    desk.write("t.csv", format!("y,visit,x\n{}", (0..24).map(line).collect::<String>()));
    let terms = |steps: &str| {
        let study = "t.csv --target y --model 'ridge(penalty=1)' --out m.json --force";
        desk.run(&format!("fit {study} --steps '{steps}, dates(parts=[month, weekday]), zscore'"));
        texts(&desk.run("params m.json --original-units").rows()[1..], "column").join("; ")
    };
    assert_eq!(terms("spline(at=[2, 4, 6, 8])"), "visit_month; visit_weekday; x; x_spline1; x_spline2");
    assert!(
        terms("log, spline(at=[0, 1, 2])").ends_with("log(x); x_spline1 of spline(log(x), at=[0, 1, 2])")
    );
}

#[test]
fn thresholds_on_two_scales_are_not_summarised() {
    let desk = Desk::new();
    desk.write("t.csv", table(uneven));
    let study = "cv t.csv --target y --drop w --threshold youden --folds 2 --repeats 1 --json";
    let summary = desk.run(&format!("{study} --model 'ridge(penalty=1)|centroid' --out run")).json();
    assert!(summary.get("thresholds").is_none());
    desk.run("verify run");
    let calibrated =
        desk.run(&format!("{study} --model 'ridge(penalty=1)|centroid' --calibrate sigmoid")).json();
    assert_eq!(calibrated["thresholds"].as_array().unwrap().len(), 2);
}

#[test]
fn score_notices_the_probabilities_of_the_other_class() {
    let desk = Desk::new();
    let line = |row: usize| format!("{},0.{}\n", row % 2, 6 - 4 * (row % 2) + row % 3);
    desk.write("t.csv", format!("y,p\n{}", (0..30).map(line).collect::<String>()));
    assert!(desk.run("score t.csv --target y --prediction p").warns("reversed-predictions"));
    assert!(!desk.run("score t.csv --target y --prediction p --positive 0").warns("reversed-predictions"));
}
