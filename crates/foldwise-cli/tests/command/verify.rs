//! `verify` passes an untouched run, and names the fold and the cause when one thing is altered.
//! A parameter is altered in `tests/peers/test_audits.py`, where there is a Parquet writer.

use serde_json::Value;

use crate::harness::Desk;

const STUDY: &str =
    "cv simulated_cohort.csv --target status --group subject --drop batch --folds 3 --repeats 2";

fn saved() -> Desk {
    let desk = Desk::new();
    desk.run(&format!("{STUDY} --steps 'log1p, zscore, select(k=5|20)' --permutations 3 --out run"));
    desk
}

/// The findings once a file's line, counted from the header at 0, has had a cell changed.
fn after(desk: &Desk, file: &str, [line, column]: [usize; 2], change: impl Fn(&str) -> String) -> Vec<Value> {
    let original = desk.read(file);
    let mut lines: Vec<Vec<String>> =
        original.lines().map(|line| line.split(',').map(str::to_owned).collect()).collect();
    lines[line][column] = change(&lines[line][column]);
    desk.write(file, lines.iter().map(|cells| cells.join(",") + "\n").collect::<String>());
    let findings = findings(desk);
    desk.write(file, original);
    findings
}

fn findings(desk: &Desk) -> Vec<Value> {
    let output = desk.attempt("verify run --json");
    assert_eq!((output.status, &output.json()["passed"]), (1, &Value::Bool(false)), "{}", output.stderr);
    output.json()["findings"].as_array().unwrap().clone()
}

#[track_caller]
fn assert_found(findings: &[Value], code: &str, parts: &[&str]) {
    assert!(findings.iter().all(|finding| finding["code"] == code), "{findings:#?}");
    let has_all =
        |finding: &Value| parts.iter().all(|part| finding["message"].as_str().unwrap().contains(part));
    assert!(findings.iter().any(has_all), "{parts:?} in {findings:#?}");
}

fn nudged(cell: &str) -> String {
    (cell.parse::<f64>().unwrap() * (1.0 + 1e-7)).to_string()
}

#[test]
fn an_untouched_run_of_every_step_and_model_passes() {
    let (desk, list) = (Desk::new(), Desk::new().run("explain").stdout);
    let names = |heading: &str| -> Vec<String> {
        let lines = list.split("\n\n").find(|block| block.starts_with(heading)).unwrap().lines().skip(1);
        lines
            .filter(|line| !line.starts_with("   "))
            .map(|line| line.split_whitespace().next().unwrap().to_owned())
            .collect()
    };
    let step = |name: String| match name.as_str() {
        "select" | "topvar" | "pca" | "pls" | "kmeans" => format!("--steps '{name}(k=3)'"),
        "smote" => "--steps 'smote(k=2)'".to_owned(),
        "weigh" => "--steps 'weigh(factor=2, on=[worst*])'".to_owned(),
        "refgenes" => "--steps 'refgenes(genes=[\"mean area\"])'".to_owned(),
        "combat" => "--steps 'combat(by=\"mean texture\")'".to_owned(),
        "clip" => "--steps 'clip(low=1, high=50)'".to_owned(),
        "residualize" => "--steps 'residualize(by=\"mean area\")'".to_owned(),
        _ => format!("--steps {name}"),
    };
    let table = "cv breast_cancer.csv --features 'mean r*,mean area,mean t*,worst s*' --folds 2 --repeats 1 --inner-folds 2";
    let steps =
        names("Steps").into_iter().map(|name| format!("--target diagnosis --model knn {}", step(name)));
    let models = names("Models").into_iter().map(|name| match name.as_str() {
        "linear" => "--target 'mean perimeter' --model linear --target-steps boxcox".to_owned(),
        "forest" => "--target diagnosis --model 'forest(trees=10)'".to_owned(),
        "cox" => "--target 'mean perimeter' --event diagnosis=malignant --model cox".to_owned(),
        _ => format!("--target diagnosis --model {name} --steps 'zscore, robust, zscore'"),
    });
    let studies: Vec<String> = steps.chain(models).collect();
    assert!(studies.len() > 45);
    for study in studies {
        desk.run(&format!("{table} {study} --out run --force"));
        assert_eq!(desk.attempt("verify run --json").json()["findings"], Value::Array(Vec::new()), "{study}");
    }
}

#[test]
fn every_design_passes() {
    let desk = Desk::new();
    for design in
        ["--folds loo --group subject", "--fold-column batch", "--holdout batch=B2", "--time gene001 --gap 2"]
    {
        desk.run(&format!(
            "cv simulated_cohort.csv --target status --features 'gene00*' {design} --out run --force"
        ));
        assert!(desk.run("verify run").stdout.contains("Verified"), "{design}");
    }
}

#[test]
fn one_altered_cell_is_found_and_placed() {
    let desk = saved();
    assert_eq!(desk.run("verify run --json").json()["passed"], true);
    // Each fold holds out 32 rows, so line 40 is in the second.
    let id = desk.rows("run/predictions.csv")[39]["id"].clone();
    let other = |cell: &str| if cell == "case" { "control" } else { "case" }.to_owned();
    for findings in [
        after(&desk, "run/predictions.csv", [40, 5], nudged),
        after(&desk, "run/predictions.csv", [40, 4], other),
        after(&desk, "run/predictions.csv", [40, 3], other),
    ] {
        assert_found(&findings, "predictions-differ", &["repeat 1, fold 2", &id]);
    }
    assert_found(
        &after(&desk, "run/scores.csv", [5, 2], nudged),
        "scores-differ",
        &["repeat 2, fold 2", "auc"],
    );
    assert_found(
        &after(&desk, "run/folds.csv", [40, 1], |_| "3".into()),
        "folds-changed",
        &["repeat 1, fold 2", &id],
    );
    assert_found(
        &after(&desk, "run/inner-folds.csv", [1, 2], |_| "2".into()),
        "folds-changed",
        &["fold 1", "inner"],
    );
    assert_found(
        &after(&desk, "simulated_cohort.csv", [7, 9], nudged),
        "input-changed",
        &["4 folds of 6", "fold"],
    );
    assert_found(&after(&desk, "simulated_cohort.csv", [7, 9], |_| "?!".into()), "input-changed", &["?!"]);
}

#[test]
fn an_altered_summary_or_study_is_found() {
    let desk = saved();
    let (summary, study) = (desk.read("run/summary.json"), desk.read("run/study.toml"));
    for (pointer, path) in [("/scores/auc/high", "scores.auc.high"), ("/permutation/p", "permutation.p")] {
        let mut altered: Value = serde_json::from_str(&summary).unwrap();
        *altered.pointer_mut(pointer).unwrap() = 0.0123.into();
        assert_found(
            &findings(desk.write("run/summary.json", altered.to_string())),
            "scores-differ",
            &[path],
        );
    }
    desk.write("run/summary.json", summary).write("run/study.toml", study.replace("seed = 0", "seed = 1"));
    assert_found(&findings(&desk), "folds-changed", &["repeat 1, fold 1"]);
}

#[test]
fn an_input_that_has_moved_is_named_with_data() {
    let desk = saved();
    std::fs::rename(desk.path("simulated_cohort.csv"), desk.path("moved.csv")).unwrap();
    desk.refuses("verify run", &["simulated_cohort.csv", "--data"]);
    desk.run("verify run --data moved.csv");
    desk.refuses("verify .", &["not a run folder"]);
}

#[test]
fn a_table_from_standard_input_is_verified_from_its_copy() {
    let desk = Desk::new();
    let table = std::fs::File::open(desk.path("simulated_cohort.csv")).unwrap();
    let mut cv = desk.command("cv - --target status --group subject --batch batch --repeats 1 --out run");
    assert!(cv.stdin(table).output().unwrap().status.success());
    desk.run("verify run");
}

#[test]
fn a_file_that_is_named_like_the_copy_is_not_taken_for_it() {
    let desk = Desk::new();
    let table: String = (0..20).map(|row| format!("{},{}\n", row % 7, row)).collect();
    desk.write("t.csv", format!("x,y\n{table}"));
    let study = "--target y --model linear --repeats 1 --out run --force";
    let mut piped = desk.command(&format!("cv - {study}"));
    let input = std::fs::File::open(desk.path("t.csv")).unwrap();
    assert!(piped.stdin(input).output().unwrap().status.success());
    desk.run("cv --config run/study.toml --out run --force");
    std::fs::copy(desk.path("run/data.parquet"), desk.path("data.parquet")).unwrap();
    desk.run(&format!("cv data.parquet {study}"));
    assert!(!desk.path("run/data.parquet").exists());
}
