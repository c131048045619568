//! Public files in their own formats. Each test skips if they are absent.

use serde_json::Value;

use crate::harness::Desk;
use crate::real_data::folder;

/// Runs a line in which `@` stands for the folder of public data.
fn run(desk: &Desk, line: &str) -> Option<Value> {
    let folder = folder()?;
    let place = |word: &str| {
        word.strip_prefix('@').map_or(word.to_owned(), |file| format!("'{}/{file}'", folder.display()))
    };
    Some(desk.run(&(line.split(' ').map(place).collect::<Vec<_>>().join(" ") + " --json")).json())
}

#[test]
fn each_file_reads_to_its_published_shape() {
    let desk = Desk::new();
    for (line, shape) in [
        ("parkinsons_voice/parkinsons_bom.csv --target status", [195, 22]),
        ("wine_quality/winequality-red.csv --target quality", [1_599, 11]),
        ("r_write_table/counts.rpkm.gz --samples @r_write_table/mouse_exp_design.csv", [12, 38_828]),
        ("r_write_table/normalized_counts.txt.gz --samples @r_write_table/Mov10_full_meta.txt", [8, 23_368]),
        ("golub_gct/all_aml_train.noheader.gct.gz", [38, 7_129]),
        ("gct13_p100/test_p100.gct --target pert_type", [96, 96]),
        ("geo_series_matrix/GSE14520-GPL571_series_matrix.txt.gz --target Tissue", [43, 22_268]),
        ("geo_series_matrix/GSE42872_series_matrix.txt.gz --id title", [6, 33_297]),
        (
            "geo_rnaseq_empty_table/GSE60450_Lactation-GenewiseCounts.txt.gz --target immunophenotype \
             --samples @geo_rnaseq_empty_table/GSE60450_series_matrix.txt",
            [12, 27_179],
        ),
        ("featurecounts/featureCounts.txt", [6, 1_378]),
        ("cbioportal/data_expression_median.txt", [526, 6]),
        ("cbioportal/data_methylation_hm27.txt", [311, 8]),
        ("plink_raw/plink.raw", [1_267, 5]),
        ("h5ad_pbmc/10x_pbmc68k_reduced.h5ad --target bulk_labels", [700, 765]),
        ("h5ad_pbmc/10x_pbmc68k_reduced_legacy.h5ad --layer raw", [700, 765]),
        ("tenx_mtx/v3", [1_107, 507]),
        ("tenx_mtx/v1", [12, 343]),
    ] {
        let Some(report) = run(&desk, &format!("inspect @{line}")) else { return };
        assert_eq!([&report["rows"], &report["features"]], shape, "{line}");
        assert!(
            report["columns"].as_array().unwrap().iter().all(|column| column["type"] == "number"),
            "{line}"
        );
    }
}

#[test]
fn studies_run_from_their_raw_files() {
    let desk = Desk::new();
    let tb = "cv @tb_rnaseq/counts.txt.gz --samples @tb_rnaseq/experiment-info.txt --target status --group individual";
    let Some(summary) = run(&desk, &format!("{tb} --repeats 1")) else { return };
    assert_eq!([&summary["rows"], &summary["features"], &summary["design"]["groups"]], [50, 11_336, 25]);

    let breast = "cv @cbioportal/data_expression_median.txt --samples @cbioportal/data_clinical_samples.txt";
    let summary = run(&desk, &format!("{breast} --target SUBTYPE --repeats 1")).unwrap();
    assert_eq!(summary["rows"], 501);
    assert!(summary["warnings"].to_string().contains("319 rows of data_clinical_samples.txt"));
}

#[test]
fn a_model_of_golubs_training_set_scores_the_test_set() {
    let desk = Desk::new();
    let set = |name: &str| {
        format!("@golub_gct/all_aml_{name}.gct --samples @golub_gct/all_aml_{name}.cls --target class")
    };
    let Some(_) = run(&desk, &format!("fit {} --out m.json", set("train"))) else { return };
    let summary = run(&desk, &format!("predict m.json {}", set("test"))).unwrap();
    assert_eq!(summary["rows"], 35);
    assert!(summary["scores"]["accuracy"]["mean"].as_f64().unwrap() > 0.8, "{summary}");
}
