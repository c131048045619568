//! Stratified folds.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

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
        let grouped = Rows { outcome: Some(outcome), groups: groups.clone(), times: None };
        all.push(grouped.inner_folds(folds, &mut Random::new(seed, Purpose::InnerFolds, [0, 0])).unwrap());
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
        inner_folds(&Design::default(), &outcome, 5).len()
    };
    assert_eq!([1, 2, 3, 9].map(inner), [0, 2, 3, 5]);
}

#[test]
fn no_fold_of_a_numeric_target_always_gets_the_lowest_of_a_quantile() {
    for fold in &splits(&Design::folds(5), &counting(100)).unwrap()[0].held_out {
        assert!(fold.iter().map(|row| row % 5).collect::<HashSet<_>>().len() > 1);
    }
}

#[test]
fn groups_are_shared_evenly_by_the_quartiles_of_a_numeric_target() {
    let design = Design::folds(3).groups(texts(&(0..48).map(|row| row / 2).collect::<Vec<_>>()));
    for fold in splits(&design, &counting(48)).unwrap().iter().flat_map(|split| &split.held_out) {
        assert!(fold.iter().map(|row| row / 12).eq((0..16).map(|at| at / 4)), "{fold:?}");
    }
}

#[test]
fn a_rare_class_weighs_as_much_as_a_common_one_when_groups_are_placed() {
    // The first group has 8 of the 20 common rows, and the second has 3 and half of the 2 rare ones.
    // The third, of one row of each, adds 8/400 to the first's fold and 3/400 + 1/4 to the second's.
    let of_groups = [(0, 0, 8), (1, 0, 3), (1, 1, 1), (2, 0, 1), (2, 1, 1)]
        .into_iter()
        .chain((3..11).map(|group| (group, 0, 1)));
    let (labels, rows): (Vec<_>, Vec<_>) =
        of_groups.flat_map(|(group, class, rows)| vec![(group, class); rows]).unzip();
    let outcome = classes(&rows);
    for split in splits(&Design::folds(2).groups(texts(&labels)), &outcome).unwrap() {
        assert!(split.held_out.iter().all(|fold| outcome.take(fold).class_counts() == [10, 1]), "{split:?}");
    }
}

#[test]
fn a_group_goes_where_there_is_least_of_what_it_mostly_brings() {
    // The third brings 4/20 of one class and 1/9 of the other. The folds have 16/20 and 8/9 of them.
    let parts = [(0, 0, 16), (1, 1, 8), (2, 0, 4), (2, 1, 1)];
    let (labels, rows): (Vec<_>, Vec<_>) =
        parts.into_iter().flat_map(|(group, class, rows)| vec![(group, class); rows]).unzip();
    let split = &splits(&Design::folds(2).groups(texts(&labels)), &classes(&rows)).unwrap()[0];
    assert_eq!(split.held_out[1], (16..29).collect::<Vec<_>>());
}

#[test]
fn a_group_that_costs_the_same_anywhere_goes_to_the_smallest_fold() {
    // Each group is a class of its own.
    let labels: Vec<usize> =
        [8, 4, 2, 1, 1].iter().zip(0..).flat_map(|(&rows, group)| vec![group; rows]).collect();
    let split = &splits(&Design::folds(2).groups(texts(&labels)), &classes(&labels)).unwrap()[0];
    assert_eq!(split.held_out, [(0..8).collect::<Vec<_>>(), (8..16).collect()]);
}

#[test]
fn an_inner_fold_that_would_train_on_one_class_is_left_out() {
    let timed = Design::default().times((0..40).map(f64::from).collect(), 0);
    let late = classes(&(0..40).map(|row| usize::from(row > 14) * (row % 2)).collect::<Vec<_>>());
    assert_eq!(inner_folds(&timed, &late, 3).held_out, [(20..30).collect::<Vec<_>>(), (30..40).collect()]);
}
