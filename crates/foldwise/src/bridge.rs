//! What the other crates need beyond the public API. None of it is promised to other callers.

pub use crate::chunks::{Chunks, Pass, Totals, merge, summarise};
pub use crate::formula::{
    Across, Binary, Branch, Formula, Node, Order, Outputs, Pieces, Test, Tree, Unary, Value,
};
pub use crate::kernel::interrupt::{Interrupted, watch};
pub use crate::model::{Estimator, Predict};
pub use crate::split::Given;
pub use crate::table::Labels;

use crate::summary::{Moments, Summary, at_rank, sort};
use crate::{Fitted, Result, Table};

/// What a pipeline predicts for a row, or with no model, what its steps give, as plain arithmetic.
pub fn formula(fitted: &Fitted) -> Result<Formula> {
    fitted.formula()
}

/// Every cell, row after row.
pub fn cells(table: &Table) -> Result<Vec<f64>> {
    Ok(table.to_matrix()?.into_cells())
}

/// Each column's count, least value, greatest, mean and population standard deviation.
pub fn moments(table: &Table) -> [Vec<f64>; 5] {
    let all = Moments::of(table);
    let [min, max, sd] = [&all.min, &all.max, &all.sds(0.0)].map(|values| all.present(values));
    [all.count.clone(), min, max, all.means(), sd]
}

/// For each column, its quantile at each of `parts` out of `whole`. Whole numbers keep a quantile
/// that falls on a value exactly that value.
pub fn quantiles(table: &Table, parts: &[f64], whole: f64) -> Vec<Vec<f64>> {
    table.map_columns(|_, values| match sort(values) {
        [] => vec![f64::NAN; parts.len()],
        sorted => {
            let last = (sorted.len() - 1) as f64;
            parts.iter().map(|part| at_rank(sorted, (part * last / whole).clamp(0.0, last))).collect()
        }
    })
}
