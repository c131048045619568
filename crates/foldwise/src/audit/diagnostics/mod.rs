//! What a run's report draws. Each part has a bounded size, whatever the size of the run.

mod classes;
mod folds;
mod numbers;
mod variation;

pub use self::classes::{Calibration, Confusion, Curve};
pub use self::folds::{FoldMap, Role};
pub use self::variation::{Variation, Varying};
use crate::pipeline::Slot;
use crate::step::Step;
use crate::table::TargetKind;
use crate::{Fold, Predictions, Run};

/// A run in pictures.
#[derive(Debug, Clone)]
pub struct Diagnostics {
    /// For two classes, the ROC of each of the first repeats; for more, each class's in the first repeat.
    pub roc: Vec<Curve>,
    /// If the model gives probabilities.
    pub calibration: Vec<Calibration>,
    /// If the target has classes, and not too many.
    pub confusion: Option<Confusion>,
    /// For a numeric target: the true and the predicted value of some rows in the first repeat.
    pub predicted: Vec<[f64; 2]>,
    /// Which rows each of the first folds trained on.
    pub folds: FoldMap,
    /// How each step's parameters differ between folds.
    pub variation: Vec<Variation>,
    /// Each place in the pipeline in the grammar, and whether it learns from the training rows.
    pub steps: Vec<(String, bool)>,
    /// Whether any step on the target does.
    pub target_learns: bool,
}

impl Diagnostics {
    /// Of a run.
    pub fn new(run: &Run) -> Self {
        let repeats: Vec<&[Fold<Predictions>]> = run.folds.chunk_by(|a, b| a.repeat == b.repeat).collect();
        let outcome = &run.outcome;
        let ((roc, calibration), variation) = rayon::join(
            || rayon::join(|| classes::roc(outcome, &repeats), || classes::calibration(outcome, repeats[0])),
            || variation::across(repeats[0]),
        );
        Self {
            roc,
            calibration,
            confusion: Confusion::new(outcome, &repeats),
            predicted: match outcome.kind() {
                TargetKind::Numbers => numbers::predicted(outcome, repeats[0]),
                TargetKind::Classes(_) => Vec::new(),
            },
            folds: FoldMap::new(run),
            variation,
            steps: run.spec.steps.iter().map(|slot| (slot.text.clone(), learns(slot))).collect(),
            target_learns: run.spec.target.iter().any(learns),
        }
    }
}

fn learns(slot: &Slot<dyn Step>) -> bool {
    slot.filled().any(|step| step.method.traits().learns)
}

/// Each held-out row of some folds, with its predicted values.
fn held_out(folds: &[Fold<Predictions>]) -> impl Iterator<Item = (usize, &[f64])> {
    folds
        .iter()
        .flat_map(|fold| fold.held_out().iter().enumerate().map(|(at, &row)| (row, fold.output.values(at))))
}
