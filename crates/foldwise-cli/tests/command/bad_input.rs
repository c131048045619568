//! Each mistake gets exit status 2, and a message with its place and its cure.

use crate::harness::Desk;

const CANCER: &str = "cv breast_cancer.csv --target diagnosis";

/// Twenty rows of `x,y`, with line 8 replaced.
fn table_with(line: &str) -> String {
    let row =
        |row: usize| if row == 6 { format!("{line}\n") } else { format!("{row},{}\n", ["a", "b"][row % 2]) };
    format!("x,y\n{}", (0..20).map(row).collect::<String>())
}

#[test]
fn files_that_cannot_be_read() {
    let desk = Desk::new();
    desk.refuses("cv absent.csv --target y", &["absent.csv", "no such file", "check the path"]);
    let refuses =
        |content: &str, parts: &[&str]| desk.write("t.csv", content).refuses("cv t.csv --target y", parts);
    refuses("", &["t.csv", "empty"]);
    refuses("x,y\n", &["no rows"]);
    refuses(&table_with("1,a,2"), &["t.csv", "line 8", "3 cells", "header has 2", "help:"]);
    refuses(&table_with("1"), &["line 8", "1 cell,", "help:"]);
    refuses(&table_with("<0.01,a"), &["line 8, column `x`", "`<0.01`", "--categorical"]);
    refuses(&table_with("-Inf,a"), &["line 8, column `x`", "infinite", "--na"]);
    refuses(&table_with("1e999,a"), &["line 8, column `x`", "infinite"]);
    refuses(&table_with("1,\"a"), &["line 8", "not closed"]);
    refuses(&table_with(&format!("1,{}", "a".repeat(2 << 20))), &["line 8", "1 MiB"]);
}

#[test]
fn unknown_names_get_the_nearest_valid_one() {
    let desk = Desk::new();
    desk.refuses(
        "cv breast_cancer.csv --target diagnosys",
        &["--target", "`diagnosys`", "did you mean `diagnosis`?"],
    );
    desk.refuses(&format!("{CANCER} --drop 'mean radus'"), &["--drop", "`mean radius`"]);
    desk.refuses(&format!("{CANCER} --positive malign"), &["--positive", "`malignant`"]);
    desk.refuses(&format!("{CANCER} --metric acuracy"), &["--metric", "`accuracy`"]);
    desk.refuses(&format!("{CANCER} --metric rmse"), &["`rmse`", "`auc`"]);
    desk.refuses(&format!(r#"{CANCER} --steps 'zscore(on=["mean aera"])'"#), &["step zscore", "`mean area`"]);
    desk.refuses("explain robst", &["`robust`"]);
}

#[test]
fn a_mistake_in_the_pipeline_is_underlined() {
    let desk = Desk::new();
    for (option, text, marks, cure) in [
        ("--steps", "impute, zscor", "        ^^^^^", "`zscore`"),
        ("--steps", "zscore(dof=0)", "       ^^^", "`ddof`"),
        ("--steps", "zscore(ddof=2)", "            ^", "from 0 to 1"),
        ("--steps", "robust(spread=irq)", "              ^^^", "`iqr`"),
        ("--steps", "impute zscore", "       ^^^^^^", "commas"),
        ("--steps", "log(offset=1", "            ^", "close each bracket"),
        ("--steps", "minmax(low=2)", "^^^^^^^^^^^^^", "below `high`"),
        ("--steps", "zscore, knn", "        ^^^", "--model"),
        ("--model", "knn(3)", "    ^", "name=value"),
        ("--model", "ridge(penalty=-1)", "              ^^", "0 or more"),
    ] {
        desk.refuses(
            &format!("{CANCER} {option} '{text}'"),
            &[option, &format!("| {text}\n  | {marks}\n"), cure],
        );
    }
    desk.refuses(&format!("{CANCER} --steps '{}'", "log, ".repeat(14_000)), &["64 KiB"]);
}

#[test]
fn designs_that_the_data_cannot_carry() {
    let desk = Desk::new();
    desk.write("one.csv", "x,y\n1,a\n2,a\n3,a\n")
        .refuses("cv one.csv --target y", &["column `y`", "single class", "--target"]);
    desk.write("one.csv", "x,y\n1,1\n2,1\n3,1.0\n").refuses("cv one.csv --target y", &["single class"]);
    desk.refuses("cv neighbours.csv --target class --folds 6", &["6 folds", "5 rows", "--folds 5 or fewer"]);
    desk.refuses("cv neighbours.csv --target class --folds loo", &["fold 1", "single class, `B`"]);
    desk.refuses("cv neighbours.csv --target class --holdout set=tset", &["--holdout", "`train`, `test`"]);
    desk.refuses(
        "cv neighbours.csv --target class --holdout set=test --model knn",
        &["k=5", "2 training rows"],
    );
    let cohort = "cv simulated_cohort.csv --target status";
    desk.refuses(&format!("{cohort} --group batch"), &["5 folds", "4 groups"]);
    desk.refuses(&format!("{cohort} --group batch --fold-column subject"), &["group `B1`", "both sides"]);
    desk.refuses(&format!("{cohort} --group-pattern '(Q.)'"), &["--group-pattern", "line 2", "`P01_v1`"]);
}

#[test]
fn what_a_model_cannot_take_names_the_step_to_add() {
    let desk = Desk::new();
    desk.write("t.csv", table_with(",a"))
        .refuses("cv t.csv --target y --steps zscore", &["row `7`, column `x`", "`impute`"]);
    desk.refuses("cv simulated_cohort.csv --target status --steps zscore", &["column `subject`", "`onehot`"]);
    desk.refuses(
        &format!("{CANCER} --steps log"),
        &["step log", "row `s102`", "`mean concavity`", "log(offset=1)"],
    );
    desk.refuses(&format!("{CANCER} --model linear"), &["model linear", "logistic"]);
    let overflow = desk.apply("zscore", &[1e-20, 2e-20], &[1e300]);
    assert!(
        overflow.status == 2
            && overflow.stderr.contains("step zscore: row `r1`, column `x`: the result overflows")
    );
    // Tables of RPKM have such values for genes that are not expressed.
    assert!(desk.apply("zscore", &[0.0, 1.3e-313], &[0.02]).stderr.contains("`expressed`"));
}

#[test]
fn indicators_fit_as_codes_and_are_refused_past_the_memory_limit_as_cells() {
    let desk = Desk::new();
    desk.write(
        "t.csv",
        format!("x,c,y\n{}", (0..3_000).map(|row| format!("1,c{row},{}\n", row % 2)).collect::<String>()),
    );
    let output = desk.run("cv t.csv --target y --max-memory 10M --repeats 1");
    assert!(!output.stderr.contains("chunks"), "{}", output.stderr);
    desk.refuses(
        "cv t.csv --target y --max-memory 10M --steps onehot,yeojohnson",
        &["step yeojohnson", "memory limit of 10.0 MB", "--max-memory"],
    );
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let desk = Desk::new();
    desk.write("t.csv", "time,event,x\n1,0,1\n2,1,2\n");
    for (options, part) in
        [("--target time,event,x", "several targets"), ("--target event --steps adasyn", "resampling")]
    {
        desk.refuses(&format!("cv t.csv {options}"), &[part, "not supported"]);
    }
    desk.write("e.cls", "#numeric\n#a\n").refuses("inspect e.cls --samples-in columns", &["no values"]);
}

#[test]
fn an_output_that_would_mislead_is_refused() {
    let desk = Desk::new();
    desk.write("t.csv", "x,id\n10,5\n20,7\n40,9\n").run("fit t.csv --steps zscore --out m.json");
    desk.refuses("transform m.json t.csv", &["the column `id`", "--id"]);
    desk.refuses("prepare t.csv --folds 3 --out folds", &["the column `id`"]);
    desk.run("fit t.csv --target x --model linear --out y.json");
    desk.refuses("predict y.json t.csv --out p.json", &[".json", ".csv"]);
    desk.refuses("predict y.json t.csv --out p.csv --shift ./p.csv", &["name one file"]);
    desk.refuses("fit t.csv --out -", &["standard output"]);
    desk.refuses("leaks t.csv --target x --out gaps.json", &[".html"]);
}

#[test]
fn a_name_that_went_into_a_reduction_is_refused() {
    let (desk, study) =
        (Desk::new(), "cv simulated_cohort.csv --target status --features 'gene00*' --repeats 1");
    desk.refuses(
        &format!("{study} --steps pca(k=2) --model lasso(free=[gene001])"),
        &["free= names `gene001`, which pca has replaced"],
    );
    desk.refuses(&format!("{study} --steps pca(k=2),zscore(on=[gene001])"), &["on= names `gene001`"]);
    desk.run(&format!(
        "{study} --steps pca(k=2,on=[gene002,gene003]),zscore --model ridge(penalty=1,free=[gene001])"
    ));
}
