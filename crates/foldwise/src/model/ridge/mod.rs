//! Linear and logistic regression with a squared penalty.

mod basis;
pub(super) mod fit;
pub(super) mod squares;

use std::ops::Range;
use std::sync::Arc;

use self::fit::Options;
use super::classes::{BALANCE, check_balance, require_classes};
use super::coefficients::{Coefficients, PENALTY, predict_all, predictors};
use super::free::{self, FREE};
use super::{Model, Objective, Predictor, Sweep, in_order};
use crate::Result;
use crate::catalog::{Entry, Settings};
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::table::{Table, TargetKind};
use crate::training::Training;

pub(super) const RIDGE: Entry<dyn Model> = Entry {
    name: "ridge",
    summary: "A linear model with a squared penalty, for numbers or classes",
    phrase: "ridge-penalised {regression}",
    explanation: "Minimises the mean loss plus penalty × ‖β‖² / 2, with a free intercept. The loss is half the \
        squared error for numbers, and the logistic or multinomial log loss for classes. For n training \
        rows it equals scikit-learn's `Ridge(alpha=n*penalty)` or `LogisticRegression(C=1/(n*penalty))`. \
        It learns `penalty`, `intercept` and `coefficient`; for two classes they give the log odds of \
        the positive one.\n\n\
        Unless you give the penalty, inner folds choose a `place` on a path of 17 penalties, from 10 times \
        the summed variance of the features down eight decades. Each training set works out its own path.\n\n\
        Columns named in `free=` are not penalised, and take no part in the path. `balance=true` weights the \
        loss as scikit-learn's `class_weight='balanced'` does.\n\n\
        It needs a scaler, because the penalty treats all coefficients alike. It is a strong first choice \
        for a wide table.",
    settings: &[PENALTY, FREE, BALANCE],
    build: |settings| Ok(Arc::new(Ridge::new(settings, false))),
};

pub(super) const LOGISTIC: Entry<dyn Model> = Entry {
    name: "logistic",
    summary: "The same as ridge, for classes only",
    build: |settings| Ok(Arc::new(Ridge::new(settings, true))),
    ..RIDGE
};

const PLACES: usize = 17;

struct Ridge {
    penalty: Option<f64>,
    options: Options,
    classes_only: bool,
}

impl Ridge {
    fn new(settings: &Settings, classes_only: bool) -> Self {
        let options = Options { free: free::patterns(settings), balance: settings.flag("balance") };
        Self { penalty: settings.optional_number("penalty"), options, classes_only }
    }
}

/// The penalty that was `given`, or else those at these places on the path for a summed `variance`.
pub(super) fn penalties(given: Option<f64>, variance: f64, places: Range<usize>) -> Vec<f64> {
    // With no variance there are no slopes, and any penalty gives the same fit.
    let top = 10.0 * if variance == 0.0 { 1.0 } else { variance };
    places.map(|place| given.unwrap_or(top / libm::exp10(place as f64 / 2.0))).collect()
}

impl Model for Ridge {
    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        if self.classes_only {
            require_classes(kind).map(drop)
        } else {
            check_balance(self.options.balance, kind)
        }
    }

    fn places(&self) -> usize {
        if self.penalty.is_some() { 1 } else { PLACES }
    }

    fn fit(&self, training: &Training, places: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let fits =
            self.options.fit(training, |variance| penalties(self.penalty, variance, places.clone()))?;
        predictors(fits, training.outcome()?.kind())
    }

    fn try_path(&self, training: &Training, held_out: &Table) -> Result<Vec<Matrix>> {
        let fits =
            self.options.fit(training, |variance| penalties(self.penalty, variance, 0..self.places()))?;
        predict_all(&fits, training.outcome()?.kind(), held_out)
    }

    fn objective(&self) -> Option<Objective> {
        let Options { free, balance } = &self.options;
        free.is_empty().then_some(Objective::Ridge { penalty: self.penalty, balance: *balance })
    }

    fn sweep(&self) -> Option<&dyn Sweep> {
        self.penalty.map(|_| self as &dyn Sweep)
    }

    fn load(&self, saved: &Learned, _: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
        Coefficients::load(saved, kind)
    }
}

impl Sweep for Ridge {
    fn setting(&self) -> &'static str {
        "penalty"
    }

    fn try_values(&self, training: &Training, held_out: &Table, values: &[f64]) -> Result<Vec<Matrix>> {
        let kind = training.outcome()?.kind();
        in_order(
            values,
            |a, b| b.total_cmp(a),
            |penalties| predict_all(&self.options.fit(training, |_| penalties.to_vec())?, kind, held_out),
        )
    }
}
