//! Steps at the edges of their domains. `tests/peers` holds them to other libraries on ordinary data.

use crate::harness::{Desk, assert_close, numbers};
use crate::real_data::folder;

const COHORT: &str = "simulated_cohort.csv --target status --group subject --drop batch";

#[test]
fn the_powers_of_the_skewed_column() {
    let desk = Desk::new();
    for (step, lambda) in [("boxcox", -0.938_493), ("yeojohnson", -0.943_111)] {
        desk.run(&format!("fit spend.csv --steps {step} --out m.json --force"));
        assert!((desk.parameter("m.json", "lambda") - lambda).abs() < 1e-6, "{step}");
    }
}

#[test]
fn boxcox_does_not_depend_on_units_and_yeojohnson_survives_any() {
    let (desk, column) = (Desk::new(), [0.11, 0.12, 0.15, 0.2, 0.31, 0.55, 1.0]);
    let at = |steps: &str, column: [f64; 7], scale: f64| {
        desk.apply(steps, &column.map(|x| x * scale), &column.map(|x| x * scale)).numbers("x")
    };
    for scale in [1e-200, 1e308] {
        assert_close(&at("boxcox", column, scale), &at("boxcox", column, 1.0));
        for column in [column, column.map(|x| x - 0.25), column.map(|x| x - 1.0)] {
            let x = at("yeojohnson", column, scale);
            assert!(x.is_sorted_by(|a, b| a < b), "{x:?}");
            assert_close(&[x.iter().sum(), x.iter().map(|x| x * x).sum()], &[0.0, 6.0]);
        }
    }
}

#[test]
fn a_power_is_found_where_the_textbook_formula_overflows() {
    // With n − 1 values at 1 and one at e, the log likelihood is λ − n ln((1 − e^λ) / −λ), which peaks
    // at λ = −n to rounding. Its mirror image peaks at n.
    for (rare, lambda) in [(1_f64.exp(), -2_000.0), ((-1_f64).exp(), 2_000.0)] {
        let desk = Desk::new();
        let x = desk.apply("boxcox", &[vec![1.0; 1_999], vec![rare]].concat(), &[1.0]).numbers("x");
        assert_close(
            &[desk.parameter("steps.json", "lambda"), x[0].abs()],
            &[lambda, 2_000_f64.sqrt().recip()],
        );
    }
    let years: Vec<f64> =
        (0..2_000).map(|row| if row == 0 { -1.0 } else { f64::from(2_020 + row % 4) }).collect();
    let x = Desk::new().apply("yeojohnson", &years, &[-1.0, 2_020.0, 2_023.0]).numbers("x");
    assert!(x.iter().all(|x| x.abs() < 50.0) && x.is_sorted_by(|a, b| a < b), "{x:?}");
}

#[test]
fn nist_certified_means_and_standard_deviations() {
    let Some(data) = folder() else { return };
    let desk = Desk::new();
    desk.write("certified.csv", std::fs::read(data.join("nist_strd/certified.csv")).unwrap());
    let certified = desk.rows("certified.csv");
    assert_eq!(certified.len(), 9);
    for set in certified {
        let text = std::fs::read_to_string(data.join("nist_strd").join(&set["file"])).unwrap();
        let mut values: Vec<&str> = text.split_whitespace().collect();
        values.drain(..values.len() - set["n"].parse::<usize>().unwrap());
        desk.write("t.csv", format!("x\n{}\n", values.join("\n")))
            .run("fit t.csv --steps zscore --out m.json --force");
        let [mean, sd] = ["mean", "sd_n_minus_1"].map(|name| set[name].parse::<f64>().unwrap());
        // Parsing moves each value by half a unit in its last place, and the sd by no more.
        assert!((desk.parameter("m.json", "mean") - mean).abs() <= 5e-15 * mean.abs(), "{set:?}");
        assert!(
            (desk.parameter("m.json", "sd") - sd).abs() <= 5e-15 * sd + f64::EPSILON / 2.0 * mean.abs(),
            "{set:?}"
        );
    }
}

#[test]
fn a_value_outside_the_domain_is_named_in_training_held_out_and_new_rows() {
    let desk = Desk::new();
    let table = |odd: &str| {
        let row = |row: usize| {
            format!(
                "s{row},{},{},{},{},{}\n",
                row % 2,
                row / 10,
                row * row % 7 + 1,
                2 * row + 3,
                40 - row % 5
            )
        };
        format!("id,y,set,a,b,c\n{}{odd}", (0..14).map(row).collect::<String>())
    };
    for (step, cells, parts) in [
        ("log", "1,0,1", ["column `b`", "value 0", "log(offset=1)"]),
        ("boxcox", "1,0,1", ["column `b`", "value 0", "yeojohnson"]),
        ("clr", "1,0,1", ["column `b`", "value 0", "clr(offset=1)"]),
        ("sqrt", "1,-2,1", ["column `b`", "value -2", "asinh"]),
        ("cpm", "1,-2,1", ["column `b`", "count -2", "quantilenorm"]),
        ("tmm", "1,-2,1", ["column `b`", "count -2", "quantilenorm"]),
        ("sizefactors", "1,-2,1", ["column `b`", "count -2", "quantilenorm"]),
        ("cpm", "0,0,0", ["column `a`", "library is empty", "log1p"]),
        ("tmm", "0,0,0", ["column `a`", "library is empty", "log1p"]),
        ("sizefactors", "0,0,0", ["column `a`", "library is empty", "log1p"]),
        ("pca(k=2)", "1,,1", ["column `b`", "missing", "`impute`"]),
        ("kmeans(k=2)", "1,,1", ["column `b`", "missing", "`impute`"]),
        ("residualize(by=b)", "1,,1", ["column `b`", "missing", "`impute`"]),
    ] {
        let (options, parts) =
            (format!("--target y --holdout set=1 --steps {step}"), [&parts[..], &["row `odd`"]].concat());
        for side in [0, 1] {
            desk.write("t.csv", table(&format!("odd,1,{side},{cells}\n")))
                .refuses(&format!("cv t.csv {options}"), &parts);
        }
        desk.write("clean.csv", table("")).run(&format!("fit clean.csv {options} --out m.json --force"));
        desk.refuses("predict m.json t.csv", &parts);
    }
    desk.run("fit clean.csv --features a,b,c --steps sizefactors --out m.json --force");
    desk.write("new.csv", "id,a,b,c\nthin,5,0,0\n")
        .refuses("transform m.json new.csv", &["row `thin`, column `b`", "tmm"]);
}

#[test]
fn a_step_across_the_row_needs_the_columns_that_select_drops() {
    let desk = Desk::new();
    for (first, needs_all) in
        [("log1p", false), ("cpm", true), ("clr(offset=1)", true), ("tmm", true), ("quantilenorm", true)]
    {
        desk.run(&format!("fit {COHORT} --steps '{first}, zscore, select(k=3)' --out m.json --force"));
        let kept = desk
            .run("params m.json --step select")
            .rows()
            .into_iter()
            .filter(|row| row["parameter"] == "kept");
        let kept: Vec<String> = kept.map(|row| row["column"].clone()).collect();
        assert_eq!(kept.len(), 3);
        desk.write("new.csv", format!("{}\n100,200,300\n", kept.join(",")));
        let output = desk.attempt("predict m.json new.csv");
        assert_eq!(
            (output.status == 2, output.stderr.contains("lacks 297 features")),
            (needs_all, needs_all),
            "{first}"
        );
    }
}

#[test]
fn choosing_columns_by_hand() {
    let desk = Desk::new();
    desk.write("t.csv", "y,a,twin,gappy,note,flat\n0,1,1,,,7\n0,2,2,,,7\n1,5,5,3,x,7\n1,6,6,,,7\n");
    let header = |steps: &str| {
        desk.run(&format!("fit t.csv --target y --model none --steps '{steps}' --out m.json --force"));
        desk.run("transform m.json t.csv").stdout.lines().next().unwrap().to_owned()
    };
    assert_eq!(header("dropmissing"), "id,a,twin,flat");
    assert_eq!(header("dropmissing(max=0.75)"), "id,a,twin,gappy,note,flat");
    assert_eq!(header("expressed(min=5, fraction=0.5)"), "id,a,twin,note,flat");
    assert_eq!(header("topvar(k=1)"), "id,a,note");
    assert_eq!(header("select(k=1, on=[twin, flat])"), "id,a,twin,gappy,note");
    assert_eq!(header("select(k=99)"), "id,a,twin,gappy,note,flat");
    // Class means of 1.5 and 5.5 give 16 between, over 1/2 within.
    assert_close(&[desk.parameter("m.json --column a", "score")], &[32.0]);
    desk.refuses("transform m.json t.csv --inverse --force", &["step select", "no inverse"]);
    desk.refuses(
        "fit t.csv --drop note --steps 'expressed(min=99)' --out n.json",
        &["step expressed", "keeps no column"],
    );
    desk.refuses("fit t.csv --steps 'select(k=1)' --out n.json", &["step select", "--target"]);
    desk.refuses("fit t.csv --steps select --out n.json", &["needs `k`", "select(k=50)"]);
}

#[test]
fn the_constant_rule_serves_the_shape_steps_too() {
    let desk = Desk::new();
    for step in ["boxcox", "yeojohnson", "quantile", "bin"] {
        let apply =
            |rule: &str| desk.apply(&format!("{step}(constant={rule})"), &[4.0; 5], &[4.0, -3.0, f64::NAN]);
        assert_close(&apply("zero").numbers("x"), &[0.0, 0.0, f64::NAN]);
        assert_close(&apply("unit").numbers("x"), &[0.0, -7.0, f64::NAN]);
        assert!(apply("drop").warns("constant-in-training") && apply("error").status == 2, "{step}");
    }
}

#[test]
fn residualize_takes_its_covariates_from_the_sheet_and_reports_an_unseen_level() {
    let desk = Desk::new();
    desk.write("t.csv", "id,x\np,1\nq,3\nr,10\ns,14\n").write("sheet.csv", "id,site\np,A\nq,A\nr,B\ns,B\n");
    desk.run("fit t.csv --samples sheet.csv --steps 'residualize(by=site)' --out m.json");
    let output = desk.write("new.csv", "x,site\n3,A\n3,B\n3,C\n").run("transform m.json new.csv");
    assert_close(&output.numbers("x"), &[1.0, -9.0, -4.0]);
    assert!(output.stdout.starts_with("id,x\n") && output.warns("unseen-category"));
}

#[test]
fn a_covariate_is_no_feature_to_earlier_steps_nor_when_none_is_chosen() {
    let desk = Desk::new();
    desk.write("t.csv", "age,site,g1,g2\n60,A,10,30\n,B,20,20\n70,A,30,10\n20,B,25,75\n");
    desk.run(
        "fit t.csv --steps 'cpm, impute, onehot, topvar(k=1), residualize(by=[age, site])' --out m.json",
    );
    assert_close(
        &[desk.parameter("m.json --column age", "mean"), desk.parameter("m.json", "intercept")],
        &[52.5, 437_500.0],
    );

    let study =
        "cv simulated_cohort.csv --target status --group subject --features gene00* --repeats 1 --model knn";
    let summary = desk.run(&format!("{study} --steps 'log1p, residualize(by=batch)|none' --json")).json();
    assert_eq!(summary["tuning"]["candidates"], 2);
    let scores =
        |steps: &str| desk.run(&format!("{study} --steps '{steps}' --json")).json()["scores"].clone();
    assert_eq!(scores("log1p, residualize(by=batch, adjust=false)"), scores("log1p"));
    desk.refuses(&format!("{study} --steps residualize(by=batch)|zscore"), &["differ in their covariates"]);
}

#[test]
fn a_free_column_that_select_drops_is_reported() {
    let (desk, model) = (Desk::new(), "--model ridge(penalty=1,free=[gene300]) --out m.json --force");
    assert!(desk.run(&format!("fit {COHORT} --steps 'zscore, select(k=2)' {model}")).warns("free-dropped"));
    assert!(
        !desk
            .run(&format!("fit {COHORT} --steps 'zscore, select(k=2, on=gene0*)' {model}"))
            .warns("free-dropped")
    );
}

#[test]
fn pca_and_kmeans_care_about_units_unless_a_scaler_comes_first() {
    let desk = Desk::new();
    let table = |unit: f64| {
        format!(
            "a,b\n{}",
            (0..30)
                .map(|row| format!("{},{}\n", f64::from(row % 7) * unit, row * row % 11 + row % 7))
                .collect::<String>()
        )
    };
    for (step, column) in [("pca(k=1, whiten=true)", "pc1"), ("kmeans(k=3)", "cluster1")] {
        let output = |scaler: &str, unit| {
            desk.write("t.csv", table(unit))
                .run(&format!("fit t.csv --steps '{scaler}{step}' --out m.json --force"));
            desk.run("transform m.json t.csv").numbers(column)
        };
        assert_close(&output("zscore, ", 1000.0), &output("zscore, ", 1.0));
        assert!(output("", 1000.0).iter().zip(output("", 1.0)).any(|(a, b)| (a - b).abs() > 0.5), "{step}");
    }
}

#[test]
fn steps_on_the_target_are_saved_and_undone() {
    let desk = Desk::new();
    desk.write("t.csv", "x,y\n1,1\n2,4\n3,9\n4,16\n").write("new.csv", "x\n10\n-5\n");
    desk.run("fit t.csv --target y --steps none --model linear --target-steps 'sqrt, zscore' --out m.json");
    assert_close(&[desk.parameter("m.json --step target:zscore", "mean")], &[2.5]);
    let output = desk.run("predict m.json new.csv");
    // A root of −5 has no inverse, so it gets the least training outcome.
    assert_close(&numbers(&output.rows(), "prediction"), &[100.0, 1.0]);
    assert!(output.warns("no-inverse"));
    desk.refuses(
        "cv t.csv --target y --target-steps bin",
        &["--target-steps", "`bin` has no inverse", "`yeojohnson`"],
    );
    desk.refuses(
        "cv t.csv --target y --folds 2 --target-steps 'log(offset=-1)'",
        &["step target:log", "row `1`", "value 1"],
    );
    desk.refuses("cv breast_cancer.csv --target diagnosis --target-steps log", &["numeric target"]);
}

#[test]
fn the_tb_counts_run_through_a_whole_pipeline() {
    let Some(data) = folder() else { return };
    let line = format!(
        "cv '{0}/tb_rnaseq/counts.txt.gz' --samples '{0}/tb_rnaseq/experiment-info.txt' --target status --group individual \
         --steps 'cpm, expressed, log2(offset=1), zscore, select(k=50)' --repeats 2 --json",
        data.display()
    );
    // scikit-learn gives 0.62 fold-wise, and 0.91 with the genes selected first.
    let auc = Desk::new().run(&line).json()["scores"]["auc"]["mean"].as_f64().unwrap();
    assert!((0.45..0.78).contains(&auc), "{auc}");
}

#[test]
fn selecting_genes_finds_nothing_in_shuffled_labels() {
    let Some(data) = folder() else { return };
    let line = format!(
        "cv '{}/golub/golub.csv.gz' --target class --steps 'zscore, select(k=50)' --model 'logistic(penalty=1/58)' \
         --repeats 1 --permutations 60 --json",
        data.display()
    );
    let test = &Desk::new().run(&line).json()["permutation"];
    assert!((test["mean"].as_f64().unwrap() - 0.5).abs() < 0.04 && test["p"] == 1.0 / 61.0, "{test}");
}
