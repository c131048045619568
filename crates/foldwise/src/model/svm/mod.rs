//! Support vector machines.

mod dual;
mod face;
mod kernel;
mod machines;
mod radial;
mod subproblem;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use self::kernel::{FEW_COLUMNS, Kernel};
use self::machines::Machines;
use self::radial::Vectors;
use self::subproblem::{Solution, Subproblem};
use super::classes::{BALANCE, check_balance, row_weights};
use super::{Gives, Model, Predictor, Sweep, in_order, overflow};
use crate::catalog::{Entry, Kind, Setting, Settings, Simpler};
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::memory::Reservation;
use crate::rules::Rules;

use crate::kernel::vector::{all_finite, dot};
use crate::learned::Learned;
use crate::model::survival::refuse_survival;
use crate::table::{Table, TargetKind};
use crate::training::Training;
use crate::warning::{Finding, Solver};
use crate::words::counted;
use crate::{Error, Result};

pub(super) const SVM: Entry<dyn Model> = Entry {
    name: "svm",
    summary: "A support vector machine, linear or radial, for numbers or classes",
    phrase: "a support vector machine with a {kernel} kernel",
    explanation: "Minimises ‖β‖² / 2 plus c × the summed hinge loss, with a free intercept; for numbers, the loss \
        is the part of each error beyond `epsilon`. It equals scikit-learn's `SVC` and `SVR` with the same \
        settings, solved to rounding error. It learns `c` and `intercept`, and either a `coefficient` for \
        each feature or, with `kernel=rbf`, `gamma` and the support vectors. Those are training rows, so \
        share such a model only where you could share the data.\n\n\
        It gives decision values, not probabilities. Many classes meet in pairs, and the one with the most \
        wins is predicted; the summed margins break a tie, as with scikit-learn's `break_ties=True`.\n\n\
        Unless you give c, inner folds choose a `place` among 7 values, half a decade apart, from 0.3 to \
        300 divided by the rows' variance under the kernel. For numbers they are also multiplied by the \
        target's standard deviation. Each training set works out its own.\n\n\
        It needs a scaler. It may need the kernel between every two training rows, so it suits wide tables, \
        and tall ones up to some tens of thousands of rows. `rbf` finds smooth curved boundaries.",
    settings: &[
        Setting::new("kernel", "linear", Kind::Word(&["linear", "rbf"]), "a flat boundary, or a curved one"),
        Setting::optional(
            "c",
            Kind::Number(0.0, f64::MAX),
            "the cost of an error, above 0; tuned unless given",
        ).simpler(Simpler::Smaller),
        Setting::optional(
            "gamma",
            Kind::Number(0.0, f64::MAX),
            "how fast rbf falls with squared distance; unless given, 1 / (features × the variance of all cells)",
        ).simpler(Simpler::Smaller),
        Setting::new(
            "epsilon",
            "0.1",
            Kind::Number(0.0, f64::MAX),
            "the error in a numeric target that costs nothing",
        ),
        BALANCE,
    ],
    build: |settings| Ok(Arc::new(Svm::new(settings)?)),
};

const PLACES: usize = 7;

/// Works out the cost that a path is measured by, which takes the whole kernel.
type Unit<'a> = &'a dyn Fn() -> f64;

struct Svm {
    is_radial: bool,
    cost: Option<f64>,
    gamma: Option<f64>,
    epsilon: f64,
    balance: bool,
    rules: Rules,
}

impl Svm {
    fn new(settings: &Settings) -> Result<Self> {
        let (cost, gamma) = (settings.optional_number("c"), settings.optional_number("gamma"));
        let is_radial = settings.word("kernel") == "rbf";
        if cost == Some(0.0) {
            return Err(Error::new("with c=0 no error costs anything")
                .cure("give a c above 0, or leave it to be tuned"));
        } else if gamma.is_some() && !is_radial {
            return Err(
                Error::new("the linear kernel has no gamma").cure("add kernel=rbf, or leave gamma out")
            );
        }
        Ok(Self {
            is_radial,
            cost,
            gamma,
            epsilon: settings.number("epsilon"),
            balance: settings.flag("balance"),
            rules: settings.rules,
        })
    }

    /// The costs at these places.
    fn costs(&self, places: Range<usize>, unit: Unit<'_>) -> Vec<f64> {
        if let Some(cost) = self.cost {
            return vec![cost];
        }
        let unit = unit();
        places.map(|place| unit * libm::exp10((place as f64 - 1.0) / 2.0)).collect()
    }

    /// Fits at the ascending costs that `choose` gives, all from one kernel matrix.
    fn fit_at(&self, training: &Training, choose: impl FnOnce(Unit<'_>) -> Vec<f64>) -> Result<Machines> {
        let (table, outcome) = (training.table(), training.outcome()?);
        let (rows, count) = (table.rows(), machines::count(outcome.kind()));
        let numbers = (self.places() * count) as f64 * rows.max(table.width()) as f64;
        let machines = table.reserve_for("a machine for each pair of classes", numbers, "merge classes")?;
        // A wide table's kernel is worked out from its Gram matrix, which is as large. A narrow table's is
        // held whole only among the rows that lie on the margin, but at worst that is all of them.
        let kernel = reserve_kernel(table, rows, if table.width() > FEW_COLUMNS { 2.0 } else { 1.0 })?;
        // The solver copies the kernel among the rows that it is working on.
        let _memory = (machines, kernel.with_scratch((rows as f64).powi(2) / 2.0));
        let (training, weights) = (&training.summarised(), row_weights(outcome, self.balance));
        let subproblems: Vec<Subproblem> = match outcome.kind() {
            TargetKind::Classes(all) => machines::pairs(all)
                .into_iter()
                .map(|pair| Subproblem::between(pair, outcome, &weights))
                .collect(),
            TargetKind::Numbers | TargetKind::Survival(_) => {
                vec![Subproblem::regression(outcome.values(), &weights, self.epsilon)]
            }
        };
        let features = Centred::new(training);
        let gamma =
            self.is_radial.then(|| self.gamma.unwrap_or_else(|| radial::usual_gamma(&training.moments())));
        let kernel = Kernel::new(&features, gamma)?;
        let costs = choose(&|| subproblems[0].unit / kernel.variance());
        if !(all_finite(&costs) && gamma.is_none_or(f64::is_finite)) {
            return Err(overflow());
        }
        let solutions: Vec<Vec<Solution>> =
            subproblems.par_iter().map(|subproblem| subproblem.solve(&kernel, &costs, self.rules)).collect();

        let (mut weights, mut intercepts) = (Matrix::zeros(costs.len() * count, rows), Vec::new());
        for machine in 0..weights.rows() {
            let (subproblem, solution) =
                (&subproblems[machine % count], &solutions[machine % count][machine / count]);
            subproblem
                .rows
                .iter()
                .zip(&solution.weights)
                .for_each(|(&row, &weight)| weights[(machine, row)] = weight);
            intercepts.push(solution.intercept);
        }
        let mut vectors = None;
        if let Some(gamma) = gamma {
            let is_used = |&row: &usize| (0..weights.rows()).any(|machine| weights[(machine, row)] != 0.0);
            let used: Vec<usize> = (0..rows).filter(is_used).collect();
            vectors = Some((Vectors::new(&table.take(&used).to_matrix()?), gamma));
            weights = Matrix::from_fn(weights.rows(), used.len(), |machine, k| weights[(machine, used[k])]);
        } else {
            weights = features.table.combine_rows(&weights);
            intercepts.iter_mut().enumerate().for_each(|(k, b)| *b -= dot(weights.row(k), &features.center));
        }
        if !(all_finite(weights.cells()) && all_finite(&intercepts)) {
            return Err(overflow());
        }
        let converged = solutions.iter().flatten().all(|solution| solution.converged);
        let finding = Finding::unless_converged(converged, Solver::SupportVector);
        let notes =
            costs.iter().fold(Learned::default(), |notes, &cost| notes.one("c", cost)).noting(finding);
        let (kind, tolerance) = (outcome.kind().clone(), self.rules.tolerance());
        Ok(Machines { vectors, weights, intercepts, kind, notes, tolerance })
    }
}

fn reserve_kernel(table: &Table, rows: usize, copies: f64) -> Result<Reservation> {
    let what = format!("the kernel matrix of {}", counted(rows, "training row"));
    table.reserve_for(&what, copies * (rows as f64).powi(2), "use `ridge` or `boost` for so many rows")
}

impl Model for Svm {
    fn penalty(&self) -> Option<f64> {
        self.cost.map(f64::recip)
    }

    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        refuse_survival(kind).and(check_balance(self.balance, kind))
    }

    fn check_cost(&self, table: &Table, rows: usize) -> Result<()> {
        reserve_kernel(table, rows, 1.0).map(drop)
    }

    fn gives(&self) -> Gives {
        Gives::Decisions
    }

    fn places(&self) -> usize {
        if self.cost.is_some() { 1 } else { PLACES }
    }

    fn fit(&self, training: &Training, places: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let fit = |place: usize| {
            Ok(Box::new(self.fit_at(training, |unit| self.costs(place..place + 1, unit))?)
                as Box<dyn Predictor>)
        };
        places.map(fit).collect()
    }

    fn try_path(&self, training: &Training, held_out: &Table) -> Result<Vec<Matrix>> {
        Ok(self.fit_at(training, |unit| self.costs(0..self.places(), unit))?.predict_each(held_out))
    }

    fn sweep(&self) -> Option<&dyn Sweep> {
        self.cost.map(|_| self as &dyn Sweep)
    }

    fn load(&self, saved: &Learned, columns: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
        Ok(Box::new(Machines::load(saved, columns.width(), kind, self.is_radial, self.rules.tolerance())?))
    }
}

impl Sweep for Svm {
    fn setting(&self) -> &'static str {
        "c"
    }

    fn try_values(&self, training: &Training, held_out: &Table, values: &[f64]) -> Result<Vec<Matrix>> {
        in_order(values, f64::total_cmp, |costs| {
            Ok(self.fit_at(training, |_| costs.to_vec())?.predict_each(held_out))
        })
    }
}
