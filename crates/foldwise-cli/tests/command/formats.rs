//! Sample sheets, standard input and other formats, from one command to the next.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::harness::{Desk, root};

/// The simulated cohort as a genes-by-samples matrix, and a sheet in the opposite order.
fn split_cohort(desk: &Desk) {
    let table = desk.read("simulated_cohort.csv");
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    let (genes, fields): (Vec<usize>, Vec<usize>) =
        (0..rows[0].len()).partition(|&column| rows[0][column].starts_with("gene"));
    let matrix = [0]
        .iter()
        .chain(&genes)
        .map(|&column| rows.iter().map(|row| row[column]).collect::<Vec<_>>().join("\t") + "\n");
    let sheet = rows[..1].iter().chain(rows[1..].iter().rev());
    let sheet =
        sheet.map(|row| fields.iter().map(|&column| row[column]).collect::<Vec<_>>().join(";") + "\n");
    desk.write("counts.txt", matrix.collect::<String>()).write("samples.csv", sheet.collect::<String>());
}

const STUDY: &str = "--target status --group subject --repeats 1 --model 'logistic(penalty=0.1)'";

fn json_file(desk: &Desk, name: &str) -> Value {
    serde_json::from_str(&desk.read(name)).unwrap()
}

/// Repeats the run in `run` from inside it.
fn repeated(desk: &Desk) -> Value {
    let output =
        desk.command("cv --config study.toml --json").current_dir(desk.path("run")).output().unwrap();
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

#[test]
fn a_matrix_and_its_sheet_give_the_flat_tables_run_and_record_both_files() {
    let desk = Desk::new();
    split_cohort(&desk);
    let flat = desk.run(&format!("cv simulated_cohort.csv --features 'gene*' {STUDY} --json")).json();
    assert_eq!(
        desk.run(&format!("cv counts.txt --samples samples.csv {STUDY} --out run --json")).json(),
        flat
    );
    assert_eq!(repeated(&desk), flat);
    let provenance = json_file(&desk, "run/provenance.json");
    assert_eq!(provenance["samples"]["bytes"], desk.read("samples.csv").len());
    assert!(!desk.path("run/data.parquet").exists());

    fs::create_dir(desk.path("study")).unwrap();
    desk.write("study/s.toml", "data = '../counts.txt'\nsamples = '../samples.csv'\nfolds = 3\n");
    assert_eq!(desk.run(&format!("cv --config study/s.toml --folds 5 {STUDY} --json")).json(), flat);
    assert_eq!(desk.run("inspect --config study/s.toml --json").json()["features"], flat["features"]);
}

#[test]
fn a_run_from_standard_input_keeps_its_table_and_can_be_repeated() {
    let desk = Desk::new();
    split_cohort(&desk);
    for (input, line) in [
        ("counts.txt", "cv - --samples samples.csv --delimiter tab"),
        ("samples.csv", "cv counts.txt --samples - --features 'gene*,batch'"),
        ("simulated_cohort.csv", "cv - --drop batch --group-pattern 'P(.*)'"),
    ] {
        let mut command = desk.command(&format!("{line} {STUDY} --out run --force"));
        let output = command.stdin(File::open(desk.path(input)).unwrap()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(repeated(&desk), json_file(&desk, "run/summary.json"), "{line}");
    }
    let predictions = desk.read("run/predictions.csv");
    desk.run("cv --config run/study.toml --out run --force");
    assert_eq!(desk.read("run/predictions.csv"), predictions);
    assert_eq!(repeated(&desk), json_file(&desk, "run/summary.json"));
}

#[test]
fn unmatched_rows_are_a_warning_of_every_command() {
    let desk = Desk::new();
    split_cohort(&desk);
    desk.write("samples.csv", desk.read("samples.csv").replace("P01_v1", "P01_v9"));
    let data = "counts.txt --samples samples.csv";
    for line in [
        format!("cv {data} {STUDY}"),
        format!("fit {data} {STUDY} --out m.json"),
        format!("predict m.json {data} --target status"),
        format!("inspect {data}"),
    ] {
        let output = desk.attempt(&format!("{line} --json --strict"));
        assert_eq!((output.status, &output.json()["rows"]), (1, &json!(95)), "{line}");
        assert!(output.warns("unmatched-rows") && output.stdout.contains("`P01_v9`"), "{line}");
    }
    assert!(desk.run(&format!("transform m.json {data}")).warns("unmatched-rows"));
}

#[test]
fn new_data_may_have_another_form_than_the_training_data() {
    let desk = Desk::new();
    split_cohort(&desk);
    desk.run(&format!("fit counts.txt --samples samples.csv {STUDY} --out m.json"));
    let flat = desk.run("predict m.json simulated_cohort.csv").stdout;
    let turned = desk.run("predict m.json counts.txt");
    assert_eq!(turned.stdout, flat);
    assert!(turned.stderr.contains("(--samples-in)"));

    desk.write("t.csv", "x;z\n1,5;1\n2,25;2\n").run("fit t.csv --steps none --out steps.json");
    for (new, expected) in [
        ("x;z\n1,234;1\n", "1.234"),
        ("x;z\n1.234;1\n", "1234"),
        ("x,z\n1.234,1\n", "1.234"),
        ("x\tz\n2.5\t1\n", "2.5"),
    ] {
        assert_eq!(
            desk.write("new.txt", new).run("transform steps.json new.txt").rows()[0]["x"],
            expected,
            "{new:?}"
        );
    }
}

#[test]
fn new_data_takes_the_training_options_unless_they_contradict_the_model() {
    let desk = Desk::new();
    let options = "--features zip,x --categorical zip";
    desk.write("t.csv", "zip,x,z\n020,1,5\n20,2,6\n")
        .run(&format!("fit t.csv {options} --steps none --out m.json"));
    assert_eq!(desk.run(&format!("transform m.json t.csv {options}")).stdout, "id,zip,x\n1,020,1\n2,20,2\n");
    desk.refuses("transform m.json t.csv --features zip", &["--features", "needs `x` too"]);
    desk.refuses("transform m.json t.csv --categorical x", &["--categorical", "`x` as numbers"]);
    desk.refuses("inspect m.json", &["this is JSON", "before the data"]);
}

#[test]
fn a_model_reads_the_layer_that_it_was_fitted_on() {
    let desk = Desk::new();
    fs::copy(root().join("crates/foldwise-io/tests/files/current.h5ad.gz"), desk.path("cells.gz")).unwrap();
    desk.run("fit cells.gz --layer raw --steps none --out m.json");
    let output = desk.run("transform m.json cells.gz");
    assert_eq!(output.stdout, desk.run("transform m.json cells.gz --layer raw").stdout);
    assert!(output.stderr.contains("`raw`, as in training (--layer)"));
}

#[test]
fn each_output_format_reads_back_to_the_same_table() {
    let desk = Desk::new();
    desk.run(&format!("fit simulated_cohort.csv --drop batch {STUDY} --out m.json"));
    for command in ["predict", "transform"] {
        let line = format!("{command} m.json simulated_cohort.csv");
        let expected = desk.run(&line).stdout;
        for (name, start) in [("o.tsv", &b"id\t"[..]), ("o.csv.gz", b"\x1f\x8b"), ("o.parquet", b"PAR1")] {
            desk.run(&format!("{line} --out {name} --force"));
            assert!(fs::read(desk.path(name)).unwrap().starts_with(start));
            desk.run(&format!("fit {name} --steps none --out echo.json --force"));
            assert_eq!(
                desk.run(&format!("transform echo.json {name}")).stdout,
                expected,
                "{command} to {name}"
            );
        }
        desk.refuses(&format!("{line} --out o.xlsx"), &[".xlsx", ".parquet"]);
    }
}

#[test]
fn inspect_shows_how_a_file_was_read() {
    let desk = Desk::new();
    desk.write("t.csv", "Doses\n\nname;dose;si\x1bte;y\na;1,5;Oslo;1\nb;NA;;0\nc;;Rome;1\n");
    let report = desk.run("inspect t.csv --target y --json").json();
    assert_eq!([&report["rows"], &report["features"]], [3, 2]);
    let columns = report["columns"].as_array().unwrap().iter();
    assert_eq!(
        columns.map(|column| json!([column["name"], column["type"], column["missing"]])).collect::<Vec<_>>(),
        [json!(["dose", "number", 2]), json!(["si\x1bte", "text", 1])]
    );
    let screen = desk.run("inspect t.csv").stdout;
    for part in ["3 rows, 3 features", "semicolon-separated, decimal comma, header on line 3", "1.5", "si te"]
    {
        assert!(screen.contains(part), "{screen}");
    }
}
