//! Keeping rows by the option `where`.

use foldwise_io::read::{self, Options};

use crate::harness::*;

const TABLE: &str = "id,kind,age,seen,smokes
a,Case,30,2020-01-05,true
b,QC,NA,2020-03-01,false
c,case,18.0,,false
d,,65,2021-01-01,true
";

fn meeting(conditions: &[&str]) -> Options {
    Options { conditions: list(conditions), ..plain() }
}

#[test]
fn each_operator_keeps_its_rows() {
    for (conditions, kept) in [
        (&["kind=case"][..], "ac"),
        (&["kind = QC, Case"], "abc"),
        (&["kind!=QC"], "acd"),
        (&["kind!=QC,"], "ac"),
        (&["age=18"], "c"),
        (&["age=NA"], "b"),
        (&["age<30"], "c"),
        (&["age<=30"], "ac"),
        (&["age>30"], "d"),
        (&["age>=30", "kind!="], "a"),
        (&["seen>=2020-02-01"], "bd"),
        (&["smokes=1"], "ad"),
    ] {
        let data = attempt(TABLE, &meeting(conditions)).unwrap();
        assert_eq!(
            (ids(&data).concat().as_str(), data.left_out.filtered),
            (kept, 4 - kept.len()),
            "{conditions:?}"
        );
    }
    let verbatim = Options { categorical: list(&["kind"]), ..meeting(&["kind=case"]) };
    assert_eq!(ids(&attempt(TABLE, &verbatim).unwrap()), ["c"]);
}

#[test]
fn a_mistake_is_named() {
    let read = |condition: &str| attempt(TABLE, &meeting(&[condition]));
    assert_refused(read("kind"), &["`where`", "is not a condition"]);
    assert_refused(read("knid=QC"), &["`where`", "`kind`?"]);
    assert_refused(read("kind=control"), &["no row meets", "no row has `control` in `kind`"]);
    assert_refused(read("kind>3"), &["line 2, column `kind`", "not a number"]);
    assert_refused(read("seen>03/04/2020"), &["`date-order`"]);
    assert_notes(&read("kind!=QA").unwrap(), "no row has `QA`");
    assert_notes(&read("kind=case").unwrap(), "read `Case`, `case` as `case`");
}

#[test]
fn it_applies_before_classes_and_types_and_keeps_row_numbers() {
    let content = "x,class\n1,y\nblank,QC\n3,n\n";
    let data = attempt(content, &Options { conditions: list(&["class!=QC"]), ..by_class() }).unwrap();
    assert_eq!((csv(&data).as_str(), classes(&data)), ("id,x\n1,1\n3,3\n", vec!["y", "n"]));
    assert_eq!(data.target.unwrap().1.classes().unwrap().names(), ["n", "y"]);
}

#[test]
fn it_settles_a_sheet_with_a_row_for_each_visit() {
    let sheet = "id,visit,class\na,2,late\na,1,y\nb,1,n\nb,2,late\nc,2,late\n";
    let options = Options { conditions: list(&["visit=1"]), ..by_class() };
    let data = attempt_joined("gene,a,b,c,d\nG,1,2,3,4\n", sheet, options).unwrap();
    assert_eq!((classes(&data), data.left_out.filtered, data.left_out.unmatched), (vec!["y", "n"], 1, 1));
}

#[test]
fn a_file_in_chunks_keeps_the_same_rows() {
    let rows: String = (1..=9_000).map(|row| format!("{row},{}\n", row % 7)).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("x,day\n{rows}")).unwrap();
    let options = Options { max_memory: 1 << 19, ..meeting(&["x>5000", "day=3"]) };
    let data = read::read_tall(file.path(), &options, Some(100)).unwrap().unwrap();
    let kept: Vec<String> = (5_001..=9_000).filter(|row| row % 7 == 3).map(|row| row.to_string()).collect();
    assert_eq!((data.left_out.filtered, ids(&data)), (9_000 - kept.len(), kept));
    let none = read::read_tall(file.path(), &Options { conditions: list(&["x<0"]), ..options }, None);
    assert_refused(none.map(Option::unwrap), &["no row meets"]);
}

#[test]
fn a_number_may_have_a_decimal_comma() {
    let content = "id;dose;site\na;0;1\nb;0,5;2\nc;5;3\nd;0,50;1\ne;2,50;1\n";
    for (condition, kept) in
        [("dose=0,5", "bd"), ("dose=2,5", "e"), ("dose=0, 5", "ac"), ("dose>0,5", "ce"), ("site=2,3", "bc")]
    {
        assert_eq!(ids(&attempt(content, &meeting(&[condition])).unwrap()).concat(), kept, "{condition}");
    }
}

#[test]
fn dates_are_read_as_a_column_and_a_day_covers_its_hours() {
    let content = "id,born\na,03/04/2020\nb,25/04/2022 12:00\nc,NaT\nd,26/04/2022\n";
    for (condition, kept) in [
        ("born>=2020-04-01", "abd"),
        ("born<=2022-04-25", "ab"),
        ("born>25/04/2022", "d"),
        ("born>2022-04-25 11:00", "bd"),
    ] {
        assert_eq!(ids(&attempt(content, &meeting(&[condition])).unwrap()).concat(), kept, "{condition}");
    }
}

#[test]
fn a_file_in_chunks_has_one_order_of_dates_and_the_notes_of_a_whole_one() {
    let line = |row: usize| {
        format!("{row},{},{}/04/2020\n", if row == 8_000 { "y" } else { "x" }, if row == 1 { 25 } else { 3 })
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("n,c,day\n{}", (1..=9_000).map(line).collect::<String>())).unwrap();
    let options = Options { max_memory: 1 << 20, ..meeting(&["c!=y,z", "day>2020-04-01"]) };
    let data = read::read_tall(file.path(), &options, Some(100)).unwrap().unwrap();
    assert_eq!(data.left_out.filtered, 1);
    assert_notes(&data, "no row has `z`");
    assert_notes(&data, "with the day first");
    assert!(data.notes.iter().all(|note| !note.to_string().contains("no row has `y`")));
}
