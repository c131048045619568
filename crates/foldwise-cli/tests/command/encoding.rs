//! Encoding levels, and resampling classes.

use crate::harness::{Desk, assert_close, numbers, texts};

#[test]
fn ordinal_follows_the_given_order_and_refuses_a_level_outside_it() {
    let desk = Desk::new();
    desk.write("t.csv", "x,size\n1,small\n2,large\n3,\n4,small\n").write("new.csv", "x,size\n1,medium\n");
    for order in [
        "--steps 'ordinal(order=[small, medium, large])'",
        "--steps ordinal --ordered size=small,medium,large",
    ] {
        desk.run(&format!("fit t.csv {order} --out m.json --force"));
        assert_close(&desk.run("transform m.json t.csv").numbers("size"), &[0.0, 2.0, f64::NAN, 0.0]);
        assert_close(&desk.run("transform m.json new.csv").numbers("size"), &[1.0]);
    }
    desk.run("fit t.csv --steps 'ordinal(order=[small, large])' --out two.json");
    desk.refuses("transform two.json new.csv", &["column `size`", "`medium` is not among `small`, `large`"]);
    desk.refuses(
        "fit t.csv --steps 'ordinal(order=[small, medium]), zscore' --out x.json",
        &["`large` is not among"],
    );

    desk.run("fit t.csv --steps ordinal --out sorted.json");
    assert!(desk.run("transform sorted.json new.csv").warning("unseen-category").contains("became missing"));
}

#[test]
fn smote_refuses_a_small_class_missing_values_and_a_numeric_target() {
    let desk = Desk::new();
    desk.write("t.csv", "x,gap,y\n1,1,a\n2,,a\n3,2,a\n4,3,a\n5,4,a\n6,5,b\n7,6,b\n8,6,b\n");
    let fit = "fit t.csv --model 'ridge(penalty=1)' --out m.json";
    desk.refuses(
        &format!("{fit} --target y --steps 'impute, smote'"),
        &["`b` has 3 training rows", "lower k"],
    );
    desk.refuses(&format!("{fit} --target y --steps 'smote(k=2)'"), &["column `gap`", "`impute`"]);
    desk.refuses(&format!("{fit} --target x --drop y --steps 'impute, smote'"), &["this target has none"]);
    desk.run(&format!("{fit} --target y --steps 'impute, smote(k=2)'"));
    assert_eq!(desk.parameter("m.json", "resampled:b"), 5.0);
    assert_close(&desk.run("transform m.json t.csv").numbers("x"), &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
}

#[test]
fn prepare_resamples_the_training_table_alone() {
    let desk = Desk::new();
    let study = "breast_cancer.csv --target diagnosis --features 'mean r*,mean t*' --folds 2 --repeats 1";
    for (step, each) in [("smote", 178..=179), ("undersample", 106..=106)] {
        desk.run(&format!("prepare {study} --steps 'zscore, {step}' --out {step}"));
        let [training, held_out, inner] = ["training", "held-out", "inner-folds"]
            .map(|file| desk.rows(&format!("{step}/repeat-1/fold-1/{file}.csv")));
        let malignant = texts(&training, "diagnosis").iter().filter(|class| **class == "malignant").count();
        assert!(each.contains(&malignant) && training.len() == 2 * malignant, "{step}: {malignant}");
        assert!((284..=285).contains(&held_out.len()));
        assert_eq!(texts(&inner, "id"), texts(&training, "id"));
    }
}

/// 120 rows in which `y` follows `zip`. The wards lie within the sites, and the zips do not.
fn sites() -> Desk {
    let line = |row: usize| {
        let site = row / 20;
        let zip = row % 4;
        let y = 10 * zip + 7 * site + row % 3;
        format!("s{site},h{},{},w{},z{zip},{y}\n", site / 3, 2001 + site, row / 10)
    };
    let desk = Desk::new();
    desk.write("t.csv", format!("site,half,year,ward,zip,y\n{}", (0..120).map(line).collect::<String>()));
    desk
}

#[test]
fn levels_that_lie_within_groups_or_times_teach_the_model_nothing() {
    let desk = sites();
    for design in ["--group site", "--time year"] {
        let fit = desk.run(&format!(
            "fit t.csv --target y --features ward {design} --steps targetencode --model 'ridge(penalty=0.01)' \
             --out m.json --force"
        ));
        assert!(fit.warning("not-encoded").contains("`ward`"));
        // The mean of y is 10 × 1.5 + 7 × 2.5 + 1.
        assert_close(&desk.run("predict m.json t.csv").numbers("prediction"), &[33.5; 120]);
    }
}

#[test]
fn targetencode_refuses_training_rows_of_one_group_or_time() {
    let desk = sites();
    let study = "t.csv --target y --features zip --steps targetencode --model 'ridge(penalty=0.01)'";
    for design in ["--group half --folds 2", "--time year --folds 5"] {
        desk.refuses(
            &format!("cv {study} {design}"),
            &["step targetencode", "too few groups or times", "onehot"],
        );
    }
    assert!(!desk.run(&format!("cv {study} --time year --folds 2")).warns("not-encoded"));
}

#[test]
fn an_inner_fold_of_one_time_is_only_a_warning_for_targetencode() {
    let desk = sites();
    let study = "t.csv --target y --features zip --time year --steps 'targetencode, zscore' --model ridge";
    for command in [format!("fit {study} --out m.json"), format!("cv {study} --folds 2 --out run")] {
        assert!(desk.run(&command).warning("not-encoded").contains("An inner fold"));
    }
    desk.run("verify run");
}

#[test]
fn the_reference_level_follows_a_declared_order_and_the_order_of_numbers() {
    let desk = Desk::new();
    desk.write("t.csv", "dose,stage,x\n10,high,1\n2,low,2\n5,mid,3\n10,high,4\n5,mid,5\n");
    for (settings, header) in [
        ("drop=first", "dose=10,dose=5,stage=high,stage=mid,x"),
        ("drop=first, min_count=2", "dose=10,stage=high,x"),
    ] {
        desk.run(&format!(
            "fit t.csv --categorical dose --ordered stage=none,low,mid,high --steps 'onehot({settings})' \
             --out m.json --force"
        ));
        let output = desk.run("transform m.json t.csv").stdout;
        assert_eq!(output.lines().next().unwrap().trim_start_matches("id,"), header);
    }
}

#[test]
fn smote_is_not_blamed_for_a_column_that_select_dropped() {
    let desk = Desk::new();
    let study = "fit breast_cancer.csv --target diagnosis --steps 'zscore, smote, select(k=2)' --out m.json";
    assert!(
        desk.run(&format!("{study} --model 'ridge(penalty=1, free=[\"mean texture\"])'"))
            .warns("free-dropped")
    );
}

#[test]
fn na_is_missing_in_an_order_that_lacks_it() {
    let desk = Desk::new();
    desk.write("t.csv", "id,size\na,high\nb,NA\nc,low\n").write("new.csv", "id,size\nd,unknown\n");
    for (order, positions) in [("low,high", "a,1\nb,\nc,0\n"), ("NA,low,high", "a,2\nb,0\nc,1\n")] {
        desk.run(&format!("fit t.csv --ordered size={order} --steps ordinal --out m.json --force"));
        assert_eq!(desk.run("transform m.json t.csv").stdout, format!("id,size\n{positions}"));
    }
    desk.refuses("transform m.json new.csv", &["`unknown` is not among", "--na"]);
}

#[test]
fn training_rows_are_encoded_by_the_transformed_target_as_new_rows_are() {
    let desk = Desk::new();
    let line =
        |row: usize| format!("{},c{},{}\n", 100_000 * (1 + row % 3) + row * 997, row % 3, row * 7 % 11);
    desk.write("t.csv", format!("price,city,x\n{}", (0..60).map(line).collect::<String>()));
    let study = "t.csv --target price --target-steps log --folds 2 --repeats 1";
    assert!(!desk.run(&format!("cv {study} --steps 'targetencode, zscore'")).warns("unscaled-input"));
    desk.run(&format!("prepare {study} --steps 'targetencode, zscore|robust' --out p"));
    // Three levels of equal size lie within two standard deviations of their centre.
    let cities = numbers(&desk.rows("p/repeat-1/fold-1/training.csv"), "city");
    assert!(cities.iter().all(|city| city.abs() < 3.0), "{cities:?}");
}

#[test]
fn na_is_no_reference_level() {
    let desk = Desk::new();
    desk.write("t.csv", "dose,x\n10,1\n2,2\nNA,3\n10,4\n");
    desk.run("fit t.csv --categorical dose --steps 'onehot(drop=first)' --out m.json");
    assert!(desk.run("params m.json").stdout.contains("reference:2,"));
}
