//! Regressing features on covariates, for `residualize` and `combat`.

mod design_matrix;
mod regression;

pub(super) use self::design_matrix::DesignMatrix;
pub(super) use self::regression::Regression;
