//! Principal components.

use std::ops::Range;
use std::sync::Arc;

use super::{About, Missing, Plan, Scale, Step, Traits, projection, reduction};
use crate::catalog::{Entry, Kind, Setting, Simpler};
use crate::centred::{Centred, overflow};
use crate::kernel::Matrix;
use crate::kernel::linalg::eigen;
use crate::kernel::vector::{add_scaled, dot};
use crate::learned::{Learned, Scope};
use crate::rounding::Tolerance;
use crate::table::Columns;
use crate::training::Training;
use crate::{Error, Result};

pub(super) const PCA: Entry<dyn Step> = Entry {
    name: "pca",
    summary: "Replace the columns by their leading principal components",
    phrase: "principal component analysis",
    explanation: About {
        formula: "`pc1`, `pc2` and so on: (x − mean) · loading, divided by the component's sd if `whiten=true`. \
            Each component's largest loading is positive, and components of equal variance are turned towards \
            the axes. There are never more components than directions \
            in which the training rows vary. It takes no missing values. The components of one block are named \
            after it, as in `mirna:pc1`.",
        learns: "Each column's `mean` and `loading:pcN`, and each component's `sd` and `share` of the variance.",
        shape: "The columns are replaced by uncorrelated mixtures of them.",
        outliers: "One far row can claim a component of its own.",
        choose: "After a scaler, to condense many correlated columns for `knn`, `svm` or `linear`.",
    },
    settings: &[
        Setting::required(
            "k",
            "10",
            Kind::POSITIVE,
            "the number of components, or below 1, the share of variance to keep",
        )
        .simpler(Simpler::Smaller),
        Setting::new(
            "whiten",
            "false",
            Kind::Flag,
            "whether to give each component a standard deviation of 1",
        ),
    ],
    build: |settings| match settings.number("k") {
        k if k > 1.0 && k.fract() != 0.0 => {
            Err(Error::new("`k` must be a whole number, or a share below 1").cure("try k=10, or k=0.9"))
        }
        k => Ok(Arc::new(Pca { k, whiten: settings.flag("whiten"), tolerance: settings.rules.tolerance() })),
    },
};

struct Pca {
    k: f64,
    whiten: bool,
    tolerance: Tolerance,
}

impl Pca {
    /// Each kept component's sum of squares and its share of them all, and the loadings in rows.
    /// A wide table is solved through the rows-by-rows Gram matrix, which has the same eigenvalues.
    fn components(&self, features: &Centred) -> Result<(Vec<[f64; 2]>, Matrix)> {
        let (rows, width) = (features.table.rows(), features.table.width());
        let side = rows.min(width);
        let _memory = features.table.reserve(2 * side, side)?.with_scratch(3.0 * (side * side) as f64);
        let products =
            if features.is_wide() { features.gram()? } else { features.cross_products(&vec![0.0; rows])? };
        let (values, mut vectors) = eigen(&products).ok_or_else(overflow)?;
        let (total, mut covered) = (values.iter().sum::<f64>(), 0.0);
        let is_wanted = |&(number, at): &(usize, usize)| {
            let before = std::mem::replace(&mut covered, values[at..].iter().sum::<f64>() / total);
            number + 1 < rows
                && if self.k < 1.0 {
                    before <= self.k + self.tolerance.of(1.0)
                } else {
                    (number as f64) < self.k
                }
        };
        let kept: Vec<usize> =
            (0..values.len()).rev().enumerate().take_while(is_wanted).map(|(_, at)| at).collect();
        let mut start = 0;
        for tied in values.chunk_by(|low, high| high - low < self.tolerance.of(*high)) {
            let span = start..start + tied.len();
            start = span.end;
            if tied.len() > 1 {
                let wanted = kept.iter().filter(|at| span.contains(at)).count();
                align_with_axes(&mut vectors, span, wanted);
            }
        }
        let loadings = match features.is_wide() {
            true => features.table.combine_rows(&Matrix::from_fn(kept.len(), rows, |k, row| {
                vectors[(row, kept[k])] / values[kept[k]].sqrt()
            })),
            false => Matrix::from_fn(kept.len(), width, |k, column| vectors[(column, kept[k])]),
        };
        Ok((kept.iter().map(|&at| [values[at], values[at] / total]).collect(), loadings))
    }
}

/// Equal eigenvalues leave their vectors free to turn, so rounding would choose them. This replaces the last
/// `wanted` of the columns in `span`, each by the direction left in their space that is nearest to an axis.
fn align_with_axes(vectors: &mut Matrix, span: Range<usize>, wanted: usize) {
    // A row is what is left of one axis, in the coordinates of the space.
    let mut left = Matrix::from_fn(vectors.rows(), span.len(), |row, at| vectors[(row, span.start + at)]);
    for column in span.rev().take(wanted) {
        let squares: Vec<f64> = (0..left.rows()).map(|row| dot(left.row(row), left.row(row))).collect();
        let nearest = Tolerance::ROUNDING.first_largest(&squares, 1.0);
        let direction: Vec<f64> =
            left.row(nearest).iter().map(|part| part / squares[nearest].sqrt()).collect();
        for row in 0..left.rows() {
            let along = dot(left.row(row), &direction);
            add_scaled(left.row_mut(row), -along, &direction);
            vectors[(row, column)] = along;
        }
    }
}

impl Step for Pca {
    fn traits(&self) -> Traits {
        Traits { scale: Scale::Needed, missing: Missing::Refused, ..Traits::LEARNED }
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let (features, unit) = reduction::centred(training)?;
        let (sizes, loadings) = self.components(&features)?;
        let mut learned = Learned::default().each("mean", features.center);
        for (k, [squares, share]) in sizes.into_iter().enumerate() {
            let (name, sd) =
                (format!("pc{}", k + 1), (squares / (training.table().rows() - 1) as f64).sqrt() * unit);
            learned = learned
                .with("sd", Some(&name), Scope::Whole, vec![sd])
                .with("share", Some(&name), Scope::Whole, vec![share])
                .with(
                    "loading",
                    Some(&name),
                    Scope::EachColumn,
                    projection::signed(loadings.row(k), loadings.row(k)),
                );
        }
        Ok(learned)
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        projection::plan(learned, "loading", self.whiten, self.tolerance, columns)
    }
}
