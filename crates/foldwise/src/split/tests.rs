use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::kernel::random::{Purpose, Random};
use crate::{Column, Table};

fn splits(design: &Design, outcome: &Outcome) -> crate::Result<Vec<Split>> {
    let table = Table::from_columns([("x", Column::Numbers(outcome.values().to_vec()))])?;
    design.splits(&table, Some(outcome), &design.layout(&table)?)
}

fn texts(labels: &[usize]) -> Vec<String> {
    labels.iter().map(usize::to_string).collect()
}

fn assert_partition(split: &Split, rows: usize) {
    let mut all = split.held_out.concat();
    all.sort_unstable();
    assert_eq!(all, (0..rows).collect::<Vec<_>>());
    assert!(split.held_out.iter().all(|fold| !fold.is_empty() && fold.is_sorted()));
}

fn spread(counts: impl Iterator<Item = usize> + Clone) -> usize {
    counts.clone().max().unwrap() - counts.min().unwrap()
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn folds_differ_by_at_most_a_row_overall_and_in_each_class(
        classes in prop::collection::vec(0_usize..4, 20..90), folds in 2_usize..12, seed: u64,
    ) {
        let outcome = Outcome::from_labels(&texts(&classes)).unwrap();
        for split in splits(&Design::folds(folds).seed(seed).repeats(2), &outcome).unwrap() {
            assert_partition(&split, classes.len());
            prop_assert!(spread(split.held_out.iter().map(Vec::len)) <= 1);
            for class in 0..4 {
                let counts = split.held_out.iter().map(|rows| rows.iter().filter(|&&row| classes[row] == class).count());
                prop_assert!(spread(counts) <= 1);
            }
        }
    }

    #[test]
    fn no_group_straddles_an_outer_or_inner_split(
        rows in prop::collection::vec((0_usize..2, 0_usize..15), 40..90), folds in 2_usize..6, seed: u64,
    ) {
        let (classes, labels): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let (outcome, groups) = (Outcome::from_labels(&texts(&classes)).unwrap(), Groups::new(labels.iter().copied()));
        let mut all = splits(&Design::folds(folds).seed(seed).groups(texts(&labels)), &outcome).unwrap();
        all.extend(splits(&Design::leave_one_out().groups(texts(&labels)), &outcome).unwrap());
        all.push(Layout { groups: groups.clone(), times: None }.inner_folds(&outcome, folds, &mut Random::new(seed, Purpose::InnerFolds, [0, 0])));
        for split in all {
            assert_partition(&split, classes.len());
            let in_fold = |rows: &Vec<usize>| rows.iter().map(|&row| labels[row]).collect::<HashSet<_>>().len();
            prop_assert_eq!(split.held_out.iter().map(in_fold).sum::<usize>(), groups.count());
        }
    }
}

#[test]
fn each_fold_of_a_numeric_target_takes_one_row_from_each_quantile() {
    let outcome = Outcome::from_numbers((0..50).map(f64::from).collect()).unwrap();
    for fold in splits(&Design::folds(5), &outcome).unwrap().iter().flat_map(|split| &split.held_out) {
        assert!(fold.iter().map(|row| row / 5).eq(0..10));
    }
}

#[test]
fn equal_groups_are_shared_evenly_by_class() {
    let outcome =
        Outcome::from_labels(&texts(&(0..60).map(|row| usize::from(row < 15)).collect::<Vec<_>>())).unwrap();
    let design = Design::folds(5).groups(texts(&(0..60).map(|row| row / 3).collect::<Vec<_>>()));
    for fold in splits(&design, &outcome).unwrap().iter().flat_map(|split| &split.held_out) {
        assert_eq!(outcome.take(fold).class_counts(), [9, 3]);
    }
}

#[test]
fn small_tables_repeat_five_times_with_different_folds_and_large_ones_once() {
    let of_rows = |rows: u32| {
        splits(&Design::default(), &Outcome::from_numbers((0..rows).map(f64::from).collect()).unwrap())
            .unwrap()
    };
    assert_eq!(of_rows(1_999).into_iter().map(|split| split.held_out).collect::<HashSet<_>>().len(), 5);
    assert_eq!(of_rows(2_000).len(), 1);
}

#[test]
fn inner_folds_shrink_to_the_smaller_class() {
    let inner = |rare: usize| {
        let outcome =
            Outcome::from_labels(&texts(&(0..20).map(|row| usize::from(row < rare)).collect::<Vec<_>>()))
                .unwrap();
        Layout { groups: Groups::singletons(20), times: None }
            .inner_folds(&outcome, 5, &mut Random::new(0, Purpose::InnerFolds, [0, 0]))
            .len()
    };
    assert_eq!([1, 2, 3, 9].map(inner), [0, 2, 3, 5]);
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn outer_and_inner_folds_in_time_train_on_the_past_of_other_groups(
        rows in prop::collection::vec((0_u32..30, 0_usize..200), 60..120), folds in 2_usize..5, gap in 0_usize..3,
    ) {
        let (times, labels): (Vec<f64>, Vec<usize>) = rows.iter().map(|&(time, group)| (f64::from(time), group)).unzip();
        let design = Design::folds(folds).times(times.clone(), gap).groups(texts(&labels));
        let outcome = Outcome::from_numbers(times.clone()).unwrap();
        let layout = design.layout(&Table::from_columns([("x", Column::Numbers(times.clone()))]).unwrap()).unwrap();
        let inner = layout.inner_folds(&outcome, 3, &mut Random::new(0, Purpose::InnerFolds, [0, 0]));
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

#[test]
fn permutations_respect_groups_and_given_folds() {
    let shuffle = |design: Design, value: fn(usize) -> usize| {
        let outcome = Outcome::from_numbers((0..24).map(|row| value(row) as f64).collect()).unwrap();
        let (groups, mut random) =
            (Groups::new((0..24).map(|row| row / 2)), Random::new(0, Purpose::Permutation, [0, 0]));
        let shuffled = design.permuted(&outcome, &groups, &mut random);
        assert_ne!(shuffled.values(), outcome.values());
        shuffled.values().iter().map(|&value| value as usize).collect::<Vec<_>>()
    };
    let within = shuffle(Design::default(), |row| row);
    assert!((0..24).all(|row| within[row] / 2 == row / 2 && within[row] != within[row ^ 1]));
    let between =
        shuffle(Design::by_labels(texts(&(0..24).map(|row| row / 12).collect::<Vec<_>>())), |row| row / 2);
    assert!((0..24).all(|row| between[row] == between[row ^ 1] && between[row] / 6 == row / 12));
    assert_eq!(between.iter().collect::<HashSet<_>>().len(), 12);
}
