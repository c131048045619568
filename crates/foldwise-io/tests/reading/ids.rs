//! Ids as instruments and tools write them, and joins that have two answers.

use foldwise_io::read::Options;

use crate::harness::*;

/// Joins three samples, whose one feature is 1, 2 and 3, to a sheet that lists them in another order.
fn joined(
    header: [&str; 3],
    sheet: [&str; 3],
    options: Options,
) -> foldwise::Result<foldwise_io::read::Data> {
    let content = format!("gene\t{}\nG\t1\t2\t3\n", header.join("\t"));
    let [first, second, third] = sheet;
    attempt_joined(content, &format!("sample,class\n{third},c\n{first},a\n{second},b\n"), options)
}

#[test]
fn a_unique_pairing_is_made_and_explained() {
    let short = ["s1", "s2", "s10"];
    for (header, sheet, how) in [
        (["/r/s1.RAW", "/r/s2.mzML", "s10.d"], short, "by file name"),
        (["s1.CEL.gz", "s2.fastq.gz", "s10.fq.gz"], short, "by file name"),
        (["iBAQ s1", "iBAQ s2", "iBAQ s10"], short, "without `iBAQ `"),
        (["run7/s1_R1.fq", "run7/s2_R1.fq", "run7/s10_R1.fq"], short, "without `run7/` and `_R1.fq`"),
        (["AREA S1", "AREA S2", "AREA S10"], short, "without `AREA `"),
        (short, ["Sample_s1", "Sample_s2", "Sample_s10"], "without `Sample_`"),
        (["X007", "X010", "X200"], ["7.0", "10.0", "200.0"], "as whole numbers"),
        (["mouse_07", "mouse_10", "mouse_02"], ["7", "10", "2"], "without `mouse_`"),
        (
            ["TCGA.AA.0001.01A", "TCGA.AA.0002.01B", "TCGA.AB.0001.06A"],
            ["TCGA-AA-0001-01", "TCGA-AA-0002-01", "TCGA-AB-0001-06"],
            "first 15 characters",
        ),
    ] {
        let data = joined(header, sheet, by_class()).unwrap();
        assert_eq!((classes(&data), &data.warnings[..]), (vec!["a", "b", "c"], &[][..]), "{header:?}");
        assert_notes(&data, how);
        assert!(joined(header, sheet, as_format_1(by_class())).is_err(), "{header:?}");
    }
}

#[test]
fn a_part_of_a_word_and_a_row_number_are_no_ids() {
    assert_refused(
        joined(["S1", "S2", "S3"], ["1", "2", "3"], by_class()),
        &["holds its sample ids", "`id-pattern`"],
    );
    let sheet = ",mouse,class\n1,m7,a\n2,m8,b\n3,m9,a\n";
    assert_refused(
        attempt_joined("gene,run_1,run_2,run_3\nG,1,2,3\n", sheet, by_class()),
        &["holds its sample ids"],
    );
}

#[test]
fn row_numbers_do_not_win_by_matching_one_more_sample() {
    let content = "gene,1,2,3,4\nG,10,20,30,40\n";
    let sheet = ",animal,class\n1,3,c\n2,1,a\n3,2,b\n4,9,d\n";
    assert_refused(
        attempt_joined(content, sheet, by_class()),
        &["first column", "`animal`", "disagree", "`id`"],
    );
    let data = attempt_joined(content, sheet, Options { id: some("animal"), ..by_class() }).unwrap();
    assert_eq!((classes(&data), data.left_out.unmatched), (vec!["a", "b", "c"], 1));
}

#[test]
fn names_beat_row_numbers_and_columns_that_agree_are_no_dispute() {
    let data = attempt_joined(",name,G\n1,a,1\n2,b,2\n", ",name,class\n1,b,n\n2,a,y\n", by_class()).unwrap();
    assert_eq!(classes(&data), ["y", "n"]);
    let data =
        attempt_joined("gene,a,b\nG,1,2\n", "name,file,class\nb,b.bam,n\na,a.bam,y\n", by_class()).unwrap();
    assert_eq!(classes(&data), ["y", "n"]);
    let data =
        attempt_joined("id,G\n1,1\n2,2\n3,3\n", "id,visit,class\n3,1,c\n2,1,b\n1,2,a\n", by_class()).unwrap();
    assert_eq!(classes(&data), ["a", "b", "c"]);
}

#[test]
fn two_prefixes_need_a_pattern() {
    let content = "protein,Intensity a,Intensity b,LFQ intensity a,LFQ intensity b\nP,1,2,3,4\n";
    let sheet = "id,class\nb,n\na,y\n";
    assert_refused(
        attempt_joined(content, sheet, by_class()),
        &["`Intensity `", "`LFQ intensity `", "`id-pattern`"],
    );
    let data =
        attempt_joined(content, sheet, Options { id_pattern: some("^LFQ intensity (.*)"), ..by_class() })
            .unwrap();
    assert_eq!(
        (csv(&data).as_str(), classes(&data)),
        ("id,P\nLFQ intensity a,3\nLFQ intensity b,4\n", vec!["y", "n"])
    );
}

#[test]
fn samples_share_a_row_only_under_a_pattern() {
    let content = "gene,TCGA-AA-0001-01A,TCGA-AA-0001-11A,TCGA-AA-0002-01A\nG,1,2,3\n";
    let sheet = "patient,class\nTCGA-AA-0002,n\nTCGA-AA-0001,y\n";
    assert_refused(
        attempt_joined(content, sheet, by_class()),
        &["`TCGA-AA-0001-11A` both match", "^(.{12})"],
    );
    let options = Options { id_pattern: some("^(.{12})"), group: some("patient"), ..by_class() };
    let data = attempt_joined(content, sheet, options.clone()).unwrap();
    assert_eq!((classes(&data), ids(&data)[1].as_str()), (vec!["y", "y", "n"], "TCGA-AA-0001-11A"));
    assert_eq!(data.groups.unwrap(), ["TCGA-AA-0001", "TCGA-AA-0001", "TCGA-AA-0002"]);
    assert_refused(attempt(content, &options), &["`id-pattern`", "no sample sheet"]);
    assert_refused(
        attempt_joined(content, sheet, Options { id_pattern: some("("), ..options }),
        &["not a valid pattern"],
    );
}

#[test]
fn an_id_may_repeat_in_rows_that_the_join_leaves_out() {
    let data = attempt_joined(
        "id,G\nblank,0\na,1\nblank,0\nb,2\n",
        "id,class\nempty,\nempty,\nb,n\na,y\n",
        by_class(),
    )
    .unwrap();
    assert_eq!((csv(&data).as_str(), data.left_out.unmatched), ("id,G\na,1\nb,2\n", 2));
}

#[test]
fn a_person_is_a_family_and_an_individual() {
    let content = "FID IID PAT MAT SEX PHENOTYPE rs1\nA 1 0 0 1 1 0\nA 2 0 0 2 1 1\nB 1 0 0 1 2 2\n";
    let data = attempt_joined(content, "#FID\tIID\tclass\nB\t1\tc\nA\t2\tb\nA\t1\ta\n", by_class()).unwrap();
    assert_eq!((csv(&data).as_str(), classes(&data)), ("id,rs1\nA_1,0\nA_2,1\nB_1,2\n", vec!["a", "b", "c"]));
    assert_eq!(ids(&attempt(content, &as_format_1(plain())).unwrap()), ["1", "2", "1"]);
}
