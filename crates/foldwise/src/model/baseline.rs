//! The model that ignores every feature.

use std::ops::Range;
use std::sync::Arc;

use super::{Model, Predictor, Reads, SurvivalModel, listed};
use crate::catalog::Entry;
use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::kernel::vector::all_finite;
use crate::learned::{Learned, Scope};
use crate::survival::{RiskSets, StepFunction};
use crate::table::{Horizons, Outcome, Table, TargetKind};
use crate::training::Training;
use crate::{Error, Result};

pub(super) const BASELINE: Entry<dyn Model> = Entry {
    name: "baseline",
    summary: "Predict the training mean, class shares or survival curve, ignoring every feature",
    phrase: "the training set's {average}",
    explanation: "Learns `mean`, or `share:CLASS` for each class, and predicts that for every row. For \
        survival it gives every row a risk of 0 and the training rows' Kaplan-Meier curve. It needs no steps.\n\n\
        Every run reports this model's scores beside its own. A model that cannot beat them has found \
        nothing.",
    settings: &[],
    build: |_| Ok(Arc::new(Baseline)),
};

/// The mean outcome, the share of each class, or what the Kaplan-Meier curve predicts.
pub(crate) fn constant_prediction(outcome: &Outcome) -> Vec<f64> {
    match outcome.kind() {
        TargetKind::Numbers => vec![outcome.mean()],
        TargetKind::Classes(_) => {
            outcome.class_totals().iter().map(|total| total / outcome.values().len() as f64).collect()
        }
        TargetKind::Survival(horizons) => constant_survival(&RiskSets::of(outcome).kaplan_meier(), horizons),
    }
}

/// The prediction for a row of middling risk that follows this curve.
pub(crate) fn constant_survival(curve: &StepFunction, horizons: &Horizons) -> Vec<f64> {
    let survival = horizons.times().into_iter().map(|time| curve.survival_at(time));
    [0.0].into_iter().chain(survival).chain([0.5]).collect()
}

struct Baseline;

impl Model for Baseline {
    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        match kind {
            TargetKind::Numbers | TargetKind::Classes(_) | TargetKind::Survival(_) => Ok(()),
        }
    }

    /// It is the Cox model with no coefficient.
    fn has_proportional_hazards(&self) -> bool {
        true
    }

    fn reads(&self) -> Reads {
        Reads::Nothing
    }

    fn fit(&self, training: &Training, _: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let outcome = training.outcome()?;
        if outcome.events().is_some() {
            let listed = Learned::default().one("events", outcome.event_count() as f64);
            return Ok(vec![Box::new(KaplanMeier { curve: RiskSets::of(outcome).kaplan_meier(), listed })]);
        }
        Ok(vec![Box::new(Constant { values: constant_prediction(outcome), kind: outcome.kind().clone() })])
    }

    fn load(&self, saved: &Learned, _: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
        if kind.horizons().is_some() {
            let bulk = |name| saved.find(name, None, Scope::Bulk).map(|values| values.to_vec());
            let curve = StepFunction { times: bulk("times")?, values: bulk("survival")? };
            if !curve.is_sound_curve() {
                return Err(Error::new("the survival curve does not hold together"));
            }
            return Ok(Box::new(KaplanMeier { curve, listed: listed(saved) }));
        }
        let value = |(name, key)| Ok(saved.find(name, key, Scope::Whole)?[0]);
        let values = parameters(kind).into_iter().map(value).collect::<Result<Vec<f64>>>()?;
        if !all_finite(&values) {
            return Err(Error::new("a value is missing"));
        }
        Ok(Box::new(Constant { values, kind: kind.clone() }))
    }
}

/// The name and key under which each value is recorded.
fn parameters(kind: &TargetKind) -> Vec<(&'static str, Option<&str>)> {
    match kind {
        TargetKind::Numbers | TargetKind::Survival(_) => vec![("mean", None)],
        TargetKind::Classes(classes) => {
            classes.names().iter().map(|class| ("share", Some(class.as_str()))).collect()
        }
    }
}

struct Constant {
    values: Vec<f64>,
    kind: TargetKind,
}

impl Predictor for Constant {
    fn predict(&self, rows: &Table) -> Result<Matrix> {
        Ok(Matrix::new(rows.rows(), self.values.len(), self.values.repeat(rows.rows())))
    }

    fn learned(&self) -> Learned {
        let named = parameters(&self.kind).into_iter().zip(&self.values);
        named.fold(Learned::default(), |learned, ((name, key), &value)| {
            learned.with(name, key, Scope::Whole, vec![value])
        })
    }

    fn uses(&self, _: usize) -> bool {
        false
    }

    fn express<'a>(&self, draft: &'a Draft, _: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        Some(self.values.iter().map(|&value| draft.constant(value)).collect())
    }
}

struct KaplanMeier {
    curve: StepFunction,
    listed: Learned,
}

impl Predictor for KaplanMeier {
    fn predict(&self, rows: &Table) -> Result<Matrix> {
        Ok(Matrix::zeros(rows.rows(), 1))
    }

    fn learned(&self) -> Learned {
        self.listed.clone()
    }

    fn saved(&self) -> Result<Learned> {
        let StepFunction { times, values } = self.curve.clone();
        Ok(self.learned().with("times", None, Scope::Bulk, times).with("survival", None, Scope::Bulk, values))
    }

    fn uses(&self, _: usize) -> bool {
        false
    }

    fn survival(&self) -> Option<&dyn SurvivalModel> {
        Some(self)
    }
}

impl SurvivalModel for KaplanMeier {
    fn curves(&self, rows: &Table, _: &[f64], times: &[f64]) -> Matrix {
        let curve: Vec<f64> = times.iter().map(|&time| self.curve.survival_at(time)).collect();
        Matrix::new(rows.rows(), times.len(), curve.repeat(rows.rows()))
    }

    fn rank(&self, _: f64) -> f64 {
        0.5
    }
}
