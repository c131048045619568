//! The series, and the sums that folds share, against the direct search.

use super::*;
use crate::kernel::random::Seed;
use crate::split::{Rows, Split};
use crate::table::{Field, Table};
use crate::training::Cohort;

const ROWS: usize = 900;
const WIDTH: usize = 6;

fn power(family: Family) -> Power {
    let bounds = [f64::NEG_INFINITY, f64::INFINITY];
    Power { family, standardize: true, ddof: 1.0, bounds, robust: false, constant: Constant::Drop }
}

/// The first of three folds, whose held-out cells are all `held_out`.
fn training(family: Family, held_out: f64) -> Training {
    let mut random = Seed::default().stream();
    let mut cell = |row: usize, column: usize| match (column, random.normal()) {
        _ if row.is_multiple_of(3) => held_out,
        (0, z) => (3.0 + z).exp(),
        (1, z) => 1e9 + z,
        // The blocks lie apart.
        (2, z) => (z / 3.0 + (row % 3) as f64).exp(),
        (3, z) if z > 1.0 => f64::NAN,
        (4, z) if family == Family::YeoJohnson => -(z / 2.0).exp(),
        // So skewed that its power is past the series' radius.
        (5, z) => 100.0 - z.exp(),
        (_, z) => 10.0 + z,
    };
    let cells: Vec<f64> = (0..ROWS * WIDTH).map(|at| cell(at / WIDTH, at % WIDTH)).collect();
    let table =
        Table::from_rows((0..WIDTH).map(|j| Field::numeric(j.to_string())).collect(), ROWS, cells).unwrap();
    let mut split = Split::default();
    split.held_out = (0..3).map(|fold| (fold..ROWS).step_by(3).collect()).collect();
    Cohort::new(&table, Rows::independent(ROWS, None), false).unwrap().folds(&split).training(0)
}

#[test]
fn a_series_gives_what_the_direct_search_does() {
    for family in [Family::BoxCox, Family::YeoJohnson] {
        let power = power(family);
        let training = training(family, 1.0);
        let moments = training.moments();
        let shared = training.shared_log_sums(family == Family::YeoJohnson).unwrap();
        training.table().map_columns(|j, values| {
            let range = [moments.min[j], moments.max[j]];
            let mean = moments.mean(j);
            let own = LogSums::new(&mut values.clone(), family.shift());
            let direct = power.fit_directly(values, range, mean).unwrap();
            for parts in [&shared[j][..], &[&own]] {
                let Some(series) = power.fit_by_series(parts, range, mean) else { return assert_eq!(j, 5) };
                assert!((series[0] - direct[0]).abs() * direct[3] < 1e-11, "{j}: {series:?}, {direct:?}");
                let [ours, theirs] = [series, direct].map(|parameters| family.transform(parameters, range));
                assert!(j != 5 && (ours[0] - theirs[0]).abs() + (ours[1] - theirs[1]).abs() < 1e-9, "{j}");
            }
        });
    }
}

#[test]
fn shared_sums_keep_no_trace_of_the_held_out_rows() {
    let fit = |held_out: f64| power(Family::YeoJohnson).fit(&training(Family::YeoJohnson, held_out)).unwrap();
    for held_out in [1e300, -5.0, f64::NAN] {
        assert_eq!(fit(held_out), fit(1.0));
    }
}
