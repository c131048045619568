//! Models: what predicts the target from the steps' output.

mod baseline;
mod centred;
mod coefficients;
mod knn;
mod linear;
mod ridge;

use std::ops::Range;

pub(crate) use baseline::constant_prediction;

use crate::Result;
use crate::catalog::Registry;
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::table::{Classes, Table};
use crate::training::Training;

pub(crate) static MODELS: Registry<dyn Model> = Registry {
    noun: "model",
    entries: &[ridge::RIDGE, ridge::LOGISTIC, linear::LINEAR, knn::KNN, baseline::BASELINE],
    common: &[],
};

/// A model with its settings chosen.
pub(crate) trait Model: Send + Sync {
    /// Refuses a target that it cannot serve. `classes` is `None` for numbers.
    fn check_target(&self, _classes: Option<&Classes>) -> Result<()> {
        Ok(())
    }

    /// Whether it looks at the features. If so, it is given only finite numbers.
    fn reads_features(&self) -> bool {
        true
    }

    /// The number of places on its tuning path, simplest first; 1 if it tunes nothing.
    fn places(&self) -> usize {
        1
    }

    /// Fits at each of these places. Every training set works out its own path.
    fn fit(&self, training: &Training, places: Range<usize>) -> Result<Vec<Box<dyn Predictor>>>;

    /// Rebuilds a fit from what it saved. `saved` fits the columns, but may be damaged.
    fn load(&self, saved: &Learned, columns: &Table, classes: Option<&Classes>)
    -> Result<Box<dyn Predictor>>;
}

/// A fitted model.
pub(crate) trait Predictor: Send + Sync {
    /// For each row, the predicted number or the probability of each class.
    fn predict(&self, rows: &Table) -> Result<Matrix>;

    /// What `params` lists.
    fn learned(&self) -> Learned;

    /// What [`Model::load`] needs.
    fn saved(&self) -> Result<Learned> {
        Ok(self.learned())
    }

    /// Whether a column can affect a prediction.
    fn uses(&self, column: usize) -> bool;
}

/// The error for arithmetic that left the range of a float.
fn overflow() -> crate::Error {
    crate::Error::new("the values are so large that the arithmetic overflows")
        .cure("put a scaler or a log before the model, and look for wild values")
}

/// Joins predictions for consecutive tiles of rows.
fn stacked(tiles: Vec<Vec<f64>>, rows: usize, outputs: usize) -> Matrix {
    Matrix::new(rows, outputs, tiles.concat())
}
