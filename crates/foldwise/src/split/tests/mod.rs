mod fixed;
mod shuffled;
mod timed;

use std::collections::HashSet;

use super::*;
use crate::kernel::random::{Purpose, Random};
use crate::rules::Rules;
use crate::{Column, Table};

fn splits(design: &Design, outcome: &Outcome) -> crate::Result<Vec<Split>> {
    let table = Table::from_columns([("x", Column::Numbers(outcome.values().to_vec()))])?;
    design.check(table.rows())?;
    design.splits(&table, &design.rows(&table, Some(outcome.clone()))?)
}

fn texts(labels: &[usize]) -> Vec<String> {
    labels.iter().map(usize::to_string).collect()
}

/// Each row's own number.
fn counting(rows: u32) -> Outcome {
    Outcome::from_numbers((0..rows).map(f64::from).collect()).unwrap()
}

fn classes(labels: &[usize]) -> Outcome {
    Outcome::from_labels(&texts(labels)).unwrap()
}

#[track_caller]
fn assert_refused(design: Design, rows: u32, problem: &str) {
    let error = splits(&design, &counting(rows)).unwrap_err();
    assert!(error.message().contains(problem) && error.help().is_some(), "{error}");
}

fn inner_folds(design: &Design, outcome: &Outcome, wanted: usize) -> Split {
    let table = Table::from_columns([("x", Column::Numbers(outcome.values().to_vec()))]).unwrap();
    let rows = design.rows(&table, Some(outcome.clone())).unwrap();
    rows.inner_folds(wanted, &mut Random::new(0, Purpose::InnerFolds, [0, 0])).unwrap()
}

#[test]
fn rows_set_aside_for_early_stopping_are_whole_groups_and_the_latest() {
    let (outcome, subjects) = (counting(40), Vec::from_iter((0..40).map(|row| row % 10)));
    let set_aside = |design: Design| {
        let table = Table::from_columns([("x", Column::Numbers(outcome.values().to_vec()))]).unwrap();
        let rows = design.rows(&table, Some(outcome.clone())).unwrap();
        assert!(!rows.are_independent());
        rows.set_aside(0.2, &mut Random::new(0, Purpose::Fit, [0, 0])).unwrap().unwrap()
    };
    let [learned, watched] = set_aside(Design::default().groups(texts(&subjects)));
    assert_eq!((learned.len(), watched.len()), (32, 8));
    assert!(learned.iter().all(|&row| watched.iter().all(|&other| subjects[row] != subjects[other])));
    let in_time = set_aside(Design::default().times(outcome.values().to_vec(), 0));
    assert_eq!(in_time, [Vec::from_iter(0..32), Vec::from_iter(32..40)]);
}

#[test]
fn a_design_says_what_it_is() {
    let given = Design::given(vec![Given { held_out: vec![0], unused: vec![] }]);
    let timed = Design::default().times(vec![0.0], 3);
    let all = [
        Design::default(),
        timed.clone(),
        Design::leave_one_out(),
        Design::by_labels(texts(&[0])),
        Design::holdout(vec![true]),
        given,
    ];
    assert_eq!(
        all.each_ref().map(Design::kind),
        [
            DesignKind::Stratified,
            DesignKind::Time,
            DesignKind::LeaveOneOut,
            DesignKind::FoldColumn,
            DesignKind::Holdout,
            DesignKind::Given
        ]
    );
    assert_eq!(all.each_ref().map(Design::is_shuffled), [true, false, false, false, false, false]);
    assert_eq!(all.each_ref().map(Design::is_leave_one_out), [false, false, true, false, false, false]);

    let both = timed.seed(7).groups(texts(&[4])).inner_folds(3);
    assert_eq!((both.group_labels(), both.gap), (Some(texts(&[4])), 3));
    let (timed, grouped) = (both.clone().without_groups(), both.without_times());
    assert_eq!(
        (timed.group_labels(), timed.kind(), timed.seed, timed.inner),
        (None, DesignKind::Time, 7, Inner::Drawn(3))
    );
    assert_eq!(
        (grouped.is_grouped(), grouped.kind(), grouped.gap, grouped.seed),
        (true, DesignKind::Stratified, 0, 7)
    );
}

#[test]
fn a_design_for_some_rows_keeps_what_it_knew_of_them() {
    let sites = ["a", "", "b", "", "a"].map(String::from);
    let design = Design::holdout(vec![true, false, false, true, false]).groups(texts(&[5, 6, 7, 8, 9]));
    let taken = design.batch("plate", &sites).annotation("site", &sites).seed(7).take(&[1, 2, 3]);
    assert_eq!((taken.group_labels(), taken.seed), (Some(texts(&[6, 7, 8])), 7));
    assert_eq!(splits(&taken, &counting(3)).unwrap()[0].held_out, [[2]]);
    let [plate, site] = taken.annotations() else { panic!() };
    assert_eq!((&*plate.name, plate.is_batch, plate.sets.of_row()), ("plate", true, &[0, 1, 0][..]));
    // Rows whose subject is unknown are not one subject.
    assert_eq!((&*site.name, site.is_batch, site.sets.of_row()), ("site", false, &[0, 1, 2][..]));

    let timed = Design::folds(2).times(vec![9.0, 3.0, 2.0, 1.0], 0).take(&[1, 2, 3]);
    assert_eq!(splits(&timed, &counting(3)).unwrap()[0].held_out, [[1], [0]]);
}

#[test]
fn settings_that_cannot_work_are_refused() {
    assert_refused(Design::folds(1), 9, "1 fold cannot be cross-validated");
    assert_refused(Design::folds(4), 3, "4 folds are more than the 3 rows");
    assert_refused(Design::folds(3).groups(texts(&[0, 0, 1])), 3, "more than the 2 groups");
    assert_refused(Design::leave_one_out().groups(texts(&[0, 0])), 2, "1 group cannot be split");
    assert_refused(Design::default().inner_folds(1), 9, "at least 2 inner folds");
    assert_refused(Design::default().repeats(0), 9, "from 1 to 10,000");
    assert_refused(Design::default().repeats(10_001), 9, "from 1 to 10,000");
    assert_refused(Design::default().groups(texts(&[0, 1])), 9, "2 labels for 9 rows");
    assert_refused(Design::folds(2).groups(vec!["a".into(), String::new()]), 2, "row `2` has no group");
    assert_eq!(splits(&Design::folds(2).inner_folds(2), &counting(2)).unwrap()[0].len(), 2);
}

#[test]
fn groups_count_their_rows_and_classes() {
    let groups = Groups::new("babcb".chars());
    assert_eq!(
        (groups.of_row(), groups.sizes(), groups.first_rows()),
        (&[0, 1, 0, 2, 0][..], vec![3, 1, 1], vec![0, 1, 3])
    );
    assert_eq!(groups.per_class(&classes(&[0, 0, 0, 0, 1])), [3, 1]);
    assert_eq!(groups.take(&[3, 2, 4]).of_row(), [0, 1, 1]);
}

#[test]
fn some_rows_keep_their_outcomes_groups_and_times_and_nothing_of_the_others() {
    let table = Table::from_columns([("x", Column::Numbers(vec![0.0; 5]))]).unwrap();
    let design = Design::default().groups(texts(&[7, 8, 9, 8, 9])).times(vec![1.0, 9.0, 5.0, 3.0, 5.0], 0);
    let rows = design.rows(&table, Some(counting(5))).unwrap().take(&[1, 2, 4]);
    assert_eq!(rows.require_outcome().unwrap().values(), [1.0, 2.0, 4.0]);
    assert_eq!((rows.len(), rows.groups.of_row(), rows.groups.count()), (3, &[0, 1, 1][..], 2));
    let times = rows.times.unwrap();
    assert_eq!((times.count(), times.folds(1, &rows.groups).held_out), (2, vec![vec![0]]));

    let independent = Rows::independent(5, None).take(&[3, 4]);
    assert!(independent.groups.are_singletons() && independent.groups.of_row() == [0, 1]);
}

#[test]
fn folds_count_from_zero_and_their_names_and_streams_from_one() {
    let split = Split { held_out: vec![vec![0], vec![1, 2]], ..Split::default() };
    let splits = Splits::new(vec![split; 3], 4);
    let id = splits.ids()[2];
    assert_eq!((splits.fold_count(), id), (6, FoldId { repeat: 1, fold: 0 }));
    assert_eq!(splits.locate(id), "repeat 2, fold 1");
    let fold = splits.fold(id);
    assert_eq!((fold.repeat_number(), fold.training(), fold.training_size()), (2, vec![1, 2, 3], 3));
    for (fit, key) in [(FitId::Fold(id), [2, 1]), (FitId::Final, [0, 0])] {
        assert_eq!(fit.seed(7, Purpose::Fit).stream().uniform(), Random::new(7, Purpose::Fit, key).uniform());
    }
}

#[test]
fn a_split_knows_each_folds_training_rows() {
    let outcome = classes(&[0, 0, 1, 2, 2]);
    let rest = Split { held_out: vec![vec![0, 2], vec![3]], ..Split::default() };
    let listed = Split { training: Some(vec![vec![1, 3], vec![0]]), ..rest.clone() };
    for (split, training, trained) in [(&rest, vec![1, 3, 4], [0, 2]), (&listed, vec![1, 3], [0, 2])] {
        assert_eq!((split.training(0, 5), split.training_size(0, 5)), (training.clone(), training.len()));
        assert!((0..5).filter(|&row| split.trains_on(0, row)).eq(training));
        assert_eq!(split.training_classes(0, &outcome, &[2, 1, 2]), trained);
    }
    assert_eq!([rest.trains_on_the_rest(), listed.trains_on_the_rest()], [true, false]);
    assert_eq!(rest.among(&[10, 11, 12, 13, 14]), [vec![10, 12], vec![13]]);
    assert_eq!([rest.name(0), rest.name(1)], ["1", "2"]);
}

#[test]
fn permutations_respect_groups_and_given_folds() {
    let shuffle = |design: Design, value: fn(usize) -> usize| {
        let outcome = Outcome::from_numbers((0..24).map(|row| value(row) as f64).collect()).unwrap();
        let (groups, mut random) =
            (Groups::new((0..24).map(|row| row / 2)), Random::new(0, Purpose::Permutation, [0, 0]));
        let shuffled = design.permuted(&outcome, &groups, Rules::default(), &mut random);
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

#[test]
fn one_group_with_two_outcomes_holds_no_other_group_back() {
    let groups = Groups::new((0..24).map(|row: usize| row.max(1)));
    let shuffle = |rules: Rules| {
        let mut random = Random::new(0, Purpose::Permutation, [0, 0]);
        Design::default().permuted(&counting(24), &groups, rules, &mut random).values().to_vec()
    };
    let moved = shuffle(Rules::default());
    assert_eq!(moved[0] + moved[1], 1.0);
    assert!((2..24).filter(|&row| moved[row] != row as f64).count() > 15);
    assert_eq!(shuffle(Rules::of_format(1).unwrap())[2..], counting(24).values()[2..]);
}

#[test]
fn outcomes_stay_in_the_given_split_that_first_holds_them_out() {
    let shuffle = |splits: Vec<Vec<usize>>| {
        let design =
            Design::given(splits.into_iter().map(|held_out| Given { held_out, unused: vec![] }).collect());
        let shuffled = design.permuted(
            &counting(24),
            &Groups::singletons(24),
            Rules::default(),
            &mut Random::new(0, Purpose::Permutation, [0, 0]),
        );
        assert_ne!(shuffled.values(), counting(24).values());
        shuffled.values().iter().map(|&value| value as usize).collect::<Vec<_>>()
    };
    let moved = shuffle(vec![(0..8).collect(), (0..16).collect()]);
    assert!((0..24).all(|row| moved[row] / 8 == row / 8));
    // Under leave-one-out they must still move.
    shuffle((0..24).map(|row| vec![row]).collect());
}
