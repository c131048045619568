//! Cox's proportional hazards model: coefficients from a penalised solver, and the baseline hazard that follows.

use std::sync::Arc;

use super::coefficients::{self, Coefficients, Fit, Linear};
use super::survival::{SurvivalModel, TrainingRisks};
use super::{Predictor, listed, overflow};
use crate::catalog::{Kind, Setting, Settings};
use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::kernel::elementary::exp;
use crate::kernel::simd::{lesser, vectorised};
use crate::kernel::vector::all_finite;
use crate::learned::{Learned, Scope};
use crate::message::Key;
use crate::survival::{PartialLikelihood, RiskSets, StepFunction, TieRule};
use crate::table::{Table, TargetKind, rounded_time};
use crate::training::Training;
use crate::{Error, Result};

pub(super) const TIES: Setting = Setting::optional(
    "ties",
    Kind::Word(&["efron", "breslow"]),
    "for survival, the rule for events at the same time; efron unless given",
);

/// The training mean of the linear predictor. A Cox model has this in place of an intercept.
pub(crate) const CENTER: &str = "center";
const INTERCEPT: &str = "intercept";
const TIMES: &str = "times";
const LOG_HAZARD: &str = "log_baseline_hazard";

/// The rule that a model's settings give, if any.
pub(crate) fn tie_rule(settings: &Settings) -> Option<TieRule> {
    settings
        .optional_word("ties")
        .map(|word| if word == "breslow" { TieRule::Breslow } else { TieRule::Efron })
}

/// Refuses a rule for ties unless the target is survival.
pub(super) fn check_ties(ties: Option<TieRule>, kind: &TargetKind) -> Result<()> {
    if ties.is_some() && kind.horizons().is_none() {
        return Err(Error::new(format!("ties= is for survival times, but the target has {}", kind.noun()))
            .cure(message!("leave it out, or name the event's column with {}", Key::Event)));
    }
    Ok(())
}

/// The predictors of a penalised linear model, which for survival times are Cox models.
pub(super) fn predictors(
    fits: Vec<Fit>,
    training: &Training,
    ties: TieRule,
) -> Result<Vec<Box<dyn Predictor>>> {
    let outcome = training.outcome()?;
    if outcome.events().is_none() {
        return coefficients::predictors(fits, outcome.kind());
    }
    let risk_sets = Arc::new(RiskSets::of(outcome));
    let with_hazard = |linear: Box<dyn Predictor>| -> Result<Box<dyn Predictor>> {
        let risks = linear.predict(training.table())?.into_cells();
        let log_hazard = PartialLikelihood::new(&risk_sets, &risks, ties).log_baseline_hazard();
        if !(all_finite(&risks) && log_hazard.is_sound()) {
            return Err(overflow());
        }
        Ok(Box::new(Cox { linear, log_hazard, training_risks: TrainingRisks::new(&risks, outcome) }))
    };
    coefficients::predictors(fits, &TargetKind::Numbers)?.into_iter().map(with_hazard).collect()
}

/// Rebuilds one of them.
pub(super) fn load(saved: &Learned, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
    if kind.horizons().is_none() {
        return Coefficients::load(saved, kind);
    }
    let bulk = |name| saved.find(name, None, Scope::Bulk).map(|values| values.to_vec());
    let log_hazard = StepFunction { times: bulk(TIMES)?, values: bulk(LOG_HAZARD)? };
    if !log_hazard.is_sound() {
        return Err(Error::new("the baseline hazard does not hold together"));
    }
    let linear = Coefficients::load(&negated(listed(saved), CENTER, INTERCEPT), &TargetKind::Numbers)?;
    Ok(Box::new(Cox { linear, log_hazard, training_risks: TrainingRisks::load(saved)? }))
}

/// The same values, with one of them negated and given another name.
fn negated(mut learned: Learned, old: &str, new: &'static str) -> Learned {
    for record in learned.parameters.iter_mut().filter(|record| record.name == old) {
        record.name = new.into();
        record.values = Arc::new(record.values.iter().map(|value| 0.0 - value).collect());
    }
    learned
}

struct Cox {
    /// Gives the risks.
    linear: Box<dyn Predictor>,
    log_hazard: StepFunction,
    training_risks: TrainingRisks,
}

impl Predictor for Cox {
    fn predict(&self, rows: &Table) -> Result<Matrix> {
        self.linear.predict(rows)
    }

    fn learned(&self) -> Learned {
        negated(self.linear.learned(), INTERCEPT, CENTER)
    }

    fn saved(&self) -> Result<Learned> {
        let StepFunction { times, values } = self.log_hazard.clone();
        let saved =
            self.learned().with(TIMES, None, Scope::Bulk, times).with(LOG_HAZARD, None, Scope::Bulk, values);
        Ok(self.training_risks.save(saved))
    }

    fn uses(&self, column: usize) -> bool {
        self.linear.uses(column)
    }

    fn linear(&self) -> Option<Linear> {
        self.linear.linear()
    }

    fn survival(&self) -> Option<&dyn SurvivalModel> {
        Some(self)
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        self.linear.express(draft, cells)
    }
}

impl SurvivalModel for Cox {
    fn curves(&self, _: &Table, risks: &[f64], times: &[f64]) -> Matrix {
        let logs: Vec<f64> =
            times.iter().map(|&time| self.log_hazard.at(time).unwrap_or(f64::NEG_INFINITY)).collect();
        let mut curves = Matrix::from_fn(risks.len(), logs.len(), |row, at| logs[at] + risks[row]);
        vectorised(
            #[inline(always)]
            || curves.cells_mut().iter_mut().for_each(|log| *log = exp(-exp(lesser(*log, 700.0)))),
        );
        curves
    }

    fn rank(&self, risk: f64) -> f64 {
        self.training_risks.rank(risk)
    }

    fn log_baseline_hazard(&self, time: f64) -> Option<f64> {
        Some(self.log_hazard.at(rounded_time(time)).unwrap_or(f64::NEG_INFINITY))
    }
}
