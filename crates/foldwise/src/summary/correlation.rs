//! Each column's correlation with a numeric target.

use crate::kernel::vector::{dot, standardise};
use crate::table::Table;

/// The size of each column's correlation with `target`, over the rows where the column is present.
/// Both sides first go through `transform`, which for Spearman's correlation ranks them.
pub(crate) fn correlations(
    table: &Table,
    target: &[f64],
    transform: impl Fn(Vec<f64>) -> Vec<f64> + Sync,
) -> Vec<f64> {
    let standardised = |values: Vec<f64>| {
        let mut values = transform(values);
        standardise(&mut values, 0.0);
        values
    };
    let whole_target = standardised(target.to_vec());
    table.map_columns(|_, values| {
        let where_present = |side: &[f64]| {
            let present = side.iter().zip(values.iter()).filter(|(_, x)| !x.is_nan());
            standardised(present.map(|(&value, _)| value).collect())
        };
        let x = where_present(values);
        let sum =
            if x.len() == values.len() { dot(&x, &whole_target) } else { dot(&x, &where_present(target)) };
        sum.abs() / x.len() as f64
    })
}
