//! Each way of saving a text table gives the clean file's result, and each guess is noted.

use foldwise_io::read::{Form, Options};

use crate::harness::*;

const CLEAN: &str = "id,dose,site\na,1.5,Zürich\nb,,New York\nc,-1200,Zürich\n";

#[track_caller]
fn assert_clean(content: impl AsRef<[u8]>, note: &str) {
    let data = attempt(content, &plain()).unwrap();
    assert_eq!(csv(&data), CLEAN);
    assert_notes(&data, note);
}

#[test]
fn delimiters() {
    for (delimiter, name) in
        [(",", "comma"), ("\t", "tab"), (";", "semicolon"), ("|", "bar"), (" , ", "comma")]
    {
        assert_clean(CLEAN.replace(',', delimiter), &format!("{name} (`delimiter`)"));
    }
    assert_clean(
        "  id   dose site\n  a     1.5 Zürich \n  b      NA \"New York\"\n  c   -1200 Zürich\n",
        "space",
    );
    let colons = CLEAN.replace(',', ":");
    assert_clean(format!("sep=:\r\n{colons}"), "as the id");
    let form = Form { delimiter: ":".parse().ok(), ..Form::default() };
    assert_eq!(csv(&attempt(colons, &in_form(form)).unwrap()), CLEAN);
}

#[test]
fn a_single_column_is_not_split() {
    assert_eq!(csv(&attempt("dose\n1,5\n\n2,25\n", &plain()).unwrap()), "id,dose\n1,1.5\n2,\n3,2.25\n");
}

#[test]
fn encodings() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_clean(utf16(&marked, u16::to_le_bytes), "as the id");
    assert_clean(utf16(&marked, u16::to_be_bytes), "as the id");
    assert_clean(utf16(CLEAN, u16::to_le_bytes), "UTF-16LE (`encoding`)");
    let western: Vec<u8> = CLEAN.chars().map(|c| c as u8).collect();
    assert_clean(&western, "windows-1252 (`encoding`)");
    assert_clean(CLEAN.replacen('ü', "u\u{308}", 1), "as the id");

    let given = |name| in_form(Form { encoding: some(name), ..Form::default() });
    assert_eq!(csv(&attempt(&western, &given("latin-1")).unwrap()), CLEAN);
    assert_refused(attempt(&western, &given("utf-8")), &["line 2", "not UTF-8", "`encoding`"]);
    assert_refused(attempt(CLEAN, &given("klingon")), &["`encoding`", "`klingon`"]);
    let russian = "id,city\na,Москва и область\nb,Нижний Новгород\n";
    assert_eq!(csv(&attempt(encoding_rs::WINDOWS_1251.encode(russian).0, &plain()).unwrap()), russian);
}

#[test]
fn titles_and_comments_above_the_header() {
    for (above, line) in [
        ("Doses by site\n\n", 3),
        ("Doses,,\n,,\n", 3),
        ("Doses, by site, for March, 2020\n", 2),
        ("Exported,2020-03-04\nBy,Kim\n\n", 4),
        ("Exported,today,\nBy,Kim,\n", 3),
        (",Measured,\n", 2),
        ("\"An open quote\n", 2),
        ("# made by: a, b, c\n#\n", 3),
    ] {
        assert_clean(format!("{above}{CLEAN}"), &format!("took line {line} as the header"));
    }
    assert_clean(format!("# {CLEAN}"), "as the id");
    assert_clean(format!("{CLEAN}# the end\n"), "1 comment line");
}

#[test]
fn a_header_with_no_name_for_the_ids_is_not_passed_over() {
    for rows in ["a,NA,new\nb,1,\nc,2,\n", "a,x,new\nb,y,\nc,y,\n"] {
        for header in [",dose,note", "dose,note"] {
            let data = attempt(format!("{header}\n{rows}"), &plain()).unwrap();
            assert_eq!(csv(&data), format!("id,dose,note\n{}", rows.replace("NA", "")));
        }
    }
}

#[test]
fn the_header_row_can_be_given() {
    let at = |line| in_form(Form { header_row: Some(line), ..Form::default() });
    assert_eq!(csv(&attempt(format!("one,two,three\n\n{CLEAN}"), &at(3)).unwrap()), CLEAN);
    assert_eq!(csv(&attempt("0,1\n5,6\n", &at(0)).unwrap()), "id,x1,x2\n1,0,1\n2,5,6\n");
    let options = Options { target: some("unit"), ..plain() };
    assert_refused(
        attempt(format!("unit\n\n{CLEAN}"), &options),
        &["no column `unit`", "took line 3 as the header"],
    );
    assert_refused(attempt(CLEAN, &at(9)), &["`header-row`", "only 4 lines"]);
}

#[test]
fn a_first_line_of_numbers_is_data_unless_it_reads_as_names() {
    let headless = attempt("5.1,3.5,setosa\n4.9,3,setosa\n", &plain()).unwrap();
    assert_eq!(csv(&headless), "id,x1,x2,x3\n1,5.1,3.5,setosa\n2,4.9,3,setosa\n");
    assert_notes(&headless, "took line 1 as data");
    let years = attempt("id,2019,2020\nChad,1,2\nPeru,3,4\n", &plain()).unwrap();
    assert_eq!(csv(&years), "id,2019,2020\nChad,1,2\nPeru,3,4\n");
    assert_notes(&years, "`header-row = 0`");
}

#[test]
fn empty_rows_and_columns_and_totals() {
    assert_clean(CLEAN.replace('\n', ",,\n,,,,\n \n"), "as the id");
    assert_clean(CLEAN.replace('\n', ",\n").replacen("site,", "site", 1), "as the id");
    assert_clean(CLEAN.replacen("site", "site,,", 1), "as the id");
    assert_clean(CLEAN.lines().map(|line| format!(",{line}\n")).collect::<String>(), "as the id");
    assert_clean(format!("{CLEAN}Total,-1198.5,\n"), "line 5, which holds the totals");
    assert_eq!(attempt(format!("{CLEAN}Total,7,Paris\n"), &plain()).unwrap().table.rows(), 4);
}

#[test]
fn quotes() {
    let content = "id,note\na,\"two\r\nlines, \"\"quoted\"\"\"\nb,5\" disk\nc,\"Big\" Apple\n";
    let clean = "id,note\na,\"two\r\nlines, \"\"quoted\"\"\"\nb,\"5\"\" disk\"\nc,\"\"\"Big\"\" Apple\"\n";
    assert_eq!(csv(&attempt(content, &plain()).unwrap()), clean);
}

#[test]
fn a_row_of_another_width_is_never_shifted_into_place() {
    assert_refused(attempt(format!("{CLEAN}d, e,2,\n"), &plain()), &["line 5", "4 cells", "has 3"]);
    assert_refused(attempt("x,y\n1,2,3,4\n5,6,7,8\n", &plain()), &["line 2", "4 cells", "has 2"]);
    assert_refused(attempt("x,y\n1,5,a\n1,25,b\n", &plain()), &["line 2", "3 cells", "has 2"]);
}

#[test]
fn repeated_names_are_kept_apart_but_give_no_role() {
    let content = "x,y,x,,y\n1,a,2,3,a\n4,b,5,6,b\n";
    let data = attempt(content, &Options { drop: vec!["y".to_owned()], ..plain() }).unwrap();
    assert_eq!(csv(&data), "id,x,x#2,x4\n1,1,2,3\n2,4,5,6\n");
    assert_notes(&data, "repeated name");
    assert_refused(attempt(content, &Options { target: some("y"), ..plain() }), &["any of 2 columns"]);
}

#[test]
fn names_in_options_match_in_any_case_unless_two_do() {
    let content = "Dose,DOSE,Age_1,Class\n1,2,3,a\n4,5,6,b\n";
    let options = Options { target: some("class"), features: vec!["DOSE,age*".to_owned()], ..plain() };
    assert_eq!(csv(&attempt(content, &options).unwrap()), "id,DOSE,Age_1\n1,2,3\n2,5,6\n");
    assert_refused(attempt(content, &Options { target: some("dose"), ..plain() }), &["no column `dose`"]);
}

#[test]
fn labels_that_differ_in_case_or_padding_are_one_class() {
    let options = Options { target: some("y"), ..plain() };
    let content = "x,y\n1,tumor \n2,Tumor\n3,Normal\n4,Tumor\n";
    let data = attempt(content, &options).unwrap();
    assert_eq!(classes(&data), ["Tumor", "Tumor", "Normal", "Tumor"]);
    assert_notes(&data, "read `tumor ` as `Tumor`");
    assert_notes(&attempt(content.replace("tumor", "Tumor"), &options).unwrap(), "read `Tumor ` as `Tumor`");
    let verbatim = attempt(content, &Options { categorical: vec!["y".to_owned()], ..options }).unwrap();
    assert_eq!(classes(&verbatim), ["tumor", "Tumor", "Normal", "Tumor"]);
    assert_notes(&attempt(content, &plain()).unwrap(), "kept apart levels");
}
