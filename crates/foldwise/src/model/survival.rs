//! What every model of survival times offers, and the refusal of those that serve none.

use super::Predictor;
use crate::kernel::Matrix;
use crate::kernel::vector::all_finite;
use crate::learned::{Learned, Scope};
use crate::message::Key;
use crate::rounding::Tolerance;
use crate::table::{Table, TargetKind};
use crate::{Error, Result};

/// A fitted model of survival times. Its risks are on the scale of a log hazard, and average 0 in training.
pub(crate) trait SurvivalModel {
    /// For each of some `rows` with these `risks`, the chance of surviving past each time.
    fn curves(&self, rows: &Table, risks: &[f64], times: &[f64]) -> Matrix;

    /// The share of the training rows that have a lower risk, counting half of those that are tied.
    fn rank(&self, risk: f64) -> f64;

    /// If hazards are proportional, the logarithm of the cumulative hazard at a risk of 0.
    fn log_baseline_hazard(&self, _time: f64) -> Option<f64> {
        None
    }
}

/// A predictor's output for some `rows`. Risks get the other values that [`crate::table::Horizons`] lists.
pub(crate) fn with_survival(
    predictor: &dyn Predictor,
    rows: &Table,
    output: Matrix,
    kind: &TargetKind,
) -> Matrix {
    let Some((model, horizons)) = predictor.survival().zip(kind.horizons()) else { return output };
    let curves = model.curves(rows, output.cells(), &horizons.times());
    let mut cells = Vec::with_capacity(output.rows() * horizons.outputs());
    for (row, &risk) in output.cells().iter().enumerate() {
        cells.push(risk);
        cells.extend(curves.row(row));
        cells.push(model.rank(risk));
    }
    Matrix::new(output.rows(), horizons.outputs(), cells)
}

/// The training rows' risks, ascending.
pub(super) struct TrainingRisks(Vec<f64>);

impl TrainingRisks {
    const NAME: &str = "training_risks";

    pub fn new(mut risks: Vec<f64>) -> Self {
        risks.sort_unstable_by(f64::total_cmp);
        Self(risks)
    }

    pub fn rank(&self, risk: f64) -> f64 {
        let margin = Tolerance::ROUNDING.of(risk.abs().max(1e-3));
        let below = self.0.partition_point(|&other| other < risk - margin);
        let not_above = self.0.partition_point(|&other| other <= risk + margin);
        (below + not_above) as f64 / (2 * self.0.len()) as f64
    }

    pub fn save(&self, saved: Learned) -> Learned {
        saved.with(Self::NAME, None, Scope::Bulk, self.0.clone())
    }

    pub fn load(saved: &Learned) -> Result<Self> {
        match saved.find(Self::NAME, None, Scope::Bulk)? {
            risks if !risks.is_empty() && risks.is_sorted() && all_finite(risks) => Ok(Self(risks.to_vec())),
            _ => Err(Error::new("the training risks are missing or out of order")),
        }
    }
}

/// Refuses survival times.
pub(super) fn refuse_survival(kind: &TargetKind) -> Result<()> {
    match kind {
        TargetKind::Numbers | TargetKind::Classes(_) => Ok(()),
        TargetKind::Survival(_) => Err(no_survival()),
    }
}

pub(super) fn no_survival() -> Error {
    Error::new("it cannot predict survival times")
        .cure(message!("give {} one of cox, lasso, elasticnet, forest, tree or baseline", Key::Model))
}
