//! Each feature's share in the scores of a linear model whose steps treat columns one at a time.
//!
//! With these, swapping a feature's values between rows changes a prediction by one subtraction.

use super::Predictions;
use super::fitted::Fitted;
use super::head::{Head, finish};
use crate::Result;
use crate::kernel::Matrix;
use crate::model::{Linear, softmax};
use crate::table::{Table, TargetKind};

pub(crate) struct Contributions<'a> {
    head: &'a Head,
    linear: Linear,
    /// The rows after every step, and the same with a row for each column.
    ready: Table,
    columns: Vec<Vec<f64>>,
    /// For each feature, the columns that come from it.
    outputs: Vec<Vec<usize>>,
    /// Each row's score for each output of the model.
    scores: Matrix,
}

impl Fitted {
    /// The contributions for some rows of the features, if the pipeline is of that kind.
    pub(crate) fn contributions(&self, rows: &Table) -> Result<Option<Contributions<'_>>> {
        let head = self.head()?;
        let is_columnwise = self.chain.iter().all(|stage| stage.is_columnwise());
        let Some(linear) = head.predictor.linear().filter(|_| is_columnwise) else { return Ok(None) };
        let ready = self.after_every_step(rows)?;
        let mut outputs = vec![Vec::new(); rows.width()];
        let columns = ready.copy_columns(0..ready.width());
        let mut scores = Matrix::from_fn(ready.rows(), linear.intercepts.len(), |_, k| linear.intercepts[k]);
        for column in (0..ready.width()).filter(|&column| head.predictor.uses(column)) {
            let back =
                |output: usize, stage: &std::sync::Arc<super::Stage>| stage.input_of(stage.source(output));
            outputs[self.chain.iter().rev().fold(column, back)].push(column);
            linear.add(&mut scores, column, |row| columns[column][row]);
        }
        Ok(Some(Contributions { head, linear, ready, columns, outputs, scores }))
    }

    /// Rows of the features, as they were given, after every step.
    pub(crate) fn after_every_step(&self, rows: &Table) -> Result<Table> {
        self.chain.iter().try_fold(rows.clone(), |rows, stage| stage.apply(&rows))
    }
}

impl Contributions<'_> {
    /// The predictions if each row took this feature's value from its donor.
    pub fn predict(&self, feature: usize, donors: &[usize]) -> Result<Predictions> {
        let mut scores = self.scores.clone();
        for &column in &self.outputs[feature] {
            let values = &self.columns[column];
            self.linear.add(&mut scores, column, |row| values[donors[row]] - values[row]);
        }
        match self.head.kind {
            TargetKind::Numbers | TargetKind::Survival(_) => {}
            TargetKind::Classes(_) => (0..scores.rows()).for_each(|row| softmax(scores.row_mut(row))),
        }
        self.head.decide(finish(scores, self.head.target.as_ref(), &self.ready)?.0, &self.ready)
    }
}
