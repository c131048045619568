//! The passes over risk sets, against hand calculations and the definitions written out in full.

use std::sync::Arc;

use super::*;
use crate::kernel::random::{Purpose, Random};
use crate::kernel::vector::standardise;
use crate::{Column, Outcome, Table};

#[track_caller]
fn assert_near(ours: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(ours.len(), expected.len());
    for (ours, expected) in ours.iter().zip(expected) {
        assert!((ours - expected).abs() <= tolerance * expected.abs().max(1.0), "{ours} against {expected}");
    }
}

/// Times with many ties, of which about two thirds end in the event.
fn cohort(rows: usize, random: &mut Random) -> Outcome {
    let times = (0..rows).map(|_| random.below(8) as f64).collect();
    Outcome::from_survival(times, (0..rows).map(|_| random.below(3) > 0).collect()).unwrap()
}

/// Minus the log partial likelihood, term by term.
fn plain_loss(outcome: &Outcome, weights: &[f64], scores: &[f64], ties: TieRule) -> f64 {
    let (times, rows) = (outcome.values(), 0..scores.len());
    let mut loss = 0.0;
    for row in rows.clone().filter(|&row| outcome.has_event(row)) {
        let tied: Vec<usize> =
            rows.clone().filter(|&other| outcome.has_event(other) && times[other] == times[row]).collect();
        let earlier = tied.iter().filter(|&&other| other < row).count();
        let gone = if ties == TieRule::Efron { earlier as f64 / tied.len() as f64 } else { 0.0 };
        let hazard = |other: usize| {
            weights[other]
                * (scores[other] - scores[row]).exp()
                * if tied.contains(&other) { 1.0 - gone } else { 1.0 }
        };
        let total: f64 = rows.clone().filter(|&other| times[other] >= times[row]).map(hazard).sum();
        let mean_weight = tied.iter().map(|&other| weights[other]).sum::<f64>() / tied.len() as f64;
        loss += mean_weight * (total.ln() + scores[row]) - weights[row] * scores[row];
    }
    loss
}

#[test]
fn the_loss_and_its_derivatives_follow_the_definition() {
    let mut random = Random::new(1, Purpose::Folds, [0, 0]);
    let outcome = cohort(30, &mut random);
    let weights: Vec<f64> = (0..30).map(|_| 0.2 + random.uniform()).collect();
    let sets = Arc::new(RiskSets::weighted(&outcome, &weights));
    // In the second case the scores span 1,050, which no single exponential could.
    for (ties, trend) in [(TieRule::Efron, 0.0), (TieRule::Efron, -150.0), (TieRule::Breslow, 0.0)] {
        let scores: Vec<f64> = outcome.values().iter().map(|time| trend * time + random.normal()).collect();
        let at = |scores: &[f64]| PartialLikelihood::new(&sets, scores, ties);
        let plain = |scores: &[f64]| plain_loss(&outcome, &weights, scores, ties);
        assert_near(&[at(&scores).loss - at(&[0.0; 30]).loss], &[plain(&scores) - plain(&[0.0; 30])], 1e-11);

        let direction: Vec<f64> = (0..30).map(|_| random.normal()).collect();
        let moved = |step: f64| {
            Vec::from_iter(scores.iter().zip(&direction).map(|(score, along)| score + step * along))
        };
        let slope: f64 =
            at(&scores).gradient().iter().zip(&direction).map(|(slope, along)| slope * along).sum();
        assert_near(&[slope], &[(plain(&moved(1e-4)) - plain(&moved(-1e-4))) / 2e-4], 1e-6);

        let mut curved = direction.clone();
        at(&scores).multiply(&mut curved);
        let [above, below] = [1e-4, -1e-4].map(|step| at(&moved(step)).gradient());
        assert_near(&curved, &Vec::from_iter(above.iter().zip(below).map(|(a, b)| (a - b) / 2e-4)), 1e-6);
    }
}

#[test]
fn the_curves_are_those_worked_out_by_hand() {
    let times = vec![2.0, 1.0, 2.0, 4.0, 3.0, 0.5];
    let outcome = Outcome::from_survival(times, vec![false, true, true, false, true, false]).unwrap();
    let sets = RiskSets::of(&outcome);
    let [survival, censoring] = [sets.kaplan_meier(), sets.censoring()];
    assert_near(
        &[0.9, 1.0, 2.0, 3.0, 9.0].map(|time| survival.survival_at(time)),
        &[1.0, 0.8, 0.6, 0.3, 0.3],
        1e-15,
    );
    // At time 2, the row with the event is no longer at risk of censoring.
    assert_near(
        &[0.4, 0.5, 2.0, 4.0].map(|time| censoring.survival_at(time)),
        &[1.0, 5.0 / 6.0, 5.0 / 9.0, 0.0],
        1e-15,
    );
    assert_near(&[censoring.survival_before(2.0)], &[5.0 / 6.0], 1e-15);
    assert_near(&sets.martingale_residuals(), &[-0.45, 0.8, 0.55, -0.95, 0.05, 0.0], 1e-15);
}

#[test]
fn the_score_tests_of_a_table_are_those_of_each_column() {
    let mut random = Random::new(2, Purpose::Folds, [0, 0]);
    let outcome = cohort(150, &mut random);
    let mut columns: Vec<Vec<f64>> =
        (0..300).map(|_| (0..150).map(|_| random.normal().exp()).collect()).collect();
    let plain: Vec<f64> = columns.iter().map(|values| score_test(&outcome, values)).collect();
    columns.iter_mut().for_each(|values| standardise(values, 1.0));
    let named =
        columns.into_iter().enumerate().map(|(at, values)| (format!("x{at}"), Column::Numbers(values)));
    assert_near(&score_tests(&outcome, &Table::from_columns(named).unwrap()), &plain, 1e-10);
}
