//! Linear and logistic regression with a squared penalty.

mod basis;
mod newton;
mod squares;

use std::ops::Range;
use std::sync::Arc;

use self::basis::Basis;
use super::coefficients::{Coefficients, Score};
use super::{Model, Predictor, linear, overflow};
use crate::catalog::{Entry, Kind, Setting};
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::table::{Classes, Outcome, Table};
use crate::training::Training;
use crate::warning::{Code, Finding};
use crate::{Error, Result};

pub(super) const RIDGE: Entry<dyn Model> = Entry {
    name: "ridge",
    summary: "A linear model with a squared penalty, for numbers or classes",
    explanation: "Minimises the mean loss plus penalty × ‖β‖² / 2, with a free intercept. The loss is half the \
        squared error for numbers, and the logistic or multinomial log loss for classes. For n training \
        rows it equals scikit-learn's `Ridge(alpha=n*penalty)` or `LogisticRegression(C=1/(n*penalty))`. \
        It learns `penalty`, `intercept` and `coefficient`; for two classes they give the log odds of \
        the positive one.\n\n\
        Unless you give the penalty, inner folds choose a `place` on a path of 17 penalties, from 10 times \
        the summed variance of the features down eight decades. Each training set works out its own path.\n\n\
        It needs a scaler, because the penalty treats all coefficients alike. It is a strong first choice \
        for a wide table.",
    settings: &[Setting::optional(
        "penalty",
        Kind::Number(0.0, f64::MAX),
        "the strength of the penalty, such as 0.01 or 1/38; tuned unless given",
    )],
    build: |settings| {
        Ok(Arc::new(Ridge { penalty: settings.optional_number("penalty"), classes_only: false }))
    },
};

pub(super) const LOGISTIC: Entry<dyn Model> = Entry {
    name: "logistic",
    summary: "The same as ridge, for classes only",
    build: |settings| {
        Ok(Arc::new(Ridge { penalty: settings.optional_number("penalty"), classes_only: true }))
    },
    ..RIDGE
};

const PLACES: usize = 17;

struct Ridge {
    penalty: Option<f64>,
    classes_only: bool,
}

impl Model for Ridge {
    fn check_target(&self, classes: Option<&Classes>) -> Result<()> {
        if self.classes_only && classes.is_none() {
            return Err(Error::new("it predicts classes, but the target is numeric")
                .cure("use --model ridge, or --task classification if the numbers are classes"));
        }
        Ok(())
    }

    fn places(&self) -> usize {
        if self.penalty.is_some() { 1 } else { PLACES }
    }

    fn fit(&self, training: &Training, places: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let (outcome, features) = (training.outcome()?, Centred::new(training));
        // With no variance there are no slopes, and any penalty gives the same fit.
        let top = 10.0 * if features.variance == 0.0 { 1.0 } else { features.variance };
        let on_path = |place: usize| top / libm::exp10(place as f64 / 2.0);
        let penalties: Vec<f64> = places.map(|place| self.penalty.unwrap_or(on_path(place))).collect();
        if !top.is_finite() {
            return Err(overflow());
        }
        let fits = match outcome.classes() {
            Some(classes) => for_classes(&features, outcome, classes, &penalties)?,
            None if self.penalty == Some(0.0) => vec![(vec![linear::solve(training, true)?], true)],
            None => squares::path(&features, outcome.values(), &penalties)?
                .into_iter()
                .map(|s| (vec![s], true))
                .collect(),
        };
        let finish = |((scores, converged), penalty): ((_, bool), f64)| {
            let solver = if converged { "" } else { "The logistic solver" };
            let notes = Learned::default()
                .one("penalty", penalty)
                .noting(Finding::saying(Code::NotConverged, solver));
            Coefficients::fitted(scores, outcome.classes(), notes)
        };
        fits.into_iter().zip(penalties).map(finish).collect()
    }

    fn load(&self, saved: &Learned, _: &Table, classes: Option<&Classes>) -> Result<Box<dyn Predictor>> {
        Coefficients::load(saved, classes)
    }
}

/// For each penalty, the classes' scores and whether the solver converged.
fn for_classes(
    features: &Centred,
    outcome: &Outcome,
    classes: &Classes,
    penalties: &[f64],
) -> Result<Vec<(Vec<Score>, bool)>> {
    let counts = outcome.class_counts();
    let scored: Vec<usize> = match classes.positive() {
        Some(positive) => vec![positive],
        None => (0..classes.len()).filter(|&class| counts[class] > 0).collect(),
    };
    let truth =
        (0..features.table.rows()).map(|row| scored.iter().position(|&class| class == outcome.class(row)));
    let basis = Basis::new(features)?;
    let (design, rank) = (basis.design()?, basis.rank());
    let solutions =
        newton::path(&design, &truth.collect::<Vec<_>>(), scored.len(), penalties).ok_or_else(overflow)?;

    let weights = |row: usize| solutions[row / scored.len()].weights.row(row % scored.len());
    let slopes =
        basis.to_features(Matrix::from_fn(penalties.len() * scored.len(), rank, |row, k| weights(row)[k]));
    let fit = |(place, solution): (usize, &newton::Solution)| {
        let rows = scored.iter().zip(place * scored.len()..);
        let score = |(&class, row)| {
            Score::through(Some(class), &features.center, weights(row)[rank], slopes.row(row))
        };
        (rows.map(score).collect(), solution.converged)
    };
    Ok(solutions.iter().enumerate().map(fit).collect())
}
