//! What a model says of some rows.

use crate::kernel::Matrix;
use crate::model::Gives;
use crate::table::{Classes, TargetKind, Threshold};

/// For each row, a number, each class's probability or decision value, or a risk and its survival at each horizon.
#[derive(Debug, Clone)]
pub struct Predictions {
    pub(crate) values: Matrix,
    /// As the fitted model has it, with its threshold.
    pub(crate) kind: TargetKind,
    pub(crate) gives: Gives,
}

impl Predictions {
    pub(crate) fn new(values: Matrix, kind: TargetKind, gives: Gives) -> Self {
        Self { values, kind, gives }
    }

    /// The same in the form of a model that `gives` no more, so that folds which chose different
    /// models can be pooled. Two probabilities become decision values, which are 0 at the threshold.
    pub(crate) fn reduced_to(mut self, gives: Gives) -> Self {
        if gives == Gives::Decisions
            && self.has_probabilities()
            && let Some(positive) = self.kind.positive()
        {
            let lead = |row: usize| match self.threshold().moved() {
                Some(threshold) => 2.0 * (self.values[(row, positive)] - threshold),
                None => self.values[(row, positive)] - self.values[(row, 1 - positive)],
            };
            self.values =
                Matrix::from_fn(
                    self.rows(),
                    2,
                    |row, class| if class == positive { lead(row) } else { 0.0 - lead(row) },
                );
            self.kind = self.kind.with_threshold(Threshold::EVEN);
        }
        Self { gives, ..self }
    }

    pub(crate) fn threshold(&self) -> Threshold {
        self.kind.threshold()
    }

    /// Those of some of the rows.
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        let cells = rows.iter().flat_map(|&row| self.values.row(row)).copied().collect();
        Self::new(Matrix::new(rows.len(), self.values.columns(), cells), self.kind.clone(), self.gives)
    }

    /// Whether the values are probabilities, rather than numbers or decision values.
    pub fn has_probabilities(&self) -> bool {
        self.gives.has_probabilities(&self.kind)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.rows()
    }

    /// For survival, the times at which it is predicted, which may be none.
    pub fn horizons(&self) -> Option<&[f64]> {
        let horizons = self.kind.horizons()?.given();
        Some(if self.gives.has_curves() { horizons } else { &[] })
    }

    /// The classes, if the target has any.
    pub fn classes(&self) -> Option<&Classes> {
        self.kind.classes()
    }

    /// A row's predicted number alone, or a value for each class, of which a higher one is likelier.
    /// For survival they are its risk, of which a higher one means an earlier event, and then its chance of
    /// surviving past each horizon.
    pub fn values(&self, row: usize) -> &[f64] {
        let values = self.values.row(row);
        self.horizons().map_or(values, |horizons| &values[..=horizons.len()])
    }

    /// A row's predicted class, if the target has classes.
    pub fn class(&self, row: usize) -> Option<&str> {
        Some(&self.classes()?.names()[self.decided(row)?])
    }

    /// The position of that class.
    pub(crate) fn decided(&self, row: usize) -> Option<usize> {
        Some(self.kind.threshold().decide(self.classes()?, self.values(row)))
    }
}
