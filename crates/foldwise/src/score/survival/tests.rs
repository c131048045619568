//! The survival scores, against hand calculations and a count of every pair.

use super::terms::{FOLD, RANK};
use super::*;
use crate::kernel::random::{Purpose, Random};

fn score(truth: &Outcome, terms: &Matrix, metric: Metric) -> f64 {
    Scorer::new(truth, terms, Tolerance::ROUNDING, &[metric]).scores(&truth.relative_weights())[0]
}

fn terms_of_risks(truth: &Outcome, risks: &[f64]) -> Matrix {
    Terms::new(truth).unwrap().of(truth, &Matrix::new(risks.len(), 1, risks.to_vec()))
}

#[test]
fn concordance_is_the_weighted_share_of_comparable_pairs_that_are_in_order() {
    let mut random = Random::new(5, Purpose::Folds, [0, 0]);
    let mut draw = |count: usize| Vec::from_iter((0..80).map(|_| 1.0 + random.below(count) as f64));
    let (times, flags, risks, weights) = (draw(9), draw(3), draw(6), draw(4));
    let events: Vec<bool> = flags.iter().map(|&flag| flag > 1.0).collect();
    let (mut concordant, mut comparable) = (0.0, 0.0);
    for (a, b) in (0..80).flat_map(|a| (0..80).map(move |b| (a, b))) {
        if events[a] && (times[a] < times[b] || (times[a] == times[b] && !events[b])) {
            comparable += weights[a] * weights[b];
            concordant +=
                weights[a] * weights[b] * (f64::from(risks[a] > risks[b]) + f64::from(risks[a] >= risks[b]))
                    / 2.0;
        }
    }
    let truth = Outcome::from_survival(times, events).unwrap().with_weights(weights).unwrap();
    assert!(
        (score(&truth, &terms_of_risks(&truth, &risks), Metric::CIndex) - concordant / comparable).abs()
            < 1e-14
    );
}

#[test]
fn scores_at_a_horizon_are_those_worked_out_by_hand() {
    // The censoring at time 2 leaves 3 in 4 uncensored.
    let truth =
        Outcome::from_survival(vec![1.0, 2.0, 3.0, 5.0, 6.0], vec![true, false, true, true, false]).unwrap();
    let truth = truth.with_horizons(&[4.0]).unwrap();
    let risks = [2.0, 0.0, 0.5, 1.0, -1.0];
    // Each row is given one chance of survival at every time.
    let chances = [0.1, 0.5, 0.6, 0.3, 0.9];
    let predicted =
        Matrix::from_fn(5, truth.kind().outputs(), |row, at| if at == 0 { risks[row] } else { chances[row] });
    let terms = Terms::new(&truth).unwrap().of(&truth, &predicted);
    let expected = [
        (Metric::CIndex, 6.0 / 7.0),
        (Metric::UnoC, (4.0 + 16.0 / 9.0) / (4.0 + 32.0 / 9.0)),
        (Metric::Auc, (2.0 + 4.0 / 3.0) / (2.0 * (1.0 + 4.0 / 3.0))),
        (Metric::Brier, (0.01 + (0.36 + 0.49 + 0.01) / 0.75) / 5.0),
        (Metric::ObservedExpected, (1.0 - 0.8 * 2.0 / 3.0) / 0.52),
    ];
    for (metric, expected) in expected {
        assert!((score(&truth, &terms, metric) - expected).abs() < 1e-14, "{metric:?}");
    }
}

#[test]
fn a_pool_goes_by_ranks_so_that_no_fold_s_zero_matters() {
    let truth = Outcome::from_survival(vec![1.0, 4.0, 2.0, 3.0], vec![true; 4]).unwrap();
    let mut terms = terms_of_risks(&truth, &[1.0, -1.0, 101.0, 99.0]);
    for (row, rank) in [0.9, 0.1, 0.7, 0.3].into_iter().enumerate() {
        (terms[(row, RANK)], terms[(row, FOLD)]) = (rank, (row / 2) as f64);
    }
    assert_eq!(score(&truth, &terms, Metric::CIndex), 1.0);
}

#[test]
fn risks_that_are_equal_or_perfect_have_no_calibration_slope() {
    let truth = Outcome::from_survival(vec![1.0, 2.0, 3.0, 4.0], vec![true; 4]).unwrap();
    for risks in [[0.3; 4], [4.0, 3.0, 2.0, 1.0]] {
        assert!(score(&truth, &terms_of_risks(&truth, &risks), Metric::CalibrationSlope).is_nan());
    }
    assert!(score(&truth, &terms_of_risks(&truth, &[4.0, 2.0, 3.0, 1.0]), Metric::CalibrationSlope) > 0.0);
}
