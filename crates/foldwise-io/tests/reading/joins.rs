//! Joining a sample sheet by id.

use std::fs;

use foldwise::Code;
use foldwise_io::read::Options;

use crate::harness::*;

#[test]
fn what_finds_no_partner_is_left_out_and_reported() {
    let sheet = "class,sample\ny,c\nn,z\nn,a\n";
    for content in ["gene,a,b,c\nG,1,2,3\n", "name,G\na,1\nb,2\nc,3\n", ",G,sample\n1,1,a\n2,2,b\n3,3,c\n"] {
        let data = attempt_joined(content, sheet, by_class()).unwrap();
        assert_eq!(
            (csv(&data).as_str(), classes(&data)),
            ("id,G\na,1\nc,3\n", vec!["n", "y"]),
            "{content:?}"
        );
        let [warning] = &data.warnings[..] else { panic!("{:?}", data.warnings) };
        assert_eq!(warning.code, Code::UnmatchedRows);
        assert!(["1 sample", "`b`", "1 row", "`z`"].iter().all(|part| warning.message.contains(part)));
    }
}

#[test]
fn ids_that_r_rewrote_are_matched_only_if_one_is_meant() {
    let content = "gene,TCGA.A1.A0SD,X123,a.b\nG,1,2,3\n";
    let data =
        attempt_joined(content, "id,class\n123,n\nTCGA-A1-A0SD,y\na-b,y\na b,n\n", by_class()).unwrap();
    assert_eq!((csv(&data).as_str(), classes(&data)), ("id,G\nTCGA-A1-A0SD,1\n123,2\n", vec!["y", "n"]));
    assert_notes(&data, "2 ids as R respells them");
    assert!(data.warnings[0].message.contains("`a.b`"));
}

#[test]
fn letter_case_matters_only_where_it_tells_ids_apart() {
    let data = attempt_joined("gene,S1,a,A\nG,1,2,3\n", "id,class\nA,n\na,y\ns1,y\n", by_class()).unwrap();
    assert_eq!(classes(&data), ["y", "y", "n"]);
    assert_notes(&data, "1 id in another letter case");
}

#[test]
fn a_repeated_id_on_either_side_is_an_error() {
    let (content, sheet) = ("gene,a,b\nG,1,2\n", "id,class\na,y\nb,n\n");
    assert_refused(
        attempt_joined(content, &format!("{sheet}a,n\n"), by_class()),
        &["line 4", "`a` is repeated"],
    );
    assert_refused(attempt_joined("gene,a,b,a\nG,1,2,3\n", sheet, by_class()), &["`a` is repeated"]);
    assert_refused(
        attempt_joined("id,G\na,1\nb,2\nb,3\n", sheet, by_class()),
        &["line 4", "`b` is repeated"],
    );
}

#[test]
fn row_numbers_in_the_sheet_do_not_match_numbered_genes() {
    let genes: String = (1..=50).map(|gene| format!("{gene},1,2\n")).collect();
    let data =
        attempt_joined(format!("entrez,a,b\n{genes}"), ",sample,class\n1,b,n\n2,a,y\n3,c,y\n", by_class())
            .unwrap();
    assert_eq!((data.table.width(), classes(&data)), (50, vec!["y", "n"]));
}

#[test]
fn id_chooses_between_columns_that_both_match() {
    let (content, sheet) = ("gene,a,b\nG,1,2\n", "twin,sample,class\nb,a,y\na,b,n\n");
    assert_refused(attempt_joined(content, sheet, by_class()), &["`twin`", "`sample`", "disagree", "`id`"]);
    assert_notes(&attempt_joined(content, sheet, as_format_1(by_class())).unwrap(), "column `twin` (`id`)");
    assert_eq!(
        classes(&attempt_joined(content, sheet, Options { id: some("sample"), ..by_class() }).unwrap()),
        ["y", "n"]
    );
    assert_refused(
        attempt_joined(content, sheet, Options { id: some("smaple"), ..by_class() }),
        &["`sample`?"],
    );
}

#[test]
fn a_sheet_of_other_samples_is_refused_with_both_spellings() {
    let result = attempt_joined("gene,a,b\nG,1,2\n", "id,class\np1,y\np2,n\n", by_class());
    assert_refused(result, &["holds its sample ids", "`a`", "`p1`", "`id`"]);
}

#[test]
fn the_sheet_has_a_dialect_of_its_own() {
    let (content, sheet) = ("gene\ta\tb\nG\t1.5\t2\n", "Samples\n\nid;dose;class\nb;0,5;n\na;1,25;y\n");
    let data = attempt_joined(content, sheet, Options { features: vec!["G,dose".to_owned()], ..by_class() })
        .unwrap();
    assert_eq!(csv(&data), "id,G,dose\na,1.5,1.25\nb,2,0.5\n");
    assert_notes(&data, "in the sheet, split the cells at each semicolon (`samples-delimiter`)");
}

#[test]
fn a_matrix_without_names_is_joined_by_position_along_the_axis_that_fits() {
    let matrix = "\u{feff}%%MatrixMarket matrix array real general\n2 3\n1\n2\n3\n4\n5\n6\n";
    let data = attempt_joined(matrix, "name,class\na,y\nb,n\nc,y\n", by_class()).unwrap();
    assert_eq!(csv(&data), "id,x1,x2\na,1,2\nb,3,4\nc,5,6\n");
    let data = attempt_joined(matrix, "age,class\n5,y\n6,n\n", by_class()).unwrap();
    assert_eq!((csv(&data).as_str(), classes(&data)), ("id,x1,x2,x3\n1,1,3,5\n2,2,4,6\n", vec!["y", "n"]));
    assert_refused(
        attempt_joined("id,G\na,1\n", &fs::read_to_string(fixture("omics/v12.gct")).unwrap(), plain()),
        &["no sample sheet"],
    );
}
