//! `ungrouped-subjects`: the ids that it finds, the columns that it leaves alone, and its advice.

use crate::checks::noise;
use crate::harness::{Desk, Output};

const CODE: &str = "ungrouped-subjects";
const CV: &str = "cv t.csv --target y --repeats 1 --model knn";

/// The name of some columns, and their cells in each row.
type Columns = (&'static str, fn(usize) -> String);

/// A table of 90 rows, in which each three in a row share their class and this share of their features.
fn table((names, cells): Columns, shared: f64) -> Desk {
    let feature = |row: usize, column: usize| {
        format!(",{:.4}", shared * noise(row / 3 + 500, column) + (1.0 - shared) * noise(row, column))
    };
    let line = |row: usize| {
        let class = if shared > 0.0 { row / 3 % 2 } else { usize::from(noise(row, 9) < 0.5) };
        format!("{},{class}{}\n", cells(row), (0..6).map(|column| feature(row, column)).collect::<String>())
    };
    let desk = Desk::new();
    desk.write("t.csv", format!("{names},y,g0,g1,g2,g3,g4,g5\n") + &(0..90).map(line).collect::<String>());
    desk
}

/// Runs `line` as the warning in its `output` says to, and returns the number of groups that this gives.
#[track_caller]
pub fn follow_advice(desk: &Desk, line: &str, output: &Output) -> u64 {
    let message = output.warning(CODE);
    let (before, advice) = message.split_once(" give ").unwrap();
    let options = advice.split(". That leaves out").next().unwrap().trim_end_matches('.');
    let unwanted = before.split_once("leave out ").map_or("", |(_, flags)| flags);
    let mut words: Vec<&str> = line.split(' ').collect();
    for flag in unwanted.split([',', ' ']).chain(options.split(' ')).filter(|word| word.starts_with("--")) {
        if let Some(at) = words.iter().position(|word| *word == flag) {
            words.drain(at..at + 2);
        }
    }
    let followed = desk.run(&format!("{} {options} --json", words.join(" ")));
    assert!(!followed.warns(CODE), "{}", followed.stderr);
    followed.json()["design"]["groups"].as_u64().unwrap()
}

#[test]
fn a_redcap_record_is_a_subject_whether_or_not_it_is_a_feature() {
    let desk = Desk::with_fault("record-id");
    for options in ["", " --features 'g*'", " --drop record_id", " --chunk-rows 16", " --id record_id"] {
        let line = format!("cv data.csv --target y --repeats 1{options}");
        let output = desk.run(&line);
        assert!(output.warning(CODE).contains("`record_id`, the 90 rows come from 30 subjects"), "{line}");
        assert_eq!(follow_advice(&desk, &line, &output), 30);
    }
}

#[test]
fn a_column_that_is_mostly_missing_is_no_subject() {
    let line = "cv data.csv --samples sheet.csv --target y --model centroid";
    let output = Desk::with_fault("sparse-column").run(line);
    assert!(!output.stderr.contains("warning"), "{}", output.stderr);
}

#[test]
fn a_column_that_is_named_like_a_subject_needs_no_likeness() {
    let exports: [Columns; 10] = [
        ("eid,instance", |row| format!("{},{}", 1_000_017 + row / 3 * 131, row % 3)),
        ("SUBJID,USUBJID", |row| format!("{},ABC-{}-{}", row / 3 % 10, row / 30, row / 3 % 10)),
        ("SEQN", |row| (73_557 + row % 30).to_string()),
        ("Participant ID", |row| (row / 3).to_string()),
        ("patient_nbr", |row| (row / 3 * 8_222_157).to_string()),
        ("bcr_patient_barcode", |row| format!("TCGA-A{}-{:04}", row / 30, row / 3)),
        ("study_id", |row| (row / 3).to_string()),
        ("-donor", |row| format!("D{}", row / 3)),
        ("sample", |row| format!("TCGA-A{}-{:04}-{:02}A", row / 30, row / 3, row % 3)),
        ("sample,Individual", |row| format!("s{row},03-{}{}", row / 3, ["A", "B", "C"][row % 3])),
    ];
    for columns in exports {
        let desk = table(columns, 0.0);
        assert_eq!(follow_advice(&desk, CV, &desk.run(CV)), 30, "{}", columns.0);
    }
}

#[test]
fn ids_under_any_name_are_found_by_their_rows_likeness() {
    let exports: [Columns; 5] = [
        ("nummer", |row| (4_000 + row / 3 * 7).to_string()),
        ("kit", |row| format!("BB{:05}", row / 3 * 13)),
        ("hadm_id", |row| (row / 3 * 7_919 % 1_000).to_string()),
        ("tube", |row| format!("lab {} t{}", row / 3, row % 3)),
        ("tube", |row| format!("P{}v{}", row / 3, row % 3)),
    ];
    for columns in exports {
        let desk = table(columns, 0.8);
        for line in [CV.to_owned(), format!("{CV} --features 'g*'")] {
            assert_eq!(follow_advice(&desk, &line, &desk.run(&line)), 30, "{}", columns.1(0));
        }
        assert!(!table(columns, 0.0).run(CV).warns(CODE), "{}", columns.1(0));
    }
}

#[test]
fn ties_and_categories_are_no_subjects_though_their_rows_are_alike() {
    /// The part of the first feature that three rows share, which a measurement can follow.
    fn level(row: usize) -> f64 {
        noise(row / 3 + 500, 0) + 0.1 * noise(row, 20)
    }
    let look_alikes: [Columns; 8] = [
        ("tau", |row| format!("{:.0}", 40.0 * level(row))),
        ("crp", |row| if level(row) < 0.3 { "<0.3".into() } else { format!("{:.2}", level(row)) }),
        ("os_months", |row| (row / 3).to_string()),
        ("billed", |row| format!("${:.0}0", 30.0 * level(row))),
        ("title", |row| format!("Officer {}", "I".repeat((30.0 * level(row).powi(3)) as usize + 1))),
        ("seen", |row| format!("2021-03-{:02}", row / 3 + 1)),
        ("sample", |row| format!("TCGA-A{}-{row:04}-01", row / 3)),
        ("donor", |row| ["living", "deceased", "unknown"][row / 3 % 3].into()),
    ];
    for columns in look_alikes {
        let output = table(columns, 0.8).run(CV);
        assert!(!output.warns(CODE), "{}", output.stderr);
    }
}

#[test]
fn a_subject_number_that_starts_again_at_each_site_yields_to_the_unique_one() {
    let desk = table(("USUBJID,SUBJID", |row| format!("ABC-{}-{},{}", row / 30, row % 30, row % 30)), 0.0);
    for line in ["cv t.csv --target y --repeats 1", "cv t.csv --target y --chunk-rows 32"] {
        assert!(!desk.run(line).warns(CODE), "{line}");
    }
}

#[test]
fn the_advice_runs_under_any_design() {
    let desk = table(("patient,visit", |row| format!("{},{}", row / 3, row % 3)), 0.8);
    for design in [
        "--folds 40",
        "--folds loo",
        "--fold-column visit",
        "--holdout visit=2",
        "--time visit --folds 2",
        "--time visit --gap 1 --holdout visit=2",
        "--categorical patient",
    ] {
        let line = format!("{CV} {design}");
        assert_eq!(follow_advice(&desk, &line, &desk.run(&line)), 30, "{design}");
    }
}

#[test]
fn the_advice_allows_for_few_subjects_and_for_rows_with_none() {
    let cases: [(Columns, u64); 3] = [
        (("mouse", |row| format!("m{}", row / 30)), 3),
        (("patient", |row| if row < 6 { String::new() } else { format!("p{}", row / 3) }), 28),
        (("patient", |row| if row < 6 { "NA".into() } else { (row / 3).to_string() }), 28),
    ];
    for (columns, groups) in cases {
        let desk = table(columns, 0.0);
        assert_eq!(follow_advice(&desk, CV, &desk.run(CV)), groups, "{}", columns.1(0));
    }
}

#[test]
fn no_command_is_advised_where_groups_would_leave_one_class_to_train_on() {
    // The class is that of `row / 3 % 2`.
    let advice = |cells| table(("patient", cells), 0.8).run(CV).warning(CODE);
    let message = advice(|row| if row / 3 % 2 == 0 { "p".into() } else { format!("p{}", row / 3) });
    assert!(message.ends_with("add subjects."), "{message}");
    let message = advice(|row| if row / 3 % 2 == 0 { String::new() } else { format!("p{}", row / 3) });
    assert!(message.ends_with("fill in the 45 rows with no `patient`, and then give --group patient."));
}

#[test]
fn an_option_in_the_advice_is_never_broken_across_lines() {
    for name in (1..30).step_by(4).map(|length| format!("{} subject id", "x".repeat(length))) {
        let desk = table(("subject", |row| (row / 3).to_string()), 0.0);
        desk.write("t.csv", desk.read("t.csv").replacen("subject", &name, 1));
        assert!(desk.run(CV).stderr.contains(&format!("--group '{name}'")), "{name}");
    }
}
