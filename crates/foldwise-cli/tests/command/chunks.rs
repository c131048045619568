//! Tables past the memory limit, against the same tables read whole.

use std::fmt::Write;
use std::process::Stdio;

use crate::harness::{Desk, assert_close, numbers, texts};

const SMALL: &str = "--max-memory 500k";

/// Simulated rows, with gaps, quoted line breaks, a level that comes late, and a few with no target.
fn tall(rows: usize, cell: impl Fn(usize, f64) -> f64) -> String {
    let mut state = 7_u64;
    let mut draw = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    };
    let mut text = "id,part,site,gap,a,b,c,d,e,f,class,y\r\n".to_owned();
    for row in 0..rows {
        let x: [f64; 6] = std::array::from_fn(|column| (4.0 * draw()).exp() * 10_f64.powi(column as i32));
        let y = x[0].ln() + x[1].ln() + 3.0 * draw();
        let site = if row + 9 > rows { "late" } else { ["north", "\"far,\nsouth\"", ""][row % 3] };
        let gap = if row % 5 == 1 { String::new() } else { cell(row, draw()).to_string() };
        let targets = if row % 500 == 7 {
            ",".to_owned()
        } else {
            format!("{},{y}", if y > 8.0 { "high" } else { "low" })
        };
        let cells = x.map(|value| cell(row, value).to_string()).join(",");
        write!(text, "r{row},{},{site},{gap},{cells},{targets}\r\n", row % 4).unwrap();
    }
    text
}

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("tall.csv", tall(3_000, |_, value| value));
    desk
}

#[test]
fn a_table_past_the_limit_gives_the_result_of_the_whole() {
    let desk = desk();
    for study in [
        "--target class --drop y,part",
        "--target y --drop class,part --steps 'impute(indicator=true), onehot, log1p, robust(spread=mad), select(k=3|9)' --target-steps log",
    ] {
        let note = desk
            .run(&format!("cv tall.csv {study} {SMALL} --folds 3 --inner-folds 2 --out chunks --force"))
            .stderr;
        assert!(note.contains("worked in chunks") && note.contains("missing-target"), "{note}");
        desk.run(&format!("cv tall.csv {study} --folds 3 --inner-folds 2 --out whole --force"));
        for name in ["folds.csv", "inner-folds.csv", "provenance.json"] {
            let [ours, theirs] = ["chunks", "whole"]
                .map(|run| desk.read(&format!("{run}/{name}")).replace("    \"shift.parquet\"\n", ""));
            assert_eq!(ours.replace(',', ""), theirs.replace(',', ""), "{name}");
        }
        let [ours, theirs] = ["chunks", "whole"].map(|run| desk.rows(&format!("{run}/predictions.csv")));
        let column = if study.contains("--target y") { "prediction" } else { "p_low" };
        assert_close(&numbers(&ours, column), &numbers(&theirs, column));
        desk.run("verify chunks");

        // The recorded size of a chunk repeats the bits, whatever the limit and the threads.
        desk.run("cv --config chunks/study.toml --threads 1 --out again --force");
        assert_eq!(desk.run("params again").stdout, desk.run("params chunks").stdout);
    }
}

#[test]
fn held_out_cells_change_no_bit_of_what_chunks_teach() {
    let desk = desk();
    // Longer cells also move every byte of the file.
    desk.write("wild.csv", tall(3_000, |row, value| if row % 4 == 2 { 1e40 * value } else { value }));
    let learned = |file: &str| {
        desk.run(&format!(
            "cv {file} --target class --drop y --holdout part=2 --inner-folds 2 {SMALL} --out run --force"
        ));
        desk.run("params run").stdout
    };
    assert_eq!(learned("wild.csv"), learned("tall.csv"));
}

#[test]
fn fit_and_predict_work_in_parts_from_text_parquet_and_a_pipe() {
    let desk = desk();
    desk.run("fit tall.csv --steps none --drop part --out copy.json");
    desk.run(&format!("transform copy.json tall.csv {SMALL} --out tall.parquet"));
    desk.run(&format!("transform copy.json tall.csv {SMALL} --out copy.csv.gz"));
    desk.run("fit tall.csv --target y --drop class,part --out whole.json");
    let expected = desk.run("predict whole.json tall.csv");
    for file in ["tall.parquet", "copy.csv.gz"] {
        assert_eq!(desk.run(&format!("predict whole.json {file} {SMALL}")).stdout, expected.stdout, "{file}");
        desk.run(&format!("fit {file} --target y --drop class {SMALL} --out chunks.json --force"));
        assert_close(
            &desk.run("predict chunks.json tall.csv").numbers("prediction"),
            &expected.numbers("prediction"),
        );
    }
    let input = std::fs::File::open(desk.path("tall.csv")).unwrap();
    let piped =
        desk.command(&format!("predict whole.json - {SMALL}")).stdin(Stdio::from(input)).output().unwrap();
    assert_eq!(String::from_utf8(piped.stdout).unwrap(), expected.stdout);
}

#[test]
fn rows_without_ids_are_numbered_on_through_the_parts() {
    let desk = Desk::new();
    let cells: String =
        (0..30_000).map(|row| if row % 2 == 0 { "\n".to_owned() } else { format!("{row}\n") }).collect();
    desk.write("x.csv", format!("x\n1\n{cells}")).run("fit x.csv --steps impute --out m.json");
    let parts = desk.run(&format!("transform m.json x.csv {SMALL}"));
    assert_eq!(texts(&parts.rows(), "id").last(), Some(&"30001"));
    assert_eq!(parts.stdout, desk.run("transform m.json x.csv").stdout);
}

#[test]
fn a_late_fault_names_its_line_and_leaves_no_file() {
    let (desk, clean) = (desk(), tall(3_000, |_, value| value));
    desk.run("fit tall.csv --target y --drop class,part --model ridge(penalty=1) --out m.json");
    for (last, parts) in [
        ("z,0,north,1,oops,1,1,1,1,1,low,1", &["line 3999", "`oops`"][..]),
        ("z,0,north,1", &["line 3999", "4 cells"]),
        ("z,0,\"north,1,1,1,1,1,1,1,low,1", &["line 3999", "not closed"]),
        ("Total,0,,1,1,1,1,1,1,1,,1", &["line 3999", "totals"]),
    ] {
        desk.write("bad.csv", format!("{clean}{last}\r\n"));
        desk.refuses(&format!("predict m.json bad.csv {SMALL} --out out.csv"), parts);
        desk.refuses(&format!("cv bad.csv --target y --drop class {SMALL}"), parts);
        assert!(!desk.path("out.csv").exists());
    }
}

#[test]
fn what_needs_the_whole_table_is_refused_with_the_memory_that_it_needs() {
    let desk = desk();
    let study = "cv tall.csv --target class --drop y";
    desk.refuses(
        &format!("{study} {SMALL} --model forest"),
        &["`forest` needs the whole table", "about 7", "500.0 kB"],
    );
    desk.refuses(&format!("{study} --chunk-rows 100 --steps pca(k=2)"), &["`pca(k=2)` cannot learn"]);
    desk.refuses(&format!("{study} {SMALL} --folds loo"), &["limit of 1,000 folds"]);
    desk.refuses(&format!("{study} --max-memory 100k"), &["outcomes, folds and predictions", "100.0 kB"]);
    desk.refuses(&format!("{study} {SMALL} --steps onehot"), &["`gap` has missing values", "impute"]);
}

#[test]
fn what_the_first_rows_hide_is_read_as_in_the_whole_or_refused() {
    let desk = Desk::new();
    let line = |row: usize| {
        format!(
            "s{},{},{},{}\n",
            row % 3_000,
            ["NA", "good"][usize::from(row > 2_500 && row.is_multiple_of(2))],
            row % 7,
            row % 11
        )
    };
    desk.write("late.csv", format!("subject,pool,x,y\n{}", (0..6_000).map(line).collect::<String>()));
    let study = "cv late.csv --target y --model ridge(penalty=1) --out run --force";
    desk.refuses(&format!("{study} {SMALL} --chunk-rows 999"), &["`subject`", "repeats later", "--id"]);
    let [ours, whole] = [&format!("{SMALL} --chunk-rows 999")[..], ""].map(|options| {
        desk.run(&format!("{study} --id subject {options}"));
        numbers(&desk.rows("run/predictions.csv"), "prediction")
    });
    assert_close(&ours, &whole);
}

#[test]
fn a_table_that_fits_until_it_is_encoded_goes_on_in_chunks() {
    let desk = Desk::new();
    let lines: String = (0..3_000).map(|row| format!("v{},{}\n", row % 40, row % 11)).collect();
    let notes = desk
        .write("levels.csv", format!("level,y\n{lines}"))
        .run(&format!("cv levels.csv --target y {SMALL} --steps onehot,log1p --model ridge(penalty=1)"));
    assert!(notes.stderr.contains("worked in chunks"), "{}", notes.stderr);
}

#[test]
fn with_no_penalty_the_indicators_of_one_column_get_the_shortest_coefficients() {
    let desk = desk();
    let [ours, whole] = ["--chunk-rows 700", ""].map(|options| {
        desk.run(&format!("fit tall.csv --target class --features a,part --categorical part --steps onehot --model logistic(penalty=0) --out m.json --force {options}"));
        desk.run("params m.json --step logistic --column 'part=*'").numbers("value")
    });
    // Adding one number to all four changes no prediction, so the shortest sum to zero.
    assert!(whole.len() == 4 && whole.iter().sum::<f64>().abs() < 1e-9, "{whole:?}");
    assert_close(&ours, &whole);
}
