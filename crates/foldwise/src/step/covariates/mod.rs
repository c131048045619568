//! Regressing features on covariates, for `residualize` and `combat`.

mod regression;
mod terms;

pub(super) use self::regression::Regression;
pub(super) use self::terms::Terms;
