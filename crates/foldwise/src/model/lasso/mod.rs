//! Linear, logistic and Cox regression with a penalty that sets coefficients to zero.

mod column;
mod entry;
mod fits;
mod newton;
mod path;
mod rows;
mod screen;
mod solver;
mod unpack;
mod working;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use self::entry::entry_penalties;
pub(super) use self::fits::Fits;
pub(super) use self::rows::Rows;
pub(super) use self::solver::has_optimum;
use super::classes::{BALANCE, check_balance};
use super::coefficients::PENALTY;
use super::cox::{self, TIES, check_ties, tie_rule};
use super::free::{self, FREE, Free};
use super::{Model, Predictor, Sweep, in_order};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting, Settings, Simpler};
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::survival::TieRule;
use crate::table::Selector;
use crate::table::{Table, TargetKind};
use crate::training::Training;

const PATH: Setting =
    Setting::new("path", "100", Kind::Count(2, 1000), "the number of penalties that tuning chooses among");

pub(super) const LASSO: Entry<dyn Model> = Entry {
    name: "lasso",
    summary: "A linear model that keeps few features, for numbers, classes or survival",
    phrase: "lasso-penalised {regression}",
    explanation: "Minimises the mean loss plus penalty × ‖β‖₁, with a free intercept. The loss is half the \
        squared error for numbers, and the logistic or multinomial log loss for classes. For n training \
        rows it equals scikit-learn's `Lasso(alpha=penalty)` or `LogisticRegression(l1_ratio=1, \
        C=1/(n*penalty))`. It learns `penalty`, `intercept`, `coefficient` and `selected`, the number of \
        features that it uses. New data needs only those. For survival it has the loss of `cox`.\n\n\
        Unless you give the penalty, inner folds choose a `place` among `path` penalties. They run from the \
        smallest that zeroes every coefficient down to a hundredth of it, or to a ten-thousandth with no \
        fewer rows than features. That is glmnet's path, except that each training set works out its own \
        and none is cut short. Columns named in `free=` are not penalised, and so are always kept.\n\n\
        It needs a scaler: unlike glmnet, it does not standardise for you. Choose it when few features \
        should matter, or you want a short list. Among correlated features it keeps one almost by chance, \
        and of identical ones the earlier; `elasticnet` keeps them together.",
    settings: &[PENALTY, PATH, FREE, BALANCE, TIES],
    build: |settings| Ok(Arc::new(Lasso::new(settings, 1.0))),
};

pub(super) const ELASTICNET: Entry<dyn Model> = Entry {
    name: "elasticnet",
    summary: "A linear model between lasso and ridge, for numbers, classes or survival",
    phrase: "elastic-net {regression} with a lasso share of {l1}",
    explanation: "Minimises the mean loss plus penalty × (l1 × ‖β‖₁ + (1 − l1) × ‖β‖² / 2), with a free \
        intercept. For n training rows it equals scikit-learn's `ElasticNet(alpha=penalty, l1_ratio=l1)` or \
        `LogisticRegression(l1_ratio=l1, C=1/(n*penalty))`. Its loss, its path, `free=` and what it learns \
        are those of `lasso`.\n\n\
        It needs a scaler. Choose it over `lasso` when features come in correlated groups, as genes do: it \
        tends to keep or drop a group whole, so its list changes less from fold to fold.",
    settings: &[
        PENALTY,
        Setting::new(
            "l1",
            "0.5",
            Kind::Number(0.0, 1.0),
            "the lasso's share of the penalty: 1 is lasso, 0 ridge",
        )
        .simpler(Simpler::Larger),
        PATH,
        FREE,
        BALANCE,
        TIES,
    ],
    build: |settings| Ok(Arc::new(Lasso::new(settings, settings.number("l1")))),
};

struct Lasso {
    penalty: Option<f64>,
    l1: f64,
    path: usize,
    free: Vec<Selector>,
    balance: bool,
    ties: Option<TieRule>,
}

impl Lasso {
    fn new(settings: &Settings, l1: f64) -> Self {
        Self {
            penalty: settings.optional_number("penalty"),
            l1,
            path: settings.number("path") as usize,
            free: free::patterns(settings),
            balance: settings.flag("balance"),
            ties: tie_rule(settings),
        }
    }

    fn fit_places(&self, training: &Training, places: Range<usize>) -> Result<Fits> {
        let decades = if training.table().rows() < training.table().width() { 2.0 } else { 4.0 };
        self.fit_at(training, |top| {
            // With nothing to explain there are no slopes, and any penalty gives the same fit.
            let top = if top == 0.0 { 1.0 } else { top };
            let on_path = |place: usize| top / libm::exp10(decades * place as f64 / (self.path - 1) as f64);
            places.map(|place| self.penalty.unwrap_or(on_path(place))).collect()
        })
    }

    /// Fits at the descending penalties that `choose` gives for the top of the path.
    fn fit_at(&self, training: &Training, choose: impl FnOnce(f64) -> Vec<f64>) -> Result<Fits> {
        let outcome = training.outcome()?;
        let rows = Rows::new(training, self.balance, self.ties.unwrap_or_default())?;
        let free = Free::new(&self.free, &rows.features, outcome)?;
        let mut fits = Fits::along(rows, &free, outcome, self.l1, choose)?;
        for fit in &mut fits.each {
            let is_used = |&j: &usize| fit.scores.iter().any(|score| score.slopes[j] != 0.0);
            let selected = (0..fit.scores[0].slopes.len()).filter(is_used).count() as f64;
            fit.notes = std::mem::take(&mut fit.notes).one("selected", selected);
        }
        Ok(fits)
    }
}

impl Model for Lasso {
    fn penalty(&self) -> Option<f64> {
        self.penalty
    }

    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        check_balance(self.balance, kind).and(check_ties(self.ties, kind))
    }

    fn has_proportional_hazards(&self) -> bool {
        true
    }

    fn is_unpenalised(&self) -> bool {
        self.penalty == Some(0.0)
    }

    fn places(&self) -> usize {
        if self.penalty.is_some() { 1 } else { self.path }
    }

    fn fit(&self, training: &Training, places: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let fits = self.fit_places(training, places)?.placed(training.table().width());
        cox::predictors(fits, training, self.ties.unwrap_or_default())
    }

    fn try_path(&self, training: &Training, held_out: &Table) -> Result<Vec<Matrix>> {
        self.fit_places(training, 0..self.places())?.predict(training.outcome()?.kind(), held_out)
    }

    fn sweep(&self) -> Option<&dyn Sweep> {
        self.penalty.map(|_| self as &dyn Sweep)
    }

    fn load(&self, saved: &Learned, _: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
        cox::load(saved, kind)
    }
}

impl Sweep for Lasso {
    fn setting(&self) -> &'static str {
        "penalty"
    }

    fn try_values(&self, training: &Training, held_out: &Table, values: &[f64]) -> Result<Vec<Matrix>> {
        in_order(
            values,
            |a, b| b.total_cmp(a),
            |penalties| {
                self.fit_at(training, |_| penalties.to_vec())?.predict(training.outcome()?.kind(), held_out)
            },
        )
    }
}
