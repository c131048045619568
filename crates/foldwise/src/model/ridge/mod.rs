//! Linear, logistic and Cox regression with a squared penalty.

mod basis;
pub(super) mod fit;
pub(super) mod squares;
mod survival;

use std::ops::Range;
use std::sync::Arc;

use self::fit::Options;
use super::classes::{BALANCE, check_balance, require_classes};
use super::coefficients::{PENALTY, predict_all};
use super::cox::{self, TIES, check_ties, tie_rule};
use super::free::{self, FREE};
use super::{Model, Objective, Predictor, Sweep, in_order};
use crate::catalog::{Entry, Settings};
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::message::Key;
use crate::table::{Table, TargetKind};
use crate::training::Training;
use crate::{Error, Result};

pub(super) const RIDGE: Entry<dyn Model> = Entry {
    name: "ridge",
    summary: "A linear model with a squared penalty, for numbers, classes or survival",
    phrase: "ridge-penalised {regression}",
    explanation: "Minimises the mean loss plus penalty × ‖β‖² / 2, with a free intercept. The loss is half the \
        squared error for numbers, and the logistic or multinomial log loss for classes. For n training \
        rows it equals scikit-learn's `Ridge(alpha=n*penalty)` or `LogisticRegression(C=1/(n*penalty))`. \
        It learns `penalty`, `intercept` and `coefficient`; for two classes they give the log odds of \
        the positive one. For survival it is `cox`.\n\n\
        Unless you give the penalty, inner folds choose a `place` on a path of 17 penalties, from 10 times \
        the summed variance of the features down eight decades. Each training set works out its own path.\n\n\
        Columns named in `free=` are not penalised, and take no part in the path. `balance=true` weights the \
        loss as scikit-learn's `class_weight='balanced'` does.\n\n\
        It needs a scaler, because the penalty treats all coefficients alike. It is a strong first choice \
        for a wide table.",
    settings: &[PENALTY, FREE, BALANCE, TIES],
    build: |settings| Ok(Arc::new(Ridge::new(settings, |_| Ok(())))),
};

pub(super) const LOGISTIC: Entry<dyn Model> = Entry {
    name: "logistic",
    summary: "The same as ridge, for classes only",
    explanation: "This is `ridge`, which for classes is penalised logistic regression. It refuses any other target, \
        so that a column of class numbers cannot be fitted as a quantity by mistake.",
    settings: &[PENALTY, FREE, BALANCE],
    build: |settings| Ok(Arc::new(Ridge::new(settings, |kind| require_classes(kind).map(drop)))),
    ..RIDGE
};

pub(super) const COX: Entry<dyn Model> = Entry {
    name: "cox",
    summary: "The same as ridge, for survival only",
    explanation: "Cox's proportional hazards model. It minimises minus the log partial likelihood over the number \
        of rows, plus penalty × ‖β‖² / 2. With `penalty=0` it equals R's `coxph`, and otherwise scikit-survival's \
        `CoxPHSurvivalAnalysis(alpha=n*penalty)` for n training rows. The path and `free=` are those of `ridge`.\n\n\
        It learns `penalty`, a `coefficient` for each feature, and `center`, the training mean of the linear \
        predictor. A row's `risk` is its linear predictor less that. Survival at a horizon follows from the \
        training rows' baseline hazard, which is estimated by the same rule for ties and saved with the model.\n\n\
        It needs a scaler unless the penalty is 0.",
    settings: &[PENALTY, FREE, TIES],
    build: |settings| Ok(Arc::new(Ridge::new(settings, require_survival))),
    ..RIDGE
};

fn require_survival(kind: &TargetKind) -> Result<()> {
    match kind {
        TargetKind::Survival(_) => Ok(()),
        TargetKind::Numbers | TargetKind::Classes(_) => {
            Err(Error::new(format!("it predicts survival times, but the target has {}", kind.noun())).cure(
                message!(
                    "give the follow-up time to {}, and the event's column to {}",
                    Key::Target,
                    Key::Event
                ),
            ))
        }
    }
}

const PLACES: usize = 17;

struct Ridge {
    penalty: Option<f64>,
    options: Options,
    /// Refuses the targets that this name is not for.
    check_kind: fn(&TargetKind) -> Result<()>,
}

impl Ridge {
    fn new(settings: &Settings, check_kind: fn(&TargetKind) -> Result<()>) -> Self {
        let balance = settings.optional_flag("balance").unwrap_or(false);
        let options = Options { free: free::patterns(settings), balance, ties: tie_rule(settings) };
        Self { penalty: settings.optional_number("penalty"), options, check_kind }
    }
}

/// The penalty that was `given`, or else those at these places on the path for a summed `variance`.
pub(super) fn penalties(given: Option<f64>, variance: f64, places: Range<usize>) -> Vec<f64> {
    // With no variance there are no slopes, and any penalty gives the same fit.
    let top = 10.0 * if variance == 0.0 { 1.0 } else { variance };
    places.map(|place| given.unwrap_or(top / libm::exp10(place as f64 / 2.0))).collect()
}

impl Model for Ridge {
    fn penalty(&self) -> Option<f64> {
        self.penalty
    }

    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        (self.check_kind)(kind)?;
        check_balance(self.options.balance, kind).and(check_ties(self.options.ties, kind))
    }

    fn has_proportional_hazards(&self) -> bool {
        true
    }

    fn is_unpenalised(&self) -> bool {
        self.penalty == Some(0.0)
    }

    fn places(&self) -> usize {
        if self.penalty.is_some() { 1 } else { PLACES }
    }

    fn fit(&self, training: &Training, places: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let fits =
            self.options.fit(training, |variance| penalties(self.penalty, variance, places.clone()))?;
        cox::predictors(fits, training, self.options.ties.unwrap_or_default())
    }

    fn try_path(&self, training: &Training, held_out: &Table) -> Result<Vec<Matrix>> {
        let fits =
            self.options.fit(training, |variance| penalties(self.penalty, variance, 0..self.places()))?;
        predict_all(&fits, training.outcome()?.kind(), held_out)
    }

    fn objective(&self) -> Option<Objective> {
        let Options { free, balance, .. } = &self.options;
        free.is_empty().then_some(Objective::Ridge { penalty: self.penalty, balance: *balance })
    }

    fn sweep(&self) -> Option<&dyn Sweep> {
        self.penalty.map(|_| self as &dyn Sweep)
    }

    fn load(&self, saved: &Learned, _: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
        cox::load(saved, kind)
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
