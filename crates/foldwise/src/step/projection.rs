//! Linear components, as `pca` and `pls` apply them.

use super::Plan;
use super::reduction::{self, Reduce};
use crate::formula::{Draft, Term};
use crate::kernel::vector::{all_finite, dot};
use crate::learned::{Learned, Scope};
use crate::rounding::Tolerance;
use crate::table::{Columns, Values};
use crate::{Error, Result};

/// The `values`, negated if the largest of `guide` is negative. Of those equal but for rounding, the first counts.
pub(super) fn signed(values: &[f64], guide: &[f64]) -> Vec<f64> {
    let most = guide.iter().fold(0.0, |most, loading| loading.abs().max(most));
    let sign =
        guide.iter().find(|loading| loading.abs() >= most * (1.0 - 1e-9)).map_or(1.0, |first| first.signum());
    values.iter().map(|value| value * sign).collect()
}

/// From each column's `mean`, and each component's `sd` and vector, which is the parameter called `vectors`.
pub(super) fn plan(
    learned: &Learned,
    vectors: &str,
    whiten: bool,
    tolerance: Tolerance,
    columns: &Columns,
) -> Result<Plan> {
    let means = learned.per_column("mean")?.clone();
    let (names, loadings) = reduction::vectors(learned, vectors)?;
    let sd = |name: &String| Ok(learned.find("sd", Some(name), Scope::Whole)?[0]);
    let sds = names.iter().map(sd).collect::<Result<Vec<f64>>>()?;
    let scales = if whiten { sds.clone() } else { vec![1.0; sds.len()] };
    if !(all_finite(&means) && scales.iter().all(|&scale| scale > 0.0)) {
        return Err(Error::new("a mean or a standard deviation is missing"));
    }
    Ok(reduction::plan(names, Projection { means, loadings, scales, sds, tolerance }, columns))
}

struct Projection {
    means: Values,
    loadings: Vec<Values>,
    scales: Vec<f64>,
    sds: Vec<f64>,
    tolerance: Tolerance,
}

impl Reduce for Projection {
    fn write(&self, row: &[f64], out: &mut [f64]) {
        let centred: Vec<f64> = row.iter().zip(self.means.iter()).map(|(cell, mean)| cell - mean).collect();
        for (k, out) in out.iter_mut().enumerate() {
            *out = self.tolerance.denoised(dot(&centred, &self.loadings[k]), self.sds[k]) / self.scales[k];
        }
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let centred: Vec<_> = cells.iter().zip(self.means.iter()).map(|(&cell, &mean)| cell - mean).collect();
        let loadings: Vec<&[f64]> = self.loadings.iter().map(|loading| &loading[..]).collect();
        let sums = draft.dots(&centred, &loadings).into_iter().enumerate();
        Some(sums.map(|(k, sum)| (sum / self.scales[k]).with_leeway(self.sds[k] / self.scales[k])).collect())
    }
}
