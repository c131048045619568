//! What the first release saved reads its inputs by that release's rules. It wrote `tests/old_rules`.

use foldwise::Fitted;

use crate::harness::*;

fn saved(name: &str) -> String {
    root().join("crates/foldwise-cli/tests/old_rules").join(name).display().to_string()
}

#[test]
fn a_run_that_a_correction_would_change_verifies_and_says_so() {
    let desk = Desk::with_fault("na-class");
    let audit = desk.run(&format!("verify '{}' --data data.csv --json", saved("na-class"))).json();
    assert_eq!(audit["passed"], true);
    assert!(audit["notes"].to_string().contains("has since been corrected"), "{audit}");
}

#[test]
fn a_run_that_is_now_scored_or_tuned_otherwise_verifies_and_is_told_its_new_score() {
    for (run, fault, table) in [
        ("rare-classes", "rare-classes", "data.csv"),
        ("undefined-in-tuning", "undefined-in-tuning", "data.csv"),
        ("timed-network", "undefined-in-tuning", "data.csv"),
        ("tied-bins", "svm-unscaled", "d.csv"),
    ] {
        let audit =
            Desk::with_fault(fault).run(&format!("verify '{}' --data {table} --json", saved(run))).json();
        assert!(audit["notes"].to_string().contains("so this version gives"), "{run}: {audit}");
    }
}

/// `sites.csv` is simulated.
#[test]
fn a_linear_model_is_held_to_the_accuracy_that_its_solver_had() {
    for run in ["collinear", "separated"] {
        let line = format!("verify '{}' --data '{}' --json", saved(run), saved("sites.csv"));
        assert_eq!(Desk::new().run(&line).json()["passed"], true, "{run}");
    }
}

/// `lasso/make.py` made these.
#[test]
fn a_lasso_with_several_optima_verifies_and_says_so() {
    for (run, has_several) in
        [("inner-optima", true), ("other-choice", true), ("outer-optima", true), ("zero-intercept", false)]
    {
        let run = saved(&format!("lasso/{run}"));
        let audit = Desk::new().run(&format!("verify '{run}' --data '{run}.csv' --json")).json();
        assert_eq!(audit["notes"].to_string().contains("one of them"), has_several, "{run}: {audit}");
    }
}

#[test]
fn a_join_that_is_now_refused_verifies_too() {
    let desk = Desk::with_fault("row-numbers");
    let screen = desk
        .run(&format!("verify '{}' --data counts.csv --samples sheet.csv --json", saved("row-numbers")))
        .json();
    assert!(screen["notes"].to_string().contains("refuses the table"), "{screen}");
}

#[test]
fn a_run_that_no_correction_touches_gets_no_note() {
    let run = root().join("crates/foldwise-cli/tests/old_rules/lasso/zero-intercept");
    assert!(!Desk::new().run(&format!("verify '{}' --json", run.display())).stdout.contains("corrected"));
}

#[test]
fn a_run_whose_groups_are_now_permuted_otherwise_gets_a_note() {
    let run = root().join("tests/formats/1/run");
    let output = Desk::new().run(&format!("verify '{}' --json", run.display()));
    assert!(output.stdout.contains("also permutes the groups that have one outcome"));
}

#[test]
fn a_model_keeps_its_levels_and_its_format() {
    let desk = Desk::new();
    desk.write("new.csv", "id,dose\na,2.0\nb,1.0\n");
    let output = desk.run(&format!("transform '{}' new.csv", saved("levels.json")));
    assert_eq!(output.stdout, "id,dose=1.0,dose=2.0\na,0,1\nb,1,0\n");
    let fitted = Fitted::from_json(&std::fs::read_to_string(saved("levels.json")).unwrap()).unwrap();
    assert!(fitted.to_json().unwrap().starts_with(r#"{"format":1,"#));
}
