//! What a fold may learn from, by the shared and the plain path, against hand calculations.

use super::*;
use crate::split::{Design, Split};
use crate::table::Column;

const NAN: f64 = f64::NAN;

fn table(columns: &[&[f64]]) -> Table {
    Table::from_columns(
        columns.iter().zip(["a", "b", "c"]).map(|(cells, name)| (name, Column::Numbers(cells.to_vec()))),
    )
    .unwrap()
}

fn split(design: Design, table: &Table) -> Split {
    design.splits(table, &design.rows(table, None).unwrap()).unwrap().remove(0)
}

fn cohort(table: &Table, outcome: Option<Outcome>, sort: bool) -> Cohort {
    Cohort::new(table, Rows::independent(table.rows(), outcome), sort).unwrap()
}

fn map(op: Op, operands: &[f64]) -> Map {
    Map::new(op, operands.to_vec()).unwrap()
}

/// The first four rows: as a fold that holds out the fifth, as a fold in time, whole, and with nothing shared.
fn every_way() -> [Training; 4] {
    let all = table(&[&[1.0, 3.0, 5.0, 11.0, 1e9], &[2.0, NAN, 4.0, 12.0, -1e9]]);
    let outcome = Outcome::from_labels(&["x", "x", "y", "y", "x"]).unwrap();
    let first_four = cohort(&all.take(&[0, 1, 2, 3]), Some(outcome.take(&[0, 1, 2, 3])), true);
    let cohort = cohort(&all, Some(outcome), true);
    let holdout = Design::holdout(vec![false, false, false, false, true]);
    let in_time = holdout.clone().times(vec![1.0, 2.0, 3.0, 4.0, 5.0], 0);
    let [fold, timed] = [holdout, in_time].map(|design| {
        let split = split(design, &all);
        assert_eq!(cohort.folds(&split).held_out(0).row(0), [1e9, -1e9]);
        cohort.folds(&split).training(0)
    });
    [first_four.whole(), fold, timed, first_four.plain()]
}

#[test]
fn every_way_gives_the_summaries_of_the_training_rows() {
    for training in every_way() {
        assert_eq!((training.rows().len(), training.moments().means()), (4, vec![5.0, 6.0]));
        assert_eq!(training.quantiles([0.5, 1.0]), [[4.0, 4.0], [11.0, 12.0]]);
        let summaries = Summaries::of(training);
        assert_eq!((summaries.row_count(), summaries.moments().unwrap().means()), (4, vec![5.0, 6.0]));
        assert_eq!(summaries.quantiles([0.5]).unwrap(), [[4.0, 4.0]]);
        // About 4 the distances are 3, 1, 1, 7; about 2 they are 0, 2, 10.
        assert_eq!(summaries.median_half_deviations(&[4.0, 2.0]).unwrap(), [1.0, 1.0]);
        assert_eq!(summaries.mean_half_deviations(&[4.0, 2.0]).unwrap(), [1.5, 2.0]);
        let by_class: Vec<_> = summaries.class_moments().unwrap().iter().map(Moments::means).collect();
        assert_eq!(by_class, [[2.0, 2.0], [8.0, 8.0]]);
    }
}

#[test]
fn summaries_follow_the_columns_as_steps_change_them() {
    for training in every_way().map(|training| training.summarised()) {
        let second = training.select(&[1]);
        assert_eq!((second.moments().means(), second.quantiles([0.5])), (vec![6.0], [vec![4.0]]));
        let halved = training.mapped(&[map(Op::Divide, &[2.0, 2.0])]);
        assert_eq!([halved.moments().means(), halved.near_moments().means()], [[2.5, 3.0]; 2]);
        assert_eq!(halved.quantiles([0.5]), [[2.0, 2.0]]);
        let filled = training.mapped(&[map(Op::Fill, &[0.0, 2.0])]);
        assert_eq!(filled.near_moments().means(), [5.0, 5.0]);
        let rewritten = training.rewritten(table(&[&[0.0, 0.0, 2.0, 2.0]]));
        assert_eq!((rewritten.moments().means(), rewritten.quantiles([1.0])), (vec![1.0], [vec![2.0]]));
    }
}

#[test]
fn gaps_are_found_in_the_columns_as_they_read() {
    for training in every_way() {
        let first = training.select(&[0]);
        assert_eq!((first.gaps().missing, first.gaps().infinite), (None, None));
        assert_eq!(first.mapped(&[map(Op::Multiply, &[2e307])]).gaps().infinite, Some((3, 0)));
        assert_eq!(training.select(&[1]).gaps().missing, Some((1, 0)));
        assert_eq!(training.gaps().missing, Some((1, 1)));
    }
}

#[test]
fn a_fill_is_left_out_if_the_training_rows_alone_have_no_gap() {
    let all = table(&[&[1.0, 2.0, NAN]]);
    let (cohort, split) = (cohort(&all, None, false), split(Design::holdout(vec![false, false, true]), &all));
    let training = cohort.folds(&split).training(0);
    for training in [training.select(&[0]), training] {
        assert!(!training.mapped(&[map(Op::Fill, &[0.0])]).table().is_mapped());
    }
}

#[test]
fn shared_products_are_only_for_the_outcome_that_they_were_taken_with() {
    let cells: Vec<f64> = (0..30).map(f64::from).collect();
    let (all, outcome) =
        (table(&[&cells]), Outcome::from_numbers(cells.iter().map(|x| 2.0 * x).collect()).unwrap());
    let split = split(Design::by_labels((0..30).map(|row| (row / 10).to_string()).collect()), &all);
    let cohort = cohort(&all, Some(outcome), false);
    let training = cohort.folds(&split).training(2);
    assert_eq!(training.shared_products().unwrap().means(), [9.5, 19.0]);
    assert!(training.with_outcome(Outcome::from_numbers(vec![1.0; 20]).unwrap()).shared_products().is_none());
    let relabelled = cohort.relabelled(Outcome::from_numbers(cells).unwrap());
    assert_eq!(relabelled.folds(&split).training(2).shared_products().unwrap().means(), [9.5, 9.5]);
}

#[test]
fn each_branch_of_a_fit_has_its_own_stream() {
    let training = Training::plain(table(&[&[1.0]]), None).seeded(Seed::default().branch(Branch::Part(1)));
    let draw = |seed: Seed| seed.stream().uniform();
    let expected = Seed::default().branch(Branch::Part(1)).branch(Branch::Step(2));
    assert_eq!(draw(training.branch(Branch::Step(2)).seed()), draw(expected));
    assert_eq!(training.outcome().unwrap_err().message(), "there is no target to learn from");
}

#[test]
fn training_rows_know_their_own_groups_in_outer_and_inner_folds() {
    let all = table(&[&[0.0; 6]]);
    let design = Design::holdout((0..6).map(|row| row == 0).collect())
        .groups("abcbdd".chars().map(String::from).collect());
    let cohort = Cohort::new(&all, design.rows(&all, None).unwrap(), false).unwrap();
    let training = cohort.folds(&split(design, &all)).training(0);
    assert_eq!(training.rows().groups.of_row(), [0, 1, 0, 2, 2]);
    let inner = split(Design::holdout(vec![true, false, true, false, false]), training.table());
    assert_eq!(training.folds(&inner).training(0).rows().groups.of_row(), [0, 1, 1]);
}

#[test]
fn correlations_skip_each_columns_missing_rows() {
    let features = table(&[&[3.0, 2.0, 1.0, 0.0], &[1.0, 2.0, 3.0, NAN], &[1.0, 0.0, 0.0, 1.0]]);
    let training = Training::plain(features, Some(Outcome::from_numbers(vec![1.0, 2.0, 3.0, 4.0]).unwrap()));
    let correlations = Summaries::of(training).correlations().unwrap();
    assert!(correlations.iter().zip([1.0, 1.0, 0.0]).all(|(a, b)| (a - b).abs() < 1e-15), "{correlations:?}");
}

#[test]
fn in_chunks_a_step_stops_at_the_first_unknown_summary_and_is_answered_in_order() {
    let cells = table(&[&[1.0, 3.0], &[2.0, 6.0]]);
    let in_chunks = |replies: Vec<Reply>| {
        let replay = Arc::new(Replay::new(replies.into_iter().map(Arc::new).collect()));
        (Summaries::in_chunks(cells.take(&[]), 2, None, replay.clone()), replay)
    };
    let (summaries, replay) = in_chunks(vec![]);
    let no_columns = summaries.select(&[]);
    assert!(no_columns.moments().is_ok() && replay.unanswered().is_none(), "no columns need no pass");
    assert_eq!(no_columns.select(&[]).row_count(), 2);
    assert!(summaries.select(&[1]).quantiles([0.5]).is_err() && summaries.moments().is_err());
    assert!(
        matches!(replay.unanswered(), Some((columns, Request::Quantiles { about: None, .. })) if columns == &[1])
    );

    let moments = Reply::Moments(vec![Moments::of(&cells)]);
    let figures = Reply::Figures(vec![vec![7.0, 8.0]]);
    let levels = vec![vec![("red".to_owned(), 2)]];
    let (summaries, replay) =
        in_chunks([vec![moments; 3], vec![figures; 3], vec![Reply::Levels(levels.clone())]].concat());
    let means = [
        summaries.moments().unwrap().means(),
        summaries.moments().unwrap().means(),
        summaries.mean_half_deviations(&[0.0; 2]).unwrap(),
        summaries.class_moments().unwrap()[0].means(),
    ];
    assert_eq!(means, [[2.0, 4.0]; 4]);
    assert_eq!(summaries.quantiles([0.5]).unwrap(), [[7.0, 8.0]]);
    assert_eq!(summaries.median_half_deviations(&[0.0; 2]).unwrap(), [7.0, 8.0]);
    assert_eq!(summaries.correlations().unwrap(), [7.0, 8.0]);
    assert_eq!(summaries.levels().unwrap(), levels);
    assert!(replay.unanswered().is_none());
}
