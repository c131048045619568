//! The model that ignores every feature.

use std::ops::Range;
use std::sync::Arc;

use super::{Model, Predictor, Reads};
use crate::catalog::Entry;
use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::kernel::vector::all_finite;
use crate::learned::{Learned, Scope};
use crate::table::{Outcome, Table, TargetKind};
use crate::training::Training;
use crate::{Error, Result};

pub(super) const BASELINE: Entry<dyn Model> = Entry {
    name: "baseline",
    summary: "Predict the training mean or class shares, ignoring every feature",
    phrase: "the training set's mean outcome",
    explanation: "Learns `mean`, or `share:CLASS` for each class, and predicts that for every row. It needs \
        no steps.\n\n\
        Every run reports this model's scores beside its own. A model that cannot beat them has found \
        nothing.",
    settings: &[],
    build: |_| Ok(Arc::new(Baseline)),
};

/// The mean outcome, or the share of each class.
pub(crate) fn constant_prediction(outcome: &Outcome) -> Vec<f64> {
    match outcome.kind() {
        TargetKind::Numbers => vec![outcome.mean()],
        TargetKind::Classes(_) => {
            outcome.class_totals().iter().map(|total| total / outcome.values().len() as f64).collect()
        }
    }
}

struct Baseline;

impl Model for Baseline {
    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        match kind {
            TargetKind::Numbers | TargetKind::Classes(_) => Ok(()),
        }
    }

    fn reads(&self) -> Reads {
        Reads::Nothing
    }

    fn fit(&self, training: &Training, _: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let outcome = training.outcome()?;
        Ok(vec![Box::new(Constant { values: constant_prediction(outcome), kind: outcome.kind().clone() })])
    }

    fn load(&self, saved: &Learned, _: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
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
        TargetKind::Numbers => vec![("mean", None)],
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
