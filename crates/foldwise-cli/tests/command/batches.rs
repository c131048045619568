//! Correcting for batches, adapting to a new one, and rehearsing that in cross-validation.

use std::collections::BTreeSet;

use crate::harness::{Desk, Row, assert_close, numbers, texts};

const STUDY: &str = "simulated_cohort.csv --target status --features 'gene00*' --fold-column batch";

fn labs() -> Desk {
    let desk = Desk::new();
    desk.write("labs.csv", "id,lab,x,y\na,1,1,0\nb,1,2,1\nc,1,3,0\nd,2,10,1\ne,2,20,0\nf,2,30,1\n");
    desk.write("new.csv", "id,lab,x\ng,3,100\nh,3,200\ni,3,300\n");
    desk
}

#[test]
fn adapt_adds_a_batch_and_changes_nothing_else() {
    let desk = labs();
    desk.run("fit labs.csv --target y --steps 'zscore(by=lab)' --model 'ridge(penalty=1)' --out model.json");
    assert!(desk.run("transform model.json new.csv").warning("unseen-batch").contains("`lab=3`"));

    let adapted = desk.run("adapt model.json new.csv --out adapted.json --json").json();
    assert_eq!(adapted["batches"], serde_json::json!([{"batch": "lab=3", "rows": 3}]));
    let output = desk.run("transform adapted.json new.csv");
    assert_close(&output.numbers("x"), &[-1.0, 0.0, 1.0]);
    assert!(!output.warns("unseen-batch"));
    let [before, after] = ["model", "adapted"].map(|name| desk.run(&format!("params {name}.json")).rows());
    assert!(before.iter().all(|row| after.contains(row)));
    assert!(after.iter().filter(|row| !before.contains(row)).all(|row| row["parameter"].ends_with(":3")));
}

#[test]
fn adapt_says_why_it_has_nothing_to_learn() {
    let desk = labs();
    desk.write("one.csv", "id,lab,x\ng,3,100\n");
    desk.run("fit labs.csv --drop y --steps 'zscore(by=lab)' --out model.json");
    desk.refuses("adapt model.json one.csv --out a.json", &["too few reference rows", "lab=3"]);
    desk.refuses("adapt model.json labs.csv --out a.json", &["knows every batch"]);
    desk.refuses("adapt model.json new.csv --out model.json --force", &["model.json"]);
    desk.run("fit labs.csv --drop y --steps zscore --out plain.json");
    desk.refuses("adapt plain.json new.csv --out a.json", &["no step that corrects for batches"]);
}

#[test]
fn a_batch_of_one_row_gets_the_overall_parameters() {
    let desk = Desk::new();
    desk.write("t.csv", "id,lab,x\na,1,1\nb,1,3\nc,2,5\n");
    assert!(desk.run("fit t.csv --steps 'zscore(by=lab)' --out m.json").warns("unseen-batch"));
    let half = 0.5_f64.sqrt();
    assert_close(&desk.run("transform m.json t.csv").numbers("x"), &[-half, half, 1.0]);
}

#[test]
fn the_outcome_is_no_covariate() {
    let desk = Desk::new();
    for steps in ["combat(by=batch, keep=[status])", "zscore(by=status)", "residualize(by=status)"] {
        desk.refuses(&format!("cv {STUDY} --steps '{steps}'"), &["`status`, which is part of the outcome"]);
    }
}

#[test]
fn reference_rows_need_a_new_batch_and_rows_to_spare() {
    let desk = Desk::new();
    desk.refuses(&format!("cv {STUDY} --reference-rows 4"), &["needs a step that corrects for batches"]);
    desk.refuses(
        &format!("cv {STUDY} --steps 'zscore(by=batch)' --reference-rows 99"),
        &["leave none to score"],
    );
    let mixed = "cv simulated_cohort.csv --target status --features 'gene00*' --steps 'zscore(by=batch)' --reference-rows 4";
    desk.refuses(mixed, &["every fold trains on every batch"]);
}

/// The table with a `change` made to each of its rows.
fn rewritten(desk: &Desk, change: impl Fn(&mut Row)) {
    let mut rows = desk.rows("simulated_cohort.csv");
    rows.iter_mut().for_each(change);
    let line = |cells: Vec<&str>| cells.join(",") + "\n";
    let header = line(rows[0].keys().map(String::as_str).collect());
    let body: String = rows.iter().map(|row| line(row.values().map(String::as_str).collect())).collect();
    desk.write("simulated_cohort.csv", header + &body);
}

#[test]
fn neither_scored_rows_nor_the_references_labels_move_a_bit() {
    for steps in ["zscore(by=batch)", "robust(by=batch)", "combat(by=batch), zscore"] {
        let desk = Desk::new();
        let id = desk.read("simulated_cohort.csv").split(',').next().unwrap().to_owned();
        let study = format!(
            "cv {STUDY} --id {id} --steps '{steps}, select(k=2|4)' --reference-rows 5 --inner-folds outer"
        );
        let learned = |folder: &str| {
            desk.run(&format!("{study} --out {folder}"));
            let mut rows = desk.run(&format!("params {folder}")).rows();
            rows.retain(|row| row["fold"] == "B2");
            rows
        };
        let before = learned("before");
        let in_fold = |file: &str| -> BTreeSet<String> {
            desk.rows(file)
                .into_iter()
                .filter(|row| row["fold"] == "B2")
                .map(|row| row["id"].clone())
                .collect()
        };
        let (reference, scored) = (in_fold("before/reference.csv"), in_fold("before/predictions.csv"));
        assert!(reference.len() == 5 && reference.is_disjoint(&scored));
        assert!(texts(&before, "parameter").contains(&"reference_rows:B2"));
        desk.run("verify before");

        rewritten(&desk, |row| {
            let is_scored = scored.contains(&row[&id]);
            if row["batch"] == "B2" {
                let other = if row["status"] == "disease" { "control" } else { "disease" };
                row.insert("status".to_owned(), other.to_owned());
            }
            row.iter_mut()
                .filter(|(name, _)| is_scored && name.starts_with("gene"))
                .for_each(|(_, cell)| cell.insert(0, '1'));
        });
        assert_eq!(learned("after"), before, "{steps}");
    }
}

#[test]
fn verify_finds_a_changed_list_of_reference_rows() {
    let desk = Desk::new();
    desk.run(&format!("cv {STUDY} --steps 'zscore(by=batch)' --reference-rows 4 --group subject --out run"));
    let listed = desk.read("run/reference.csv");
    desk.write("run/reference.csv", listed.trim_end().rsplit_once('\n').unwrap().0);
    assert_eq!(desk.attempt("verify run --json").json()["findings"][0]["code"], "folds-changed");
}

/// Two labs. In the second, `flat` does not vary.
fn patients() -> Desk {
    let desk = Desk::new();
    desk.write(
        "t.csv",
        "id,lab,sex,age,g,flat,y\na,A,f,40,1,2,1\nb,A,m,52,4,3,2\nc,A,f,61,2,7,4\nd,A,m,45,8,1,3\n\
         e,B,f,70,9,5,6\nf,B,m,58,7,5,5\ng,B,f,49,14,5,8\nh,B,m,66,11,5,7\n",
    );
    desk
}

#[test]
fn combat_names_the_features_that_it_leaves_uncorrected() {
    let desk = patients();
    let fit = "fit t.csv --steps 'combat(by=lab)' --out m.json --force --features";
    assert!(
        desk.run(&format!("{fit} age,g,flat")).warning("uncorrected-feature").contains("1 feature (`flat`)")
    );
    assert!(!desk.run(&format!("{fit} age,g")).warns("uncorrected-feature"));
}

#[test]
fn a_covariate_that_an_earlier_step_removed_is_refused() {
    let desk = patients();
    for (steps, problem) in [
        (
            "residualize(by=age), combat(by=lab, keep=[age])",
            "keep= names `age`, which residualize has removed",
        ),
        ("residualize(by=lab), zscore(by=lab)", "by= names `lab`, which residualize has removed"),
        ("onehot(on=[sex]), combat(by=lab, keep=[sex])", "keep= names `sex`, which onehot has removed"),
        ("pca(k=1, on=[age, g]), residualize(by=age)", "by= names `age`, which pca has removed"),
    ] {
        desk.refuses(
            &format!("fit t.csv --steps '{steps}' --out m.json"),
            &[problem, "put this step before"],
        );
    }
    // A constant has no effect to take out.
    desk.run("fit t.csv --where lab=B --steps 'zscore(on=[flat]), residualize(by=flat)' --out m.json");
}

#[test]
fn text_that_combat_keeps_must_be_encoded_after_it() {
    let desk = patients();
    let fit = "fit t.csv --target y --out m.json --inner-folds 8";
    for model in ["ridge(penalty=1)", "ridge"] {
        desk.refuses(
            &format!("{fit} --steps 'onehot, zscore(by=lab), combat(by=lab, keep=[sex])' --model '{model}'"),
            &["`sex` holds text", "put `onehot` after combat"],
        );
    }
    desk.run(&format!("{fit} --steps 'combat(by=lab, keep=[sex]), onehot' --model 'ridge(penalty=1)'"));
}

#[test]
fn a_later_steps_covariate_does_not_choose_the_neighbours() {
    let desk = Desk::new();
    // By `x`, the nearest to d is a, and by `reads` it is c.
    desk.write("t.csv", "id,x,z,reads\na,1,10,100\nb,5,20,200\nc,9,30,900\nd,2,,901\n");
    desk.run(
        "fit t.csv --steps 'impute(strategy=knn, k=1), residualize(by=reads, adjust=false)' --out m.json",
    );
    assert_close(&desk.run("transform m.json t.csv").numbers("z"), &[10.0, 20.0, 30.0, 10.0]);
    desk.refuses(
        "fit t.csv --steps 'impute(strategy=halfmin), residualize(by=z)' --out n.json",
        &["the covariate is missing", "with the median"],
    );
}

#[test]
fn importance_does_not_follow_a_batch_effect_that_a_step_removes() {
    let importance = |steps: &str, effect: usize| {
        let line = |row: usize| {
            let [strong, weak] = [row * 7 % 11, row * 5 % 13];
            format!("{},l{},{strong},{}\n", 4 * strong + weak + row % 2, row % 3, weak + effect * (row % 3))
        };
        let desk = Desk::new();
        desk.write("t.csv", format!("y,lab,strong,weak\n{}", (0..90).map(line).collect::<String>()));
        desk.run(&format!(
            "cv t.csv --target y --steps '{steps}' --model linear --importance 3 --repeats 1 --out run"
        ));
        desk.run("verify run");
        let rows = desk.rows("run/importance.csv");
        assert_eq!(texts(&rows, "feature"), ["strong", "weak", "lab"]);
        numbers(&rows, "mean")
    };
    for steps in ["zscore(by=lab)", "residualize(by=lab), zscore"] {
        let without = importance(steps, 0);
        assert_close(&importance(steps, 100), &without);
        assert_eq!(without[2], 0.0);
    }
}

#[test]
fn importance_within_small_batches_is_warned_of() {
    let line =
        |row: usize| format!("{},l{},{},{}\n", row * 7 % 11 + row % 2, row % 10, row * 7 % 11, row / 20);
    let desk = Desk::new();
    desk.write("t.csv", format!("y,lab,x,fold\n{}", (0..100).map(line).collect::<String>()));
    let run = |steps: &str| {
        desk.run(&format!(
            "cv t.csv --target y --steps '{steps}' --model linear --importance 1 --fold-column fold"
        ))
    };
    // Each fold has 10 labs among its 20 rows, and one row of each stays in place.
    assert!(run("residualize(by=lab)").warning("understated-importance").contains("50%"));
    assert!(!run("onehot").warns("understated-importance"));
}

#[test]
fn a_covariate_must_be_filled_before_the_correction() {
    let desk = Desk::new();
    let rows = |labs: [&str; 2], age: fn(usize) -> String| {
        let line = |row: usize| {
            format!("{},{},{},{},{}\n", row % 7, labs[row % 2], age(row), row * 7 % 11, row * 5 % 13)
        };
        format!("y,lab,age,g,h\n{}", (0..20).map(line).collect::<String>())
    };
    desk.write("t.csv", rows(["A", "B"], |row| (30 + row).to_string()));
    desk.write(
        "new.csv",
        rows(["C", "C"], |row| if row == 3 { String::new() } else { (30 + row).to_string() }),
    );
    desk.run("fit t.csv --target y --steps 'impute, combat(by=lab, keep=[age])' --model linear --out m.json");
    assert!(!desk.run("adapt m.json new.csv --out n.json").warns("filled-before-correction"));
}

#[test]
fn adapting_says_if_gaps_were_filled_first_and_a_validation_says_that_it_adapted() {
    let desk = patients();
    desk.write("new.csv", "id,lab,g,y\ni,C,101,1\nj,C,,2\nk,C,104,4\nl,C,109,3\n");
    for (steps, warns) in [("impute, zscore(by=lab)", true), ("zscore(by=lab), impute", false)] {
        desk.run(&format!(
            "fit t.csv --target y --features g --steps '{steps}' --model linear --out m.json --force"
        ));
        let adapted = desk.run("adapt m.json new.csv --out n.json --force");
        assert_eq!(adapted.warns("filled-before-correction"), warns, "{steps}");
    }
    let validated = desk.run("predict n.json new.csv --target y --report v.html");
    assert!(validated.warns("scored-reference"));
    let page = desk.read("v.html");
    assert!(page.contains("lab=C from 4 reference samples") && !page.contains("applied unchanged"));

    desk.write("new.csv", "id,lab,g,y\ni,C,101,1\nj,C,102,2\nk,C,104,4\nl,C,109,3\nm,C,111,5\nn,C,112,7\n");
    desk.run("adapt m.json new.csv --where 'g<105' --out n.json --force");
    for (filter, warns) in [("", true), ("--where 'g<105'", true), ("--where 'g>105'", false)] {
        let validated = desk.run(&format!("predict n.json new.csv --target y {filter}"));
        assert_eq!(validated.warns("scored-reference"), warns, "{filter}");
    }
}
