//! A format's own markers of a missing cell, and its rows that are no data.

use foldwise_io::read::{Axis, Options};

use crate::harness::*;

#[test]
fn a_tools_marker_in_a_target_is_missing_but_a_word_like_it_is_a_class() {
    let content = "x,class\n1,K\n2,Na\n3,#N/A\n4,?\n5,null\n";
    assert_eq!(classes(&attempt(content, &by_class()).unwrap()), ["K", "Na", "", "", "null"]);
    assert_eq!(
        classes(&attempt(content, &as_format_1(by_class())).unwrap()),
        ["K", "Na", "#N/A", "?", "null"]
    );
}

#[test]
fn a_numeric_marker_is_compared_as_a_number_in_text_too() {
    let options = Options { na: list(&["-9"]), ..by_class() };
    assert_eq!(classes(&attempt("x,class\n1,y\n2,-9.0\n3,n\n", &options).unwrap()), ["y", "", "n"]);
}

#[test]
fn gct_has_the_markers_of_cmappy() {
    let content = "#1.3\n1\t3\t0\t2\nid\ta\tb\tc\ndose\t-666.0\t1\t2\ndrug\tx\t#N/A!\ty\nG\t1\t#NA\tNone\n";
    let options = Options { features: list(&["G,dose,drug"]), ..plain() };
    assert_eq!(csv(&attempt(content, &options).unwrap()), "id,G,dose,drug\na,1,,x\nb,,1,\nc,,2,y\n");
    assert!(csv(&attempt(content, &as_format_1(options)).unwrap()).contains("a,1,-666,x"));
}

#[test]
fn cbioportal_ignores_the_case_of_its_markers() {
    let content =
        "#Patient\tClass\nPATIENT_ID\tclass\tage\na\ty\t[not available]\nb\t[Completed]\t50\nc\tn\t60\n";
    let data = attempt(content, &by_class()).unwrap();
    assert_eq!((csv(&data).as_str(), classes(&data)), ("id,age\na,\nb,50\nc,60\n", vec!["y", "", "n"]));
}

#[test]
fn the_counters_of_star_and_old_htseq_are_no_genes_unless_named() {
    let turned = Options { samples_in: Some(Axis::Columns), ..plain() };
    let content = "gene,a\nN_unmapped,90\nG,1\nno_feature,70\nambiguous,5\n";
    assert_eq!(csv(&attempt(content, &turned).unwrap()), "id,G\na,1\n");
    let named = Options { features: list(&["*,N_unmapped"]), ..turned.clone() };
    assert_eq!(csv(&attempt(content, &named).unwrap()), "id,N_unmapped,G\na,90,1\n");
    assert_eq!(attempt(content, &as_format_1(turned)).unwrap().table.width(), 4);
    assert_eq!(csv(&attempt("id,ambiguous,__no_feature\na,1,2\n", &plain()).unwrap()), "id,ambiguous\na,1\n");
}

#[test]
fn rows_of_statistics_are_left_out_and_counted() {
    let table = "id,x\nAnn,1\nBob,2\nMax,6\n";
    let data = attempt(format!("{table},\nMean,3\nSD,2.65\n"), &plain()).unwrap();
    assert_eq!((csv(&data).as_str(), data.left_out.summary, data.left_out.empty), (table, 2, 1));
    assert_eq!(attempt(format!("{table}Mean,3\n"), &as_format_1(plain())).unwrap().table.rows(), 4);
    for other in ["id,x\nAnn,1\nBob,2\nMean,6\n", "rating,x\naverage,1\ngood,3\naverage,2\n"] {
        assert_eq!(attempt(other, &plain()).unwrap().table.rows(), 3, "{other}");
    }
}

#[test]
fn each_channel_of_a_geo_series_has_its_own_fields() {
    let content = "!Sample_geo_accession\tGSM1\tGSM2
!Sample_characteristics_ch1\tage: 60\tfrozen
!Sample_characteristics_ch2\tage: 25\tage: 26
!Sample_characteristics_ch2\tclass: y\tclass: n
!series_matrix_table_begin\nID_REF\tGSM1\tGSM2\nG\t1\t2\n!series_matrix_table_end\n";
    let data = attempt(content, &Options { features: list(&["age,age:ch2"]), ..by_class() }).unwrap();
    assert_eq!(
        (csv(&data).as_str(), classes(&data)),
        ("id,age,age:ch2\nGSM1,60,25\nGSM2,,26\n", vec!["y", "n"])
    );
    let old = attempt(content, &as_format_1(Options { features: list(&["age"]), ..plain() })).unwrap();
    assert_eq!(csv(&old), "id,age\nGSM1,25\nGSM2,26\n");
}
