//! The survival scores, against hand calculations and a count of every pair.

use super::*;
use crate::kernel::Matrix;
use crate::kernel::random::{Purpose, Random};
use crate::split::Groups;

fn score(truth: &Outcome, terms: &[RowTerms], metric: Metric) -> f64 {
    Scorer::new(truth, terms, Tolerance::ROUNDING, &[metric]).scores(&truth.relative_weights())[0]
}

fn terms_of_risks(truth: &Outcome, risks: &[f64]) -> Vec<RowTerms> {
    CensoringWeights::new(truth).unwrap().terms(truth, &Matrix::new(risks.len(), 1, risks.to_vec()))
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
    let terms = CensoringWeights::new(&truth).unwrap().terms(&truth, &predicted);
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
        terms[row] = RowTerms { rank: Some(rank), fold: row / 2, ..terms[row] };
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

/// A time is negative if it was censored.
fn followed(times: &[f64], horizon: f64) -> Outcome {
    let (times, events) = times.iter().map(|&time| (time.abs(), time > 0.0)).unzip();
    Outcome::from_survival(times, events).unwrap().with_horizons(&[horizon]).unwrap()
}

/// Each row is given one chance of survival at every time, and minus that as its risk.
fn terms_of_chances(training: &Outcome, truth: &Outcome, chances: &[f64]) -> Vec<RowTerms> {
    let cell = |row: usize, at: usize| if at == 0 { -chances[row] } else { chances[row] };
    let predicted = Matrix::from_fn(chances.len(), truth.kind().outputs(), cell);
    CensoringWeights::new(training).unwrap().terms(truth, &predicted)
}

#[test]
fn a_row_that_is_censored_at_the_horizon_has_survived_it() {
    // Every outcome at time 5 is known, so these are the plain scores of two classes.
    let truth = followed(&[2.0, 5.0, -5.0, -5.0], 5.0);
    let terms = terms_of_chances(&truth, &truth, &[0.1, 0.7, 0.6, 0.8]);
    assert!((score(&truth, &terms, Metric::Brier) - (0.01 + 0.49 + 0.16 + 0.04) / 4.0).abs() < 1e-14);
    assert_eq!(score(&truth, &terms, Metric::Auc), 0.75);
}

#[test]
fn rows_that_were_not_followed_to_the_horizon_have_no_brier_score() {
    let training = followed(&[1.0, 3.0, 6.0, -7.0], 5.0);
    let brier = |times: [f64; 2], metric| {
        let truth = followed(&times, 5.0);
        score(&truth, &terms_of_chances(&training, &truth, &[0.5; 2]), metric)
    };
    for metric in [Metric::Brier, Metric::IntegratedBrier] {
        assert!(brier([1.0, -2.0], metric).is_nan() && brier([-1.0, 2.0], metric).is_nan());
        assert_eq!(brier([1.0, 2.0], metric), 0.25, "no row was lost");
    }
}

#[test]
fn folds_of_one_row_share_a_baseline_hazard_for_the_slope() {
    // The partial likelihood is x / (2x + 1) · 1 / (x + 1) in x = exp(slope), and is greatest at x² = 1/2.
    let truth = followed(&[1.0, 2.0, 3.0], 1.0);
    let terms = RowTerms::pooled(terms_of_risks(&truth, &[1.0, 0.0, 1.0]).chunks(1));
    assert!((score(&truth, &terms, Metric::CalibrationSlope) - 0.5_f64.ln() / 2.0).abs() < 1e-9);
}

#[test]
fn censoring_that_is_alike_on_both_sides_is_almost_never_called_different() {
    let mut alarms = 0;
    for seed in 0..1_500 {
        let mut random = Random::new(seed, Purpose::Folds, [0, 0]);
        let rows = [100, 200, 600][seed as usize % 3];
        let mut time = |_| {
            let event = -8.0 * (1.0 - random.uniform()).ln();
            let last_seen = 10.0 * random.uniform();
            if event < last_seen { event } else { -last_seen }
        };
        let times: Vec<f64> = (0..rows).map(&mut time).collect();
        let outcome = followed(&times, [2.0, 5.0, 8.0, 9.0][seed as usize % 4]);
        let held_out = Vec::from_iter(0..rows / 5);
        let found = censoring_imbalance(&outcome, &Groups::singletons(rows), &held_out, || {
            (rows / 5..rows).collect()
        });
        alarms += usize::from(found.is_some());
    }
    assert!(alarms <= 1, "{alarms}");
}
