//! Scoring a fitted pipeline on an external test set.

use super::Summary;
use super::job::rows_with_outcome;
use crate::message::Key;
use crate::pipeline::{Applied, Fitted, Predictions};
use crate::rules::Rules;
use crate::score::{Evaluation, Held, Metric};
use crate::shift::ShiftSummary;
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
        let kind = &self.head()?.kind;
        if truth.kind() != kind || predicted.output.rows() != table.rows() {
            return Err(Error::new("the outcomes or predictions are not those of this model and table")
                .cure("build the outcomes with `Outcome::among`, from the model's classes"));
        }
        design.check(table.rows())?;

        let gives = predicted.output.gives;
        let metric = metric.unwrap_or(Metric::usual(kind)).checked(Key::Metric, kind, gives)?;
        let (rows, missing) = rows_with_outcome(table, truth)?;
        let values = &predicted.output.values;
        let values = crate::kernel::Matrix::from_fn(rows.len(), values.columns(), |row, output| {
            values[(rows[row], output)]
        });
        let every_row: Vec<usize> = (0..rows.len()).collect();
        let outcome = truth.take(&rows);
        let groups = design.take(&rows).rows(&table.take(&rows), None)?.groups;
        let evaluation = Evaluation {
            outcome: &outcome,
            groups: &groups,
            repeats: vec![vec![Held {
                rows: &every_row,
                training: self.training_rows(),
                predicted: &values,
                baseline: self.baseline()?,
            }]],
            threshold: kind.threshold(),
            gives,
            rules: Rules::default(),
            metrics: Metric::all(kind, gives),
            leave_one_out: false,
            seed: design.seed,
        };
        let warnings = predicted.warnings.iter().cloned().chain(missing).collect();
        let features = self.predict_needs()?.len();
        let mut summary = Summary::new(
            &evaluation.scores(metric),
            evaluation.outcome,
            evaluation.threshold,
            self.spec(),
            features,
            metric,
            warnings,
        );
        summary.shift = ShiftSummary::new(predicted.shift.iter().map(|shift| (1, "1", shift)));
        // Only a pipeline with its checks on compares the rows.
        if predicted.shift.is_some() {
            summary.check_predictions();
        }
        Ok(summary)
    }
}
