//! Reading dates, and making features of them.

use crate::harness::{Desk, root};

const PARTS: &str = "dates(parts=[year, month, day, weekday, hour, days])";

#[test]
fn new_dates_are_read_in_the_order_that_training_showed() {
    let desk = Desk::new();
    desk.write("t.csv", "x,day\n1,31/12/1969 23:00\n2,29/02/2024\n3,\n")
        .write("new.csv", "x,day\n1,03/04/2020\n");
    assert!(
        desk.run(&format!("fit t.csv --steps '{PARTS}' --out m.json")).stderr.contains("with the day first")
    );
    assert_eq!(
        desk.run("transform m.json t.csv").stdout,
        "id,x,day_year,day_month,day_day,day_weekday,day_hour,day_days\n\
         1,1,1969,12,31,2,23,-1\n2,2,2024,2,29,3,0,19782\n3,3,,,,,,\n"
    );
    assert_eq!(desk.run("transform m.json new.csv").numbers("day_month"), [4.0]);
    assert_eq!(desk.run("transform m.json new.csv --date-order mdy").numbers("day_month"), [3.0]);
    desk.write("other.csv", "x,day\n1,12/31/2020\n");
    desk.refuses("transform m.json other.csv", &["`12/31/2020` is not a date", "--date-order"]);
}

#[test]
fn an_ambiguous_or_impossible_date_is_refused() {
    let desk = Desk::new();
    desk.write("ambiguous.csv", "x,day\n1,01/02/2020\n2,03/04/2020\n");
    desk.refuses(
        "fit ambiguous.csv --steps dates --out m.json",
        &["line 2", "`01/02/2020` is ambiguous", "--date-order dmy"],
    );
    desk.write("impossible.csv", "x,day\n1,2021-02-27\n2,2021-02-28\n3,2021-02-29\n");
    desk.refuses("fit impossible.csv --steps dates --out m.json", &["line 4", "`2021-02-29` is not a date"]);
    desk.refuses("fit impossible.csv --steps 'dates(on=[x])' --out m.json", &["`1` is not a date"]);
    desk.refuses("fit impossible.csv --steps 'dates(parts=[moon])' --out m.json", &["some of `year`"]);
}

#[test]
fn the_column_of_the_folds_is_a_feature_only_if_dates_names_it() {
    let desk = Desk::new();
    let line =
        |row: usize| format!("2020-{:02}-{:02},{},{}\n", row / 28 + 1, row % 28 + 1, row * row % 11, row % 7);
    desk.write("t.csv", format!("day,x,y\n{}", (0..90).map(line).collect::<String>()));
    let study = "t.csv --target y --time day --model tree";
    assert_eq!(desk.run(&format!("cv {study} --steps dates --json")).json()["features"], 1);
    assert_eq!(desk.run(&format!("inspect {study} --json")).json()["steps"], "dates(on=[\"day\"])");

    // A copy of the table holds the dates too.
    let mut piped = desk.command("cv - --target y --time day --model tree --steps dates(on=[day]) --out run");
    assert!(piped.stdin(std::fs::File::open(desk.path("t.csv")).unwrap()).output().unwrap().status.success());
    desk.run("verify run");
    assert!(desk.run("params run").stdout.contains("day_weekday"));
}

#[test]
fn a_note_says_when_dates_or_hundreds_of_levels_go_to_onehot() {
    let desk = Desk::new();
    let line = |row: usize| format!("{},2020-01-{:02},c{},{}\n", row % 5, row % 28 + 1, row % 250, row % 3);
    desk.write("t.csv", format!("x,day,code,y\n{}", (0..500).map(line).collect::<String>()));
    let notes = |steps: &str| {
        desk.run(&format!("fit t.csv --target y --model tree {steps} --out m.json --force")).stderr
    };
    let usual = notes("");
    assert!(usual.contains("28 dates in `day`") && usual.contains("250 levels in `code`"), "{usual}");
    assert!(!notes("--steps 'dates, targetencode(on=[code]), onehot'").contains("onehot makes"));
}

#[test]
fn a_saved_model_of_dates_gives_what_it_did() {
    let folder = root().join("tests/formats/2");
    let output = Desk::new().run(&format!("transform '{0}/dates.json' '{0}/days.csv'", folder.display()));
    assert_eq!(output.stdout, std::fs::read_to_string(folder.join("dates.csv")).unwrap());
}

#[test]
fn serial_numbers_are_not_taken_for_dates_in_silence() {
    let desk = Desk::new();
    desk.write("t.csv", "seen,y\n43831,1\n43839,2\n43850,4\n");
    let output = desk.run("fit t.csv --target y --steps dates --model linear --out m.json");
    assert!(output.stderr.contains("`dates` does nothing"), "{}", output.stderr);
}

#[test]
fn a_column_may_have_no_date_at_all() {
    let desk = Desk::new();
    desk.write("t.csv", "id,born\na,2001-01-01\nb,2005-01-01\n").write("new.csv", "id,born\nq,\n");
    desk.run("fit t.csv --steps 'dates(parts=[year]), impute' --out m.json");
    assert_eq!(desk.run("transform m.json new.csv").numbers("born_year"), [2003.0]);
}

#[test]
fn only_the_columns_that_the_step_takes_are_read_as_dates() {
    let desk = Desk::new();
    desk.write("t.csv", "id,born,visit\na,2001-01-01,2020-03-04\nb,2005-01-01,2021-05-06\n")
        .write("b.csv", "id,seen\na,2010-01-01\nb,2011-01-01\n");
    for (on, read, row) in [
        ("[!visit]", "`born`, `b:seen`", "a,2001,2020-03-04,2010"),
        ("[@b]", "`b:seen`", "a,2001-01-01,2020-03-04,2010"),
        ("[@data, !born]", "`visit`", "a,2001-01-01,2020,2010-01-01"),
    ] {
        let steps = format!("dates(on={on}, parts=[year])");
        let notes =
            desk.run(&format!("fit t.csv --block b=b.csv --steps '{steps}' --out m.json --force")).stderr;
        assert!(notes.contains(&format!("read {read} as dates")), "{notes}");
        assert_eq!(desk.run("transform m.json t.csv --block b=b.csv").stdout.lines().nth(1), Some(row));
    }
}

#[test]
fn dates_in_the_first_column_are_no_ids_if_the_step_takes_them() {
    let desk = Desk::new();
    desk.write("t.csv", "day,x\n2020-03-04,1\n2020-03-05,2\n");
    for (steps, output) in [
        ("dates(parts=[day])", "id,day_day,x\n1,4,1\n2,5,2\n"),
        ("none", "id,x\n2020-03-04,1\n2020-03-05,2\n"),
    ] {
        desk.run(&format!("fit t.csv --steps '{steps}' --out m.json --force"));
        assert_eq!(desk.run("transform m.json t.csv").stdout, output);
    }
}

#[test]
fn compact_dates_are_read_and_a_marker_covers_every_spelling() {
    let desk = Desk::new();
    desk.write("t.csv", "id,born\na,20220425\nb,25APR2022\nc,NaT\nd,1900-01-01 00:00\n");
    desk.run("fit t.csv --na 1900-01-01 --steps 'dates(on=[born], parts=[days])' --out m.json");
    assert_eq!(desk.run("transform m.json t.csv").stdout, "id,born_days\na,19107\nb,19107\nc,\nd,\n");
    desk.write("codes.csv", "id,code\na,20220425\nb,20220426\n");
    let output = desk.run("fit codes.csv --categorical code --steps dates --out codes.json");
    assert!(output.stderr.contains("`dates` does nothing"), "{}", output.stderr);
}
