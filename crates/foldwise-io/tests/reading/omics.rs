//! The files in `tests/files/omics` hold one small study, each in its own format.

use std::fs;

use foldwise_io::read::{self, Axis, Data, Options};

use crate::harness::*;

const STUDY: &str = "id,TP53,MYC\ns-1,1,4.5\ns-2,2,\ns-3,3,6\n";
const CLASSES: [&str; 3] = ["tumor", "normal", "tumor"];

fn open(name: &str, sheet: Option<&str>, options: Options) -> Data {
    let path = |name: &str| fixture(&format!("omics/{name}"));
    read::read(&path(name), &Options { samples: sheet.map(path), ..options }, None).unwrap()
}

fn content(name: &str) -> String {
    fs::read_to_string(fixture("omics").join(name)).unwrap()
}

#[test]
fn formats_that_lay_out_their_samples_need_no_options() {
    for name in ["v12.gct", "v13.gct", "headless.gct", "data_expression.txt", "plink.raw"] {
        assert_eq!(csv(&open(name, None, plain())), STUDY, "{name}");
    }
    assert_eq!(csv(&open("series_matrix.txt", None, plain())), STUDY.replace("s-", "GSM"));
    assert_eq!(open("featurecounts.txt", None, plain()).table.id(1), "/bam/s-2.sorted.bam");
    assert_eq!(csv(&open("matrix.csv", None, Options { samples_in: Some(Axis::Columns), ..plain() })), STUDY);
}

#[test]
fn every_matrix_joins_every_sheet() {
    let matrices = [
        "v12.gct",
        "v13.gct",
        "headless.gct",
        "data_expression.txt",
        "plink.raw",
        "featurecounts.txt",
        "r_table.txt",
        "matrix.csv",
    ];
    for (name, sheet) in
        matrices.iter().flat_map(|name| ["samples.csv", "empty_series_matrix.txt"].map(|sheet| (name, sheet)))
    {
        let data = open(name, Some(sheet), by_class());
        assert_eq!((csv(&data).as_str(), classes(&data)), (STUDY, CLASSES.into()), "{name} and {sheet}");
        assert_eq!(data.warnings, []);
    }
    for name in ["v12.gct", "headless.gct", "matrix.csv"] {
        let data = open(name, Some("classes.cls"), by_class());
        assert_eq!((csv(&data).as_str(), classes(&data)), (STUDY, CLASSES.into()), "{name}");
    }
}

#[test]
fn a_formats_own_fields_act_as_the_sheet() {
    for name in ["v13.gct", "series_matrix.txt"] {
        let data = open(name, None, Options { features: vec!["*,age".to_owned()], ..by_class() });
        assert_eq!(csv(&data).replace("GSM", "s-"), "id,TP53,MYC,age\ns-1,1,4.5,61\ns-2,2,,\ns-3,3,6,47\n");
        assert_eq!(classes(&data), CLASSES);
    }
    let titled = open("series_matrix.txt", None, Options { id: some("title"), ..plain() });
    assert_eq!(titled.table.id(1), "the \"second\" one");
}

#[test]
fn what_a_spreadsheet_user_adds_to_a_tools_table_is_left_out() {
    let edited = content("data_expression.txt").replace('\n', "\tseen\n") + "Total\t\t5.5\t2\t9\t\n";
    assert_eq!(csv(&attempt(edited, &plain()).unwrap()), STUDY);
}

#[test]
fn a_formats_own_markers_are_missing() {
    assert_eq!(
        classes(&open("plink.raw", None, Options { target: some("PHENOTYPE"), ..plain() })),
        ["2", "1", ""]
    );
    assert_eq!(
        classes(&open("data_expression.txt", Some("data_clinical.txt"), by_class())),
        ["tumor", "normal", ""]
    );
}

#[test]
fn cls_labels_are_names_numbers_or_in_order() {
    let joined = |cls: &str| attempt_joined(content("v12.gct"), cls, by_class());
    for cls in [
        "tumor normal\ntumor normal tumor",
        "tumor normal\n1 2 1",
        "tumor normal\nT N T",
        "normal tumor\n1 0 1",
    ] {
        assert_eq!(classes(&joined(&format!("3 2 1\n# {cls}\n")).unwrap()), CLASSES, "{cls}");
    }
    assert_notes(&joined("3 2 1\n#normal tumor\n1 0 1").unwrap(), "whatever their order");
    assert_eq!(joined("#numeric\n#class\n0.5 2 7\n").unwrap().target.unwrap().1.values(), [0.5, 2.0, 7.0]);
    assert_refused(joined("3 2 1\n# a b\n0 1\n"), &["declares 3 samples", "2 labels"]);
    assert_refused(joined("2 2 1\n# a b\n0 1\n"), &["3 samples", "describes 2"]);
}

#[test]
fn a_file_that_is_cut_short_or_empty_is_refused() {
    let without_last_line = |name: &str| content(name).trim_end().rsplit_once('\n').unwrap().0.to_owned();
    assert_refused(attempt(without_last_line("v13.gct"), &plain()), &["declares 2 features", "are 1 and 3"]);
    assert_refused(attempt(without_last_line("series_matrix.txt"), &plain()), &["cut short"]);
    assert_refused(attempt(content("empty_series_matrix.txt"), &plain()), &["empty table", "`samples`"]);
}

#[test]
fn a_cell_of_a_matrix_is_named_by_its_place_in_the_file() {
    let header: String = (1..=10).map(|sample| format!("\ts{sample}")).collect();
    let content = format!("gene{header}\nA{0}\t1\nB{0}\t<0.1\n", "\t1".repeat(9));
    let options = Options { samples_in: Some(Axis::Columns), ..plain() };
    assert_refused(attempt(content, &options), &["line 3, column `s10`", "`<0.1`", "`categorical = \"B\"`"]);
}
