//! Linear models in runs from before [`crate::rules::Correction::Solvers`], held to the accuracy that they had.
//!
//! Those solvers left rounding error along collinear columns, such as the indicators of one text column. That
//! error changes no training row's prediction.

use super::differing;
use super::parameters::{Key, Recorded};
use crate::pipeline::{Fitted, Parameters};
use crate::table::Table;
use crate::warning::{Finding, Solver};

/// How many times the usual margin they are allowed, as a share of the largest coefficient.
const ALLOWANCE: f64 = 1e3;
/// Under this penalty, their error grew in inverse proportion to it.
const WEAK: f64 = 1e-7;

/// Whether the record agrees that well with the `expected` parameters, and with the fit on its `training` rows.
pub(super) fn agrees(
    recorded: &Recorded<'_>,
    expected: &Parameters,
    fitted: &Fitted,
    training: &Table,
) -> bool {
    let is_penalised = |name: &&str| ["ridge", "logistic", "lasso", "elasticnet"].contains(name);
    if fitted.spec().models().map(|model| model.name).find(is_penalised).is_none() {
        return false;
    }
    let is_weight = |name: &str| name.starts_with("coefficient") || name.starts_with("intercept");
    let model = expected.parts.last().map(|(step, ..)| step.as_str());
    let coefficients =
        expected.iter().filter(|value| Some(value.step) == model && value.name.starts_with("coefficient"));
    let largest = coefficients.fold(0.0, |most: f64, coefficient| most.max(coefficient.value.abs()));
    let penalty = expected.of_model("penalty").filter(|&penalty| penalty > 0.0);
    let weakness = penalty.map_or(1.0, |penalty| (WEAK / penalty).max(1.0));
    // With no optimum, a solver stops at a point of its own, and only the held-out predictions can be checked.
    let stopped_short =
        |finding: &Finding| matches!(finding, Finding::NotConverged(Solver::Ridge | Solver::Lasso));
    let has_optimum = !fitted.findings().iter().any(stopped_short);
    let floor = |([step, _, name], value): (Key<'_>, f64)| match Some(step) == model && is_weight(name) {
        true if has_optimum => ALLOWANCE * largest * weakness,
        true => f64::MAX,
        false if name.starts_with("inner_") => ALLOWANCE * value.abs(),
        false => 0.0,
    };
    let predicts_alike = || {
        let theirs = fitted
            .with_values(&|parameter| recorded.value(parameter))
            .ok()?
            .predict_in_fold(training)
            .ok()?
            .0;
        Some(differing(&fitted.predict_in_fold(training).ok()?.0, &theirs, training).is_none())
    };
    recorded.against(expected, &fitted.parameters(), &floor).is_none()
        && (!has_optimum || predicts_alike() == Some(true))
}
