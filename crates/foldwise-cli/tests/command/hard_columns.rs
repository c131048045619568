//! `cases/numeric.json`: hard single columns, with values computed at 60 digits.

use serde_json::Value;

use crate::harness::Desk;

fn values(list: &Value, factor: f64) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|value| value.as_f64().unwrap_or(f64::NAN) * factor).collect()
}

#[test]
fn every_case_comes_out_right() {
    let desk = Desk::new();
    let cases: Vec<Value> = serde_json::from_str(&desk.read("numeric.json")).unwrap();
    assert_eq!(cases.len(), 25);
    for case in &cases {
        let (name, expect) = (&case["name"], &case["expect"]);
        let apply = |factor| {
            desk.apply(
                case["steps"].as_str().unwrap(),
                &values(&case["train"], factor),
                &values(&case["heldout"], factor),
            )
        };
        let output = apply(1.0);
        if expect["dropped"] == true {
            assert!(output.stdout == "id\nr1\nr2\n" && output.warns("constant-in-training"), "{name}");
        } else if expect["error"].is_string() {
            assert!(
                output.status == 2
                    && output.stderr.contains("row `r2`, column `x`: the value 0 is not positive"),
                "{name}"
            );
        } else if expect["property"] == "finite, non-decreasing, first < last" {
            let x = output.numbers("x");
            assert!(x.iter().all(|x| x.is_finite()) && x.is_sorted() && x[0] < x[x.len() - 1], "{name}");
        } else if expect["property"].is_string() {
            let x = output.numbers("x");
            assert!(
                x.iter().all(|x| x.is_finite())
                    && x.is_sorted_by(|a, b| a < b)
                    && x == apply(1024.0).numbers("x"),
                "{name}"
            );
        } else {
            let (rtol, atol) = (expect["rtol"].as_f64().unwrap(), expect["atol"].as_f64().unwrap());
            let (ours, right) = (output.numbers("x"), values(&expect["heldout"], 1.0));
            let is_close =
                |(a, b): (&f64, &f64)| (a - b).abs() <= atol + rtol * b.abs() || (a.is_nan() && b.is_nan());
            assert!(ours.len() == right.len() && ours.iter().zip(&right).all(is_close), "{name}: {ours:?}");
            if let Some(lambda) = expect["lambda"].as_f64() {
                assert!((desk.parameter("steps.json", "lambda") / lambda - 1.0).abs() < 1e-9, "{name}");
            }
        }
    }
}

#[test]
fn steps_that_remove_the_units_do_not_depend_on_them() {
    let (desk, column) = (Desk::new(), [-1.0, -0.25, 0.0, 0.125, 0.5, 0.75, 1.0]);
    for steps in [
        "zscore",
        "minmax",
        "robust",
        "robust(spread=mad)",
        "maxabs",
        "quantile",
        "bin(strategy=uniform)",
        "bin(strategy=kmeans, bins=3)",
        "pca(k=1, whiten=true)",
    ] {
        let at = |scale: f64| {
            desk.apply(steps, &column.map(|x| x * scale), &column.map(|x| x * scale))
                .numbers(if steps.starts_with("pca") { "pc1" } else { "x" })
        };
        for scale in [1e-200, 1e308] {
            crate::harness::assert_close(&at(scale), &at(1.0));
        }
    }
}
