//! The guarantee, as a user of the command would test it.

use crate::harness::Desk;

#[test]
fn huge_held_out_values_and_flipped_labels_change_no_bit_of_that_folds_parameters() {
    let desk = Desk::new();
    let poison = |line: &str| {
        let mut cells: Vec<&str> = line.split(',').collect();
        if cells[2] == "B2" {
            cells[3] = if cells[3] == "control" { "disease" } else { "control" };
            cells[4..]
                .iter_mut()
                .zip(["1e12", "", "7e9"].iter().cycle())
                .for_each(|(cell, huge)| *cell = huge);
        }
        cells.join(",") + "\n"
    };
    desk.write("poisoned.csv", desk.read("simulated_cohort.csv").lines().map(poison).collect::<String>());
    for pipeline in [
        "",
        "--steps 'log1p, impute(strategy=mean), robust'",
        "--steps 'impute, minmax' --model knn",
        "--steps 'tmm|cpm, impute, log1p|yeojohnson, zscore, select(k=10|50), pca(k=3)|none' --model 'ridge|knn(k=1|5)' --inner-folds 2",
    ] {
        let learned = |file: &str| {
            desk.run(&format!(
                "cv {file} --target status --group subject --fold-column batch {pipeline} --out run --force"
            ));
            ["B2", "B3"].map(|fold| desk.run(&format!("params run --fold {fold}")).stdout)
        };
        let ([clean, clean_other], [poisoned, poisoned_other]) =
            (learned("simulated_cohort.csv"), learned("poisoned.csv"));
        assert!(clean.lines().count() > 600 && clean == poisoned, "{pipeline}");
        assert!(clean_other != poisoned_other, "the other folds train on those rows");
    }
}

#[test]
fn one_thread_and_two_write_the_same_run() {
    let desk = Desk::new();
    for study in [
        "simulated_cohort.csv --target status --group subject",
        "breast_cancer.csv --target diagnosis --repeats 2",
    ] {
        let written = |threads: usize| {
            desk.run(&format!("cv {study} --threads {threads} --out run --force"));
            let files =
                ["folds.csv", "inner-folds.csv", "predictions.csv", "summary.json", "provenance.json"];
            (files.map(|name| desk.read(&format!("run/{name}"))), desk.run("params run").stdout)
        };
        assert!(written(1) == written(2), "{study}");
    }
}

#[test]
fn a_held_out_number_does_not_change_how_true_and_false_are_read() {
    let desk = Desk::new();
    let learned = |last: &str| {
        desk.write(
            "t.csv",
            format!("x,flag,y,set\n{}4,{last},3,test\n", "1,true,2,train\n2,false,5,train\n".repeat(3)),
        );
        desk.run("cv t.csv --target y --holdout set=test --model ridge(penalty=1) --out run --force");
        desk.run("params run").stdout
    };
    let clean = learned("true");
    assert!(
        clean.contains("zscore,flag,mean,0.5")
            && ["1e100", "5", ""].iter().all(|cell| learned(cell) == clean)
    );
    desk.write("t.csv", format!("id,x\n{}r,true\n", "r,2.5\n".repeat(20)))
        .refuses("inspect t.csv", &["`true` is not a number"]);
}
