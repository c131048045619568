//! What every model of survival times offers, and the refusal of those that serve none.

use super::Predictor;
use crate::kernel::Matrix;
use crate::kernel::vector::all_finite;
use crate::learned::{Learned, Scope};
use crate::message::Key;
use crate::rounding::Tolerance;
use crate::table::{Outcome, Table, TargetKind};
use crate::{Error, Result};

/// A fitted model of survival times. Its risks are on the scale of a log hazard, and average 0 in training.
pub(crate) trait SurvivalModel {
    /// For each of some `rows` with these `risks`, the chance of surviving past each time.
    fn curves(&self, rows: &Table, risks: &[f64], times: &[f64]) -> Matrix;

    /// The share of the training rows' weight that has a lower risk, counting half of what is tied.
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

/// The distribution of the training rows' risks.
pub(crate) struct TrainingRisks {
    /// Ascending.
    risks: Vec<f64>,
    /// In the same order, if the rows were weighted.
    weights: Option<Vec<f64>>,
    /// The summed weight before each position, and last the whole.
    cumulative: Vec<f64>,
}

impl TrainingRisks {
    const RISKS: &str = "training_risks";
    const WEIGHTS: &str = "training_weights";

    /// From the risk of each row of `outcome`.
    pub fn new(risks: &[f64], outcome: &Outcome) -> Self {
        let mut rows: Vec<(f64, f64)> = risks.iter().copied().zip(outcome.relative_weights()).collect();
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (risks, weights) = rows.into_iter().unzip();
        Self::of_sorted(risks, outcome.weights().and(Some(weights)))
    }

    fn of_sorted(risks: Vec<f64>, weights: Option<Vec<f64>>) -> Self {
        let mut cumulative = vec![0.0; risks.len() + 1];
        for at in 0..risks.len() {
            cumulative[at + 1] = cumulative[at] + weights.as_ref().map_or(1.0, |weights| weights[at]);
        }
        Self { risks, weights, cumulative }
    }

    pub fn rank(&self, risk: f64) -> f64 {
        let margin = Tolerance::ROUNDING.of(risk.abs().max(1e-3));
        let below = self.cumulative[self.risks.partition_point(|&other| other < risk - margin)];
        let not_above = self.cumulative[self.risks.partition_point(|&other| other <= risk + margin)];
        (below + not_above) / (2.0 * self.cumulative[self.risks.len()])
    }

    pub fn save(&self, saved: Learned) -> Learned {
        let saved = saved.with(Self::RISKS, None, Scope::Bulk, self.risks.clone());
        match &self.weights {
            Some(weights) => saved.with(Self::WEIGHTS, None, Scope::Bulk, weights.clone()),
            None => saved,
        }
    }

    pub fn load(saved: &Learned) -> Result<Self> {
        let risks = saved.find(Self::RISKS, None, Scope::Bulk)?;
        if risks.is_empty() || !risks.is_sorted() || !all_finite(risks) {
            return Err(Error::new("the training risks are missing or out of order"));
        }
        // They average 1, so none can pass their number by more than rounding.
        let is_weight = |&weight: &f64| weight > 0.0 && weight <= 2.0 * risks.len() as f64;
        let weights = saved.find(Self::WEIGHTS, None, Scope::Bulk).ok();
        if weights.is_some_and(|weights| weights.len() != risks.len() || !weights.iter().all(is_weight)) {
            return Err(Error::new("the training weights do not match the training risks"));
        }
        Ok(Self::of_sorted(risks.to_vec(), weights.map(|weights| weights.to_vec())))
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
