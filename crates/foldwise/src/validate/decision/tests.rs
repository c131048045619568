//! Each expected value is worked out by hand.

use super::*;
use crate::kernel::Matrix;
use crate::model::Gives;
use crate::table::Outcome;

fn out_of_fold(labels: &str, scores: &[f64], gives: Gives) -> OutOfFold {
    let truth = Outcome::from_labels(&labels.split(' ').collect::<Vec<_>>()).unwrap();
    let other = |score: f64| if gives == Gives::Decisions { -score } else { 1.0 - score };
    let cells = scores.iter().flat_map(|&score| [other(score), score]).collect();
    OutOfFold { truth, values: Matrix::new(scores.len(), 2, cells), gives }
}

fn threshold(predicted: &OutOfFold, rule: &str) -> f64 {
    let rules = DecisionRules { calibration: None, threshold: Some(rule.parse().unwrap()) };
    predicted.learn(rules, Tolerance::ROUNDING).unwrap().cutoff().unwrap().unwrap()
}

fn calibrated(predicted: &OutOfFold, method: Calibration, new: &[f64]) -> Vec<f64> {
    let rules = DecisionRules { calibration: Some(method), threshold: None };
    let decision = predicted.learn(rules, Tolerance::ROUNDING).unwrap();
    let new = out_of_fold("a b", new, predicted.gives).values;
    let applied = decision.apply(new, predicted.truth.kind(), predicted.gives, Tolerance::ROUNDING).unwrap();
    (0..applied.rows()).map(|row| (applied.values(row)[1] * 1e12).round() / 1e12).collect()
}

const SIXTEENTHS: [f64; 8] = [0.0625, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875];

#[test]
fn each_rule_takes_its_midpoint() {
    let predicted = out_of_fold("a b a a a b b a", &SIXTEENTHS, Gives::Probabilities);
    let rules = [
        ("youden", 0.5625),
        ("f1", 0.5625),
        ("sensitivity=0.3", 0.6875),
        ("sensitivity=0.9", 0.09375),
        ("specificity=0.8", 0.5625),
        ("specificity=1", 0.9375),
        ("cost=5:1", 0.09375),
        // Three more false positives cost exactly one false negative, and the higher threshold wins.
        ("cost=3:1", 0.5625),
    ];
    for (rule, expected) in rules {
        assert_eq!(threshold(&predicted, rule), expected, "{rule}");
    }
}

#[test]
fn weights_move_the_threshold() {
    let mut predicted = out_of_fold("a b a a a b b a", &SIXTEENTHS, Gives::Probabilities);
    predicted.truth = predicted.truth.with_weights(vec![1.0, 9.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]).unwrap();
    assert_eq!(threshold(&predicted, "youden"), 0.09375);
}

#[test]
fn no_threshold_falls_between_predictions_that_only_rounding_tells_apart() {
    let predicted = out_of_fold("a a b b", &[0.1, 0.3, 0.1 + 0.2, 0.9], Gives::Shares);
    assert_eq!(threshold(&predicted, "youden"), 0.6);
}

#[test]
fn a_sensitivity_that_needs_every_row_goes_under_them_all_if_there_is_room() {
    assert_eq!(threshold(&out_of_fold("b a b", &[0.25, 0.5, 0.75], Gives::Shares), "sensitivity=1"), 0.125);
    assert_eq!(threshold(&out_of_fold("b a b", &[0.0, 0.5, 0.75], Gives::Shares), "sensitivity=1"), 0.25);
    assert_eq!(threshold(&out_of_fold("b a b", &[-3.0, 1.0, 2.0], Gives::Decisions), "sensitivity=1"), -3.5);
}

#[test]
fn isotonic_pools_violators_and_is_straight_between_blocks() {
    let predicted = out_of_fold("a b a a b b", &[0.1, 0.2, 0.3, 0.4, 0.6, 0.7], Gives::Probabilities);
    let expected = [0.0, 0.166666666667, 0.333333333333, 0.666666666667, 1.0];
    assert_eq!(calibrated(&predicted, Calibration::Isotonic, &[0.05, 0.15, 0.35, 0.5, 0.9]), expected);
}

#[test]
fn a_sigmoid_through_two_values_meets_platts_targets() {
    let predicted = out_of_fold("a a a b b", &[-1.0, -1.0, -1.0, 2.0, 2.0], Gives::Decisions);
    assert_eq!(calibrated(&predicted, Calibration::Sigmoid, &[-1.0, 2.0]), [0.2, 0.75]);
    let constant = out_of_fold("a a a b b", &[0.4; 5], Gives::Probabilities);
    assert_eq!(calibrated(&constant, Calibration::Sigmoid, &[0.1, 0.9]), [0.42, 0.42]);
}

#[test]
fn a_temperature_meets_the_smoothed_targets_of_symmetric_rows() {
    // Each class has one row, whose target is 2/3, and a lead of 3. So exp(3 / T) = 4.
    let truth = Outcome::from_labels(&["a", "b", "c"]).unwrap();
    let values = Matrix::from_fn(3, 3, |row, class| if row == class { 3.0 } else { 0.0 });
    let learned = sigmoid::temperature(&OutOfFold { truth, values, gives: Gives::Decisions });
    assert!((learned.parameters[0].values[0] - 3.0 / 4_f64.ln()).abs() < 1e-12);
}

#[test]
fn a_sigmoid_that_turns_the_model_round_says_so() {
    let findings =
        |labels| sigmoid::platt(&out_of_fold(labels, &SIXTEENTHS[..4], Gives::Probabilities), 1).findings;
    assert_eq!(findings("b a b a"), [crate::warning::Finding::ReversedCalibration]);
    assert_eq!(findings("a b a b"), []);
}
