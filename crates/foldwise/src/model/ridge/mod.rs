//! Linear and logistic regression with a squared penalty.

mod basis;

pub(super) mod squares;

use std::ops::Range;
use std::sync::Arc;

use self::basis::Basis;
use super::classes::{self, BALANCE, check_balance, require_classes, row_weights};
use super::coefficients::{Coefficients, PENALTY, Score};
use super::free::{self, FREE, Free};
use super::{Model, Objective, Predictor, Sweep, in_order, linear, newton, overflow, predict_each};
use crate::Result;
use crate::catalog::{Entry, Settings};
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::memory::Reservation;
use crate::table::{Outcome, Table, TargetKind};
use crate::training::Training;
use crate::warning::Solver;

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
    free: Vec<String>,
    balance: bool,
    classes_only: bool,
}

/// The scores at one penalty, and whether the solver converged.
pub(super) type Fit = (Vec<Score>, bool);

impl Ridge {
    fn new(settings: &Settings, classes_only: bool) -> Self {
        Self {
            penalty: settings.optional_number("penalty"),
            free: free::patterns(settings),
            balance: settings.flag("balance"),
            classes_only,
        }
    }

    /// Fits at the descending penalties that `choose` gives for the features' summed variance.
    fn fit_at(
        &self,
        training: &Training,
        choose: impl Fn(f64) -> Vec<f64>,
    ) -> Result<Vec<Box<dyn Predictor>>> {
        let outcome = training.outcome()?;
        let choose =
            |variance: f64| (10.0 * variance).is_finite().then(|| choose(variance)).ok_or_else(overflow);
        let exact = |scores: Vec<Score>| scores.into_iter().map(|score| (vec![score], true)).collect();
        let (penalties, mut fits): (Vec<f64>, Vec<Fit>);
        let mut restraint = 0.0;
        let _memory = reserve(training, choose(1.0)?.len())?;
        if let Some(products) = self.free.is_empty().then(|| training.shared_products()).flatten() {
            let squares: f64 = (0..training.table().width()).map(|j| products.sums[(j, j)]).sum();
            penalties = choose(squares / (products.rows - 1.0))?;
            fits = exact(squares::path_from(&products, &penalties)?);
        } else {
            let basis = Basis::new(training, &self.free)?;
            (penalties, restraint) = (choose(basis.penalised.variance)?, basis.free.restraint);
            fits = match outcome.kind() {
                TargetKind::Classes(_) => self.for_classes(&basis, outcome, &penalties)?,
                TargetKind::Numbers => exact(squares::path(&basis, outcome.values(), &penalties)?),
            };
        }
        for (fit, &penalty) in fits.iter_mut().zip(&penalties) {
            if penalty == 0.0 && *outcome.kind() == TargetKind::Numbers {
                fit.0 = vec![linear::solve(training, true)?];
            }
        }
        predictors(fits, &penalties, restraint, outcome.kind())
    }

    fn for_classes(&self, basis: &Basis, outcome: &Outcome, penalties: &[f64]) -> Result<Vec<Fit>> {
        let (rows, scored) = (outcome.values().len(), classes::scored(outcome));
        let shares: Vec<f64> = row_weights(outcome, self.balance).iter().map(|w| w / rows as f64).collect();
        let (design, truth) = (basis.design(&vec![1.0; rows])?, classes::truth(outcome, &scored));
        let data = newton::Data {
            design: &design,
            penalised: basis.rank(),
            restraint: basis.free.restraint,
            truth: &truth,
            shares: &shares,
        };
        let solutions = newton::path(data, scored.len(), penalties).ok_or_else(overflow)?;

        let weights = solutions.iter().flat_map(|solution| solution.weights.cells()).copied().collect();
        let weights = Matrix::new(penalties.len() * scored.len(), design.columns(), weights);
        let mut scores = basis.scores(&weights).into_iter();
        let fit = |solution: &newton::Solution| {
            let own =
                scored.iter().zip(&mut scores).map(|(&class, score)| Score { class: Some(class), ..score });
            (own.collect(), solution.converged)
        };
        Ok(solutions.iter().map(fit).collect())
    }
}

/// Sets aside the memory for the fits at so many `penalties`.
fn reserve(training: &Training, penalties: usize) -> Result<Reservation> {
    let (table, outcome) = (training.table(), training.outcome()?);
    let (rows, width) = (table.rows() as f64, table.width() as f64);
    let square = rows.min(width).powi(2);
    let (scores, solver) = match outcome.kind() {
        TargetKind::Numbers => (1.0, 2.0 * square),
        // The design, and for each score, a factor of its Hessian and each row's probability and error.
        TargetKind::Classes(_) => {
            let scores = classes::scored(outcome).len() as f64;
            (scores, rows * rows.min(width) + scores * (square + 3.0 * rows))
        }
    };
    let coefficients = penalties as f64 * scores * width;
    let least = table.reserve_for("the solver", solver + coefficients, "use fewer features or classes")?;
    Ok(least.with_scratch(2.0 * (square + coefficients) + 3.0 * scores * rows))
}

/// The penalty that was `given`, or else those at these places on the path for a summed `variance`.
pub(super) fn penalties(given: Option<f64>, variance: f64, places: Range<usize>) -> Vec<f64> {
    // With no variance there are no slopes, and any penalty gives the same fit.
    let top = 10.0 * if variance == 0.0 { 1.0 } else { variance };
    places.map(|place| given.unwrap_or(top / libm::exp10(place as f64 / 2.0))).collect()
}

pub(super) fn predictors(
    fits: Vec<Fit>,
    penalties: &[f64],
    restraint: f64,
    kind: &TargetKind,
) -> Result<Vec<Box<dyn Predictor>>> {
    let finish = |((scores, converged), &penalty): (Fit, &f64)| {
        let finding = Free::finding(restraint, converged, Solver::Logistic);
        Coefficients::fitted(scores, kind, Learned::default().one("penalty", penalty).noting(finding))
    };
    fits.into_iter().zip(penalties).map(finish).collect()
}

impl Model for Ridge {
    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        if self.classes_only { require_classes(kind).map(drop) } else { check_balance(self.balance, kind) }
    }

    fn places(&self) -> usize {
        if self.penalty.is_some() { 1 } else { PLACES }
    }

    fn fit(&self, training: &Training, places: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        self.fit_at(training, |variance| penalties(self.penalty, variance, places.clone()))
    }

    fn objective(&self) -> Option<Objective> {
        self.free.is_empty().then_some(Objective::Ridge { penalty: self.penalty, balance: self.balance })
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
        in_order(
            values,
            |a, b| b.total_cmp(a),
            |penalties| predict_each(&self.fit_at(training, |_| penalties.to_vec())?, held_out),
        )
    }
}
