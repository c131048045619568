//! What each model promises: which care about scale, what they refuse, and when they warn.

use std::fs;

use crate::harness::{Desk, assert_close, numbers, texts};
use crate::real_data::folder;

/// Sixty rows in which `y` follows `a` and `b`, with `a` put through `change`.
fn table(change: fn(f64) -> f64) -> String {
    let line = |row: u32| {
        let [a, b, c] = [1.3, 2.9, 7.1].map(|speed| (f64::from(row) * speed).sin() + 1.5);
        format!("r{row},{},{b},{}\n", change(a), a * a - b + c / 4.0)
    };
    format!("id,a,b,y\n{}", (0..60).map(line).collect::<String>())
}

/// Held-out predictions.
fn predictions(desk: &Desk, change: fn(f64) -> f64, steps: &str, model: &str) -> Vec<f64> {
    desk.write("table.csv", table(change));
    desk.run(&format!(
        "cv table.csv --target y --steps {steps} --model '{model}' --repeats 1 --out run --force"
    ));
    numbers(&desk.rows("run/predictions.csv"), "prediction")
}

const TREES: [&str; 3] = ["tree", "forest(trees=20)", "boost(rounds=20, min_leaf=3, bins=16)"];

#[test]
fn models_that_need_a_scaler_change_with_units_unless_they_have_one() {
    let desk = Desk::new();
    for model in
        ["knn", "svm(c=0.1)", "svm(kernel=rbf)", "ridge(penalty=0.1)", "lasso(penalty=0.1)", "mlp(epochs=30)"]
    {
        let in_both_units =
            |steps| [|a| a, |a| a * 1000.0].map(|change| predictions(&desk, change, steps, model));
        let [plain, stretched] = in_both_units("none");
        assert!(plain.iter().zip(stretched).any(|(a, b)| (a - b).abs() > 0.05), "{model}");
        let [plain, stretched] = in_both_units("zscore");
        assert_close(&plain, &stretched);
    }
}

#[test]
fn least_squares_does_not_change_with_units() {
    let desk = Desk::new();
    assert_close(
        &predictions(&desk, |a| a, "none", "linear"),
        &predictions(&desk, |a| a * 1000.0, "none", "linear"),
    );
}

#[test]
fn trees_predict_the_same_under_any_scaler_or_increasing_transform() {
    let desk = Desk::new();
    for model in TREES {
        let plain = predictions(&desk, |a| a, "none", model);
        for steps in ["none", "zscore", "minmax", "robust", "maxabs", "log"] {
            assert_eq!(predictions(&desk, |a| a * 1000.0, steps, model), plain, "{model} after {steps}");
        }
        assert_eq!(predictions(&desk, |a| (a * 9.0).exp(), "none", model), plain, "{model}");
    }
}

#[test]
fn a_split_is_at_a_training_value_and_missing_values_take_their_own_side() {
    let desk = Desk::new();
    desk.write("old.csv", "id,x,y\na,1,10\nb,2,10\nc,,10\nd,8,30\ne,9,30\nf,9,30\ng,9,32\n");
    desk.write("new.csv", "id,x\np,2\nq,2.001\nr,\n");
    desk.run("fit old.csv --target y --steps none --model 'tree(depth=1)' --out tree.json");
    assert_close(&desk.run("predict tree.json new.csv").numbers("prediction"), &[10.0, 30.5, 10.0]);
}

#[test]
fn sparse_models_need_only_the_columns_that_they_use() {
    let desk = Desk::new();
    desk.write("old.csv", "id,x,noise,y\na,1,1,no\nb,2,2,no\nc,3,3,no\nd,7,2,yes\ne,8,3,yes\nf,9,1.1,yes\n");
    desk.write("new.csv", "id,x\np,0\nq,10\n");
    for model in ["lasso(penalty=0.2)", "centroid(shrink=1)", "tree", "boost(min_leaf=3)"] {
        desk.run(&format!("fit old.csv --target y --model '{model}' --out model.json --force"));
        let rows = desk.run("predict model.json new.csv").rows();
        assert_eq!(texts(&rows, "prediction"), ["no", "yes"], "{model}");
    }
}

#[test]
fn a_solver_that_stops_short_says_so() {
    let desk = Desk::new();
    // `flag` is set only in rows of one class, so with no penalty its coefficient has no optimum.
    desk.write("t.csv", "id,x,flag,y\na,1,0,no\nb,5,0,no\nc,3,0,no\nd,2,0,yes\ne,8,1,yes\nf,4,1,yes\n");
    let warns = |model: &str| {
        desk.run(&format!("fit t.csv --target y --model '{model}' --out m.json --force"))
            .warns("not-converged")
    };
    for model in [
        "logistic(penalty=0.1, free=[flag])",
        "lasso(penalty=0.1, free=[flag])",
        "lasso(penalty=0)",
        "mlp(epochs=2)",
    ] {
        assert!(warns(model), "{model}");
    }
    for model in ["logistic(penalty=0.1, free=[x])", "lasso(penalty=0.1, free=[x])", "svm(c=1)"] {
        assert!(!warns(model), "{model}");
    }
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let desk = Desk::new();
    desk.write("table.csv", table(|a| a));
    for (model, parts) in [
        ("lasso(balance=true)", ["balance=true", "numeric"]),
        ("centroid", ["predicts classes", "--task classification"]),
        ("svm(c=0)", ["c=0", "above 0"]),
        ("svm(gamma=2)", ["no gamma", "kernel=rbf"]),
    ] {
        desk.refuses(&format!("cv table.csv --target y --model '{model}'"), &parts);
    }
    for (model, what) in [
        ("svm", "kernel matrix"),
        ("mlp(hidden=[100000, 100000])", "network"),
        ("forest(trees=100000)", "trees"),
    ] {
        let line = format!("cv breast_cancer.csv --target diagnosis --model '{model}' --max-memory 1M");
        desk.refuses(&line, &[what, "memory limit", "--max-memory"]);
    }
}

#[test]
fn least_squares_gives_longleys_certified_coefficients() {
    let Some(data) = folder() else { return };
    let text = fs::read_to_string(data.join("nist_strd/Longley.dat")).unwrap();
    let lines: Vec<Vec<&str>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    let certified =
        lines.iter().filter(|words| words.len() == 3 && words[0].len() == 2 && words[0].starts_with('B'));
    let certified: Vec<f64> = certified.map(|words| words[1].parse().unwrap()).collect();
    let rows =
        lines.iter().filter(|words| words.len() == 7 && words.iter().all(|word| word.parse::<f64>().is_ok()));
    let desk = Desk::new();
    desk.write(
        "longley.csv",
        rows.fold("y,x1,x2,x3,x4,x5,x6\n".to_owned(), |csv, row| csv + &row.join(",") + "\n"),
    );
    for steps in ["none", "impute"] {
        desk.run(&format!(
            "fit longley.csv --target y --steps {steps} --model linear --out model.json --force"
        ));
        let ours = desk.run("params model.json --step linear").numbers("value");
        assert_eq!((ours.len(), certified.len()), (7, 7));
        for (ours, certified) in ours.iter().zip(&certified) {
            assert!((ours / certified - 1.0).abs() < 1e-11, "{ours} against {certified}");
        }
    }
}

#[test]
fn of_identical_columns_the_earlier_is_used() {
    let desk = Desk::new();
    desk.write(
        "t.csv",
        format!("z,a,y\n{}", (0..50).map(|row| format!("{row},{row},{}\n", row * row)).collect::<String>()),
    );
    desk.write("new.csv", "z\n40\n");
    for model in ["tree", "boost", "lasso(penalty=1)"] {
        desk.run(&format!("fit t.csv --target y --model {model} --out m.json --force"));
        assert!(desk.run("predict m.json new.csv").numbers("prediction")[0] > 1_000.0, "{model}");
    }
}

#[test]
fn a_free_column_whose_level_has_one_class_gives_a_finite_fit_and_says_so() {
    let desk = Desk::new();
    let row = |row: usize| {
        let site = if row < 8 && row.is_multiple_of(2) { "small" } else { ["a", "b", ""][row % 3] };
        format!("{},{},{site},{}\n", row * 7 % 11 + 3 * (row % 2), row * row % 13, row % 2)
    };
    desk.write("t.csv", format!("u,v,site,y\n{}", (0..60).map(row).collect::<String>()));
    for model in ["ridge(free=[site])", "lasso(free=[site],path=10)"] {
        let run = desk.run(&format!("cv t.csv --target y --model {model} --repeats 1 --out run --force"));
        assert!(run.warns("not-converged") && run.stderr.contains("free="), "{}", run.stderr);
        desk.run("verify run");
    }
    // Under a penalty that zeroes all else, each site gets its own share of positives.
    desk.run("fit t.csv --target y --model lasso(penalty=9,free=[site]) --out m.json");
    let chances =
        desk.write("new.csv", "site,z\nsmall,0\na,0\n,0\n").run("predict m.json new.csv").numbers("p_1");
    assert!(
        chances[0] < 1e-4
            && (chances[1] - 10.0 / 18.0).abs() < 1e-4
            && (chances[2] - 10.0 / 19.0).abs() < 1e-4,
        "{chances:?}"
    );
}
