//! Warnings about the target, the predictions and new rows, each beside a case that must raise nothing.

use crate::checks::noise;
use crate::harness::{Desk, root};

/// A folder with `t.csv`, which has this header and so many lines.
fn table(header: &str, rows: usize, line: impl Fn(usize) -> String) -> Desk {
    let desk = Desk::new();
    desk.write("t.csv", text(header, 0..rows, line));
    desk
}

fn text(header: &str, rows: std::ops::Range<usize>, line: impl Fn(usize) -> String) -> String {
    format!("{header}\n") + &rows.map(|row| line(row) + "\n").collect::<String>()
}

#[test]
fn features_that_are_empty_in_new_rows_are_named() {
    let desk = Desk::with_fault("empty-columns");
    for options in ["", "--chunk-rows 16", "--steps none --model forest"] {
        desk.run(&format!("fit train.csv --target y --out m.json --force {options}"));
        for line in ["predict m.json @", "predict m.json @ --target y", "transform m.json @"] {
            let message = desk.run(&line.replace('@', "new_empty.csv")).warning("missing-in-new");
            assert!(message.contains("2 features (`g1`, `g2`)"), "{message}");
            let stderr = desk.run(&line.replace('@', "new.csv")).stderr;
            assert!(!stderr.contains("warning"), "{stderr}");
        }
    }
    assert!(!desk.run("predict m.json new_empty.csv --no-checks").warns("missing-in-new"));
}

#[test]
fn gaps_count_only_in_needed_features_and_beyond_those_of_training() {
    // `a` gives the class, and `b` is missing in a third of the rows.
    let line = |row: usize, empty: &str| {
        let cell = |name: &str, cell: String| if name == empty { String::new() } else { cell };
        let a = cell("a", ((row % 2) as f64 + noise(row, 0)).to_string());
        let b = cell("b", if row.is_multiple_of(3) { String::new() } else { noise(row, 1).to_string() });
        format!("{},{a},{b},{}", row % 2, cell("c", ["north", "south"][row / 2 % 2].into()))
    };
    let desk = table("y,a,b,c", 90, |row| line(row, ""));
    let warns = |steps: &str, empty: &str| {
        desk.write("new.csv", text("y,a,b,c", 100..160, |row| line(row, empty)));
        desk.run(&format!("fit t.csv --target y --steps '{steps}' --out m.json --force"));
        desk.run("predict m.json new.csv").warns("missing-in-new")
    };
    assert_eq!(["", "a", "b", "c"].map(|empty| warns("impute, onehot", empty)), [false, true, true, true]);
    assert_eq!(
        ["a", "b"].map(|empty| warns("log1p(on=[a]), impute, onehot, select(k=1)", empty)),
        [true, false]
    );
}

#[test]
fn a_model_of_format_1_warns_of_a_column_that_is_wholly_empty() {
    let (desk, folder) = (Desk::new(), root().join("tests/formats/1"));
    let table = std::fs::read_to_string(folder.join("table.csv")).unwrap();
    let emptied = |(row, line): (usize, &str)| {
        let mut cells: Vec<&str> = line.split(',').collect();
        cells[1] = if row == 0 { cells[1] } else { "" };
        cells.join(",") + "\n"
    };
    desk.write("whole.csv", &table)
        .write("empty.csv", table.lines().enumerate().map(emptied).collect::<String>());
    let warns = |file: &str| {
        desk.run(&format!("transform '{}/models/impute.json' {file}", folder.display()))
            .warns("missing-in-new")
    };
    assert_eq!(["whole.csv", "empty.csv"].map(warns), [false, true]);
}

#[test]
fn a_guessed_positive_class_that_is_the_control_is_doubted_and_kept() {
    let desk = Desk::with_fault("case-control");
    let output = desk.run("cv data.csv --target y --json --out run");
    assert!(output.warning("doubtful-positive").contains("give --positive case, or --positive control"));
    assert_eq!(output.json()["positive"], "control");
    assert!(desk.read("run/report.html").contains("doubtful-positive"));
    desk.run("verify run");
    for (line, is_raised) in [
        ("cv data.csv --target y --chunk-rows 16", true),
        ("fit data.csv --target y --out m.json", true),
        ("cv data.csv --target y --positive case", false),
        ("cv data.csv --target y --positive control", false),
        ("cv data.csv --target y --no-checks", false),
        ("prepare data.csv --target y --out folds", false),
    ] {
        assert_eq!(desk.run(line).warns("doubtful-positive"), is_raised, "{line}");
    }
}

#[test]
fn a_model_that_ranks_well_and_never_predicts_the_rare_class_is_one_sided() {
    let line = |row: usize| {
        let is_rare = row.is_multiple_of(10);
        format!("{},{},{}", u8::from(is_rare), noise(row, 0) + 0.4 * f64::from(is_rare), noise(row, 1))
    };
    let desk = table("y,a,b", 300, line);
    let cv = |options: &str| desk.run(&format!("cv t.csv --target y --repeats 1 {options}"));
    let strong = "--model 'logistic(penalty=1)'";
    let message = cv(strong).warning("one-sided-predictions");
    assert!(message.contains("0% of the class `1`") && message.contains("--threshold youden"), "{message}");
    for (options, is_raised) in [
        (format!("{strong} --chunk-rows 64"), true),
        (format!("{strong} --positive 0"), true),
        (format!("{strong} --threshold 0.10"), false),
        (format!("{strong} --threshold youden"), false),
        (format!("{strong} --no-checks"), false),
        (format!("{strong} --drop a"), false),
        ("--model 'logistic(penalty=1, balance=true)'".to_owned(), false),
    ] {
        assert_eq!(cv(&options).warns("one-sided-predictions"), is_raised, "{options}");
    }

    desk.write("new.csv", text("y,a,b", 300..600, line))
        .run(&format!("fit t.csv --target y {strong} --out m.json"));
    let warns = |options| {
        desk.run(&format!("predict m.json new.csv --target y {options}")).warns("one-sided-predictions")
    };
    assert_eq!(["", "--threshold 0.1"].map(warns), [true, false]);
}

#[test]
fn features_that_add_up_to_the_target_are_its_twin() {
    type Formula = fn([f64; 5]) -> f64;
    let cases: [(Formula, Option<&str>); 8] = [
        (|[a, b, ..]| a + b, Some("(`a`, `b`)")),
        (|[a, _, c, ..]| a - c, Some("(`a`, `c`)")),
        (|[a, b, c, d, _]| a + b + c + d, Some("(`a`, `b`, `c`, `d`)")),
        (|[a, b, c, ..]| (a + b + c).round(), Some("(`a`, `b`, `c`)")),
        (|[a, b, c, ..]| 4.0 * a + 9.0 * b + 4.0 * c, Some("(`a`, `b`, `c`)")),
        (|[a, b, .., error]| a + b + 0.3 * error, None),
        (|[a, b, .., error]| a + 2.0 * b + 0.02 * error, None),
        (|[a, b, ..]| a * b, None),
    ];
    for (formula, terms) in cases {
        let desk = table("y,a,b,c,d", 120, |row| {
            let values = [0, 1, 2, 3, 4].map(|column| 100.0 * noise(row, column));
            let [a, b, c, d, _] = values;
            format!("{},{a},{b},{c},{d}", formula(values))
        });
        for line in ["cv t.csv --target y --repeats 1", "fit t.csv --target y --chunk-rows 32 --out m.json"] {
            let output = desk.run(line);
            match terms {
                Some(terms) => assert!(output.warning("target-twin").contains(terms), "{}", output.stderr),
                None => assert!(!output.warns("target-twin"), "{}", output.stderr),
            }
        }
    }
}

#[test]
fn people_who_crowd_on_a_few_values_are_no_duplicates_but_copied_rows_are() {
    // Every fourth customer is new and on the basic plan, and differs from the others in a few flags.
    let customer = |row: usize| {
        let flag = |column: usize| usize::from(noise(row, column) < 0.5);
        let months = if row.is_multiple_of(4) { 1 } else { 2 + (70.0 * noise(row, 0)) as usize };
        let price =
            if months == 1 { 20 + (8.0 * noise(row, 1)) as usize } else { (1e3 * noise(row, 1)) as usize };
        format!("{},{months},{price},{},{},{},{}", flag(9), months * price, flag(2), flag(3), flag(4))
    };
    let warns = |line: &dyn Fn(usize) -> String| {
        table("y,months,price,total,a,b,c", 400, line)
            .run("cv t.csv --target y --repeats 1")
            .warns("duplicate-rows")
    };
    assert!(!warns(&customer));
    assert!(warns(&|row| customer(row % 380 * 4 + 1)));
}

#[test]
fn a_season_is_not_blamed_on_units() {
    let line = |day: usize| {
        let warmth = 15.0 - 12.0 * (day as f64 / 58.0).cos() + 3.0 * noise(day, 0);
        format!("{day},{},{warmth}", warmth + 10.0 * noise(day, 1))
    };
    let desk = table("day,y,warmth", 365, line);
    let message = desk.run("cv t.csv --target y --time day").warning("held-out-shift");
    assert!(message.contains("a season or a trend") && !message.contains("unit"), "{message}");

    desk.run("fit t.csv --target y --drop day --where 'day<45' --out winter.json");
    let message =
        desk.run("predict winter.json t.csv --where 'day>=160' --where 'day<205'").warning("held-out-shift");
    assert!(message.contains("period") && !message.contains("unit"), "{message}");

    let advice = |warmth: fn(usize) -> f64| {
        desk.write("new.csv", text("warmth", 0..30, |row| warmth(row).to_string()));
        desk.run("predict winter.json new.csv").warning("held-out-shift")
    };
    assert!(advice(|row| 32.0 + 1.8 * (3.0 + 6.0 * noise(row, 0))).contains("another unit"));
    assert!(advice(|row| if row == 7 { 550.0 } else { 5.5 }).contains("a typing error"));
}
