//! What a report draws. Each part has a bounded size, whatever the size of the run.

mod calibration;
mod classes;
mod description;
mod folds;
mod missing;
mod numbers;
mod search;
mod survival;
mod variation;

pub use self::calibration::{Reliability, RiskGroup};
pub use self::classes::{Benefit, Confusion, Curve};
pub use self::description::Description;
pub use self::folds::{FoldMap, Role};
pub use self::missing::MissingValues;
pub use self::search::InnerScore;
use self::survival::Scored;
pub use self::survival::{GroupCurve, Prognosis};
pub use self::variation::{Variation, Varying};
use crate::kernel::Matrix;
use crate::model::Gives;
use crate::rounding::Tolerance;
use crate::score::survival::CensoringWeights;
use crate::score::{Level, Ties, levels};
use crate::table::{Outcome, TargetKind};
use crate::{Fold, Predictions, Run};

/// Curves are drawn for no more repeats than this.
const MOST_REPEATS: usize = 8;

/// A run in pictures.
#[derive(Debug, Clone)]
pub struct Diagnostics {
    /// Its held-out predictions against the truth.
    pub performance: Performance,
    /// Which rows each of the first folds trained on.
    pub folds: FoldMap,
    /// How each step's parameters differ between folds.
    pub variation: Vec<Variation>,
    /// The inner score against the number of features, if that was tuned.
    pub by_panel_size: Vec<InnerScore>,
    /// The inner score along the model's path, if it has one.
    pub by_place: Vec<InnerScore>,
    /// The missing cells, unless the table was in chunks.
    pub missing: Option<MissingValues>,
}

impl Diagnostics {
    /// Of a run.
    pub fn new(run: &Run) -> Self {
        let repeats: Vec<&[Fold<Predictions>]> = run.folds.chunk_by(|a, b| a.repeat == b.repeat).collect();
        let held_out: Vec<Repeat<'_>> = repeats
            .iter()
            .map(|folds| folds.iter().map(|fold| (fold.held_out(), &fold.output)).collect())
            .collect();
        let (performance, (variation, missing)) = rayon::join(
            || Performance::new(&run.outcome, &held_out, &|fold| repeats[0][fold].training()),
            || (variation::across(repeats[0]), MissingValues::new(&run.table)),
        );
        Self {
            performance,
            folds: FoldMap::new(run),
            variation,
            by_panel_size: search::by_panel_size(run),
            by_place: search::by_place(run),
            missing,
        }
    }
}

/// Predictions against the truth. Unless a part says otherwise, it is of the first repeat.
#[derive(Debug, Clone)]
pub struct Performance {
    /// For two classes, one for each of the first repeats; for more, one for each class.
    pub curves: Vec<Curve>,
    /// If the model gives probabilities.
    pub calibration: Option<Reliability>,
    /// If it gives them for two classes.
    pub decision_curve: Vec<Benefit>,
    /// If the target has classes, and not too many.
    pub confusion: Option<Confusion>,
    /// For a numeric target: the true and the predicted value of some rows.
    pub predicted: Vec<[f64; 2]>,
    /// For survival times.
    pub prognosis: Option<Prognosis>,
}

/// Each fold's held-out rows, and its predictions for them.
type Repeat<'a> = Vec<(&'a [usize], &'a Predictions)>;

/// One repeat's outcomes and predictions, over all its folds.
struct Pooled {
    truth: Outcome,
    values: Matrix,
    gives: Gives,
}

impl Pooled {
    fn new(outcome: &Outcome, folds: &Repeat<'_>) -> Self {
        let rows: Vec<usize> = folds.iter().flat_map(|fold| fold.0).copied().collect();
        let cells = folds.iter().flat_map(|fold| fold.1.values.cells()).copied().collect();
        let values = Matrix::new(rows.len(), folds[0].1.values.columns(), cells);
        Self { truth: outcome.take(&rows), values, gives: folds[0].1.gives }
    }

    fn levels(&self, class: usize) -> Vec<Level> {
        levels(&self.truth, &self.values, class, Ties { tolerance: Tolerance::ROUNDING, gives: self.gives })
    }
}

impl Performance {
    /// Of an external test set, whose rows may lack an outcome.
    pub fn of_test_set(truth: &Outcome, predicted: &Predictions) -> Self {
        let rows: Vec<usize> = (0..predicted.rows()).filter(|&row| !truth.values()[row].is_nan()).collect();
        let horizons =
            predicted.kind.horizons().and_then(|horizons| truth.clone().with_horizons(horizons.given()).ok());
        Self::new(horizons.as_ref().unwrap_or(truth), &[vec![(&rows, &predicted.take(&rows))]], &|_| {
            rows.clone()
        })
    }

    /// `training` gives the rows whose censoring weighs the scores of each fold of the first repeat.
    fn new(outcome: &Outcome, repeats: &[Repeat<'_>], training: &dyn Fn(usize) -> Vec<usize>) -> Self {
        let scored = |(fold, (rows, predicted)): (usize, &(&[usize], &Predictions))| {
            Scored::new(
                outcome.take(rows),
                &predicted.values,
                CensoringWeights::of_fold(outcome, || training(fold)),
            )
        };
        let scored: Option<Vec<Scored>> = repeats[0].iter().enumerate().map(scored).collect();
        let pools: Vec<Pooled> =
            repeats.iter().take(MOST_REPEATS).map(|folds| Pooled::new(outcome, folds)).collect();
        let probable = Some(&pools[0]).filter(|first| first.gives.has_probabilities(outcome.kind()));
        let of_two = probable.zip(outcome.kind().positive());
        Self {
            curves: classes::curves(&pools),
            calibration: probable.map(Reliability::new),
            decision_curve: of_two
                .map_or(Vec::new(), |(first, positive)| classes::decision_curve(&first.levels(positive))),
            confusion: Confusion::new(outcome, repeats),
            predicted: match outcome.kind() {
                TargetKind::Numbers => numbers::predicted(&pools[0]),
                TargetKind::Classes(_) | TargetKind::Survival(_) => Vec::new(),
            },
            prognosis: scored.map(|folds| Prognosis::new(&pools[0].truth, &folds)),
        }
    }
}
