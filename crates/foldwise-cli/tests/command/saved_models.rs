//! `fit`, then `predict` and `transform`.

use serde_json::Value;

use crate::harness::{Desk, numbers, texts};

#[test]
fn a_model_fitted_on_a_folds_training_rows_predicts_as_that_fold_did() {
    let desk = Desk::new();
    let table = desk.read("simulated_cohort.csv");
    let part = |held_out: bool| {
        table
            .lines()
            .filter(|line| line.starts_with("id") || line.contains(",B1,") == held_out)
            .collect::<Vec<_>>()
    };
    desk.write("training.csv", part(false).join("\n")).write("test.csv", part(true).join("\n"));
    let pipeline = "--target status --features 'gene*' --steps 'log2(offset=1), zscore' --model 'logistic(penalty=1/72)'";
    let run =
        desk.run(&format!("cv simulated_cohort.csv {pipeline} --holdout batch=B1 --out run --json")).json();
    desk.run(&format!("fit training.csv {pipeline} --out m.json"));

    let predicted = desk.run("predict m.json test.csv");
    assert!(predicted.stdout.starts_with("id,prediction,p_control,p_disease\n"));
    let fold = desk.rows("run/predictions.csv");
    assert_eq!(texts(&predicted.rows(), "id"), texts(&fold, "id"));
    crate::harness::assert_close(&predicted.numbers("p_disease"), &numbers(&fold, "p_disease"));

    let external = desk.run("predict m.json test.csv --target status --json").json();
    assert_eq!(external["rows"], 24);
    assert_eq!(external["scores"]["auc"], run["scores"]["auc"]);
    assert_eq!(desk.run("predict m.json test.csv --target status").stdout, predicted.stdout);
}

#[test]
fn new_data_needs_only_the_features_that_matter_in_any_order() {
    let desk = Desk::new();
    desk.write("t.csv", "a,flat,b,y\n1,5,0,1\n2,5,1,4\n3,5,0,3\n4,5,1,6\n");
    desk.run("fit t.csv --target y --steps 'log(on=flat), zscore' --model linear --out m.json");
    for new in ["b,a\n1,10\n", "junk,b,flat,a\n<1,1,-3,10\n"] {
        crate::harness::assert_close(
            &desk.write("new.csv", new).run("predict m.json new.csv").numbers("prediction"),
            &[12.0],
        );
    }
    desk.write("new.csv", "a,B\n1,1\n")
        .refuses("predict m.json new.csv", &["new.csv", "lacks 1 feature", "`b`", "rename"]);
    desk.write("new.csv", "a,b\n1,yes\n").refuses("predict m.json new.csv", &["line 2, column `b`", "`yes`"]);
    desk.run("fit t.csv --out steps.json");
    desk.refuses("predict steps.json t.csv", &["steps.json", "no model", "transform"]);
}

#[test]
fn a_damaged_or_newer_model_is_refused() {
    let desk = Desk::new();
    desk.run("fit breast_cancer.csv --target diagnosis --out m.json");
    let json = desk.read("m.json");
    let refuses = |json: &str, parts: &[&str]| {
        desk.write("bad.json", json).refuses("predict bad.json breast_cancer.csv", parts)
    };
    refuses(&json[..json.len() / 2], &["bad.json", "damaged", "line 1", "foldwise fit"]);
    refuses("id,x\n1,2\n", &["not a foldwise model"]);
    refuses(&json.replace("\"format\":2", "\"format\":3,\"new\":0"), &["format 3", "upgrade"]);
    refuses(&json.replace("\"format\":2", "\"format\":2,\"colour\":0"), &["unknown field `colour`"]);
    refuses(&json.replace("zscore(", "zscores("), &["no step `zscores`"]);
    for (pointer, value) in [
        ("/steps/2/learned/parameters/1/values/3", Value::from(-1.0)),
        ("/steps/2/learned/parameters/0/values/3", Value::Null),
        ("/steps/0/learned/parameters/0/values", Value::from([1.0])),
        ("/steps/0/on", Value::from([99])),
        ("/model/learned/parameters/2/values/0", Value::Null),
        ("/model/classes/positive", Value::from(2)),
        ("/shift/min", Value::from([1.0])),
    ] {
        let mut model: Value = serde_json::from_str(&json).unwrap();
        *model.pointer_mut(pointer).unwrap() = value;
        refuses(&model.to_string(), &["damaged"]);
    }
}

#[test]
fn a_pipeline_just_under_the_limit_opens_again() {
    let desk = Desk::new();
    let names = (0..4_000).map(|gene| format!("ENSG{gene:011}")).collect::<Vec<_>>().join(",");
    desk.write("t.csv", format!("{names}\n{}\n{}\n", ["1"; 4_000].join(","), ["3"; 4_000].join(",")));
    desk.run(&format!("fit t.csv --steps maxabs(on=[{names}]) --out m.json"));
    assert_eq!(desk.run("transform m.json t.csv").numbers("ENSG00000000007"), [1.0 / 3.0, 1.0]);
}
