//! A model that is fitted outside the engine, such as a scikit-learn estimator.

use std::ops::Range;
use std::sync::Arc;

use super::survival::{SurvivalModel, TrainingRisks};
use super::{Gives, Model, Predictor, Reads};
use crate::catalog::{Entry, Kind, Setting};
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::message::Key;
use crate::outside::{Estimator, OutsideFit, TrainingRows, absent};
use crate::table::{Table, TargetKind};
use crate::training::Training;
use crate::{Error, Result};

pub(crate) const ESTIMATOR: Entry<dyn Model> = Entry {
    name: "estimator",
    summary: "A model from another library",
    phrase: "the estimator {name}",
    explanation: "It stands for an estimator that was given in Python, and can be fitted only there.",
    settings: &[Setting::optional("name", Kind::Level, "which one it is, if there are several")],
    build: |_| Ok(Arc::new(OutsideModel { estimator: None, has_probabilities: true })),
};

pub(crate) struct OutsideModel {
    /// `None` in a saved run or an unpickled model.
    pub estimator: Option<Arc<dyn Estimator>>,
    pub has_probabilities: bool,
}

impl OutsideModel {
    pub fn of(estimator: Arc<dyn Estimator>) -> Arc<dyn Model> {
        Arc::new(Self { has_probabilities: estimator.has_probabilities(), estimator: Some(estimator) })
    }
}

fn not_here() -> Error {
    absent().cure(message!("give {}, or run the study from Python", Key::Model))
}

impl Model for OutsideModel {
    fn check_target(&self, _: &TargetKind) -> Result<()> {
        Ok(())
    }

    /// Whether it takes text and missing values is its own affair.
    fn reads(&self) -> Reads {
        Reads::Anything
    }

    fn gives(&self) -> Gives {
        if self.has_probabilities { Gives::Shares } else { Gives::Decisions }
    }

    fn estimator(&self) -> Option<&dyn Estimator> {
        self.estimator.as_deref()
    }

    fn fit(&self, training: &Training, _: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let (estimator, _) = self.estimator().ok_or_else(not_here)?.fit(TrainingRows::of(training))?;
        let kind = training.outcome()?.kind();
        let mut fit = OutsidePredictor::new(OutsideFit::new(estimator), kind);
        if kind.horizons().is_some() {
            fit.training_risks =
                Some(TrainingRisks::new(fit.predict(training.table())?.cells(), training.outcome()?));
        }
        Ok(vec![Box::new(fit)])
    }

    fn load(&self, saved: &Learned, _: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
        let training_risks = kind.horizons().map(|_| TrainingRisks::load(saved)).transpose()?;
        let fit = OutsidePredictor::new(saved.outside.clone().ok_or_else(not_here)?, kind);
        Ok(Box::new(OutsidePredictor { training_risks, ..fit }))
    }
}

struct OutsidePredictor {
    fit: OutsideFit,
    outputs: usize,
    training_risks: Option<TrainingRisks>,
}

impl OutsidePredictor {
    fn new(fit: OutsideFit, kind: &TargetKind) -> Self {
        Self { fit, outputs: kind.classes().map_or(1, |classes| classes.len()), training_risks: None }
    }
}

impl Predictor for OutsidePredictor {
    fn predict(&self, rows: &Table) -> Result<Matrix> {
        let values = if rows.rows() == 0 { Vec::new() } else { self.fit.estimator.predict(rows)? };
        if values.len() != rows.rows() * self.outputs {
            return Err(Error::new("it did not give one prediction a row")
                .cure("use an estimator for a single target"));
        }
        Ok(Matrix::new(rows.rows(), self.outputs, values))
    }

    fn learned(&self) -> Learned {
        Learned { outside: Some(self.fit.clone()), ..Learned::default() }
    }

    fn saved(&self) -> Result<Learned> {
        Ok(self.training_risks.iter().fold(self.learned(), |saved, risks| risks.save(saved)))
    }

    fn uses(&self, _: usize) -> bool {
        true
    }

    fn survival(&self) -> Option<&dyn SurvivalModel> {
        self.training_risks.as_ref().map(|_| self as &dyn SurvivalModel)
    }
}

impl SurvivalModel for OutsidePredictor {
    fn curves(&self, rows: &Table, _: &[f64], times: &[f64]) -> Matrix {
        let count = rows.rows() * times.len();
        let mut chances = if count == 0 { Vec::new() } else { self.fit.estimator.survival(rows, times) };
        chances.resize(count, f64::NAN);
        Matrix::new(rows.rows(), times.len(), chances)
    }

    fn rank(&self, risk: f64) -> f64 {
        self.training_risks.as_ref().map_or(f64::NAN, |risks| risks.rank(risk))
    }
}
