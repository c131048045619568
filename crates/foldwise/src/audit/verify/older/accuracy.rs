//! Holding a fit to the accuracy that its solver had.
//!
//! The solvers left rounding error along collinear columns, such as the indicators of one text column. That
//! error changes no training row's prediction.

use super::optimum::{Lasso, is_penalised, unit};
use crate::Result;
use crate::audit::verify::differing;
use crate::audit::verify::parameters::{Key, Recorded};
use crate::pipeline::{Fitted, Parameters};
use crate::training::Training;
use crate::warning::{Finding, Solver};

/// How many times the usual margin they are allowed, as a share of the largest coefficient.
const ALLOWANCE: f64 = 1e3;
/// Under this penalty, their error grew in inverse proportion to it.
const WEAK: f64 = 1e-7;

/// How a record agrees with today's fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::audit::verify) enum Agreement {
    /// To the accuracy of its solver.
    Close,
    /// It is another of several results that are equally right.
    Possible,
}

/// How the record agrees with the `expected` parameters, and with the fit on its `training` rows, if it does.
pub(in crate::audit::verify) fn agreement(
    recorded: &Recorded<'_>,
    expected: &Parameters,
    fitted: &Fitted,
    training: &Training,
) -> Result<Option<Agreement>> {
    if !fitted.spec().models().any(is_penalised) {
        return Ok(None);
    }
    let ready = fitted.advanced(training, true)?;
    let model = fitted.head()?.model.name;
    let coefficients =
        expected.iter().filter(|value| value.step == model && value.name.starts_with("coefficient"));
    let largest = coefficients.fold(0.0, |most: f64, coefficient| most.max(coefficient.value.abs()));
    let penalty = expected.of_model("penalty").filter(|&penalty| penalty > 0.0);
    let of_weights = ALLOWANCE * largest * penalty.map_or(1.0, |penalty| (WEAK / penalty).max(1.0));
    // With no coefficient to judge it by, an intercept of 0 is only as exact as the outcome is.
    let of_intercept = of_weights.max(unit(ready.outcome()?));
    let usual = fitted.parameters();
    let agrees = |frees: &dyn Fn(&str) -> bool| {
        let floor = |([step, _, name], value): (Key<'_>, f64)| match name {
            _ if name.starts_with("inner_") => ALLOWANCE * value.abs(),
            _ if step != model => 0.0,
            _ if frees(name) => f64::MAX,
            _ if name.starts_with("coefficient") => of_weights,
            _ if name.starts_with("intercept") => of_intercept,
            _ => 0.0,
        };
        recorded.against(expected, &usual, &floor).is_none()
    };
    let is_weight = |name: &str| name.starts_with("coefficient") || name.starts_with("intercept");

    // With no optimum, a solver stops at a point of its own, and only the held-out predictions can be checked.
    let stopped_short =
        |finding: &Finding| matches!(finding, Finding::NotConverged(Solver::Ridge | Solver::Lasso));
    if fitted.findings().iter().any(stopped_short) {
        return Ok(agrees(&is_weight).then_some(Agreement::Close));
    }
    let theirs = fitted.with_values(&|parameter| recorded.value(parameter)).ok();
    let Some(theirs) = theirs.filter(|theirs| predict_alike(fitted, theirs, training)) else {
        return Ok(None);
    };
    if agrees(&|_| false) {
        return Ok(Some(Agreement::Close));
    }
    let is_optimum = agrees(&|name| is_weight(name) || name == "selected")
        && Lasso::new(fitted, &ready)?.is_some_and(|lasso| lasso.is_as_good(&theirs, fitted));
    Ok(is_optimum.then_some(Agreement::Possible))
}

fn predict_alike(ours: &Fitted, theirs: &Fitted, training: &Training) -> bool {
    let rows = training.table();
    let (Ok(ours), Ok(theirs), Ok(outcome)) =
        (ours.predict_in_fold(rows), theirs.predict_in_fold(rows), training.outcome())
    else {
        return false;
    };
    differing(&ours.0, &theirs.0, rows, unit(outcome)).is_none()
}
