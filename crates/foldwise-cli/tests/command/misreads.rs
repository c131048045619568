//! Ordinary files that are easy to misread or to misjoin. They are in `tests/faults`, and are all simulated.

use serde_json::{Value, json};

use crate::harness::*;

fn cv(desk: &Desk, arguments: &str) -> Value {
    desk.run(&format!("cv {arguments} --repeats 1 --json")).json()
}

/// The table as it is read.
fn table(desk: &Desk, arguments: &str) -> Vec<Row> {
    desk.run(&format!("fit {arguments} --steps none --model none --out steps.json --force"));
    let file = arguments.split(' ').next().unwrap();
    desk.run(&format!("transform steps.json {file}")).rows()
}

fn classes(summary: &Value) -> Vec<(&str, u64)> {
    let classes = summary["classes"].as_array().unwrap().iter();
    classes.map(|class| (class["name"].as_str().unwrap(), class["rows"].as_u64().unwrap())).collect()
}

#[test]
fn row_numbers_that_rival_the_ids_are_an_error() {
    let (desk, study) = (Desk::with_fault("row-numbers"), "counts.csv --samples sheet.csv --target y");
    desk.refuses(&format!("cv {study}"), &["first column", "`animal`", "--id"]);
    assert_eq!(cv(&desk, &format!("{study} --id animal"))["scores"]["auc"]["mean"], 1.0);
}

#[test]
fn ids_as_instruments_write_them_are_matched() {
    let desk = Desk::with_fault("sample-names");
    for (data, sheet, how) in [
        ("diann_d.tsv", "sheet.csv", "12 ids by file name"),
        ("maxquant.tsv", "sheet.csv", "12 ids without `LFQ intensity `"),
        ("barcodes.tsv", "patients.csv", "12 ids by the first 12 characters"),
        ("zeros.tsv", "zeros_sheet.csv", "12 ids as whole numbers"),
    ] {
        let output = desk.run(&format!("cv {data} --samples {sheet} --target y --repeats 1 --json"));
        assert_eq!(classes(&output.json()), [("a", 6), ("b", 6)], "{data}");
        assert!(output.stderr.contains(how), "{}", output.stderr);
    }
    let by_pattern = cv(&desk, r"diann_d.tsv --samples sheet.csv --target y --id-pattern '(s\d+)\.d'");
    assert_eq!(by_pattern["rows"], 12);
}

#[test]
fn repeated_symbols_are_never_swapped_in_silence() {
    let (desk, fit) = (Desk::with_fault("repeated-symbols"), "fit train.csv --samples sheet.csv --target y");
    desk.run(&format!("{fit} --out symbols.json"));
    assert!(desk.run("predict symbols.json new_resorted.csv").warns("ambiguous-feature"));
    desk.run(&format!("{fit} --feature-id ensembl --out ids.json"));
    let [sorted, resorted] =
        ["new", "new_resorted"].map(|name| desk.run(&format!("predict ids.json {name}.csv")));
    assert_eq!(sorted.stdout, resorted.stdout);
    assert!(!resorted.warns("ambiguous-feature"));
}

#[test]
fn a_person_in_plink_is_fid_and_iid() {
    let desk = Desk::with_fault("plink");
    assert_eq!(cv(&desk, "p19.raw --samples sheet.csv --target bmi")["rows"], 60);
    let alone = desk.run("cv p19.raw --target PHENOTYPE --repeats 1");
    assert!(
        !alone.warns("ungrouped-subjects") && !alone.stderr.contains("repeat an earlier id"),
        "{}",
        alone.stderr
    );
    assert_eq!(texts(&table(&desk, "p19.raw --features SEX"), "SEX")[..4], ["2", "", "", "1"]);
}

#[test]
fn the_counters_of_htseq_are_no_genes() {
    let desk = Desk::with_fault("htseq");
    let [counts, genes] = ["counts", "genes_only"].map(|name| {
        cv(&desk, &format!("{name}.tsv --samples samples.csv --target status --steps 'cpm, zscore'"))
    });
    assert_eq!((&counts["features"], &counts["scores"]), (&json!(60), &genes["scores"]));
}

#[test]
fn geo_characteristics_go_by_cell_and_by_channel() {
    let desk = Desk::with_fault("geo");
    let statuses = table(&desk, "free_text_series_matrix.txt --features status");
    assert_eq!(texts(&statuses, "status"), ["control", "case"].repeat(3));
    let ages = table(&desk, "two_channel_series_matrix.txt --features age");
    assert_eq!(texts(&ages, "age"), ["60", "61", "62", "63", "64", ""]);
}

#[test]
fn na_in_a_target_is_missing() {
    let desk = Desk::with_fault("na-class");
    let output = desk.run("cv data.csv --target y --repeats 1 --json");
    let summary = output.json();
    assert_eq!(
        (classes(&summary).len(), &summary["rows"], &summary["left_out"]["missing_target"]),
        (2, &json!(34), &json!(6))
    );
    assert!(output.warns("missing-target"));
    assert!(classes(&cv(&desk, "data.csv --target y --categorical y")).contains(&("NA", 6)));
}

#[test]
fn the_markers_of_cbioportal_are_no_classes() {
    let summary = cv(
        &Desk::with_fault("cbioportal"),
        "data_mrna.txt --samples data_clinical_patient.txt --target ER_STATUS",
    );
    assert_eq!(classes(&summary), [("Negative", 24), ("Positive", 24)]);
}

#[test]
fn a_marker_is_found_in_float32() {
    let desk = Desk::with_fault("float32");
    for file in ["t.parquet", "t.csv"] {
        assert_eq!(
            texts(&table(&desk, &format!("{file} --na=-999.9")), "t"),
            ["12.5", "", "14", "", "13", "15"]
        );
    }
}

#[test]
fn merged_cells_are_filled_and_two_header_rows_are_one() {
    let desk = Desk::with_fault("merged-cells");
    let [merged, unmerged] =
        ["merged", "unmerged"].map(|name| cv(&desk, &format!("{name}.xlsx --target y --group subject")));
    assert_eq!(merged, unmerged);
    let rows = table(&desk, "multihdr.xlsx");
    assert_eq!(texts(&rows, "id"), ["s0", "s1", "s2", "s3", "s4"]);
    assert_eq!(
        ["base_il6", "base_crp", "week4_il6", "week4_crp"].map(|name| numbers(&rows, name)[0]),
        [0.5, 1.5, 2.5, 3.5]
    );
}

#[test]
fn a_pandas_index_is_the_id() {
    let desk = Desk::with_fault("pandas-index");
    let [indexed, plain] =
        ["named_index", "plain"].map(|name| cv(&desk, &format!("{name}.parquet --target y")));
    assert_eq!((&indexed["features"], &indexed["scores"]), (&json!(5), &plain["scores"]));
}

#[test]
fn a_parquet_type_is_read_or_named() {
    let desk = Desk::with_fault("parquet-types");
    assert_eq!(texts(&table(&desk, "duck.parquet"), "id")[0], "895a31da-0b69-4ffb-9494-875238953aa1");
    assert!(desk.run("inspect duck.parquet").stderr.contains("`iv` (intervals)"));
    desk.refuses("inspect pl128.parquet", &["`i128`", "128-bit integers"]);
}

#[test]
fn merged_labels_are_named_as_the_cause() {
    Desk::with_fault("genotypes")
        .refuses("cv data.csv --target y", &["`AA`, `Aa`, `aa` were merged", "--categorical y"]);
}

#[test]
fn arff_is_refused_by_name() {
    Desk::with_fault("arff").refuses("cv data.arff --target class", &["ARFF"]);
}

#[test]
fn a_run_with_conditions_counts_its_rows_and_verifies() {
    let desk = Desk::with_fault("na-class");
    let study = "--target y --where 'id!=s000,s039' --repeats 1";
    let screen = desk.run(&format!("cv data.csv {study} --out run")).stdout;
    assert!(screen.contains("33 rows, 4 features; left out 2 by a condition, 5 with no target"), "{screen}");
    desk.run("verify run");
    // The run of a stream keeps a copy of the rows that are left.
    let mut piped = desk.command(&format!("cv - {study} --out copied"));
    assert!(
        piped.stdin(std::fs::File::open(desk.path("data.csv")).unwrap()).output().unwrap().status.success()
    );
    desk.run("verify copied");
    assert_eq!(desk.read("run/predictions.csv"), desk.read("copied/predictions.csv"));
}
