//! Folds in time.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn outer_and_inner_folds_in_time_train_on_the_past_of_other_groups(
        rows in prop::collection::vec((0_u32..30, 0_usize..200), 60..120), folds in 2_usize..5, gap in 0_usize..3,
    ) {
        let (times, labels): (Vec<f64>, Vec<usize>) = rows.iter().map(|&(time, group)| (f64::from(time), group)).unzip();
        let design = Design::folds(folds).times(times.clone(), gap).groups(texts(&labels));
        let outcome = Outcome::from_numbers(times.clone()).unwrap();
        let inner = inner_folds(&design, &outcome, 3);
        for split in splits(&design, &outcome).unwrap().iter().chain([&inner]) {
            for (fold, held_out) in split.held_out.iter().enumerate() {
                let training = split.training(fold, rows.len());
                let last = training.iter().map(|&row| rows[row].0).max().unwrap();
                let first = held_out.iter().map(|&row| rows[row].0).min().unwrap();
                let between: HashSet<u32> = rows.iter().map(|row| row.0).filter(|&time| last < time && time < first).collect();
                prop_assert!(last < first && between.len() >= gap);
                prop_assert!(training.iter().all(|&row| held_out.iter().all(|&held| labels[held] != labels[row])));
            }
        }
    }
}

fn daily(days: u32, folds: usize, gap: usize) -> Design {
    Design::folds(folds).times((0..days).map(f64::from).collect(), gap)
}

/// For each fold, its number of training rows, and its first and last held-out row.
fn spans(split: &Split, rows: usize) -> Vec<[usize; 3]> {
    let span =
        |(fold, held): (usize, &Vec<usize>)| [split.training_size(fold, rows), held[0], held[held.len() - 1]];
    split.held_out.iter().enumerate().map(span).collect()
}

#[test]
fn the_spans_are_equal_and_the_first_takes_the_remainder() {
    let of = |days, folds, gap| {
        spans(&splits(&daily(days, folds, gap), &counting(days)).unwrap()[0], days as usize)
    };
    // As scikit-learn's TimeSeriesSplit cuts them.
    assert_eq!(of(14, 3, 0), [[5, 5, 7], [8, 8, 10], [11, 11, 13]]);
    assert_eq!(of(14, 3, 2), [[3, 5, 7], [6, 8, 10], [9, 11, 13]]);
    // Here the gap would swallow the first span.
    assert_eq!(of(14, 3, 6), [[2, 8, 9], [4, 10, 11], [6, 12, 13]]);
    assert_eq!(of(5, 3, 1), [[1, 2, 2], [2, 3, 3], [3, 4, 4]]);
}

#[test]
fn inner_folds_need_ten_rows_of_past_or_half_of_all() {
    let of = |days| spans(&inner_folds(&daily(days, 2, 0), &counting(days), 5), days as usize);
    assert_eq!(of(30), [[10, 10, 14], [15, 15, 19], [20, 20, 24], [25, 25, 29]]);
    assert_eq!(of(12), [[6, 6, 7], [8, 8, 9], [10, 10, 11]]);
}

#[test]
fn a_design_that_has_no_past_to_train_on_is_refused() {
    let days = || (0..6).map(f64::from).collect::<Vec<_>>();
    assert_refused(
        daily(4, 3, 1),
        4,
        "3 folds, a gap of 1 and a past to train on need more than the 4 distinct times",
    );
    assert_refused(Design::leave_one_out().times(days(), 0), 6, "train on the future");
    assert_refused(
        daily(6, 2, 0).groups(texts(&[0, 1, 0, 1, 0, 1])),
        6,
        "fold 1: no row of another group comes early",
    );
    assert_refused(
        Design::holdout(vec![true, false]).times(vec![1.0, 2.0], 0),
        2,
        "fold 1: no row comes early",
    );
    assert_refused(Design::folds(2).times(vec![1.0, f64::NAN, 2.0], 0), 3, "row `2` has no time");
}
