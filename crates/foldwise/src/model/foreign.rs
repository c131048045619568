//! A model that is fitted outside the engine, such as a scikit-learn estimator.

use std::ops::Range;
use std::sync::Arc;

use super::survival::refuse_survival;
use super::{Gives, Model, Predictor, Reads};
use crate::catalog::Configured;
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::message::Key;
use crate::table::{Outcome, Table, TargetKind};
use crate::training::Training;
use crate::{Error, Result};

pub(crate) const FOREIGN: &str = "estimator";

/// Gives some rows' predicted numbers, or their values for each class, row after row.
pub type Predict = Box<dyn Fn(&Table) -> Result<Vec<f64>> + Send + Sync>;

/// A model from elsewhere. It is shown only what any model is: a fold's training rows.
pub trait Estimator: Send + Sync {
    /// Whether its values for classes are probabilities, rather than decision values.
    fn has_probabilities(&self) -> bool;

    /// Fits a fresh copy of itself. If the outcomes have weights, it must use them or refuse.
    fn fit(&self, features: &Table, outcome: &Outcome) -> Result<Predict>;
}

pub(crate) fn foreign(estimator: Arc<dyn Estimator>) -> Configured<dyn Model> {
    Configured { name: FOREIGN, settings: Default::default(), method: Arc::new(Foreign(estimator)) }
}

/// The estimator of a saved run, which was not saved with it.
pub(crate) struct Absent;

impl Estimator for Absent {
    fn has_probabilities(&self) -> bool {
        true
    }

    fn fit(&self, _: &Table, _: &Outcome) -> Result<Predict> {
        Err(Error::new("it came from Python, and is not here")
            .cure(message!("give {}, or run the study from Python", Key::Model)))
    }
}

struct Foreign(Arc<dyn Estimator>);

impl Model for Foreign {
    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        refuse_survival(kind)
    }

    /// Whether it takes missing values is its own affair.
    fn reads(&self) -> Reads {
        Reads::NumbersWithGaps
    }

    fn gives(&self) -> Gives {
        if self.0.has_probabilities() { Gives::Shares } else { Gives::Decisions }
    }

    fn fit(&self, training: &Training, _: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let outcome = training.outcome()?;
        let predict = self.0.fit(training.table(), outcome)?;
        let outputs = outcome.kind().outputs();
        Ok(vec![Box::new(Outside { predict, outputs })])
    }

    fn load(&self, _: &Learned, _: &Table, _: &TargetKind) -> Result<Box<dyn Predictor>> {
        Err(unsaved())
    }
}

fn unsaved() -> Error {
    Error::new("an estimator from outside foldwise cannot be saved")
        .cure("save the steps alone, with model none")
}

struct Outside {
    predict: Predict,
    outputs: usize,
}

impl Predictor for Outside {
    fn predict(&self, rows: &Table) -> Result<Matrix> {
        let values = (self.predict)(rows)?;
        if values.len() != rows.rows() * self.outputs {
            return Err(Error::new("it did not give one prediction a row")
                .cure("use an estimator for a single target"));
        }
        Ok(Matrix::new(rows.rows(), self.outputs, values))
    }

    fn learned(&self) -> Learned {
        Learned::default()
    }

    fn saved(&self) -> Result<Learned> {
        Err(unsaved())
    }

    fn uses(&self, _: usize) -> bool {
        true
    }
}
