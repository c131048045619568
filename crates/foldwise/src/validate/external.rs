//! Scoring a fitted pipeline on an external test set.

use super::Summary;
use super::folds::rows_with_outcome;
use crate::pipeline::{Applied, Fitted, Predictions};
use crate::score::{Evaluation, Held, Metric};
use crate::split::Design;
use crate::table::{Outcome, Table};
use crate::{Error, Result};

impl Fitted {
    /// Scores what [`Self::predict`] gave for `table`, against its true outcomes.
    ///
    /// Intervals come from a bootstrap over the groups of `design`, with its seed.
    pub fn score(
        &self,
        table: &Table,
        predicted: &Applied<Predictions>,
        truth: &Outcome,
        design: &Design,
        metric: Option<Metric>,
    ) -> Result<Summary> {
        if truth.classes() != self.classes() || predicted.output.rows() != table.rows() {
            return Err(Error::new("the outcomes or predictions are not those of this model and table")
                .cure("build the outcomes with `Outcome::among`, from the model's classes"));
        }
        design.check(table.rows())?;
        let metric = Metric::main(metric, self.classes())?;
        let (rows, missing) = rows_with_outcome(table, truth)?;
        let values = &predicted.output.values;
        let values = crate::kernel::Matrix::from_fn(rows.len(), values.columns(), |row, output| {
            values[(rows[row], output)]
        });
        let every_row: Vec<usize> = (0..rows.len()).collect();
        let evaluation = Evaluation {
            outcome: &truth.take(&rows),
            groups: &design.take(&rows).groups_in(&table.take(&rows))?,
            repeats: vec![vec![Held { rows: &every_row, predicted: &values, baseline: self.baseline()? }]],
            leave_one_out: false,
            seed: design.seed,
        };
        let warnings = predicted.warnings.iter().cloned().chain(missing).collect();
        Ok(Summary::new(&evaluation, self.spec(), self.predict_needs()?.len(), metric, warnings))
    }
}
