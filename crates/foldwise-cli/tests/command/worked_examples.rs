//! Small examples whose values were worked out by hand.

use crate::harness::{Desk, Output, assert_close, numbers, texts};

/// Cross-validates with `held_out` as the one held-out row, and saves the run as `run`.
fn holdout(desk: &Desk, steps: &str, training: &[f64], held_out: f64) -> Output {
    let lines: String = training.iter().enumerate().map(|(row, x)| format!("{x},{row},train\n")).collect();
    desk.write("t.csv", format!("x,y,set\n{lines}{held_out},9,test\n"));
    desk.run(&format!(
        "cv t.csv --target y --holdout set=test --steps '{steps}' --model 'knn(k=1)' --out run --force"
    ))
}

#[test]
fn a_fold_learns_its_mean_and_sd_from_its_training_rows() {
    let desk = Desk::new();
    holdout(&desk, "zscore", &[0.0, 1.0, 0.15], 0.5);
    assert_close(
        &["mean", "sd"].map(|name| desk.parameter("run", name)),
        &[0.383_333_333_3, 0.539_289_656_2],
    );
}

#[test]
fn a_far_held_out_value_is_reported_and_nothing_is_refitted() {
    let desk = Desk::new();
    assert!(holdout(&desk, "zscore", &[0.0, 0.10, 0.09], 100.0).warns("held-out-shift"));
    assert_close(
        &["mean", "sd"].map(|name| desk.parameter("run", name)),
        &[0.063_333_333_3, 0.055_075_705_47],
    );

    let applied = desk.apply("zscore", &[0.0, 0.10, 0.09], &[100.0, 0.0, 0.10]);
    let z = applied.numbers("x");
    assert_close(&[z[0] - z[1], z[0] - z[2]], &[1_815.682_598, 1_813.866_915]);
    assert!(applied.warns("held-out-shift"));
}

#[test]
fn held_out_values_are_scaled_as_training_values_and_clipped_only_on_request() {
    let desk = Desk::new();
    assert_eq!(desk.apply("zscore", &[3.0, 5.0, 7.0], &[9.0]).numbers("x"), [2.0]);
    let minmax = |steps| desk.apply(steps, &[2.0, 4.0, 8.0], &[2.0, 4.0, 8.0, 10.0]).numbers("x");
    assert_eq!(minmax("minmax"), [0.0, 1.0 / 3.0, 1.0, 4.0 / 3.0]);
    assert_eq!(minmax("minmax(clip=true)"), [0.0, 1.0 / 3.0, 1.0, 1.0]);
    assert_close(&minmax("minmax(low=-1, high=2)"), &[-1.0, 0.0, 2.0, 3.0]);
    assert_eq!(desk.apply("maxabs", &[-4.0, 2.0], &[1.0, 8.0]).numbers("x"), [0.25, 2.0]);
    assert!(desk.apply("minmax(clip=true)", &[2.0, 4.0, 8.0], &[1e4]).warns("held-out-shift"));
}

#[test]
fn every_scaler_follows_the_constant_rule() {
    let desk = Desk::new();
    for scaler in ["zscore", "minmax", "robust", "maxabs"] {
        assert!(holdout(&desk, scaler, &[4.0; 3], 7.0).warns("constant-in-training"));
        assert_eq!(desk.parameter("run --column x", "dropped"), 1.0);
        let with =
            |rule: &str| desk.apply(&format!("{scaler}(constant={rule})"), &[4.0; 3], &[7.0, f64::NAN]);
        assert_close(&with("zero").numbers("x"), &[0.0, f64::NAN]);
        assert_close(&with("unit").numbers("x"), &[3.0, f64::NAN]);
        assert!(with("error").status == 2 && with("error").stderr.contains("`x` is constant"));
    }
}

#[test]
fn scaling_on_all_rows_would_turn_one_third_into_three_thirds() {
    let desk = Desk::new();
    let options =
        "--target class --holdout set=test --model 'knn(k=1)' --metric accuracy --json --force --out run";
    let honest = desk.run(&format!("cv neighbours.csv --steps zscore {options}")).json();
    assert_eq!(honest["scores"]["accuracy"]["mean"], 1.0 / 3.0);
    assert_eq!(texts(&desk.rows("run/predictions.csv"), "prediction"), ["A", "A", "B"]);
    let sds = |of: &str| ["f1", "f2"].map(|column| desk.parameter(&format!("{of} --column {column}"), "sd"));
    assert_close(&sds("run"), &[7.071_067_812, std::f64::consts::FRAC_1_SQRT_2]);

    // Rows a and b are the first two, and q2 is the fourth.
    let distances = |model: &str| {
        let scaled = desk.run(&format!("transform {model} neighbours.csv"));
        let (f1, f2) = (scaled.numbers("f1"), scaled.numbers("f2"));
        [0, 1].map(|row| (f1[3] - f1[row]).hypot(f2[3] - f2[row]))
    };
    desk.write("training.csv", desk.read("neighbours.csv").lines().take(3).collect::<Vec<_>>().join("\n"));
    desk.run("fit training.csv --features f1,f2 --steps zscore --out honest.json");
    assert_close(&distances("honest.json"), &[1.131_370_850, 1.442_220_510]);

    desk.run("fit neighbours.csv --features f1,f2 --steps zscore --out leaky.json");
    assert_close(&sds("leaky.json"), &[70.851_958_34, 0.389_871_773_8]);
    assert_close(&distances("leaky.json"), &[2.051_956_704, 0.532_050_950_1]);
    let (scaled, raw) = (desk.run("transform leaky.json neighbours.csv").stdout, desk.read("neighbours.csv"));
    let roles = raw.lines().map(|line| line.splitn(4, ',').last().unwrap());
    desk.write(
        "scaled.csv",
        scaled.lines().zip(roles).map(|(a, b)| format!("{a},{b}\n")).collect::<String>(),
    );
    assert_eq!(
        desk.run(&format!("cv scaled.csv --steps none {options}")).json()["scores"]["accuracy"]["mean"],
        1.0
    );
}

#[test]
fn one_skewed_column() {
    let desk = Desk::new();
    for (steps, expected, skewness) in [
        ("zscore", [-0.357_658_571_5, -0.268_243_928_6, 2.845_011_364], 2.663_024_070),
        ("zscore(ddof=0)", [-0.377_005_236_9, -0.282_753_927_7, 2.998_905_293], 2.663_024_070),
        ("robust", [-1.0, 1.095_238_095, 74.047_619_05], 2.663_024_070),
        ("log10", [2.079_181_246, 2.531_478_917, 3.903_089_987], 2.325_450_527),
        ("quantile", [0.0, 8.0 / 9.0, 1.0], 0.0),
        ("minmax", [0.0, 0.027_918_781_7, 1.0], 2.663_024_070),
    ] {
        desk.run(&format!("fit spend.csv --steps '{steps}' --out m.json --force"));
        desk.run("transform m.json spend.csv --out t.csv --force");
        let x = numbers(&desk.rows("t.csv"), "spend");
        assert_close(&[x[0], x[8], x[9]], &expected);
        let moment = |power| {
            x.iter().map(|value| (value - x.iter().sum::<f64>() / 10.0).powi(power)).sum::<f64>() / 10.0
        };
        assert_close(&[moment(3) / moment(2).powf(1.5)], &[skewness]);
        let restored = desk.run("transform m.json t.csv --inverse").numbers("spend");
        assert_close(&restored, &numbers(&desk.rows("spend.csv"), "spend"));
    }
    assert_close(
        &desk.write("new.csv", "spend\n12000\n").run("transform m.json new.csv").numbers("spend"),
        &[1.507_614_213],
    );

    desk.run("fit spend.csv --steps 'robust, zscore, zscore' --out m.json --force");
    assert_eq!(["median", "iqr", "scale"].map(|name| desk.parameter("m.json", name)), [225.0, 105.0, 105.0]);
    assert_close(&[desk.parameter("m.json --step zscore", "sd")], &[2_460.447_114 / 105.0]);
    assert_close(&[desk.parameter("m.json --step zscore#2", "sd")], &[1.0]);
}

#[test]
fn robust_takes_the_mad_and_falls_back_when_the_spread_is_zero() {
    let desk = Desk::new();
    // Deviations from the median 4 are 3, 2, 0, 3 and 96.
    assert_close(
        &desk.apply("robust(spread=mad)", &[1.0, 2.0, 4.0, 7.0, 100.0], &[10.0]).numbers("x"),
        &[6.0 / (3.0 * 1.4826)],
    );
    let sparse = desk.apply("robust", &[0.0, 0.0, 0.0, 0.0, 10.0], &[10.0]);
    assert_eq!(sparse.numbers("x"), [5.0]);
    assert!(sparse.warns("zero-spread"));
}

#[test]
fn impute_and_onehot_learn_from_training_and_name_their_columns() {
    let desk = Desk::new();
    desk.write("t.csv", "id,n,Lot Area,c\na,1,3,red\nb,,0,blue\nc,2,7,\nd,9,1,red\n");
    desk.write("new.csv", "c,Lot Area,n,id\ngreen,15,NA,p\n,3,5,q\n");
    desk.run(
        r#"fit t.csv --steps 'impute(indicator=true), onehot, log2(offset=1, on=["Lot *"])' --out m.json"#,
    );
    let applied = desk.run("transform m.json new.csv");
    assert_eq!(
        applied.stdout,
        "id,n,n_missing,Lot Area,c=blue,c=red,c_missing\np,2,1,4,0,0,0\nq,5,0,2,0,0,1\n"
    );
    assert!(applied.warns("unseen-category") && applied.stderr.contains("c=green"));

    desk.run("transform m.json t.csv --out coded.csv");
    assert_eq!(desk.run("transform m.json coded.csv --inverse").stdout, desk.read("t.csv"));
    assert_eq!(desk.apply("impute(strategy=mean)", &[1.0, 2.0, 9.0], &[f64::NAN]).numbers("x"), [4.0]);
    assert_eq!(
        desk.apply("impute(strategy=constant, value=-1/4)", &[1.0], &[f64::NAN]).numbers("x"),
        [-0.25]
    );
}
