//! Scores and choices that must not flatter, and bad news that must come early. All the tables are simulated.

use std::fmt::Write;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::harness::*;

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// A repeatable stand-in for noise, between −1 and 1.
fn noise(row: usize, column: usize) -> f64 {
    (((row * 31 + column * 17 + 1) as f64).sin() * 43_758.545).fract()
}

#[test]
fn folds_that_lack_a_class_do_not_flatter_the_headline() {
    let desk = Desk::with_fault("rare-classes");
    let summary = desk.run("cv data.csv --target y --out run --json").json();
    let score = &summary["scores"]["balanced_accuracy"];
    assert_eq!((&score["headline"], number(&score["baseline"])), (&"pooled".into(), 0.25));
    // Every repeat holds each row out once, so the mean recall over all lines is the mean of the repeats'.
    let lines = desk.rows("run/predictions.csv");
    let recall = |class: &Value| {
        let own: Vec<_> = lines.iter().filter(|line| line["truth"] == class["name"]).collect();
        own.iter().filter(|line| line["prediction"] == line["truth"]).count() as f64 / own.len() as f64
    };
    let expected = summary["classes"].as_array().unwrap().iter().map(recall).sum::<f64>() / 4.0;
    assert_close(&[number(&score["pooled"])], &[expected]);
    assert!((expected - 0.5).abs() < 0.03, "{expected}");
    assert_eq!(summary["scores"]["accuracy"]["headline"], "mean");
}

#[test]
fn a_candidate_cannot_win_by_leaving_its_score_undefined() {
    let study =
        "cv data.csv --target y --steps none --model 'logistic(penalty=0.01|0.3)' --tune-metric precision";
    let summary = Desk::with_fault("undefined-in-tuning").run(&format!("{study} --repeats 1 --json")).json();
    let first = &summary["tuning"]["folds"][0];
    assert_eq!(first["model"], "logistic(penalty=0.01)");
    assert!((number(&first["inner_score"]) - 0.63).abs() < 0.005, "{first}");
}

fn with_sites() -> Desk {
    let mut table = "id,y,site,x\n".to_owned();
    for row in 0..48 {
        let site = ["Oslo", "Lund", "Graz", "Bern"][row / 12];
        writeln!(table, "{site}{row},c{},{site},{}", row % 2, noise(row, 0) + (row % 2) as f64).unwrap();
    }
    let desk = Desk::new();
    desk.write("sites.csv", table);
    desk
}

#[test]
fn the_outer_folds_can_be_the_inner_ones() {
    let (desk, study) = (with_sites(), "sites.csv --target y --fold-column site");
    assert!(desk.run(&format!("cv {study}")).stderr.contains("--inner-folds outer"));
    assert!(!desk.run(&format!("cv {study} --model knn")).stderr.contains("--inner-folds"));

    let output = desk.run(&format!("cv {study} --inner-folds outer --out run"));
    assert!(output.stdout.contains("in the other 3 folds") && !output.stderr.contains("--inner-folds"));
    let mut sets: Vec<_> = desk
        .rows("run/inner-folds.csv")
        .iter()
        .map(|line| (line["fold"].clone(), line["inner"].clone(), line["id"][..4].to_owned()))
        .collect();
    assert_eq!(sets.len(), 4 * 36);
    sets.sort();
    sets.dedup();
    assert!(sets.len() == 4 * 3 && sets.iter().all(|(fold, _, site)| fold != site), "{sets:?}");
    assert!(desk.read("run/study.toml").contains("inner-folds = \"outer\""));
    desk.run("verify run");
    desk.run("fit --config run/study.toml --out model.json");
    desk.run("leaks --config run/study.toml");
    let whole = desk.run("cv --config run/study.toml --json").json();
    let chunked = desk.run("cv --config run/study.toml --chunk-rows 7 --json").json();
    assert_close(
        &[number(&chunked["scores"]["log_loss"]["mean"])],
        &[number(&whole["scores"]["log_loss"]["mean"])],
    );
    desk.refuses(
        "cv sites.csv --target y --holdout site=Oslo --inner-folds outer",
        &["at least 3 outer folds"],
    );
}

#[test]
fn a_thresholded_score_that_tuning_does_not_follow_gets_a_note() {
    let desk = with_sites();
    let notes = |options: &str| {
        desk.run(&format!("cv sites.csv --target y --drop site --repeats 1 {options}")).stderr
    };
    assert!(notes("--metric f1").contains("--tune-metric f1"));
    for silent in ["--metric auc", "--metric f1 --tune-metric brier", "--metric f1 --model knn"] {
        assert!(!notes(silent).contains("--tune-metric"), "{silent}");
    }
}

#[test]
fn a_shared_trend_is_not_significant_and_a_true_relation_is() {
    let desk = Desk::new();
    let p = |cohort: usize, effect: f64| {
        let mut table = "day,x,y\n".to_owned();
        for day in 0..120 {
            let (trend, own) = (day as f64 / 30.0, noise(day, 2 * cohort));
            writeln!(table, "{day},{},{}", trend + own, trend + effect * own + noise(day, 2 * cohort + 1))
                .unwrap();
        }
        let study = "cv trend.csv --target y --time day --model linear --permutations 19 --json";
        number(&desk.write("trend.csv", table).run(study).json()["permutation"]["p"])
    };
    let rejected = |effect: f64| (0..12).filter(|&cohort| p(cohort, effect) <= 0.05).count();
    assert!(rejected(0.0) <= 2);
    assert!(rejected(2.0) >= 10);
}

#[test]
fn untouched_runs_on_discrete_data_verify() {
    let desk = Desk::with_fault("verify");
    desk.run("cv geno.csv --target y --model centroid --repeats 1 --out run");
    desk.run("verify run");

    let study = "cv chunks.csv --target y --steps 'impute, onehot, zscore, select(k=1|5)' --repeats 1 \
                 --tune-metric balanced_accuracy --json";
    let choices = |summary: Value| -> Vec<_> {
        let folds = summary["tuning"]["folds"].as_array().unwrap().iter();
        folds.map(|fold| (fold["steps"].clone(), fold["place"].clone())).collect()
    };
    let in_chunks = desk.run(&format!("{study} --chunk-rows 16 --out chunked")).json();
    desk.run("verify chunked");
    assert_eq!(choices(in_chunks), choices(desk.run(study).json()));
}

#[test]
fn a_shortcut_that_fails_is_marked_and_the_others_are_reported() {
    let study = "leaks d.csv --target y --id id --drop grp,site,t,bat,age --steps 'impute, boxcox, kmeans(k=2|4)' \
                 --model 'knn(balance=true)' --repeats 1 --inner-folds 2 --seed 5";
    let desk = Desk::with_fault("failing-shortcut");
    let leaks = desk.run(&format!("{study} --json")).json();
    let (failed, measured): (Vec<_>, Vec<_>) = leaks["shortcuts"]
        .as_array()
        .unwrap()
        .iter()
        .partition(|shortcut| shortcut["effect"] == "unavailable");
    assert!(failed.len() == 1 && failed[0]["error"].as_str().unwrap().contains("overflow"), "{failed:?}");
    assert!(measured.len() > 2 && measured.iter().all(|shortcut| shortcut["score"].is_number()));
    assert!(desk.run(&format!("{study} --out leaks.html")).stdout.contains("is unavailable, because"));
}

/// Whether a command that would run for hours prints this warning while it is still running.
fn warns_at_once(desk: &Desk, line: &str, code: &str) -> bool {
    let line = format!("{line} --permutations 100000");
    let mut child = desk.command(&line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let warns = lines.any(|line| line.starts_with(&format!("warning[{code}]")));
    let is_running = child.try_wait().unwrap().is_none();
    child.kill().unwrap();
    child.wait().unwrap();
    warns && is_running
}

#[test]
fn the_checks_on_the_table_are_printed_before_any_fit_and_only_once() {
    let (desk, study) = (Desk::with_fault("name-column"), "cv name1000.csv --target y");
    assert!(warns_at_once(&desk, study, "id-feature"));
    let quick = desk.attempt(&format!("{study} --model baseline --repeats 1 --strict"));
    assert_eq!((quick.status, quick.stderr.matches("warning[id-feature]").count()), (1, 1));
}

#[test]
fn an_svm_on_unscaled_features_warns_at_once_and_gives_up() {
    let desk = Desk::with_fault("svm-unscaled");
    let study = "cv d.csv --target y --id id --drop grp,t,bat,age --fold-column site --steps impute --model 'svm(c=100)'";
    assert!(warns_at_once(&desk, study, "unscaled-input"));
    assert!(desk.run(&format!("{study} --json")).warns("not-converged"));
}

#[test]
fn a_count_past_its_upper_bound_is_told_the_bound() {
    with_sites().refuses("cv sites.csv --target y --model 'knn(k=1e12)'", &["from 1 to 4294967295"]);
}

#[test]
fn a_wild_cell_does_not_make_ties_of_the_other_rows() {
    let desk = Desk::new();
    let write = |wild: f64| {
        let mut table = format!("y,x,z\nc0,{wild},0\n");
        for row in 0..60 {
            let class = row % 3;
            writeln!(table, "c{class},{},{}", noise(row, 0), 10.0 * class as f64 + noise(row, 1)).unwrap();
        }
        desk.write("wild.csv", table)
    };
    let fit = "fit wild.csv --target y --out model.json --force";
    write(999_999.0).run(&format!("{fit} --steps 'kmeans(k=4)'"));
    let lines = desk.run("params model.json").rows();
    let sizes = lines.iter().filter(|line| line["parameter"].starts_with("rows:")).map(|line| &line["value"]);
    assert_eq!(sizes.filter(|size| *size == "20").count(), 3);

    write(-9_999_999_999.0).run(&format!("{fit} --steps 'bin(bins=2)'"));
    assert_eq!(desk.run("transform model.json wild.csv").numbers("x").iter().sum::<f64>(), 31.0);

    write(99_999_999.0).run(&format!("{fit} --steps none --model centroid"));
    let predicted = desk.run("predict model.json wild.csv").rows();
    assert!((0..20).all(|third| texts(&predicted, "prediction")[3 * third + 2..][..2] == ["c1", "c2"]));
}

#[test]
fn predictions_that_span_many_decades_keep_their_order() {
    let mut table = "y,x\n".to_owned();
    (0..60).for_each(|row| writeln!(table, "1e-{row},{row}").unwrap());
    let study = "cv tiny.csv --target y --target-steps log --model linear --json";
    let summary = Desk::new().write("tiny.csv", table).run(study).json();
    assert_close(&[number(&summary["scores"]["spearman"]["mean"])], &[1.0]);
}

#[test]
fn the_stability_index_counts_components_as_the_candidates_and_never_as_a_selection() {
    let mut table = format!("y{}\n", (1..=40).map(|column| format!(",x{column}")).collect::<String>());
    for row in 0..30 {
        let cells = Vec::from_iter((0..=40).map(|column| noise(row, column).to_string()));
        writeln!(table, "{}", cells.join(",")).unwrap();
    }
    let desk = Desk::new();
    desk.write("t.csv", table);
    let stability = |steps: &str, model: &str| {
        let line = format!("cv t.csv --target y --repeats 2 --steps '{steps}' --model '{model}' --json");
        desk.run(&line).json()["stability"].clone()
    };
    assert_eq!(stability("zscore, select(k=5), pca(k=2)", "ridge(penalty=1)")["index"], Value::Null);

    // Nogueira's measure for ten folds and five candidates.
    let lasso = stability("zscore, pca(k=5)", "lasso(penalty=0.1)");
    let shares = lasso["features"].as_array().unwrap().iter().map(|feature| number(&feature["folds"]) / 10.0);
    let size: f64 = shares.clone().sum();
    let variance: f64 = shares.map(|share| share * (1.0 - share) * 10.0 / 9.0).sum();
    assert_close(&[number(&lasso["index"])], &[1.0 - variance / (size * (1.0 - size / 5.0))]);
}
