//! Partial least squares components.

use std::sync::Arc;

use super::{About, Missing, Plan, Scale, Step, Traits, projection, reduction};
use crate::catalog::{Entry, Kind, Setting, Simpler};
use crate::centred::{Centred, overflow};
use crate::kernel::Matrix;
use crate::kernel::linalg::{eigen, product};
use crate::kernel::vector::{add_scaled, dot, mean, unit_of};
use crate::learned::{Learned, Scope};
use crate::rounding::Tolerance;
use crate::table::{Columns, Outcome, TargetKind};
use crate::training::Training;
use crate::{Error, Result};

pub(super) const PLS: Entry<dyn Step> = Entry {
    name: "pls",
    summary: "Replace the columns by the components that covary most with the target",
    phrase: "partial least squares with {k} components",
    explanation: About {
        formula: "`pls1`, `pls2` and so on: (x − mean) · rotation. The target is its centred numbers, or a centred \
            0/1 column for each class. The components are uncorrelated in training, and equal those of \
            scikit-learn's `PLSRegression(scale=False)`. There are fewer than `k` if no covariance with the target is \
            left. It takes no missing values, and no survival times. The components of one block are named after \
            it, as in `mirna:pls1`.",
        learns: "From the training outcomes too: each column's `mean` and `rotation:plsN`, and each component's `sd`.",
        shape: "The columns are replaced by uncorrelated mixtures of them.",
        outliers: "One far row can claim a component of its own.",
        choose: "After a scaler, for spectra and metabolites, as in PLS-DA. On a wide table its training components \
            separate even random classes, so trust only the held-out scores.",
    },
    settings: &[Setting::required("k", "2", Kind::Count(1, 1_000), "the number of components")
        .simpler(Simpler::Smaller)],
    build: |settings| {
        Ok(Arc::new(Pls { k: settings.number("k") as usize, tolerance: settings.rules.tolerance() }))
    },
};

/// A residual or a covariance that has shrunk to this share of its scale is rounding error.
const EXHAUSTED: f64 = 1e-7;

struct Pls {
    k: usize,
    tolerance: Tolerance,
}

struct Component {
    weights: Vec<f64>,
    /// The weights, restated for rows that have not been deflated.
    rotation: Vec<f64>,
    loadings: Vec<f64>,
    scores: Vec<f64>,
}

fn length(values: &[f64]) -> f64 {
    dot(values, values).sqrt()
}

/// Brings the values to length one, and returns the length that they had.
fn normalise(values: &mut [f64]) -> f64 {
    let length = length(values);
    values.iter_mut().for_each(|value| *value /= length.max(f64::MIN_POSITIVE));
    length
}

/// The centred target, with a row for each of its columns, and one more row that is left at 0.
fn responses(outcome: &Outcome) -> Result<Matrix> {
    let values = outcome.values();
    let unit = unit_of(outcome.values());
    let mut rows: Vec<Vec<f64>> = match outcome.kind() {
        TargetKind::Numbers => vec![values.iter().map(|value| value / unit).collect()],
        // The second of two classes would only repeat the first.
        TargetKind::Classes(classes) => (0..if classes.len() == 2 { 1 } else { classes.len() })
            .map(|class| values.iter().map(|&value| f64::from(value == class as f64)).collect())
            .collect(),
        TargetKind::Survival(_) => {
            return Err(Error::new("it cannot follow survival times").cure("use `select` and then `pca`"));
        }
    };
    for row in &mut rows {
        let center = mean(row);
        row.iter_mut().for_each(|value| *value -= center);
    }
    rows.push(vec![0.0; values.len()]);
    Ok(Matrix::new(rows.len(), values.len(), rows.concat()))
}

/// NIPALS, deflating the target alone. Each component takes two passes over the table.
fn components(
    features: &Centred,
    column_length: f64,
    mut sides: Matrix,
    most: usize,
) -> Result<Vec<Component>> {
    let table = &features.table;
    let targets = sides.rows() - 1;
    let mut found: Vec<Component> = Vec::new();
    normalise(sides.cells_mut());
    let mut products = table.combine_rows(&sides);
    while found.len() < most {
        let covariances = products.view().subrows(0, targets);
        let (values, vectors) = eigen(&product(covariances, covariances.transpose())).ok_or_else(overflow)?;
        let Some(leading) = values.len().checked_sub(1) else { break };
        let mut weights = vec![0.0; table.width()];
        (0..targets)
            .for_each(|target| add_scaled(&mut weights, vectors[(target, leading)], products.row(target)));
        for earlier in &found {
            let along = dot(&earlier.weights, &weights);
            add_scaled(&mut weights, -along, &earlier.weights);
        }
        if normalise(&mut weights) <= EXHAUSTED * column_length {
            break;
        }
        let mut rotation = weights.clone();
        found.iter().for_each(|earlier| {
            add_scaled(&mut rotation, -dot(&earlier.loadings, &weights), &earlier.rotation)
        });
        let scores = table.linear_functions(&[0.0], &[&rotation]).swap_remove(0);

        // Earlier scores are taken out again, since the residual soon shrinks to the size of their rounding.
        for target in 0..targets {
            for scores in [&scores].into_iter().chain(found.iter().map(|earlier| &earlier.scores)) {
                let along = dot(scores, sides.row(target)) / dot(scores, scores);
                add_scaled(sides.row_mut(target), -along, scores);
            }
        }
        let left = normalise(&mut sides.cells_mut()[..targets * table.rows()]);
        let is_last = left <= EXHAUSTED || found.len() + 1 == most;
        if !is_last {
            let squares = dot(&scores, &scores);
            sides.row_mut(targets).iter_mut().zip(&scores).for_each(|(side, score)| *side = score / squares);
            products = table.combine_rows(&sides);
        }
        found.push(Component { weights, rotation, loadings: products.row(targets).to_vec(), scores });
        if is_last {
            break;
        }
    }
    Ok(found)
}

impl Step for Pls {
    fn traits(&self) -> Traits {
        Traits { scale: Scale::Needed, missing: Missing::Refused, ..Traits::LEARNED }
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let rows = training.table().rows();
        let width = training.table().width();
        let sides = responses(training.outcome()?)?;
        let most = self.k.min(rows - 1).min(width);
        let _memory = training.table().reserve(4 * most + sides.rows(), width.max(rows))?;
        let (features, unit) = reduction::centred(training)?;
        let degrees = (rows - 1) as f64;
        let variance = mean(&features.sds.iter().map(|sd| (sd / unit).powi(2)).collect::<Vec<_>>());
        let found = components(&features, (variance * degrees).sqrt(), sides, most)?;

        let mut learned = Learned::default().each("mean", features.center);
        for (Component { weights, rotation, scores, .. }, number) in found.into_iter().zip(1..) {
            let name = format!("pls{number}");
            learned = learned
                .with("sd", Some(&name), Scope::Whole, vec![length(&scores) / degrees.sqrt() * unit])
                .with("rotation", Some(&name), Scope::EachColumn, projection::signed(&rotation, &weights));
        }
        Ok(learned)
    }

    fn reuses(&self) -> Option<&'static str> {
        Some("k")
    }

    fn relearn(&self, _: &Training, earlier: &Learned) -> Result<Learned> {
        let mut learned = earlier.clone();
        learned.parameters.truncate(1 + 2 * self.k);
        Ok(learned)
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        projection::plan(learned, "rotation", false, self.tolerance, columns)
    }
}
