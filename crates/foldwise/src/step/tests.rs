//! The scalers and the constant rule, against hand calculations.

use crate::{Applied, Code, Column, Fitted, Result, Spec, Study, Table};

const NAN: f64 = f64::NAN;

fn table(columns: &[&[f64]]) -> Table {
    Table::from_columns(
        columns.iter().zip(["a", "b", "c"]).map(|(cells, name)| (name, Column::Numbers(cells.to_vec()))),
    )
    .unwrap()
}

fn fit(step: &str, training: &[&[f64]]) -> Result<Applied<Fitted>> {
    Study::new(table(training), Spec::parse(step, "none")?).checks(false).fit()
}

/// What a step that was fitted on `training` makes of one new row.
#[track_caller]
fn assert_scales(step: &str, training: &[&[f64]], row: &[f64], expected: &[f64]) {
    let new = table(&row.chunks(1).collect::<Vec<_>>());
    let scaled = fit(step, training).unwrap().output.transform(&new).unwrap().output.row(0);
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-14 * b.abs();
    assert!(
        scaled.len() == expected.len() && scaled.iter().zip(expected).all(is_close),
        "{step}: {scaled:?}"
    );
}

#[test]
fn each_scaler_moves_and_stretches_as_defined() {
    // The mean is 5, the squares sum to 106, the quartiles are 1, 6 and 7, and the MAD is 5.
    let training: &[f64] = &[-1.0, 1.0, 6.0, NAN, 7.0, 12.0];
    for (step, expected) in [
        ("zscore", 15.0 / 26.5_f64.sqrt()),
        ("zscore(ddof=0)", 15.0 / 21.2_f64.sqrt()),
        ("zscore(center=false)", 20.0 / 26.5_f64.sqrt()),
        ("zscore(scale=false)", 15.0),
        ("minmax", 21.0 / 13.0),
        ("minmax(low=2, high=5)", 2.0 + 3.0 * 21.0 / 13.0),
        ("minmax(low=2, high=5, clip=true)", 5.0),
        ("maxabs", 20.0 / 12.0),
        ("robust", 14.0 / 6.0),
        ("robust(lower=0, upper=1)", 14.0 / 13.0),
        ("robust(spread=mad)", 14.0 / (1.4826 * 5.0)),
    ] {
        assert_scales(step, &[training], &[20.0], &[expected]);
    }
    assert_scales("maxabs", &[&[-8.0, 2.0]], &[4.0], &[0.5]);
}

#[test]
fn scalers_do_not_overflow_near_the_largest_number() {
    let (huge, small): (&[f64], &[f64]) = (&[-1.5e308, 1.5e308, 0.5e308], &[0.0, 4.0, 2.0]);
    assert_scales("minmax", &[huge, small], &[0.75e308, 1.0], &[0.75, 0.25]);
    assert_scales("minmax", &[small, &[-1.7e308, -0.7e308, -1e308]], &[1.0, 1.3e308], &[0.25, 3.0]);
    assert_scales("zscore", &[&[-1.6e308, -1.5e308, -1.4e308]], &[1.5e308], &[30.0]);
    assert_scales("zscore(scale=false)", &[&[1e308, 1.2e308]], &[1.5e308], &[0.4e308]);
}

#[test]
fn a_constant_column_is_dropped_zeroed_centred_or_refused() {
    let training: [&[f64]; 3] = [&[3.0, 3.0], &[0.0, 4.0], &[NAN, NAN]];
    for (step, expected) in [
        ("minmax(low=1, high=3)", &[2.0][..]),
        ("minmax(low=1, high=3, constant=zero)", &[0.0, 2.0, 0.0]),
        ("minmax(low=1, high=3, constant=unit)", &[15.0, 2.0, -9.0]),
        ("zscore(ddof=0, center=false, constant=zero)", &[0.0, 1.0, 0.0]),
        ("zscore(ddof=0, center=false, constant=unit)", &[10.0, 1.0, -5.0]),
        ("zscore(scale=false, constant=unit)", &[7.0, 0.0, -5.0]),
    ] {
        assert_scales(step, &training, &[10.0, 2.0, -5.0], expected);
    }
    let warning = &fit("robust", &training).unwrap().warnings[0];
    assert!(
        warning.code == Code::ConstantInTraining && warning.message.contains("(`a`, `c`)"),
        "{warning:?}"
    );
    assert!(
        fit("maxabs(constant=error)", &training)
            .unwrap_err()
            .message()
            .ends_with("`a` is constant in training")
    );
}

#[test]
fn robust_falls_back_on_the_mean_deviation_where_its_spread_is_only_rounding() {
    let step = |ulps: u32| 1024.0 * f64::EPSILON * f64::from(ulps);
    let flagged = |column: &[f64]| {
        let fitted = fit("robust", &[column, &[1.0, 2.0, 3.0, 4.0, 5.0], &[1.0; 5]]).unwrap();
        fitted
            .warnings
            .iter()
            .any(|warning| warning.code == Code::ZeroSpread && warning.message.starts_with("1 feature (`a`)"))
    };
    assert!(flagged(&[1024.0, 1024.0, 1024.0, 1024.0 + step(4), 2000.0]));
    assert!(!flagged(&[1024.0, 1024.0, 1024.0, 1024.0 + step(5), 2000.0]));
    assert_scales("robust", &[&[2.0, 2.0, 2.0, 2.0, 17.0]], &[8.0], &[2.0]);
}

#[test]
fn a_range_must_rise_by_a_finite_amount() {
    for step in ["minmax(low=1)", "minmax(low=-1e308, high=1e308)", "robust(lower=0.75)"] {
        assert!(Spec::parse(step, "none").unwrap_err().message().contains("must be below"), "{step}");
    }
}

#[test]
fn a_damaged_centre_or_scale_is_refused() {
    let saved = fit("zscore", &[&[1.0, 4.0, 7.0]]).unwrap().output.to_json().unwrap();
    for (sound, damaged) in [("[3.0]", "[0.0]"), ("[3.0]", "[null]"), ("[4.0]", "[null]")] {
        let error = Fitted::from_json(&saved.replace(sound, damaged)).unwrap_err();
        assert!(error.message().contains("no usable centre and scale"), "{error}");
    }
}

#[test]
fn scalers_tell_the_engine_what_they_can_do() {
    use super::{Inverse, Scale};
    for (step, sorts, scale) in [("zscore", false, Scale::SetByExtremes), ("robust", true, Scale::SetByBulk)]
    {
        let spec = Spec::parse(step, "none").unwrap();
        let method = &spec.steps[0].filled().next().unwrap().method;
        let traits = method.traits();
        assert_eq!(
            (traits.sorts, traits.scale, method.streaming().is_some(), traits.inverse),
            (sorts, scale, true, Inverse::Increasing)
        );
    }
}
