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

#[test]
fn columns_are_found_constant_whatever_lies_beside_them() {
    let constants = |columns: &[[f64; 2]]| {
        let named =
            columns.iter().enumerate().map(|(j, cells)| (j.to_string(), Column::Numbers(cells.to_vec())));
        Moments::of(&Table::from_columns(named).unwrap()).constants()
    };
    let ulp = f64::from_bits(1);
    for constant in [
        [7.0; 2],
        [-1e9, (-1e9_f64).next_up()],
        [1e200, 1e200_f64.next_up()],
        [-2.0 * ulp, 2.0 * ulp],
        [f64::NAN; 2],
    ] {
        assert_eq!(constants(&[[1.0, 2.0], constant]), [1], "{constant:?}");
        assert_eq!(constants(&[constant]), [0]);
    }
    assert!(constants(&[[-1.0, 1.0], [-2.0 * ulp, 3.0 * ulp], [1e-310, 2e-310]]).is_empty());
}

#[test]
fn a_column_with_too_few_values_has_no_mean_or_no_spread() {
    let [none, one] = [f64::NAN, 3.0].map(|cell| Moments::of(&table_of(&[cell, f64::NAN])));
    assert!(none.mean(0).is_nan() && none.present(&none.min)[0].is_nan());
    assert_eq!([one.means(), one.sds(1.0), one.present(&one.min)], [[3.0], [0.0], [3.0]]);
    assert_eq!(Moments::of(&table_of(&[-1.0, 5.0, 2.0])).sds(1.0), [3.0]);
}

#[test]
fn two_values_are_told_from_three_by_the_moments_alone() {
    for (offset, unit) in [(0.0, 1.0), (5.0, 1e200), (-70.0, 1e-200)] {
        let is_two = |cells: &[f64]| {
            Moments::of(&table_of(&cells.iter().map(|x| (x + offset) * unit).collect::<Vec<_>>()))
                .is_two_valued(0)
        };
        assert!(is_two(&[3.0, 10.0, 3.0, 3.0, f64::NAN, 3.0]) && is_two(&[0.0, 1.0]));
        assert!(!is_two(&[3.0, 10.0, 3.0, 3.0, 3.001]) && !is_two(&[0.0, 0.99, 1.0, 1.0]));
    }
}

#[test]
fn moments_are_exact_at_the_ends_of_the_range_of_numbers() {
    for size in [1.6e308, -1.6e308, 1e-305] {
        // The mean is 0.75, and the population variance 1/16.
        let moments = Moments::of(&table_of(&[0.5 * size, size].repeat(20)));
        assert!(
            (moments.mean(0) / size - 0.75).abs() < 1e-15
                && (moments.sd(0, 0.0) / size.abs() - 0.25).abs() < 1e-15
        );
    }
    // The first pass's mean cannot fall between these, and the second corrects for that.
    let moments = Moments::of(&table_of(&[1e15, 1e15 + 0.125, 1e15 + 0.125, 1e15 + 0.125]));
    assert_eq!(moments.sd(0, 1.0), 0.0625);
}

#[test]
fn moments_follow_a_stretch_that_changes_their_unit_unless_it_is_past_trusting() {
    use crate::table::{Map, Op};
    let read = |cells: &[f64], op: Op, operand: f64| {
        let table = table_of(cells);
        Moments::of(&table).as_read(&table.mapped(Map::new(op, vec![operand])))
    };
    let moments = read(&[1.0, 4.0, 7.0], Op::Multiply, 3.0).unwrap();
    assert_eq!((moments.mean(0), moments.sd(0, 1.0)), (12.0, 9.0));
    assert_eq!(read(&[1.0, 4.0, 7.0], Op::Subtract, -1e200), None);
    let constant = read(&[1e200, 1e200], Op::Subtract, 1e200).unwrap();
    assert_eq!((constant.mean(0), constant.sd(0, 1.0)), (0.0, 0.0));
}

#[test]
fn rows_that_no_fold_holds_out_always_train() {
    let (table, held_out) = (table_of(&[1.0, 2.0, 4.0, 9.0]), [vec![0], vec![2]]);
    let blocks = Blocks::<Moments>::new(&table, &held_out);
    assert_eq!([0, 1].map(|fold| blocks.training(fold).mean(0)), [5.0, 4.0]);
    assert_eq!(Blocks::<Moments>::new(&table, &held_out[..1]).training(0).mean(0), 5.0);
}

#[test]
fn the_first_row_to_hold_an_extreme_is_named() {
    // They lie in one tile, and in two.
    for rows in [5, 100] {
        let mut cells = vec![0.0; rows];
        (cells[1], cells[rows - 1]) = (9.0, 9.0);
        assert_eq!(Tails::of(&table_of(&cells)).high.row, [1.0]);
    }
}

#[test]
fn the_shared_order_skips_a_column_that_is_all_missing_in_training() {
    let columns = [("a", [f64::NAN, f64::NAN, 5.0]), ("b", [-1e300, 3e300, 0.0])];
    let table =
        Table::from_columns(columns.map(|(name, cells)| (name, Column::Numbers(cells.to_vec())))).unwrap();
    let medians = Order::new(&table).quantiles(&table.take(&[0, 1]), &[0.5]).concat();
    assert!(medians[0].is_nan() && medians[1] == 1e300, "{medians:?}");
    assert!(quantiles_of(&mut vec![f64::NAN], &[0.5])[0].is_nan());
}

#[test]
fn half_deviations_do_not_overflow() {
    let table =
        Table::from_rows(vec![Field::numeric("a"), Field::numeric("b")], 2, [1.0, 1.5e308, 9.0, -1.5e308])
            .unwrap();
    assert_eq!(
        half_deviations(&table, &[3.0, -1.5e308]).unwrap().to_matrix().unwrap().cells(),
        [1.0, 1.5e308, 3.0, 0.0]
    );
}

#[test]
fn levels_are_tallied_by_name_with_the_missing_ones_last() {
    let of = |cells: [f64; 4]| {
        let field = Field::text("x", ["z", "unused", "a"].map(String::from).into());
        tallies(&Table::from_rows(vec![field], 4, cells).unwrap()).remove(0)
    };
    let expected = |counts: &[(&str, usize)]| {
        counts.iter().map(|&(level, count)| (level.to_owned(), count)).collect::<Tally>()
    };
    let mut ours = of([0.0, f64::NAN, 0.0, 0.0]);
    assert_eq!(ours, expected(&[("z", 3), ("", 1)]));
    merge_tallies(&mut ours, of([2.0, 0.0, 0.0, 2.0]));
    assert_eq!(ours, expected(&[("a", 2), ("z", 5), ("", 1)]));
}

#[test]
fn lists_are_sorted_ranked_and_cut_into_even_parts() {
    let values = [30.0, f64::NAN, -10.0, 30.0, 30.0, 0.0];
    assert_eq!(format!("{:?}", ranks(&values)), "[4.0, NaN, 1.0, 4.0, 4.0, 2.0]");
    assert_eq!(sort(&mut values.to_vec()), [-10.0, 0.0, 30.0, 30.0, 30.0]);
    let sorted = [0.0, 10.0, 20.0, 30.0, 50.0, 90.0];
    assert_eq!(
        [even_quantiles(&sorted, 4), even_quantiles(&sorted, 0)],
        [vec![0.0, 12.5, 25.0, 45.0, 90.0], vec![25.0]]
    );
    assert!((1..100).all(|part| at_rank(&[0.1, 0.1], f64::from(part) / 100.0) == 0.1));
    // The gap between these overflows.
    assert_eq!(at_rank(&[-1.5e308, 1.5e308], 0.75), 0.75e308);
}

#[test]
fn an_outlier_costs_the_spread_no_digits() {
    // Squares about either end of the range would cancel sixty-fold. One among n has the sd gap / √n.
    for [usual, outlier] in [
        [0.7, 0.1],
        [0.1, 0.7],
        [-0.3, -1.9],
        [-1.9, -0.3],
        [1.3, -0.9],
        [-0.9, 1.3],
        [1.1e307, 7.7e307],
        [-1.1e307, -7.7e307],
    ] {
        let sd = Moments::of(&table_of(&[&[usual; 63][..], &[outlier]].concat())).sd(0, 1.0);
        assert!((sd / f64::abs(usual - outlier) * 8.0 - 1.0).abs() < 1e-15, "{usual} and {outlier}");
    }
}

#[test]
fn the_shared_order_serves_columns_of_any_distribution() {
    let mut random = crate::kernel::random::Seed::default().stream();
    for rows in [700, 5_000] {
        let mut cell = |column: usize| match (column, random.normal()) {
            (0, z) => z,
            (1, z) => (9.0 * z).exp(),
            (2, z) => z.round().max(0.0),
            (3, z) => z.signum() * f64::MAX,
            (4, z) if z < 2.5 => f64::NAN,
            (5, z) => 0.0 * z,
            (6, _) => f64::NAN,
            (7, z) => 1e-310 * z,
            (_, z) => 2.0 + z,
        };
        let cells: Vec<f64> = (0..rows * 19).map(|at| cell(at % 19)).collect();
        let table =
            Table::from_rows((0..19).map(|j| Field::numeric(j.to_string())).collect(), rows, cells).unwrap();
        let (order, shares) = (Order::new(&table), [0.0, 0.01, 0.25, 0.5, 0.999, 1.0]);
        for kept in [
            Vec::from_iter(0..rows),
            Vec::from_iter(0..rows / 9),
            (0..rows).filter(|row| row % 7 != 1).collect(),
        ] {
            let part = table.take(&kept).select(&[0, 1, 2, 3, 4, 5, 6, 7, 15, 17]);
            let shared = order.quantiles(&part, &shares);
            for (j, plain) in part.map_columns(|_, values| quantiles_of(values, &shares)).iter().enumerate() {
                assert!(
                    plain.iter().zip(&shared).all(|(plain, shared)| plain.to_bits() == shared[j].to_bits()),
                    "{rows}, {j}"
                );
            }
        }
    }
}

#[test]
fn the_moments_of_codes_are_those_of_their_indicators() {
    use crate::table::Decoder;
    // Level 19 has no row, and the odd ones read lower where they are present.
    let decoder = |code: u8| Decoder::Indicator {
        cell: 0,
        code: code.into(),
        values: [0.5, [4.0, -3.0][usize::from(code % 2)]],
    };
    let fields = (0..20).map(|j| Field::numeric(j.to_string())).collect();
    let codes = Matrix::from_fn(90, 1, |row, _| (row * row % 19) as f64);
    let table = table_of(&[0.0; 90]).with_codes(fields, codes, (0..20).map(decoder).collect());
    for table in [table.take(&[1, 20]), table] {
        let (ours, plain) = (Moments::of(&table), Moments::of_strips(&table));
        assert_eq!([&ours.count, &ours.min, &ours.max], [&plain.count, &plain.min, &plain.max]);
        assert!((0..20).all(|j| (ours.mean(j) - plain.mean(j)).abs()
            + (ours.sd(j, 1.0) - plain.sd(j, 1.0)).abs()
            < 1e-14));
    }
}
