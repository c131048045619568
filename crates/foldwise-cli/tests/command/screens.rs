//! Each screen against its snapshot. `UPDATE_EXPECT=1 cargo test` rewrites them.

use expect_test::expect_file;

use crate::harness::Desk;

const COHORT: &str = "simulated_cohort.csv --target status --group subject --batch batch";
const STEPS: &str = "--steps 'cpm, log2(offset=1), zscore, select(k=10|50)' --model 'logistic(penalty=0.1)'";

fn assert_fits(screen: &str) {
    screen.lines().for_each(|line| assert!(line.chars().count() <= 100, "{line}"));
}

#[test]
fn each_screen_is_as_it_was_and_fits_100_columns() {
    let desk = Desk::new();
    desk.write("copy.sh", "cp $1 $2");
    for (name, command) in [
        ("cv", format!("cv {COHORT} {STEPS} --permutations 9 --out run")),
        ("cv-warnings", "cv simulated_cohort.csv --target status --steps onehot --model knn".to_owned()),
        ("cv-numbers", "cv breast_cancer.csv --target 'mean area' --model 'ridge(penalty=1)'".to_owned()),
        ("cv-other", "cv --config run/study.toml --model 'knn(k=3)' --permutations 0 --out other".to_owned()),
        ("compare", "compare run other".to_owned()),
        ("leaks", format!("leaks {COHORT} {STEPS}")),
        ("verify", "verify run".to_owned()),
        ("fit", "fit --config run/study.toml --out model.json".to_owned()),
        (
            "predict",
            "predict model.json simulated_cohort.csv --target status --out predictions.csv".to_owned(),
        ),
        ("prepare", format!("prepare {COHORT} --repeats 1 --out folds")),
        ("inspect-one", "inspect spend.csv".to_owned()),
        ("inspect-some", "inspect breast_cancer.csv --features 'diagnosis,mean *' --model svm".to_owned()),
        ("inspect-wide", format!("inspect {COHORT}")),
        ("explain", "explain robust".to_owned()),
        #[cfg(unix)]
        ("probe", "probe spend.csv --run 'sh copy.sh {in} {out}'".to_owned()),
    ] {
        let output = desk.run(&command);
        let screen = output.stdout + &output.stderr;
        assert_fits(&screen);
        expect_file![format!("../screens/{name}.txt")].assert_eq(&screen);
    }
}

#[test]
fn long_names_and_huge_numbers_still_fit() {
    let (desk, long) = (Desk::new(), "a very long name ".repeat(12));
    let line = |row: usize| {
        format!(
            "{long}{},{long}{},-{}e300,{}e-200,{row},{}\n",
            row % 2,
            row % 3,
            row * row,
            1 << row,
            row % 7
        )
    };
    desk.write(
        "t.csv",
        format!("y,{long}1,{long}2,{long}3,{long}4,{long}5\n") + &(0..30).map(line).collect::<String>(),
    );
    for command in
        ["inspect t.csv", "inspect t.csv --features '*2'", "cv t.csv --target y", "leaks t.csv --target y"]
    {
        let output = desk.run(command);
        assert_fits(&(output.stdout + &output.stderr));
    }
}

#[test]
fn completions_and_man_pages_know_the_options() {
    let desk = Desk::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(desk.run(&format!("completions {shell}")).stdout.contains("group-pattern"), "{shell}");
    }
    assert!(
        desk.run("man").stdout.contains(".TH foldwise 1")
            && desk.run("man cv").stdout.contains(r"\-\-permutations")
    );
    desk.refuses("man vc", &["`vc`"]);
}
