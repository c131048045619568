//! `leaks`. Each shortcut is compared with scikit-learn in `tests/peers/test_audits.py`.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::harness::{Desk, assert_close};
use crate::real_data::folder;

fn shortcuts(leaks: &Value) -> BTreeMap<&str, &Value> {
    leaks["shortcuts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|shortcut| (shortcut["name"].as_str().unwrap(), shortcut))
        .collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn scaling_all_five_neighbours_turns_one_in_three_into_three_in_three() {
    let study = "neighbours.csv --target class --holdout set=test --steps zscore --model 'knn(k=1)' --metric accuracy";
    let leaks = Desk::new().run(&format!("leaks {study} --json")).json();
    let leaky = shortcuts(&leaks)["cohort:zscore"];
    assert_close(
        &[&leaks["honest"], &leaky["score"], &leaky["gap"]].map(number),
        &[1.0 / 3.0, 1.0, 2.0 / 3.0],
    );
}

#[test]
fn each_shortcut_that_applies_is_listed_in_order() {
    let names = |options: &str| {
        let leaks = Desk::new()
            .run(&format!("leaks simulated_cohort.csv --features 'gene00*' --repeats 2 {options} --json"))
            .json();
        leaks["shortcuts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|each| each["name"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        names(
            "--target status --group subject --steps 'log1p, zscore, zscore|robust|none, zscore, select(k=2|4)'"
        ),
        "cohort:zscore cohort:zscore|robust|none cohort:zscore#2 cohort:select held-out-refit ungrouped tuned-on-held-out all"
    );
    assert_eq!(
        names("--target gene010 --time gene011 --steps sqrt --target-steps yeojohnson --model knn"),
        "cohort:target:yeojohnson shuffled-time all"
    );
    assert_eq!(names("--target status --steps sqrt --model knn"), "");
}

#[test]
fn a_gap_that_is_nothing_or_negative_is_called_so() {
    let screen = Desk::new().run("leaks breast_cancer.csv --target diagnosis --model knn").stdout;
    let line = |name: &str| screen.lines().find(|line| line.starts_with(name)).unwrap();
    assert!(
        line("cohort:impute").ends_with("no change") && line("cohort:zscore").ends_with("within noise"),
        "{screen}"
    );
    assert!(screen.contains("No shortcut flatters"), "{screen}");

    // A held-out fold of one class loses its class when it is centred on itself.
    let rows = (0..60).map(|row| format!("{},{},{}\n", row % 2, row % 6, 10 * (row % 2) + row / 10));
    let desk = Desk::new();
    desk.write("sorted.csv", "y,site,x\n".to_owned() + &rows.collect::<String>());
    let screen =
        desk.run("leaks sorted.csv --target y --fold-column site --model knn --metric accuracy").stdout;
    assert!(screen.contains("makes it look worse") && screen.contains("look worse too"), "{screen}");
}

#[test]
fn the_public_cohorts_show_their_known_gaps() {
    let Some(data) = folder() else { return };
    let leaks = |study: String| Desk::new().run(&format!("leaks {study} --json")).json();
    let tb = leaks(format!(
        "'{0}/counts.txt.gz' --samples '{0}/experiment-info.txt' --target status --group individual \
         --steps 'cpm, expressed, log2(offset=1), zscore, select(k=50)' --model 'logistic(penalty=1/40)'",
        data.join("tb_rnaseq").display()
    ));
    let voice = data.join("parkinsons_voice/parkinsons.data");
    let voice = leaks(format!(
        r"'{}' --target status --group-pattern (S\d+)_ --steps zscore --model knn",
        voice.display()
    ));
    // Measured with scikit-learn, on other folds.
    let scores = [
        (&tb["honest"], 0.62),
        (&shortcuts(&tb)["cohort:select"]["score"], 0.91),
        (&shortcuts(&tb)["ungrouped"]["score"], 0.84),
        (&shortcuts(&tb)["all"]["score"], 0.97),
        (&voice["honest"], 0.73),
        (&shortcuts(&voice)["ungrouped"]["score"], 0.97),
    ];
    assert!(scores.iter().all(|(ours, theirs)| (number(ours) - theirs).abs() < 0.07), "{scores:?}");
    assert!(number(&shortcuts(&tb)["cohort:zscore"]["gap"]).abs() < 0.02);
}

/// Three labs, of which each has both classes, and a number for each row.
fn labs() -> Desk {
    let line = |row: usize| {
        let class = usize::from(row.is_multiple_of(4));
        format!("{class},l{},{},{},{}\n", row % 3, row * 7 % 11 + 3 * class, row * 5 % 13, row * 37 % 72)
    };
    let desk = Desk::new();
    desk.write("t.csv", format!("y,lab,a,b,number\n{}", (0..72).map(line).collect::<String>()));
    desk
}

#[test]
fn a_column_that_differs_in_every_row_is_resampled_with_the_features() {
    let line =
        "leaks t.csv --target y --features a,b --steps 'zscore, smote' --model centroid --repeats 1 --json";
    assert!(shortcuts(&labs().run(line).json())["cohort:smote"]["score"].is_f64());
}

#[test]
fn a_shortcut_that_leaves_no_batch_to_correct_needs_no_reference_rows() {
    let study = "leaks t.csv --target y --features a,b --fold-column lab --reference-rows 4 --model centroid";
    for (steps, name) in
        [("robust(by=lab)|none", "cohort:robust|none"), ("zscore(by=lab), undersample", "cohort:undersample")]
    {
        let leaks = labs().run(&format!("{study} --steps '{steps}' --json")).json();
        let shortcuts = shortcuts(&leaks);
        assert!(shortcuts.contains_key(name), "{shortcuts:?}");
        assert!(shortcuts.values().all(|shortcut| shortcut["score"].is_f64()), "{shortcuts:?}");
    }
}

#[test]
fn explain_knows_every_shortcut() {
    let desk = labs();
    let study = "leaks t.csv --target y --features a,b --repeats 1 --folds 2 --inner-folds 2 --model centroid \
                 --steps 'zscore|robust' --metric accuracy --json";
    let mut names = std::collections::BTreeSet::new();
    for design in ["--group lab", "--time number"] {
        names.extend(
            shortcuts(&desk.run(&format!("{study} {design}")).json()).keys().map(|&name| name.to_owned()),
        );
    }
    assert_eq!(names.len(), 7, "{names:?}");
    for name in names {
        assert!(desk.run(&format!("explain {name}")).stdout.contains("(shortcut)"), "{name}");
    }
}

#[test]
fn a_page_is_asked_for_as_in_the_other_commands() {
    let desk = Desk::new();
    desk.write(
        "t.csv",
        (0..20).fold("x,y\n".to_owned(), |csv, row| csv + &format!("{},{}\n", row * 7 % 11, row % 2)),
    );
    for command in ["leaks", "inspect"] {
        desk.run(&format!("{command} t.csv --target y --repeats 1 --report {command}.html"));
        assert!(desk.read(&format!("{command}.html")).contains("<svg"), "{command}");
    }
}
