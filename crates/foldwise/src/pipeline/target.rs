//! Steps on a numeric target, and the way back from them.

use super::chain::{Chain, apply};

use crate::catalog::Configured;
use crate::kernel::Matrix;
use crate::message::Key;
use crate::step::Step;
use crate::table::{Column, Columns, Field, Outcome, Table};
use crate::training::Training;
use crate::warning::Finding;
use crate::{Error, Result};

/// Steps that were fitted on the training outcomes.
#[derive(Clone)]
pub(crate) struct TargetSteps {
    pub chain: Chain,
    /// The least training outcome and the greatest.
    pub range: [f64; 2],
}

impl TargetSteps {
    pub fn field() -> Field {
        Field::numeric("target")
    }

    pub fn empty_chain() -> Chain {
        Chain::new(Columns::new(vec![Self::field()]), "target:")
    }

    /// The fitted steps, if there are any, and the training rows with their outcomes transformed.
    pub fn fit(steps: &[&Configured<dyn Step>], training: &Training) -> Result<(Option<Self>, Training)> {
        if steps.is_empty() {
            return Ok((None, training.clone()));
        }
        let column = Self::column(training.table(), training.outcome()?);
        let mut column = Training::plain(column, None);
        let mut chain = Self::empty_chain();
        let moments = column.moments();
        for step in steps {
            column = chain.extend(step, &column)?;
            if column.table().width() == 0 {
                return Err(Error::new("the target is constant in training").cure(message!(
                    "check {}, or leave out {}",
                    Key::Target,
                    Key::TargetSteps
                )));
            }
        }
        let outcome = training.outcome()?.with_values(column.table().to_matrix()?.into_cells());
        Ok((Some(Self { chain, range: [moments.min[0], moments.max[0]] }), training.with_outcome(outcome)))
    }

    /// The outcome of some `rows`, after steps that are already fitted.
    pub fn apply(chain: &Chain, rows: &Table, outcome: Outcome) -> Result<Outcome> {
        if chain.is_empty() {
            return Ok(outcome);
        }
        Outcome::from_numbers(apply(chain, &Self::column(rows, &outcome), None)?.0.to_matrix()?.into_cells())
    }

    fn column(rows: &Table, outcome: &Outcome) -> Table {
        rows.with_cells(vec![Self::field()], Matrix::new(rows.rows(), 1, outcome.values().to_vec()))
    }

    /// Predictions in the target's own units. One that has no inverse becomes the nearest training outcome.
    pub fn restore(&self, predicted: Matrix) -> (Matrix, Option<Finding>) {
        let (mut values, mut nearest) = (predicted.cells().to_vec(), vec![None; predicted.rows()]);
        for stage in self.chain.iter().rev() {
            if let Some(Some(Column::Numbers(undone))) =
                stage.undo(vec![Some(Column::Numbers(values.clone()))]).pop()
            {
                values = undone;
            }
            for (nearest, value) in nearest.iter_mut().zip(&values).filter(|(_, value)| value.is_infinite()) {
                nearest.get_or_insert(self.range[usize::from(*value > 0.0)]);
            }
        }
        let finding = nearest.iter().any(Option::is_some).then_some(Finding::NoInverse);
        (Matrix::from_fn(values.len(), 1, |row, _| nearest[row].unwrap_or(values[row])), finding)
    }
}
