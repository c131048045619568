//! Hand calculations and published intervals. `tests/peers` checks every score against scikit-learn.

use super::interval::{CorrectedT, newcombe, wilson};
use super::*;
use crate::model::Gives;
use crate::rounding::Tolerance;

const TIES: Ties = Ties { tolerance: Tolerance::ROUNDING, gives: Gives::Probabilities };

fn assert_close(ours: &[f64], expected: &[f64], tolerance: f64) {
    assert!(
        ours.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance),
        "{ours:?} against {expected:?}"
    );
}

fn two_classes(labels: &[&str], positive: &[f64]) -> (Outcome, Matrix) {
    let probabilities =
        Matrix::from_fn(
            labels.len(),
            2,
            |row, class| if class == 1 { positive[row] } else { 1.0 - positive[row] },
        );
    (Outcome::from_labels(labels).unwrap(), probabilities)
}

#[test]
fn a_tie_counts_half_in_the_auc_and_goes_to_the_first_class() {
    let (truth, predicted) = two_classes(&["n", "n", "y", "y"], &[0.1, 0.5, 0.5, 0.9]);
    let metrics = [Metric::Auc, Metric::Sensitivity, Metric::Specificity, Metric::AveragePrecision];
    let scores: Vec<f64> = Scorer::new(&truth, &predicted, &|_| Threshold::EVEN, TIES, &metrics)
        .scores(None)
        .into_iter()
        .flatten()
        .collect();
    assert_close(&scores, &[3.5 / 4.0, 0.5, 1.0, (1.0 + 2.0 / 3.0) / 2.0], 1e-15);
}

#[test]
fn a_weight_is_the_same_as_repeating_the_row() {
    let (weights, rows) = ([2.0, 0.0, 1.0, 3.0, 1.0], [0, 0, 2, 3, 3, 3, 4]);
    let numbers = (
        Outcome::from_numbers(vec![1.0, 9.0, 4.0, 2.0, 2.0]).unwrap(),
        Matrix::new(5, 1, vec![2.0, 0.0, 3.0, 3.0, 1.0]),
    );
    for (truth, predicted) in [two_classes(&["n", "y", "y", "n", "y"], &[0.2, 0.1, 0.7, 0.7, 0.4]), numbers] {
        let metrics = &Metric::all(truth.kind(), Gives::Probabilities, Default::default());
        let repeated =
            Matrix::from_fn(rows.len(), predicted.columns(), |row, output| predicted[(rows[row], output)]);
        let all = |scores: Vec<Option<f64>>| scores.into_iter().map(Option::unwrap).collect::<Vec<_>>();
        let weighted =
            all(Scorer::new(&truth, &predicted, &|_| Threshold::EVEN, TIES, metrics).scores(Some(&weights)));
        assert_close(
            &weighted,
            &all(Scorer::new(&truth.take(&rows), &repeated, &|_| Threshold::EVEN, TIES, metrics).scores(None)),
            1e-14,
        );
    }
}

#[test]
fn one_class_gives_no_auc_and_equal_outcomes_no_r2() {
    let (truth, predicted) = two_classes(&["n", "y", "y"], &[0.2, 0.6, 0.3]);
    let scorer = Scorer::new(
        &truth,
        &predicted,
        &|_| Threshold::EVEN,
        TIES,
        &[Metric::Auc, Metric::BalancedAccuracy, Metric::Mcc, Metric::Accuracy],
    );
    assert_eq!(scorer.scores(Some(&[0.0, 1.0, 1.0])), [None, None, None, Some(0.5)]);

    let (truth, predicted) =
        (Outcome::from_numbers(vec![0.1; 3]).unwrap(), Matrix::new(3, 1, vec![0.0, 0.1, 0.3]));
    assert_eq!(
        Scorer::new(&truth, &predicted, &|_| Threshold::EVEN, TIES, &[Metric::R2, Metric::Spearman])
            .scores(None),
        [None, None]
    );
}

#[test]
fn the_corrected_t_interval_by_hand() {
    // Variance 0.025, times 1/5 + 1/4; Student's 97.5% point on 4 degrees of freedom is 2.776445.
    let (low, high) = CorrectedT::new(&[0.5, 0.6, 0.7, 0.8, 0.9], 5, 0.25).unwrap().interval();
    let half = 2.776_445 * (0.025_f64 * 0.45).sqrt();
    assert_close(&[low, high], &[0.7 - half, 0.7 + half], 1e-6);
}

#[test]
fn wilsons_interval_matches_its_closed_form() {
    // With no failure in n trials the lower end is n / (n + z²); at one half, ½ ± z / (2 √(n + z²)).
    let z2 = 3.841_458_820_694_124_f64;
    assert_close(&<[f64; 2]>::from(wilson(1.0, 20.0)), &[20.0 / (20.0 + z2), 1.0], 1e-12);
    let half = (z2 / (30.0 + z2)).sqrt() / 2.0;
    assert_close(&<[f64; 2]>::from(wilson(0.5, 30.0)), &[0.5 - half, 0.5 + half], 1e-12);
}

#[test]
fn newcombes_interval_for_one_pair_is_wilsons_for_one_trial() {
    assert_close(
        &<[f64; 2]>::from(newcombe(1.0, &[(1.0, 1.0)])),
        &[1.0 / (1.0 + 3.841_458_820_694_124), 1.0],
        1e-12,
    );
}

#[test]
fn the_threshold_comes_from_the_caller_and_never_from_the_truth() {
    let truth = Outcome::from_labels(&["no", "yes"]).unwrap();
    let predicted = Matrix::new(2, 2, vec![0.9, 0.1, 0.7, 0.3]);
    let accuracy = |truth: &Outcome, threshold| {
        Scorer::new(truth, &predicted, &|_| threshold, TIES, &[Metric::Accuracy]).scores(None)
    };
    assert_eq!(accuracy(&truth, Threshold::new(0.2, truth.kind()).unwrap()), [Some(1.0)]);
    assert_eq!(accuracy(&truth.with_threshold(0.2).unwrap(), Threshold::EVEN), [Some(0.5)]);
}

#[test]
fn predictions_that_cancel_to_nearly_zero_are_tied() {
    // The first two are 2.59 less 2.5899999, added in two orders.
    let truth = Outcome::from_numbers(vec![2.0, 0.0, 4.0]).unwrap();
    let predicted = Matrix::new(3, 1, vec![1e-7, 1e-7 + 4e-16, 2.59]);
    let scores =
        Scorer::new(&truth, &predicted, &|_| Threshold::EVEN, TIES, &[Metric::Spearman]).scores(None);
    assert_close(&[scores[0].unwrap()], &[0.75_f64.sqrt()], 1e-12);
}
