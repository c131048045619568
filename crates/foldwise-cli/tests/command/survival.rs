//! Survival studies from end to end, and the input that they refuse.

use crate::harness::{Desk, assert_close, numbers};

const COHORT: &str = "simulated_survival.csv --target years --event died";
const QUICK: &str = "--features age,stage,gene01,gene02 --repeats 1";

/// Forty rows with these times and events, a feature, and a site that holds ten rows.
fn table(time: impl Fn(usize) -> String, event: impl Fn(usize) -> &'static str) -> String {
    let line = |row: usize| format!("r{row},{},{},{},s{}\n", time(row), event(row), row * 7 % 11, row / 10);
    format!("id,time,status,x,site\n{}", (0..40).map(line).collect::<String>())
}

fn spread(row: usize) -> String {
    (1 + row * 13 % 40).to_string()
}

fn coded(values: [&'static str; 2]) -> String {
    table(spread, |row| values[usize::from(row % 3 > 0)])
}

#[test]
fn a_study_is_saved_verified_fitted_and_applied_at_any_horizon() {
    let desk = Desk::new();
    let options = "--horizon 5 --horizon 2.5 --permutations 3 --importance 2 --out run --json";
    let summary = desk.run(&format!("cv {COHORT} {QUICK} {options}")).json();
    assert_eq!((&summary["task"], &summary["metric"]), (&"survival".into(), &"c_index".into()));
    assert_eq!((&summary["permutation"]["p"], &summary["risk_groups"]["p"]), (&0.25.into(), &0.25.into()));
    let header = "repeat,fold,id,time,event,risk,survival_5,survival_2.5\n";
    assert!(desk.read("run/predictions.csv").starts_with(header));
    for title in
        ["Number at risk", "AUC over time", "Calibration at the horizon", "Hazard ratios", "Cox regression"]
    {
        assert!(desk.read("run/report.html").contains(title), "{title}");
    }
    desk.run("verify run");

    desk.run("fit --config run/study.toml --out m.json");
    let saved = desk.run("predict m.json simulated_survival.csv");
    assert!(saved.stdout.starts_with("id,risk,survival_5,survival_2.5\n"));
    let other = desk.run("predict m.json simulated_survival.csv --horizon 2.5 --horizon 0.001");
    assert_close(&other.numbers("survival_2.5"), &saved.numbers("survival_2.5"));
    assert_close(&other.numbers("survival_0.001"), &[1.0; 240]);
    assert!(saved.numbers("risk").iter().sum::<f64>().abs() < 1e-9);
    desk.refuses("predict m.json simulated_survival.csv --horizon 60", &["past all follow-up", "--horizon"]);

    let validated =
        desk.run("predict m.json simulated_survival.csv --target years --out p.csv --json").json();
    let line = "score p.csv --samples simulated_survival.csv --target years --event died --prediction risk --horizon 5";
    let scored = desk.run(&format!("{line} --json --report scores.html")).json();
    for metric in ["c_index", "uno_c", "auc", "calibration_slope"] {
        assert_eq!(scored["scores"][metric], validated["scores"][metric], "{metric}");
    }
    assert_eq!(desk.run(&format!("{line},3 --json")).json()["scores"]["auc"], scored["scores"]["auc"]);
    assert!(scored["scores"].get("brier").is_none() && validated["scores"].get("brier").is_some());
}

#[test]
fn every_design_and_model_verifies() {
    let desk = Desk::new();
    desk.write("t.csv", coded(["0", "1"]));
    for options in [
        "--folds loo --model cox(penalty=0.1)",
        "--group site --folds 2 --model lasso(path=5) --tune-rule one-se",
        "--fold-column site --inner-folds outer --model forest(trees=5,depth=1|2) --tune-metric brier",
        "--holdout site=s0 --model baseline",
        "--time x --features site --folds 2 --model elasticnet(path=3) --tune-metric uno_c --permutations 2",
        "--weights x --model tree|cox --repeats 1 --steps onehot,select(k=1|2,by=rank) --metric integrated_brier",
    ] {
        desk.run(&format!("cv t.csv --target time --event status --horizon 15 {options} --out run --force"));
        desk.run("verify run");
    }
}

#[test]
fn verify_notices_a_changed_event_survival_or_term() {
    let desk = Desk::new();
    desk.run(&format!("cv {COHORT} {QUICK} --model cox(penalty=0.1) --horizon 5 --out run"));
    for (file, column, code) in [
        ("run/predictions.csv", 4, "predictions-differ"),
        ("run/predictions.csv", 6, "predictions-differ"),
        ("run/survival.csv", 5, "scores-differ"),
    ] {
        let original = desk.read(file);
        let line = original.lines().nth(1).unwrap();
        let mut cells: Vec<&str> = line.split(',').collect();
        cells[column] = if cells[column] == "1" { "0" } else { "1" };
        let output = desk.write(file, original.replace(line, &cells.join(","))).attempt("verify run");
        assert!(output.status == 1 && output.stdout.contains(code), "{file}: {}", output.stdout);
        desk.write(file, original);
    }
}

#[test]
fn compare_shows_what_the_genes_add() {
    let desk = Desk::new();
    desk.run(&format!("cv {COHORT} --features age,stage --horizon 5 --out clinical"));
    let both = desk
        .run(&format!("cv {COHORT} --model ridge(free=[age,stage]) --horizon 5 --out both --json"))
        .json();
    for metric in ["c_index", "brier"] {
        let compared =
            &desk.run(&format!("compare clinical both --metric {metric} --json")).json()["comparisons"][0];
        let gain = compared["difference"].as_f64().unwrap();
        assert_eq!(gain > 0.0, metric == "c_index", "{metric}");
        assert!(metric == "brier" || compared["verdict"] == "better");
        assert_close(
            &[compared["score"].as_f64().unwrap()],
            &[both["scores"][metric]["mean"].as_f64().unwrap()],
        );
    }
    desk.run(&format!("cv {COHORT} --features age --horizon 3 --out early"));
    desk.refuses("compare clinical early --metric brier", &["different horizons"]);
}

#[test]
fn leaks_shows_what_selecting_on_all_rows_would_report() {
    let desk = Desk::new();
    let noise = "--features gene1*,gene2*,gene3* --steps zscore,select(k=3) --repeats 2 --json";
    let leaks = desk.run(&format!("leaks {COHORT} {noise}")).json();
    let shortcut =
        |name: &str| leaks["shortcuts"].as_array().unwrap().iter().find(|each| each["name"] == name).unwrap();
    assert_eq!(shortcut("cohort:select")["effect"], "flatters");
    assert!(shortcut("tuned-on-held-out")["score"].is_number());
}

#[test]
fn prepared_tables_and_inspect_keep_the_event_out_of_the_features() {
    let desk = Desk::new();
    desk.write("t.csv", coded(["0:LIVING", "1:DECEASED"]));
    desk.run("prepare t.csv --target time,status --drop site --repeats 1 --out folds");
    assert!(desk.read("folds/repeat-1/fold-1/training.csv").starts_with("id,time,status,x\n"));
    for fold in 1..=5 {
        let events: f64 =
            numbers(&desk.rows(&format!("folds/repeat-1/fold-{fold}/held-out.csv")), "status").iter().sum();
        assert!(events == 5.0 || events == 6.0, "26 events are not spread evenly");
    }
    let inspected = desk.run("inspect t.csv --target time --event status --json").json();
    assert_eq!((&inspected["features"], &inspected["event"]), (&2.into(), &"status".into()));
}

#[test]
fn every_usual_coding_of_the_event_gives_one_result() {
    let desk = Desk::new();
    let run = |values: [&'static str; 2], roles: &str| {
        desk.write("t.csv", coded(values)).run(&format!("cv t.csv {roles} --repeats 1 --json")).stdout
    };
    let plain = run(["0", "1"], "--target time --event status");
    for (values, roles) in [
        (["0.0", "1.0"], "--target time,status"),
        (["FALSE", "TRUE"], "--target Surv(time,status)"),
        (["No", "Yes"], "--target time --event status"),
        (["0:LIVING", "1:DECEASED"], "--target time --event status"),
        (["0:LIVING", "1:DECEASED"], "--target time --event status=1:DECEASED"),
        (["1", "2"], "--target time --event status=2"),
        (["1", "0"], "--target time,status=0"),
        (["Alive", "Dead"], "--target time --event status=dead"),
    ] {
        assert_eq!(run(values, roles), plain, "{values:?}");
    }
}

#[test]
fn an_event_column_that_could_be_misread_is_refused_or_warned_of() {
    let desk = Desk::new();
    let line = "cv t.csv --target time --event status";
    desk.write("t.csv", coded(["1", "2"])).refuses(line, &["`status`", "--event 'status=2'"]);
    desk.write("t.csv", coded(["Alive", "Dead"])).refuses(line, &["--event 'status=Dead'"]);
    desk.refuses(&format!("{line}=Died"), &["no row has the event `Died`", "`Alive`, `Dead`"]);
    desk.write("t.csv", coded(["0", "0"])).refuses(line, &["no row has the event"]);
    desk.write("t.csv", coded(["0", "1"]).replace("status", "censored"));
    desk.refuses(
        "cv t.csv --target time --event censored",
        &["--event 'censored=0'", "--event 'censored=1'"],
    );

    desk.write("t.csv", table(spread, |row| ["0", "1", "2"][row % 3])).refuses(line, &["`0`, `1`, `2`"]);
    assert!(
        desk.run(&format!("{line}=2")).warning("competing-events").contains("`0`, `1` all count as censored")
    );
    let output = desk.write("t.csv", table(spread, |row| ["0", "1", "1", "NA"][row % 4])).run(line);
    assert!(output.warning("missing-target").contains("10 rows"));
}

#[test]
fn times_and_designs_that_cannot_serve_are_named() {
    let desk = Desk::new();
    let line = "cv t.csv --target time --event status";
    let negative = table(|row| if row == 4 { "-2".into() } else { spread(row) }, |_| "1");
    desk.write("t.csv", negative).refuses(line, &["the time -2 is negative", "`time`", "6"]);
    desk.write("t.csv", table(|row| format!("2020-01-{:02}", 1 + row % 28), |_| "1"))
        .refuses(line, &["length of follow-up"]);

    desk.write("t.csv", table(spread, |row| if row < 10 { "1" } else { "0" }));
    desk.refuses(&format!("{line} --fold-column site"), &["the training rows hold no event", "s0"]);
    desk.write("t.csv", table(spread, |row| if row < 30 { "1" } else { "0" }));
    let warning = desk.run(&format!("{line} --fold-column site")).warning("undefined-score");
    assert!(warning.contains("1 of 4 folds") && warning.contains("no comparable pair"), "{warning}");

    for (options, part) in [
        ("--horizon 41", "past all follow-up, which in these rows ends at 40"),
        ("--horizon -1", "not a time above 0"),
        ("--metric brier", "needs a horizon"),
        ("--metric deviance", "tuning a Cox model"),
        ("--model forest --tune-metric deviance", "tuning a Cox model"),
        ("--model boost", "model boost: it cannot predict survival"),
        ("--model ridge(balance=true)", "survival times"),
        ("--chunk-rows 10", "--event"),
        ("--target-steps log", "--target-steps"),
        ("--calibrate sigmoid", "needs classes"),
        ("--threshold 0.3", "two classes"),
        ("--time time", "follow-up time"),
    ] {
        desk.refuses(&format!("{line} {options}"), &[part]);
    }
    for options in ["--model cox", "--horizon 5", "--model lasso(ties=efron)", "--task survival"] {
        desk.refuses(&format!("cv t.csv --target x {options}"), &["--event"]);
    }
    desk.refuses("cv t.csv --target time,status --chunk-rows 10", &["--event", "chunks"]);
}

#[test]
fn a_level_with_no_events_gets_a_slight_penalty_and_a_warning() {
    let desk = Desk::new();
    desk.write("t.csv", table(spread, |row| if row < 30 { "1" } else { "0" }));
    let output = desk.run("fit t.csv --target time --event status --model cox(penalty=0) --out m.json");
    assert!(output.warning("not-converged").contains("a level has no events"));
}

#[test]
fn an_event_and_its_time_in_any_other_study_are_warned_of() {
    let desk = Desk::new();
    let warning = |options: &str| {
        desk.run(&format!("cv simulated_survival.csv {options} --repeats 1")).warning("survival-pair")
    };
    for options in ["--target died", "--target years", "--target died --time years --folds 2"] {
        assert!(warning(options).ends_with("give --target years --event died."), "{options}");
    }
    for options in ["--target died --drop years", "--target stage", "--target died --no-checks"] {
        assert!(
            !desk.run(&format!("cv simulated_survival.csv {options} --repeats 1")).warns("survival-pair")
        );
    }
    // Cases and controls at a few visits.
    desk.write("t.csv", table(|row| (row % 4).to_string(), |row| ["0", "1"][row / 20]));
    assert!(!desk.run("cv t.csv --target status").warns("survival-pair"));
}

#[test]
fn a_feature_that_copies_the_time_or_the_event_is_a_twin() {
    let desk = Desk::new();
    for copy in [1, 2] {
        let with_copy = |(row, line): (usize, &str)| {
            format!("{line},{}\n", if row == 0 { "copy" } else { line.split(',').nth(copy).unwrap() })
        };
        desk.write("t.csv", coded(["0", "1"]).lines().enumerate().map(with_copy).collect::<String>());
        assert!(
            desk.run("cv t.csv --target time,status --repeats 1").warning("target-twin").contains("`copy`")
        );
    }
}

const FIT: &str = "--features x --model cox(penalty=0.1) --out m.json --force";

#[test]
fn new_rows_have_the_event_that_training_had() {
    let desk = Desk::new();
    desk.write("t.csv", coded(["0", "1"])).run(&format!("fit t.csv --target time --event status=0 {FIT}"));
    // Every third of the 40 rows has a 0.
    for (options, events) in
        [("time", 14), ("time,status", 14), ("time --event status", 14), ("time,status=1", 26)]
    {
        let output = desk.run(&format!("predict m.json t.csv --target {options} --out p.csv --force --json"));
        assert_eq!(output.json()["events"], events, "{options}");
    }
}

#[test]
fn a_new_cohort_may_have_no_event() {
    let desk = Desk::new();
    desk.write("t.csv", coded(["Alive", "Dead"])).write("new.csv", coded(["Alive", "Alive"]));
    desk.run(&format!("fit t.csv --target time --event status=Dead --horizon 10 {FIT}"));
    let output = desk.run("predict m.json new.csv --target time --out p.csv --report page.html");
    assert!(output.stderr.contains("all count as censored"), "{}", output.stderr);
    assert_eq!(desk.rows("p.csv").len(), 40);
    desk.refuses("predict m.json t.csv --target time --event status=Died", &["no row has the event `Died`"]);
}

#[test]
fn flags_of_survivors_and_gaps_for_censoring_are_refused() {
    let desk = Desk::new();
    for name in ["alive", "event_free", "alive_without_event", "free_of_event"] {
        desk.write("t.csv", coded(["0", "1"]).replace("status", name));
        desk.refuses(&format!("fit t.csv --target time,{name} {FIT}"), &[&format!("--event '{name}=0'")]);
    }
    desk.write("t.csv", coded(["", "1"]));
    desk.refuses(
        &format!("fit t.csv --target time,status {FIT}"),
        &["only `1` and missing cells", "write 0"],
    );
}

#[test]
fn durations_are_seconds_and_a_horizon_in_days_is_refused() {
    let desk = Desk::new();
    desk.write("t.csv", table(|row| format!("{} days", spread(row)), |_| "1"));
    let line = format!("fit t.csv --target time,status {FIT}");
    desk.refuses(&format!("{line} --horizon 20"), &["before every event", "--horizon", "seconds"]);
    assert!(desk.run(&format!("{line} --horizon 1728000")).stderr.contains("as seconds"));
    let in_seconds = desk.run("predict m.json t.csv").numbers("survival_1728000");
    desk.write("t.csv", table(spread, |_| "1")).run(&format!("{line} --horizon 20"));
    assert_close(&in_seconds, &desk.run("predict m.json t.csv").numbers("survival_20"));
}

#[test]
fn a_pair_of_names_turns_a_table_with_samples_in_columns() {
    let desk = Desk::new();
    desk.write("t.csv", "name,a,b,c,d\ntime,1,2,3,4\nstatus,1,0,1,1\nx,3,1,4,2\n");
    assert_eq!(desk.run(&format!("fit t.csv --target time,status {FIT} --json")).json()["rows"], 4);
}

#[test]
fn score_does_not_take_chances_of_survival_for_risks_in_silence() {
    let desk = Desk::new();
    let line =
        |row: usize| format!("{row},{},0.{row:02},0.{row:02},-{row}\n", usize::from(!row.is_multiple_of(3)));
    desk.write(
        "t.csv",
        format!("time,died,survival_2.5,alive,risk\n{}", (1..40).map(line).collect::<String>()),
    );
    let score = "score t.csv --target time --event died --prediction";
    desk.refuses(&format!("{score} survival_2.5"), &["chances of survival", "--prediction risk"]);
    assert!(desk.run(&format!("{score} alive")).warning("reversed-predictions").contains("later events"));
    assert!(!desk.run(&format!("{score} risk")).warns("reversed-predictions"));
}

#[test]
fn a_piped_run_keeps_times_that_are_written_as_durations() {
    let desk = Desk::new();
    let table = table(|row| format!("{} days", spread(row)), |_| "1")
        .replace("status", "relapse_free_interval_event");
    desk.write("t.csv", table);
    let mut piped =
        desk.command("cv - --target time,relapse_free_interval_event --features x --repeats 1 --out run");
    assert!(piped.stdin(std::fs::File::open(desk.path("t.csv")).unwrap()).output().unwrap().status.success());
    desk.run("verify run");
}

#[test]
fn a_follow_up_time_is_noticed_when_its_flag_is_in_the_sheet() {
    let desk = Desk::new();
    let lines = |line: fn(usize) -> String| (0..20).map(line).collect::<String>();
    desk.write("t.csv", format!("id,x\n{}", lines(|row| format!("s{row},{}\n", row * 7 % 11))));
    desk.write(
        "s.csv",
        format!(
            "id,e.rfs,t.dmfs,e.dmfs\n{}",
            lines(|row| format!("s{row},{},{},{}\n", row / 10, row + 1, row % 2))
        ),
    );
    let output = desk.run("cv t.csv --samples s.csv --target t.dmfs --repeats 1");
    assert!(output.warning("survival-pair").contains("--event e.dmfs"));
}
