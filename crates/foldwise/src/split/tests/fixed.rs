//! Folds that the user gave.

use super::*;

fn given(splits: &[(&[usize], &[usize])]) -> Design {
    let split = |(held_out, unused): &(&[usize], &[usize])| Given {
        held_out: held_out.to_vec(),
        unused: unused.to_vec(),
    };
    Design::given(splits.iter().map(split).collect())
}

#[test]
fn each_label_names_a_fold() {
    let split = &splits(&Design::by_labels(texts(&[10, 9, 10, 9])), &counting(4)).unwrap()[0];
    assert_eq!(split.held_out, [[1, 3], [0, 2]]);
    assert_eq!([split.name(0), split.name(1)], ["9", "10"]);
}

#[test]
fn labels_and_holdouts_must_leave_two_sides_and_whole_groups() {
    assert_refused(Design::by_labels(texts(&[3, 3])), 2, "every row is in the fold `3`");
    assert_refused(Design::holdout(vec![false; 2]), 2, "takes no row");
    assert_refused(Design::holdout(vec![true; 2]), 2, "takes every row");
    for design in [Design::by_labels(texts(&[0, 0, 1])), Design::holdout(vec![false, false, true])] {
        assert_refused(design.clone().groups(texts(&[7, 8, 8])), 3, "the group `8` lies on both sides");
        assert_eq!(
            splits(&design.groups(texts(&[7, 7, 8])), &counting(3)).unwrap()[0].held_out.last().unwrap(),
            &[2]
        );
    }
}

#[test]
fn given_splits_make_a_repeat_until_a_row_is_held_out_again() {
    let sizes = |held_out: &[usize]| {
        let design = given(&held_out.chunks(1).map(|row| (row, &[][..])).collect::<Vec<_>>());
        splits(&design, &counting(3)).unwrap().iter().map(Split::len).collect::<Vec<_>>()
    };
    assert_eq!(sizes(&[0, 1, 2]), [3]);
    assert_eq!(sizes(&[0, 1, 1, 0]), [2, 2]);
    // Repeats that would be unlike are random subsampling.
    assert_eq!(sizes(&[0, 1, 0]), [1; 3]);
    assert_eq!(sizes(&[0, 1, 1, 1]), [1; 4]);
}

#[test]
fn a_given_split_trains_on_the_rows_that_it_does_not_list() {
    let design = given(&[(&[3, 4], &[0, 2]), (&[5], &[])]);
    let split = &splits(&design, &counting(6)).unwrap()[0];
    assert_eq!([split.training(0, 6), split.training(1, 6)], [vec![1, 5], vec![0, 1, 2, 3, 4]]);
    let taken = &splits(&design.take(&[1, 2, 4, 5]), &counting(4)).unwrap()[0];
    assert_eq!((&taken.held_out[0], taken.training(0, 4)), (&vec![2], vec![0, 3]));
    assert!(splits(&given(&[(&[0], &[])]), &counting(2)).unwrap()[0].trains_on_the_rest());
}

#[test]
fn unsound_given_splits_are_refused() {
    assert_refused(given(&[]), 3, "no split is given");
    for unsound in [(&[1, 1][..], &[][..]), (&[3], &[]), (&[0], &[3]), (&[1], &[1])] {
        assert_refused(given(&[(&[0], &[]), unsound]), 3, "split 2: it lists a row twice, or one past");
    }
    assert_refused(given(&[(&[0], &[]), (&[], &[])]), 3, "split 2: it holds out no row");
    assert_refused(given(&[(&[0], &[1, 2])]), 3, "trains on none");
    assert_refused(
        given(&[(&[0], &[])]).groups(texts(&[0, 1, 0])),
        3,
        "the group of row `3` lies on both sides",
    );
}
