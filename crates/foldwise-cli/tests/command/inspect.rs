//! `inspect`: its figures, its advice, and that the line which it offers runs.

use serde_json::{Value, json};

use crate::harness::{Desk, assert_close};
use crate::real_data::folder;

fn figures<const N: usize>(of: &Value, names: [&str; N]) -> [f64; N] {
    names.map(|name| of[name].as_f64().unwrap())
}

#[test]
fn the_skewed_column_has_the_figures_of_the_worked_example() {
    let desk = Desk::new();
    let report = desk.run("inspect spend.csv --json").json();
    assert_eq!([&report["rows"], &report["features"]], [10, 1]);
    let (spend, after) = (&report["columns"][0], &report["columns"][0]["after"]);
    assert_close(
        &figures(spend, ["missing", "mean", "median", "sd", "iqr", "skewness", "outliers", "bulk"]),
        &[0.0, 1000.0, 225.0, 2460.447114, 105.0, 2.663024070, 1.0, 0.0279187817],
    );
    let of_each = |figure: &str| {
        ["zscore", "minmax", "robust", "log", "quantile"].map(|name| after[name][figure].as_f64().unwrap())
    };
    assert_close(&of_each("skewness"), &[2.663024070, 2.663024070, 2.663024070, 2.325450527, 0.0]);
    assert_close(&of_each("max"), &[2.845011364, 1.0, 74.04761905, 8000_f64.ln(), 1.0]);
    assert_eq!(
        report["warnings"].as_array().unwrap().iter().map(|warning| &warning["code"]).collect::<Vec<_>>(),
        ["outlier-crush"]
    );
    assert!(spend["advice"].as_str().unwrap().contains("linear scalers leave as it is"));
    assert_eq!(desk.attempt("inspect spend.csv --strict").status, 1);
}

#[test]
fn what_does_not_apply_is_null_and_no_size_overflows() {
    let desk = Desk::new();
    desk.write(
        "t.csv",
        "zero,same,empty,text,huge,tiny\n0,4,,a,1e308,1e-200\n1,4,,a,-1e308,2e-200\n5,4,,b,1e308,6e-200\n",
    );
    let report = desk.run("inspect t.csv --json --out page.html").json();
    let applying = |column: &Value| {
        column["after"].as_object().unwrap().values().filter(|after| !after.is_null()).count()
    };
    let columns = report["columns"].as_array().unwrap();
    assert_eq!([0, 1, 2, 3, 5].map(|at| applying(&columns[at])), [5, 0, 0, 0, 7]);
    assert_eq!(
        [&columns[1]["skewness"], &columns[2]["mean"], &columns[3]["levels"][0]],
        [&Value::Null, &Value::Null, &json!(["a", 2])]
    );
    // Two equal values and a third give a skewness of 1/√2, and 1, 2 and 6 are 0, 1 and 5 moved along.
    assert_close(&figures(&columns[4], ["skewness"]), &[-0.5_f64.sqrt()]);
    assert_close(&figures(&columns[5], ["skewness"]), &figures(&columns[0], ["skewness"]));
}

#[test]
fn the_advice_follows_the_model_and_never_the_target() {
    let desk = Desk::new();
    let advice = |options: &str| desk.run(&format!("inspect breast_cancer.csv {options} --json")).json();
    let steps = |model: &str| {
        advice(&format!("--drop diagnosis --model '{model}'"))["steps"].as_str().unwrap().to_owned()
    };
    assert_eq!(["tree", "forest", "boost"].map(steps), ["none"; 3]);
    assert!(
        ["knn", "svm", "lasso", "mlp", "pca", "kmeans", "forest|knn"]
            .map(steps)
            .iter()
            .all(|steps| steps.ends_with("zscore"))
    );
    assert!(!steps("linear").contains("zscore"));
    assert_eq!(advice("--target diagnosis")["columns"], advice("--drop diagnosis")["columns"]);
    desk.refuses("inspect spend.csv --model nearest", &["--model", "`nearest`"]);
}

/// The kind of data, once the line that is offered has been run.
fn kind(desk: &Desk, study: &str) -> String {
    let report = desk.run(&format!("inspect {study} --json")).json();
    desk.run(&format!(
        "cv {study} --steps '{}' --model knn --folds 2 --inner-folds 2 --repeats 1",
        report["steps"].as_str().unwrap()
    ));
    report["kind"].as_str().unwrap().to_owned()
}

#[test]
fn each_kind_of_data_is_recognised_and_its_line_runs() {
    let desk = Desk::new();
    assert_eq!(kind(&desk, "simulated_cohort.csv --target status --group subject --batch batch"), "counts");
    assert_eq!(
        kind(&desk, "breast_cancer.csv --target diagnosis --features 'area error,mean texture'"),
        "measurements"
    );
    let Some(data) = folder() else { return };
    for (study, expected) in [
        ("@/tb_rnaseq/counts.txt.gz --samples @/tb_rnaseq/experiment-info.txt --target status", "counts"),
        ("@/alon/alon.csv.gz --target class", "raw intensities"),
        ("@/geo_series_matrix/GSE14520-GPL571_series_matrix.txt.gz --target Tissue", "log intensities"),
        ("@/ames/AmesHousing.tsv --target SalePrice", "measurements"),
    ] {
        assert_eq!(kind(&desk, &study.replace('@', &data.display().to_string())), expected);
    }
    for (file, expected) in
        [("plink_raw/plink.raw", "genotypes"), ("cbioportal/data_methylation_hm27.txt", "proportions")]
    {
        assert_eq!(
            desk.run(&format!("inspect '{}' --json", data.join(file).display())).json()["kind"],
            expected
        );
    }
}
