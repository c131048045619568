//! The merged and sorted-once paths against plain arithmetic on the training values.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::split::training_rows;
use crate::{Column, Field};

fn table_of(values: &[f64]) -> Table {
    Table::from_columns([("x", Column::Numbers(values.to_vec()))]).unwrap()
}

/// Row i is held out by fold i mod `folds`.
fn dealt(rows: usize, folds: usize) -> Vec<Vec<usize>> {
    (0..folds.min(rows)).map(|fold| (fold..rows).step_by(folds).collect()).collect()
}

fn sorted_training(values: &[f64], held_out: &[usize]) -> Vec<f64> {
    let mut kept: Vec<f64> = training_rows(held_out, values.len())
        .iter()
        .map(|&row| values[row])
        .filter(|x| !x.is_nan())
        .collect();
    kept.sort_by(f64::total_cmp);
    kept
}

/// Whole numbers, so that the plain sums are exact, with ties and gaps.
fn column() -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(prop_oneof![6 => (-50..50).prop_map(f64::from), 1 => Just(f64::NAN)], 2..200)
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn merged_moments_match_exact_sums_at_any_scale_and_offset(
        values in column(),
        folds in 2_usize..60,
        power in prop_oneof![Just(0), -660..970],
        offset in prop_oneof![Just(0.0), Just(1e12)],
    ) {
        let scale = 2_f64.powi(power);
        let table = table_of(&values.iter().map(|x| (x + offset) * scale).collect::<Vec<_>>());
        let held_out = dealt(values.len(), folds);
        let blocks = Blocks::<Moments>::new(&table, &held_out);
        for (fold, rows) in held_out.iter().enumerate() {
            let (kept, moments) = (sorted_training(&values, rows), blocks.training(fold));
            let (n, sum, squares) = (kept.len() as f64, kept.iter().sum::<f64>(), kept.iter().map(|x| x * x).sum::<f64>());
            prop_assert_eq!(moments.count[0], n);
            if kept.len() > 1 {
                let sd = ((n * squares - sum * sum) / (n * (n - 1.0))).sqrt();
                prop_assert_eq!(moments.min[0], (kept[0] + offset) * scale);
                prop_assert_eq!(moments.max[0], (kept[kept.len() - 1] + offset) * scale);
                prop_assert!((moments.mean(0) / scale - (sum / n + offset)).abs() <= 1e-15 * (offset + 1e2));
                prop_assert!((moments.sd(0, 1.0) / scale - sd).abs() <= 1e-13 * sd);
            }
        }
    }

    #[test]
    fn quantiles_from_one_sort_are_those_of_the_training_values(values in column(), folds in 2_usize..9, share in 0.0..=1.0) {
        let table = table_of(&values);
        let order = Order::new(&table);
        for rows in dealt(values.len(), folds) {
            let (mut kept, shares) = (sorted_training(&values, &rows), [share, 0.5, 0.0, 1.0]);
            let shared = order.quantiles(&table.take(&training_rows(&rows, values.len())), &shares).concat();
            for (share, quantile) in shares.iter().zip(&shared).filter(|_| !kept.is_empty()) {
                let position: f64 = share * (kept.len() - 1) as f64;
                let (below, above) = (kept[position.floor() as usize], kept[position.ceil() as usize]);
                prop_assert!((quantile - (below + position.fract() * (above - below))).abs() < 1e-12);
            }
            let bits = |values: Vec<f64>| values.into_iter().map(f64::to_bits).collect::<Vec<_>>();
            prop_assert_eq!(bits(shared), bits(quantiles_of(&mut kept, &shares)));
        }
    }

    #[test]
    fn merged_tails_are_the_ends_of_the_sorted_values(values in column(), folds in 2_usize..60) {
        let (table, held_out) = (table_of(&values), dealt(values.len(), folds));
        let blocks = Blocks::<Tails>::new(&table, &held_out);
        for (fold, rows) in held_out.iter().enumerate() {
            if let kept @ [first, second, ..] = &sorted_training(&values, rows)[..] {
                let Tails { low, high } = &*blocks.training(fold);
                prop_assert_eq!([-low.first[0], -low.second[0]], [*first, *second]);
                prop_assert_eq!([high.second[0], high.first[0]], [kept[kept.len() - 2], kept[kept.len() - 1]]);
                prop_assert_eq!(values[high.row[0] as usize], high.first[0]);
            }
        }
    }
}

#[test]
fn tiles_join_up_on_a_table_larger_than_one_in_both_directions() {
    let (rows, width) = (9_000, 300);
    let cells: Vec<f64> = (0..rows * width).map(|cell| (cell / width * (1 + cell % width)) as f64).collect();
    let table =
        Table::from_rows((0..width).map(|j| Field::numeric(j.to_string())).collect(), rows, cells).unwrap();
    let moments = Moments::of(&table);
    for column in 0..width {
        // 0 to n − 1 have mean (n − 1) / 2 and sample variance n (n + 1) / 12.
        let (factor, n) = ((column + 1) as f64, rows as f64);
        assert!((moments.mean(column) / (factor * (n - 1.0) / 2.0) - 1.0).abs() < 1e-14);
        assert!((moments.sd(column, 1.0) / (factor * (n * (n + 1.0) / 12.0).sqrt()) - 1.0).abs() < 1e-14);
    }
}

#[test]
fn a_constant_spans_at_most_four_units_in_the_last_place() {
    let spanning = |start: f64, ulps| {
        Moments::of(&table_of(&[start, (0..ulps).fold(start, |x, _| x.next_up())])).is_constant(0)
    };
    for start in [0.3, -1e300, 1e-200] {
        assert!(spanning(start, 4) && !spanning(start, 5));
    }
}

#[test]
fn the_shared_order_tells_apart_values_that_differ_in_their_last_bits() {
    for rows in [1, 37, 1_500] {
        let cell = |at: usize| {
            if at % 11 == 3 {
                f64::NAN
            } else {
                f64::from_bits(1_f64.to_bits() + (at * 7_919 % 3_001) as u64) * [1.0, -1.0][at % 2]
            }
        };
        let fields = (0..21).map(|j| Field::numeric(j.to_string())).collect();
        let table = Table::from_rows(fields, rows, (0..rows * 21).map(cell).collect::<Vec<_>>()).unwrap();
        let (part, shares) = (
            table.take(&(0..rows).filter(|row| row % 5 != 2).collect::<Vec<_>>()),
            [0.0, 0.3, 0.5, 0.8, 1.0],
        );
        let (shared, plain) = (
            Order::new(&table).quantiles(&part, &shares),
            part.map_columns(|_, values| quantiles_of(values, &shares)),
        );
        assert!(
            (0..21).all(|j| (0..5).all(|at| shared[at][j].to_bits() == plain[j][at].to_bits())),
            "{rows}"
        );
    }
}

#[test]
fn moments_follow_a_scaler_without_reading_the_table() {
    use crate::table::{Map, Op};
    // Nine columns fill one run of lanes and overlap another.
    let cells: Vec<f64> = [0.0, 4.0, 12.0].iter().flat_map(|rise| [1e15 + rise; 9]).collect();
    let table =
        Table::from_rows((0..9).map(|j| Field::numeric(format!("x{j}"))).collect(), 3, cells).unwrap();
    let read = |maps: &[(Op, f64)]| {
        let view = table.mapped(maps.iter().filter_map(|&(op, operand)| Map::new(op, vec![operand; 9])));
        Moments::of(&table).as_read(&view.select(&[8]))
    };
    // The values read as 0, 1 and 3.
    let moments = read(&[(Op::Subtract, 1e15), (Op::Divide, 4.0)]).unwrap();
    assert!((moments.mean(0) - 4.0 / 3.0).abs() < 1e-14, "{moments:?}");
    assert!((moments.sd(0, 1.0) - (7.0_f64 / 3.0).sqrt()).abs() < 1e-14);
    assert_eq!(read(&[(Op::AtMost, 1e15)]), None);
}
