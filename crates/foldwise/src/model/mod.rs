//! Models: what predicts the target from the steps' output.

mod baseline;
mod centroid;
mod chunked;
mod classes;
mod coefficients;
mod cox;
mod estimator;
mod free;
mod knn;
mod lasso;
mod linear;
mod loss;
mod mlp;
mod response;
mod ridge;
mod smooth;
mod survival;
mod svm;
mod trees;

use std::cmp::Ordering;
use std::ops::Range;

pub(crate) use baseline::{constant_prediction, constant_survival};
pub(crate) use chunked::{Sum, Summed};
pub(crate) use classes::softmax;
pub(crate) use coefficients::Linear;
pub(crate) use cox::{CENTER, tie_rule};
pub(crate) use estimator::{ESTIMATOR, OutsideModel};
pub(crate) use lasso::entry_penalties;
pub(crate) use response::Outcomes;
pub(crate) use survival::{SurvivalModel, TrainingRisks, with_survival};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::catalog::{Catalogued, Registry, SpecialCase};
use crate::centred::overflow;
use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::learned::{Learned, Scope};
use crate::message::Key;
use crate::outside::Estimator;
use crate::table::{Table, TargetKind, Threshold};
use crate::training::Training;

pub(crate) static MODELS: Registry<dyn Model> = Registry {
    noun: "model",
    entries: &[
        ridge::RIDGE,
        ridge::LOGISTIC,
        ridge::COX,
        lasso::LASSO,
        lasso::ELASTICNET,
        linear::LINEAR,
        knn::KNN,
        centroid::CENTROID,
        svm::SVM,
        mlp::MLP,
        trees::TREE,
        trees::FOREST,
        trees::BOOST,
        baseline::BASELINE,
    ],
    unlisted: &[ESTIMATOR],
    common: &[],
};

/// A model with its settings chosen.
pub(crate) trait Model: Send + Sync {
    /// Refuses a kind of target that it cannot serve.
    fn check_target(&self, kind: &TargetKind) -> Result<()>;

    /// Refuses, before any work is done, to train on `rows` rows of `table` past its memory limit. A fit must
    /// reserve its memory all the same, as other fits run beside it.
    fn check_cost(&self, _table: &Table, _rows: usize) -> Result<()> {
        Ok(())
    }

    fn reads(&self) -> Reads {
        Reads::Numbers
    }

    /// Whether its answers change when a column is multiplied by 1,000.
    fn needs_scaling(&self) -> bool {
        self.reads() == Reads::Numbers && !self.is_unpenalised()
    }

    /// Whether its fit can give rows unequal weights.
    fn takes_weights(&self) -> bool {
        true
    }

    /// Whether a fit goes on reading its training rows.
    fn keeps_rows(&self) -> bool {
        false
    }

    /// What it gives for classes.
    fn gives(&self) -> Gives {
        Gives::Probabilities
    }

    /// For survival, whether its risks are log hazard ratios, so that a partial likelihood can judge them.
    fn has_proportional_hazards(&self) -> bool {
        false
    }

    /// Whether its settings take its penalty away.
    fn is_unpenalised(&self) -> bool {
        false
    }

    /// The code from another library that it stands for, if that is here.
    fn estimator(&self) -> Option<&dyn Estimator> {
        None
    }

    /// The number of places on its tuning path, simplest first; 1 if it tunes nothing.
    fn places(&self) -> usize {
        1
    }

    /// The penalty that it was given, if it has one. A tie in tuning goes to the larger.
    fn penalty(&self) -> Option<f64> {
        None
    }

    /// Fits at each of these places. Every training set works out its own path.
    fn fit(&self, training: &Training, places: Range<usize>) -> Result<Vec<Box<dyn Predictor>>>;

    /// Predictions for `held_out` at every place on the path.
    fn try_path(&self, training: &Training, held_out: &Table) -> Result<Vec<Matrix>> {
        predict_each(&self.fit(training, 0..self.places())?, held_out)
    }

    /// What it minimises, if it can be fitted from sums over chunks of rows.
    fn objective(&self) -> Option<Objective> {
        None
    }

    /// A numeric setting whose values share work, if the model has no path.
    fn sweep(&self) -> Option<&dyn Sweep> {
        None
    }

    /// Rebuilds a fit from what it saved. `saved` fits the columns, but may be damaged.
    fn load(&self, saved: &Learned, columns: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>>;
}

impl Catalogued for dyn Model {
    /// Paragraphs, separated by blank lines.
    type Explanation = &'static str;

    fn special_case(&self) -> Option<SpecialCase> {
        self.is_unpenalised()
            .then_some(SpecialCase { phrase: "unpenalised {regression}", setting: "penalty" })
    }
}

/// What a model minimises, if that can be done from sums over chunks of rows.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Objective {
    LeastSquares { intercept: bool },
    Ridge { penalty: Option<f64>, balance: bool },
}

/// The features that a model looks at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reads {
    Nothing,
    /// It is given only finite numbers.
    Numbers,
    /// It is given missing values too.
    NumbersWithGaps,
    /// And text as well.
    Anything,
}

/// What a classifier gives for each class, from the most telling to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Gives {
    Probabilities,
    /// Probabilities that can be exactly 0, as shares of a vote can.
    Shares,
    /// Finite values that rank rows, of which the largest wins. Two classes get d and −d. For survival, they are
    /// risks with no curves.
    Decisions,
}

impl Gives {
    /// Whether the predictions for this kind of target are probabilities.
    pub fn has_probabilities(self, kind: &TargetKind) -> bool {
        match kind {
            TargetKind::Numbers | TargetKind::Survival(_) => false,
            TargetKind::Classes(_) => self != Self::Decisions,
        }
    }

    /// For survival, whether there are curves as well as risks.
    pub fn has_curves(self) -> bool {
        self != Self::Decisions
    }

    /// Refuses a threshold for a model that has no probability to compare with it.
    pub fn check_threshold(self, threshold: Threshold) -> Result<()> {
        if self == Self::Decisions && threshold.moved().is_some() {
            let error = crate::Error::new("the model gives no probabilities to split");
            return Err(error.cure(message!(
                "fit it with {}, or have the fit learn the threshold, with {}",
                Key::Calibrate.set("sigmoid"),
                Key::Threshold.set("youden")
            )));
        }
        Ok(())
    }
}

/// Tries many values of one setting for less than the cost of fitting each.
pub(crate) trait Sweep {
    fn setting(&self) -> &'static str;

    /// Predictions for `held_out` with the setting at each of `values`, which are in any order.
    fn try_values(&self, training: &Training, held_out: &Table, values: &[f64]) -> Result<Vec<Matrix>>;
}

/// A fitted model.
pub(crate) trait Predictor: Send + Sync {
    /// For each row, the predicted number, the risk, or what the model [`Gives`] for each class.
    fn predict(&self, rows: &Table) -> Result<Matrix>;

    /// What `params` lists.
    fn learned(&self) -> Learned;

    /// What [`Model::load`] needs.
    fn saved(&self) -> Result<Learned> {
        Ok(self.learned())
    }

    /// Whether a column can affect a prediction.
    fn uses(&self, column: usize) -> bool;

    /// The same of each of `width` columns, in one call.
    fn used(&self, width: usize) -> Vec<bool> {
        (0..width).map(|column| self.uses(column)).collect()
    }

    /// Its scores, if those are linear and are the prediction or the classes' log odds.
    fn linear(&self) -> Option<Linear> {
        None
    }

    /// What it knows besides risks, if it was fitted to survival times.
    fn survival(&self) -> Option<&dyn SurvivalModel> {
        None
    }

    /// [`Self::predict`] as a formula for export. `None` if a formula cannot do the same.
    fn express<'a>(&self, _draft: &'a Draft, _cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        None
    }
}

/// The part of a saved model that `params` lists.
fn listed(saved: &Learned) -> Learned {
    let mut listed = saved.clone();
    listed.parameters.retain(|record| record.of != Scope::Bulk);
    listed
}

fn predict_each(predictors: &[Box<dyn Predictor>], rows: &Table) -> Result<Vec<Matrix>> {
    predictors.iter().map(|predictor| predictor.predict(rows)).collect()
}

/// Does `work` on the values once they are sorted, and returns its results in their first order.
fn in_order(
    values: &[f64],
    compare: fn(&f64, &f64) -> Ordering,
    work: impl FnOnce(&[f64]) -> Result<Vec<Matrix>>,
) -> Result<Vec<Matrix>> {
    let mut sorted = values.to_vec();
    sorted.sort_by(compare);
    let results = work(&sorted)?;
    let position = |value: &f64| sorted.partition_point(|other| compare(other, value).is_lt());
    Ok(values.iter().map(|value| results[position(value)].clone()).collect())
}

/// Joins predictions for consecutive tiles of rows.
fn stacked(tiles: Vec<Vec<f64>>, rows: usize, outputs: usize) -> Matrix {
    Matrix::new(rows, outputs, tiles.concat())
}
