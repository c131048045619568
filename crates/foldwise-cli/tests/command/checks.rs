//! The checks of a design, and the shift report. Their false alarms are counted in the engine's tests.

use crate::harness::{Desk, Output, assert_close, numbers, texts};
use crate::real_data::folder;

/// A value between 0 and 1 that follows no pattern.
pub fn noise(row: usize, column: usize) -> f64 {
    ((row * 131 + column * 977) as f64).powf(1.37).sin().abs() * 1e3 % 1.0
}

/// The warnings on 60 rows of noise with one more column, whose cell in each row is `cell(row)`.
fn with_column(name: &str, cell: impl Fn(usize) -> String, options: &str) -> Output {
    let line = |row: usize| {
        format!("{},{},{},{},{}\n", row % 2, noise(row, 0), noise(row, 1), noise(row, 2), cell(row))
    };
    let desk = Desk::new();
    desk.write("table.csv", format!("y,a,b,c,{name}\n") + &(0..60).map(line).collect::<String>());
    desk.run(&format!(
        "cv table.csv --model knn {}{options}",
        if options.contains("--target") { "" } else { "--target y " }
    ))
}

#[test]
fn each_fault_raises_its_warning_and_its_look_alike_does_not() {
    type Case = (&'static str, &'static str, fn(usize) -> String, &'static str, bool);
    let cases: [Case; 21] = [
        ("target-twin", "x", |row| (row % 2 * 10 + row % 3).to_string(), "", true),
        ("target-twin", "x", |row| ["dead", "alive"][(row + usize::from(row == 7)) % 2].into(), "", true),
        ("target-twin", "x", |row| noise(row, 0).exp().to_string(), "--target a", true),
        ("target-twin", "x", |row| ((row % 2) as f64 + noise(row, 3)).to_string(), "", false),
        ("target-twin", "x", |row| if row < 30 { (row % 2).to_string() } else { String::new() }, "", true),
        ("target-twin", "x", |row| if row < 6 { (row % 2).to_string() } else { String::new() }, "", false),
        (
            "target-twin",
            "x",
            |row| if row < 3 { -999.0 } else { noise(row, 0) }.to_string(),
            "--target a",
            true,
        ),
        ("target-twin", "x", |row| noise(row, row % 2 * 3).to_string(), "--target a", false),
        ("id-feature", "x", |row| (row * 7 % 60).to_string(), "", true),
        ("id-feature", "x", |row| (1_000 + 3 * row + row % 3).to_string(), "", true),
        ("id-feature", "x", |row| (1_000 + row * row).to_string(), "", false),
        ("id-feature", "x", |row| format!("tube{row}"), "", true),
        ("id-feature", "x", |row| (noise(row, 3) * 1e6).round().to_string(), "", false),
        (
            "batch-confounded",
            "x",
            |row| ["May", "June"][(row + usize::from(row < 6)) % 2].into(),
            "--batch x",
            true,
        ),
        ("batch-confounded", "x", |row| (row / 10).to_string(), "--batch x", false),
        ("ungrouped-subjects", "PatientID", |row| (row / 2).to_string(), "--drop PatientID", true),
        ("ungrouped-subjects", "x", |row| format!("p{}_{row}", row % 20), "--id x", true),
        ("ungrouped-subjects", "x", |row| format!("rack{}_{row}", row / 4), "--id x", false),
        ("ungrouped-subjects", "patient", |row| (row / 2).to_string(), "--fold-column patient", false),
        ("outlier-crush", "x", |row| if row == 9 { 1e3 } else { noise(row, 3) }.to_string(), "", true),
        ("outlier-crush", "x", |row| usize::from(row == 9).to_string(), "", false),
    ];
    for (code, name, cell, options, is_raised) in cases {
        let output = with_column(name, cell, options);
        assert_eq!(output.warns(code), is_raised, "{code} on {}, {}: {}", cell(0), cell(1), output.stderr);
    }
}

#[test]
fn the_pattern_that_a_warning_offers_makes_the_groups() {
    let cell = |row: usize| format!("trial.p{}.{row}", row % 20);
    let warned = with_column("x", cell, "--id x").stderr.replace("\n  ", " ");
    let option = warned.split_once("give ").unwrap().1.lines().next().unwrap().trim_end_matches('.');
    assert!(with_column("x", cell, &format!("--id x {option}")).stdout.contains("20 groups"), "{warned}");
}

#[test]
fn scale_matters_only_to_some_models_and_steps() {
    let warns = |options: &str, code| {
        Desk::new().run(&format!("cv breast_cancer.csv --target diagnosis --repeats 1 {options}")).warns(code)
    };
    assert!(
        warns("--steps none --model knn", "unscaled-input")
            && warns("--steps 'pca(k=2)' --model tree", "unscaled-input")
    );
    assert!(
        !warns("--steps none --model tree", "unscaled-input")
            && !warns("--steps 'zscore, pca(k=30)'", "unscaled-input")
    );
    let crushes = |steps: &str| {
        Desk::new().run(&format!("fit spend.csv --steps {steps} --out m.json")).warns("outlier-crush")
    };
    assert_eq!(
        ["zscore", "minmax", "maxabs", "robust", "quantile,zscore"].map(crushes),
        [true, true, true, false, false]
    );
}

#[test]
fn a_table_that_was_scaled_as_a_whole_is_noticed() {
    let desk = Desk::new();
    for (steps, is_noticed) in [
        ("zscore", true),
        ("'zscore(ddof=0)'", true),
        ("minmax", true),
        ("cpm,quantilenorm", true),
        ("cpm,log1p", false),
        ("rowrank", false),
    ] {
        desk.run(&format!(
            "fit simulated_cohort.csv --features 'gene*' --steps {steps} --out m.json --force"
        ));
        desk.run("transform m.json simulated_cohort.csv --out scaled.csv --force");
        assert_eq!(
            desk.run("fit scaled.csv --out m.json --force").warns("already-scaled"),
            is_noticed,
            "{steps}"
        );
    }
}

#[test]
fn repeated_rows_count_only_if_a_split_divides_them_and_coincidence_would_not() {
    let desk = Desk::new();
    let table = |cells: fn(usize) -> [f64; 3]| {
        let line = |row: usize| {
            format!("{},{},{}\n", row % 2, row % 30, cells(row).map(|cell| cell.to_string()).join(","))
        };
        desk.write("table.csv", "y,pair,a,b,c\n".to_owned() + &(0..60).map(line).collect::<String>())
    };
    let warns = |desk: &Desk, options: &str| {
        desk.run(&format!("cv table.csv --target y {options}")).warns("duplicate-rows")
    };
    let twice = table(|row| [0, 1, 2].map(|column| noise(row % 30, column)));
    assert!(
        warns(twice, "--drop pair")
            && !warns(twice, "--group pair")
            && !warns(twice, "--drop pair --no-checks")
    );
    assert_eq!(twice.attempt("cv table.csv --target y --drop pair --strict").status, 1);
    twice.run("fit table.csv --target y --drop pair --out m.json");
    twice.write(
        "new.csv",
        format!("id,c,b,a\nold,{},{},{}\nnew,1,2,3\n", noise(4, 2), noise(4, 1), noise(4, 0)),
    );
    assert!(twice.run("predict m.json new.csv").stderr.replace("\n  ", " ").contains("1 new row (`old`)"));
    assert!(!twice.run("predict m.json new.csv --no-checks").warns("duplicate-rows"));
    assert!(!warns(table(|row| [0, 1, 2].map(|column| (3.0 * noise(row, column)).floor())), "--drop pair"));
}

#[test]
fn the_shift_report_gives_distances_in_training_standard_deviations() {
    let desk = Desk::new();
    // In training, a has mean 5 and sd 2, and b has mean 20 and sd 10.
    desk.write("old.csv", "id,a,b\np,3,10\nq,5,20\nr,7,30\n").write("new.csv", "id,a,b\nu,13,20\nv,2,30\n");
    desk.run("fit old.csv --out m.json");
    desk.run("transform m.json new.csv --shift shift.csv");
    let lines = desk.rows("shift.csv");
    assert_eq!(
        ["of", "feature", "id"].map(|name| texts(&lines, name).join(" ")),
        ["feature feature row row", "a b a a", "u  u v"]
    );
    assert_close(&numbers(&lines, "beyond"), &[2.0, 0.0, 1.0, 1.0]);
    assert_close(&numbers(&lines, "furthest"), &[3.0, f64::NAN, 3.0, -0.5]);
    assert_close(&numbers(&lines, "mean_shift")[..2], &[1.25, 0.5]);
    // Of four exchangeable values, a given one is the least or the greatest half the time.
    assert_close(
        &[numbers(&lines, "expected")[0], numbers(&lines, "chance")[0]],
        &[1.0, (1.0_f64 / 2.0 + 1.0 / 3.0).sqrt()],
    );

    let summary = desk
        .run("cv neighbours.csv --target class --holdout set=test --model 'knn(k=1)' --out run --json")
        .json();
    assert_eq!(
        [&summary["shift"]["furthest"][0]["feature"], &summary["shift"]["furthest"][0]["id"]],
        ["f1", "q1"]
    );
    assert!(desk.path("run/shift.parquet").exists() && summary["shift"]["folds"][0]["flagged"] == true);
}

#[test]
fn the_faults_of_the_public_data_are_found() {
    let Some(data) = folder() else { return };
    let desk = Desk::new();
    let tb =
        "cv @/tb_rnaseq/counts.txt.gz --samples @/tb_rnaseq/experiment-info.txt --target status --model knn";
    for (command, codes) in [
        (&*format!("{tb} --batch infection"), &["ungrouped-subjects", "batch-confounded"][..]),
        (&format!("{tb} --batch infection --group individual"), &["batch-confounded"]),
        ("cv @/parkinsons_voice/parkinsons.data --target status", &["ungrouped-subjects"]),
        ("cv @/wine_quality/winequality-red.csv --target quality", &["duplicate-rows"]),
        ("cv @/ames/AmesHousing.tsv --target SalePrice --model knn", &["duplicate-rows", "id-feature"]),
        (
            "cv @/h5ad_pbmc/10x_pbmc68k_reduced.h5ad --target bulk_labels --model centroid",
            &["already-scaled"],
        ),
        ("cv @/wine/wine.csv --target class --steps none --model knn", &["unscaled-input"]),
        (
            "fit @/golub_gct/all_aml_train.gct --samples @/golub_gct/all_aml_train.cls --target class --out m.json",
            &[],
        ),
        ("predict m.json @/golub_gct/all_aml_test.gct", &["duplicate-rows"]),
    ] {
        let output = desk.run(&command.replace('@', &format!("{}", data.display())));
        assert!(codes.iter().all(|code| output.warns(code)), "{command}\n{}", output.stderr);
    }
}

#[test]
fn batches_that_are_already_held_out_are_not_advised_to_be() {
    let (desk, line) =
        (Desk::new(), |row: usize| format!("{},b{},{}\n", row % 7, row / 10, u8::from(row < 27)));
    desk.write("t.csv", format!("x,plate,y\n{}", (0..60).map(line).collect::<String>()));
    let advice =
        |design: &str| desk.run(&format!("cv t.csv --target y --batch plate --json {design}")).stdout;
    assert!(advice("").contains("hold batches out"));
    let held_out = advice("--fold-column plate");
    assert!(held_out.contains("held out whole") && !held_out.contains("hold batches out"), "{held_out}");
}

#[test]
fn an_f1_of_zero_in_every_fold_still_has_an_interval() {
    let (desk, line) = (Desk::new(), |row: usize| format!("{},{}\n", row % 7, u8::from(row < 10)));
    desk.write("t.csv", format!("x,y\n{}", (0..50).map(line).collect::<String>()));
    let summary = desk.run("cv t.csv --target y --model baseline --json").json();
    // Wilson's upper end for 0 of 10 is z² / (10 + z²) = 0.27753, and F1 is 2j / (1 + j).
    assert!((summary["scores"]["f1"]["high"].as_f64().unwrap() - 0.43448).abs() < 1e-5, "{summary}");
}
