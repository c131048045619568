//! Ordinary least squares.

use std::ops::Range;
use std::sync::Arc;

use super::coefficients::{Coefficients, Score};
use super::survival::no_survival;
use super::{Model, Objective, Predictor, overflow};
use crate::catalog::{Entry, Kind, Setting};
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::kernel::linalg::least_squares;
use crate::kernel::vector::{add_scaled, all_finite};
use crate::learned::Learned;
use crate::message::Key;
use crate::table::{Table, TargetKind};
use crate::training::Training;
use crate::{Error, Result};

pub(super) const LINEAR: Entry<dyn Model> = Entry {
    name: "linear",
    summary: "Least squares with no penalty, for a numeric target",
    phrase: "ordinary least squares",
    explanation: "Learns an `intercept` and a `coefficient` for each feature. Where many solutions fit \
        equally well, as on a wide table, it takes the shortest.\n\n\
        With more rows than features, and no feature a combination of others, it needs no scaler. \
        Otherwise `ridge` nearly always predicts better.",
    settings: &[Setting::new("intercept", "true", Kind::Flag, "whether to fit an intercept")],
    build: |settings| Ok(Arc::new(LeastSquares { intercept: settings.flag("intercept") })),
};

struct LeastSquares {
    intercept: bool,
}

impl Model for LeastSquares {
    fn needs_scaling(&self) -> bool {
        false
    }

    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        match kind {
            TargetKind::Numbers => Ok(()),
            TargetKind::Survival(_) => Err(no_survival()),
            TargetKind::Classes(_) => Err(Error::new("it predicts numbers, but the target has classes")
                .cure(message!("use {}", Key::Model.set("logistic")))),
        }
    }

    fn fit(&self, training: &Training, _: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        Ok(vec![Coefficients::fitted(
            vec![solve(training, self.intercept)?],
            &TargetKind::Numbers,
            Learned::default(),
        )?])
    }

    fn objective(&self) -> Option<Objective> {
        Some(Objective::LeastSquares { intercept: self.intercept })
    }

    fn load(&self, saved: &Learned, _: &Table, _: &TargetKind) -> Result<Box<dyn Predictor>> {
        Coefficients::load(saved, &TargetKind::Numbers)
    }
}

/// Solves by orthogonal factorisations. The normal equations would lose twice the digits.
pub(super) fn solve(training: &Training, intercept: bool) -> Result<Score> {
    let outcome = training.outcome()?;
    let level = if intercept { outcome.mean() } else { 0.0 };
    let mut features = if intercept { Centred::new(training) } else { Centred::at_origin(training) };
    let mut y: Vec<f64> = outcome.values().iter().map(|y| y - level).collect();
    if outcome.weights().is_some() {
        features = weigh(features, &mut y, &outcome.relative_weights(), intercept)?;
    }
    let _memory = features.reserve_condensed()?;
    let condensed = features.condensed(&y)?;
    Ok(Score::through(None, &features.center, level, &slopes(&condensed, y.len(), intercept)?))
}

/// Turns a weighted problem into a plain one: each row, less the weighted mean, times the root of its weight.
fn weigh(features: Centred, y: &mut [f64], weights: &[f64], intercept: bool) -> Result<Centred> {
    let Centred { table, mut center, sds } = features;
    let _memory = table.reserve(table.rows(), table.width())?;
    let mut cells = table.to_matrix()?;
    let mut offset = vec![0.0; table.width()];
    for (row, weight) in weights.iter().enumerate().filter(|_| intercept) {
        add_scaled(&mut offset, weight / weights.len() as f64, cells.row(row));
    }
    for (row, root) in weights.iter().map(|weight| weight.sqrt()).enumerate() {
        cells.row_mut(row).iter_mut().zip(&offset).for_each(|(cell, offset)| *cell = (*cell - offset) * root);
        y[row] *= root;
    }
    add_scaled(&mut center, 1.0, &offset);
    Ok(Centred { table: table.with_same_columns(cells), center, sds })
}

/// The solution, from a matrix with the same least-squares problem as these many `rows` of [X y].
pub(super) fn slopes(condensed: &Matrix, rows: usize, intercept: bool) -> Result<Vec<f64>> {
    let width = condensed.columns() - 1;
    if !all_finite(condensed.cells()) {
        return Err(overflow());
    }
    let target: Vec<f64> = (0..condensed.rows()).map(|row| condensed[(row, width)]).collect();
    let (most_rank, tolerance) =
        (rows - usize::from(intercept), rows.max(width).max(100) as f64 * f64::EPSILON);
    least_squares(condensed.view().subcols(0, width), &target, most_rank, tolerance).ok_or_else(overflow)
}
